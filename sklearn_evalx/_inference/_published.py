"""The published methods that a user can name with `method=`. Each is computed as published, or refused."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._samples import Sample
from .._utils._typing import FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ._method import Method, Methods, cited
from ._pooling import MEAN_OF_FOLDS
from ._resampling import EXACT_JACKKNIFE, JACKKNIFE_BLOCKS, bca, percentile
from ._results import Estimate, critical_value, with_notes, without_interval
from ._tests import row_placements
from ._units import ROWS, Units, censoring_methods
from .intervals._binomial import clopper_pearson, wilson
from .intervals._interval import NO_BOUNDS, Bounds
from .intervals._student import smoothing_methods
from .variance._deviations import INFLUENCE
from .variance._test_set import DELONG_VARIANCE, delong_variance, is_binary_auc
from .variance._variance import Variance

NORMAL_INTERVAL = Method(
    "normal", "interval", "The interval is the estimate ± z × its standard error, within the measure's range."
)
BLOCK_JACKKNIFE = Method(
    "block_jackknife",
    "interval",
    f"The acceleration is from leaving out {JACKKNIFE_BLOCKS} random blocks of units in turn, which is our own "
    f"shortcut beyond {EXACT_JACKKNIFE:,} units.",
)
_NEEDS_PLAIN_ROWS = (
    "assumes independent rows of equal weight, so it takes neither groups nor sample_weight, nor censoring"
)


def symmetric_bounds(estimate: float, variance: Variance, limits: tuple[float, float], level: float) -> Bounds:
    """The estimate ± t × its standard error, clipped to `limits`."""
    margin = critical_value(level, variance.df) * variance.standard_error
    low, high = np.clip([estimate - margin, estimate + margin], *limits).tolist()
    return Bounds(low, high, variance.standard_error)


def _binomial(formula: Callable[[float, float, float], tuple[float, float]]) -> Callable[[float, Units, float], Bounds]:
    """Turn a `formula(proportion, trials, level)` into a `bounds` function for `TestSetInterval`."""

    def bounds(estimate: float, units: Units, level: float) -> Bounds:
        if not (trials := units.n_rows):
            return NO_BOUNDS
        return Bounds(*formula(estimate, trials, level), math.sqrt(estimate * (1 - estimate) / trials))

    return bounds


def _delong(estimate: float, units: Units, level: float) -> Bounds:
    low, high = units.measure.definition.range
    variance = (high - low) ** 2 * delong_variance(units.sample.summary)
    if math.isnan(variance):
        _warn("DeLong's variance is undefined: a class has only one row. Use 'auto'.", UndefinedMeasureWarning)
    return symmetric_bounds(estimate, Variance(variance, math.inf, ()), (low, high), level)


def _influence(estimate: float, units: Units, level: float) -> Bounds:
    """The normal interval whose variance is the sum of the units' squared influences, times n / (n − 1)."""
    by_unit = units.influence(units.sample)
    assert by_unit is not None
    n_units = len(by_unit) if units.codes is None else len(np.unique(units.codes))
    variance = float(by_unit @ by_unit) * n_units / max(n_units - 1, 1)
    return symmetric_bounds(estimate, Variance(variance, math.inf, ()), units.measure.definition.range, level)


def _percentile(estimate: float, units: Units, level: float) -> Bounds:
    draws = units.draws[~np.isnan(units.draws)]
    return Bounds(*percentile(draws, level), float(draws.std(ddof=1))) if len(draws) > 1 else NO_BOUNDS


def _bca(estimate: float, units: Units, level: float) -> Bounds:
    if len(draws := units.draws[~np.isnan(units.draws)]) < 2:
        return NO_BOUNDS
    left_out = units.resampler().jackknife(units.values, units.seed)
    return Bounds(*bca(estimate, draws, left_out, level), float(draws.std(ddof=1)))


def _resampling_methods(name: str, units: Units) -> Methods:
    """How a bootstrap interval's resamples were drawn."""
    if name not in ("percentile", "bca"):
        return ()
    resampler = units.resampler()
    within = " within each class" if len(resampler.sizes) > 1 else ""
    drawn = Method("resamples", "variance", f"We drew {units.n_draws:,} bootstrap resamples of the units{within}.")
    return (drawn, BLOCK_JACKKNIFE) if name == "bca" and resampler.n_units > EXACT_JACKKNIFE else (drawn,)


def obstacle_to_proportion(units: Units) -> str | None:
    """Why a binomial method does not fit, as the rest of a sentence that starts with its name. None if it fits."""
    if not units.are_plain_rows:
        return _NEEDS_PLAIN_ROWS
    return f"is for a count out of a count, and {units.measure.name} is not one" if units.fraction is None else None


def obstacle_to_delong(units: Units) -> str | None:
    if not units.are_plain_rows:
        return _NEEDS_PLAIN_ROWS
    other = f"is for roc_auc and gini with two classes, not for this {units.measure.name}"
    return None if is_binary_auc(units) else other


def _obstacle_to_influence(units: Units) -> str | None:
    return f"needs a derivative, which {units.measure.name} lacks" if units.influence(units.sample) is None else None


@dataclass(frozen=True)
class TestSetInterval:
    """A named interval. `bounds` takes (estimate, units, level), and `obstacle` says why it does not fit, if so."""

    methods: Methods
    bounds: Callable[[float, Units, float], Bounds]
    obstacle: Callable[[Units], str | None] = lambda units: None


def _interval(name: str, text: str, work: str) -> Methods:
    return (Method(name, "interval", f"The interval is {text} ({{}}).", cited(work)),)


ON_A_TEST_SET = {
    "wilson": TestSetInterval(
        _interval("wilson", "Wilson's score interval", "wilson_1927"), _binomial(wilson), obstacle_to_proportion
    ),
    "clopper_pearson": TestSetInterval(
        _interval("clopper_pearson", "the exact binomial interval", "clopper_1934"),
        _binomial(clopper_pearson),
        obstacle_to_proportion,
    ),
    "delong": TestSetInterval((DELONG_VARIANCE, NORMAL_INTERVAL), _delong, obstacle_to_delong),
    "influence": TestSetInterval((INFLUENCE, NORMAL_INTERVAL), _influence, _obstacle_to_influence),
    "percentile": TestSetInterval(
        _interval("percentile", "the percentile bootstrap interval", "efron_1993"), _percentile
    ),
    "bca": TestSetInterval(
        _interval("bca", "the bias-corrected and accelerated bootstrap interval", "efron_1987"), _bca
    ),
}


def published_estimate(
    method: str, name: str, value: float, bounds: Bounds, methods: Methods, level: float
) -> Estimate:
    """The Estimate of the measure `name` with these bounds, and with a note if the interval has no width."""
    result = Estimate(name, value, bounds.low, bounds.high, bounds.standard_error, method, level, _methods=methods)
    if result.high - result.low <= 1e-12 * abs(value):
        note = f"method={method!r} sees no variation, as with a perfect score. That is no certainty: use method='auto'."
        return with_notes(replace(result, high=result.low), note)
    return result


def test_set_interval(name: str, value: float, units: Units, level: float) -> Estimate:
    """`value` with the interval `name` of `ON_A_TEST_SET`. The caller has checked that it has no obstacle."""
    if math.isnan(value):
        return without_interval(units.measure.name, value, name, level)
    interval = ON_A_TEST_SET[name]
    of_measure = (*smoothing_methods(units.measure), *censoring_methods(units.measure, units.sample))
    methods = (*of_measure, units.methods[0], *interval.methods, *_resampling_methods(name, units))
    return published_estimate(name, units.measure.name, value, interval.bounds(value, units, level), methods, level)


MEAN_OF_LOSSES = Method("mean_of_losses", "pooling", "The estimate is the mean over all the held-out predictions.")
_NO_REFITTING = (
    "It makes no allowance for refitting. The method is published for one repeat; with several, we take the mean of "
    "their variances, and do not divide it by their number."
)
BAYLE = Method(
    "bayle",
    "variance",
    f"The variance is the all-pairs variance of the held-out losses, over the number of rows ({{}}). {_NO_REFITTING}",
    cited("bayle_2020"),
)
LEDELL = Method(
    "ledell",
    "variance",
    "The variance is that of the influence curve of the cross-validated AUC ({}), in which tied scores count half. "
    f"{_NO_REFITTING}",
    cited("ledell_2015"),
)


@dataclass(frozen=True, eq=False)
class CrossValidatedInfluence:
    """An estimate, and each held-out prediction's influence on it as Bayle et al. or LeDell et al. define it."""

    value: float
    influence: FloatArray
    methods: Methods

    def variance(self, held: HeldOut) -> Variance:
        """In each repeat, the mean over the folds or the rows of the squared influence, over the number of rows."""
        squares, sizes = np.square(self.influence), np.diff(held.bounds)
        weights = (1 / sizes).repeat(sizes) if LEDELL in self.methods else np.ones(len(squares))
        repeats = [slice(*edges) for edges in pairwise(held.repeat_bounds)]
        by_repeat = [np.average(squares[rows], weights=weights[rows]) / len(squares[rows]) for rows in repeats]
        return Variance(float(np.mean(by_repeat)), math.inf, self.methods)

    def minus(self, other: "CrossValidatedInfluence") -> "CrossValidatedInfluence":
        return replace(self, value=self.value - other.value, influence=self.influence - other.influence)


def _auc_influence(held: HeldOut, sample: Sample, scores: FloatArray) -> FloatArray:
    """Each prediction's influence on the cross-validated AUC, where `scores` are the folds' AUCs.

    LeDell et al. take the placements within each fold, and the classes' shares from all the rows.
    """
    folds = [sample.take(slice(*edges)) for edges in pairwise(held.bounds)]
    deviations = np.concatenate([row_placements(fold) - area for fold, area in zip(folds, scores, strict=True)])
    prevalence = sample.truth.mean()
    return deviations / np.where(sample.truth, prevalence, 1 - prevalence)


def cross_validated_influence(held: HeldOut, measure: Measure, scores: FloatArray) -> CrossValidatedInfluence:
    """LeDell's influence for an AUC whose folds have these `scores`, or Bayle's for a mean over rows."""
    sample = held.sample(measure)
    if not measure.structure.row_mean:
        low, high = measure.definition.range
        influence = (high - low) * _auc_influence(held, sample, (scores - low) / (high - low))
        return CrossValidatedInfluence(float(scores.mean()), influence, (MEAN_OF_FOLDS, ROWS, LEDELL))
    losses = np.concatenate([measure.value(rows) for rows in sample.summaries(np.arange(len(sample) + 1))])
    sizes = np.diff(held.repeat_bounds)
    means = np.add.reduceat(losses, held.repeat_bounds[:-1]) / sizes
    return CrossValidatedInfluence(float(means.mean()), losses - means.repeat(sizes), (MEAN_OF_LOSSES, ROWS, BAYLE))


def obstacle_to_cross_validated_influence(held: HeldOut, units: Units) -> str | None:
    if not units.are_plain_rows:
        return _NEEDS_PLAIN_ROWS
    if not (is_binary_auc(units) or (units.measure.structure.row_mean and held.record.target.supervised)):
        return f"is for a mean over rows or an AUC of two classes, and this {units.measure.name} is neither"
    return None
