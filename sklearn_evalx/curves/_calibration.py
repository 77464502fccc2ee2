"""The calibration curve."""

from dataclasses import dataclass

import numpy as np

from .._inputs import check_choice, check_count
from .._measures._docstrings import documented
from .._samples._samples import Sample
from .._samples._smoothing import Smoothed, bin_means, quantile_bins
from .._utils._typing import Data, FloatArray, Label
from ._counts import Curve, positive_label, read_binary


@dataclass(frozen=True, eq=False, repr=False)
class CalibrationCurve(Curve):
    """A binned and a smoothed calibration curve, as returned by :func:`calibration_curve`.

    Attributes
    ----------
    pos_label : label
        The positive class.
    predicted : ndarray of shape (n_bins,)
        The mean predicted risk in each bin that is not empty.
    observed : ndarray of shape (n_bins,)
        The share of positive rows in each bin.
    count : ndarray of shape (n_bins,)
        The number of rows in each bin, or the sum of their weights.
    smooth_predicted : ndarray of shape (n_points,)
        An evenly spaced grid over the predicted risks.
    smooth_observed : ndarray of shape (n_points,)
        The smoothed observed risk at each point of the grid.

    See Also
    --------
    sklearn_evalx.plot.CalibrationDisplay : Draw calibration curves.

    Examples
    --------
    >>> curve = calibration_curve([1, 1, 0, 1], [0.9, 0.7, 0.3, 0.1], n_bins=2)
    >>> curve.predicted, curve.count
    (array([0.2, 0.8]), array([2., 2.]))
    """

    predicted: FloatArray
    observed: FloatArray
    count: FloatArray
    smooth_predicted: FloatArray
    smooth_observed: FloatArray


def calibration_of(sample: Sample, n_bins: int = 10, strategy: str = "quantile") -> CalibrationCurve:
    """`calibration_curve` for a two-class sample that is already checked."""
    check_count(n_bins, "n_bins", 1, 100_000)
    check_choice(strategy, "strategy", ("quantile", "uniform"))
    risk = sample.prediction
    outcome = sample.truth
    weight = sample.weights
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
    """Compute the calibration curve, the observed against the predicted risk.

    The curve is given both in bins and smoothed. The smoother is a local linear regression with tricube weights (lowess
    without its robustness steps), whose window holds at least half the rows.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.
    n_bins : int, default=10
        The number of bins. Empty bins are left out.
    strategy : {'quantile', 'uniform'}, default='quantile'
        Whether the bins hold equal numbers of rows, as far as ties allow, or have equal widths.

    Returns
    -------
    CalibrationCurve
        The bins' ``predicted``, ``observed`` and ``count``, and the smoothed curve's ``smooth_predicted`` and
        ``smooth_observed``.

    See Also
    --------
    sklearn_evalx.metrics.calibration_error : The mean distance of the smoothed calibration curve from the diagonal.
    sklearn_evalx.metrics.calibration_slope : Whether the risks are too extreme or too moderate.
    sklearn_evalx.plot.CalibrationDisplay : Draw calibration curves.

    References
    ----------
    .. [1] Cleveland WS (1979). Robust locally weighted regression and smoothing scatterplots. Journal of the American
       Statistical Association 74(368), 829-836.
    .. [2] Austin PC, Steyerberg EW (2019). The Integrated Calibration Index (ICI) and related metrics for quantifying
       the calibration of logistic regression models. Statistics in Medicine 38(21), 4051-4065.

    Examples
    --------
    >>> calibration_curve([1, 1, 0, 1], [0.9, 0.7, 0.3, 0.1], n_bins=2).observed
    array([0.5, 1. ])
    """
    sample = read_binary(
        "probabilities", "calibration_curve", y_true, y_proba, pos_label, sample_weight, horizon=horizon, cause=cause
    )
    return calibration_of(sample, n_bins, strategy)
