"""The default intervals, from the formulas of doc/methods.rst, the predictions and the shape of X alone."""

import numpy as np
import pytest
from scipy import optimize, stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import VarianceThreshold
from sklearn.model_selection import RepeatedStratifiedKFold, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import sklearn_evalx as ex
from tests.helpers import two_classes

Z = stats.norm.ppf(0.975)
# The limit on the allowance for refitting binds for the unstable model, and the last has so few errors that one bound
# is Poisson's.
CASES = {
    "stable": (LinearDiscriminantAnalysis(), two_classes(103, shift=0.7, prevalence=0.3)),
    "unstable": (LinearDiscriminantAnalysis(), two_classes(60, columns=45, shift=0.2)),
    "tied scores": (KNeighborsClassifier(), two_classes(100, shift=0.7, prevalence=0.7)),
    "few errors": (LinearDiscriminantAnalysis(), two_classes(100, shift=2.0)),
}


def accuracy_and_influence(y, label, score):
    right = label == y
    return right.mean(), (right - right.mean()) / len(y)


def auc_and_influence(y, label, score):
    wins = (1 + np.sign(score[y == 1, None] - score[y == 0])) / 2
    influence = np.empty(len(y))
    influence[y == 1] = (wins.mean(axis=1) - wins.mean()) / wins.shape[0]
    influence[y == 0] = (wins.mean(axis=0) - wins.mean()) / wins.shape[1]
    return wins.mean(), influence


def estimate_and_deviations(table, function, u):
    split, repeat, row = (np.array(table[key]) for key in ("split", "repeat", "row"))
    score = "score_1" if "score_1" in table.columns else "proba_1"
    columns = [np.array(table[key]) for key in ("y_true", "y_pred", score)]
    estimate = np.mean([function(*(c[split == s] for c in columns))[0] for s in np.unique(split)])
    d = np.zeros((repeat.max() + 1, row.max() + 1))
    for r in range(len(d)):
        d[r, row[repeat == r]] = function(*(c[repeat == r] for c in columns))[1] * np.sqrt(u / (u - 1))
    return estimate, d


def refitting_variance(d, shape, folds=5, difference=False):
    """With whether its limit binds."""
    w, h = 1 + shape[1] / sum(shape), (0.8 * (1 + 1 / (folds - 1))) ** 2
    if len(d) == 1:
        return (d**2).sum() * (1 + 0.5 * w), False
    W = ((d - d.mean(axis=0)) ** 2).sum() / (len(d) - 1)
    V = max((d.mean(axis=0) ** 2).sum(), W / len(d))
    return V + min(2.25 * W, 1.5 * w * V * h) / (h if difference else 1), 1.5 * w * V * h < 2.25 * W


def accuracy_interval(table, shape, folds=5):
    n = shape[0]
    a, d = estimate_and_deviations(table, accuracy_and_influence, n)
    e = n * a * (1 - a)
    n /= (e * refitting_variance(d, shape, folds)[0] / (a * (1 - a) / n) + 1.5) / (e + 1)
    low, high = np.sort(np.roots([1 + Z**2 / n, -2 * a - Z**2 / n, a**2]))
    if n * (1 - a) < (2.5 if n <= 50 else 3.5):
        high = max(high, 1 - stats.gamma.ppf(0.05, n * (1 - a)) / n)
    return a, low, high


def auc_interval(table, shape, folds=5):
    n1 = sum(y for y, r in zip(table["y_true"], table["repeat"], strict=True) if r == 0)
    n0 = shape[0] - n1
    u = min(n0, n1)
    a, d = estimate_and_deviations(table, auc_and_influence, u)

    def newcombe(t):
        return t * (1 - t) * (1 + ((n0 + n1) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))) / (n0 * n1)

    e = 2 * u * a * (1 - a)
    effect = (e * refitting_variance(d, shape, folds)[0] / newcombe(a) + 1.5) / (e + 1)
    factor = Z**2 * effect * (1 + (4 * a * (1 - a)) ** 2 / u)
    return a, *(optimize.brentq(lambda t: (t - a) ** 2 - factor * newcombe(t), a, end) for end in (0, 1))


def assert_reproduced(result, shape, folds=5):
    for measure, by_hand in (("accuracy", accuracy_interval), ("roc_auc", auc_interval)):
        found = result.estimate(measure)
        assert (found.estimate, found.low, found.high) == pytest.approx(by_hand(result.predictions(), shape, folds))


@pytest.mark.parametrize("case", CASES)
def test_ten_repeats_of_five_folds(case):
    model, (X, y) = CASES[case]
    cv = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0)
    result = ex.evaluate(model, X, y, scoring=["accuracy", "roc_auc"], cv=cv, random_state=0)
    assert "10 repeats of 5-fold" in repr(result.summary())
    assert_reproduced(result, X.shape)
    d = estimate_and_deviations(result.predictions(), accuracy_and_influence, len(y))[1]
    assert refitting_variance(d, X.shape)[1] == (case == "unstable")


@pytest.mark.parametrize(("cv", "folds"), [(StratifiedKFold(5), 5), (ex.RepeatedStratifiedCV(3, 4), 3)])
def test_other_numbers_of_folds_and_repeats(cv, folds):
    model, (X, y) = CASES["unstable"]
    assert_reproduced(ex.evaluate(model, X, y, cv=cv, scoring=["accuracy", "roc_auc"], random_state=0), X.shape, folds)


def test_the_default_test_of_a_difference():
    X, y = CASES["stable"][1]
    models = {"a": LinearDiscriminantAnalysis(), "b": KNeighborsClassifier()}
    result = ex.evaluate(models, X, y, cv=ex.RepeatedStratifiedCV(3, 4), scoring="accuracy", random_state=0)
    (a, first), (b, second) = (
        estimate_and_deviations(result.predictions(name), accuracy_and_influence, len(y)) for name in models
    )
    error = np.sqrt(refitting_variance(first - second, X.shape, 3, difference=True)[0] + 1 / len(y) ** 2)
    (row,) = result.compare("accuracy")
    assert (row["low"], row["high"]) == pytest.approx(stats.t.interval(0.95, len(y) - 1, a - b, error))


@pytest.mark.parametrize("cv", [5, ex.RepeatedStratifiedCV(5, 2)])
def test_a_selector_that_removes_nothing_changes_no_interval(cv):
    model, (X, y) = CASES["unstable"]
    models = {"plain": model, "selecting": make_pipeline(VarianceThreshold(), model)}
    result = ex.evaluate(models, X, y, cv=cv, random_state=0)
    assert len(result.selected_features("selecting")) == X.shape[1]
    table = result.summary()
    for column in ("low", "high", "standard_error"):
        assert table[column][::2] == pytest.approx(table[column][1::2])
