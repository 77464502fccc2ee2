"""Overlap between the true and the predicted positives: in labels, masks and sets."""

from collections.abc import Set
from typing import Any

import numpy as np

from .._inputs import as_array, check_flag, check_number
from .._measures._averaging import Proportion, averaged, per_class_measure
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import BinaryCounts, Confusion
from .._samples._undefined import ratio
from .._targets._tables import is_table
from .._utils._typing import Data, FloatArray, Label
from ._rates import PPV, SENSITIVITY

_BOTH_EMPTY = "neither y_true nor y_pred holds a positive"


def _f1(c: BinaryCounts) -> FloatArray:
    return ratio(2 * c.tp, 2 * c.tp + c.fp + c.fn, undefined=_BOTH_EMPTY)


def _f1_of_averages(confusion: Confusion) -> FloatArray:
    ppv = averaged(PPV, confusion, "macro")
    sensitivity = averaged(SENSITIVITY, confusion, "macro")
    return 2 * ppv * sensitivity / np.where(ppv + sensitivity == 0, 1, ppv + sensitivity)


def _must_be_multilabel(truth: Data, weight: Data, average: str | None) -> bool:
    """Whether only a table of labels could be meant."""
    return is_table(truth) and (hasattr(truth, "nnz") or average == "samples" or np.ndim(weight) == 1)


def _fbeta(c: BinaryCounts, beta: float) -> FloatArray:
    beta_squared = check_number(beta, "beta", 0) ** 2
    return ratio(
        (1 + beta_squared) * c.tp, (1 + beta_squared) * c.tp + c.fp + beta_squared * c.fn, undefined=_BOTH_EMPTY
    )


def _overlap(
    function: Any, truth: Data, prediction: Data, weight: Data, multilabel: bool | None, **options: Any
) -> Any:
    """Compute `function`, Dice or Jaccard, for labels, multilabel tables, sets or masks.

    Sets and masks become two columns of labels, with a row for each member or pixel.
    """
    if multilabel is not None:
        check_flag(multilabel, "multilabel")
    if multilabel and not is_table(truth):
        raise ValueError("multilabel=True needs y_true as a table with a column for each label. Leave it out.")
    if multilabel or (multilabel is None and _must_be_multilabel(truth, weight, options["average"])):
        return compute(function, truth, prediction, weight, **options)
    if isinstance(truth, Set) and isinstance(prediction, Set):
        if weight is not None or options["pos_label"] is not None or options["average"] != "binary":
            raise ValueError("Sets have no rows or classes. Leave out sample_weight, pos_label and average.")
        members = [*(truth | prediction)] or [None]
        return compute(function, [m in truth for m in members], [m in prediction for m in members], **options)
    if isinstance(truth, Set) or isinstance(prediction, Set):
        raise TypeError("Only one of y_true and y_pred is a set. Pass two sets, or two arrays.")
    given = {"y_true": truth, "y_pred": prediction, **({} if weight is None else {"sample_weight": weight})}
    arrays = {name: as_array(values, name) for name, values in given.items()}
    if all(array.size == len(array) and array.ndim <= 2 for array in arrays.values()):
        return compute(function, truth, prediction, weight, **options)
    for name, array in arrays.items():
        if array.shape != arrays["y_true"].shape:
            raise ValueError(
                f"y_true has shape {arrays['y_true'].shape} and {name} has shape {array.shape}. "
                "Pass masks of the same shape."
            )
    ambiguous = arrays["y_true"].ndim == 2 and options["average"] != "binary"
    if multilabel is None and ambiguous and all(np.isin(arrays[name], (0, 1)).all() for name in ("y_true", "y_pred")):
        raise ValueError(
            f"For {function.__name__}, these tables could have a column for each label, or be one mask whose values "
            "0 and 1 are averaged over. Pass multilabel=True for the first, or multilabel=False for the second."
        )
    return compute(function, *(array.ravel() for array in arrays.values()), **options)


@per_class_measure(_f1, fold_size=FoldSize.SMOOTH_RATIO)
def f1(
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
    """Compute the F1 score, the harmonic mean of PPV (precision) and sensitivity (recall).

    F1 is 2 TP / (2 TP + FP + FN). It ranges from 0 to 1, and is undefined if no row is positive or predicted positive.
    ``average='macro'`` gives the mean of the classes' F1 scores, which differs from :func:`f1_of_averages`.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The F1 score, or one value per class with ``average=None``.

    See Also
    --------
    fbeta : The F score with a chosen weight for sensitivity.
    f1_of_averages : The harmonic mean of the macro-averaged PPV and sensitivity.
    dice : The F1 score for segmentation masks and sets.

    Examples
    --------
    >>> f1([1, 1, 1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 0, 1, 1, 0, 0, 0, 0])
    0.666...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(f1, y_true, y_pred, sample_weight, prevalence=prevalence, **options)


@register_measure(_f1_of_averages, "labels", symmetric=True)
def f1_of_averages(
    y_true: Data,
    y_pred: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute the harmonic mean of the macro-averaged PPV and sensitivity.

    With P the mean PPV of the classes and S their mean sensitivity, this is 2 P S / (P + S). It ranges from 0 to 1.
    Some authors call it "macro F1", but it differs from ``f1(average="macro")``. A class whose PPV or sensitivity is
    undefined is left out of that average, with a warning.

    Returns
    -------
    float
        The F1 score of the two averages.

    See Also
    --------
    f1 : With ``average='macro'``, the mean of the classes' F1 scores.

    Examples
    --------
    >>> f1_of_averages(["a", "a", "b", "b"], ["a", "b", "b", "b"])
    0.789...
    """
    return compute(
        f1_of_averages, y_true, y_pred, sample_weight, prevalence=prevalence, labels=labels, zero_division=zero_division
    )


@per_class_measure(_f1, fold_size=FoldSize.SMOOTH_RATIO)
def dice(
    y_true: Data,
    y_pred: Data,
    *,
    multilabel: bool | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the Dice coefficient of two label arrays, masks or sets.

    The coefficient is 2 TP / (2 TP + FP + FN), which for labels equals :func:`f1`.

    It ranges from 0 to 1. It is undefined if both the truth and the prediction are empty; a false positive on an empty
    truth gives 0. To leave the background out of an average over several classes, list the others in ``labels``.

    Parameters
    ----------
    y_true : array-like or set
        The true labels, a segmentation mask of any dimension, or a set.
    y_pred : array-like or set
        The prediction, in the same form and shape.
    multilabel : bool, optional
        Whether a table of 0 and 1 has a column for each label (True) or is one mask (False). By default it is read as a
        mask, with a warning where either could be meant, unless only labels make sense: for a sparse table, with one
        weight per row, or with ``average='samples'``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row or, for masks, for each pixel. Sets take no weights.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The Dice coefficient, or one value per class with ``average=None``.

    See Also
    --------
    jaccard : The intersection over the union of labels, masks or sets.
    pair_dice : The Dice coefficient on pairs of rows, for clusterings.

    References
    ----------
    .. [1] Dice LR (1945). Measures of the amount of ecologic association between species. Ecology 26(3), 297-302.

    Examples
    --------
    >>> dice({"TP53", "BRCA1", "EGFR"}, {"TP53", "BRCA1", "KRAS"})
    0.666...
    >>> dice([[1, 1], [0, 0]], [[1, 1], [1, 0]])
    0.8
    """
    return _overlap(
        dice,
        y_true,
        y_pred,
        sample_weight,
        multilabel,
        pos_label=pos_label,
        average=average,
        labels=labels,
        prevalence=prevalence,
        zero_division=zero_division,
    )


@per_class_measure(Proportion(lambda c: (c.tp, c.tp + c.fp + c.fn), _BOTH_EMPTY), fold_size=FoldSize.SMOOTH_RATIO)
def jaccard(
    y_true: Data,
    y_pred: Data,
    *,
    multilabel: bool | None = None,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the Jaccard index of two label arrays, masks or sets.

    The index is the size of the intersection over that of the union: TP / (TP + FP + FN).

    It ranges from 0 to 1. It is undefined if both the truth and the prediction are empty; a false positive on an empty
    truth gives 0. To leave the background out of an average over several classes, list the others in ``labels``.

    Parameters
    ----------
    y_true : array-like or set
        The true labels, a segmentation mask of any dimension, or a set.
    y_pred : array-like or set
        The prediction, in the same form and shape.
    multilabel : bool, optional
        Whether a table of 0 and 1 has a column for each label (True) or is one mask (False). By default it is read as a
        mask, with a warning where either could be meant, unless only labels make sense: for a sparse table, with one
        weight per row, or with ``average='samples'``.
    sample_weight : array-like, optional
        A weight of 0 or more for each row or, for masks, for each pixel. Sets take no weights.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The Jaccard index, or one value per class with ``average=None``.

    See Also
    --------
    dice : The F1 score for segmentation masks and sets.
    pair_jaccard : The Jaccard index on pairs of rows, for clusterings.

    Examples
    --------
    >>> jaccard({"TP53", "BRCA1", "EGFR"}, {"TP53", "BRCA1", "KRAS"})
    0.5
    >>> jaccard([[1, 1], [0, 0]], [[1, 1], [1, 0]])
    0.666...
    """
    return _overlap(
        jaccard,
        y_true,
        y_pred,
        sample_weight,
        multilabel,
        pos_label=pos_label,
        average=average,
        labels=labels,
        prevalence=prevalence,
        zero_division=zero_division,
    )


@per_class_measure(_fbeta, fold_size=FoldSize.SMOOTH_RATIO)
def fbeta(
    y_true: Data,
    y_pred: Data,
    beta: float,
    *,
    pos_label: Label = None,
    average: str | None = "binary",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the F-beta score, a weighted harmonic mean of PPV and sensitivity.

    Sensitivity counts β times as much as PPV: (1 + β²) TP / ((1 + β²) TP + FP + β² FN). The score ranges from 0 to 1,
    and is undefined if no row is positive or predicted positive.

    Parameters
    ----------
    beta : float
        The weight of sensitivity, above 0. Above 1, a false negative matters more than a false positive.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The F-beta score, or one value per class with ``average=None``.

    See Also
    --------
    f1 : The harmonic mean of PPV and sensitivity.
    expected_cost : The mean cost per row, from a table of costs.

    Examples
    --------
    >>> fbeta([1, 1, 1, 0], [1, 0, 0, 0], beta=2)
    0.384...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(fbeta, y_true, y_pred, sample_weight, prevalence=prevalence, beta=beta, **options)
