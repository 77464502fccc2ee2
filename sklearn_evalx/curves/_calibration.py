"""The calibration curve."""

from dataclasses import dataclass

import numpy as np

from .._inputs import check_choice, check_count
from .._measures._parameters import documented
from .._samples._samples import Sample
from .._samples._smoothing import Smoothed, bin_means, quantile_bins
from .._typing import Data, FloatArray, Label
from ._counts import Curve, positive_label, read_binary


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


def calibration_of(sample: Sample, n_bins: int = 10, strategy: str = "quantile") -> CalibrationCurve:
    check_count(n_bins, "n_bins", 1, 100_000)
    check_choice(strategy, "strategy", ("quantile", "uniform"))
    risk, outcome, weight = sample.prediction, sample.truth, sample.weights
    if strategy == "quantile":
        bins = quantile_bins(risk, weight, n_bins)
    else:
        bins = np.searchsorted(np.linspace(0, 1, n_bins + 1)[1:-1], risk)
    smooth = Smoothed(outcome, risk, weight)
    predicted, observed, count = bin_means(bins, risk, outcome, weight)
    return CalibrationCurve(positive_label(sample), predicted, observed, count, smooth.grid, smooth.observed)


@documented
def calibration_curve(
    y_true: Data,
    y_proba: Data,
    *,
    n_bins: int = 10,
    strategy: str = "quantile",
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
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
    sample = read_binary(
        "probabilities", "calibration_curve", y_true, y_proba, pos_label, sample_weight, horizon=horizon, cause=cause
    )
    return calibration_of(sample, n_bins, strategy)
