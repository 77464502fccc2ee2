"""Errors of one or several continuous predictions, against scikit-learn."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from sklearn_evalx import metrics as m
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from sklearn_evalx.stats import confidence_interval

ONE_OUTPUT = [
    (m.poisson_deviance, sk.mean_poisson_deviance, {}),
    (m.gamma_deviance, sk.mean_gamma_deviance, {}),
]
ANY_OUTPUTS = [
    (m.mae, sk.mean_absolute_error, {}),
    (m.rmse, sk.root_mean_squared_error, {}),
    (m.r2, sk.r2_score, {}),
    (m.mape, sk.mean_absolute_percentage_error, {}),
    (m.median_ae, sk.median_absolute_error, {}),
    (m.msle, sk.mean_squared_log_error, {}),
    (m.rmsle, sk.root_mean_squared_log_error, {}),
    (m.pinball_loss, sk.mean_pinball_loss, {"alpha": 0.8}),
    (m.explained_variance, sk.explained_variance_score, {}),
    (m.d2_absolute_error, sk.d2_absolute_error_score, {}),
]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(("shape", "pairs"), [((40,), ONE_OUTPUT + ANY_OUTPUTS), ((41, 3), ANY_OUTPUTS)])
def test_values_equal_scikit_learns(shape, pairs, weighted, rng):
    y, weight = rng.lognormal(size=shape), rng.uniform(0.1, 3, shape[0]) if weighted else None
    predicted = y * rng.lognormal(0.2, 0.5, shape)
    for ours, theirs, options in pairs:
        expected = theirs(y, predicted, sample_weight=weight, **options)
        assert ours(y, predicted, sample_weight=weight, **options) == pytest.approx(expected), ours.__name__


def test_d2_of_a_quantile_is_relative_to_the_best_constant(rng):
    y, predicted = rng.normal(size=(2, 30))
    least = min(sk.mean_pinball_loss(y, np.full(30, constant), alpha=0.8) for constant in y)
    expected = 1 - sk.mean_pinball_loss(y, predicted, alpha=0.8) / least
    assert m.d2_pinball(y, predicted, alpha=0.8) == pytest.approx(expected)


def test_agreement_and_calibration_follow_their_formulas(rng):
    predicted = rng.normal(size=30)
    y = 1 + predicted / 2 + rng.normal(size=30)
    lin = 2 * np.cov(y, predicted, ddof=0)[0, 1] / (y.var() + predicted.var() + (y.mean() - predicted.mean()) ** 2)
    assert m.concordance_correlation(y, predicted) == pytest.approx(lin)
    assert m.calibration_slope(y, predicted) == pytest.approx(stats.linregress(predicted, y).slope)
    assert m.calibration_intercept(y, predicted) == pytest.approx(np.mean(y - predicted))


@pytest.mark.parametrize(
    ("measure", "y", "predicted", "cause"),
    [
        (m.mape, [0, 1], [1, 1], "holds a 0"),
        (m.mape, [0, 1], [0, 1], "holds a 0"),
        (m.msle, [1, 1], [-1, 1], "−1 or less"),
        (m.rmsle, [-2, 1], [1, 1], "−1 or less"),
        (m.poisson_deviance, [1, 1], [0, 1], "not positive"),
        (m.gamma_deviance, [0, 1], [1, 1], "not positive"),
        (m.gamma_deviance, [-1, 1], [-1, 1], "not positive"),
        (m.explained_variance, [1, 1], [1, 2], "constant"),
        (m.d2_absolute_error, [1, 1], [1, 2], "constant"),
        (m.concordance_correlation, [1, 1], [1, 1], "constant"),
    ],
)
def test_undefined(measure, y, predicted, cause):
    with pytest.warns(UndefinedMeasureWarning, match=cause):
        assert np.isnan(measure(y, predicted))


def test_a_row_of_no_weight_does_not_count():
    y, predicted, weight = [0, 2, 4], [9, 1, 4], [0, 1, 1]
    assert [f(y, predicted, sample_weight=weight) for f in (m.mape, m.max_error, m.median_ae)] == [0.25, 1, 0.5]


def test_an_output_without_a_value_is_left_out_of_the_interval_too(rng):
    y, predicted = rng.uniform(1, 2, (2, 50, 2))
    with pytest.warns(UndefinedMeasureWarning, match="output 1"):
        result = confidence_interval("mape", y * [1, 0], predicted)
    alone = confidence_interval("mape", y[:, 0], predicted[:, 0])
    assert (result.low, result.high) == pytest.approx((alone.low, alone.high))


def test_a_constant_output_is_named_and_left_out():
    with pytest.warns(UndefinedMeasureWarning, match="output 1.*other outputs only"):
        assert m.r2([[1, 5], [3, 5]], [[1, 5], [2, 5]]) == 0.5
