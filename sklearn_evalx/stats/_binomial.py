"""Intervals for a proportion `p` of `n` trials. An effective `n` need not be whole."""

import math

from scipy.special import betaincinv, gammaincinv

from ._results import critical_value


def wilson(p: float, n: float, level: float) -> tuple[float, float]:
    shift = critical_value(level) ** 2 / n
    centre, margin = p + shift / 2, math.sqrt(shift * (p * (1 - p) + shift / 4))
    return (centre - margin) / (1 + shift) if p > 0 else 0.0, (centre + margin) / (1 + shift) if p < 1 else 1.0


def modified_wilson(p: float, n: float, level: float) -> tuple[float, float]:
    """Wilson's bounds fall short a few counts from 0 or n. There, Brown, Cai and DasGupta use Poisson bounds."""
    low, high = wilson(p, n, level)
    few = 2.5 if n <= 50 else 3.5
    if 0 < p * n < few:
        low = min(low, float(gammaincinv(p * n, 1 - level)) / n)
    if 0 < (1 - p) * n < few:
        high = max(high, 1 - float(gammaincinv((1 - p) * n, 1 - level)) / n)
    return low, high


def clopper_pearson(p: float, n: float, level: float) -> tuple[float, float]:
    k, tail = p * n, (1 - level) / 2
    low = float(betaincinv(k, n - k + 1, tail)) if p > 0 else 0.0
    return low, float(betaincinv(k + 1, n - k, 1 - tail)) if p < 1 else 1.0
