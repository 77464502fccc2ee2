"""The ROC curve, and its dual, the cost curve."""

from dataclasses import dataclass

import numpy as np

from .._inputs import check_number
from .._measures._parameters import documented
from .._samples._samples import Sample
from .._typing import Data, FloatArray, Label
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
    """A ``threshold``, at or above which a row is called positive, with its ``sensitivity`` and ``specificity``."""

    threshold: float
    sensitivity: float
    specificity: float


@dataclass(frozen=True, eq=False, repr=False)
class RocCurve(Curve):
    """``fpr`` and ``tpr`` at each of the ``thresholds``, from infinity down; with ``auc`` and ``prevalence``."""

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
        """Choose a threshold: by Youden's index, unless one of the other rules is asked for.

        The rates are those of the rows that chose the threshold, so they are optimistic. Report them from other rows.

        Parameters
        ----------
        sensitivity, specificity : float, optional
            Reach at least this, and make the other rate as high as possible.
        cost_ratio : float, optional
            The cost of a false negative over that of a false positive. The expected cost is made least.
        prevalence : float, optional
            With ``cost_ratio``: the prevalence where the model will be used. By default, that of these rows.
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
    """The corners of the lowest normalised ``expected_cost`` against the ``probability_cost``."""

    probability_cost: FloatArray
    expected_cost: FloatArray


def roc_of(sample: Sample) -> RocCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not has_both_classes(sample):
        warn_one_class("roc_curve")
    fpr, tpr = share_of_total(np.append(0.0, fp)), share_of_total(np.append(0.0, tp))
    area, prevalence = float(auc(sample.summary)), float(tp[-1] / (tp[-1] + fp[-1]))
    return RocCurve(positive_label(sample), fpr, tpr, np.append(np.inf, thresholds), area, prevalence)


def cost_of(sample: Sample) -> CostCurve:
    if not has_both_classes(sample):
        warn_one_class("cost_curve")
        return CostCurve(positive_label(sample), np.array([0.0, 1.0]), np.full(2, np.nan))
    gains, alarms = (edge / edge.sum() for edge in sample.summary.hull())
    # The cost lines of an edge's two ends cross here, and the envelope passes from one to the other.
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
    """The true against the false positive rate, at every distinct score.

    Examples
    --------
    >>> curve = roc_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    >>> curve.operating_point(sensitivity=1.0)
    OperatingPoint(threshold=0.4, sensitivity=1.0, specificity=0.5)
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
    """Drummond and Holte's cost curve: the lower envelope, over thresholds, of FNR × c + FPR × (1 − c).

    The probability cost c is the positives' share of prevalence × cost of an error.

    Examples
    --------
    >>> cost_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).expected_cost
    array([0.  , 0.25, 0.  ])
    """
    return cost_of(
        read_binary("scores", "cost_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )
