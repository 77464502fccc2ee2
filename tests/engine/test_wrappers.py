"""A wrapped model gives what the model itself gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model as lm
from sklearn import metrics as sk
from sklearn.base import clone
from sklearn.cluster import DBSCAN, KMeans
from sklearn.datasets import load_wine, make_blobs
from sklearn.decomposition import PCA
from sklearn.ensemble import StackingClassifier, VotingRegressor
from sklearn.feature_selection import RFE, SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC, LinearSVC

import sklearn_evalx as ex

WINE = load_wine().data
ALL_ROWS = [(np.arange(len(WINE)),) * 2]


def first_two(X, y):
    return [0, 1]


@pytest.mark.parametrize("clusterer", [KMeans(3, random_state=0), DBSCAN(0.4), GaussianMixture(3, random_state=0)])
def test_the_silhouette_is_taken_where_the_clusterer_looked(clusterer):
    space = scale(WINE[:, :2])
    expected = sk.silhouette_score(space, clone(clusterer).fit_predict(space))
    selected = ex.PipelineSafeSelector(first_two, make_pipeline(StandardScaler(), "passthrough", clusterer))
    piped = make_pipeline(StandardScaler(), ex.PipelineSafeSelector(first_two), clusterer)
    for model in (clone(selected).fit(WINE), clone(piped).fit(WINE)):
        for form in (model, FrozenEstimator(model), make_pipeline(FrozenEstimator(model))):
            assert ex.get_scorer("silhouette")(form, WINE) == pytest.approx(expected)
            result = ex.evaluate(form, WINE, cv=ALL_ROWS, scoring="silhouette")
            assert result.scores("silhouette") == pytest.approx([expected])


PAIRS = SVC(kernel="linear", decision_function_shape="ovo")
CHOOSES_PAIRS = GridSearchCV(SVC(kernel="linear"), {"decision_function_shape": ["ovo"]}, cv=2)


@pytest.mark.parametrize("n_classes", [3, 4])
@pytest.mark.parametrize(
    "model",
    [
        PAIRS,
        CHOOSES_PAIRS,
        make_pipeline(StandardScaler(), CHOOSES_PAIRS),
        ex.PipelineSafeSelector(first_two, CHOOSES_PAIRS),
        GridSearchCV(Pipeline([("model", SVC())]), {"model": [PAIRS]}, cv=2),
        OneVsRestClassifier(PAIRS),
        StackingClassifier([("pairs", PAIRS)], SVC(), cv=2),
    ],
)
def test_a_perfect_model_of_pairs_has_an_auc_of_one(model, n_classes):
    X, y = make_blobs(60, centers=[(0, 0), (0, 9), (9, 0), (9, 9)][:n_classes], random_state=0)
    assert ex.evaluate(model, X, y, cv=2, scoring="roc_auc").scores("roc_auc").tolist() == [1, 1]
    fitted = clone(model).fit(X, y)
    before = fitted.decision_function(X)
    assert ex.get_scorer("roc_auc")(FrozenEstimator(fitted), X, y) == 1
    np.testing.assert_equal(fitted.decision_function(X), before)


def test_pairs_behind_a_wrapper_that_cannot_be_opened_are_refused():
    X, y = make_blobs(60, random_state=0)
    model = GridSearchCV(RFE(SVC(kernel="linear")), {"estimator__decision_function_shape": ["ovo"]}, cv=2)
    with pytest.raises(ValueError, match="decision_function_shape='ovr'"):
        ex.evaluate(model, X, y, cv=2, scoring="roc_auc")
    with pytest.raises(TypeError, match="decision_function_shape='ovr'"):
        ex.get_scorer("roc_auc")(model.fit(X, y), X, y)


FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 6)), columns=list("abcdef"))
VALUES = 3 * FRAME.b - 2 * FRAME.e + np.random.default_rng(1).normal(size=90)
GRADES = pd.qcut(VALUES, 3, labels=False)
HAS_PENALTY = lm.LogisticRegression().get_params().get("penalty") == "l2"
L1, L2 = ({"penalty": "l1"}, {"penalty": "l2"}) if HAS_PENALTY else ({"l1_ratio": 1}, {"l1_ratio": 0})
LOGISTIC = lm.LogisticRegression(C=0.2, solver="saga", random_state=0, **L1)


def counts(model, y):
    table = ex.evaluate(model, FRAME, y, cv=KFold(3)).selected_features()
    return dict(zip(table["feature"], table["count"]))


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (lm.Lasso(0.15), VALUES),
        (lm.LassoCV(cv=2), VALUES),
        (lm.ElasticNet(0.3), VALUES),
        (lm.LassoLarsIC("bic"), VALUES),
        (lm.OrthogonalMatchingPursuit(n_nonzero_coefs=3), VALUES),
        (lm.QuantileRegressor(alpha=0.1), VALUES),
        (lm.SGDRegressor(penalty="l1", alpha=0.2, random_state=0), VALUES),
        (LinearSVC(penalty="l1", C=0.05, random_state=0), GRADES),
        (LOGISTIC, GRADES),
    ],
)
def test_an_l1_model_selects_its_nonzero_coefficients(model, y):
    fits = [clone(model).fit(FRAME.iloc[train], y.iloc[train]) for train, _ in KFold(3).split(FRAME)]
    expected = sum(np.atleast_2d(fit.coef_).any(axis=0).astype(int) for fit in fits)
    assert counts(model, y) == {name: n for name, n in zip(FRAME, expected) if n} and expected.min() < 3


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (make_pipeline(StandardScaler(), lm.Lasso(0.8)), VALUES),
        (make_pipeline(SelectKBest(k=4), lm.Lasso(0.8)), GRADES * 5),
        (make_pipeline(SelectKBest(k=2), PCA(), lm.Lasso(0.01)), GRADES),
        (GridSearchCV(Pipeline([("m", lm.Ridge())]), {"m": [lm.Lasso(0.8)]}, cv=2), VALUES),
        (GridSearchCV(clone(LOGISTIC).set_params(C=0.1, **L2), {k: [v] for k, v in L1.items()}, cv=2), VALUES > 0),
        (OneVsRestClassifier(clone(LOGISTIC).set_params(C=0.15)), GRADES),
    ],
)
def test_l1_selection_through_wrappers(model, y):
    assert set(counts(model, y)) == {"b", "e"}


def test_a_fold_whose_search_selects_nothing_counts_for_every_feature():
    model = GridSearchCV(make_pipeline(SelectKBest(), lm.Ridge()), {"selectkbest": ["passthrough"]}, cv=2)
    assert counts(model, VALUES) == dict.fromkeys(FRAME, 3)


def test_a_lasso_that_keeps_nothing_gives_an_empty_table():
    table = ex.evaluate(lm.Lasso(100), FRAME, VALUES, cv=2).selected_features()
    assert table["feature"] == [] and "in 2 fits" in repr(table)


@pytest.mark.parametrize("model", [lm.Ridge(), lm.SGDRegressor(), VotingRegressor([("a", lm.Lasso())])])
def test_other_models_have_no_selection(model):
    with pytest.raises(ValueError, match="no selected features"):
        counts(model, VALUES)
