"""Pointwise confidence bands for the ROC curve, the calibration curve, and the curves by threshold."""

import math
from dataclasses import dataclass

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import is_plain_test_set, pairable_deviations
from .._inference._method import Method, cited
from .._inference._resampling import Resampler
from .._inference._results import critical_value
from .._inference.intervals._binomial import modified_wilson
from .._inference.variance._deviations import unit_deviations
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._censoring import from_the_end
from .._samples._smoothing import quantile_bins, smoother
from .._samples._summaries import Incomplete
from .._samples._ties import align_with
from .._utils._typing import Array, FloatArray, IntArray

N_DRAWS = 300
_MOST_UNITS = 2000  # more units are merged into this many random blocks, which keeps the expected variance
BANDS = Method(
    "bands",
    "interval",
    f"The bands around curves are pointwise, and our own. Their variance is from {N_DRAWS} bootstrap resamples of the "
    "units, raised by as much as the design raises that of the measure which sums the curve up.",
)
BANDS_OF_SHARES = Method(
    "bands_of_shares", "interval", "The band around a share is the modified Wilson interval ({}).", cited("brown_2001")
)
BAND_OF_NET_BENEFIT = Method("band_of_net_benefit", "interval", "The band around net benefit is a normal interval.")


@dataclass(frozen=True, eq=False)
class Band:
    """A curve's points (x, y), with the pointwise confidence bounds of y."""

    x: FloatArray
    y: FloatArray
    low: FloatArray
    high: FloatArray


def share(part: Array, whole: FloatArray) -> FloatArray:
    """`part / whole`, or NaN where `whole` is not positive."""
    return part / np.where(whole > 0, whole, np.nan)


def _design_factor(held: HeldOut, measure: Measure) -> float:
    """The variance of the measure under this design, over that on a test set of as many units."""
    if is_plain_test_set(held):
        return held.record.design.inflation
    on_test_set = float(np.square(unit_deviations(held, units_of(held, measure)).values.mean(axis=0)).sum())
    variance = pairable_deviations(held, measure).variance()
    return variance.value / on_test_set if on_test_set > 0 else held.record.design.inflation


class BinnedDraws:
    """The weight of negatives and positives by bin: in the sample (`table`), and in each resample (`draws`).

    Their shapes are (n_bins, 2) and (N_DRAWS, n_bins, 2). `bins` gives each held-out prediction's bin. `factor` scales
    the bootstrap variance for the design, as it affects `measure`, and for a small number of units.
    """

    def __init__(self, held: HeldOut, measure: Measure, bins: IntArray, level: float) -> None:
        units, seed = units_of(held, measure), held.record.seed
        sample = units.sample.binned(bins, int(bins.max()) + 1)
        codes = np.arange(len(sample)) if units.codes is None else units.codes
        if codes.max() >= _MOST_UNITS:
            codes = np.random.default_rng(seed).integers(_MOST_UNITS, size=codes.max() + 1)[codes]
        self.table = sample.with_known_outcomes().summary
        self.draws = Resampler([sample], codes, False).bootstrap(
            lambda counts: counts.summary if isinstance(counts, Incomplete) else counts, N_DRAWS, seed
        )
        for_few_units = (1 + 1 / units.df) * (critical_value(level, units.df) / critical_value(level)) ** 2
        self.factor = _design_factor(held, measure) * for_few_units
        self.rows_per_weight = units.rows_per_weight()
        self.level = level

    def variance(self, draws: FloatArray) -> FloatArray:
        """The variance at each point of a curve, times `factor`. `draws` has a row per resample; NaN is skipped."""
        n = np.maximum((~np.isnan(draws)).sum(axis=0), 2)
        return np.nansum(np.square(draws - np.nansum(draws, axis=0) / n), axis=0) / (n - 1) * self.factor

    def band_of_shares(self, x: FloatArray, p: FloatArray, draws: FloatArray, weight: FloatArray) -> Band:
        """Modified Wilson bounds for the proportions `p`, whose values in each resample are the rows of `draws`.

        The number of trials is the one that the bootstrap variance implies, but at most the effective number of rows in
        `weight`, which is each proportion's denominator.
        """
        implied = share(p * (1 - p), self.variance(draws) * (p * (1 - p) > 1e-9))
        trials = np.fmin(implied, weight * self.rows_per_weight / self.factor)
        bounds = [
            modified_wilson(value, n, self.level) if n > 0 else (math.nan, math.nan)
            for value, n in zip(p, trials, strict=True)
        ]
        return Band(x, p, *np.array(bounds).T)


_ROC_BINS, _CALIBRATION_BINS = 400, 100
THRESHOLDS = np.arange(1, 100) / 100


def roc_band(held: HeldOut, measure: Measure, fpr: FloatArray, tpr: FloatArray, level: float) -> Band:
    """A band for the true positive rate around the ROC curve whose points are `fpr` and `tpr`."""
    sample = held.sample_by_row(measure)
    binned = BinnedDraws(held, measure, quantile_bins(sample.prediction, sample.weights, _ROC_BINS), level)
    # The weight that is predicted positive, by resample, by threshold from the highest down, and by true class.
    called = np.concatenate([np.zeros((N_DRAWS, 1, 2)), binned.draws[:, ::-1].cumsum(axis=1)], axis=1)
    draws = np.array([np.interp(fpr, *rates.T) for rates in share(called, called[:, -1:])])
    return binned.band_of_shares(fpr, tpr, draws, binned.table[:, 1].sum())


def calibration_band(held: HeldOut, measure: Measure, grid: FloatArray, observed: FloatArray, level: float) -> Band:
    """A band around a smoothed calibration curve, which has the `observed` event rates at the risks in `grid`.

    Its variance comes from smoothing each bootstrap resample's residuals about the curve, in bins of risk.
    """
    sample = held.sample_by_row(measure)
    bins = quantile_bins(sample.prediction, sample.weights, _CALIBRATION_BINS)
    binned = BinnedDraws(held, measure, bins, level)
    sizes = binned.table.sum(axis=1)
    risks = share(np.bincount(bins, sample.with_known_outcomes().weights * sample.prediction), sizes)[sizes > 0]
    draws, sizes = binned.draws[:, sizes > 0], sizes[sizes > 0]
    smoothing = smoother(risks, sizes, grid)
    residuals = (draws[..., 1] - np.interp(risks, grid, observed) * draws.sum(axis=-1)) / sizes
    return binned.band_of_shares(grid, observed, residuals @ smoothing.T, 1 / (np.square(smoothing) @ (1 / sizes)))


def threshold_bands(held: HeldOut, measure: Measure, level: float) -> dict[str, Band]:
    """Bands for 'net_benefit', 'sensitivity', 'specificity', 'ppv' and 'npv' over `THRESHOLDS`.

    A row is predicted positive if its risk is at or above the threshold.
    """
    return dict(held.cached(f"bands {level}", measure, lambda: _threshold_bands(held, measure, level)))


def _threshold_bands(held: HeldOut, measure: Measure, level: float) -> dict[str, Band]:
    risks = align_with(held.sample_by_row(measure).prediction, THRESHOLDS)
    binned = BinnedDraws(held, measure, THRESHOLDS.searchsorted(risks, "right"), level)
    tables = np.zeros((2, N_DRAWS + 1, len(THRESHOLDS) + 1))  # by class; the sample and then each draw; by bin
    tables[..., : len(binned.table)] = np.concatenate([binned.table[None], binned.draws]).transpose(2, 0, 1)
    fp, tp = from_the_end(tables)[..., 1:]
    tn, fn = tables.cumsum(axis=-1)[..., :-1]
    odds, total = THRESHOLDS / (1 - THRESHOLDS), tp + fp + tn + fn
    benefit = share(tp - fp * odds, total)
    # Add the variance of one more true and one more false positive, so that few positives do not give zero width.
    unseen = (1 + odds**2) / np.square(total[0] * binned.rows_per_weight)
    margin = critical_value(level) * np.sqrt(binned.variance(benefit[1:]) + unseen)
    bands = {"net_benefit": Band(THRESHOLDS, benefit[0], benefit[0] - margin, benefit[0] + margin)}
    rates = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
    for name, (hits, misses) in rates.items():
        values = share(hits, hits + misses)
        bands[name] = binned.band_of_shares(THRESHOLDS, values[0], values[1:], (hits + misses)[0])
    return bands
