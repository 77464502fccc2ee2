"""Pointwise confidence bands for the ROC curve, the calibration curve, and the curves by threshold."""

import numpy as np

from .._inference._results import critical_value
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._censoring import from_the_end
from .._samples._smoothing import quantile_bins, smoother
from .._samples._ties import align_with
from .._utils._typing import FloatArray
from ._binned_draws import N_DRAWS, Band, BinnedDraws, share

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
