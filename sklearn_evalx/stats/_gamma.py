"""An interval for a mean loss."""

import math

import numpy as np
from scipy.special import gammaincinv

from .._samples._samples import ClassSample
from ._evidence import Evidence
from ._method import Bounds, IntervalMethod

_SURPRISE = -math.log(0.01)  # the log loss has no largest value; allow for an outcome that was given 1%
_ROWS_FOR_A_TAIL = 50  # fewer rows show less of a long tail of errors; set by the coverage study


def _gamma_quantile(mean: float, variance: float, probability: float) -> float:
    if variance <= 1e-20 * mean**2:
        return mean
    return float(gammaincinv(mean**2 / variance, probability)) * variance / mean


class Gamma(IntervalMethod):
    """Losses are skewed, and the sample may lack a large one: the upper bound makes room for half of one more."""

    name, description, source, needs_two_rows = "gamma", "gamma interval for a mean loss", "Fay and Feuer, 1997", True

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        e, rows, measure = evidence, evidence.rows, evidence.quantity.measure
        assert measure.loss is not None
        share, bounded = rows.weights / rows.weights.sum(), isinstance(rows, ClassSample)
        if getattr(rows, "names", None):  # a row's loss is the mean over the columns that have a value
            each = [measure.loss(c.truth, c.prediction, **e.quantity.settings) for c in rows.columns]
            losses = np.mean([own for own in each if np.isfinite(own[share > 0]).all()] or each, axis=0)
        else:
            losses = measure.loss(rows.truth, rows.prediction, **e.quantity.settings)
        losses = np.where(share > 0, losses, 0.0)
        mean, largest = float(share @ losses), float(losses.max())
        if bounded:  # the surest prediction could have been wrong
            proba = rows.prediction
            least_likely = proba < 0.5 if proba.ndim == 1 else proba.argmin(axis=1)
            largest = max(largest, min(float(measure.loss(least_likely, proba).max()), _SURPRISE))
        if largest == 0:
            return 0.0, 0.0, 0.0
        scale = estimate / mean**measure.power if mean else 1.0  # for a sum, or a mean over folds
        slope = scale * measure.power * mean ** (measure.power - 1) if mean else 1.0
        independent = float(share @ np.square(losses - mean)) / max(e.n_rows - 1, 1)
        effect = e.design_effect(e.observed_variance() / slope**2, independent, e.n_rows * mean / largest, level)
        unseen = 1 if bounded else 1 + min(_ROWS_FOR_A_TAIL / e.n_rows, 1) ** 0.5
        variance, extra = independent * effect, largest * max(effect, unseen) / e.n_rows
        tail = (1 - level) / 2
        low = _gamma_quantile(mean, variance, tail) * (1 - min(effect / e.n_rows, 1))
        high = _gamma_quantile(mean + extra / 2, variance + extra**2 / 2, 1 - tail)
        if measure.range[1] < math.inf and rows.prediction.ndim == 1:
            high = min(high, 1.0)
        return scale * low**measure.power, scale * high**measure.power, slope * math.sqrt(variance)


class CountRatio(IntervalMethod):
    """Jeffreys' interval for a Poisson count, on as many events as the variance implies. It holds with none, too."""

    name, description, source, needs_two_rows = "poisson", "Poisson interval", "Fay and Feuer, 1997", True

    def obstacle(self, evidence: Evidence) -> str | None:
        return None if isinstance(evidence.rows, ClassSample) else "it is for one event"

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        e, tail = evidence, (1 - level) / 2
        expected = float(e.sample.weights @ e.sample.prediction) * e.worth()
        error, count = math.sqrt(e.observed_variance(always=True)), estimate * expected
        scale = expected / e.design_effect(error**2, estimate / expected, count, level, trusted=True)
        low, high = gammaincinv(estimate * scale + 0.5, [tail, 1 - tail]) / scale
        return float(low) if estimate else 0.0, float(high), math.sqrt(estimate / scale)
