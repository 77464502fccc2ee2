"""The ROC curve, and its dual, the cost curve."""

from dataclasses import dataclass

import numpy as np

from .._inputs import check_number
from .._measures._docstrings import documented
from .._samples._samples import Sample
from .._utils._typing import Data, FloatArray, Label
from ..metrics._areas import auc
from ..metrics._operating import SLACK
from ._counts import (
    Curve,
    counts_by_threshold,
    has_both_classes,
    positive_label,
    read_binary,
    share_of_total,
    warn_one_class,
)


@dataclass(frozen=True)
class OperatingPoint:
    """A threshold on the scores, with the sensitivity and specificity that it gives.

    It is returned by :meth:`RocCurve.operating_point`.

    Attributes
    ----------
    threshold : float
        A row is predicted positive if its score is at or above this value.
    sensitivity : float
        The share of positive rows at or above the threshold.
    specificity : float
        The share of negative rows below the threshold.

    Examples
    --------
    >>> point = roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).operating_point(sensitivity=1.0)
    >>> point.threshold, point.specificity
    (0.4, 0.5)
    """

    threshold: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Curve):
    """The points of a ROC curve, as returned by :func:`roc_curve`.

    Attributes
    ----------
    pos_label : label
        The positive class.
    fpr : ndarray of shape (n_thresholds,)
        The false positive rate at each threshold.
    tpr : ndarray of shape (n_thresholds,)
        The true positive rate at each threshold.
    thresholds : ndarray of shape (n_thresholds,)
        Infinity, followed by the distinct scores in decreasing order. Rows at or above a threshold count as positive.
    auc : float
        The area under the curve.
    prevalence : float
        The share of positive rows.

    See Also
    --------
    sklearn_evalx.plot.RocDisplay : Draw ROC curves.

    Examples
    --------
    >>> curve = roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    >>> curve.thresholds
    array([inf, 0.9, 0.6, 0.4, 0.1])
    >>> curve.auc
    0.75
    """

    fpr: FloatArray
    tpr: FloatArray
    thresholds: FloatArray
    auc: float
    prevalence: float

    def operating_point(
        self,
        *,
        sensitivity: float | None = None,
        specificity: float | None = None,
        cost_ratio: float | None = None,
        prevalence: float | None = None,
    ) -> OperatingPoint:
        """Choose a threshold on the curve.

        By default, the threshold maximises Youden's index. To use another rule, pass one of ``sensitivity``,
        ``specificity`` and ``cost_ratio``. Of equally good thresholds, the highest is chosen.

        The returned rates come from the same rows that chose the threshold, so they are optimistic. Estimate the rates
        that you report on other rows.

        Parameters
        ----------
        sensitivity : float, optional
            Reach at least this sensitivity, with the highest possible specificity.
        specificity : float, optional
            Reach at least this specificity, with the highest possible sensitivity.
        cost_ratio : float, optional
            Minimise the expected cost, where a false negative costs this many times as much as a false positive.
        prevalence : float, optional
            With ``cost_ratio``, the prevalence where the model will be used. By default, that of the curve's rows.

        Returns
        -------
        OperatingPoint
            The ``threshold``, with its ``sensitivity`` and ``specificity``.

        References
        ----------
        .. [1] Youden WJ (1950). Index for rating diagnostic tests. Cancer 3(1), 32-35.

        Examples
        --------
        >>> curve = roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
        >>> curve.operating_point(specificity=0.9)
        OperatingPoint(threshold=0.9, sensitivity=0.5, specificity=1.0)
        >>> curve.operating_point(cost_ratio=5)
        OperatingPoint(threshold=0.4, sensitivity=1.0, specificity=0.5)
        """
        if sum(rule is not None for rule in (sensitivity, specificity, cost_ratio)) > 1:
            raise ValueError("Pass only one of sensitivity, specificity and cost_ratio.")
        if prevalence is not None and cost_ratio is None:
            raise ValueError("prevalence only matters for costs. Pass cost_ratio too, or leave prevalence out.")
        if np.isnan(self.auc):
            raise ValueError("No threshold can be chosen, because y_true holds only one class. Pass both classes.")
        if sensitivity is not None:
            reached = self.tpr >= check_number(sensitivity, "sensitivity", 0, 1, ends="[]") - SLACK
            merit = np.where(self.fpr == self.fpr[reached].min(), self.tpr, -1)
        elif specificity is not None:
            reached = 1 - self.fpr >= check_number(specificity, "specificity", 0, 1, ends="[]") - SLACK
            merit = np.where(reached, self.tpr, -1)
        elif cost_ratio is not None:
            share = self.prevalence if prevalence is None else check_number(prevalence, "prevalence", 0, 1)
            merit = check_number(cost_ratio, "cost_ratio", 0) * share * self.tpr - (1 - share) * self.fpr
        else:
            merit = self.tpr - self.fpr
        best = int(np.argmax(merit >= merit.max() - SLACK))  # of equals, the highest threshold
        return OperatingPoint(float(self.thresholds[best]), float(self.tpr[best]), float(1 - self.fpr[best]))


@dataclass(frozen=True, eq=False, repr=False)
class CostCurve(Curve):
    """The corners of a cost curve, as returned by :func:`cost_curve`.

    The curve is a straight line between one corner and the next.

    Attributes
    ----------
    pos_label : label
        The positive class.
    probability_cost : ndarray of shape (n_corners,)
        The probability cost at each corner, from 0 to 1.
    expected_cost : ndarray of shape (n_corners,)
        The lowest normalised expected cost that any threshold gives at that probability cost.

    See Also
    --------
    sklearn_evalx.plot.CostDisplay : Draw cost curves.

    Examples
    --------
    >>> cost_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).probability_cost
    array([0. , 0.5, 1. ])
    """

    probability_cost: FloatArray
    expected_cost: FloatArray


def roc_of(sample: Sample) -> RocCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not has_both_classes(sample):
        warn_one_class("roc_curve")
    fpr = share_of_total(np.append(0.0, fp))
    tpr = share_of_total(np.append(0.0, tp))
    area = float(auc(sample.summary))
    prevalence = float(tp[-1] / (tp[-1] + fp[-1]))
    return RocCurve(positive_label(sample), fpr, tpr, np.append(np.inf, thresholds), area, prevalence)


def cost_of(sample: Sample) -> CostCurve:
    """The cost curve of a checked two-class sample, with a corner for each sloping edge of the ROC convex hull."""
    if not has_both_classes(sample):
        warn_one_class("cost_curve")
        return CostCurve(positive_label(sample), np.array([0.0, 1.0]), np.full(2, np.nan))
    gains, alarms = (edge / edge.sum() for edge in sample.summary.hull())
    # Each vertex of the hull is a line in cost space. Those of an edge's two ends cross at this probability cost.
    crossing = alarms / (alarms + gains)
    cost = crossing * (1 - gains.cumsum()) + (1 - crossing) * alarms.cumsum()
    inside = (crossing > 0) & (crossing < 1)
    return CostCurve(positive_label(sample), np.r_[0.0, crossing[inside], 1.0], np.r_[0.0, cost[inside], 0.0])


@documented
def roc_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
) -> RocCurve:
    """Compute the receiver operating characteristic (ROC) curve.

    The curve gives the true positive rate against the false positive rate, with every distinct score as a threshold. If
    ``y_true`` holds only one class, the rate of the missing class is NaN, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.

    Returns
    -------
    RocCurve
        The arrays ``fpr``, ``tpr`` and ``thresholds``, with the ``auc`` and the ``prevalence``.

    See Also
    --------
    pr_curve : Compute the precision-recall curve.
    average_roc : Combine the ROC curves of several folds.
    sklearn_evalx.metrics.roc_auc : The area under the ROC curve.
    sklearn_evalx.plot.RocDisplay : Draw ROC curves.

    References
    ----------
    .. [1] Fawcett T (2006). An introduction to ROC analysis. Pattern Recognition Letters 27(8), 861-874.

    Examples
    --------
    >>> curve = roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    >>> curve.fpr
    array([0. , 0. , 0.5, 0.5, 1. ])
    >>> curve.tpr
    array([0. , 0.5, 0.5, 1. , 1. ])
    """
    return roc_of(
        read_binary("scores", "roc_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )


@documented
def cost_curve(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
) -> CostCurve:
    """Compute Drummond and Holte's cost curve.

    The curve is the lower envelope, over all thresholds, of the normalised expected cost FNR × c + FPR × (1 − c). For a
    prevalence p, the probability cost c is::

        p × cost(FN) / (p × cost(FN) + (1 − p) × cost(FP))

    If ``y_true`` holds only one class, the costs are NaN, with a warning.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.

    Returns
    -------
    CostCurve
        The arrays ``probability_cost`` and ``expected_cost``, at the corners of the envelope.

    See Also
    --------
    roc_curve : Compute the ROC curve.
    sklearn_evalx.metrics.expected_cost : The mean cost per row, from a table of costs.
    sklearn_evalx.plot.CostDisplay : Draw cost curves.

    References
    ----------
    .. [1] Drummond C, Holte RC (2006). Cost curves: an improved method for visualizing classifier performance. Machine
       Learning 65(1), 95-130.

    Examples
    --------
    >>> cost_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).expected_cost
    array([0.  , 0.25, 0.  ])
    """
    return cost_of(
        read_binary("scores", "cost_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )
