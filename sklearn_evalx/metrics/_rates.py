"""The rates of a two-by-two table."""

from .._inputs import check_number
from .._measures._averaging import NO_NEGATIVES, NO_POSITIVES, Proportion, per_class_measure
from .._measures._measure import BOTH_CLASSES
from .._measures._quantity import compute
from .._samples._summaries import BinaryCounts
from .._samples._undefined import ratio
from .._typing import Data, FloatArray, Label

SENSITIVITY = Proportion(lambda c: (c.tp, c.tp + c.fn), NO_POSITIVES)
SPECIFICITY = Proportion(lambda c: (c.tn, c.tn + c.fp), NO_NEGATIVES)
FALSE_NEGATIVE_RATE = Proportion(lambda c: (c.fn, c.tp + c.fn), NO_POSITIVES)
FALSE_POSITIVE_RATE = Proportion(lambda c: (c.fp, c.tn + c.fp), NO_NEGATIVES)


class _Predictive(Proportion):
    """A predictive value, as it is or by Bayes' rule at another prevalence."""

    def __call__(self, c: BinaryCounts, prevalence: float | None = None) -> FloatArray:
        if prevalence is not None:
            share = check_number(prevalence, "prevalence", 0, 1)
            ill, well = (
                ratio(share, c.tp + c.fn, undefined=NO_POSITIVES),
                ratio(1 - share, c.tn + c.fp, undefined=NO_NEGATIVES),
            )
            c = BinaryCounts(c.tp * ill, c.fp * well, c.fn * ill, c.tn * well)
        return super().__call__(c)


PPV = _Predictive(lambda c: (c.tp, c.tp + c.fp), "no row is predicted positive")
NPV = _Predictive(lambda c: (c.tn, c.tn + c.fn), "no row is predicted negative")


@per_class_measure(SENSITIVITY, aliases=("recall", "tpr"), within_class=True, fewest=BOTH_CLASSES)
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
    """The share of positive rows that are found: TP / (TP + FN).

    It ranges from 0 to 1, and is undefined without positive rows. Also named ``recall`` and ``tpr``.

    Examples
    --------
    >>> sensitivity([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.75
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(sensitivity, y_true, y_pred, sample_weight, **options)


@per_class_measure(SPECIFICITY, aliases=("tnr",), within_class=True, fewest=BOTH_CLASSES)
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
    """The share of negative rows that are cleared: TN / (TN + FP).

    It ranges from 0 to 1, and is undefined without negative rows. Also named ``tnr``.

    Examples
    --------
    >>> specificity([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.666...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(specificity, y_true, y_pred, sample_weight, **options)


@per_class_measure(FALSE_NEGATIVE_RATE, aliases=("fnr",), better="lower", within_class=True, fewest=BOTH_CLASSES)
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
    """The share of positive rows that are missed: FN / (TP + FN).

    It ranges from 0 (best) to 1, and is undefined without positive rows. Also named ``fnr``.

    Examples
    --------
    >>> false_negative_rate([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.25
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(false_negative_rate, y_true, y_pred, sample_weight, **options)


@per_class_measure(FALSE_POSITIVE_RATE, aliases=("fpr",), better="lower", within_class=True, fewest=BOTH_CLASSES)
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
    """The share of negative rows that raise a false alarm: FP / (TN + FP).

    It ranges from 0 (best) to 1, and is undefined without negative rows. Also named ``fpr``.

    Examples
    --------
    >>> false_positive_rate([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.333...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(false_positive_rate, y_true, y_pred, sample_weight, **options)


@per_class_measure(PPV, aliases=("precision",))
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
    """Positive predictive value, the share of positive predictions that are right: TP / (TP + FP).

    It ranges from 0 to 1, depends on the prevalence, and is undefined if no row is predicted positive.
    Also named ``precision``.

    Parameters
    ----------
    prevalence : float, optional
        The share of positives where the test will be used. Give it for case-control data, whose own share is chosen.

    Examples
    --------
    >>> ppv([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.6
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(ppv, y_true, y_pred, sample_weight, prevalence=prevalence, **options)


@per_class_measure(NPV)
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
    """Negative predictive value, the share of negative predictions that are right: TN / (TN + FN).

    It ranges from 0 to 1, depends on the prevalence, and is undefined if no row is predicted negative.

    Parameters
    ----------
    prevalence : float, optional
        The share of positives where the test will be used. Give it for case-control data, whose own share is chosen.

    Examples
    --------
    >>> npv([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.8
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(npv, y_true, y_pred, sample_weight, prevalence=prevalence, **options)
