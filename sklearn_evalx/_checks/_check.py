"""What a check is, and what it may look at."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .._analysis._measures import headline_value
from .._models._structure import is_pairwise
from .._record._declared import Declared
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._record._record import Record
from .._targets._response import Outcome
from .._utils import _text
from .._utils._typing import Array, BoolArray, Data, IntArray, Split
from ._columns import Columns, read_columns
from ._neighbours import Neighbours, as_points, components, find_neighbours
from ._profiles import Profile, find_identifiers, read_profiles

_N_PROBES = 200  # rows whose neighbours are sought: a leak in a tenth of the rows shows in about 20
_N_NEIGHBOURS = 48  # more than the copies of a row when a class of 2.5% is oversampled
_FEWEST_ROWS_TO_SCORE = 30  # a score on fewer would mislead more than it tells


@dataclass(frozen=True, eq=False)
class Case(Declared):
    """What the checks may look at. Whatever is not at hand is empty: a loaded file has no X, for example."""

    n_rows: int
    outcomes: Sequence[Outcome] = ()  # none for clusterers; several for survival or for several labels
    X: Data = None
    splits: Sequence[Split] = ()  # none if the models came fitted
    estimators: Mapping[str, Any] = field(default_factory=dict)
    fits: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # by model, a report on each split's fit
    predictions: Mapping[str, HeldOut] = field(default_factory=dict)
    params: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by model, the arguments for `fit`
    prefit: Mapping[str, Any] = field(default_factory=dict)  # the models, if they came fitted
    indexes: Sequence[Any] = ()  # pandas' indexes of X and y
    has_given_folds: bool = False  # the splits came with predictions that were made elsewhere, so there is no `cv`

    @property
    def record(self) -> Record:
        return next(iter(self.predictions.values())).record

    @property
    def has_features(self) -> bool:
        return self.X is not None

    @cached_property
    def columns(self) -> Columns | None:
        """X as numbers. None if it is absent, is not a table, or is a precomputed kernel or distance matrix."""
        return None if self.X is None or any(map(is_pairwise, self.estimators.values())) else read_columns(self.X)

    @cached_property
    def profiles(self) -> list[Profile]:
        """Summaries of the values of the columns that vary. Of a wide or sparse X, only some columns have one."""
        return [] if self.columns is None else read_profiles(self.columns)

    @cached_property
    def identifiers(self) -> list[int]:
        """The positions of the columns that look like an ID or a row number."""
        return [] if self.columns is None else find_identifiers(self.columns, self.profiles)

    @cached_property
    def row_labels(self) -> list[int]:
        """The columns that would tell a copy from its original: IDs, time stamps, and text that never repeats."""
        assert self.columns is not None
        kinds = self.columns.kinds
        others = [p.column for p in self.profiles if p.n_values == self.n_rows and kinds[p.column] != "number"]
        return sorted({*self.identifiers, *others})

    @cached_property
    def points(self) -> Array:
        """The rows as scaled points of few dimensions, without the `row_labels`, for measuring distances."""
        assert self.columns is not None
        return as_points(self.columns, self.row_labels)

    @cached_property
    def neighbours(self) -> Neighbours:
        """The nearest neighbours of a random sample of the tested rows."""
        return find_neighbours(self.points, self.shuffled[self.tested[self.shuffled]][:_N_PROBES], _N_NEIGHBOURS)

    @cached_property
    def shuffled(self) -> IntArray:
        """The positions of all the rows, in a fixed random order."""
        return np.random.default_rng(0).permutation(self.n_rows)

    @cached_property
    def tested(self) -> BoolArray:
        """A mask of the rows that some split tests. Without splits, it marks every row."""
        tested = np.full(self.n_rows, not self.splits)
        for _, test in self.splits:
            tested[test] = True
        return tested

    def some_rows(self, most: int, *, one_per_group: bool = False) -> IntArray:
        """A fixed random sample of rows, in random order."""
        rows = self.shuffled
        if one_per_group and self.groups is not None:
            rows = rows[np.sort(np.unique(self.groups.codes[rows], return_index=True)[1])]
        return rows[:most]

    def divided(self, groups: IntArray) -> BoolArray:
        """A mask of the rows that are tested while another row of their group is trained on. `groups` is by row."""
        divided, has_others = np.zeros(self.n_rows, dtype=bool), np.bincount(groups) > 1
        for train, test in self.splits:
            trained = np.zeros(len(has_others), dtype=bool)
            trained[groups[train]] = True
            divided[test] |= (trained & has_others)[groups[test]]
        return divided

    def with_declared(self, groups: IntArray) -> IntArray:
        """Inferred groups, merged so that they also keep the declared ones whole."""
        if self.groups is None:
            return groups
        return components(groups, groups.max() + 1 + self.groups.codes, 2 * self.n_rows)[groups]

    def scores_without(self, rows: BoolArray) -> str:
        """A sentence that compares each model's main score without the masked `rows` to its score on all rows.

        It is empty if too few rows remain, or if the score is undefined.
        """
        if np.count_nonzero(~rows[self.record.tested]) < _FEWEST_ROWS_TO_SCORE:
            return ""
        parts = []
        for model, held in self.predictions.items():
            (measure, overall), (_, untouched) = headline_value(held), headline_value(held, ~rows)
            if np.isfinite([overall, untouched]).all():
                parts.append(f"the {measure} of {model} is {_text.number(untouched)} ({_text.number(overall)} on all)")
        return f" On the other rows, {_text.sentence(parts)}." if parts else ""


class Check:
    """One kind of finding. A subclass in any file of this folder runs, and its docstring is its entry in the manual."""

    code: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # the attributes of `Case` without which it does not run
    order: ClassVar[int] = 50  # findings print from the lowest up
    unless: ClassVar[tuple[str, ...]] = ()  # the codes of earlier findings that would explain its evidence

    travels: ClassVar[bool] = False  # it needs only the predictions, and its finding is a note on each number

    def find(self, case: Case) -> Iterator[Finding]:
        """Yield a finding for each fault that the case shows."""
        raise NotImplementedError

    def finding(self, message: str, remedy: str, **evidence: Any) -> Finding:
        return Finding(self.code, message, remedy, **evidence)

    @property
    def stored(self) -> bool:
        """Whether it needs more than a record holds, and so runs once, during the evaluation."""
        return self.needs != ("predictions",)


class _ColumnCheck(Check):
    """A check of the columns of X against each outcome in turn. It reports only the first finding."""

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.columns is not None
        for outcome in case.outcomes:
            if outcome.values.min() < outcome.values.max() and (found := self.examine(case, case.columns, outcome)):
                yield found
                return

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        """The finding for one outcome, which is never constant, or None."""
        raise NotImplementedError
