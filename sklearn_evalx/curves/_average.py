"""Fawcett's three ways to combine the ROC curves of several folds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy.integrate import trapezoid
from scipy.special import stdtrit

from .._inputs import check_aligned, check_choice, check_level, read_classes, read_numbers
from .._samples._samples import Sample
from .._utils._typing import Data, FloatArray, Label
from ._counts import Curve, has_both_classes, read_binary
from ._roc import RocCurve, roc_of

METHODS = ("vertical", "threshold", "merge")


@dataclass(frozen=True, eq=False, repr=False)
class AverageRoc(Curve):
    """The combined ROC curve of several folds, as returned by :func:`average_roc`.

    The bands are mean ± t × sd / √folds, with Student's t at ``level``, and show the spread between the folds. Folds
    share training rows, so the bands are narrower than a confidence band for the true curve.

    Attributes
    ----------
    pos_label : label
        The positive class.
    method : {'vertical', 'threshold', 'merge'}
        How the folds were combined.
    n_curves : int
        The number of folds.
    auc : float
        The area under the whole combined curve, even if only some of its points were asked for.
    level : float
        The level of the bands.
    fpr, tpr : ndarray of shape (n_points,)
        The false and true positive rates of the combined curve.
    tpr_low, tpr_high : ndarray of shape (n_points,) or None
        The band of the true positive rate, with vertical and threshold averaging.
    fpr_low, fpr_high : ndarray of shape (n_points,) or None
        The band of the false positive rate, with threshold averaging.
    thresholds : ndarray of shape (n_points,) or None
        The threshold of each point, with threshold averaging and merging.
    note : str
        What the checks found that bears on the curve, such as an open leak.

    See Also
    --------
    sklearn_evalx.plot.RocDisplay : Draw ROC curves.

    Examples
    --------
    >>> curve = average_roc([[1, 0, 0], [1, 1, 0]], [[0.9, 0.2, 0.1], [0.8, 0.3, 0.5]], at=[0, 1])
    >>> curve.n_curves, curve.tpr
    (2, array([0.75, 1.  ]))
    """

    method: str
    n_curves: int
    auc: float
    level: float
    fpr: FloatArray
    tpr: FloatArray
    tpr_low: FloatArray | None = None
    tpr_high: FloatArray | None = None
    fpr_low: FloatArray | None = None
    fpr_high: FloatArray | None = None
    thresholds: FloatArray | None = None
    note: str = field(default="", kw_only=True)


class _Band(NamedTuple):
    mean: FloatArray
    low: FloatArray
    high: FloatArray


def _mean_and_band(rates: Iterable[FloatArray], level: float) -> _Band:
    """The pointwise mean of the folds' rates, with a t interval that is NaN for one fold.

    Welford's update takes one fold at a time, so that memory does not grow with their number.
    """
    mean = squares = np.zeros(1)
    for n, rate in enumerate(rates, 1):
        step = rate - mean
        mean = mean + step / n
        squares = squares + step * (rate - mean)
    margin = stdtrit(n - 1, (1 + level) / 2) * np.sqrt(squares / (n - 1) / n) if n > 1 else np.nan
    return _Band(mean, np.clip(mean - margin, 0, 1), np.clip(mean + margin, 0, 1))


def _tpr_at(curve: RocCurve, fpr: FloatArray, foot: bool = False) -> FloatArray:
    """The curve's interpolated true positive rate at each `fpr`. At a vertical step it is the top, or the `foot`."""
    on_step = np.searchsorted(curve.fpr, fpr + (-1e-12 if foot else 1e-12)) - (not foot)
    return np.where(np.abs(curve.fpr[on_step] - fpr) <= 1e-12, curve.tpr[on_step], np.interp(fpr, curve.fpr, curve.tpr))


def _vertical(curves: list[RocCurve], at: FloatArray | None, level: float) -> AverageRoc:
    """Average the true positive rates at the false positive rates `at`, or at every corner of any curve."""
    if at is None:
        # Every corner of every fold, at both ends of its step, so that the area under the mean is the mean area.
        corners = np.unique(np.concatenate([[0.0, 1.0], *(_corners(curve) for curve in curves)]))
        fpr = corners.repeat(2)
        rates = (np.column_stack([_tpr_at(c, corners, foot=True), _tpr_at(c, corners)]).ravel() for c in curves)
    elif at.min() < 0 or at.max() > 1:
        raise ValueError(f"at must hold false positive rates in [0, 1], and runs from {at.min():g} to {at.max():g}.")
    else:
        fpr = at
        rates = (_tpr_at(curve, at) for curve in curves)
    area = float(np.mean([curve.auc for curve in curves]))
    return AverageRoc(curves[0].pos_label, "vertical", len(curves), area, level, fpr, *_mean_and_band(rates, level))


def _corners(curve: RocCurve) -> FloatArray:
    """The false positive rates at both ends of each segment along which the curve rises."""
    rises = np.diff(curve.tpr) > 0
    return np.append(curve.fpr[:-1][rises], curve.fpr[1:][rises])


def _by_threshold(curves: list[RocCurve], at: FloatArray | None, level: float) -> AverageRoc:
    """Average both rates at the thresholds `at`, or at all. The area is always that over all thresholds."""

    def mean_rates(rate: str, cuts: FloatArray) -> _Band:
        return _mean_and_band(
            (getattr(c, rate)[(-c.thresholds).searchsorted(-cuts, "right") - 1] for c in curves), level
        )

    cuts = np.unique(np.concatenate([curve.thresholds for curve in curves]))[::-1]
    fpr = mean_rates("fpr", cuts)
    tpr = mean_rates("tpr", cuts)
    area = float(trapezoid(tpr.mean, fpr.mean))
    if at is not None:
        cuts = at
        fpr = mean_rates("fpr", at)
        tpr = mean_rates("tpr", at)
    return AverageRoc(
        curves[0].pos_label, "threshold", len(curves), area, level, fpr.mean, *tpr, fpr.low, fpr.high, cuts
    )


def average_of(folds: Sequence[Sample], method: str, at: Data, level: float) -> AverageRoc:
    """`average_roc` for folds that are already checked two-class samples."""
    check_choice(method, "method", METHODS)
    check_level(level)
    if method == "merge":
        if at is not None:
            raise ValueError("at has no meaning for method='merge', which uses every score. Leave it out.")
        columns = zip(*((fold.truth, fold.prediction, fold.weights) for fold in folds), strict=True)
        truth, scores, weight = map(np.concatenate, columns)
        one = roc_of(replace(folds[0], truth=truth, prediction=scores, weight=weight))
        return AverageRoc(
            one.pos_label, method, len(folds), one.auc, level, one.fpr, one.tpr, thresholds=one.thresholds
        )
    if lacking := [i for i, fold in enumerate(folds) if not has_both_classes(fold)]:
        raise ValueError(
            f"y_true holds only one class in {len(lacking)} of {len(folds)} folds, first in fold {lacking[0]}, so "
            "they have no ROC curve. Use stratified folds, or method='merge'."
        )
    points = None if at is None else read_numbers(at, "at")
    return (_vertical if method == "vertical" else _by_threshold)([roc_of(fold) for fold in folds], points, level)


def average_roc(
    y_true: Sequence[Data],
    y_score: Sequence[Data],
    *,
    method: str = "vertical",
    at: Data = None,
    level: float = 0.95,
    pos_label: Label = None,
) -> AverageRoc:
    """Combine the ROC curves of several folds into one.

    The three methods are Fawcett's. Threshold averaging and merging assume that the scores of all folds are on one
    scale. Vertical and threshold averaging need both classes in every fold.

    Parameters
    ----------
    y_true : list of array-like
        The true labels of each fold.
    y_score : list of array-like
        The scores of each fold, which are higher for the positive class.
    method : {'vertical', 'threshold', 'merge'}, default='vertical'
        How to combine the folds.

        - ``'vertical'``: average the true positive rate at fixed false positive rates.
        - ``'threshold'``: average both rates at fixed thresholds.
        - ``'merge'``: pool the rows of all folds into one curve.

        Merging gives no bands.
    at : array-like, optional
        The false positive rates or the thresholds at which to average. By default, all that occur in the folds. Where a
        fold's curve is vertical, it counts with its highest true positive rate. Not used with ``'merge'``.
    level : float, default=0.95
        The level of the bands. They show the spread between the folds, and are not confidence bands.
    pos_label : label, optional
        The positive class. It is needed unless the labels are {0, 1}, {-1, 1} or booleans.

    Returns
    -------
    AverageRoc
        The ``fpr`` and ``tpr`` of the combined curve, with its ``auc`` and its bands.

    See Also
    --------
    roc_curve : Compute the ROC curve.
    sklearn_evalx.plot.RocDisplay : Draw ROC curves.

    References
    ----------
    .. [1] Fawcett T (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> average_roc([[1, 0, 0], [1, 1, 0]], [[0.9, 0.2, 0.1], [0.8, 0.3, 0.5]]).auc
    0.75
    """
    y_true, y_score = (list(folds) if isinstance(folds, Iterable) else folds for folds in (y_true, y_score))
    check_aligned({"y_true": y_true, "y_score": y_score})
    if np.ndim(y_true[0]) == 0:
        raise ValueError("y_true must be a list with one array of labels per fold. For one curve, use roc_curve.")
    # The folds are read together first: one alone may lack a class, or spell it differently.
    _, classes = read_classes({f"y_true[{i}]": fold for i, fold in enumerate(y_true)}, pos_label=pos_label)
    positive = classes.labels[classes.require_positive("average_roc")]
    pairs = zip(y_true, y_score, strict=True)
    return average_of([read_binary("scores", "average_roc", y, s, positive, None) for y, s in pairs], method, at, level)
