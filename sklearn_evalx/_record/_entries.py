"""Which of a record's predictions are in view."""

from functools import cached_property
from typing import Any

import numpy as np

from .._targets._response import Predictions
from .._utils._typing import BoolArray, FloatArray, IntArray
from ._record import Record


class Entries:
    """One model's held-out predictions. An *entry* is one test of one row, so repeats give a row several.

    `keep` is a mask of the record's entries: a subgroup, or the folds that two models share. Splits in which the model
    failed or is absent are always left out.
    """

    def __init__(self, record: Record, name: str, keep: BoolArray | None = None, *, subgroup: bool = False) -> None:
        self.record = record
        self.name = name
        self.model = record.models[name]
        self.subgroup = subgroup
        split_of = record.splits.split_of
        if lacking := [*self.model.failures, *self.model.absent]:
            keep = ~np.isin(split_of, lacking) & (True if keep is None else keep)
        self.keep = keep
        self.entries: Any = slice(None) if keep is None else np.flatnonzero(keep)
        self.rows = record.rows[self.entries]
        self.splits = split_of[self.entries]
        self.weight = None if record.weight is None else record.weight[self.rows]
        sizes = np.bincount(self.splits, minlength=record.design.n_splits)
        self.used = np.flatnonzero(sizes)  # the splits that have entries
        self.bounds = np.append(0, sizes[sizes > 0].cumsum())  # where each used split starts in `rows`, and the end
        self.n_splits = record.design.n_splits - len(lacking) if subgroup else len(self.used)

    @cached_property
    def predictions(self) -> Predictions:
        return {name: values[self.entries] for name, values in self.model.predictions.items()}

    @cached_property
    def tested_rows(self) -> IntArray:
        """The distinct rows that are tested, sorted."""
        return np.unique(self.rows) if self.subgroup else np.flatnonzero(np.bincount(self.rows))

    @cached_property
    def entry_shares(self) -> FloatArray | None:
        """Weights under which a row counts once, however often it was tested. None if each was tested once."""
        if len(self.tested_rows) == len(self.rows):
            return None
        return 1 / np.bincount(self.rows)[self.rows]

    @cached_property
    def repeat_of(self) -> IntArray:
        """The repeat of each entry."""
        return np.array(self.record.design.repeats)[self.splits]

    @cached_property
    def repeat_bounds(self) -> IntArray:
        """Where each repeat starts among the entries, and the end."""
        return np.append(np.flatnonzero(np.diff(self.repeat_of, prepend=-1)), len(self.rows))

    @cached_property
    def has_equal_weights(self) -> bool:
        return self.weight is None or bool(np.ptp(self.weight) == 0)

    @cached_property
    def has_equal_folds(self) -> bool:
        """Whether the folds are as equal as the rows allow, and all rows count alike."""
        return bool(np.ptp(np.diff(self.bounds)) <= 1) and self.has_equal_weights

    @cached_property
    def folds_per_repeat(self) -> float:
        """How many folds it takes to test every row once."""
        return len(self.tested_rows) * len(self.used) / len(self.rows)

    @cached_property
    def n_different(self) -> float:
        """The number of splits, where one that was given twice counts once."""
        return self.record.design.n_different * len(self.used) / self.record.design.n_splits

    def by_split(self, scores: FloatArray) -> FloatArray:
        """The scores of the splits that are `used`, with NaN for the others."""
        everywhere = np.full(self.record.design.n_splits, np.nan)
        everywhere[self.used] = scores
        return everywhere
