"""Columns that were chosen on these same labels.

Sampling noise alone scatters the columns' associations with the target, and real differences between columns only
add to that. A cut at the k-th best does the opposite: the weakest survivors crowd against the cut. So the sign is
that every column is associated with the target, and the weakest lie closer together than their own noise allows.
"""

import numpy as np
from scipy.special import fdtrc

from ..._typing import Array, FloatArray
from ...metrics._summaries import sum_by
from ...results import Finding
from .._study import Study
from ._columns import Columns, some_rows

_FEWEST_COLUMNS, _MOST_COMPARED, _MOST_ROWS = 20, 200, 100_000
_WEAKEST_P, _N_DRAWS, _ALPHA = 0.35, 1000, 0.006


def _standardized(values: FloatArray) -> FloatArray:
    """Gaps count as the mean. A constant column stays 0."""
    known = np.isfinite(values)
    values = np.where(known, values, 0.0)
    values = np.where(known, values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0.0)
    values /= np.maximum(np.abs(values).max(axis=0), 1e-300)
    return values / np.maximum(values.std(axis=0), 1e-12)


def _best_targets(columns: FloatArray, truth: Array, n_classes: int) -> FloatArray:
    """For each column, the standardised form of the target that it correlates with best."""
    if not n_classes:
        target = _standardized(truth[:, None])
        return target * np.sign(target.T @ columns)
    means = sum_by(truth, columns.T, n_classes) / np.maximum(np.bincount(truth, minlength=n_classes), 1)
    return _standardized(means.T[truth])


def preselected_features(columns: Columns, study: Study) -> Finding | None:
    assert study.truth is not None
    numeric, rows = np.flatnonzero(~columns.is_text), some_rows(study, _MOST_ROWS)
    truth, n_classes = study.truth[rows], len(study.classes or ())
    n, df = len(rows), max(n_classes - 1, 1)
    if len(numeric) < _FEWEST_COLUMNS or n < df + 10:
        return None
    correlations: list[FloatArray] = []
    # The first few columns settle nearly every honest case, at almost no cost.
    for part in (numeric[:16], numeric[16:]):
        for _, block in columns.blocks(part, rows):
            x = _standardized(block)
            correlations.append(np.clip((x * _best_targets(x, truth, n_classes)).mean(axis=0), 0, 1 - 1e-9))
            least = min(float(values.min()) for values in correlations)
            weakest_p = float(fdtrc(df, n - df - 1, least**2 / (1 - least**2) * (n - df - 1) / df))
            if weakest_p > _WEAKEST_P:
                return None
    r = np.concatenate(correlations)
    weakest = np.argsort(r)[:_MOST_COMPARED]
    x = _standardized(np.hstack([block for _, block in columns.blocks(numeric[weakest], rows[:5000])]))
    t, r = _best_targets(x, truth[:5000], n_classes), r[weakest]
    influence = (x * t - r * (x**2 + t**2) / 2) / (1 - r**2)  # of each row on Fisher's z
    influence -= influence.mean(axis=0)
    draws = np.random.default_rng(0).standard_normal((_N_DRAWS, len(x))) @ influence / np.sqrt(len(x) * n)
    draws = np.sort(draws, axis=1) * (1 if df == 1 else 0.85)  # with several classes, z is less noisy near 0
    spans = len(r) * np.array([1, 2, 3]) // 4  # the shortest serves when many of the columns are real
    gaps, by_noise = np.arctanh(r[spans]) - np.arctanh(r[0]), draws[:, spans] - draws[:, :1]
    crowded = gaps < np.quantile(by_noise, _ALPHA, axis=0) - 1e-9
    if not crowded.any():
        return None
    span, tightness = spans[crowded][-1], (np.median(by_noise, axis=0) / np.maximum(gaps, 1e-9))[crowded][-1]
    return Finding(
        "preselected_features",
        f"The {len(numeric):,} columns look as if they were chosen on these same labels. Even the weakest is "
        f"associated with the target (r = {r[0]:.2f}, p = {weakest_p:.2g}), and the weakest {span + 1} crowd together "
        f"{tightness:.1f} times more tightly than sampling noise would leave them. This is "
        "a suspicion, not proof.",
        "If they were, the scores are far too good: pass all the columns, and select inside the model with "
        "PipelineSafeSelector.",
    )
