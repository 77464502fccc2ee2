"""The default intervals, one for each kind of measure. `benchmarks/coverage.py` is their evidence.

Each starts from an interval for independent rows that stays honest when the sample shows no errors at all, and
divides the number of rows by a design effect for groups, weights and refitting.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaincinv

from .._samples._samples import ScoreSample
from .._samples._summaries import Confusion
from ._auc import delong_variance, newcombe, newcombe_variance
from ._binomial import modified_wilson
from ._evidence import Evidence
from ._resampling import percentile
from ._results import Estimate, critical_value

_Bounds = tuple[float, float, float]  # low, high, standard error
NO_SPREAD = "There is no interval: every fold or resample gave the same value, which does not make it certain."


@dataclass
class _Intervals:
    evidence: Evidence
    estimate: float
    level: float
    n_resamples: int
    seed: int
    n_for_variance: int
    n_undefined: int = 0

    def __post_init__(self) -> None:
        self.quantity, self.sample = self.evidence.quantity, self.evidence.sample

    def observed_variance(self, resample: bool = False) -> float:
        """The variance between folds or resamples. Where a formula covers independent rows, they need no resampling."""
        e = self.evidence
        variance = e.fold_variance or 0.0
        if e.grouped or e.row_weight is not None or resample:
            draws = e.resampler().bootstrap(lambda s: self.quantity.quietly(s)[0], self.n_for_variance, self.seed)
            self.n_undefined = int(np.isnan(draws).sum())
            return float(np.fmax(e.variance_of(draws), variance))
        return variance

    def _score_interval(self, p: float, n: float, variance: float) -> _Bounds:
        spread = p * (1 - p)
        n /= self.evidence.design_effect(variance, spread / n, spread * n, self.level)
        return *modified_wilson(p, n, self.level), math.sqrt(spread / n)

    def modified_wilson(self) -> _Bounds:
        assert self.evidence.fraction is not None
        successes, trials = map(float, self.evidence.fraction)
        return self._score_interval(min(successes / trials, 1), self.evidence.n_rows, self.observed_variance())

    def _effective_rows(self) -> float:
        """A mean over classes rests on all of them: on their number times the harmonic mean of their sizes."""
        if isinstance(self.sample, ScoreSample):
            return self.evidence.n_rows
        sizes = self.sample.summary.actual
        return float(np.count_nonzero(sizes) ** 2 / (1 / sizes[sizes > 0]).sum()) * self.evidence.per_weight

    def scaled_wilson(self) -> _Bounds:
        low, high = self.quantity.measure.range
        if not self.quantity.settings.get("standardize", True):
            high = self.quantity.settings["max_fpr"]
        span, variance = high - low, self.observed_variance(resample=self.evidence.fold_variance is None)
        # These measures are too high in small folds, and the pooled value is less so.
        centre = float(self.quantity.quietly(self.sample.summary)[0])
        bounds = self._score_interval(min((centre - low) / span, 1), self._effective_rows(), variance / span**2)
        return low + span * bounds[0], low + span * bounds[1], span * bounds[2]

    def newcombe_delong(self) -> _Bounds:
        e, low = self.evidence, self.quantity.measure.range[0]
        span, ranking, binary = 1 - low, self.sample.summary, isinstance(self.sample, ScoreSample)
        area = (self.estimate - low) / span
        observed = self.observed_variance(resample=not binary and e.fold_variance is None) / span**2
        m = n = self._effective_rows() / 2
        if binary:
            m, n = (float(size) * e.per_weight for size in (ranking.n_positive, ranking.n_negative))
        if binary and e.row_weight is None:
            observed = float(np.fmax(observed, e.inflation * delong_variance(ranking)))
        independent = newcombe_variance(area, m, n)
        scale = e.design_effect(observed, independent, 2 * area * (1 - area) * min(m, n), self.level)
        # Near chance, a few rows cannot show that their class is the more spread out, and refitting matters most.
        scale *= 1 + (4 * area * (1 - area)) ** 2 * (1 / max(min(m, n, e.n_units), 1) + 0.15 * (e.inflation > 1))
        bounds = newcombe(area, m, n, scale, self.level)
        return low + span * bounds[0], low + span * bounds[1], span * math.sqrt(scale * independent)

    def _posterior(self, effect: float) -> np.ndarray:
        """Draws of the measure. Each class has a little prior weight on one right and one wrong cell."""
        c: Confusion = self.sample.summary
        k = len(c.classes)
        used = np.flatnonzero(c.actual + c.predicted) if k > 2 else np.arange(k)
        true, predicted = np.tile(used, 2), np.append(used, np.roll(used, 1))
        prior = np.full(len(true), 1 / len(used))
        if self.quantity.quietly(c)[1].found:  # a class that the estimate leaves out must stay out
            prior *= (c.actual[true] > 0) & (c.predicted[predicted] > 0)
        cells = np.append(c.true_class * k + c.predicted_class, true * k + predicted)
        shape = np.append(c.counts * self.evidence.per_weight / effect, prior)
        cells, merged = np.unique(cells[shape > 0], return_inverse=True)
        shape = np.bincount(merged, shape[shape > 0])
        rng, batch = np.random.default_rng(self.seed), max(1, 2**18 // max(len(cells), k))
        sizes = np.diff([*range(0, self.n_resamples, batch), self.n_resamples])
        tables = (Confusion(*np.divmod(cells, k), rng.standard_gamma(shape, (b, len(shape))), c.classes) for b in sizes)
        draws = np.concatenate([self.quantity.quietly(table)[0] for table in tables])
        return draws[~np.isnan(draws)]

    def dirichlet(self) -> _Bounds:
        e, observed = self.evidence, self.observed_variance()
        draws = self._posterior(e.inflation)
        if observed and len(draws):
            counts = self.sample.summary.one_vs_all
            n_errors = float(min(counts.tp.sum(), counts.fn.sum(), e.n_rows))
            effect = e.design_effect(observed, float(draws.var()) / e.inflation, n_errors, self.level)
        else:
            effect = e.design_effect(0, 0, 0, self.level)
        if effect > e.inflation:
            draws = self._posterior(effect)
        return (*percentile(draws, self.level), float(draws.std())) if len(draws) else (math.nan,) * 3

    def gamma(self) -> _Bounds:
        """Losses are skewed, and the sample may lack a large one: the upper bound makes room for half of one more."""
        e, sample, measure = self.evidence, self.sample, self.quantity.measure
        assert measure.loss is not None
        losses, share = measure.loss(sample.truth, sample.prediction), sample.weights / sample.weights.sum()
        mean = float(share @ losses)
        largest = float(losses[share > 0].max())
        if sample.classes is not None:  # the surest prediction could have been wrong
            proba = sample.prediction
            least_likely = proba < 0.5 if proba.ndim == 1 else proba.argmin(axis=1)
            largest = max(largest, min(float(measure.loss(least_likely, proba).max()), _SURPRISE))
        if largest == 0:
            return 0.0, 0.0, 0.0
        scale = self.estimate / mean if measure.additive else 1.0
        slope = scale * measure.power * mean ** (measure.power - 1) if mean else 1.0
        independent = float(share @ np.square(losses - mean)) / max(e.n_rows - 1, 1)
        effect = e.design_effect(
            self.observed_variance() / slope**2, independent, e.n_rows * mean / largest, self.level
        )
        # Unbounded errors may have a long tail, of which few rows show less.
        unseen = 1 + min(50 / e.n_rows, 1) ** 0.5 if sample.classes is None else 1
        variance, extra = independent * effect, largest * max(effect, unseen) / e.n_rows
        tail = (1 - self.level) / 2
        low = _gamma_quantile(mean, variance, tail) * (1 - min(effect / e.n_rows, 1))
        high = _gamma_quantile(mean + extra / 2, variance + extra**2 / 2, 1 - tail)
        if measure.range[1] < math.inf and sample.prediction.ndim == 1:
            high = min(high, 1.0)
        return scale * low**measure.power, scale * high**measure.power, slope * math.sqrt(variance)

    def t(self) -> _Bounds:
        error = math.sqrt(self.observed_variance(resample=True))
        margin = critical_value(self.level, self.evidence.df) * error
        low, high = self.quantity.measure.range
        # A measure with one finite end, such as a ratio or R², is nearer to normal on the log of its distance from it.
        if math.isinf(low) != math.isinf(high):
            end = high if math.isinf(low) else low
            if distance := self.estimate - end:
                factor = math.exp(min(margin / abs(distance), 50))
                return *sorted([end + distance / factor, end + distance * factor]), error  # type: ignore[return-value]
        return self.estimate - margin, self.estimate + margin, error

    def choose(self) -> Callable[[], _Bounds]:
        measure = self.quantity.measure
        if self.evidence.fraction is not None and self.evidence.fraction[1] > 0:
            return self.modified_wilson
        if measure.needs == "labels":
            return self.dirichlet
        if measure.name in ("roc_auc", "gini"):
            return self.newcombe_delong
        if measure.needs == "scores":
            return self.scaled_wilson
        return self.t if measure.loss is None else self.gamma


_SURPRISE = -math.log(0.01)  # the log loss has no largest value; allow for an outcome that was given 1%


def _gamma_quantile(mean: float, variance: float, probability: float) -> float:
    if variance <= 1e-20 * mean**2:
        return mean
    return float(gammaincinv(mean**2 / variance, probability)) * variance / mean


def default_interval(
    evidence: Evidence, estimate: float, level: float, n_resamples: int, seed: int, n_for_variance: int
) -> Estimate:
    """The interval around `estimate`, in the measure's natural sign. A variance needs fewer draws than a quantile."""
    intervals = _Intervals(evidence, estimate, level, n_resamples, seed, n_for_variance)
    method = intervals.choose()
    result = Estimate(evidence.quantity.name, estimate, math.nan, math.nan, math.nan, method.__name__, level)
    filled = evidence.quantity.fill is not None and np.isnan(_unfilled(evidence))
    if math.isnan(estimate) or filled:
        return result
    if evidence.n_units < 1.5 and (evidence.grouped or method in (intervals.gamma, intervals.t)):
        return replace(result, note=f"There is no interval: it rests on one {'group' if evidence.grouped else 'row'}.")
    low, high, error = method()
    if high - low <= 1e-12 * abs(estimate) and evidence.quantity.measure.needs in ("own", "partition", "labels"):
        return replace(result, note=NO_SPREAD)
    floor, ceiling = evidence.quantity.measure.range
    # np.clip, unlike max and min, keeps a NaN.
    low, high = float(np.clip(low, floor, estimate)), float(np.clip(high, estimate, ceiling))
    return replace(result, low=low, high=high, standard_error=error, n_undefined=intervals.n_undefined)


def _unfilled(evidence: Evidence) -> float:
    """The value without `zero_division`, which stands in for an estimate but gives it no interval."""
    quantity = replace(evidence.quantity, options={**evidence.quantity.options, "zero_division": "warn"})
    return float(quantity.quietly(evidence.sample.summary)[0])


def signed(estimate: Estimate, sign: int) -> Estimate:
    if sign > 0:
        return estimate
    return replace(estimate, estimate=-estimate.estimate, low=-estimate.high, high=-estimate.low)
