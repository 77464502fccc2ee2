"""Random-effects pooling for measures near the end of their range, where a site's variance depends on its estimate.

The posterior of the mean μ and the standard deviation τ between sites is worked out on a grid.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.optimize import brentq
from scipy.special import expit, log_expit, logit, logsumexp, ndtr

from .._utils._typing import FloatArray
from ._constants import SITE_PRIOR_SCALE
from ._method import Method, cited
from ._random_effects import I_SQUARED, RandomEffects, i_squared
from ._results import critical_value
from .intervals._binomial import wilson

BINOMIAL_SITES = Method(
    "binomial_random_intercept",
    "other",
    "The sites are pooled by a binomial model with a normal random intercept ({}), on counts that are divided by each "
    "site's design effect. The Bayesian fit is our own choice, with Jeffreys' prior on the mean proportion and a "
    f"half-normal({SITE_PRIOR_SCALE:g}) on τ. The mean is the posterior median, and both intervals are posterior "
    "quantiles.",
    cited("stijnen_2010"),
)
SITES_BY_SIZE = Method(
    "common_variance",
    "other",
    "The sites are pooled by a normal random-effects model of our own, in which a site's sampling variance depends on "
    "its size alone, with one factor for all sites that is averaged from their own variances. With the measure's range "
    "taken as 0 to 1, the mean has a flat prior, and τ a half-normal one whose scale is the larger of the sites' "
    "standard deviation and A(1 − A), for their mean A weighted by size. Each bound is the "
    "further of the posterior quantile and of the Wilson bound that has the same standard error.",
)
_N_MEANS, _N_TAUS = 121, 40
_NODES, _NODE_WEIGHTS = hermegauss(5)


def _stretched(reach: float, step: float, n_points: int) -> FloatArray:
    """Points from 0 to `reach`, which are densest within `step` of 0."""
    return step * np.sinh(np.linspace(0, math.asinh(reach / step), n_points))


@dataclass(frozen=True, eq=False)
class _Grid:
    """Cells of μ (rows) and τ (columns), by their edges."""

    mean_edges: FloatArray
    tau_edges: FloatArray

    @classmethod
    def around(cls, centre: float, error: float, tau_scale: float) -> "_Grid":
        """A grid that is finest near μ = `centre` and τ = 0. `error` is a rough standard error of μ."""
        side = _stretched(25 * max(tau_scale, error), error, _N_MEANS // 2 + 1)
        return cls(
            centre + np.append(-side[:0:-1], side), _stretched(5 * tau_scale, min(error, tau_scale), _N_TAUS + 1)
        )

    @property
    def means(self) -> FloatArray:
        return ((self.mean_edges[1:] + self.mean_edges[:-1]) / 2)[:, None]

    @property
    def taus(self) -> FloatArray:
        return ((self.tau_edges[1:] + self.tau_edges[:-1]) / 2)[None]


class _Posterior:
    """The posterior mass of each cell of the grid.

    `log_density` is the log likelihood plus the log prior of μ. The half-normal prior of τ is added here.
    """

    def __init__(self, grid: _Grid, log_density: FloatArray, tau_scale: float) -> None:
        log_density = log_density - np.square(grid.taus / tau_scale) / 2
        mass = np.exp(log_density - log_density.max()) * np.outer(np.diff(grid.mean_edges), np.diff(grid.tau_edges))
        self.grid, self.mass = grid, mass / mass.sum()

    def mean_quantile(self, probability: float) -> float:
        return float(np.interp(probability, np.append(0, self.mass.sum(axis=1).cumsum()), self.grid.mean_edges))

    def next_site_quantile(self, probability: float) -> float:
        """A quantile of the posterior predictive distribution of a new site's true value."""

        def excess(value: float) -> float:
            return float((self.mass * ndtr((value - self.grid.means) / self.grid.taus)).sum()) - probability

        reach = 10 * self.grid.tau_edges[-1]
        return float(brentq(excess, self.grid.mean_edges[0] - reach, self.grid.mean_edges[-1] + reach))

    def effects(self, variances: FloatArray, method: Method, level: float) -> RandomEffects:
        """The posterior medians and intervals. The sites' `variances` serve only for I² and the weights."""
        tau2 = float(np.interp(0.5, np.append(0, self.mass.sum(axis=0).cumsum()), self.grid.tau_edges)) ** 2
        tail, weights = (1 - level) / 2, 1 / (variances + tau2)
        low, high = self.mean_quantile(tail), self.mean_quantile(1 - tail)
        return RandomEffects(
            mean=self.mean_quantile(0.5),
            low=low,
            high=high,
            next_low=min(self.next_site_quantile(tail), low),
            next_high=max(self.next_site_quantile(1 - tail), high),
            tau2=tau2,
            i2=i_squared(tau2, variances),
            weights=weights / weights.sum(),
            methods=(method, I_SQUARED),
        )


def _binomial_log_likelihood(successes: float, trials: float, grid: _Grid) -> FloatArray:
    """One site's log likelihood in each cell of the grid, up to a constant.

    The site's own logit is integrated out, by Gauss-Hermite quadrature around its mode.
    """
    precision, observed = 1 / np.square(grid.taus), float(logit((successes + 0.5) / (trials + 1)))
    information = trials * expit(observed) * expit(-observed)
    mode = (information * observed + precision * grid.means) / (information + precision)
    for _ in range(12):  # Newton's method, in steps that cannot overshoot far
        p = expit(mode)
        curvature = trials * p * (1 - p) + precision
        step = (successes - trials * p - precision * (mode - grid.means)) / curvature
        mode = mode + step / (1 + np.abs(step) / 3)
    logits = mode + _NODES[:, None, None] / np.sqrt(curvature)
    log_joint = (
        trials * log_expit(logits) - (trials - successes) * logits - precision * np.square(logits - grid.means) / 2
    )
    log_weights = (np.log(_NODE_WEIGHTS) + np.square(_NODES) / 2)[:, None, None]
    return logsumexp(log_joint + log_weights, axis=0) + np.log(precision / curvature) / 2


def pool_proportions(successes: FloatArray, trials: FloatArray, level: float) -> RandomEffects:
    """Pool the sites' proportions by a binomial model. The result is on the logit scale; counts need not be whole."""
    overall = (successes.sum() + 0.5) / (trials.sum() + 1)
    variances = 1 / (trials * overall * (1 - overall))
    logits = logit((successes + overall) / (trials + 1))
    weights = 1 / (variances + logits.var())
    grid = _Grid.around(float(weights @ logits / weights.sum()), min(weights.sum() ** -0.5, 1.0), SITE_PRIOR_SCALE)
    jeffreys = (log_expit(grid.means) + log_expit(-grid.means)) / 2
    log_density = jeffreys + sum(_binomial_log_likelihood(*site, grid) for site in zip(successes, trials, strict=True))
    return _Posterior(grid, log_density, SITE_PRIOR_SCALE).effects(variances, BINOMIAL_SITES, level)


def _with_wilson_bounds(mean: float, low: float, high: float, level: float) -> tuple[float, float]:
    """The bounds, widened to those of the Wilson interval with the same standard error and kept within 0 to 1.

    A symmetric interval is too short on the side away from the end of the range.
    """
    error = (high - low) / 2 / critical_value(level)
    wilson_low, wilson_high = wilson(mean, mean * (1 - mean) / error**2, level)
    return max(min(low, wilson_low), 0.0), min(max(high, wilson_high), 1.0)


def pool_by_size(values: FloatArray, variances: FloatArray, sizes: FloatArray, level: float) -> RandomEffects:
    """Pool the sites' values, which lie from 0 to 1, by a normal random-effects model.

    A site's variance is taken to be c / its size, with c averaged from all the sites' `variances`.
    """
    # Half a row at the other end of the range keeps c above 0 where every site is perfect.
    inside = float(np.clip(values @ sizes / sizes.sum(), 0.5 / (sizes.sum() + 1), 1 - 0.5 / (sizes.sum() + 1)))
    variances = max(float(np.average(variances * sizes, weights=sizes)), 0.25 / (sizes.sum() + 1)) / sizes
    weights = 1 / (variances + values.var())
    tau_scale = max(inside * (1 - inside), float(values.std()))
    grid = _Grid.around(float(weights @ values / weights.sum()), weights.sum() ** -0.5, tau_scale)
    log_density = np.zeros((len(grid.means), _N_TAUS))
    for value, variance in zip(values, variances, strict=True):
        total = variance + np.square(grid.taus)
        log_density -= (np.log(total) + np.square(value - grid.means) / total) / 2
    effects = _Posterior(grid, log_density, tau_scale).effects(variances, SITES_BY_SIZE, level)
    low, high = _with_wilson_bounds(inside, effects.low, effects.high, level)
    next_low, next_high = _with_wilson_bounds(inside, effects.next_low, effects.next_high, level)
    mean = float(np.clip(effects.mean, values.min(), values.max()))
    return replace(effects, mean=mean, low=low, high=high, next_low=next_low, next_high=next_high)
