"""Intervals from the gamma distribution: for a mean loss, and for a count over its expected value."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import gammaincinv

from ..._samples._samples import ClassSample
from ..._utils._typing import FloatArray
from .._constants import ROWS_FOR_A_TAIL
from .._method import Method, Methods
from .._results import critical_value
from .._units import Units
from ..variance._variance import Variance
from ._interval import Bounds, Interval

_LARGEST_LOG_LOSS = -math.log(0.01)  # it has no largest value, so allow for an outcome that was given 1%

LOG_T_BOUNDS = Method(
    "log_t_bounds", "interval", "On the log scale, the bounds are then moved out as Student's t requires."
)


def _gamma_quantile(mean: float, variance: float, probability: float) -> float:
    """A quantile of the gamma distribution that has this mean and variance."""
    if variance <= 1e-20 * mean**2:
        return mean
    return float(gammaincinv(mean**2 / variance, probability)) * variance / mean


def _losses(units: Units) -> FloatArray:
    """Each row's loss; with several columns, its mean over those that have one. 0 for a row without weight."""
    rows, loss, settings = units.rows, units.measure.structure.loss, units.measure.settings
    assert loss is not None
    counts = rows.weights > 0
    if not hasattr(rows, "columns"):
        return np.where(counts, loss(rows.truth, rows.prediction, **settings, **rows.row_options), 0.0)
    columns = [loss(column.truth, column.prediction, **settings) for column in rows.columns]
    defined = [column for column in columns if np.isfinite(column[counts]).all()]
    return np.where(counts, np.mean(defined or columns, axis=0), 0.0)


def _loss_of_a_confident_miss(units: Units) -> float:
    """The loss that the surest predicted probability would have had, had it been wrong."""
    proba, loss = units.rows.prediction, units.measure.structure.loss
    assert loss is not None
    least_likely = proba < 0.5 if proba.ndim == 1 else proba.argmin(axis=1)
    return min(float(loss(least_likely, proba).max()), _LARGEST_LOG_LOSS)


class Gamma(Interval):
    method = Method(
        "gamma",
        "interval",
        "The interval is our own: quantiles of a gamma distribution with the mean loss and its variance, where the "
        "upper bound allows for half of one large loss that the sample may lack.",
    )
    has_formula = needs_two_rows = True

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        return *super().methods(estimate, variance, units), *([LOG_T_BOUNDS] * (variance.design_df < math.inf))

    def for_few_terms(self, variance: Variance, level: float) -> float:
        """They move the bounds by Student's t. As a design effect, they would also swell the unseen loss."""
        return 1.0

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        of_gamma = self._of_gamma(estimate, variance, units, level)
        if variance.design_df == math.inf or not estimate > 0:
            return of_gamma
        t, z, spread = (
            critical_value(level, variance.design_df),
            critical_value(level),
            variance.standard_error / estimate,
        )
        low, high = (
            min(of_gamma.low, estimate * math.exp(-t * spread)),
            of_gamma.high * math.exp(min((t - z) * spread, 50)),
        )
        return replace(of_gamma, low=low, high=high)

    def _of_gamma(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        definition = units.measure.definition
        n_rows = units.n_rows
        of_probabilities = isinstance(units.rows, ClassSample)
        losses, shares = _losses(units), units.rows.weights / units.rows.weights.sum()
        mean = float(shares @ losses)
        largest = max(float(losses.max()), _loss_of_a_confident_miss(units) if of_probabilities else 0.0)
        if largest == 0:
            return Bounds(0.0, 0.0, 0.0)
        # The estimate is scale × mean ** power. The scale is not 1 for a sum, or for a mean over folds.
        scale = estimate / mean**definition.structure.power if mean else 1.0
        slope = scale * definition.structure.power * mean ** (definition.structure.power - 1) if mean else 1.0
        independent = float(shares @ np.square(losses - mean)) / max(n_rows - 1, 1)
        effect = self.design_effect(variance, independent * slope**2, n_rows * mean / largest, units, level)
        tail_factor = 1 if of_probabilities else 1 + min(ROWS_FOR_A_TAIL / n_rows, 1) ** 0.5
        unseen_loss = largest * max(effect, tail_factor) / n_rows
        of_mean, tail = independent * effect, (1 - level) / 2
        low = _gamma_quantile(mean, of_mean, tail) * (1 - min(effect / n_rows, 1))
        high = _gamma_quantile(mean + unseen_loss / 2, of_mean + unseen_loss**2 / 2, 1 - tail)
        is_bounded_loss_of_risks = definition.range[1] < math.inf and not definition.needs.is_in_target_units
        if is_bounded_loss_of_risks and units.rows.prediction.ndim == 1:
            high = min(high, 1.0)
        return Bounds(
            scale * low**definition.structure.power,
            scale * high**definition.structure.power,
            slope * math.sqrt(of_mean),
        )


class Poisson(Interval):
    method = Method(
        "poisson",
        "interval",
        "The interval is Jeffreys' for a Poisson count: quantiles of a gamma distribution whose shape is the observed "
        "count plus a half, divided by the expected count.",
    )
    needs_two_rows = True
    trusts_variance = True  # each row has at most one event, so the count varies less than Poisson's

    def fits(self, units: Units) -> bool:
        return isinstance(units.rows, ClassSample)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        expected = expected_events(units)
        expected /= self.design_effect(variance, estimate / expected, estimate * expected, units, level)
        tail = (1 - level) / 2
        low, high = gammaincinv(estimate * expected + 0.5, [tail, 1 - tail]) / expected
        return Bounds(float(low) if estimate else 0.0, float(high), math.sqrt(estimate / expected))


def expected_events(units: Units) -> float:
    """The sum of the predicted risks, in effective rows."""
    return float(units.sample.weights @ units.sample.prediction) * units.rows_per_weight()
