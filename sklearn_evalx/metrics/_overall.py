"""Measures of the whole confusion matrix."""

import numpy as np

from .._measures._averaging import averaged
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Confusion, dot
from .._samples._undefined import ratio, undefined_where
from .._utils._typing import Data, FloatArray
from ._rates import SENSITIVITY
from ._regression import NO_WEIGHT


def _right(c: Confusion) -> tuple[FloatArray, FloatArray]:
    """The weight of the correct rows, and that of all rows."""
    return c.one_vs_all.tp.sum(axis=-1), c.total


def _wrong(c: Confusion) -> tuple[FloatArray, FloatArray]:
    """The weight of the wrong rows, and that of all rows."""
    return c.one_vs_all.fn.sum(axis=-1), c.total


def _balanced_accuracy(c: Confusion) -> FloatArray:
    one_class = (c.actual > 0).sum(axis=-1) < 2
    if one_class.all():
        return undefined_where(True, c.total, "y_true holds only one class")
    return undefined_where(one_class, averaged(SENSITIVITY, c, "macro"), "y_true holds only one class")


def _mcc(c: Confusion) -> FloatArray:
    def spread(sizes: FloatArray, name: str) -> FloatArray:
        value = dot(sizes, sizes.sum(axis=-1, keepdims=True) - sizes)
        return np.sqrt(undefined_where(value == 0, value, f"{name} holds only one class"))

    t = c.one_vs_all
    return (dot(t.tp, t.tn) - dot(t.fp, t.fn)) / (spread(c.actual, "y_true") * spread(c.predicted, "y_pred"))


@register_measure(
    lambda c: ratio(*_right(c), undefined=NO_WEIGHT),
    "labels",
    symmetric=True,
    row_mean=True,
    fraction=_right,
    whole_rows=True,
    aliases=("subset_accuracy",),
)
def accuracy(
    y_true: Data, y_pred: Data, *, labels: Data = None, sample_weight: Data = None, prevalence: float | None = None
) -> float:
    """Compute the accuracy, the share of rows that are predicted correctly.

    It ranges from 0 to 1, and is never undefined. Compare it with the share of the most common class, which is the
    accuracy of always predicting that class.

    For multilabel data, a row is correct only if all its labels are. This is the subset accuracy, and the function is
    also named ``subset_accuracy``.

    Returns
    -------
    float
        The number of correct rows divided by the number of rows.

    See Also
    --------
    balanced_accuracy : The mean of the classes' sensitivities.
    mcc : The correlation between the true and the predicted classes.
    error_rate : One minus the accuracy.
    hamming_loss : The share of wrong labels in multilabel data.

    Examples
    --------
    >>> accuracy(["ill", "ill", "well", "well"], ["ill", "well", "well", "well"])
    0.75
    """
    return compute(accuracy, y_true, y_pred, sample_weight, prevalence=prevalence, labels=labels)


@register_measure(
    lambda c: ratio(*_wrong(c), undefined=NO_WEIGHT),
    "labels",
    better="lower",
    symmetric=True,
    row_mean=True,
    fraction=_wrong,
    whole_rows=True,
)
def error_rate(
    y_true: Data, y_pred: Data, *, labels: Data = None, sample_weight: Data = None, prevalence: float | None = None
) -> float:
    """Compute the error rate, the share of rows that are predicted wrongly.

    The error rate is 1 − accuracy. It ranges from 0 (best) to 1, and is never undefined.

    Returns
    -------
    float
        The number of wrong rows divided by the number of rows.

    See Also
    --------
    accuracy : The share of rows that are predicted correctly.
    expected_cost : The mean cost per row, from a table of costs.

    Examples
    --------
    >>> error_rate(["ill", "ill", "well", "well"], ["ill", "well", "well", "well"])
    0.25
    """
    return compute(error_rate, y_true, y_pred, sample_weight, prevalence=prevalence, labels=labels)


@register_measure(_balanced_accuracy, "labels", symmetric=True, within_class=True, fold_size=FoldSize.BOTH_CLASSES)
def balanced_accuracy(
    y_true: Data, y_pred: Data, *, labels: Data = None, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """Compute the balanced accuracy, the mean of the classes' sensitivities.

    For two classes, this is (sensitivity + specificity) / 2. It ranges from 0 to 1, is 1 / k for k classes without
    skill, and is undefined if ``y_true`` holds only one class.

    Returns
    -------
    float
        The balanced accuracy.

    See Also
    --------
    accuracy : The share of rows that are predicted correctly.
    mcc : The correlation between the true and the predicted classes.
    youden_index : Sensitivity plus specificity, minus one.

    References
    ----------
    .. [1] Brodersen KH, Ong CS, Stephan KE, Buhmann JM (2010). The balanced accuracy and its posterior distribution.
       Proceedings of the 20th International Conference on Pattern Recognition, 3121-3124.

    Examples
    --------
    >>> balanced_accuracy([1, 0, 0, 0], [0, 0, 0, 0])
    0.5
    """
    return compute(balanced_accuracy, y_true, y_pred, sample_weight, labels=labels, zero_division=zero_division)


@register_measure(_mcc, "labels", range=(-1.0, 1.0), chance=0.0, symmetric=True)
def mcc(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute the Matthews correlation coefficient (MCC).

    For two classes, it is::

        (TP × TN − FP × FN) / √((TP + FP)(TP + FN)(TN + FP)(TN + FN))

    For more classes, it is Gorodkin's generalisation. It ranges from −1 to 1, is 0 without skill, and is undefined if
    ``y_true`` or ``y_pred`` holds only one class.

    Returns
    -------
    float
        The correlation between the true and the predicted classes.

    See Also
    --------
    balanced_accuracy : The mean of the classes' sensitivities.
    cohen_kappa : The agreement of two raters beyond chance.

    References
    ----------
    .. [1] Matthews BW (1975). Comparison of the predicted and observed secondary structure of T4 phage lysozyme.
       Biochimica et Biophysica Acta 405(2), 442-451.
    .. [2] Gorodkin J (2004). Comparing two K-category assignments by a K-category correlation coefficient.
       Computational Biology and Chemistry 28(5-6), 367-374.

    Examples
    --------
    >>> mcc([1, 1, 0, 0], [1, 0, 0, 0])
    0.577...
    """
    return compute(
        mcc, y_true, y_pred, sample_weight, prevalence=prevalence, labels=labels, zero_division=zero_division
    )


@register_measure(
    lambda c: ratio(*_wrong(c), undefined=NO_WEIGHT),
    "labels",
    better="lower",
    symmetric=True,
    row_mean=True,
    fraction=_wrong,
)
def hamming_loss(
    y_true: Data, y_pred: Data, *, labels: Data = None, sample_weight: Data = None, prevalence: float | None = None
) -> float:
    """Compute the Hamming loss, the share of labels that are wrong.

    For multilabel data, this is the number of wrong labels divided by rows × labels. With one label per row, it is the
    error rate. It ranges from 0 (best) to 1, and is never undefined.

    Parameters
    ----------
    y_true : array-like of shape (n,) or (n, n_labels)
        The true labels, or a table of 0 and 1 with a column for each label.
    y_pred : array-like of shape (n,) or (n, n_labels)
        The predicted labels, in the same form.

    Returns
    -------
    float
        The Hamming loss.

    See Also
    --------
    accuracy : The share of rows whose labels are all correct.

    Examples
    --------
    >>> hamming_loss([[1, 0], [1, 1]], [[1, 0], [0, 1]])
    0.25
    """
    return compute(hamming_loss, y_true, y_pred, sample_weight, prevalence=prevalence, labels=labels)
