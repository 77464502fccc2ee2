"""The calibration curve."""

from dataclasses import dataclass

import numpy as np

from .._inputs import check_choice, check_count
from .._measures._parameters import documented
from .._samples._samples import Sample
from .._typing import Data, FloatArray, IntArray, Label
from ._counts import Curve, positive_label, read_binary

_SPAN = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class CalibrationCurve(Curve):
    """The ``observed`` against the mean ``predicted`` risk in bins of ``count`` rows.

    ``smooth_observed`` against ``smooth_predicted`` is the smoothed curve.
    """

    predicted: FloatArray
    observed: FloatArray
    count: FloatArray
    smooth_predicted: FloatArray
    smooth_observed: FloatArray


def _bin_means(sample: Sample, bins: IntArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    weight = sample.weights
    count = np.bincount(bins, weight).astype(float)
    used = count > 0
    risk, events = np.bincount(bins, weight * sample.prediction), np.bincount(bins, weight * sample.truth)
    return risk[used] / count[used], events[used] / count[used], count[used]


def _quantile_bins(sample: Sample, n_bins: int) -> IntArray:
    """Bins of equal weight, as far as ties allow: equal risks always share a bin."""
    _, level = np.unique(sample.prediction, return_inverse=True)
    size = np.bincount(level, sample.weights)
    return np.minimum((size.cumsum() - size / 2) / size.sum() * n_bins, n_bins - 1).astype(np.intp)[level]


def _smooth(risk: FloatArray, rate: FloatArray, count: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Local linear regression with tricube weights, as lowess without its robust steps."""
    grid = np.unique(np.linspace(risk[0], risk[-1], 101))
    offset = risk - grid[:, None]
    order = np.abs(offset).argsort(axis=1)
    enough = (count[order].cumsum(axis=1) >= _SPAN * count.sum()).argmax(axis=1)
    rows = np.arange(len(grid))
    # Where risks pile up at 0 and 1, a window must still be wide enough to hold a slope.
    reach = np.maximum(1.001 * np.abs(offset[rows, order[rows, enough]]), 0.2 * np.ptp(risk) + 1e-12)
    weight = count * np.maximum(1 - np.abs(offset / reach[:, None]) ** 3, 0) ** 3
    weight /= weight.sum(axis=1, keepdims=True)
    centre, level = (weight * offset).sum(axis=1), weight @ rate
    spread = (weight * (offset - centre[:, None]) ** 2).sum(axis=1)
    slope = (weight * (offset - centre[:, None])) @ rate / np.where(spread > 1e-8 * reach**2, spread, np.inf)
    return grid, np.clip(level - slope * centre, 0, 1)


def calibration_of(sample: Sample, n_bins: int = 10, strategy: str = "quantile") -> CalibrationCurve:
    check_count(n_bins, "n_bins", 1, 100_000)
    check_choice(strategy, "strategy", ("quantile", "uniform"))
    fine = _quantile_bins(sample, 1000)
    if strategy == "quantile":
        bins = _quantile_bins(sample, n_bins)
    else:
        bins = np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], sample.prediction)
    return CalibrationCurve(positive_label(sample), *_bin_means(sample, bins), *_smooth(*_bin_means(sample, fine)))


@documented
def calibration_curve(
    y_true: Data,
    y_proba: Data,
    *,
    n_bins: int = 10,
    strategy: str = "quantile",
    pos_label: Label = None,
    sample_weight: Data = None,
) -> CalibrationCurve:
    """The observed against the predicted risk: in bins, and smoothed by local linear regression on half the rows.

    Parameters
    ----------
    n_bins : int
        The number of bins. Empty ones are left out.
    strategy : {'quantile', 'uniform'}
        Bins of equal size, or of equal width.

    Examples
    --------
    >>> calibration_curve([1, 1, 0, 1], [0.9, 0.7, 0.3, 0.1], n_bins=2).observed
    array([0.5, 1. ])
    """
    sample = read_binary("probabilities", "calibration_curve", y_true, y_proba, pos_label, sample_weight)
    return calibration_of(sample, n_bins, strategy)
