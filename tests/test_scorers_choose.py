"""In every tool of scikit-learn that takes `scoring`, a candidate that predicts nothing useful must not win."""

import numpy as np
import pytest
from sklearn import model_selection as ms
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_blobs
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.feature_selection import RFECV, SequentialFeatureSelector
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, Ridge, RidgeCV
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx._measures._definition import MEASURES
from tests.helpers import arguments_for, is_timed

RNG = np.random.default_rng(0)
X = RNG.normal(size=(160, 3))
Y = (X[:, 2] + 0.5 * RNG.normal(size=160) > 0.8).astype(int)
VALUES = 6 + X[:, 2] + 0.3 * RNG.normal(size=160)
ex.list_measures()
SCORED = [
    measure
    for measure in MEASURES.values()
    if measure.better and measure.needs in ("labels", "scores", "probabilities", "values")
    if not is_timed(measure) and measure.name != "top_k_accuracy"
]
pytestmark = pytest.mark.filterwarnings(
    "ignore::sklearn_evalx.exceptions.UndefinedMeasureWarning", "ignore::FutureWarning"
)


@pytest.mark.parametrize("measure", SCORED, ids=lambda measure: measure.name)
def test_no_candidate_scores_nan_in_any_tool(measure, rng):
    scorer = ex.get_scorer(measure.scorer_name, **arguments_for(measure, rng)[2])
    if measure.needs == "values":
        model, y, grid = Ridge(), VALUES, {"alpha": [1e9, 1]}
        constants = [DummyRegressor(strategy="constant", constant=value) for value in (0, 6)]
        inner = RidgeCV(grid["alpha"], scoring=scorer, cv=2).fit(X, y).best_score_
    else:
        model, y, grid = LogisticRegression(), Y, {"C": [1e-6, 1]}
        constants = [DummyClassifier(strategy="constant", constant=label) for label in (0, 1)]
        inner = LogisticRegressionCV(Cs=grid["C"], scoring=scorer, cv=2).fit(X, y).scores_[1]
    scores = [
        inner,
        *(ms.cross_val_score(constant, X, y, scoring=scorer, cv=2, error_score="raise") for constant in constants),
        ms.GridSearchCV(model, grid, scoring=scorer, cv=2).fit(X, y).cv_results_["mean_test_score"],
        RFECV(model, scoring=scorer, cv=2).fit(X, y).cv_results_["mean_test_score"],
        ms.learning_curve(model, X, y, scoring=scorer, cv=2, train_sizes=[1.0])[2],
        ms.permutation_test_score(model, X, y, scoring=scorer, cv=2, n_permutations=1)[1],
        permutation_importance(model.fit(X, y), X, y, scoring=scorer, n_repeats=1).importances,
    ]
    assert np.isfinite(np.concatenate(list(map(np.ravel, scores)))).all()


@pytest.mark.parametrize("name", ["mcc", "ppv", "f1", "positive_likelihood_ratio", "diagnostic_odds_ratio"])
def test_the_informative_candidate_wins(name):
    scorer = ex.get_scorer(name)
    forward = SequentialFeatureSelector(LogisticRegression(), n_features_to_select=1, scoring=scorer, cv=3).fit(X, Y)
    assert forward.get_support(indices=True).tolist() == [2]
    assert np.ravel(LogisticRegressionCV(Cs=[1e-6, 1], scoring=scorer, cv=3).fit(X, Y).C_) == [1]


def test_a_stand_in_is_scikit_learns_and_rows_of_one_class_stay_nan():
    nobody = DummyClassifier().fit(X, Y)
    assert ex.get_scorer("mcc")(nobody, X, Y) == ex.get_scorer("ppv")(nobody, X, Y) == 0
    assert np.isnan(ex.get_scorer("roc_auc")(nobody, X[Y == 0], Y[Y == 0]))
    assert np.isnan(ex.get_scorer("sensitivity")(nobody, X[Y == 0], Y[Y == 0]))


def test_one_cluster_loses():
    points, _ = make_blobs(90, random_state=1)
    scores = [ex.get_scorer("silhouette")(DBSCAN(eps).fit(points), points) for eps in (100, 1.5)]
    assert np.argmax(scores) == 1


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "neg_brier_score"])
@pytest.mark.filterwarnings("ignore")
def test_half_precision_scores_as_in_scikit_learn(name):
    wide = np.hstack([X, RNG.normal(size=(160, 60))]).astype(np.float16)
    ours, theirs = (
        ms.cross_val_score(GaussianNB(), wide, Y, scoring=s, error_score="raise") for s in (ex.get_scorer(name), name)
    )
    assert ours == pytest.approx(theirs, abs=2e-3)
