"""Every scorer name of scikit-learn's means here what it means there."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.cluster import KMeans
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_validate
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import sklearn_evalx as ex
from sklearn_evalx._measures._measure import find_measure
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import ignoring, several_labels, two_classes

pytestmark = pytest.mark.filterwarnings("ignore:::sklearn")
CV = KFold(2, shuffle=True, random_state=0)
X, Y = two_classes(90, shift=0.7, prevalence=0.4)
GRADES = np.digitize(X[:, 0] + X[:, 1] + np.random.default_rng(1).normal(size=90), [0, 1.5])
AMOUNTS = np.exp(X[:, :2] / 2 + np.random.default_rng(2).normal(size=(90, 2)) / 3)
FEATURES, LABELS, _ = several_labels()
CASES = {
    "two classes": (LogisticRegression(), X, Y),
    "three classes": (LogisticRegression(), X, GRADES),
    "values": (PoissonRegressor(), X, AMOUNTS[:, 0]),
    "outputs": (KNeighborsRegressor(), X, AMOUNTS),
    "labels": (OneVsRestClassifier(GaussianNB()), FEATURES, LABELS),
    "clusters": (KMeans(3, n_init=1, random_state=0), X, GRADES),
}
NEEDS = {"values": ("values",), "outputs": ("values",), "clusters": ("partition",), "labels": ("labels", "scores")}


def answered(case):
    """The names of the right kind to which scikit-learn gives a value, with its fold scores."""
    needs = NEEDS.get(case, ("labels", "scores", "probabilities"))
    names = [name for name in sk.get_scorer_names() if find_measure(name).needs in needs]
    scores = cross_validate(*CASES[case], cv=CV, scoring=names)
    return {name: scores[f"test_{name}"] for name in names if not np.isnan(scores[f"test_{name}"]).any()}


@pytest.fixture(scope="module")
def theirs():
    return {case: answered(case) for case in CASES}


def test_each_name_is_tried_somewhere(theirs):
    assert {name for scores in theirs.values() for name in scores} == set(sk.get_scorer_names())


@ignoring("UndefinedMeasureWarning")  # the samples' precision, where a row has no predicted label
@pytest.mark.parametrize("case", CASES)
def test_in_a_scorer_in_scoring_and_afterwards(case, theirs):
    # Of two classes, the top two always hit, so we refuse what scikit-learn scores as 1.
    expected = {name: v for name, v in theirs[case].items() if (name, case) != ("top_k_accuracy", "two classes")}
    scorers = cross_validate(*CASES[case], cv=CV, scoring=ex.get_scorers(expected), error_score="raise")
    asked, afterwards = (ex.evaluate(*CASES[case], cv=CV, scoring=scoring) for scoring in (list(expected), None))
    for name, scores in expected.items():
        np.testing.assert_allclose(scorers[f"test_{name}"], scores, err_msg=name)
        options = {"zero_division": 0} if name == "precision_samples" else {}
        for result in (asked, afterwards):
            np.testing.assert_allclose(result.scores(name, **options), scores, err_msg=name)
        estimate = afterwards.estimate(name)
        assert estimate.low <= estimate.estimate <= estimate.high and estimate.low < estimate.high, name


def test_labels_whose_probabilities_come_as_a_list():
    arguments = KNeighborsClassifier(), FEATURES, LABELS
    expected = cross_validate(*arguments, cv=CV, scoring="roc_auc")["test_score"]
    assert ex.evaluate(*arguments, cv=CV).scores("roc_auc") == pytest.approx(expected)


def test_a_search_gains_nothing_by_avoiding_a_hard_class():
    class Avoiding(GaussianNB):
        def predict(self, X):
            return np.where((labels := super().predict(X)) == 1, 0, labels)

    fitted = Avoiding().fit(X, GRADES)
    with pytest.warns(UndefinedMeasureWarning, match="counts as 0"):
        score = ex.get_scorer("precision_macro")(fitted, X, GRADES)
    assert score == pytest.approx(sk.precision_score(GRADES, fitted.predict(X), average="macro", zero_division=0))
    search = GridSearchCV(GaussianNB(), {"priors": [[0.5, 1e-12, 0.5], None]}, scoring=ex.get_scorer("precision_macro"))
    with pytest.warns(UndefinedMeasureWarning):
        assert search.fit(X, GRADES).best_params_ == {"priors": None}
