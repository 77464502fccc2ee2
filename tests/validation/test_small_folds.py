"""Small folds must not decide an estimate."""

import numpy as np
import pytest
from scipy.stats import pearsonr
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import KFold, LeaveOneOut, cross_val_predict

import sklearn_evalx as ex

pytestmark = pytest.mark.filterwarnings("ignore::sklearn_evalx.exceptions.UndefinedMeasureWarning")
X, NOISE = np.random.default_rng(0).normal(size=(40, 3)), np.random.default_rng(1).normal(size=40)


@pytest.mark.parametrize("measure", ["pearson_r", "spearman_r"])
@pytest.mark.parametrize("cv", [LeaveOneOut(), KFold(20, shuffle=True, random_state=0)])
def test_a_constant_has_no_negative_correlation(measure, cv):
    estimate = ex.evaluate(DummyRegressor(), X, NOISE, cv=cv).estimate(measure)
    assert np.isnan(estimate.estimate) and "leaves out high values" in estimate.note


def test_a_real_correlation_is_that_of_the_pooled_predictions():
    y = 2 * X[:, 0] + NOISE
    expected = pearsonr(y, cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut()))[0]
    result = ex.evaluate(LinearRegression(), X, y, cv=LeaveOneOut())
    assert result.estimate("pearson_r").estimate == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(6))
def test_a_constant_is_at_chance_or_has_no_value_in_folds_of_two(seed):
    y = np.random.default_rng(seed).integers(2, size=40)
    result = ex.evaluate(DummyClassifier(), X, y, cv=KFold(20, shuffle=True, random_state=0))
    assert not result.estimate("roc_auc").estimate < 0.45 and not result.estimate("mcc").estimate < -0.2


def test_sampling_weights_do_not_raise_the_average_precision():
    y = (np.arange(900) < 300).astype(int)
    score, weight = 2 * y + np.random.default_rng(0).normal(size=900), np.where(y, 1.0, 25.0)
    result = ex.evaluate(LogisticRegression(), score[:, None], y, strata=y, sample_weight=weight, random_state=0)
    of_test_set = ex.Evaluation.from_predictions(y, y_score=score, strata=y, sample_weight=weight)
    estimate = result.estimate("average_precision")
    assert estimate.estimate == pytest.approx(average_precision_score(y, score, sample_weight=weight), abs=0.015)
    assert estimate.low <= of_test_set.estimate("average_precision").low + 0.015


def test_shuffles_keep_their_biased_values():
    y = X[:, 0] + NOISE
    result = ex.permutation_test(
        LinearRegression(), X, y, cv=KFold(20), scoring="pearson_r", n_permutations=19, random_state=0
    )
    assert result.pvalue == 0.05


@pytest.mark.filterwarnings("ignore:There are 5 folds")
def test_sites_that_differ_keep_their_estimates():
    rng = np.random.default_rng(0)
    site = np.repeat(np.arange(5), [900, 800, 700, 600, 5])
    X = rng.normal(size=(len(site), 2))
    y = X[:, 0] + np.array([-1, 1, 0.5, -0.5, 9])[site] + rng.normal(size=len(site))
    assert ex.evaluate(LinearRegression(), X, y, groups=site).estimate("pearson_r").estimate > 0.3
    assert ex.evaluate(LogisticRegression(), X, y > 0, groups=site).estimate("accuracy").estimate > 0.6


def test_permuted_columns_keep_their_biased_values():
    table = ex.feature_importance(
        LinearRegression(), X, 2 * X[:, 0] + NOISE, scoring="pearson_r", cv=KFold(10), random_state=0
    )
    assert table["feature"][0] == "x0" and np.isfinite(table["low"]).all()


def test_the_default_leaves_each_of_four_sites_out():
    site = np.arange(40) // 10
    result = ex.evaluate(LinearRegression(), X, NOISE, groups=site)
    assert sorted(site[test].tolist() for _, test in result.splits) == [[each] * 10 for each in range(4)]
