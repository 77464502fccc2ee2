"""Intervals from a standard error alone."""

import math
from dataclasses import replace

import numpy as np

from ..._measures._measure import Measure
from ..._samples._samples import ScoreSample
from ..._samples._smoothing import Smoothed
from ..._utils import _text
from .._method import Method, Methods, cited
from .._results import critical_value
from .._scales import Scale
from .._units import Units
from ..variance._variance import Variance
from ._interval import Bounds, Interval

T_INTERVAL = Method("t", "interval", "The interval is the estimate ± t × its standard error.")
LOG_T_INTERVAL = Method(
    "t", "interval", "The interval is a t interval for the log of the distance from the one end of the measure's range."
)
SATTERTHWAITE = Method(
    "satterthwaite",
    "interval",
    "The degrees of freedom of t are lowered by Satterthwaite's approximation ({}), because a few units make much of "
    "the variance.",
    cited("satterthwaite_1946"),
)
CALIBRATION_INDEX = Method(
    "integrated_calibration_index",
    "pooling",
    "The measure is the integrated calibration index ({}): the mean absolute distance between the predicted risks and "
    "a local linear smooth of the outcomes, whose window holds at least half of the rows.",
    cited("austin_2019"),
)


def smoothing_methods(measure: Measure) -> Methods:
    """For a measure whose value depends on a smoother, which a reader must know to compare it with others'."""
    return (CALIBRATION_INDEX,) if measure.structure.kind == "distance" else ()


def _one_end(estimate: float, limits: tuple[float, float]) -> float | None:
    """The end of a range that has only one, unless the estimate lies on it."""
    ends = [end for end in limits if math.isfinite(end)]
    return ends[0] if len(ends) == 1 and estimate != ends[0] else None


class Student(Interval):
    """A t interval. If the measure's range has just one end, it is for the log of the distance from that end."""

    method = T_INTERVAL
    uses_design_effect, needs_two_rows = False, True

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        interval = T_INTERVAL if _one_end(estimate, units.measure.definition.range) is None else LOG_T_INTERVAL
        return (interval, SATTERTHWAITE) if variance.tail_df < variance.df else (interval,)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        error = variance.standard_error
        margin = critical_value(level, min(variance.df, variance.tail_df)) * error
        if (end := _one_end(estimate, units.measure.definition.range)) is None:
            return Bounds(estimate - margin, estimate + margin, error)
        distance = estimate - end  # a ratio or R² is nearer to normal on the log of this
        factor = math.exp(min(margin / abs(distance), 50))
        low, high = sorted([end + distance / factor, end + distance * factor])
        return Bounds(low, high, error)


def _with_unseen_negative(units: Units) -> float:
    """The factor by which a measure of ranking falls if half a negative row stands above all. 1 for other measures.

    A few negatives that stand for many leave the top of the ranking looking cleaner than it is.
    """
    if not isinstance(units.rows, ScoreSample):
        return 1.0
    ranking, half = units.rows.summary, 0.5 / units.rows_per_weight(~units.rows.truth.astype(bool))
    seen, unseen = map(
        units.values, (ranking, replace(ranking, above=ranking.above + half, n_negative=ranking.n_negative + half))
    )
    return min(float(unseen / seen), 1.0) if seen > 0 else 1.0


class StudentOnScale(Interval):
    """For a variance that no formula for independent rows comes near, as where few rows carry most of the weight."""

    method = Method(
        "scaled_t",
        "interval",
        "The interval is a t interval on the logit or the log scale, if the range has such ends.",
    )
    uses_design_effect, needs_two_rows = False, True

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        unseen = Method(
            "unseen_negative",
            "interval",
            "By a rule of our own, the lower bound allows for half an unseen negative at the top.",
        )
        return (
            self.method,
            *[SATTERTHWAITE] * (variance.tail_df < variance.df),
            *[unseen] * isinstance(units.rows, ScoreSample),
        )

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        scale, error = Scale(*units.measure.definition.range), variance.standard_error
        scale = scale if scale.holds(estimate) else Scale()
        margin = critical_value(level, min(variance.df, variance.tail_df)) * error * scale.slope(estimate)
        low, high = (scale.inverse(scale.transform(estimate) + side * margin) for side in (-1, 1))
        return Bounds(low * _with_unseen_negative(units), high, error)


class Distance(Interval):
    """A t interval for the calibration error that reaches further down, since noise in the curve inflates it."""

    method = Method(
        "distance",
        "interval",
        "The interval is our own: a t interval that reaches down by as much as chance alone adds to the distance for a "
        "perfectly calibrated model.",
    )
    uses_design_effect, needs_two_rows = False, True

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        return self.method, *smoothing_methods(units.measure)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        rows, rows_per_weight = units.rows, units.rows_per_weight()
        curves = [Smoothed(c.truth, c.prediction, rows.weights) for c in getattr(rows, "columns", [rows])]
        by_chance = np.mean([curve.by_chance(rows_per_weight, units.seed) for curve in curves], axis=0)
        margin = critical_value(level, variance.df) * max(variance.standard_error, float(by_chance.std()))
        low = estimate - max(margin, float(np.quantile(by_chance, (1 + level) / 2)))
        note = f"By chance, a perfectly calibrated model would show {_text.number(by_chance.mean())} on as many rows."
        return Bounds(low, estimate + margin, variance.standard_error, note)
