"""What an interval is, and the design effect by which it follows a variance."""

import math
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from .._constants import PRIOR_ERRORS
from .._method import Method, Methods
from .._results import Estimate, critical_value, with_notes, without_interval
from .._scales import Scale
from .._units import Units
from ..variance._variance import Variance

NO_VARIATION = "There is no interval: every fold or resample gave the same value, which does not make it certain."
_DESIGN_EFFECT = (
    "The interval's number of rows is divided by a design effect, by a rule of our own: the variance over that of "
    "independent rows, {}."
)
DESIGN_EFFECT = Method(
    "design_effect",
    "interval",
    _DESIGN_EFFECT.format("drawn towards what the design implies where there are few errors"),
)
BOUNDED_DESIGN_EFFECT = Method(
    "design_effect", "interval", _DESIGN_EFFECT.format("but at least what the design implies")
)


LOGIT_LOWER_BOUND = Method(
    "logit_lower_bound", "interval", "The lower bound is that of a t interval on the logit scale, if that is lower."
)


@dataclass(frozen=True)
class Bounds:
    low: float
    high: float
    standard_error: float
    note: str = ""


NO_BOUNDS = Bounds(math.nan, math.nan, math.nan)


class Interval:
    """One way to make bounds from an estimate, its variance and the scored rows (`units`)."""

    method: ClassVar[Method]
    has_formula: ClassVar[bool] = False  # for plain rows, it needs no variance
    uses_design_effect: ClassVar[bool] = True
    needs_two_rows: ClassVar[bool] = False
    trusts_variance: ClassVar[bool] = False  # its own formula can overstate the variance of independent rows

    def fits(self, units: Units) -> bool:
        """Whether the interval applies to this measure and these predictions."""
        return True

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        """The confidence bounds and the standard error. The caller clips the bounds to the measure's range."""
        raise NotImplementedError

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        """The methods that explain the interval. The first gives it its name."""
        if self.uses_design_effect and variance.methods:
            return self.method, self.design_effect_method(variance, units)
        return (self.method,)

    def design_effect_method(self, variance: Variance, units: Units) -> Method:
        return DESIGN_EFFECT if units.grouped or variance.is_trusted or self.trusts_variance else BOUNDED_DESIGN_EFFECT

    def for_few_terms(self, variance: Variance, level: float) -> float:
        """The factor on the design effect that stands for Student's t, if the variance rests on few periods or runs."""
        return _t_over_z(level, variance.design_df) ** 2

    def design_effect(
        self, variance: Variance, independent: float, n_errors: float, units: Units, level: float
    ) -> float:
        """The factor by which the variance exceeds `independent`, which is that of as many independent rows.

        With groups or a trusted variance, it is shrunk towards what the design implies, the more so the smaller
        `n_errors`, the number of rows that inform it. Unless the variance is trusted, it is at least `assumed_effect`.
        """
        observed = variance.value / independent if independent > 0 and variance.value > 0 else 0.0
        effect, is_trusted = observed, variance.is_trusted or self.trusts_variance
        if units.grouped or is_trusted:
            prior, widened = variance.assumed_effect, observed
            if units.grouped:  # at worst, a group is worth one row
                prior *= max(units.n_rows / units.n_units, 1) if units.n_units else 1
                widened *= _t_over_z(level, units.df) ** 2
            effect = (n_errors * widened + PRIOR_ERRORS * prior) / (n_errors + PRIOR_ERRORS)
            effect = min(effect, max(prior, observed))
        if variance.design_df < math.inf:
            effect *= self.for_few_terms(variance, level)
        return effect if is_trusted and variance.value > 0 else max(effect, variance.assumed_effect)


def _t_over_z(level: float, df: float) -> float:
    return critical_value(level, df) / critical_value(level)


def _is_filled_in(units: Units) -> bool:
    """Whether `zero_division` stands in for an undefined value. That gives an estimate, but no interval."""
    if units.measure.fill is None:
        return False
    unfilled = replace(units.measure, options={**units.measure.options, "zero_division": "warn"})
    return bool(np.isnan(unfilled.value(units.sample.summary)))


def reason_for_no_interval(interval: Interval, estimate: float, units: Units) -> str | None:
    """Why there can be no interval, or None if there can. It is '' if the estimate's own note says why."""
    if math.isnan(estimate) or _is_filled_in(units):
        return ""
    if math.isinf(estimate):
        return "There is no interval: some predicted bounds are infinite."
    if units.n_units < 1 + 1e-9 and (units.grouped or interval.needs_two_rows):
        return f"There is no interval: it rests on one {'group' if units.grouped else 'row'}."
    return None


def estimate_with(interval: Interval, estimate: float, variance: Variance, units: Units, level: float) -> Estimate:
    """The interval around the estimate, inside the measure's range and in its natural sign."""
    definition, name = units.measure.definition, units.measure.name
    methods = interval.methods(estimate, variance, units)
    if variance.obstacle:
        return without_interval(name, estimate, methods[0].name, level, variance.obstacle)
    estimate = float(np.clip(estimate, *definition.range))  # a mean of folds may pass a bound by rounding
    bounds = interval.bounds(estimate, variance, units, level)
    if variance.design_df < math.inf and variance.value > 0:
        # The bounds' own standard error includes the widening for Student's t.
        bounds = replace(bounds, standard_error=variance.standard_error)
        if definition.structure.kind == "auc" and (scale := Scale(*definition.range)).holds(estimate):
            margin = critical_value(level, variance.design_df) * variance.standard_error * scale.slope(estimate)
            bounds = replace(bounds, low=min(bounds.low, scale.inverse(scale.transform(estimate) - margin)))
            methods += (LOGIT_LOWER_BOUND,)
    if bounds.high - bounds.low <= 1e-12 * abs(estimate) and definition.structure.loss is None:
        return without_interval(name, estimate, methods[0].name, level, NO_VARIATION)
    # np.clip, unlike max and min, keeps a NaN.
    low = float(np.clip(bounds.low, definition.range[0], estimate))
    high = float(np.clip(bounds.high, estimate, definition.range[1]))
    result = Estimate(
        name,
        estimate,
        low,
        high,
        bounds.standard_error,
        methods[0].name,
        level,
        _replicate_share=variance.replicate_share,
    )
    return with_notes(replace(result, _methods=(*units.methods, *variance.methods, *methods)), bounds.note)
