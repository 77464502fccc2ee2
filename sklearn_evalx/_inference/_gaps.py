"""The gap between two subgroups' estimates, with an interval that is built from their own two intervals.

Those already suit the measure, the design and a small number of events, so the gap's interval inherits all three.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq

from ._method import Method, cited, merged
from ._results import Comparison, Estimate, critical_value, methods_of
from ._tests import t_test
from .variance._deviations import Deviations
from .variance._variance import Variance

RECOVERED = Method(
    "mover",
    "test",
    "A gap's interval is from the two subgroups' default intervals, by the method of variance estimates recovery ({}). "
    "The p-value is by a rule of our own: it refers the difference to the standard error that its 95% interval "
    "implies on the side of 0.",
    cited("zou_2008"),
)
CORRELATED = Method(
    "shared_units", "test", "Subgroups that share groups, times, runs or imputations are allowed to be correlated."
)
RATIO = Method("ratio", "test", "A ratio's interval holds each r for which that of first − r × second holds 0.")
_WIDEST_LOG_RATIO = 40.0


def correlation(first: Deviations, second: Deviations) -> float:
    """The correlation of two estimates, from the variances of their sum and their difference. 0 if it is unknown."""
    if not first.pairs_with(second):
        return 0.0
    of_sum, of_difference = (first.minus(second.times(sign)).variance().value for sign in (-1, 1))
    a, b = first.variance().value, second.variance().value
    if not (a > 0 and b > 0 and of_sum + of_difference > 0):
        return 0.0
    return float(np.clip((of_sum - of_difference) / (of_sum + of_difference) * (a + b) / (2 * math.sqrt(a * b)), -1, 1))


@dataclass(frozen=True)
class Pair:
    """Two estimates with their intervals, and the correlation between the estimates."""

    first: Estimate
    second: Estimate
    correlation: float

    def _margin(self, first: float, second: float) -> float:
        """Combine two distances from an estimate to its bound, as standard errors combine in a difference."""
        if math.isinf(first + second):
            return math.inf
        return math.sqrt(max(first**2 + second**2 - 2 * self.correlation * first * second, 0.0))

    def low(self, factor: float = 1.0) -> float:
        """The lower bound of first − factor × second."""
        a, b = self.first, self.second
        return a.estimate - factor * b.estimate - self._margin(a.estimate - a.low, factor * (b.high - b.estimate))

    def high(self) -> float:
        """The upper bound of first − second."""
        return -self.swapped().low()

    def swapped(self) -> "Pair":
        return replace(self, first=self.second, second=self.first)

    def lowest_ratio(self) -> float:
        """The lower bound of first / second: the r at which that of first − r × second is 0."""

        def low_at(log_ratio: float) -> float:
            return self.low(math.exp(log_ratio))

        if self.first.low <= 0 or not low_at(-_WIDEST_LOG_RATIO) > 0:
            return 0.0
        highest = math.log(self.first.estimate / self.second.estimate) if self.second.estimate else _WIDEST_LOG_RATIO
        return math.exp(brentq(low_at, -_WIDEST_LOG_RATIO, highest) if low_at(highest) < 0 else highest)


def gap(pair: Pair, pair_at_95: Pair, df: float, *, ratio: bool) -> Comparison:
    """The first estimate minus the second or, with `ratio`, divided by it, with an interval and a p-value.

    The p-value is from `pair_at_95`, the same pair with 95% intervals, so that it does not depend on the level.
    """
    a, b = pair.first, pair.second
    value = a.estimate - b.estimate
    margin = value - pair_at_95.low() if value > 0 else pair_at_95.high() - value
    test = t_test(value, Variance((margin / critical_value(0.95, df)) ** 2, df, ()), "mover", a.level)
    low, high = pair.low(), pair.high()
    methods = merged(methods_of(a), methods_of(b), [RECOVERED], [CORRELATED] if pair.correlation else [])
    if ratio:
        with np.errstate(divide="ignore", invalid="ignore"):
            value, high = np.divide([a.estimate, 1], [b.estimate, pair.swapped().lowest_ratio()]).tolist()
        low, methods = pair.lowest_ratio(), (*methods, RATIO)
    if math.isnan(margin) or math.isnan(value):
        return Comparison(math.nan, math.nan, value, math.nan, math.nan, "none", a.level)
    return replace(test, difference=value, low=low, high=high, _methods=methods)
