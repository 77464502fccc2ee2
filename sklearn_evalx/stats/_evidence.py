"""How much a sample says about a measure, once groups, weights and repeats are allowed for."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._inputs import Classes
from .._measures._quantity import Quantity
from .._samples._samples import Sample
from .._samples._summaries import Confusion
from .._typing import FloatArray, IntArray
from ._resampling import Resampler
from ._results import critical_value

# With few errors the data cannot show how alike a group's rows are. "Wholly alike" then counts as this many errors.
_CAUTION = 1.0


def bootstrap_variance(draws: FloatArray, df: float, inflation: float) -> float:
    """The draws' own variance falls short by (n − 1) / n, and knows nothing of refitting."""
    draws = draws[np.isfinite(draws)]
    return float(draws.var(ddof=1)) * (1 + 1 / df) * inflation if len(draws) > 1 else math.nan


@dataclass(frozen=True, eq=False)
class Evidence:
    """Predictions, and what makes them worth less than as many independent rows."""

    quantity: Quantity
    sample: Sample  # its weights are `row_weight`, divided by how often the row appears
    units: IntArray | None = None  # what a bootstrap draws, if not single entries
    grouped: bool = False
    row_weight: FloatArray | None = None
    inflation: float = 1.0  # the factor by which refitting raises the variance
    fold_variance: float | None = None

    @cached_property
    def fraction(self) -> tuple[FloatArray, FloatArray] | None:
        return self._fraction(self.sample.summary)

    def _fraction(self, summary: Any) -> tuple[FloatArray, FloatArray] | None:
        fraction = self.quantity.measure.fraction
        return None if fraction is None else fraction(summary, **self.quantity.settings)

    @cached_property
    def _telling(self) -> Any:
        """The rows that limit the precision: a proportion's trials, the rarest class, or all."""
        sample = self.sample
        if sample.classes is None or self.quantity.measure.row_mean:
            return slice(None)
        if self.fraction is not None:
            each_cell = Confusion(
                np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.eye(4), Classes((0, 1), 1, None, 2)
            )
            is_trial, positive = self._fraction(each_cell)[1] > 0, sample.classes.positive  # type: ignore[index]
            return is_trial[2 * (sample.truth == positive) + (sample.prediction == positive)]
        sizes = np.bincount(sample.truth, None if self.row_weight is None else self.row_weight > 0)
        return sample.truth == np.where(sizes > 0, sizes, np.inf).argmin()

    @cached_property
    def per_weight(self) -> float:
        """The number of independent rows that a unit of weight is worth, by Kish's formula."""
        if self.row_weight is None:
            return 1.0
        weights = self.sample.weights[self._telling]
        return float(weights.sum() / (weights @ self.row_weight[self._telling] or 1))

    @cached_property
    def n_rows(self) -> float:
        return float(self.sample.weights[self._telling].sum()) * self.per_weight

    @cached_property
    def n_units(self) -> float:
        if not self.grouped or self.units is None:
            return self.n_rows
        sizes = np.bincount(self.units[self._telling], self.sample.weights[self._telling])
        return float(sizes.sum() ** 2 / (sizes @ sizes or 1))

    @property
    def df(self) -> float:
        return max(self.n_units - 1, 1)

    def resampler(self, *others: Sample) -> Resampler:
        return Resampler([self.sample, *others], self.units, self.quantity.measure.within_class)

    def variance_of(self, draws: FloatArray) -> float:
        return bootstrap_variance(draws, self.df, self.inflation)

    def design_effect(self, observed: float, independent: float, n_errors: float, level: float) -> float:
        """The factor on the variance of independent rows. It is never less than the design alone implies."""
        ratio = observed / independent if independent > 0 and observed > 0 else 0.0
        if self.grouped:
            worst = self.inflation * max(self.n_rows / self.n_units, 1) if self.n_units else self.inflation
            widened = ratio * (critical_value(level, self.df) / critical_value(level)) ** 2
            ratio = min((n_errors * widened + _CAUTION * worst) / (n_errors + _CAUTION), max(worst, ratio))
        return max(ratio, self.inflation)
