"""Where the rows of a table came from, and which steps they passed through."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binom

from .._utils._compat import safe_indexing
from .._utils._typing import Array, BoolArray, Data, IntArray
from ._fingerprints import Fingerprint, RowIndex

_SOME_ROWS = 0.25  # fewer may be copies that the two sides have in common, which is a finding of its own


def place_of(file: str) -> tuple[str, int | None]:
    """The file and, in a notebook, the cell that a code object's file name stands for."""
    if match := re.fullmatch(r"(.*\.ipynb), cell (\d+)", file):
        return match[1], int(match[2])
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and (name := shell.compile.format_code_name(file)):
        return "", int(re.sub(r"\D", "", name[1]))
    return file, None


class Site(NamedTuple):
    """A line of the user's code, and the lines that led to it."""

    file: str
    line: int
    callers: tuple[tuple[str, int], ...] = ()

    def seen_from(self, other: "Site") -> str:
        file, cell = place_of(self.file)
        return f"line {self.line}" + (
            "" if self.file == other.file else f" of {f'cell {cell}' if cell else Path(file).name}"
        )


@dataclass(eq=False)
class Source:
    """A table that came from nowhere that we know."""

    data: Data  # None if there was no room for it
    keys: Array
    site: Site  # where it was first seen
    vectors: list[Array] = field(default_factory=list)  # what was passed beside it
    is_shared: bool = False  # the data were too large to copy, so the script may have changed them since
    labels: Array | None = None  # the one of them, or of the script's variables, that a model was last trained on


class Form(NamedTuple):
    """How a table was handed over, so that a replay can do the same."""

    is_sparse: bool
    names: list[Any]
    has_series: bool = False  # as its labels
    categorical: Mapping[Any, Any] = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class Trace:
    source: Source
    rows: IntArray  # positions in the source; -1 for a row that a sampler made
    is_sure: BoolArray  # False where an equal row may have been meant
    steps: Mapping["Step", BoolArray] = field(default_factory=dict)  # in order, with the rows that each learnt from
    is_test_side: bool = False

    @classmethod
    def of(cls, source: Source) -> "Trace":
        return cls(source, np.arange(len(source.keys), dtype=np.int32), np.ones(len(source.keys), dtype=bool))

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Any, is_sure: Any = True) -> "Trace":
        steps = {step: seen[positions] for step, seen in self.steps.items()}
        return Trace(self.source, self.rows[positions], self.is_sure[positions] & is_sure, steps)

    def through(self, step: "Step") -> "Trace":
        seen = self.among(step.fit.rows) if step.fit else np.zeros(len(self), dtype=bool)
        return replace(self, steps={**self.steps, step: seen})

    @cached_property
    def _index(self) -> RowIndex:
        return RowIndex(self.source.keys[self.rows[self.rows >= 0]])

    def among(self, other: "Trace") -> BoolArray:
        """A mask of the rows that the other table holds too."""
        if self is other:
            return np.ones(len(self), dtype=bool)
        if self.source is other.source:
            is_held = np.zeros(len(self.source.keys) + 1, dtype=bool)  # the last is for the rows that were made
            is_held[other.rows[other.is_sure]] = True
            is_held[-1] = False
            return is_held[self.rows] & (self.is_sure | is_held[:-1].all())
        is_there = other._index.places(self.source.keys[self.rows])[1] & (self.rows >= 0)
        n_there = np.count_nonzero(is_there)
        return is_there & bool(n_there and binom.sf(n_there - 1, len(self), other._index.chance) < 1e-3)

    def was_seen_by(self, learner: "Step | Trace") -> bool:
        if isinstance(learner, Trace):
            return bool(self.among(learner).mean() >= _SOME_ROWS)
        if learner in self.steps:
            return bool(self.steps[learner].mean() >= _SOME_ROWS)
        return learner.fit is not None and self.was_seen_by(learner.fit.rows)


@dataclass(eq=False)
class Fit:
    """One call of `fit`."""

    site: Site
    rows: Trace
    y: Array | None
    form: Form
    seconds: float
    options: Mapping[str, Any] = field(default_factory=dict)  # the other arguments
    stopped_on: tuple[Trace, ...] = ()  # the rows that chose when to stop


@dataclass(frozen=True)
class Step:
    """A fitted estimator that the rows passed through. A subclass is another way to make one table from another."""

    fit: Fit | None
    name: str
    template: Any = field(default=None, compare=False)  # a clone; None if it cannot be refitted


@dataclass(frozen=True)
class Resampled(Step):
    n_added: int = 0


@dataclass(frozen=True)
class Picked(Step):
    """Some of the columns, taken by hand."""

    columns: tuple[int, ...] = ()
    wide: Fingerprint | None = field(default=None, compare=False, repr=False)  # the table that they were taken from
    is_flat: bool = False  # one column of documents, as a series

    def of(self, X: Data) -> Data:
        return safe_indexing(X, self.columns[0] if self.is_flat else list(self.columns), axis=1)


# Steps that cannot be done again, each named by the reason:
BY_HAND = Step(None, "the table was changed by hand after the step")
TIED = Step(None, "rows that a step made equal could not be told apart")


@dataclass(frozen=True, eq=False)
class Inserted(Step):
    """A step's output, put among other columns by hand."""

    columns: tuple[int, ...] = ()
    part: Trace | None = None
    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]


def estimators_of(trace: Trace) -> list[tuple[Step, bool]]:
    """The fitted steps behind a table, each with whether it learnt from these rows."""
    found = []
    for step in trace.steps:
        if isinstance(step, Inserted) and step.part is not None:
            found += estimators_of(step.part.take(trace.rows[trace.rows >= 0]))
        elif step.fit is not None:
            found.append((step, trace.was_seen_by(step)))
    return found
