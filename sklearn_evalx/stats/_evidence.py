"""How much a sample says about a measure, once groups, weights, censoring and repeats are allowed for."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._measures._influence import influence
from .._measures._quantity import Quantity
from .._samples._censoring import FollowedSample
from .._samples._samples import BINARY, ClassSample, LabelSample, Sample
from .._samples._summaries import Confusion
from .._typing import FloatArray, IntArray
from ._resampling import Resampler
from ._results import critical_value

# With few errors the data cannot show their own variance. What the design alone implies counts as this many errors.
_CAUTION = 1.0
_MOST_RESAMPLED = 5000  # rows; beyond them, the influence function gives a bootstrap's variance in one pass
_EACH_CELL = Confusion(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.eye(4), BINARY)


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
    inflation: float = 1.0  # the factor by which the design alone says that refitting raises the variance
    fold_variance: float | None = None  # a least variance, from a few splits
    known_variance: float | None = None  # from cross-validation; it replaces what the rows alone would give
    known_df: float = math.inf  # of that variance
    seed: int = 0
    n_resamples: int = 2000
    n_for_variance: int = 2000  # a variance needs fewer draws than a quantile

    @cached_property
    def kept(self) -> dict[str, Any]:
        """For a method's own intermediate results."""
        return {}

    @property
    def rows(self) -> Any:
        """The sample with censoring turned into weights."""
        return self.sample.settled()

    @property
    def censored(self) -> bool:
        return isinstance(self.sample, FollowedSample)

    @cached_property
    def fraction(self) -> tuple[FloatArray, FloatArray] | None:
        return self._fraction(self.rows.summary) if isinstance(self.rows, LabelSample) else None

    def _fraction(self, summary: Any) -> Any:
        fraction = self.quantity.measure.fraction
        return None if fraction is None else fraction(summary, **self.quantity.settings)

    @cached_property
    def _limiting(self) -> Any:
        """The rows that limit the precision: a proportion's trials, the rarest class, or all."""
        rows = self.rows
        if self.quantity.measure.row_mean:
            return slice(None)
        if self.fraction is None:
            return rows.rarest()
        is_trial, positive = self._fraction(_EACH_CELL)[1] > 0, rows.classes.positive
        return is_trial[2 * (rows.truth == positive) + (rows.prediction == positive)]

    def worth(self, rows: Any = slice(None)) -> float:
        """The number of independent rows that a unit of these rows' weight is worth, by Kish's formula."""
        whole = self.row_weight
        if self.rows is not self.sample:
            factor = self.rows.weights / np.where(self.sample.weights > 0, self.sample.weights, 1)
            whole = factor if whole is None else whole * factor
        if whole is None:
            return 1.0
        weights = self.rows.weights[rows]
        return float(weights.sum() / (weights @ whole[rows] or 1))

    @cached_property
    def per_weight(self) -> float:
        return self.worth(self._limiting)

    @cached_property
    def n_rows(self) -> float:
        if self.rows.weight is None and isinstance(self._limiting, np.ndarray):
            return float(np.count_nonzero(self._limiting))
        return float(self.rows.weights[self._limiting].sum()) * self.per_weight

    @cached_property
    def n_units(self) -> float:
        if not self.grouped or self.units is None:
            return self.n_rows
        sizes = np.bincount(self.units[self._limiting], self.rows.weights[self._limiting])
        return float(sizes.sum() ** 2 / (sizes @ sizes or 1))

    @property
    def df(self) -> float:
        return max(self.n_units - 1, 1)

    def resampler(self, *others: Sample) -> Resampler:
        stratify = self.quantity.measure.within_class and isinstance(self.sample, ClassSample)
        return Resampler([self.sample, *others], self.units, stratify)

    def values(self, summary: Any) -> FloatArray:
        return self.quantity.quietly(summary)[0]

    @cached_property
    def draws(self) -> FloatArray:
        return self.resampler().bootstrap(self.values, self.n_for_variance, self.seed)

    @property
    def n_undefined(self) -> int:
        """Among the draws, if any were needed."""
        return int(np.isnan(vars(self).get("draws", 0.0)).sum())

    def by_unit(self, sample: Sample) -> FloatArray | None:
        """The influence of each independent unit."""
        each = influence(self.quantity, sample)
        return each if each is None or self.units is None else np.bincount(self.units, each).astype(float)

    @property
    def prefers_influence(self) -> bool:
        return self.censored or self.quantity.measure.slow or len(self.sample) > _MOST_RESAMPLED

    def variance_of(self, draws: FloatArray) -> float:
        return bootstrap_variance(draws, self.df, self.inflation)

    def observed_variance(self, always: bool = False) -> float:
        """Where a formula covers independent rows, they need none unless it is `always` wanted."""
        if self.known_variance is not None:
            return self.known_variance
        least = self.fold_variance or 0.0
        if not (always or self.grouped or self.censored or self.row_weight is not None):
            return least
        if self.prefers_influence and (each := self.by_unit(self.sample)) is not None:
            return float(np.fmax(each @ each * (1 + 1 / self.df) * self.inflation, least))
        return float(np.fmax(self.variance_of(self.draws), least))

    @property
    def trusts_variance(self) -> bool:
        """Averaging over repeats, and estimating the censoring, can make the variance less than a formula's."""
        return self.known_variance is not None or self.censored

    def design_effect(
        self, observed: float, independent: float, n_errors: float, level: float, trusted: bool = False
    ) -> float:
        """The factor on the variance of independent rows (Korn and Graubard, 1998)."""
        ratio = observed / independent if independent > 0 and observed > 0 else 0.0
        trusted = trusted or self.trusts_variance
        if not (self.grouped or trusted):
            return max(ratio, self.inflation)
        worst, widened = self.inflation, ratio
        if self.grouped:
            worst *= max(self.n_rows / self.n_units, 1) if self.n_units else 1
            widened *= (critical_value(level, self.df) / critical_value(level)) ** 2
        ratio = min((n_errors * widened + _CAUTION * worst) / (n_errors + _CAUTION), max(worst, ratio))
        return ratio if trusted and observed > 0 else max(ratio, self.inflation)
