"""What an interval method is, and which one serves a measure."""

import math
from dataclasses import replace
from functools import cache
from typing import ClassVar

import numpy as np

from .._discovery import subclasses_in
from ._evidence import Evidence
from ._results import Estimate

Bounds = tuple[float, float, float]  # low, high, standard error
NO_SPREAD = "There is no interval: every fold or resample gave the same value, which does not make it certain."
_FEW_GROUPS = 6  # below this, Student's t is over a third wider than the normal interval
FEW_GROUPS = (
    f"The interval is wide because the groups, not the rows, are independent, and they count as fewer than "
    f"{_FEW_GROUPS} of equal size. More groups narrow it; more rows do not."
)


class IntervalMethod:
    """A subclass in any file of this folder can be named by a measure's record, or by a user if it is `offered`."""

    name: ClassVar[str]
    description: ClassVar[str]  # for the methods paragraph
    source: ClassVar[str] = ""
    offered: ClassVar[bool] = False  # as `method=`
    needs_two_rows: ClassVar[bool] = False

    def obstacle(self, evidence: Evidence) -> str | None:
        """Why it does not apply."""
        return None

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        raise NotImplementedError

    def note(self, evidence: Evidence) -> str:
        return ""


@cache
def interval_methods() -> dict[str, IntervalMethod]:
    return {kind.name: kind() for kind in subclasses_in(__package__, IntervalMethod)}


def _unfilled(evidence: Evidence) -> float:
    """The value without `zero_division`, which stands in for an estimate but gives it no interval."""
    quantity = replace(evidence.quantity, options={**evidence.quantity.options, "zero_division": "warn"})
    return float(quantity.quietly(evidence.sample.summary)[0])


def few_groups_note(evidence: Evidence) -> str:
    return FEW_GROUPS if evidence.grouped and evidence.n_units < _FEW_GROUPS else ""


def default_interval(evidence: Evidence, estimate: float, level: float) -> Estimate:
    """The interval around `estimate`, in the measure's natural sign. `benchmarks/coverage.py` measures the coverage.

    Each default starts from an interval for independent rows that stays honest when the sample shows no errors at all,
    and divides the number of rows by a design effect for groups, weights, censoring and refitting.
    """
    measure = evidence.quantity.measure
    method = next(m for m in map(interval_methods().__getitem__, measure.intervals) if not m.obstacle(evidence))
    result = Estimate(evidence.quantity.name, estimate, math.nan, math.nan, math.nan, method.name, level)
    if math.isnan(estimate) or (evidence.quantity.fill is not None and np.isnan(_unfilled(evidence))):
        return result
    if evidence.n_units < 1 + 1e-9 and (evidence.grouped or method.needs_two_rows):
        return replace(result, note=f"There is no interval: it rests on one {'group' if evidence.grouped else 'row'}.")
    low, high, error = method.bounds(evidence, estimate, level)
    if high - low <= 1e-12 * abs(estimate) and measure.loss is None:
        return replace(result, note=NO_SPREAD)
    # np.clip, unlike max and min, keeps a NaN.
    low, high = float(np.clip(low, measure.range[0], estimate)), float(np.clip(high, estimate, measure.range[1]))
    return replace(result, low=low, high=high, standard_error=error, note=method.note(evidence))


def signed(estimate: Estimate, sign: int) -> Estimate:
    if sign > 0:
        return estimate
    return replace(estimate, estimate=-estimate.estimate, low=-estimate.high, high=-estimate.low)
