"""Copies of a row on both sides of a split.

Discrete data repeat by chance, but then many other rows agree with a repeated one in half of its columns. A row
counts as a copy only if half of its columns already tell it from every other row.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .._record._record import Finding
from .._typing import Array, BoolArray, IntArray
from ._check import Case, Check
from ._columns import Columns

_FEWEST_COPIES, _LEAST_SHARE, _FEWEST_DIFFERENT = 5, 0.03, 20


def _mixed(values: Array, salt: Array) -> Array:
    numbers = values.astype(float) + 0.0  # -0.0 becomes 0.0
    bits = numbers.view(np.uint64)
    bits = (bits ^ (bits >> np.uint64(32))) * salt
    return (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def _half_hashes(X: Any) -> Array:
    """A hash of each half of each row. Neighbouring columns stay together: they may be one variable's dummies."""
    n_rows, n_columns = X.shape
    salt = np.random.default_rng(0).integers(2**63, size=n_columns, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    hashes = np.zeros((n_rows, 2), dtype=np.uint64)
    if issparse(X):
        rows = np.arange(n_rows).repeat(np.diff(X.indptr))
        np.add.at(hashes, (rows, (X.indices >= n_columns // 2).astype(int)), _mixed(X.data, salt[X.indices]))
        return hashes
    step = max(1, 2**18 // n_columns)
    for start in range(0, n_rows, step):
        halves = np.split(_mixed(X[start : start + step], salt), [n_columns // 2], axis=1)
        hashes[start : start + step] = np.column_stack([half.sum(axis=1) for half in halves])
    return hashes


def _is_alone(values: Array) -> BoolArray:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[codes] == 1


def _copies(columns: Columns, case: Case) -> tuple[IntArray, BoolArray]:
    """Each row's pattern, and which patterns repeat though they should not."""
    hashes = _half_hashes(columns.values)
    _, first, pattern, counts = np.unique(
        hashes.sum(axis=1), return_index=True, return_inverse=True, return_counts=True
    )
    repeated = counts > 1
    if len(first) < _FEWEST_DIFFERENT or not repeated.any():
        return pattern, np.zeros_like(repeated)
    if columns.n_columns == 1:
        distinctive = np.zeros_like(repeated) if columns.long_text is None else columns.long_text[first]
    else:
        distinctive = _is_alone(hashes[first, 0]) | _is_alone(hashes[first, 1])
    copied = repeated & distinctive
    for outcome in case.outcomes:  # rows that repeat by chance often disagree on y
        copied &= np.bincount(pattern, outcome.values != outcome.values[first][pattern]) == 0
    return pattern, copied & (copied.sum() >= 0.8 * repeated.sum() or columns.long_text is not None)


def _duplicate_rows(columns: Columns, case: Case) -> Finding | None:
    pattern, copied = _copies(columns, case)
    if not copied.any():
        return None
    tested, leaked = np.zeros((2, case.n_rows), dtype=bool)
    for train, test in case.splits:
        trained = np.zeros(len(copied), dtype=bool)
        trained[pattern[train]] = True
        tested[test] = True
        leaked[test] |= (trained & copied)[pattern[test]]
    if leaked.sum() < max(_FEWEST_COPIES, _LEAST_SHARE * tested.sum()):
        return None
    return Finding(
        "duplicate_rows",
        f"{leaked.sum():,} of {tested.sum():,} tested rows have an exact copy among the training rows, as after "
        "oversampling before the split.",
        "Oversample inside the model's Pipeline, or use class weights. If the copies are real, drop them, or pass "
        "groups= to keep them together.",
    )


class DuplicateRows(Check):
    """Tested rows have copies among the training rows, as after oversampling."""

    code, needs, order = "duplicate_rows", ("splits", "columns"), 20

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.columns is not None
        if found := _duplicate_rows(case.columns, case):
            yield found
