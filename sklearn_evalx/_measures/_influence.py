"""The derivative of a measure by each row's weight: the infinitesimal jackknife (Jaeckel, 1972).

It gives a standard error in one pass, where a bootstrap needs hundreds.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from .._samples._columns import ColumnSample, LabelColumnSample
from .._samples._samples import LabelSample, Sample
from .._samples._summaries import BinaryCounts, Confusion, Incomplete, Rows, sum_by
from .._samples._undefined import Causes
from .._utils._typing import Array, FloatArray, IntArray
from ._measure import Measure
from ._prevalence import reweighted

Formula = Callable[[Any], FloatArray]
_STEP = 1e-7  # relative; about the root of a float's precision
# Beyond these, resampling is quicker:
_MAX_CELLS = 500
_MAX_CLASSES = 1000
_MAX_SUMS = 30


class _NoDerivative(Exception):
    """The formula does more with the weights than take sums."""


@dataclass(frozen=True, eq=False)
class _PerturbedRows(Rows):
    """Rows that record each sum which a formula takes, and add `step` to one, for a finite difference."""

    perturbed: int = -1
    step: float = 0.0
    sums: list[tuple[Array, bool]] = field(default_factory=list)  # the values, and whether censoring weights apply

    def _record_sum(self, total: FloatArray, values: Array, censored: bool) -> FloatArray:
        self.sums.append((values, censored))
        return np.asarray(total + self.step * (len(self.sums) - 1 == self.perturbed))

    @property
    def size(self) -> FloatArray:  # type: ignore[override]
        return self.sum(np.ones(len(self.weight)))

    def sum(self, values: Array) -> FloatArray:
        return self._record_sum(self.weight @ values, values, True)

    def sum_of_all(self, values: Array) -> FloatArray:
        weight = self.weight if self.uncensored_weight is None else self.uncensored_weight
        return self._record_sum(weight @ values, values, False)

    def each(self, function: Any) -> FloatArray:
        raise _NoDerivative


def _of_sums(formula: Formula, rows: Rows, sample: Sample) -> FloatArray | None:
    """The gradient of a formula that is a function of weighted sums over the rows, by the chain rule.

    Each sum's effect is found by a finite difference. None if the formula is not of that form, or takes too many sums.
    """
    recorder = _PerturbedRows(
        rows.truth, rows.prediction, rows.weight, rows.uncensored_weight, row_options=rows.row_options
    )
    try:
        value = formula(recorder)
    except _NoDerivative:
        return None
    if len(recorder.sums) > _MAX_SUMS:
        return None
    parts = np.zeros((2, len(rows.weight)))  # from the sums without censoring weights, and from those with them
    for index, (values, censored) in enumerate(recorder.sums):
        if step := _STEP * float(rows.weight @ np.abs(values)):
            parts[int(censored)] += (
                values * (formula(replace(recorder, perturbed=index, step=step, sums=[])) - value) / step
            )
    return parts[0] + sample.through_censoring(parts[1]) + 0 * value  # NaN if the measure is undefined


@dataclass(frozen=True, eq=False)
class _PerturbedCells:
    """A sample's confusion matrix, and copies of it that have a little more weight in one cell each."""

    cell_of_row: IntArray
    table: Confusion
    step: float

    @cached_property
    def perturbed(self) -> Confusion:
        return replace(self.table, counts=self.table.counts + np.diag(self.step * (self.table.counts > 0)))


_CELLS: WeakKeyDictionary[LabelSample, _PerturbedCells] = WeakKeyDictionary()  # which all measures of labels share


def _perturbed_cells(sample: LabelSample) -> _PerturbedCells:
    """The sample's confusion matrix as a list of cells, cached. Among many classes, only the cells that occur."""
    if sample not in _CELLS:
        k = len(sample.classes)
        pairs, cell = np.arange(min(k * k, _MAX_CELLS)), sample.truth * k + sample.prediction
        if k * k > _MAX_CELLS:
            pairs, cell = np.unique(cell, return_inverse=True)
        table = Confusion(pairs // k, pairs % k, sum_by(cell, sample.weights, len(pairs)), sample.classes)
        _CELLS[sample] = _PerturbedCells(cell, table, _STEP * float(sample.weights.sum()))
    return _CELLS[sample]


def _of_cells(formula: Formula, sample: LabelSample, by_cell: bool) -> FloatArray | None:
    """The gradient of a measure of labels, by finite differences in the cells of the confusion matrix.

    With many cells, each class's tp, fn and fp are perturbed instead. The result is then None if there are too many
    classes, or if it matters which class is taken for which (`by_cell`).
    """
    k, cells = len(sample.classes), _perturbed_cells(sample)
    table, step = cells.table, cells.step
    if len(table.counts) <= _MAX_CELLS:
        return ((formula(cells.perturbed) - formula(table)) / step)[cells.cell_of_row]
    if by_cell or k > _MAX_CLASSES:
        return None
    # Among many classes, a row is one more hit of its class, or one miss of it and one false alarm of another.
    counts = table.one_vs_all
    slopes = []
    for name in ("tp", "fn", "fp"):
        perturbed_counts = {key: np.broadcast_to(getattr(counts, key), (k, k)) for key in ("tp", "fn", "fp")}
        perturbed_counts[name] = perturbed_counts[name] + np.diag(step * (getattr(counts, name) > 0))
        tn = (
            (perturbed_counts["tp"] + perturbed_counts["fn"]).sum(axis=1, keepdims=True)
            - perturbed_counts["tp"]
            - perturbed_counts["fn"]
            - perturbed_counts["fp"]
        )
        perturbed = replace(table, counts=np.broadcast_to(table.counts, (k, len(table.counts))))
        vars(perturbed)["one_vs_all"] = BinaryCounts(tn=tn, **perturbed_counts)
        slopes.append((formula(perturbed) - formula(table)) / step)
    hit, miss, false_alarm = slopes
    return np.where(
        sample.truth == sample.prediction, hit[sample.truth], miss[sample.truth] + false_alarm[sample.prediction]
    )


def _of_columns(measure: Measure, sample: ColumnSample) -> FloatArray | None:
    """The gradient of a micro or macro average over labels or outputs. None for other averages."""
    settings = measure.settings
    average = measure.settings.get("average", "macro")
    column_settings = (
        {**settings, "average": "binary" if sample.prediction.dtype == bool else "macro"}
        if "average" in settings
        else settings
    )
    if average == "micro" and isinstance(sample, LabelColumnSample):
        flat = _gradient(measure, sample.flat.weighted(sample.weights.repeat(len(sample.names))), column_settings)
        return None if flat is None else flat.reshape(len(sample), -1).sum(axis=1)
    each = [
        _gradient(measure, column.weighted(sample.weight), column_settings)
        for column in sample.columns
        if average == "macro"
    ]
    defined = [gradient for gradient in each if gradient is not None and not np.isnan(gradient).any()]
    return np.mean(defined, axis=0) if defined else None


def _at_prevalence(measure: Measure, sample: Sample, settings: dict[str, Any]) -> FloatArray | None:
    """The gradient on the reweighted rows, less its mean in each class, whose share is fixed."""
    settings, as_sampled = dict(settings), measure.definition.as_sampled
    assert as_sampled is not None
    is_positive = sample.truth == (sample.classes.positive if isinstance(sample, LabelSample) else 1)
    weights = reweighted(sample.weights, is_positive, settings.pop("prevalence"))
    if np.isnan(weights).any():
        return weights
    if (gradient := _gradient(Measure(as_sampled), sample.weighted(weights), settings)) is None:
        return None
    means = sum_by(is_positive.astype(np.intp), weights * gradient, 2) / sum_by(is_positive.astype(np.intp), weights, 2)
    return (gradient - means[is_positive.astype(np.intp)]) * weights / np.where(sample.weights > 0, sample.weights, 1)


def _gradient(measure: Measure, sample: Sample, settings: dict[str, Any]) -> FloatArray | None:
    """The derivative by each row's weight: from the measure's formula for it, or else by finite differences."""
    definition = measure.definition
    known_outcomes = sample.with_known_outcomes()

    def formula(summary: Any) -> FloatArray:
        return definition.formula(summary, **settings)

    if isinstance(sample, ColumnSample):
        return _of_columns(measure, sample)
    if definition.as_sampled is not None:
        gradient = _at_prevalence(measure, known_outcomes, settings)
        return None if gradient is None else sample.through_censoring(gradient)
    gradient = (
        None if definition.derivative.gradient is None else definition.derivative.gradient(known_outcomes, **settings)
    )
    if gradient is None and isinstance(known_outcomes, LabelSample):
        gradient = _of_cells(
            formula, known_outcomes, definition.derivative.by_cell and any(v is not None for v in settings.values())
        )
    if gradient is not None:
        return sample.through_censoring(gradient)
    rows = sample.summary.summary if isinstance(sample.summary, Incomplete) else sample.summary
    return _of_sums(formula, rows, sample) if isinstance(rows, Rows) else None


def influence(measure: Measure, sample: Sample) -> FloatArray | None:
    """How far each row moves the measure. These add up to 0, and their squares to its variance.

    None if the measure has no derivative.
    """
    if not measure.definition.derivative.smooth:
        return None
    with Causes(fill=measure.fill):
        gradient = _gradient(measure, sample, measure.settings)
    if gradient is None:
        return None
    return sample.weights * (gradient - sample.weights @ gradient / (sample.weights.sum() or np.nan))
