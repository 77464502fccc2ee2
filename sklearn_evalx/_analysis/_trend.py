"""Whether a measure changes over time."""

import math
from typing import NamedTuple

import numpy as np

from .._designs._scheme import pooled
from .._inference._method import Method
from .._inference._pooling import Pooled
from .._inference._results import Estimate, critical_value, with_sign, without_interval
from .._inference.intervals._student import T_INTERVAL
from .._inference.variance._deviations import INFLUENCE
from .._inference.variance._time import (
    COSINE_SERIES,
    FEWEST_TIMES,
    cosine_terms,
    entry_influence,
    fold_shares,
    n_cosines,
)
from .._measures._influence import influence
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._typing import Array, BoolArray, FloatArray

TREND = Method(
    "trend",
    "pooling",
    "The trend is the least-squares slope on time of the rows' losses, or of their first-order contributions to the "
    "measure, times the span of the tested times. Each row is weighted by how much it counts in the measure. The "
    "variance is from the residuals, without the first cosine term.",
)
_ROUNDING = 1e-5  # of the largest influence; a finite difference leaves less where the true derivative is 0
_NO_VARIATION = "There is no interval: the rows do not vary around the line, which does not make it certain."


class _Line(NamedTuple):
    slope: float
    residuals: FloatArray  # by time, scaled so that the variance of their sum is that of the slope
    has_rows: BoolArray  # by time


def _line(times: FloatArray, influences: Array, shares: Array) -> _Line:
    """The weighted least-squares line through the measure's distance from its overall value at each time.

    That distance is the time's summed influence over its share of the measure. `times` span a length of 1. The slope
    is NaN if the rows cover less than half of that, since it would be extrapolated over the rest.
    """
    shares = shares / shares.sum()
    centred = times - shares @ times
    if np.ptp(times[shares > 0]) < 0.5:
        return _Line(math.nan, influences, shares > 0)
    spread = float(shares @ centred**2)
    slope = float(influences @ centred) / spread
    residuals = influences - shares * (influences.sum() + slope * centred)
    # A time's variance grows as its share if its rows are independent, and as the square if they share a shock.
    leverage = max(spread, np.square(shares * centred).sum() / (shares @ shares))
    return _Line(slope, residuals * math.sqrt(leverage) / spread, shares > 0)


def _variance_of_sum(residuals: FloatArray) -> tuple[float, int]:
    """The cosine estimator with its degrees of freedom. It skips the first term, which the fitted line absorbs."""
    terms = cosine_terms(residuals)[1 : 1 + n_cosines(residuals)]
    return float(np.square(terms).mean()), len(terms)


def _shares(held: HeldOut, measure: Measure, point: Pooled) -> FloatArray:
    """In proportion to how much each entry counts in the measure, among the entries of its class if rates are by class.

    A negative row counts for nothing in the sensitivity, for example, and a large value for much in the WAPE.
    """
    sample, structure = held.sample(measure), measure.structure
    shares = sample.weights.copy()
    if structure.denominator is not None:
        shares *= structure.denominator(sample.truth, sample.prediction).reshape(len(sample), -1).mean(axis=1)
    elif measure.needs.depends_on_threshold and (of_rows := influence(measure, sample)) is not None:
        per_weight = np.abs(of_rows) / np.where(shares > 0, shares, np.inf)
        shares *= per_weight >= _ROUNDING * per_weight.max()
    if (of_folds := fold_shares(held, point)) is not None:
        folds = np.arange(len(of_folds)).repeat(np.diff(held.bounds))
        cells = folds * (sample.strata.max() + 1) + sample.strata if structure.within_class else folds
        totals = np.bincount(cells, shares)[cells]
        shares *= of_folds[folds] / np.where(totals > 0, totals, np.inf)
    return shares


def trend(held: HeldOut, name: str, measure: Measure, level: float) -> Estimate:
    """The measure's linear change from the first tested time to the last, with a t interval.

    The slope is fitted to each time's influence on the measure, and its variance allows for autocorrelation.
    """
    record, point = held.record, pooled(held, measure)
    if record.timeline is None:
        raise ValueError("trend needs the rows' times. Pass time= when you evaluate.")
    if replicate := record.design.replicate:
        raise ValueError(f"trend does not allow for the differences between {replicate}s. Ask it of one {replicate}.")
    if record.groups is not None and record.time is not None:
        raise ValueError(
            "trend cannot tell a change in time from a difference between groups. Evaluate without groups=."
        )
    if (by_entry := entry_influence(held, measure, point)) is None:
        raise ValueError(
            f"trend needs each row's influence, which {name} does not give. Use a mean over rows, such as mae."
        )
    ids, codes = np.unique(record.timeline.codes[held.rows], return_inverse=True)
    if len(ids) < 2 or math.isnan(point.value):
        return without_interval(name, math.nan, "trend", level, point.note or "A trend needs two or more tested times.")
    elapsed = record.timeline.elapsed[ids]
    sample, shares = held.sample(measure), _shares(held, measure, point)
    strata = sample.strata if measure.structure.within_class else np.zeros(len(sample), dtype=np.intp)
    lines = [
        _line(elapsed / np.ptp(elapsed), np.bincount(codes, by_entry * member), np.bincount(codes, shares * member))
        for member in (strata == stratum for stratum in np.unique(strata[shares > 0]))
    ]
    change = sum(line.slope for line in lines)
    if math.isnan(change):
        note = "There is no trend: the rows that it rests on, or those of one class, cover less than half of the time."
        return without_interval(name, math.nan, "trend", level, note)
    if min(np.count_nonzero(line.has_rows) for line in lines) < FEWEST_TIMES:
        note = (
            f"There is no interval: it needs {FEWEST_TIMES} tested times{' of each class' if len(lines) > 1 else ''}."
        )
        return with_sign(without_interval(name, change, "trend", level, note), measure.sign)
    # The classes may share shocks, which their sum shows. A rare class's variance shows only among its own times.
    joint, joint_df = _variance_of_sum(np.sum([line.residuals for line in lines], axis=0))
    separate, separate_df = zip(*(_variance_of_sum(line.residuals[line.has_rows]) for line in lines), strict=True)
    if not (error := math.sqrt(max(joint, sum(separate)))):
        return with_sign(without_interval(name, change, "trend", level, _NO_VARIATION), measure.sign)
    margin = critical_value(level, min(joint_df, *separate_df)) * error
    methods = (TREND, INFLUENCE, COSINE_SERIES, T_INTERVAL)
    return with_sign(
        Estimate(name, change, change - margin, change + margin, error, "trend", level, _methods=methods), measure.sign
    )
