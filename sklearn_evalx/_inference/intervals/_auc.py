"""A score interval for an AUC."""

import math
from dataclasses import replace

from scipy.optimize import brentq

from ..._samples._samples import ClassSample, ScoreSample
from .._method import Method, Methods, cited
from .._results import critical_value
from .._units import Units
from ..variance._test_set import DELONG_VARIANCE
from ..variance._variance import Variance
from ._binomial import effective_rows
from ._interval import Bounds, Interval


def newcombe_variance(area: float, n_positive: float, n_negative: float) -> float:
    """Hanley and McNeil's variance, made symmetric in the classes."""
    shape = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + max((n_positive + n_negative) / 2 - 1, 0) * shape) / (n_positive * n_negative)


def newcombe(area: float, n_positive: float, n_negative: float, scale: float, level: float) -> tuple[float, float]:
    """The score interval: the AUCs within z standard errors of `area`, each by its own variance times `scale`."""
    factor = critical_value(level) ** 2 * scale

    def excess(candidate: float) -> float:
        return (candidate - area) ** 2 - factor * newcombe_variance(candidate, n_positive, n_negative)

    inside = min(max(area, 1e-14), 1 - 1e-14)  # at 0 and 1 the estimate itself is a root
    low = brentq(excess, 0, inside) if area > 1e-14 else 0.0
    high = brentq(excess, inside, 1) if area < 1 - 1e-14 else 1.0
    return low, high


class ScaledNewcombe(Interval):
    method = Method(
        "scaled_newcombe",
        "interval",
        "The interval is our own variant of Newcombe's score interval ({}): its variance is multiplied by "
        "1 + (4A(1 − A))² / m, for an AUC of A and m units of the rarer class.",
        cited("newcombe_2006"),
    )

    def fits(self, units: Units) -> bool:
        return isinstance(units.rows, ClassSample)

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        name = "newcombe_delong" if DELONG_VARIANCE in variance.methods else self.method.name
        return replace(self.method, name=name), self.design_effect_method(variance, units)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        low = units.measure.definition.range[0]
        span = 1 - low
        area = (estimate - low) / span
        if isinstance(units.rows, ScoreSample):
            m = float(units.rows.summary.n_positive) * units.limiting_rows_per_weight
            n = float(units.rows.summary.n_negative) * units.limiting_rows_per_weight
        else:
            m = n = effective_rows(units) / 2
        independent = span**2 * newcombe_variance(area, m, n)
        scale = self.design_effect(variance, independent, 2 * area * (1 - area) * min(m, n), units, level)
        # Widen it near chance, where a few rows cannot reveal that their class's scores vary more than the other's.
        scale *= 1 + (4 * area * (1 - area)) ** 2 / max(min(m, n, units.n_units), 1)
        lower, upper = newcombe(area, m, n, scale, level)
        return Bounds(low + span * lower, low + span * upper, math.sqrt(scale * independent))
