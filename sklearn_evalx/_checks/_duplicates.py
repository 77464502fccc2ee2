"""Copies of a row on both sides of a split.

Discrete data repeat by chance, but then many other rows agree with a repeated one in half of its columns. A row
counts as an exact copy only if half of its columns already tell it from every other row. Failing that, copies show
as clusters that are far tighter than their surroundings.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .._record._findings import Finding
from .._utils import _text
from .._utils._typing import Array, BoolArray, IntArray
from ._check import Case, Check
from ._columns import Columns, mixed_bits
from ._near_copies import near_copies
from ._neighbours import distances

# Fewer copies than this hardly move a score:
_MIN_COPIES = 5
_MIN_SHARE = 0.03
_MIN_DIFFERENT = 20  # rows: among fewer, all repeat
_MIN_DISTINCTIVE_SHARE = 0.8  # the share of the repeated rows that must be beyond chance
_MAX_DISAGREEMENT = 0.25  # as a share of that between random rows
_RARE = 0.1  # random rows that disagree less often than this make agreement weak evidence


def _half_hashes(X: Any, left_out: Sequence[int]) -> Array:
    """Hashes of the left and the right half of each row, without the columns `left_out`, in shape (n_rows, 2).

    Neighbouring columns stay together, since they may be one variable's dummies.
    """
    n_rows, n_columns = X.shape
    salt = np.random.default_rng(0).integers(2**63, size=n_columns, dtype=np.uint64) * np.uint64(2) + np.uint64(1)
    salt[list(left_out)] = 0
    kept = np.flatnonzero(salt)
    middle = kept[len(kept) // 2]
    hashes = np.zeros((n_rows, 2), dtype=np.uint64)
    if issparse(X):
        rows = np.arange(n_rows).repeat(np.diff(X.indptr))
        np.add.at(hashes, (rows, (X.indices >= middle).astype(int)), mixed_bits(X.data, salt[X.indices]))
        return hashes
    step = max(1, 2**18 // n_columns)
    for start in range(0, n_rows, step):
        halves = np.split(mixed_bits(X[start : start + step], salt), [middle], axis=1)
        hashes[start : start + step] = np.column_stack([half.sum(axis=1) for half in halves])
    return hashes


def _occurs_once(values: Array) -> BoolArray:
    _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[codes] == 1


def _agree_by_chance(target: Array, differs: BoolArray, is_copy: BoolArray, shuffled: IntArray) -> bool:
    """Whether chance explains how well the copies agree on the target. With a rare class, any two rows mostly do.

    `is_copy` marks the repeats of an earlier row, and `differs` the rows whose target is not that of their first copy.
    """
    by_chance = np.mean(np.resize(target[is_copy], len(target)) != target[shuffled])
    is_untested = by_chance < _RARE and by_chance * is_copy.sum() < _MIN_COPIES
    return bool(is_untested or differs[is_copy].mean() > _MAX_DISAGREEMENT * by_chance)


def _exact_copies(columns: Columns, case: Case) -> IntArray | None:
    """A group number for each row, shared by exact copies. None if chance explains the repeats."""
    hashes = _half_hashes(columns.values, case.row_labels)
    _, first, pattern, counts = np.unique(
        hashes.sum(axis=1), return_index=True, return_inverse=True, return_counts=True
    )
    repeated = counts > 1
    if len(first) < _MIN_DIFFERENT or not repeated.any():
        return None
    if columns.n_columns - len(case.row_labels) == 1:
        distinctive = np.zeros_like(repeated) if columns.long_text is None else columns.long_text[first]
    else:
        distinctive = _occurs_once(hashes[first, 0]) | _occurs_once(hashes[first, 1])
    copied = repeated & distinctive
    is_copy = copied[pattern] & (first[pattern] != np.arange(case.n_rows))
    for outcome in case.outcomes if is_copy.any() else ():  # rows that repeat by chance often disagree on y
        differs = outcome.values != outcome.values[first][pattern]
        if columns.long_text is None and _agree_by_chance(outcome.values, differs, is_copy, case.shuffled):
            return None
        copied &= np.bincount(pattern, differs) == 0
    if copied.sum() < _MIN_DISTINCTIVE_SHARE * repeated.sum() and columns.long_text is None:
        return None
    return np.unique(np.where(copied[pattern], first[pattern], np.arange(case.n_rows)), return_inverse=True)[1]


def _kind_of_copy(case: Case, groups: IntArray, leaked: BoolArray) -> str:
    """The words for the message: an exact copy, or a near one with its distance."""
    rows = np.flatnonzero(leaked)[:: 1 + leaked.sum() // 1000]
    apart = distances(case.points, rows, np.unique(groups, return_index=True)[1][groups[rows]])
    if apart.any():
        return f"a near copy (typically {np.median(apart[apart > 0]):.1g} times as far off as a random row)"
    return "an exact copy"


class DuplicateRows(Check):
    """At least 5 tested rows, and 3% of them, have a copy among the training rows, as after oversampling or
    augmentation. A copy may differ by an ID column, by rounding or by slight noise. Discrete data that merely repeat
    do not count."""

    code = "duplicate_rows"
    needs = ("splits", "has_features")
    order = 20
    unless = ("synthetic_rows",)  # some of those lie close to a parent, and groups would not cure them

    def find(self, case: Case) -> Iterator[Finding]:
        case = case if case.columns else replace(case, estimators={})  # copies have equal rows in a kernel too
        if (columns := case.columns) is None or len(case.row_labels) == columns.n_columns:
            return
        for groups in self._candidates(case, columns):
            leaked = case.divided(groups)
            if leaked.sum() < max(_MIN_COPIES, _MIN_SHARE * case.tested.sum()):
                continue
            labels = [columns.label(column) for column in case.row_labels]
            ignored = f" That leaves aside {_text.listing(labels)}, where all rows differ." if labels else ""
            yield self.finding(
                f"{leaked.sum():,} of {case.tested.sum():,} tested rows have "
                f"{_kind_of_copy(case, groups, leaked)} among the training rows, as after oversampling before "
                f"the split.{ignored}",
                "Oversample inside the model's Pipeline, or use class weights. If the copies are real, drop them, or "
                "pass groups=finding.groups to keep them together.",
                rows=np.flatnonzero(leaked),
                columns=labels or None,
                groups=case.with_declared(groups),
                _spares_other_rows=True,
            )
            return

    def _candidates(self, case: Case, columns: Columns) -> Iterator[IntArray]:
        """Groupings of the rows into copies: first the exact ones, then the near ones."""
        if (groups := _exact_copies(columns, case)) is not None:
            yield groups
        if columns.n_columns > 1 and (groups := near_copies(case, columns)) is not None:
            yield groups
