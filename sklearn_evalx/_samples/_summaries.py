"""What formulas work on. Leading axes are a batch: of resamples, of folds, or none."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from .._inputs import Classes
from .._utils._typing import Array, BoolArray, FloatArray, IntArray
from ._undefined import undefined_where


def sum_by(codes: IntArray, weights: FloatArray, size: int) -> FloatArray:
    """Add up the last axis of `weights` by code."""
    if weights.ndim == 1:
        return np.bincount(codes, weights, size).astype(float, copy=False)
    if len(codes) * size <= 1024:
        return weights @ (codes[:, None] == np.arange(size)).astype(float)
    shifted = codes + size * np.arange(len(weights))[:, None]
    return (
        np.bincount(shifted.ravel(), weights.ravel(), size * len(weights)).reshape(-1, size).astype(float, copy=False)
    )


def dot(first: Array, second: Array) -> FloatArray:
    """The dot product along the last axis. Other axes are broadcast."""
    return np.einsum("...i,...i->...", first, second)


@dataclass(frozen=True, eq=False)
class BinaryCounts:
    tp: FloatArray
    fp: FloatArray
    fn: FloatArray
    tn: FloatArray

    def map(self, function: Callable[[FloatArray], FloatArray]) -> "BinaryCounts":
        return BinaryCounts(function(self.tp), function(self.fp), function(self.fn), function(self.tn))


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts of (true, predicted) pairs. They are a list of cells, so many classes need no k×k matrix."""

    true_class: IntArray
    predicted_class: IntArray
    counts: FloatArray
    classes: Classes

    def _by_class(self, codes: IntArray, right: bool) -> FloatArray:
        """The counts of the correct cells, or of the wrong ones, added up by the class in `codes`."""
        cells = (self.true_class == self.predicted_class) == right
        return sum_by(codes[cells], self.counts[..., cells], len(self.classes))

    @cached_property
    def one_vs_all(self) -> BinaryCounts:
        tp = self._by_class(self.true_class, right=True)
        fp = self._by_class(self.predicted_class, right=False)
        fn = self._by_class(self.true_class, right=False)
        total = (tp + fn).sum(axis=-1, keepdims=True)
        tn = total - (tp + fn) - fp
        # With fractional weights a true 0 comes out as rounding error, which would hide an undefined ratio.
        return BinaryCounts(tp, fp, fn, np.where(tn > 1e-13 * total, tn, 0.0))

    @cached_property
    def actual(self) -> FloatArray:
        return self.one_vs_all.tp + self.one_vs_all.fn

    @cached_property
    def predicted(self) -> FloatArray:
        return self.one_vs_all.tp + self.one_vs_all.fp

    @cached_property
    def total(self) -> FloatArray:
        return self.actual.sum(axis=-1)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Class counts at each distinct score of a positive row, from the highest down.

    Between two such scores the ROC curve runs flat, so these steps hold all that a ranking measure needs.
    """

    positives: FloatArray
    above: FloatArray  # negatives with a strictly higher score
    tied: FloatArray | None  # negatives with the same score, if there are any
    n_negative: FloatArray

    @cached_property
    def n_positive(self) -> FloatArray:
        return self.positives.sum(axis=-1)

    @property
    def ties(self) -> FloatArray:
        return np.zeros(self.above.shape) if self.tied is None else self.tied

    @property
    def tp(self) -> FloatArray:
        return self.positives.cumsum(axis=-1)

    @property
    def fp(self) -> FloatArray:
        return self.above if self.tied is None else self.above + self.tied

    @property
    def gaps(self) -> FloatArray:
        """The negatives before the first step, between the steps and after the last. Not for a batch."""
        return np.maximum(np.append(self.above, self.n_negative) - np.append(0.0, self.fp), 0)

    def item(self, index: tuple[int, ...]) -> "Ranking":
        """One ranking of the batch."""
        tied = None if self.tied is None else self.tied[index]
        return Ranking(self.positives[index], self.above[index], tied, self.n_negative[index])

    def hull(self) -> tuple[FloatArray, FloatArray]:
        """The positives and the negatives along each edge of the ROC curve's convex hull."""
        positives, negatives = np.zeros((2, 2 * len(self.positives) + 1))
        positives[1::2] = self.positives
        negatives[1::2] = self.ties
        negatives[::2] = self.gaps
        used = positives + negatives > 0
        positives = positives[used]
        negatives = negatives[used]
        size = positives + negatives
        starts = isotonic_regression(positives / size, weights=size, increasing=False).blocks[:-1]
        return np.add.reduceat(positives, starts), np.add.reduceat(negatives, starts)


def options_of_rows(by_row: Mapping[str, Any], rows: Any) -> dict[str, Any]:
    """Options that have a value for each row, cut to these rows."""
    return {name: v.iloc[rows] if hasattr(v, "iloc") else np.asarray(v)[rows] for name, v in by_row.items()}


@dataclass(frozen=True, eq=False)
class Rows:
    """The rows themselves, each with a weight."""

    truth: Array
    prediction: Array
    weight: FloatArray
    uncensored_weight: FloatArray | None = None  # before censoring moved it, for sums that need no outcome
    row_options: Mapping[str, Any] = field(default_factory=dict, kw_only=True)  # a custom function's options

    @cached_property
    def size(self) -> FloatArray:
        return self.weight.sum(axis=-1)

    def sum(self, values: Array) -> FloatArray:
        return dot(self.weight, values)

    def sum_of_all(self, values: Array) -> FloatArray:
        """A sum in which censored rows count as any other."""
        return self.sum(values) if self.uncensored_weight is None else dot(self.uncensored_weight, values)

    def each(self, function: Callable[..., Any]) -> FloatArray:
        """Call `function(truth, prediction, weight)` for each weighting in the batch, without rows of weight 0."""
        result = np.full(self.weight.shape[:-1], np.nan)
        for index in np.ndindex(result.shape):
            weight = self.weight[index]
            if (used := weight > 0).any():
                options = options_of_rows(self.row_options, used)
                result[index] = function(self.truth[used], self.prediction[used], weight[used], **options)
        return result

    def each_repeated(self, function: Callable[..., Any]) -> FloatArray:
        """As `each`, for a function that takes no weights: a row of weight 2 is passed twice."""

        def repeated(truth: Array, prediction: Array, weight: FloatArray, /, **by_row: Any) -> Any:
            rows = np.arange(len(weight)).repeat(np.rint(weight).astype(np.intp))
            return function(truth[rows], prediction[rows], **options_of_rows(by_row, rows))

        return self.each(repeated)


class Compound:
    """A summary that is made of others, and knows how a measure's values on them combine."""

    def combine(self, formula: Callable[..., FloatArray], settings: dict[str, Any]) -> FloatArray:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Incomplete(Compound):
    """A summary that gives no value wherever `is_undefined`, as where the follow-up ends before the horizon."""

    summary: Any
    is_undefined: BoolArray
    cause: str

    def combine(self, formula: Callable[..., FloatArray], settings: dict[str, Any]) -> FloatArray:
        values = formula(self.summary, **settings)
        by_class = (1,) * (np.ndim(values) - self.is_undefined.ndim)
        return undefined_where(self.is_undefined.reshape(self.is_undefined.shape + by_class), values, self.cause)
