"""Measures of scores at their best operating points."""

import numpy as np
from scipy.special import betainc

from .._inputs import check_number
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Ranking, dot
from .._utils._typing import Data, FloatArray, Label
from ._areas import class_sizes

SLACK = 1e-12  # 19 of 20 meets a target of 0.95, whatever the rounding


def _sensitivity_at_specificity(r: Ranking, specificity: float) -> FloatArray:
    check_number(specificity, "specificity", 0, 1, ends="[]")
    allowed = (1 - specificity + SLACK) * r.n_negative[..., None]
    return dot(r.positives, r.fp <= allowed) / class_sizes(r)[0]


def _specificity_at_sensitivity(r: Ranking, sensitivity: float) -> FloatArray:
    check_number(sensitivity, "sensitivity", 0, 1, ends="[]")
    needed = (r.tp - r.positives < (sensitivity - SLACK) * r.n_positive[..., None]) & (r.positives > 0)
    return 1 - np.where(needed, r.fp, 0.0).max(axis=-1, initial=0.0) / class_sizes(r)[1]


def _expected_loss(edges: tuple[FloatArray, FloatArray], b: float, a: float = 2) -> float:
    """The loss at the best threshold, averaged over costs that follow Beta(a, b).

    `edges` holds the positives and the negatives along each edge of the ROC convex hull. An edge's rows are called
    positive at costs below its precision.
    """
    positives, negatives = edges
    precision = positives / (positives + negatives)
    false_alarms = negatives * a * betainc(a + 1, b, precision)
    return float(np.sum(false_alarms + positives * b * betainc(b + 1, a, 1 - precision)) / (a + b))


def _h_measure(r: Ranking, severity_ratio: float | None) -> FloatArray:
    """One minus the expected loss over that of scores that rank nothing, whose hull is a single edge."""
    if severity_ratio is not None:
        check_number(severity_ratio, "severity_ratio", 0)
    positives, negatives = map(np.asarray, class_sizes(r))
    result = np.full(positives.shape, np.nan)
    for i in np.ndindex(result.shape):
        if not np.isnan(positives[i]):
            b = 1 + 1 / float(severity_ratio or positives[i] / negatives[i])
            result[i] = 1 - _expected_loss(r.item(i).hull(), b) / _expected_loss((positives[i], negatives[i]), b)
    return result


@register_measure(_h_measure, "scores", fold_size=FoldSize.NONE_SUFFICES, several_classes=False)
def h_measure(
    y_true: Data,
    y_score: Data,
    *,
    severity_ratio: float | None = None,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute Hand's H measure.

    H is 1 − expected loss at the best threshold / expected loss without the scores. The expectation is over the cost of
    a false positive as a share of both costs, which follows Beta(2, 1 + 1 / severity_ratio). ``severity_ratio=1`` gives
    the Beta(2, 2) of Hand (2009).

    It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes. In small samples it is above 0 even
    without skill.

    Parameters
    ----------
    severity_ratio : float, optional
        The most likely ratio of the cost of a false positive to that of a false negative. By default, the number of
        positive rows divided by the number of negative rows.

    Returns
    -------
    float
        The H measure.

    See Also
    --------
    roc_auc : The area under the ROC curve.
    sklearn_evalx.curves.cost_curve : Compute the lowest expected cost for all costs and prevalences.

    References
    ----------
    .. [1] Hand DJ (2009). Measuring classifier performance: a coherent alternative to the area under the ROC curve.
       Machine Learning 77(1), 103-123.

    Examples
    --------
    >>> h_measure([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.5
    """
    options = {"pos_label": pos_label, "labels": labels, "zero_division": zero_division}
    return compute(
        h_measure, y_true, y_score, sample_weight, prevalence=prevalence, severity_ratio=severity_ratio, **options
    )


@register_measure(
    _sensitivity_at_specificity, "scores", within_class=True, fold_size=FoldSize.LONG_TAIL, several_classes=False
)
def sensitivity_at_specificity(
    y_true: Data,
    y_score: Data,
    specificity: float = 0.95,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute the highest sensitivity among the thresholds that reach a given specificity.

    This is the maximum of sensitivity(t) over the thresholds t with specificity(t) ≥ the target. Only thresholds that
    can be applied count: none separates rows with tied scores, and nothing is interpolated. It ranges from 0 to 1, and
    is undefined unless ``y_true`` holds both classes.

    Parameters
    ----------
    specificity : float, default=0.95
        The specificity to reach, from 0 to 1.

    Returns
    -------
    float
        The sensitivity at the best such threshold.

    See Also
    --------
    specificity_at_sensitivity : The highest specificity at a required sensitivity.
    partial_auc : The area under the ROC curve at low false positive rates.
    sklearn_evalx.curves.RocCurve.operating_point : Find the threshold itself.

    Examples
    --------
    >>> sensitivity_at_specificity([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], specificity=0.9)
    0.5
    """
    options = {"pos_label": pos_label, "labels": labels, "zero_division": zero_division}
    return compute(sensitivity_at_specificity, y_true, y_score, sample_weight, specificity=specificity, **options)


@register_measure(
    _specificity_at_sensitivity, "scores", within_class=True, fold_size=FoldSize.LONG_TAIL, several_classes=False
)
def specificity_at_sensitivity(
    y_true: Data,
    y_score: Data,
    sensitivity: float = 0.95,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute the highest specificity among the thresholds that reach a given sensitivity.

    This is the maximum of specificity(t) over the thresholds t with sensitivity(t) ≥ the target. Nothing is
    interpolated between thresholds. It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes.

    Parameters
    ----------
    sensitivity : float, default=0.95
        The sensitivity to reach, from 0 to 1.

    Returns
    -------
    float
        The specificity at the best such threshold.

    See Also
    --------
    sensitivity_at_specificity : The highest sensitivity at a required specificity.
    sklearn_evalx.curves.RocCurve.operating_point : Find the threshold itself.

    Examples
    --------
    >>> specificity_at_sensitivity([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], sensitivity=0.9)
    0.5
    """
    options = {"pos_label": pos_label, "labels": labels, "zero_division": zero_division}
    return compute(specificity_at_sensitivity, y_true, y_score, sample_weight, sensitivity=sensitivity, **options)
