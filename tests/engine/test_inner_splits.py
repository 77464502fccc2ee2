"""Where groups can go inside a model is settled before its one fit."""

from typing import ClassVar

import numpy as np
import pytest
import sklearn
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import BaggingClassifier, StackingClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import RidgeClassifier, RidgeCV
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, TargetEncoder

import sklearn_evalx as ex
from sklearn_evalx._utils._compat import ENCODER_TAKES_SPLITS
from sklearn_evalx.exceptions import EvalxWarning, FitError
from tests.helpers import patients

X, Y, GROUPS = patients(40, 3)
ONE_SPLIT = [(np.arange(90), np.arange(90, 120))]


def evaluate(model, X=X, **options):
    options = {"groups": GROUPS, "cv": ONE_SPLIT, "scoring": "accuracy", "random_state": 0, **options}
    return ex.evaluate(model, X, Y, **options)


def overlap(result):
    return [f"{finding.message} {finding.remedy}" for finding in result.findings if finding.code == "group_overlap"]


def search(model, grid=None, cv=2):
    return GridSearchCV(model, grid or {}, cv=cv, error_score="raise")


def calibrated(model=None):
    return CalibratedClassifierCV(model or GaussianNB(), cv=2)


class Faulty(GaussianNB):
    calls: ClassVar[list] = []

    def fit(self, X, y):
        self.calls.append(len(X))
        raise ZeroDivisionError("my own slip")


@pytest.mark.parametrize("model", [search(Faulty()), calibrated(search(Faulty()))], ids=["listed", "routed"])
def test_a_users_error_surfaces_once_as_itself(model):
    Faulty.calls.clear()
    with pytest.raises(FitError, match="my own slip") as raised:
        evaluate(model)
    assert len(Faulty.calls) == 1 and type(raised.value.__cause__) is ZeroDivisionError


@pytest.mark.parametrize("wrap", [clone, calibrated])
def test_so_does_the_error_of_their_group_splitter(wrap):
    with pytest.raises(FitError, match="n_splits=50 greater than the number of"):
        evaluate(wrap(search(GaussianNB(), cv=GroupKFold(50))))


class Opaque(ClassifierMixin, BaseEstimator):
    def __init__(self, estimator):
        self.estimator = estimator

    def fit(self, X, y):
        self.model_, self.classes_ = clone(self.estimator).fit(X, y), np.unique(y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


class EveryOtherRow(BaseEstimator):
    """Marked as imbalanced-learn marks a step that changes the rows."""

    def fit_resample(self, X, y):
        return X[::2], y[::2]

    def fit(self, X, y):
        return self

    def transform(self, X):
        return X


SELECTOR = SelectFromModel(RidgeCV(cv=2))
OBSTACLES = {
    "stack": (StackingClassifier([("a", search(GaussianNB()))], cv=2), "GridSearchCV.*Unnest it"),
    "own wrapper": (Opaque(search(GaussianNB())), "GridSearchCV.*Unnest it"),
    "bagging": (BaggingClassifier(calibrated(RidgeClassifier()), 2), "CalibratedClassifierCV.*Unnest it"),
    "candidate": (search(Pipeline([("m", calibrated())]), {"m": [GaussianNB()]}), "a search replaces it.*as a model"),
    "searched cv": (search(calibrated(), {"cv": [2]}), "CalibratedClassifierCV.*out of the grid"),
    "selector": (search(make_pipeline(SELECTOR, GaussianNB())), "RidgeCV.*Wrap the selector in PipelineSafeSelector"),
    "sampler": (make_pipeline(EveryOtherRow(), search(GaussianNB())), "Put the resampling step inside it"),
    "plain splitter": (calibrated(search(GaussianNB(), cv=KFold(2))), r"cv=KFold.*Give the inner cv as a number"),
}


@pytest.mark.parametrize(("model", "message"), OBSTACLES.values(), ids=OBSTACLES)
def test_each_obstacle_is_named_with_its_own_remedy(model, message):
    (text,) = overlap(evaluate(model))
    assert all(part in text for part in message.split(".*"))


def test_the_remedies_work():
    assert not overlap(evaluate(search(make_pipeline(ex.PipelineSafeSelector(SELECTOR), GaussianNB()))))
    assert not overlap(evaluate(search(make_pipeline(EveryOtherRow(), GaussianNB()))))


def test_params_that_routing_would_refuse_still_reach_the_model():
    model, weight = search(calibrated()), np.where(Y == 1, 1e4, 1)
    result = evaluate(model, params={"sample_weight": weight})
    assert np.mean(result.predictions()["proba_1"]) > 0.9
    if overlap(result):  # from scikit-learn 1.10, weights are routed without being requested
        expected = model.fit(X[:90], Y[:90], sample_weight=weight[:90]).predict_proba(X[90:])[:, 1]
        assert "Leave out params" in overlap(result)[0] and result.predictions()["proba_1"] == pytest.approx(expected)


def test_a_deep_splitter_with_too_few_groups_says_so():
    with pytest.warns(EvalxWarning, match="20 folds need at least 20 groups"):
        evaluate(calibrated(search(GaussianNB(), cv=ex.RepeatedStratifiedCV(20, 1))))


@pytest.mark.skipif(not ENCODER_TAKES_SPLITS, reason="needs scikit-learn 1.9")
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "wrap", [clone, search, lambda model: Pipeline([*model.steps[:-1], ("m", search(calibrated()))])]
)
def test_a_target_encoder_never_learns_a_row_from_its_own_group(wrap, routing):
    """Each patient has one label, so their ID gives it away unless their rows share an inner fold."""
    seen = []
    spy = FunctionTransformer(lambda encoded: seen.append(encoded) or encoded + np.arange(len(encoded))[:, None])
    with sklearn.config_context(enable_metadata_routing=routing):
        result = evaluate(wrap(make_pipeline(TargetEncoder(smooth=0), spy, GaussianNB())), GROUPS[:, None])
    assert not overlap(result) and np.abs(np.concatenate(seen) - 0.5).max() < 0.25


def test_an_encoder_that_takes_no_splits_gets_a_remedy_that_is_new(monkeypatch):
    monkeypatch.setattr("sklearn_evalx._engine._inner.ENCODER_TAKES_SPLITS", False)
    (text,) = overlap(evaluate(make_pipeline(TargetEncoder(), GaussianNB())))
    assert "scikit-learn>=1.9" in text and "as a number" not in text
