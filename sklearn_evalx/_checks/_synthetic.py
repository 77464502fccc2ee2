"""Rows that were interpolated between two others of their class, as SMOTE and its kin make them."""

from dataclasses import dataclass

import numpy as np

from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils import _text
from .._utils._typing import BoolArray, IntArray
from ._check import Case, _ColumnCheck
from ._columns import Columns
from ._dummies import spoilt_dummies
from ._segments import Segments

# The first few rule out nearly every class that was not oversampled:
_FIRST_PROBES = 40
_N_PROBES = 160
# Chance stayed below this share in the real tables:
_MIN_SHARE = 0.06
_MIN_FOUND = 8
_MIN_CONTRAST = 4  # times the share in the largest untouched class
_COMPARABLE = 0.7  # a class of this relative size is as good as balanced with another
_MAX_CLASSES = 10
_MAX_PAIRS = 1500**2  # compared when the rows of a class are listed: all of them, in a class of up to 1,500


@dataclass(frozen=True, eq=False)
class _Evidence:
    rows: BoolArray  # a mask of the rows that look synthetic
    n_checked: int
    is_complete: bool  # whether the other rows may be taken for real ones
    sign: str  # what those rows show, in words for the message


def _share_interpolated(segments: Segments, tested: IntArray, parents: IntArray) -> float:
    """The share of the `tested` rows that lie between two `parents`; 0 if it is no more than chance gives."""
    if len(tested) < _MIN_FOUND or not segments.interpolated(tested[:_FIRST_PROBES], parents).any():
        return 0.0
    found = segments.interpolated(tested[:_N_PROBES], parents)
    return float(found.mean()) if found.sum() >= max(_MIN_FOUND, _MIN_SHARE * len(found)) else 0.0


def _on_segments(case: Case, columns: Columns, target: IntArray, labels: list[int]) -> _Evidence | None:
    """Evidence that the rows of some classes, and not of all, lie between two others of their class."""
    segments = Segments.of(case, columns)
    if segments.n_searched < 2:
        return None
    members = {label: case.shuffled[target[case.shuffled] == label] for label in labels}
    tested = {label: rows[case.tested[rows]] for label, rows in members.items()}
    shares = {label: _share_interpolated(segments, tested[label], members[label]) for label in labels}
    affected = [label for label in labels if shares[label]]
    if not 0 < len(affected) < len(labels):
        return None
    # Products and ratios of columns put rows of every class on common lines, if there are rows enough to show it.
    others = next(members[label] for label in labels if not shares[label])
    parents = others if len(others) >= _COMPARABLE * len(members[affected[0]]) else case.shuffled
    if max(shares.values()) < _MIN_CONTRAST * segments.interpolated(others[:_N_PROBES], parents).mean():
        return None
    found, checked = np.zeros((2, case.n_rows), dtype=bool)
    for label in affected:
        rows = tested[label][: max(_N_PROBES, _MAX_PAIRS // len(members[label]))]
        found[rows] = segments.interpolated(rows, members[label])
        checked[rows] = True
    is_complete = checked.sum() == sum(len(tested[label]) for label in affected)
    return _Evidence(found, int(checked.sum()), is_complete, "lie on the segment between two others")


def _with_spoilt_dummies(case: Case, columns: Columns, target: IntArray, labels: list[int]) -> _Evidence | None:
    """Evidence that one of several balanced classes has invalid one-hot values, and another has none."""
    sizes = np.bincount(target)
    balanced = [label for label in labels if sizes[label] >= _COMPARABLE * sizes.max()]
    for intact in balanced if len(balanced) > 1 else ():
        found = spoilt_dummies(case, columns, target == intact) & case.tested
        n_checked = int(np.sum(case.tested & np.isin(target, target[found])))
        # The class's real rows are valid. If none is, the class is itself a category of those dummies.
        if max(_MIN_FOUND, _MIN_SHARE * n_checked) <= found.sum() < n_checked:
            return _Evidence(found, n_checked, False, "hold a blend of categories in their dummy columns")
    return None


class SyntheticRows(_ColumnCheck):
    """Many tested rows of a class lie on the segment between two others, or hold blends of categories, and those of
    another class do not, as after SMOTE or ADASYN before the split. Scaling and shuffling do not hide it."""

    code = "synthetic_rows"
    needs = ("outcomes", "columns")
    order = 19

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        if not outcome.labels:
            return None
        target = outcome.values
        sizes = np.bincount(outcome.values)
        labels = np.argsort(-sizes, kind="stable")[: min(_MAX_CLASSES, np.count_nonzero(sizes))].tolist()
        evidence = _on_segments(case, columns, target, labels) or _with_spoilt_dummies(case, columns, target, labels)
        if evidence is None:
            return None
        classes = _text.listing([outcome.labels[label] for label in np.unique(target[evidence.rows])])

        return self.finding(
            f"Of {evidence.n_checked:,} rows checked in class {classes}, {evidence.rows.sum():,} {evidence.sign}, as "
            "after SMOTE before the split. Even the score on the real rows is too good, since blends of them were "
            "trained on.",
            "Pass the original rows, and resample inside the model: imblearn.pipeline.make_pipeline(SMOTE(), model). "
            "Or use class weights.",
            rows=np.flatnonzero(evidence.rows),
            _spares_other_rows=evidence.is_complete,
        )
