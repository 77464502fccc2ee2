"""Columns that were chosen on these same labels.

Sampling noise alone scatters the columns' associations with the target, and real differences between columns only
add to that. A cut at the k-th best does the opposite: the weakest survivors crowd against the cut. So the sign is
that every column is associated with the target, and the weakest lie closer together than their own noise allows.
On stronger evidence, a tenth may stray below the cut: covariates that were kept anyway, or a model's odd choices.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from .._record._findings import Finding
from .._samples._summaries import sum_by
from .._targets._response import Outcome
from .._utils._typing import Array, FloatArray
from ._check import Case, _ColumnCheck
from ._columns import Columns

_MIN_COLUMNS = 10
_MANY_COLUMNS = 20
# These bound the time:
_MAX_COMPARED = 200
_MAX_ROWS = 100_000
_N_DRAWS = 2000
# Set by the simulations of benchmarks/findings.py, as are the levels below:
_WEAKEST_P = 0.35
_MIN_CROWDING = 1.6
_ALPHA = 0.02
_ALPHA_WITH_FEW = 0.002
_ALPHA_WITH_STRAYS = 0.001


def _standardized(values: FloatArray) -> FloatArray:
    """Columns with mean 0 and variance 1. Missing values count as the mean, and a constant column stays 0."""
    known = np.isfinite(values)
    values = np.where(known, values, 0.0)
    values = np.where(known, values - values.sum(axis=0) / np.maximum(known.sum(axis=0), 1), 0.0)
    values /= np.maximum(np.abs(values).max(axis=0), 1e-300)
    return values / np.maximum(values.std(axis=0), 1e-12)


def _best_targets(columns: FloatArray, truth: Array, n_classes: int) -> FloatArray:
    """For each column, the standardised form of the target that it correlates with best, in the shape of `columns`.

    That is the column's mean in each row's class or, if `n_classes` is 0, the target with the sign of the correlation.
    """
    if not n_classes:
        target = _standardized(truth[:, None])
        return target * np.sign(target.T @ columns)
    means = sum_by(truth, columns.T, n_classes) / np.maximum(np.bincount(truth, minlength=n_classes), 1)
    return _standardized(means.T[truth])


def _p_values(r: FloatArray, n: int, df: int) -> FloatArray:
    """The F tests' p-values for (multiple) correlations `r` on `n` rows, with `df` numerator degrees of freedom."""
    return fdtrc(df, n - df - 1, r**2 / (1 - r**2) * (n - df - 1) / df)


def _noise(x: FloatArray, r: FloatArray, truth: Array, n_classes: int, n: int) -> FloatArray:
    """Sorted draws of the sampling errors of the correlations `r` on Fisher's z scale, in shape (draws, columns).

    Their covariance is estimated from the standardised sample `x`, and scaled to the `n` rows that gave `r`.
    """
    t = _best_targets(x, truth, n_classes)
    influence = (x * t - r * (x**2 + t**2) / 2) / (1 - r**2)
    influence -= influence.mean(axis=0)
    variances, axes = np.linalg.eigh(influence.T @ influence / (len(x) * n))
    root = (axes * np.sqrt(np.maximum(variances, 0))) @ axes.T
    draws = np.random.default_rng(0).standard_normal((_N_DRAWS, len(r))) @ root
    return np.sort(draws, axis=1) * (1 if n_classes < 3 else 0.85)  # with several classes, z is less noisy near 0


class _Crowding(NamedTuple):
    n_columns: int
    factor: float


def _crowding(r: FloatArray, noise: FloatArray, alpha: float) -> _Crowding | None:
    """How many of the lowest of the sorted `r` lie closer together than noise allows, and by what factor."""
    spans = len(r) * np.array([1, 2, 3]) // 4  # the shortest serves when many of the columns are real
    gaps = np.arctanh(r[spans]) - np.arctanh(r[0])
    by_noise = noise[:, spans] - noise[:, :1]
    factors = np.median(by_noise, axis=0) / np.maximum(gaps, 1e-9)
    crowded = (gaps < np.quantile(by_noise, alpha, axis=0) - 1e-9) & (factors > _MIN_CROWDING)
    return _Crowding(int(spans[crowded][-1]) + 1, float(factors[crowded][-1])) if crowded.any() else None


def _preselected_features(columns: Columns, case: Case, outcome: Outcome) -> Finding | None:
    """A finding if even the weakest columns are associated with the target, and more alike than noise allows."""
    numeric = np.flatnonzero(~columns.is_text)
    rows = case.some_rows(_MAX_ROWS)
    truth = outcome.values[rows]
    n_classes = len(outcome.labels)
    n = len(rows)
    df = max(n_classes - 1, 1)
    most_strays = min(len(numeric), _MAX_COMPARED) // 10
    if len(numeric) < _MIN_COLUMNS or n < df + 10:
        return None
    r = np.empty(0)
    # The first few columns rule out nearly all data that were not preselected, at almost no cost.
    for part in (numeric[:64], numeric[64:]):
        for _, block in columns.blocks(part, rows):
            x = _standardized(block)
            r = np.append(r, np.clip((x * _best_targets(x, truth, n_classes)).mean(axis=0), 0, 1 - 1e-9))
            if np.count_nonzero(_p_values(r, n, df) > _WEAKEST_P) > most_strays:
                return None
    # A random part: the weakest of very many would crowd together whether or not they were chosen.
    part = np.random.default_rng(0).permutation(len(r))[:_MAX_COMPARED]
    weakest = part[np.argsort(r[part])]
    x = _standardized(np.hstack([block for _, block in columns.blocks(numeric[weakest], rows[:5000])]))
    r = r[weakest]
    p = _p_values(r, n, df)
    noise = _noise(x, r, truth[:5000], n_classes, n)
    for strays, alpha in (
        (0, _ALPHA if len(r) >= _MANY_COLUMNS else _ALPHA_WITH_FEW),
        (most_strays, _ALPHA_WITH_STRAYS),
    ):
        if p[strays] <= _WEAKEST_P and (crowd := _crowding(r[strays:], noise[:, strays:], alpha)):
            return Finding(
                "preselected_features",
                f"The {len(numeric):,} columns look as if they were chosen on these same labels. "
                f"{f'Leaving {strays} aside, even' if strays else 'Even'} the weakest is associated with the target "
                f"(r = {r[strays]:.2f}, p = {p[strays]:.2g}), and the weakest {crowd.n_columns} crowd together "
                f"{crowd.factor:.1f} times more tightly than sampling noise would leave them. This is a suspicion, not "
                "proof.",
                "If they were, the scores are far too good: pass all the columns, and select inside the model with "
                "PipelineSafeSelector.",
                columns=[columns.label(column) for column in numeric.tolist()],
            )
    return None


class PreselectedFeatures(_ColumnCheck):
    """There are 10 or more columns, even the weakest is associated with the target, and the weakest lie closer together
    than their sampling noise allows, as they do just above a cut. On stronger evidence, a tenth may lie below the cut.
    It is a suspicion that they were chosen on these same labels."""

    code = "preselected_features"
    needs = ("splits", "outcomes", "columns")
    order = 30

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        return _preselected_features(columns, case, outcome)
