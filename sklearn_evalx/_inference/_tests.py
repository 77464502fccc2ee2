"""Tests of a difference, each with an interval for it."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import bdtr, fdtrc, stdtr

from .._samples._samples import Sample
from .._utils._typing import BoolArray, FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ..metrics._areas import placements
from ._method import Method, Methods, cited
from ._results import Comparison, critical_value, methods_of
from .variance._folds import nadeau_bengio
from .variance._variance import Variance

T_TEST = Method(
    "t_test", "test", "The test and the interval refer the difference over its standard error to Student's t."
)
Z_TEST = Method(
    "z_test",
    "test",
    "The test and the interval refer the difference over its standard error to the normal distribution.",
)
DELONG_TEST = Method(
    "delong", "test", "The test and the interval are DeLong's, for paired AUCs ({}).", cited("delong_1988")
)
MCNEMAR_TEST = Method(
    "mcnemar",
    "test",
    "The test is McNemar's exact test ({}), and the interval is the adjusted Wald interval for paired proportions "
    "({}).",
    cited("mcnemar_1947", "bonett_2012"),
)
_NO_INTERVAL = (
    "That test has a variance of its own and gives no interval, so Nadeau and Bengio's variance serves the t interval "
    "alone, which may disagree with the p-value."
)
T_TEST_5X2 = Method(
    "paired_t_5x2",
    "test",
    f"The p-value is from the 5×2 paired t test ({{}}). {_NO_INTERVAL}",
    cited("dietterich_1998"),
)
F_TEST_5X2 = Method(
    "combined_f_5x2",
    "test",
    f"The p-value is from the combined 5×2 F test ({{}}). {_NO_INTERVAL}",
    cited("alpaydin_1999"),
)
INTERACTION_TEST = Method(
    "interaction", "test", "Whether a difference is the same in all subgroups is tested by Wald's test, referred to F."
)
HOLM = Method("holm", "test", "Adjusted p-values are Holm's, over all the tests in a table ({}).", cited("holm_1979"))

UNSEEN_ROW = Method(
    "unseen_row",
    "test",
    "By a rule of our own, the interval of the difference is widened to what one unseen row of disagreement would "
    "give, but not across 0.",
)


def studentized(difference: float, standard_error: float) -> float:
    """The difference over its standard error. 0 / 0 is 0, and any other difference over 0 is infinite."""
    if difference == 0 or math.isnan(difference):
        return difference
    return difference / standard_error if standard_error else math.copysign(math.inf, difference)


def t_test(difference: float, variance: Variance, name: str, level: float) -> Comparison:
    """A two-sided t test with its interval, or a z test if df is infinite. `name` becomes the result's `method`."""
    statistic = studentized(difference, variance.standard_error)
    margin = critical_value(level, variance.df) * variance.standard_error
    if variance.df == math.inf:
        pvalue, test = math.erfc(abs(statistic) / math.sqrt(2)), Z_TEST
    else:
        pvalue, test = 2 * float(stdtr(variance.df, -abs(statistic))), T_TEST
    low, high = difference - margin, difference + margin
    return Comparison(
        statistic, pvalue, difference, low, high, name, level, (*variance.methods, test), variance.replicate_share
    )


def no_test(name: str, level: float, difference: float = math.nan) -> Comparison:
    """A result whose statistic, p-value and bounds are NaN."""
    return Comparison(math.nan, math.nan, difference, math.nan, math.nan, name, level)


def test_after(methods: Methods, result: Comparison) -> Comparison:
    """The result, with the methods of earlier steps before those that it has."""
    return replace(result, _methods=(*methods, *methods_of(result)))


def within_span(result: Comparison, span: float) -> Comparison:
    """The result with its bounds clipped to ± `span`, the width of the measure's range."""
    low, high = np.clip([result.low, result.high], -span, span).tolist()
    return replace(result, low=low, high=high)


def with_unseen_row(result: Comparison, effect: float) -> Comparison:
    """The result with an interval as wide as one more unit on which the models disagree by `effect` would make it.

    A bound that lies between 0 and the difference stays, so that the interval still agrees with the p-value.
    """
    margin = critical_value(result.level) * effect
    low = result.low if result.low > 0 else min(result.low, result.difference - margin)
    high = result.high if result.high < 0 else max(result.high, result.difference + margin)
    if not (low < result.low or high > result.high):
        return result
    return replace(result, low=low, high=high, _methods=(*methods_of(result), UNSEEN_ROW))


def rescaled(result: Comparison, factor: float) -> Comparison:
    """The result with its difference and bounds multiplied by `factor`. The statistic stays as it is."""
    low, high = factor * result.low + 0.0, factor * result.high + 0.0
    if factor < 0:
        low, high = high, low
    return replace(result, difference=factor * result.difference + 0.0, low=low, high=high)


def row_placements(sample: Sample) -> FloatArray:
    """For each row, the share of the other class that it is ranked rightly against."""
    cells, n_cells = sample.cells
    return np.concatenate(placements(sample.summarize(np.bincount(cells, minlength=n_cells).astype(float))))[cells]


def delong(first: Sample, second: Sample, level: float) -> Comparison:
    """DeLong's test of the first AUC minus the second, for two models' scores of the same rows."""
    is_positive = first.truth
    if min(is_positive.sum(), len(is_positive) - is_positive.sum()) < 2:
        _warn("delong_test is undefined: each class needs two rows. The result is NaN.", UndefinedMeasureWarning)
        return no_test("delong", level)
    shift = row_placements(first) - row_placements(second)
    positives, negatives = shift.compress(is_positive), shift.compress(~is_positive)
    variance = float(positives.var(ddof=1) / len(positives) + negatives.var(ddof=1) / len(negatives))
    difference = float(positives.mean())
    result = t_test(difference if abs(difference) > 1e-15 else 0.0, Variance(variance, math.inf, ()), "delong", level)
    return replace(within_span(result, 1), _methods=(DELONG_TEST,))


def mcnemar(first_succeeds: BoolArray, second_succeeds: BoolArray, level: float) -> Comparison:
    """McNemar's exact test of two paired proportions. The statistic counts the rows where only the first succeeds."""
    only_first = int((first_succeeds & ~second_succeeds).sum())
    only_second = int((second_succeeds & ~first_succeeds).sum())
    discordant, n = only_first + only_second, len(first_succeeds)
    if not n:
        return no_test("none", level)
    pvalue = min(1.0, 2 * float(bdtr(min(only_first, only_second), discordant, 0.5))) if discordant else 1.0
    centre = (only_first - only_second) / (n + 2)  # Bonett and Price add a row to each discordant cell
    margin = critical_value(level) * math.sqrt(((discordant + 2) / (n + 2) - centre**2) / (n + 2))
    difference = (only_first - only_second) / n
    low, high = min(centre - margin, difference), max(centre + margin, difference)
    result = Comparison(float(only_first), pvalue, difference, low, high, "mcnemar", level, (MCNEMAR_TEST,))
    return within_span(result, 1)


def corrected_t(differences: FloatArray, test_to_train: float, level: float) -> Comparison:
    """Nadeau and Bengio's t test of the splits' differences. `test_to_train` is n_test / n_train."""
    return t_test(float(differences.mean()), nadeau_bengio(differences, test_to_train), "corrected_t", level)


def _of_5x2(differences: FloatArray, statistic: float, pvalue: float, test: Method, level: float) -> Comparison:
    """A 5×2 test's statistic and p-value, with Nadeau and Bengio's interval, since the test has none of its own."""
    interval = corrected_t(differences.ravel(), 1.0, level)
    methods = (*(method for method in methods_of(interval) if method is not T_TEST), test)
    return replace(interval, statistic=statistic, pvalue=pvalue, method=test.name, _methods=methods)


def paired_t_5x2(differences: FloatArray, level: float) -> Comparison:
    """Dietterich's 5×2 paired t test. `differences` has shape (5 repeats, 2 folds)."""
    statistic = studentized(float(differences[0, 0]), math.sqrt(differences.var(axis=1, ddof=1).mean()))
    return _of_5x2(differences, statistic, 2 * float(stdtr(5, -abs(statistic))), T_TEST_5X2, level)


def combined_f_5x2(differences: FloatArray, level: float) -> Comparison:
    """Alpaydin's combined 5×2 F test. `differences` has shape (5 repeats, 2 folds)."""
    statistic = studentized(float(np.square(differences).mean()), float(differences.var(axis=1, ddof=1).mean()))
    return _of_5x2(differences, statistic, float(fdtrc(10, 5, statistic)), F_TEST_5X2, level)


def equality_pvalue(values: FloatArray, covariance: FloatArray, df: float) -> float:
    """The p-value of Wald's test that the values all have the same expectation, referred to F.

    `covariance` is a matrix or, for independent values, a vector of variances. `df` is that of the denominator.
    """
    # A floor of the size of rounding error avoids division by 0, and keeps a difference without variance significant.
    floor = max((1e-10 * np.abs(values).max()) ** 2, 1e-12 * covariance.max(), 1e-300)
    if covariance.ndim == 1:
        weights = 1 / np.maximum(covariance, floor)
        statistic = weights @ np.square(values - values[0] - np.average(values - values[0], weights=weights))
        return float(fdtrc(len(values) - 1, df, statistic / (len(values) - 1)))
    steps = values[1:] - values[0]
    of_steps = covariance[1:, 1:] - covariance[:1, 1:] - covariance[1:, :1] + covariance[0, 0]
    statistic = steps @ np.linalg.solve(of_steps + floor * np.eye(len(steps)), steps)
    return float(fdtrc(len(steps), df, statistic / len(steps)))


def holm(pvalues: FloatArray) -> FloatArray:
    """Holm's step-down adjusted p-values. A NaN stays NaN, and does not count as a test."""
    order = np.argsort(pvalues)[: np.count_nonzero(~np.isnan(pvalues))]
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
