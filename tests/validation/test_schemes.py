import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, LeaveOneOut, validation_curve
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex
from sklearn_evalx.exceptions import EvalxWarning, UndefinedMeasureWarning
from sklearn_evalx.validation._resamples import point632_plus
from tests.helpers import Scripted, numbered, patients, two_classes

X, Y = two_classes(60, shift=0.6)
TARGET = X[:, 0] + np.random.default_rng(1).normal(size=60)
RESAMPLES = list(ex.BootstrapOOB(25, random_state=0).split(X))


memorising = pytest.mark.filterwarnings("ignore:There is no optimism-corrected")


@memorising
@pytest.mark.parametrize(
    ("model", "y", "name", "loss"),
    [
        (KNeighborsClassifier(3), Y, "error_rate", np.not_equal),
        (KNeighborsRegressor(3), TARGET, "mse", lambda a, b: (a - b) ** 2),
        (LinearRegression(), TARGET, "mae", lambda a, b: abs(a - b)),
    ],
)
def test_bootstrap_estimates_by_brute_force(model, y, name, loss):
    losses = np.array([loss(y, clone(model).fit(X[train], y[train]).predict(X)) for train, _ in RESAMPLES])
    left_out = np.array([np.isin(range(60), test) for _, test in RESAMPLES])
    fitted = clone(model).fit(X, y).predict(X)
    apparent, gamma = loss(y, fitted).mean(), loss(y[:, None], fitted).mean()
    one_out = np.mean([losses[left_out[:, row], row].mean() for row in range(60)])
    capped = min(one_out, gamma)
    overfit = (capped - apparent) / (gamma - apparent)
    expected = {
        "apparent": apparent,
        "out_of_bag": np.mean([each[rows].mean() for each, rows in zip(losses, left_out)]),
        "leave_one_out": one_out,
        "no_information": gamma,
        "point632_plus": 0.368 * apparent
        + 0.632 * one_out
        + (capped - apparent) * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit),
        "optimism_corrected": apparent
        + np.mean([each.mean() - each[train].mean() for each, (train, _) in zip(losses, RESAMPLES)]),
    }
    if expected["out_of_bag"] - expected["optimism_corrected"] > 0.15 * gamma:  # the model memorises
        expected["optimism_corrected"] = np.nan
    for scoring, sign in ((name, 1), ("neg_" + name, -1)):
        result = ex.bootstrap_validate(model, X, y, scoring=scoring, cv=RESAMPLES)
        assert {key: sign * getattr(result, key) for key in expected} == pytest.approx(expected, nan_ok=True)


def test_bootstrap_of_other_kinds_of_measure():
    def run(scoring, model=LogisticRegression(), y=Y):  # noqa: B008
        return ex.bootstrap_validate(model, X, y, scoring=scoring, cv=RESAMPLES, random_state=0)

    assert run("accuracy").point632_plus == pytest.approx(1 - run("error_rate").point632_plus)
    assert run("sse", LinearRegression(), TARGET).point632_plus == pytest.approx(
        60 * run("mse", LinearRegression(), TARGET).point632_plus
    )
    auc = run("roc_auc")
    assert auc.leave_one_out == auc.out_of_bag and "stands in" in repr(auc) and auc.no_information == pytest.approx(0.5)
    assert "stand in" in run("f1").leave_one_out_method and run("calibration_slope").optimism_corrected < 1
    for own in (sk.roc_auc_score, sk.get_scorer("roc_auc")):
        assert run(own).optimism_corrected == pytest.approx(auc.optimism_corrected)
        assert run(own).point632_plus == pytest.approx(auc.point632_plus, abs=0.003)
    assert point632_plus(0.5, 0.6, 0.5, -1) == pytest.approx(0.368 * 0.5 + 0.632 * 0.6)


@memorising
def test_the_leave_one_out_bootstrap_on_noise_is_at_chance():
    results = [
        ex.bootstrap_validate(
            KNeighborsClassifier(1), *two_classes(100, shift=0, seed=s), scoring="error_rate", cv=15, random_state=s
        )
        for s in range(12)
    ]
    assert np.mean([r.leave_one_out for r in results]) == pytest.approx(0.5, abs=0.03)
    assert np.mean([r.point632 for r in results]) < 0.35 and np.mean([r.point632_plus for r in results]) > 0.45


def test_bootstrap_reports_what_it_leaves_out():
    with pytest.warns(UndefinedMeasureWarning, match="resamples"):
        assert ex.bootstrap_validate(
            KNeighborsClassifier(), *two_classes(30, prevalence=0.1), scoring="sensitivity", cv=30, random_state=0
        ).n_undefined
    with pytest.warns(EvalxWarning, match="fits of Scripted failed"):
        result = ex.bootstrap_validate(
            Scripted("fail"), numbered(X), Y, scoring="accuracy", cv=RESAMPLES, error_score=np.nan
        )
    assert result.n_resamples == sum(0 in train for train, _ in RESAMPLES)


class MeanDifference(ClassifierMixin, BaseEstimator):
    """Far quicker to fit than scikit-learn's models, which check their input."""

    classes_ = np.array([0, 1])

    def fit(self, X, y):
        self.coef_ = (y - y.mean()) @ X
        return self

    def decision_function(self, X):
        return X @ self.coef_

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@pytest.mark.simulation
def test_permutation_p_values_hold_their_level():
    pvalues = [
        ex.permutation_test(
            MeanDifference(),
            *two_classes(20, shift=0, seed=s),
            scoring="roc_auc",
            n_permutations=9,
            cv=2,
            random_state=s,
        ).pvalue
        for s in range(150)
    ]
    for alpha in (0.1, 0.2, 0.5):
        assert np.mean(np.array(pvalues) <= alpha) <= alpha + 2.5 * np.sqrt(alpha * (1 - alpha) / 150)
    assert min(pvalues) == 0.1


def test_permutation_in_each_direction_and_on_several_cores():
    options = {"n_permutations": 19, "cv": 3, "random_state": 0}
    loss, score = (
        ex.permutation_test(LinearRegression(), X, TARGET, scoring=s, n_jobs=n, **options)
        for s, n in (("rmse", 1), ("neg_root_mean_squared_error", 2))
    )
    assert loss.pvalue == score.pvalue == 0.05 and "19 shuffles of rows" in repr(loss)
    np.testing.assert_allclose(loss.null_distribution, -score.null_distribution)
    assert loss.statistic == ex.evaluate(LinearRegression(), X, TARGET, cv=3).estimate("rmse").estimate


def test_groups_are_shuffled_whole_or_within():
    features, y, groups = patients(shift=1.2)
    options = {"scoring": "roc_auc", "n_permutations": 19, "random_state": 0}
    whole = ex.permutation_test(GaussianNB(), features, y, groups=groups, **options)
    assert (whole.shuffled, whole.pvalue) == ("whole groups", 0.05)
    sites = np.arange(120) % 7
    assert ex.permutation_test(GaussianNB(), features, y, groups=sites, **options).shuffled == "rows within groups"
    assert (sites[ex.validation._permutation.Shuffler(y, sites).draw(np.random.default_rng(0))] == sites).all()


def test_an_undefined_statistic_has_no_p_value():
    with pytest.warns(UndefinedMeasureWarning, match="p is NaN"):
        assert np.isnan(
            ex.permutation_test(
                KNeighborsClassifier(25), *two_classes(prevalence=0.1, shift=0), scoring="ppv", n_permutations=2
            ).pvalue
        )


@pytest.mark.parametrize("scoring", ["error_rate", "neg_brier_score"])
def test_complexity_curve_equals_validation_curve(scoring):
    options = {"param_name": "n_neighbors", "param_range": np.array([1, 5, 15, 29]), "cv": KFold(4)}
    curve = ex.complexity_curve(KNeighborsClassifier(), X, Y, scoring=scoring, **options)
    train, test = validation_curve(
        KNeighborsClassifier(), X, Y, scoring=scoring.replace("error_rate", "accuracy"), **options
    )
    errors = [1 - train, 1 - test] if scoring == "error_rate" else [train, test]
    np.testing.assert_allclose([curve.train, curve.test], np.mean(errors, axis=2))
    best = test.mean(axis=1).argmax()
    close = test.mean(axis=1) >= test[best].mean() - test[best].std(ddof=1) / 2
    assert (curve.best, curve.one_standard_error) == (options["param_range"][best], options["param_range"][close].max())


def test_complexity_plot_marks_the_sides():
    data = two_classes(400, shift=0.8)
    depth = ex.complexity_curve(
        DecisionTreeClassifier(),
        *data,
        param_name="max_depth",
        param_range=[1, 3, None],
        cv=5,
        scoring="brier",
        random_state=0,
    )
    assert (depth.plot().ax_.get_title("left"), depth.best) == ("← underfits", 3) and "Best: 3" in repr(depth)
    neighbours = ex.complexity_curve(
        KNeighborsClassifier(), *data, param_name="n_neighbors", param_range=[320, 1, 30], cv=5, scoring="brier"
    )
    assert neighbours.plot().ax_.get_title("left") == "← overfits"
    pooled = ex.complexity_curve(
        KNeighborsRegressor(), X, TARGET, param_name="n_neighbors", param_range=[1, 9], cv=LeaveOneOut()
    )
    assert (pooled.standard_error > 0).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: ex.bootstrap_validate(GaussianNB(), X, Y, scoring="f1", cv=KFold()), "with replacement"),
        (lambda: ex.bootstrap_validate(GaussianNB(), X, Y, scoring=None), "one measure"),
        (lambda: ex.permutation_test(GaussianNB(), X, Y, scoring=["f1"]), "one measure"),
        (lambda: ex.bootstrap_validate({"a": GaussianNB()}, X, Y, scoring="f1"), "one model"),
        (lambda: ex.permutation_test(GaussianNB(), X, Y, scoring=lambda a, b: 0.5), "greater_is_better"),
        (lambda: ex.complexity_curve(LogisticRegression(), X, Y, param_name="max_itr", param_range=[1]), "'max_iter'"),
        (
            lambda: ex.complexity_curve(LogisticRegression(), X, Y, param_name="C", param_range=[]),
            "param_range is empty",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_groups_that_swap_targets_swap_mean_weights_and_keep_their_own_proportions():
    groups, seen = np.arange(24) // 2, []
    y, weight = groups % 2, np.tile([0.0, 2.0], 12) * (1 + groups % 2)  # a class's weight, on each group's second row

    def recorded(estimator, X, y, sample_weight):
        seen.append((X[:, 0].astype(int) % 2, y, sample_weight))
        return 0.5

    options = {"groups": groups, "sample_weight": weight, "cv": 2, "n_permutations": 5, "random_state": 0}
    ex.permutation_test(GaussianNB(), np.arange(24.0)[:, None], y, scoring=recorded, **options)
    assert len(seen) == 12
    for is_second, labels, weights in seen:
        assert weights == pytest.approx(2 * is_second * (1 + labels))
    assert np.isfinite(
        ex.permutation_test(GaussianNB(), X[:24], y, scoring="accuracy", **options).null_distribution
    ).all()
