"""Checked truth and predictions, ready to be summarised under any weighting of the rows.

Each row falls in one *cell*, and a summary is made from the cells' total weights. Sample weights, resamples,
jackknives and folds differ only in those totals.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .._inputs import Classes
from .._inputs._classes import BINARY
from .._utils._typing import Array, FloatArray, IntArray
from ._sorting import ascending, unweighted_ranking
from ._summaries import Confusion, Incomplete, Ranking, Rows, options_of_rows, sum_by

_Self = TypeVar("_Self", bound="Sample")


@dataclass(frozen=True, eq=False)
class Sample:
    """Values or partitions. Each row is its own cell."""

    truth: Array
    prediction: Array
    weight: FloatArray | None = None
    row_options: Mapping[str, Any] = field(default_factory=dict, kw_only=True)  # a custom function's options, by row

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def weights(self) -> FloatArray:
        return np.ones(len(self)) if self.weight is None else self.weight

    def take(self: _Self, rows: Any) -> _Self:
        weight = None if self.weight is None else self.weight[rows]
        by_row = options_of_rows(self.row_options, rows)
        return replace(
            self, truth=self.truth[rows], prediction=self.prediction[rows], weight=weight, row_options=by_row
        )

    def canonical_order(self) -> IntArray:
        """The rows, sorted by their contents, so that what is drawn from them does not depend on their order."""
        fields = [self.truth[name] for name in self.truth.dtype.names or ()] or [self.truth]
        tables = [table.reshape(len(self), -1) for table in (self.weights, *fields, self.prediction)]
        return np.lexsort([column for table in tables for column in table.T if column.dtype.kind in "biuf"])

    def weighted(self: _Self, weight: FloatArray | None) -> _Self:
        return replace(self, weight=weight)

    @property
    def strata(self) -> IntArray:
        """Each row's class code, or 0 for all rows if there are no classes."""
        return np.zeros(len(self), dtype=np.intp)

    def sizes(self, bounds: IntArray, weight: FloatArray | None = None) -> FloatArray:
        """The number of rows, or their `weight`, by part and stratum: shape (n_parts, strata that occur).

        Part i is the rows `bounds[i]:bounds[i + 1]`.
        """
        k = int(self.strata.max()) + 1
        n_parts = len(bounds) - 1
        cells = np.arange(n_parts).repeat(np.diff(bounds)) * k + self.strata
        table = np.bincount(cells, weight, n_parts * k).reshape(n_parts, k).astype(float)
        return table[:, table.any(axis=0)] if table.any() else table

    def rarest(self) -> Any:
        """The rows of the smallest stratum, which limit the precision."""
        sizes = np.bincount(self.strata, None if self.weight is None else self.weight > 0)
        return self.strata == np.where(sizes > 0, sizes, np.inf).argmin()

    def with_known_outcomes(self) -> "Sample":
        """The same rows with every outcome known. Only censoring makes a difference."""
        return self

    def binned(self, bins: IntArray, n_bins: int) -> "Sample":
        """For a binary outcome: the same rows, with the bin numbers `bins` in place of the prediction."""
        return BinnedSample(self.truth, bins, self.weight, n_bins=n_bins)

    def through_censoring(self, gradient: FloatArray) -> FloatArray:
        """Turn a derivative by the weights of `with_known_outcomes()` into one by the weights of this sample."""
        return gradient

    @cached_property
    def cells(self) -> tuple[IntArray, int]:
        """Each row's cell, and the number of cells."""
        return np.arange(len(self)), len(self)

    def summarize(self, counts: FloatArray) -> Any:
        """What a measure's formula reads, from each cell's total weight. Leading axes of `counts` are a batch."""
        return Rows(self.truth, self.prediction, counts, row_options=self.row_options)

    def summarize_rows(self, weight: FloatArray) -> Any:
        """The summary under weights by row, with a batch axis or without."""
        return self.summarize(weight)

    def _whole(self) -> Any:
        """The summary under the sample's own weights. Subclasses have quicker ways to it."""
        return self.summarize_rows(self.weights)

    @cached_property
    def summary(self) -> Any:
        return self._whole()

    def summaries(self, bounds: IntArray) -> Iterator[Any]:
        """Batched summaries of the consecutive parts `bounds[i]:bounds[i + 1]`, such as folds."""
        n_parts = len(bounds) - 1
        step = max(1, int((30_000 * n_parts / len(self)) ** 0.5))  # a batch has parts × rows cells
        for start in range(0, n_parts, step):
            edges = bounds[start : start + step + 1]
            chunk = self.take(slice(edges[0], edges[-1]))
            (cells, n_cells) = chunk.cells
            size = len(edges) - 1
            part = np.repeat(np.arange(size), np.diff(edges))
            counts = np.bincount(part * n_cells + cells, chunk.weight, size * n_cells)
            yield chunk.summarize(counts.reshape(size, n_cells).astype(float, copy=False))


UNDECIDED = -1  # the code of a predicted label where classes tie, and only their names could decide


@dataclass(frozen=True, eq=False)
class ClassSample(Sample):
    """Predictions of classes; here, probabilities. `truth` holds class codes or, for one column, marks positives."""

    classes: Classes = field(default=BINARY, kw_only=True)

    @cached_property
    def strata(self) -> IntArray:
        return self.truth.astype(np.intp, copy=False)


@dataclass(frozen=True, eq=False)
class _CountedSample(ClassSample):
    """Many rows share a cell."""

    def summarize_rows(self, weight: FloatArray) -> Any:
        return self.summarize(sum_by(self.cells[0], weight, self.cells[1]))

    def _whole(self) -> Any:
        cells, n_cells = self.cells
        return self.summarize(np.bincount(cells, self.weight, n_cells).astype(float, copy=False))


@dataclass(frozen=True, eq=False)
class BinnedSample(_CountedSample):
    """`prediction` numbers the bins of a risk. The summary is the weight of negatives and positives in each bin."""

    n_bins: int = field(kw_only=True)

    @cached_property
    def cells(self) -> tuple[IntArray, int]:
        return 2 * self.prediction + self.truth, 2 * self.n_bins

    def summarize(self, counts: FloatArray) -> FloatArray:
        return counts.reshape(*counts.shape[:-1], self.n_bins, 2)


@dataclass(frozen=True, eq=False)
class LabelSample(_CountedSample):
    """Predicted labels. A cell is a pair of a true and a predicted class or, among very many classes, one row."""

    @cached_property
    def _is_dense(self) -> bool:
        return len(self.classes) ** 2 <= max(len(self), 256)

    @cached_property
    def cells(self) -> tuple[IntArray, int]:
        if not self._is_dense:
            return np.arange(len(self)), len(self)
        cells = self.truth * len(self.classes)
        cells += self.prediction
        return cells, len(self.classes) ** 2

    def summarize(self, counts: FloatArray) -> Confusion:
        k = len(self.classes)
        true, predicted = np.divmod(np.arange(k * k), k) if self._is_dense else (self.truth, self.prediction)
        return Confusion(true, predicted, counts, self.classes)


@dataclass(frozen=True, eq=False)
class UndecidedSample(Sample):
    """Labels of which some are `UNDECIDED`. A measure is undefined on any rows that include one of those."""

    decided: Sample = field(kw_only=True)  # the same rows, with some class in their place

    @property
    def strata(self) -> IntArray:
        return self.decided.strata

    def take(self, rows: Any) -> "UndecidedSample":
        return replace(super().take(rows), decided=self.decided.take(rows))

    def summarize(self, counts: FloatArray) -> Incomplete:
        has_tie = np.asarray((counts[..., self.prediction == UNDECIDED] > 0).any(axis=-1))
        return Incomplete(
            self.decided.summarize_rows(counts), has_tie, "some predicted labels are tied between classes"
        )


class _ScoreLayout(NamedTuple):
    cells: IntArray  # for each row
    n_steps: int  # the distinct scores of positive rows
    has_ties: bool  # between a positive and a negative row


@dataclass(frozen=True, eq=False)
class ScoreSample(_CountedSample):
    """Scores for two classes. `truth` marks the positive rows.

    A *step* is a distinct score of a positive row, from the highest down. The cells are, in order: the positives at
    each step, the negatives in each gap around the steps, and any negatives tied with each step.
    """

    @cached_property
    def _layout(self) -> _ScoreLayout:
        order, scores = ascending(self.prediction)
        order = order[::-1]
        scores = scores[::-1]
        positive = self.truth[order]
        new_score = np.append(True, scores[1:] != scores[:-1])
        if new_score.all():
            on_step = positive
            steps_so_far = positive.cumsum()
        else:
            level = new_score.cumsum() - 1
            is_step = np.zeros(level[-1] + 1, dtype=bool)
            is_step[level[positive]] = True
            on_step = is_step[level]
            steps_so_far = is_step.cumsum()[level]
        n_steps = int(steps_so_far[-1])
        tied = on_step & ~positive
        cells = np.empty(len(self), dtype=np.intp)
        cells[order] = steps_so_far + np.where(positive, -1, n_steps) + tied * n_steps
        return _ScoreLayout(cells, n_steps, bool(tied.any()))

    @cached_property
    def cells(self) -> tuple[IntArray, int]:
        cells, n_steps, has_ties = self._layout
        return cells, (3 if has_ties else 2) * n_steps + 1

    def summarize(self, counts: FloatArray) -> Ranking:
        _, n_steps, has_ties = self._layout
        passed = counts[..., n_steps : 2 * n_steps + 1].cumsum(axis=-1)
        tied = counts[..., 2 * n_steps + 1 :] if has_ties else None
        if tied is not None:
            passed[..., 1:] += tied.cumsum(axis=-1)
        return Ranking(counts[..., :n_steps], passed[..., :-1], tied, passed[..., -1])

    def _whole(self) -> Ranking:
        return unweighted_ranking(self.truth, self.prediction) if self.weight is None else super()._whole()


@dataclass(frozen=True, eq=False)
class ClassScoreSample(ClassSample):
    """One column of scores for each of several classes."""

    @cached_property
    def kept(self) -> dict[tuple[int, int | None], tuple[Any, ScoreSample]]:
        """Two-class samples, sorted once for all the batches of a bootstrap."""
        return {}

    def summarize(self, counts: FloatArray) -> "ClassRankings":
        return ClassRankings(self, counts)

    def _whole(self) -> "ClassRankings":
        return ClassRankings(self, self.weight)


@dataclass(frozen=True, eq=False)
class ClassRankings:
    """The rankings that several classes' scores give, made on demand."""

    sample: ClassScoreSample
    weight: FloatArray | None

    @property
    def actual(self) -> FloatArray:
        """The total weight of each true class."""
        weight = np.ones(len(self.sample)) if self.weight is None else self.weight
        return sum_by(self.sample.truth, weight, len(self.sample.classes))

    def ranking(self, positive: int, against: int | None = None) -> Ranking:
        """The ranking of class `positive` by its own column of scores, against one class or against the rest."""
        truth = self.sample.truth
        kept = self.sample.kept
        if (positive, against) in kept:
            rows, binary = kept[positive, against]
        else:
            pair = None if against is None else (truth == positive) | (truth == against)
            rows = pair if pair is not None and pair.any() else slice(None)
            binary = ScoreSample(truth[rows] == positive, self.sample.prediction[rows, positive])
            if self.weight is not None and self.weight.ndim > 1:
                kept[positive, against] = rows, binary
        return _ranking(binary, None if self.weight is None else self.weight[..., rows])

    def pooled(self) -> Ranking:
        """One ranking of all the (row, class) pairs, for a micro average."""
        k = len(self.sample.classes)
        binary = ScoreSample((self.sample.truth[:, None] == np.arange(k)).ravel(), self.sample.prediction.ravel())
        return _ranking(binary, None if self.weight is None else self.weight.repeat(k, axis=-1))


def _ranking(binary: ScoreSample, weight: FloatArray | None) -> Ranking:
    return binary.summary if weight is None else binary.summarize_rows(weight)


@dataclass(frozen=True, eq=False)
class RawSample(Sample):
    """Labels as they were written, for a user's own function. Their `codes` are the strata."""

    codes: IntArray = field(kw_only=True)

    @property
    def strata(self) -> IntArray:
        return self.codes

    def take(self, rows: Any) -> "RawSample":
        return replace(super().take(rows), codes=self.codes[rows])


BINARY_SAMPLES: dict[str, Any] = {"labels": LabelSample, "scores": ScoreSample, "probabilities": ClassSample}
