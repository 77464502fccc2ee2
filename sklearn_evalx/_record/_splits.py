"""Splits, without the training rows wherever those are simply the rest."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from .._record._findings import Finding
from .._utils._text import counted
from .._utils._typing import IntArray, Split


def the_rest(test: IntArray, n_rows: int) -> IntArray:
    """The rows that are not in `test`, in order."""
    others = np.ones(n_rows, dtype=bool)
    others[test] = False
    return np.flatnonzero(others)


@dataclass(frozen=True, eq=False, repr=False)
class Splits(Sequence[Split]):
    """A list of (train, test) row numbers, which serves as ``cv=``."""

    n_rows: int
    rows: IntArray  # the test rows of every split, one split after another
    bounds: IntArray  # where each split starts in `rows`, and the end
    trains: dict[int, IntArray] | None  # by split, where they are not the rest in order; None if they are not known
    cures: tuple[Finding, ...] = ()  # for `cv=result.splits`: the findings whose groups these splits keep together

    @classmethod
    def of(cls, pairs: Iterable[Split], n_rows: int) -> "Splits":
        tests, trains = [], {}
        for index, (train, test) in enumerate(pairs):
            tests.append(test)
            if len(train) + len(test) != n_rows or not np.array_equal(train, the_rest(test, n_rows)):
                trains[index] = train.copy()
        return cls(n_rows, np.concatenate(tests), np.cumsum([0, *map(len, tests)]), trains)

    @classmethod
    def test_set(cls, n_rows: int) -> "Splits":
        """One split that tests all the rows, for a model that was fitted elsewhere."""
        return cls(n_rows, np.arange(n_rows), np.array([0, n_rows]), {})

    @cached_property
    def tests(self) -> list[IntArray]:
        return [self.rows[start:stop] for start, stop in pairwise(self.bounds.tolist())]

    @cached_property
    def split_of(self) -> IntArray:
        """The split of each entry of `rows`."""
        return np.arange(len(self)).repeat(np.diff(self.bounds))

    @cached_property
    def train_on_the_rest(self) -> bool:
        """Whether each split trains on all the rows that it does not test, in any order."""
        return self.trains is not None and all(
            np.array_equal(np.sort(train), the_rest(self.tests[split], self.n_rows))
            for split, train in self.trains.items()
        )

    def key(self, split: int) -> bytes:
        """Equal for splits that list the same rows on each side."""
        train = (self.trains or {}).get(split)
        sides = [self.tests[split], *(() if train is None else ([-1], train))]
        return hashlib.sha1(np.concatenate(sides).astype(np.intp).tobytes()).digest()

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        test, train = self.tests[index], (self.trains or {}).get(range(len(self))[index])
        return the_rest(test, self.n_rows) if train is None else train.copy(), test.copy()

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'split')} of {counted(self.n_rows, 'row')}>"
