"""Intervals for a proportion `p` of `n` trials. An effective `n` need not be whole."""

import math

import numpy as np
from scipy.special import betaincinv, gammaincinv

from ..._samples._samples import ClassScoreSample
from ...metrics._top_rows import n_top
from .._method import Method, cited
from .._results import critical_value
from .._units import Units
from ..variance._variance import Variance
from ._interval import Bounds, Interval


def wilson(p: float, n: float, level: float) -> tuple[float, float]:
    shift = critical_value(level) ** 2 / n
    centre = (p + shift / 2) / (1 + shift)
    margin = math.sqrt(shift * (p * (1 - p) + shift / 4)) / (1 + shift)
    return centre - margin if p > 0 else 0.0, centre + margin if p < 1 else 1.0


def modified_wilson(p: float, n: float, level: float) -> tuple[float, float]:
    """Wilson's bounds, widened to Poisson bounds a few counts from 0 or n, as Brown, Cai and DasGupta advise."""
    low, high = wilson(p, n, level)
    few = 2.5 if n <= 50 else 3.5
    if 0 < p * n < few:
        low = min(low, float(gammaincinv(p * n, 1 - level)) / n)
    if 0 < (1 - p) * n < few:
        high = max(high, 1 - float(gammaincinv((1 - p) * n, 1 - level)) / n)
    return low, high


def clopper_pearson(p: float, n: float, level: float) -> tuple[float, float]:
    successes, tail = p * n, (1 - level) / 2
    low = float(betaincinv(successes, n - successes + 1, tail)) if p > 0 else 0.0
    high = float(betaincinv(successes + 1, n - successes, 1 - tail)) if p < 1 else 1.0
    return low, high


def effective_rows(units: Units) -> float:
    """The effective number of rows behind the measure.

    For a mean over the classes' scores, it is the number of classes times the harmonic mean of their sizes.
    """
    if not isinstance(units.rows, ClassScoreSample) or units.measure.structure.row_mean:
        return units.n_rows
    sizes = units.rows.summary.actual
    return float(np.count_nonzero(sizes) ** 2 / (1 / sizes[sizes > 0]).sum()) * units.limiting_rows_per_weight


class OfProportion(Interval):
    """An interval that takes the estimate's place in a range as a proportion of some trials."""

    def effective_trials(
        self, p: float, span: float, n_rows: float, variance: Variance, units: Units, level: float
    ) -> float:
        """The number of independent trials on which a proportion `p` of the `span` would have this variance."""
        return n_rows / self.design_effect(variance, span**2 * p * (1 - p) / n_rows, p * (1 - p) * n_rows, units, level)

    def score_bounds(
        self, estimate: float, low: float, span: float, n_rows: float, variance: Variance, units: Units, level: float
    ) -> Bounds:
        """Modified Wilson bounds in the range from `low` to `low + span`."""
        p = min((estimate - low) / span, 1)
        n = self.effective_trials(p, span, n_rows, variance, units, level)
        lower, upper = modified_wilson(p, n, level)
        return Bounds(low + span * lower, low + span * upper, span * math.sqrt(p * (1 - p) / n))


class ModifiedWilson(OfProportion):
    method = Method(
        "modified_wilson",
        "interval",
        "The interval is Wilson's score interval, with a Poisson bound within two counts of either end, or three "
        "beyond 50 trials ({}).",
        cited("brown_2001"),
    )
    has_formula = True

    def fits(self, units: Units) -> bool:
        return units.fraction is not None and bool(units.fraction[1] > 0)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        return self.score_bounds(estimate, 0.0, 1.0, units.n_rows, variance, units, level)


class WilsonForShare(ModifiedWilson):
    """For the share of all rows that have some property."""

    def fits(self, units: Units) -> bool:
        return True


class ScaledWilson(OfProportion):
    method = Method(
        "scaled_wilson",
        "interval",
        "The interval is our own: the measure's place in its range is treated as a proportion, and gets the modified "
        "Wilson interval ({}).",
        cited("brown_2001"),
    )

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        (low, high), settings = units.measure.definition.range, units.measure.settings
        if not settings.get("standardize", True):  # a partial AUC, as a plain area
            high = settings["max_fpr"]
        return self.score_bounds(estimate, low, high - low, effective_rows(units), variance, units, level)


class WilsonAtCut(OfProportion):
    """For the precision, the recall or the lift among the top rows."""

    method = Method(
        "wilson_at_cut",
        "interval",
        "The interval is the modified Wilson interval ({}), on as many trials as the variance implies. In that "
        "variance the cut moves with the rows.",
        cited("brown_2001"),
    )
    uses_design_effect, trusts_variance = False, True

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        ranking, name = units.rows.summary, units.measure.definition.name
        total = float(ranking.n_positive + ranking.n_negative)
        trials = float(ranking.n_positive if name == "recall_at_k" else n_top(ranking, units.measure.settings["k"]))
        span = total / float(ranking.n_positive) if name == "lift_at_k" else 1.0
        p, n = min(estimate / span, 1), trials * units.rows_per_weight()
        n = self.effective_trials(p, span, n, variance, units, level)
        low, high = modified_wilson(p, n, level)
        if span > 1 and p > 0:  # the prevalence is uncertain too, even where every top row is positive
            factor = math.exp(critical_value(level) * variance.standard_error / estimate * p)
            low, high = min(low, p / factor), max(high, p * factor)
        return Bounds(span * low, span * high, span * math.sqrt(p * (1 - p) / n))
