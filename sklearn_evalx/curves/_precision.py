"""Curves of precision: against recall, and as lift."""

from dataclasses import dataclass

from .._measures._docstrings import documented
from .._measures._measure import find_measure
from .._samples._samples import Sample
from .._utils._typing import Data, FloatArray, Label
from ._counts import (
    Curve,
    counts_by_threshold,
    has_both_classes,
    positive_label,
    read_binary,
    share_of_total,
    warn_one_class,
)


@dataclass(frozen=True, eq=False, repr=False)
class PrCurve(Curve):
    """The points of a precision-recall curve, as returned by :func:`pr_curve`.

    Attributes
    ----------
    pos_label : label
        The positive class.
    recall : ndarray of shape (n_thresholds,)
        The recall (sensitivity) at each threshold.
    precision : ndarray of shape (n_thresholds,)
        The precision (PPV) at each threshold.
    thresholds : ndarray of shape (n_thresholds,)
        The distinct scores in decreasing order. Rows at or above a threshold count as positive.
    average_precision : float
        The area under the curve, taken as steps.
    prevalence : float
        The share of positive rows, which is the precision without skill.

    See Also
    --------
    sklearn_evalx.plot.PrDisplay : Draw precision-recall curves.

    Examples
    --------
    >>> curve = pr_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    >>> curve.precision.round(2)
    array([1.  , 0.5 , 0.67, 0.5 ])
    >>> curve.average_precision
    0.833...
    """

    recall: FloatArray
    precision: FloatArray
    thresholds: FloatArray
    average_precision: float
    prevalence: float


@dataclass(frozen=True, eq=False, repr=False)
class LiftCurve(Curve):
    """The points of a lift and cumulative gain curve, as returned by :func:`lift_curve`.

    Attributes
    ----------
    pos_label : label
        The positive class.
    fraction : ndarray of shape (n_thresholds,)
        The share of all rows that are at or above each threshold.
    lift : ndarray of shape (n_thresholds,)
        The precision among those rows, divided by the prevalence.
    gain : ndarray of shape (n_thresholds,)
        The share of all positive rows that are among those rows.
    thresholds : ndarray of shape (n_thresholds,)
        The distinct scores in decreasing order. Rows at or above a threshold count as positive.

    See Also
    --------
    sklearn_evalx.plot.LiftDisplay : Draw lift or cumulative gain curves.

    Examples
    --------
    >>> curve = lift_curve([1, 1, 0, 0], [0.9, 0.7, 0.6, 0.1])
    >>> curve.fraction
    array([0.25, 0.5 , 0.75, 1.  ])
    >>> curve.gain
    array([0.5, 1. , 1. , 1. ])
    """

    fraction: FloatArray
    lift: FloatArray
    gain: FloatArray
    thresholds: FloatArray


def pr_of(sample: Sample) -> PrCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not has_both_classes(sample):
        warn_one_class("pr_curve")
    precision = tp / (tp + fp)
    area = float(find_measure("average_precision").apply_formula(sample.summary))
    return PrCurve(positive_label(sample), share_of_total(tp), precision, thresholds, area, float(precision[-1]))


def lift_of(sample: Sample) -> LiftCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not tp[-1]:
        warn_one_class("lift_curve")
    fraction = share_of_total(tp + fp)
    gain = share_of_total(tp)
    return LiftCurve(positive_label(sample), fraction, gain / fraction, gain, thresholds)


@documented
def pr_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
) -> PrCurve:
    """Compute the precision-recall curve.

    The curve gives precision against recall, with every distinct score as a threshold. No artificial point is added at
    a recall of 0. A warning is given if ``y_true`` holds only one class.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.

    Returns
    -------
    PrCurve
        The arrays ``recall``, ``precision`` and ``thresholds``, with the ``average_precision`` and the ``prevalence``.

    See Also
    --------
    roc_curve : Compute the ROC curve.
    sklearn_evalx.metrics.average_precision : The area under the precision-recall curve, taken as steps.
    sklearn_evalx.plot.PrDisplay : Draw precision-recall curves.

    Examples
    --------
    >>> pr_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).recall
    array([0.5, 0.5, 1. , 1. ])
    """
    return pr_of(
        read_binary("scores", "pr_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )


@documented
def lift_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
) -> LiftCurve:
    """Compute the lift and the cumulative gain among the rows with the highest scores.

    Every distinct score is a threshold. The lift is the precision divided by the prevalence, and the gain is the share
    of the positive rows that are found. Without positive rows both are NaN, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.

    Returns
    -------
    LiftCurve
        The arrays ``fraction``, ``lift``, ``gain`` and ``thresholds``.

    See Also
    --------
    pr_curve : Compute the precision-recall curve.
    sklearn_evalx.plot.LiftDisplay : Draw lift or cumulative gain curves.

    Examples
    --------
    >>> lift_curve([1, 1, 0, 0], [0.9, 0.7, 0.6, 0.1]).lift.round(2)
    array([2.  , 2.  , 1.33, 1.  ])
    """
    return lift_of(
        read_binary("scores", "lift_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )
