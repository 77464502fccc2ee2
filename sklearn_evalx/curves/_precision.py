"""Curves of precision: against recall, and as lift."""

from dataclasses import dataclass

from .._measures._parameters import documented
from .._measures._quantity import find_quantity
from .._samples._samples import Sample
from .._typing import Data, FloatArray, Label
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
    """``recall`` and ``precision`` at the falling ``thresholds``; with ``average_precision``, ``prevalence``."""

    recall: FloatArray
    precision: FloatArray
    thresholds: FloatArray
    average_precision: float
    prevalence: float


@dataclass(frozen=True, eq=False, repr=False)
class LiftCurve(Curve):
    """The ``fraction`` of rows at or above each of the ``thresholds``, with their ``lift`` and cumulative ``gain``."""

    fraction: FloatArray
    lift: FloatArray
    gain: FloatArray
    thresholds: FloatArray


def pr_of(sample: Sample) -> PrCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not has_both_classes(sample):
        warn_one_class("pr_curve")
    precision, area = tp / (tp + fp), float(find_quantity("average_precision").of(sample.summary))
    return PrCurve(positive_label(sample), share_of_total(tp), precision, thresholds, area, float(precision[-1]))


def lift_of(sample: Sample) -> LiftCurve:
    thresholds, tp, fp = counts_by_threshold(sample)
    if not tp[-1]:
        warn_one_class("lift_curve")
    fraction, gain = share_of_total(tp + fp), share_of_total(tp)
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
    """Precision against recall, at every distinct score. No point is invented at a recall of 0.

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
    """Lift (precision over prevalence) and gain (the share of positives found) among the top-scoring rows.

    Examples
    --------
    >>> lift_curve([1, 1, 0, 0], [0.9, 0.7, 0.6, 0.1]).lift.round(2)
    array([2.  , 2.  , 1.33, 1.  ])
    """
    return lift_of(
        read_binary("scores", "lift_curve", y_true, y_score, pos_label, sample_weight, horizon=horizon, cause=cause)
    )
