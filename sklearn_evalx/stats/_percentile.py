"""The textbook bootstrap intervals."""

import math

import numpy as np

from ._evidence import Evidence
from ._method import Bounds, IntervalMethod
from ._resampling import bca, percentile


class Percentile(IntervalMethod):
    name, description, source, offered = "percentile", "percentile bootstrap", "Efron and Tibshirani, 1993", True

    def _from(self, evidence: Evidence, estimate: float, draws: np.ndarray, level: float) -> tuple[float, float]:
        return percentile(draws, level)

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        draws = evidence.draws[~np.isnan(evidence.draws)]
        if len(draws) < 2:
            return math.nan, math.nan, math.nan
        return *self._from(evidence, estimate, draws, level), float(draws.std(ddof=1))


class Bca(Percentile):
    name, description = "bca", "bias-corrected and accelerated bootstrap"

    def _from(self, evidence: Evidence, estimate: float, draws: np.ndarray, level: float) -> tuple[float, float]:
        return bca(estimate, draws, evidence.resampler().jackknife(evidence.values, evidence.seed), level)
