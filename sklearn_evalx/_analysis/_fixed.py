"""Intervals for a measure of which only the scores are known."""

import math

import numpy as np

from .._record._record import FixedScores, Model
from ..stats._default import NO_SPREAD
from ..stats._results import Estimate, critical_value


def _may_leave_range(fixed: FixedScores, low: float, high: float) -> bool:
    """Whether the interval crosses 0 or ±1, which no score does."""
    seen = fixed.scores if fixed.draws is None else fixed.draws
    return any(low < edge < high and not ((seen < edge).any() and (seen > edge).any()) for edge in (-1, 0, 1))


def fixed_estimate(name: str, fixed: FixedScores, model: Model, level: float) -> Estimate:
    constant = math.sqrt(fixed.variance) <= 1e-12 * abs(fixed.estimate)
    error = math.nan if constant else math.sqrt(fixed.variance)
    margin = critical_value(level, fixed.df) * error
    low, high = np.clip([fixed.estimate - margin, fixed.estimate + margin], *fixed.range).tolist()
    n_undefined, notes = int(np.isnan(fixed.scores).sum()) - len(model.failures), [fixed.note]
    if fixed.pooled:
        notes.append(f"The folds are too small for {name}, or leave it undefined, so it is from pooled predictions.")
    elif n_undefined > 0:
        notes.append(f"{name} is undefined in {n_undefined:,} of {len(fixed.scores):,} folds, and cannot be pooled.")
    elif math.isnan(fixed.variance):
        notes.append(f"{name} has no interval, because there is only one split.")
    if constant:
        notes.append(NO_SPREAD)
    elif np.isinf(fixed.range).all() and _may_leave_range(fixed, low, high):
        notes.append(f"The range of {name} is not known, so its interval may reach beyond it.")
    note = " ".join(filter(None, notes))
    return Estimate(name, fixed.estimate, low, high, error, "corrected_t", level, max(n_undefined, 0), note)
