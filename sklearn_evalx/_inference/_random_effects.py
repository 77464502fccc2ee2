"""Random-effects pooling of sites or studies."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq

from .._utils._typing import FloatArray
from ._method import Method, Methods, cited
from ._results import critical_value

REML_HARTUNG_KNAPP = Method(
    "reml_truncated_hartung_knapp",
    "other",
    "The sites are pooled by a normal random-effects model, with τ² by REML. The mean has the modified Hartung-Knapp "
    "interval, which is never narrower than the usual one ({}). The interval for the next site is the mean ± t × "
    "√(its variance + τ²). Both have k − 1 degrees of freedom for k sites.",
    cited("roever_2015"),
)
I_SQUARED = Method(
    "i_squared", "other", "I² is τ² over the sum of τ² and a site's typical variance ({}).", cited("higgins_2002")
)


@dataclass(frozen=True, eq=False)
class RandomEffects:
    """The pooled mean with its confidence bounds, and the prediction bounds for the next site.

    They and `tau2`, the variance between sites, are on the scale on which the sites were pooled.
    """

    mean: float
    low: float
    high: float
    next_low: float
    next_high: float
    tau2: float
    i2: float
    weights: FloatArray  # of the sites; they add up to 1
    methods: Methods


def _reml(values: FloatArray, variances: FloatArray) -> float:
    """The REML estimate of τ². The likelihood can have two peaks, so all local maxima and 0 are compared."""

    def weights_and_squares(tau2: float) -> tuple[FloatArray, FloatArray]:
        w = 1 / (variances + tau2)
        return w, np.square(values - w @ values / w.sum())

    def slope(tau2: float) -> float:
        w, squares = weights_and_squares(tau2)
        return float(w**2 @ squares - w.sum() + w @ w / w.sum())

    def likelihood(tau2: float) -> float:
        w, squares = weights_and_squares(tau2)
        return float(np.log(w).sum() - math.log(w.sum()) - w @ squares)

    grid = np.append(0, np.geomspace(variances.min() * 1e-6, 10 * (np.ptp(values) ** 2 + variances.max()), 200))
    slopes = np.array([slope(tau2) for tau2 in grid])
    turns = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
    return max([0.0, *(brentq(slope, grid[i], grid[i + 1], xtol=1e-14 * grid[i + 1]) for i in turns)], key=likelihood)


def i_squared(tau2: float, variances: FloatArray) -> float:
    """τ² over the sum of τ² and a site's typical sampling variance."""
    precision = 1 / variances
    typical = (len(variances) - 1) * precision.sum() / (precision.sum() ** 2 - precision @ precision)
    return float(tau2 / (tau2 + typical))


def hartung_knapp(values: FloatArray, variances: FloatArray, level: float) -> RandomEffects:
    """Pool the sites' `values`, given their sampling `variances`, with the modified Hartung-Knapp interval."""
    tau2, df = _reml(values, variances), len(values) - 1
    weights = 1 / (variances + tau2)
    mean = float(weights @ values / weights.sum())
    variance = max(float(weights @ np.square(values - mean)) / df, 1) / float(weights.sum())
    margin = critical_value(level, df) * math.sqrt(variance)
    next_margin = critical_value(level, df) * math.sqrt(variance + tau2)
    return RandomEffects(
        mean,
        mean - margin,
        mean + margin,
        mean - next_margin,
        mean + next_margin,
        tau2,
        i_squared(tau2, variances),
        weights / weights.sum(),
        (REML_HARTUNG_KNAPP, I_SQUARED),
    )
