"""An estimate with its interval, by the default method or by a named one."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import estimate_of, pooled
from .._inference._results import Estimate, with_sign, without_interval
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from ._breakdown import counts
from ._named_methods import Scored, published_interval
from ._stored_scores import as_fixed, fixed_estimate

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


class Risks(NamedTuple):
    observed: float
    expected: float


def mean_risks(held: HeldOut, measure: Measure) -> Risks:
    """The two sides of the observed/expected ratio. The observed risk allows for censoring."""
    if held.lacks(measure) or not len(held.rows) or not (sample := held.sample_by_row(measure)).weights.any():
        return Risks(math.nan, math.nan)
    known = sample.with_known_outcomes()
    observed = float(np.average(known.truth, weights=known.weights)) if known.weights.any() else math.nan
    return Risks(observed, float(np.average(sample.prediction, weights=sample.weights)))


def fraction(held: HeldOut, measure: Measure, estimate: float) -> tuple[int, int] | None:
    """The numerator and denominator of the estimate, such as 45 of 50 for a sensitivity of 0.9.

    None unless it is a ratio of plain counts, with no weights, no censoring and no row tested twice.
    """
    if measure.structure.fraction is None or math.isnan(estimate) or held.record.target.is_censored:
        return None
    if held.weight is not None or held.entry_shares is not None or not held.record.target.has_event:
        return None
    counts = measure.structure.fraction(held.sample(measure).summary, **measure.settings)
    if counts is None or not counts[1] or not math.isclose(counts[0] / counts[1], estimate, abs_tol=1e-9):
        return None
    return round(float(counts[0])), round(float(counts[1]))
