"""What a check is, and what it may look at."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from .._analysis._held_out import HeldOut
from .._estimators import is_pairwise
from .._inputs import Encoded
from .._record._record import Finding, Record
from .._targets._outcome import Outcome
from .._typing import Data, IntArray, Split
from ._columns import Columns, read_columns


@dataclass(frozen=True, eq=False)
class Case:
    """An evaluation as the checks see it. What the occasion lacks is empty: a loaded file has no X."""

    n_rows: int
    outcomes: Sequence[Outcome] = ()  # none for clusterers; several for survival or for several labels
    groups: Encoded | None = None
    X: Data = None
    splits: Sequence[Split] = ()  # none if the models came fitted
    estimators: Mapping[str, Any] = field(default_factory=dict)
    fits: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # what each fit told of its inner splits
    predictions: Mapping[str, HeldOut] = field(default_factory=dict)

    @property
    def record(self) -> Record:
        return next(iter(self.predictions.values())).record

    @cached_property
    def columns(self) -> Columns | None:
        return None if self.X is None or any(map(is_pairwise, self.estimators.values())) else read_columns(self.X)

    def some_rows(self, most: int, *, one_per_group: bool = False) -> IntArray:
        """A fixed random sample of rows, in random order."""
        rows = np.random.default_rng(0).permutation(self.n_rows)
        if one_per_group and self.groups is not None:
            rows = rows[np.sort(np.unique(self.groups.codes[rows], return_index=True)[1])]
        return rows[:most]


class Check:
    """One kind of finding. A subclass in any file of this folder runs, and its docstring is its entry in the manual."""

    code: ClassVar[str]
    needs: ClassVar[tuple[str, ...]]  # the attributes of `Case` without which it does not run
    order: ClassVar[int] = 50  # findings print from the lowest up

    def find(self, case: Case) -> Iterator[Finding]:
        raise NotImplementedError

    def finding(self, message: str, remedy: str, **evidence: Any) -> Finding:
        return Finding(self.code, message, remedy, **evidence)

    @property
    def stored(self) -> bool:
        """Whether it needs more than a record holds, and so runs once, during the evaluation."""
        return self.needs != ("predictions",)
