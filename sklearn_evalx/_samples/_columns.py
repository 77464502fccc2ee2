"""Several labels or outputs for each row. A measure is computed for each column, and the values are averaged."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .._inputs import check_choice
from .._inputs._classes import BINARY
from .._utils._typing import Array, FloatArray, IntArray, Label
from ._samples import Sample
from ._summaries import Compound, Confusion, dot
from ._undefined import averaging_over, over_classes, ratio

Formula = Callable[..., FloatArray]
_TRUE = np.array([0, 0, 1, 1])
_PREDICTED = np.array([0, 1, 0, 1])


@dataclass(frozen=True, eq=False)
class ColumnSample(Sample):
    """`truth` and `prediction` are tables. `single` makes the sample of one column."""

    names: tuple[Label, ...] = field(kw_only=True)
    single: Callable[[Array, Array], Sample] = field(kw_only=True)

    @cached_property
    def columns(self) -> list[Sample]:
        return [self.single(self.truth[:, j], self.prediction[:, j]) for j in range(len(self.names))]

    def summarize(self, counts: FloatArray) -> "Columnwise":
        return Columnwise(self, counts)


@dataclass(frozen=True, eq=False)
class Columnwise(Compound):
    """The summary of a `ColumnSample` under these row weights. `combine` gives the mean over the outputs."""

    sample: ColumnSample
    weight: FloatArray

    def each(self, formula: Formula) -> FloatArray:
        """The formula's value for each column, along the last axis."""
        return np.stack([formula(column.summarize_rows(self.weight)) for column in self.sample.columns], axis=-1)

    def combine(self, formula: Formula, settings: dict[str, Any]) -> FloatArray:
        averaging_over("output")
        return over_classes(self.each(lambda summary: formula(summary, **settings)), self.sample.names, None, True)


@dataclass(frozen=True, eq=False)
class LabelColumnSample(ColumnSample):
    """Each column is a label that a row has or lacks."""

    def sizes(self, bounds: IntArray, weight: FloatArray | None = None) -> FloatArray:
        """For each consecutive part, such as a fold: the fewest rows that have any one label, and that lack one.

        These show whether folds are large enough to be scored alone. Labels that never vary are left out, and if none
        varies, the result is each label's number of rows.
        """
        weight = np.ones(len(self)) if weight is None else weight
        has = np.add.reduceat(self.truth * weight[:, None], bounds[:-1])
        lacks = np.add.reduceat(~self.truth * weight[:, None], bounds[:-1])
        varies = has.any(axis=0) & lacks.any(axis=0)
        return np.column_stack([has[:, varies].min(axis=1), lacks[:, varies].min(axis=1)]) if varies.any() else has

    @cached_property
    def outcomes(self) -> list[FloatArray]:
        """For predicted labels, where they are true negatives, false positives, false negatives and true positives."""
        return [
            ((self.truth == t) & (self.prediction == p)).astype(float) for t, p in zip(_TRUE, _PREDICTED, strict=True)
        ]

    @cached_property
    def flat(self) -> Sample:
        """All the (row, label) pairs as one binary sample, for a micro average."""
        return self.single(self.truth.ravel(), self.prediction.ravel())

    @cached_property
    def by_row(self) -> list[Any]:
        """Batched summaries with one item for each row, over that row's labels, for average='samples'."""
        if self.prediction.dtype == bool:
            return [_tables(np.stack([cells.sum(axis=1) for cells in self.outcomes], axis=-1))]
        return list(self.flat.summaries(np.arange(len(self) + 1) * len(self.names)))

    def summarize(self, counts: FloatArray) -> "Labelwise":
        return Labelwise(self, counts)


def _tables(counts: FloatArray) -> Confusion:
    """Binary confusion matrices from counts whose last axis holds tn, fp, fn and tp."""
    return Confusion(_TRUE, _PREDICTED, counts, BINARY)


@dataclass(frozen=True, eq=False)
class Labelwise(Columnwise):
    """The summary of a multilabel sample. `combine` averages a measure as its option `average` says."""

    sample: LabelColumnSample

    @cached_property
    def _counts(self) -> FloatArray:
        """Each label's tn, fp, fn and tp, with shape (..., n_labels, 4)."""
        return np.stack([self.weight @ cells for cells in self.sample.outcomes], axis=-1)

    def combine(self, formula: Formula, settings: dict[str, Any]) -> FloatArray:
        """The measure over all (row, label) pairs, or its mean over the rows or over the labels.

        A row or label for which it is undefined is left out of the mean, and the caller's warning names it. In a
        scorer, such a row or label counts as the worst value if the truth has it.
        """
        sample = self.sample
        average = settings.get("average", "macro")
        are_hard_labels = self.sample.prediction.dtype == bool
        check_choice(average, "For several labels a row, average", ("macro", "micro", "weighted", "samples", None))
        column_settings = (
            {**settings, "average": "binary" if are_hard_labels else "macro"} if "average" in settings else settings
        )

        def evaluate(summary: Any) -> FloatArray:
            return formula(summary, **column_settings)

        if average == "micro" and are_hard_labels:
            return evaluate(_tables(self._counts.sum(axis=-2)))
        if average == "micro":
            return evaluate(sample.flat.summarize_rows(self.weight.repeat(len(sample.names), axis=-1)))
        if average == "samples":
            averaging_over("row")
            values = np.concatenate([evaluate(summary) for summary in sample.by_row])
            if not np.isnan(values).any():
                return ratio(dot(self.weight, values), self.weight.sum(axis=-1), undefined="the rows have no weight")
            values = np.broadcast_to(values, self.weight.shape)
            return over_classes(values, range(len(sample)), self.weight, True, sample.truth.any(axis=1))
        averaging_over("label")
        support = self.weight @ sample.truth
        values = evaluate(_tables(self._counts)) if are_hard_labels else self.each(evaluate)
        weights = support if average == "weighted" else None
        return over_classes(values, sample.names, weights, average is not None, are_hard_labels & (support > 0))
