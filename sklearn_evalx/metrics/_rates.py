"""The rates of a two-by-two table."""

from .._inputs import check_number
from .._measures._averaging import NO_NEGATIVES, NO_POSITIVES, Proportion, per_class_measure
from .._measures._definition import FoldSize
from .._measures._measure import compute
from .._samples._summaries import BinaryCounts
from .._samples._undefined import ratio
from .._utils._typing import Data, FloatArray, Label

SENSITIVITY = Proportion(lambda c: (c.tp, c.tp + c.fn), NO_POSITIVES)
SPECIFICITY = Proportion(lambda c: (c.tn, c.tn + c.fp), NO_NEGATIVES)
FALSE_NEGATIVE_RATE = Proportion(lambda c: (c.fn, c.tp + c.fn), NO_POSITIVES)
FALSE_POSITIVE_RATE = Proportion(lambda c: (c.fp, c.tn + c.fp), NO_NEGATIVES)


class _Predictive(Proportion):
    """A predictive value, as it is or by Bayes' rule at another prevalence."""

    def __call__(self, c: BinaryCounts, prevalence: float | None = None) -> FloatArray:
        if prevalence is not None:
            share = check_number(prevalence, "prevalence", 0, 1)
            positive_weight = ratio(share, c.tp + c.fn, undefined=NO_POSITIVES)
            negative_weight = ratio(1 - share, c.tn + c.fp, undefined=NO_NEGATIVES)
            c = BinaryCounts(
                c.tp * positive_weight, c.fp * negative_weight, c.fn * positive_weight, c.tn * negative_weight
            )
        return super().__call__(c)


PPV = _Predictive(lambda c: (c.tp, c.tp + c.fp), "no row is predicted positive")
SELECTION_RATE = Proportion(lambda c: (c.tp + c.fp, c.tp + c.fp + c.fn + c.tn), "the rows have no weight")
NPV = _Predictive(lambda c: (c.tn, c.tn + c.fn), "no row is predicted negative")


@per_class_measure(SENSITIVITY, aliases=("recall", "tpr"), within_class=True, fold_size=FoldSize.BOTH_CLASSES)
def sensitivity(
    y_true: Data,
    y_pred: Data,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the sensitivity, also called recall or the true positive rate.

    The sensitivity is the share of positive rows that are predicted positive: TP / (TP + FN). It ranges from 0 to 1,
    and is undefined without positive rows. This function is also named ``recall`` and ``tpr``.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The sensitivity, or one value per class with ``average=None``.

    See Also
    --------
    specificity : The share of negative rows that are predicted negative.
    ppv : The share of positive predictions that are right.
    sensitivity_at_specificity : The highest sensitivity at a required specificity.

    Examples
    --------
    >>> sensitivity([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.75
    >>> sensitivity(["ill", "ill", "well"], ["ill", "well", "well"], pos_label="ill")
    0.5
    >>> sensitivity(["a", "a", "b", "c"], ["a", "b", "b", "b"], average=None)
    array([0.5, 1. , 0. ])
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(sensitivity, y_true, y_pred, sample_weight, **options)


@per_class_measure(SPECIFICITY, aliases=("tnr",), within_class=True, fold_size=FoldSize.BOTH_CLASSES)
def specificity(
    y_true: Data,
    y_pred: Data,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the specificity, also called the true negative rate.

    The specificity is the share of negative rows that are predicted negative: TN / (TN + FP). It ranges from 0 to 1,
    and is undefined without negative rows. This function is also named ``tnr``.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The specificity, or one value per class with ``average=None``.

    See Also
    --------
    sensitivity : The share of positive rows that are predicted positive.
    npv : The share of negative predictions that are right.
    false_positive_rate : One minus the specificity.

    Examples
    --------
    >>> specificity([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.666...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(specificity, y_true, y_pred, sample_weight, **options)


@per_class_measure(
    FALSE_NEGATIVE_RATE, aliases=("fnr",), better="lower", within_class=True, fold_size=FoldSize.BOTH_CLASSES
)
def false_negative_rate(
    y_true: Data,
    y_pred: Data,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the false negative rate.

    This is the share of positive rows that are predicted negative: FN / (TP + FN), or 1 − sensitivity. It ranges from 0
    (best) to 1, and is undefined without positive rows. This function is also named ``fnr``.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The false negative rate, or one value per class with ``average=None``.

    See Also
    --------
    sensitivity : The share of positive rows that are predicted positive.
    false_positive_rate : One minus the specificity.

    Examples
    --------
    >>> false_negative_rate([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.25
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(false_negative_rate, y_true, y_pred, sample_weight, **options)


@per_class_measure(
    FALSE_POSITIVE_RATE, aliases=("fpr",), better="lower", within_class=True, fold_size=FoldSize.BOTH_CLASSES
)
def false_positive_rate(
    y_true: Data,
    y_pred: Data,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the false positive rate.

    This is the share of negative rows that are predicted positive: FP / (TN + FP), or 1 − specificity. It ranges from 0
    (best) to 1, and is undefined without negative rows. This function is also named ``fpr``.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The false positive rate, or one value per class with ``average=None``.

    See Also
    --------
    specificity : The share of negative rows that are predicted negative.
    false_negative_rate : One minus the sensitivity.

    Examples
    --------
    >>> false_positive_rate([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.333...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(false_positive_rate, y_true, y_pred, sample_weight, **options)


@per_class_measure(PPV, own_prevalence=True, aliases=("precision",))
def ppv(
    y_true: Data,
    y_pred: Data,
    *,
    prevalence: float | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the positive predictive value (PPV), also called precision.

    The PPV is the share of positive predictions that are right: TP / (TP + FP). It ranges from 0 to 1, depends on the
    prevalence, and is undefined if no row is predicted positive. This function is also named ``precision``.

    Parameters
    ----------
    prevalence : float, optional
        The share of positives in the population where the test will be used. The value is then computed at this
        prevalence by Bayes' rule. Give it for case-control data, whose share of positives was set by the design.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The positive predictive value, or one value per class with ``average=None``.

    See Also
    --------
    npv : The share of negative predictions that are right.
    sensitivity : The share of positive rows that are predicted positive.
    positive_likelihood_ratio : The factor by which a positive prediction changes the odds.

    Examples
    --------
    >>> ppv([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.6
    >>> ppv([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0], prevalence=0.01)
    0.022...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(ppv, y_true, y_pred, sample_weight, prevalence=prevalence, **options)


@per_class_measure(NPV, own_prevalence=True)
def npv(
    y_true: Data,
    y_pred: Data,
    *,
    prevalence: float | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the negative predictive value (NPV).

    The NPV is the share of negative predictions that are right: TN / (TN + FN). It ranges from 0 to 1, depends on the
    prevalence, and is undefined if no row is predicted negative.

    Parameters
    ----------
    prevalence : float, optional
        The share of positives in the population where the test will be used. The value is then computed at this
        prevalence by Bayes' rule. Give it for case-control data, whose share of positives was set by the design.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The negative predictive value, or one value per class with ``average=None``.

    See Also
    --------
    ppv : The share of positive predictions that are right.
    specificity : The share of negative rows that are predicted negative.
    negative_likelihood_ratio : The factor by which a negative prediction changes the odds.

    Examples
    --------
    >>> npv([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.8
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(npv, y_true, y_pred, sample_weight, prevalence=prevalence, **options)


@per_class_measure(SELECTION_RATE, better=None, fold_size=FoldSize.ANY)
def selection_rate(
    y_true: Data,
    y_pred: Data,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the share of the rows that are predicted positive.

    This is (TP + FP) / n. It ranges from 0 to 1, and neither end is better, so it has no scorer. Equal selection rates
    in all subgroups are called demographic parity.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The selection rate, or one value per class with ``average=None``.

    See Also
    --------
    ppv : The share of positive predictions that are right.

    Examples
    --------
    >>> selection_rate([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.5
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(selection_rate, y_true, y_pred, sample_weight, prevalence=prevalence, **options)
