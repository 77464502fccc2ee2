"""Intervals for a proportion `p` of `n` trials. An effective `n` need not be whole."""

import math

import numpy as np
from scipy.special import betaincinv, gammaincinv

from .._samples._samples import ClassScoreSample
from ._evidence import Evidence
from ._method import Bounds, IntervalMethod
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


def _score_interval(evidence: Evidence, p: float, n: float, variance: float, level: float) -> Bounds:
    spread = p * (1 - p)
    n /= evidence.design_effect(variance, spread / n, spread * n, level)
    return *modified_wilson(p, n, level), math.sqrt(spread / n)


def effective_rows(evidence: Evidence) -> float:
    """A mean over classes rests on all of them: on their number times the harmonic mean of their sizes."""
    if not isinstance(evidence.rows, ClassScoreSample) or evidence.quantity.measure.row_mean:
        return evidence.n_rows
    sizes = evidence.rows.summary.actual
    return float(np.count_nonzero(sizes) ** 2 / (1 / sizes[sizes > 0]).sum()) * evidence.per_weight


class ModifiedWilson(IntervalMethod):
    name, source = "modified_wilson", "Brown, Cai and DasGupta, 2001"
    description = "Wilson's score interval with exact bounds near 0 and 1"

    def obstacle(self, evidence: Evidence) -> str | None:
        return None if evidence.fraction is not None and evidence.fraction[1] > 0 else "it is no count out of a count"

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        return _score_interval(evidence, estimate, evidence.n_rows, evidence.observed_variance(), level)


class ScaledWilson(IntervalMethod):
    """For any measure with two ends, as if it were a proportion of the rows that limit its precision."""

    name, source = "scaled_wilson", "Brown, Cai and DasGupta, 2001"
    description = "score interval on an effective number of events"

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        (low, high), settings = evidence.quantity.measure.range, evidence.quantity.settings
        span = (high if settings.get("standardize", True) else settings["max_fpr"]) - low
        variance = evidence.observed_variance(always=evidence.fold_variance is None) / span**2
        bounds = _score_interval(evidence, min((estimate - low) / span, 1), effective_rows(evidence), variance, level)
        return low + span * bounds[0], low + span * bounds[1], span * bounds[2]


def needs_plain_rows(evidence: Evidence) -> str | None:
    if evidence.grouped or evidence.row_weight is not None or evidence.censored:
        return "assumes independent rows of equal weight, so it takes neither groups nor sample_weight, nor censoring"
    return None


class Wilson(IntervalMethod):
    name, description, source, offered = "wilson", "Wilson's score interval", "Wilson, 1927", True
    interval = staticmethod(wilson)

    def obstacle(self, evidence: Evidence) -> str | None:
        other = f"is for a count out of a count, and {evidence.quantity.name} is not one"
        return needs_plain_rows(evidence) or (other if evidence.fraction is None else None)

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        if not (trials := evidence.n_rows):
            return math.nan, math.nan, math.nan
        return *self.interval(estimate, trials, level), math.sqrt(estimate * (1 - estimate) / trials)


class ClopperPearson(Wilson):
    name, description, source = "clopper_pearson", "exact binomial interval", "Clopper and Pearson, 1934"
    interval = staticmethod(clopper_pearson)
