"""An estimate with its interval, by the default method or by a named one."""

import math
from dataclasses import replace

from .._designs._dependence import units_of
from .._designs._scheme import estimate_of, pooled
from .._inference._results import Estimate, with_sign, without_interval
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from ._fixed import as_fixed, fixed_estimate
from ._named_methods import Scored, published_interval
from ._parts import counts

NOT_ESTIMABLE, NOT_AVAILABLE = "not estimable", "not available"
FEWEST_ROWS, FEWEST_GROUPS, FEWEST_EVENTS = 10, 3, 5  # in a subgroup


def scored(held: HeldOut, name: str, measure: Measure) -> Scored:
    """The model's score in each split that it was tested in, in the form that the published methods take."""
    return Scored(held, name, measure, measure.sign * pooled(held, measure).scores)


def _estimate(held: HeldOut, name: str, measure: Measure, level: float, method: str, lags: int | None) -> Estimate:
    if reason := held.undefined_by_fits(measure):
        return without_interval(name, math.nan, NOT_AVAILABLE, level, f"{name} needs {reason}.")
    held.require(measure)
    if method != "auto":
        return published_interval(method, scored(held, name, measure), level, lags)
    if (fixed := as_fixed(held, measure)) is not None:
        return fixed_estimate(name, fixed, held.record.design.n_splits - len(held.used), level)
    return with_sign(held.cached(f"estimate {level}", measure, lambda: estimate_of(held, measure, level)), measure.sign)


def estimate(
    held: HeldOut, name: str, measure: Measure, level: float, method: str = "auto", lags: int | None = None
) -> Estimate:
    """One model's estimate, with an interval by the default method or by the published one that `method` names.

    `lags` is passed to the published method.
    """
    result = _estimate(held, name, measure, level, method, lags)
    return replace(result, measure=name, _label=held.record.label(name, measure))


def is_too_small(held: HeldOut, measure: Measure) -> bool:
    """Whether this is a subgroup with too few rows, groups or events, or one in which the measure is undefined."""
    if not held.subgroup:
        return False
    sizes = counts(held.record, held.tested_rows)
    if sizes["n_rows"] < FEWEST_ROWS or (sizes["n_groups"] or FEWEST_GROUPS) < FEWEST_GROUPS:
        return True
    return math.isnan(pooled(held, measure).value) or units_of(held, measure).n_rows < FEWEST_EVENTS - 1e-9


def estimate_or_reason(held: HeldOut, name: str, measure: Measure, level: float, method: str = "auto") -> Estimate:
    """Like `estimate`, for a table's cell: NaN if the measure is not available, or the subgroup is too small."""
    if missing := held.lacks(measure):
        return without_interval(name, math.nan, NOT_AVAILABLE, level, f"{name} needs {missing}.")
    if is_too_small(held, measure):
        return without_interval(name, math.nan, NOT_ESTIMABLE, level)
    return estimate(held, name, measure, level, method)
