"""What can be told of a scorer, of which only the value in each fold is known."""

import math

import numpy as np

from .._designs._scheme import pooled
from .._inference._constants import ROWS_PER_FOLD
from .._measures._definition import FoldSize
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._typing import FloatArray

_FEWEST_ROWS = ROWS_PER_FOLD[FoldSize.SMOOTH_RATIO]


def reproduces(held: HeldOut, twin: Measure, scores: FloatArray) -> bool:
    """Whether `twin`, a scorer's function applied to the stored predictions, reproduces the scorer's fold `scores`."""
    if held.lacks(twin):
        return False
    try:
        recomputed = twin.sign * pooled(held, twin).scores
    except Exception:  # it wanted its input in another form, so the scorer's own values stand
        return False
    return bool(np.allclose(recomputed[~np.isnan(recomputed)], scores[~np.isnan(recomputed)], rtol=1e-9, atol=1e-12))


def small_folds_note(held: HeldOut, name: str) -> str:
    """A warning's text if some folds hold one class or, without classes, few rows; otherwise empty.

    A scorer cannot be computed on pooled predictions, so such folds can bias its mean.
    """
    target = held.record.target
    if not target.supervised or len(held.used) == 1:
        return ""
    codes = next((outcome.values[held.rows] for outcome in target.outcomes() if outcome.labels), None)
    if codes is None:
        is_small, contents = np.diff(held.bounds) < _FEWEST_ROWS, f"under {_FEWEST_ROWS} rows"
    else:
        starts = held.bounds[:-1]
        is_small, contents = np.minimum.reduceat(codes, starts) == np.maximum.reduceat(codes, starts), "one class"
    if not is_small.any():
        return ""
    return (
        f"{is_small.sum():,} of {len(held.used):,} folds hold {contents}, and a scorer cannot be pooled. Unless "
        f"{name} is a mean over rows, this misleads: pass its function, or name a measure of sklearn_evalx."
    )


def error_between_folds(held: HeldOut, scores: FloatArray) -> float:
    """The standard error of the mean fold score. Repeats add no new rows, so it divides by one repeat's folds."""
    return float(scores.std(ddof=1) / math.sqrt(held.folds_per_repeat)) if len(scores) > 1 else math.nan
