"""Rows or groups on both sides of a split."""

from collections.abc import Iterator

import numpy as np

from .._designs._dependence import dependence_of
from .._designs._reading import read_design
from .._record._findings import Finding
from .._record._splits import Splits
from .._utils import _text
from .._utils._typing import IntArray
from ._check import Case, Check

_IN_NO_ORDER = "Use cv=None or one of sklearn_evalx's splitters, which keep each group on one side."
_IN_TIME = (
    "If the model is to forecast these same groups, pass them as series= in place of groups=, with time=. If it is to "
    "serve new groups, keep groups= and pass time= with cv=None."
)


def _shared(case: Case, units: IntArray | None) -> list[int]:
    """For each split, the number of rows on both of its sides or, given each row's group in `units`, of groups."""
    counts = []
    for train, test in case.splits:
        trained = np.zeros(case.n_rows, dtype=bool)
        trained[train if units is None else units[train]] = True
        counts.append(int(trained[test if units is None else np.unique(units[test])].sum()))
    return counts


def _remedy_for_groups(case: Case) -> str:
    if case.has_given_folds:
        return "Fit and predict again, with folds that keep each group whole."
    is_in_time = case.time is not None or read_design(Splits.of(case.splits, case.n_rows)).in_time
    return _IN_TIME if is_in_time else _IN_NO_ORDER


class RowOverlap(Check):
    """A split tests on rows that it trained on."""

    code, needs, order = "row_overlap", ("splits",), 10

    def find(self, case: Case) -> Iterator[Finding]:
        if any(rows := _shared(case, None)):
            yield self.finding(
                f"In {np.count_nonzero(rows):,} of {len(rows):,} splits, up to {_text.counted(max(rows), 'row')} are "
                "both trained and tested on.",
                "Give cv splits whose two sides share no row.",
            )


class GroupOverlap(Check):
    """A splitter puts rows of one group on both sides, or a model's inner splits do."""

    # The inner splits are reported under the same code by `_models.py`.
    code, needs, order = "group_overlap", ("splits", "groups"), 11

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.groups is not None
        if any(groups := _shared(case, case.groups.codes)):
            yield self.finding(
                f"In {np.count_nonzero(groups):,} of {len(groups):,} splits, up to {max(groups):,} of "
                f"{len(case.groups.labels):,} groups have rows on both sides, so a model can recognise them.",
                _remedy_for_groups(case),
            )
        elif (dependence := dependence_of(case)).contradiction and any(
            len(dependence.permitted(train, test)) < len(train) for train, test in case.splits
        ):
            yield dependence.contradiction
