"""WithValidationSet, and the leak that it cures."""

from inspect import signature
from typing import ClassVar

import numpy as np
import pytest
import sklearn
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin, clone
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import sklearn_evalx as ex
from tests.helpers import numbered, patients, two_classes

X, Y = two_classes(200, shift=0.5, prevalence=0.3)
needs_x_val = pytest.mark.skipif(
    "X_val" not in signature(HistGradientBoostingClassifier.fit).parameters, reason="needs scikit-learn 1.7"
)


class Watcher(ClassifierMixin, BaseEstimator):
    """Records column 0 of the rows that it is trained on, and of those that it stops on."""

    seen: ClassVar[list] = []

    def __init__(self, early_stopping_rounds=5):
        self.early_stopping_rounds = early_stopping_rounds

    def fit(self, X, y, eval_set=None, sample_weight=None, eval_sample_weight=None):
        self.seen.append((set(X[:, 0]), set(eval_set[0][0][:, 0])))
        self.weights_, self.model_, self.classes_ = (sample_weight, eval_sample_weight), GaussianNB().fit(X, y), [0, 1]
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.fixture(autouse=True)
def _forget():
    Watcher.seen.clear()


@needs_x_val
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", [HistGradientBoostingClassifier, HistGradientBoostingRegressor])
def test_estimator_checks(kind):
    model = ex.WithValidationSet(kind(max_iter=8, min_samples_leaf=2, learning_rate=0.5))
    results = check_estimator(model, on_fail=None)
    assert len(results) > 30 and not [result["check_name"] for result in results if result["status"] == "failed"]


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=60, early_stopping_rounds=3, n_jobs=1)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(early_stopping_rounds=3, verbose=-1, n_jobs=1)


def histogram_boosting():
    return HistGradientBoostingClassifier(early_stopping=True, n_iter_no_change=3, random_state=0)


@pytest.mark.filterwarnings("ignore:.*(eval_set|feature names)")
@pytest.mark.parametrize(
    ("make", "classes"),
    [
        (xgboost, [0, 1]),
        (lightgbm, [0, 1]),
        (lightgbm, [2, 1]),
        (lightgbm, ["well", "ill"]),
        pytest.param(histogram_boosting, [0, 1], marks=needs_x_val),
    ],
)
@pytest.mark.parametrize("scaled", [False, True])
def test_it_equals_stopping_by_hand(make, classes, scaled):
    y = np.array(classes)[Y]
    model = ex.WithValidationSet(make_pipeline(StandardScaler(), make()) if scaled else make(), random_state=0)
    held = np.isin(np.arange(200), model.fit(X, y).validation_rows_)
    assert (held.sum(), Y[held].sum()) == (30, 9)
    features = StandardScaler().fit(X[~held]).transform(X) if scaled else X
    if make is histogram_boosting:
        by_hand = make().fit(features[~held], y[~held], X_val=features[held], y_val=y[held])
    else:
        by_hand = make().fit(features[~held], y[~held], eval_set=[(features[held], y[held])])
    assert model.predict_proba(X) == pytest.approx(by_hand.predict_proba(features), abs=1e-5)


def test_weights_reach_each_step_and_the_validation_set(rng):
    weight = rng.random(200)
    model = ex.WithValidationSet(make_pipeline(StandardScaler(), Watcher()), random_state=0)
    model.fit(X, Y, standardscaler__sample_weight=weight, watcher__sample_weight=weight)
    held, (scaler, watcher) = np.isin(np.arange(200), model.validation_rows_), model.estimator_
    assert scaler.mean_ == pytest.approx(np.average(X[~held], axis=0, weights=weight[~held]))
    assert sorted(watcher.weights_[0]) == sorted(weight[~held])
    assert sorted(watcher.weights_[1][0]) == sorted(weight[held])


WRAPPED = ex.WithValidationSet(Watcher(), size=0.3)
IN_PIPELINE = make_pipeline(FunctionTransformer(), WRAPPED)


@pytest.mark.parametrize(
    "model",
    [
        WRAPPED,
        IN_PIPELINE,
        ex.WithValidationSet(make_pipeline(FunctionTransformer(), Watcher())),
        GridSearchCV(WRAPPED, {"estimator__early_stopping_rounds": [1, 2]}, cv=2),
        GridSearchCV(IN_PIPELINE, {"withvalidationset__estimator__early_stopping_rounds": [1, 2]}, cv=2),
        make_pipeline(FunctionTransformer(), GridSearchCV(WRAPPED, {"estimator__early_stopping_rounds": [1]}, cv=2)),
    ],
)
def test_evaluate_keeps_groups_whole(model):
    features, y, groups = patients(40)
    result = ex.evaluate(model, np.column_stack([groups, features]), y, groups=groups, cv=2, random_state=0)
    assert len(Watcher.seen) >= 2 and all(held and not trained & held for trained, held in Watcher.seen)
    assert not {"group_overlap", "failed_tuning"} & {finding.code for finding in result.findings}


def test_routed_groups_stay_whole():
    features, y, groups = patients(40)
    with config_context(enable_metadata_routing=True):
        cross_validate(WRAPPED, np.column_stack([groups, features]), y, cv=GroupKFold(2), params={"groups": groups})
    assert len(Watcher.seen) == 2 and not any(trained & held for trained, held in Watcher.seen)


def test_test_rows_and_copies_of_training_rows_are_never_watched():
    result = ex.evaluate(WRAPPED, numbered(X), Y, cv=ex.BootstrapOOB(3), random_state=0)
    for (trained, held), (train, _) in zip(Watcher.seen, result.splits, strict=True):
        assert not trained & held and trained | held == set(train)


def test_a_model_that_takes_no_validation_set_is_refused():
    with pytest.raises(TypeError, match="neither eval_set nor X_val"):
        ex.WithValidationSet(GaussianNB()).fit(X, Y)


def leaks(model, **options):
    return "early_stopping_leak" in [finding.code for finding in ex.evaluate(model, X, Y, cv=2, **options).findings]


@pytest.mark.filterwarnings("ignore:.*(eval_set|feature names)")
@pytest.mark.parametrize("make", [xgboost, lightgbm, Watcher])
def test_stopping_on_tested_rows_is_found(make):
    model, other = make(), two_classes(50, seed=1)
    assert leaks(model, params={"eval_set": [(X, Y)]})
    assert leaks({"a": model}, model_params={"a": {"eval_set": [(X[:50], Y[:50])]}})
    assert leaks(make_pipeline(model), params={f"{type(model).__name__.lower()}__eval_set": [(X, Y)]})
    assert not leaks(model, params={"eval_set": [other]})
    assert not leaks(clone(model).set_params(early_stopping_rounds=None), params={"eval_set": [(X, Y)]})


@needs_x_val
def test_stopping_on_x_val_is_found():
    assert leaks(histogram_boosting(), params={"X_val": X[:50], "y_val": Y[:50]})
    assert leaks(histogram_boosting(), params={"X_val": X, "y_val": Y})


class Guessing(ClassifierMixin, BaseEstimator):
    def __init__(self, early_stopping_rounds=5):
        self.early_stopping_rounds = early_stopping_rounds

    def fit(self, X, y, eval_set=None):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.zeros(len(X), dtype=int)


def test_rows_of_text_are_known_by_their_text():
    texts, others = (np.array([[f"{kind}{row}", f"x{row % 7}"] for row in range(200)]) for kind in "ab")

    def messages(validation):
        result = ex.evaluate(Guessing(), texts, Y, cv=2, params={"eval_set": [(validation, Y[: len(validation)])]})
        return [finding.message for finding in result.findings if finding.code == "early_stopping_leak"]

    assert not messages(others)
    assert "holds 50 of the 200 tested rows" in messages(texts[:50])[0]


def test_a_validation_set_is_known_after_casting_or_scaling(rng):
    def leaks(validation):
        result = ex.evaluate(Guessing(), X, Y, cv=2, params={"eval_set": [(validation, Y[: len(validation)])]})
        return "early_stopping_leak" in [finding.code for finding in result.findings]

    assert leaks(X[:80].astype(np.float32)) and leaks(StandardScaler().fit_transform(X))
    assert not leaks(rng.normal(size=X.shape))
    assert not leaks(np.column_stack([X[:, 1:], rng.normal(size=len(X))]))  # as another year with the same calendar


def test_an_offset_reaches_the_validation_rows_and_the_predictions():
    xgboost = pytest.importorskip("xgboost")
    offset = 30 * np.random.default_rng(0).normal(size=len(X))
    model = ex.WithValidationSet(xgboost.XGBRegressor(early_stopping_rounds=5, learning_rate=0.1), random_state=0)
    model.fit(X, offset + 3 * X[:, 0], base_margin=offset)
    assert model.estimator_.best_iteration > 10
    assert np.abs(model.predict(X, base_margin=offset) - offset - 3 * X[:, 0]).mean() < 1


def test_the_routes_that_it_declares_are_followed():
    class Weighted(RegressorMixin, BaseEstimator):
        def fit(self, X, y, sample_weight=None, eval_set=None, eval_sample_weight=None):
            self.weights_ = np.append(sample_weight, eval_sample_weight[0])
            return self

    weight = np.arange(len(X), dtype=float)
    with sklearn.config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=False)
        model = ex.WithValidationSet(make_pipeline(scaler, Weighted().set_fit_request(sample_weight="cost")))
        assert sorted(model.fit(X, X[:, 0], cost=weight).estimator_[-1].weights_) == sorted(weight)
