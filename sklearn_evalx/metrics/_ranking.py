"""Areas under the ROC and precision-recall curves."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from .._inputs import check_choice, check_count, check_flag, check_number
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._samples import ClassRankings
from .._samples._summaries import Ranking, dot
from .._samples._undefined import over_classes, ratio
from .._utils._typing import Data, FloatArray, Label
from ._areas import auc, auc_gradient, class_sizes, divided, gini_gradient, mean_precision, precision_gradient


def _pr_auc(r: Ranking) -> FloatArray:
    """The area under the interpolated precision-recall curve, integrated exactly over each distinct positive score."""
    # Along a step, false positives grow in line with true ones, so precision is x / (slope * x + offset).
    before = r.tp - r.positives
    ties = r.ties
    slope = 1 + divided(ties, r.positives)
    offset = r.above - (slope - 1) * before
    area = r.positives / slope - offset / slope**2 * np.log1p(divided(r.positives + ties, before + r.above))
    return np.where(r.positives > 0, area, 0.0).sum(axis=-1) / class_sizes(r)[0]


def _partial_auc(r: Ranking, max_fpr: float, standardize: bool) -> FloatArray:
    """The area under the ROC curve up to `max_fpr`. `standardize` maps chance to 0.5 and a perfect ranking to 1."""
    check_number(max_fpr, "max_fpr", 0, 1, ends="(]")
    check_flag(standardize, "standardize")
    positives, negatives = class_sizes(r)
    room = np.maximum(max_fpr * r.n_negative[..., None] - r.above, 0)
    ties = r.ties
    crossed = np.minimum(room, ties)
    width = np.where(ties > 0, divided(crossed * (room - crossed / 2), ties), room)
    area = dot(r.positives, width) / (positives * negatives)
    by_chance = max_fpr**2 / 2
    return (1 + (area - by_chance) / (max_fpr - by_chance)) / 2 if standardize else area


def _one_vs_rest(
    formula: Callable[[Ranking], FloatArray], summary: Ranking | ClassRankings, average: str | None
) -> FloatArray:
    """The formula for a two-class ranking, or for each of several classes against the rest, averaged as asked."""
    check_choice(average, "average", ("macro", "micro", "weighted", None))
    if isinstance(summary, Ranking):
        return formula(summary)
    if average == "micro":
        return formula(summary.pooled())
    labels = summary.sample.classes.labels
    values = np.stack([formula(summary.ranking(c)) for c in range(len(labels))], axis=-1)
    return over_classes(values, labels, summary.actual if average == "weighted" else None, average is not None)


def _roc_auc(summary: Ranking | ClassRankings, multi_class: str, average: str | None) -> FloatArray:
    check_choice(multi_class, "multi_class", ("ovr", "ovo"))
    if multi_class == "ovr" or isinstance(summary, Ranking):
        return _one_vs_rest(auc, summary, average)
    check_choice(average, "With multi_class='ovo', average", ("macro", "weighted"))
    labels = summary.sample.classes.labels
    actual = summary.actual
    pairs = list(combinations(range(len(labels)), 2))
    values = np.stack([(auc(summary.ranking(i, j)) + auc(summary.ranking(j, i))) / 2 for i, j in pairs], axis=-1)
    weights = actual[..., np.array(pairs)].sum(axis=-1) if average == "weighted" else None
    return over_classes(values, [(labels[i], labels[j]) for i, j in pairs], weights, True)


def _gini(summary: Ranking | ClassRankings, multi_class: str, average: str | None) -> FloatArray:
    return 2 * _roc_auc(summary, multi_class, average) - 1


AUC_FACTS = {
    "symmetric": True,
    "within_class": True,
    "fold_size": FoldSize.BOTH_CLASSES,
    "kind": "auc",
}


@register_measure(_roc_auc, "scores", chance=0.5, gradient=auc_gradient, **AUC_FACTS)
def roc_auc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    multi_class: str = "ovr",
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the area under the ROC curve (AUC).

    The AUC is the probability that a random positive row has a higher score than a random negative row, plus half the
    probability that they tie. It ranges from 0 to 1, is 0.5 without skill, and is undefined unless ``y_true`` holds
    both classes. Scores are never flipped: a value below 0.5 means that they point the wrong way.

    Parameters
    ----------
    multi_class : {'ovr', 'ovo'}, default='ovr'
        For more than two classes, ``'ovr'`` scores each class against the rest. ``'ovo'`` is Hand and Till's mean over
        all pairs of classes, and needs ``average='macro'`` or ``'weighted'``.
    average : {'macro', 'weighted', 'micro', 'samples'} or None, default='macro'
        How the results of several classes or labels are combined. It has no effect on one positive class.

        - ``'macro'``: the mean over the classes.
        - ``'weighted'``: the mean over the classes, weighted by their sizes in ``y_true``.
        - ``'micro'``: the result of the scores of all classes, pooled into one ranking.
        - ``'samples'``: the mean over the rows, for multilabel data only.
        - ``None``: one value per class.

        A class whose value is undefined is left out of a mean, with a warning.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The AUC, or one value per class for several classes with ``average=None``.

    See Also
    --------
    partial_auc : The area under the ROC curve at low false positive rates.
    average_precision : The area under the precision-recall curve, taken as steps.
    sklearn_evalx.curves.roc_curve : Compute the ROC curve.
    sklearn_evalx.stats.delong_test : Compare the AUCs of two models on the same rows.

    References
    ----------
    .. [1] Hanley JA, McNeil BJ (1982). The meaning and use of the area under a receiver operating characteristic (ROC)
       curve. Radiology 143(1), 29-36.
    .. [2] Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for multiple class
       classification problems. Machine Learning 45(2), 171-186.

    Examples
    --------
    >>> roc_auc(["ill", "ill", "well", "well"], [0.9, 0.4, 0.6, 0.1], pos_label="ill")
    0.75
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(roc_auc, y_true, y_score, sample_weight, multi_class=multi_class, **options)


@register_measure(_gini, "scores", range=(-1.0, 1.0), chance=0.0, gradient=gini_gradient, **AUC_FACTS)
def gini(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    multi_class: str = "ovr",
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the Gini coefficient of a ranking, also called Somers' D.

    The coefficient is 2 × AUC − 1. It ranges from −1 to 1, is 0 without skill, and is undefined unless ``y_true`` holds
    both classes.

    Parameters
    ----------
    multi_class : {'ovr', 'ovo'}, default='ovr'
        For more than two classes, ``'ovr'`` scores each class against the rest. ``'ovo'`` is Hand and Till's mean over
        all pairs of classes, and needs ``average='macro'`` or ``'weighted'``.
    average : {'macro', 'weighted', 'micro', 'samples'} or None, default='macro'
        How the results of several classes or labels are combined. It has no effect on one positive class.

        - ``'macro'``: the mean over the classes.
        - ``'weighted'``: the mean over the classes, weighted by their sizes in ``y_true``.
        - ``'micro'``: the result of the scores of all classes, pooled into one ranking.
        - ``'samples'``: the mean over the rows, for multilabel data only.
        - ``None``: one value per class.

        A class whose value is undefined is left out of a mean, with a warning.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The Gini coefficient, or one value per class for several classes with ``average=None``.

    See Also
    --------
    roc_auc : The area under the ROC curve.

    References
    ----------
    .. [1] Hand DJ, Till RJ (2001). A simple generalisation of the area under the ROC curve for multiple class
       classification problems. Machine Learning 45(2), 171-186.

    Examples
    --------
    >>> gini([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.5
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(gini, y_true, y_score, sample_weight, multi_class=multi_class, **options)


@register_measure(_partial_auc, "scores", within_class=True, fold_size=FoldSize.BEST_CUT, several_classes=False)
def partial_auc(
    y_true: Data,
    y_score: Data,
    *,
    max_fpr: float = 0.1,
    standardize: bool = True,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute the area under the ROC curve up to a given false positive rate.

    The area A up to the false positive rate m ranges from 0 to m. McClish's standardisation turns it into::

        (1 + (A − m²/2) / (m − m²/2)) / 2

    which lies between 0 and 1, and is 0.5 without skill. Ties count half. The measure is undefined unless ``y_true``
    holds both classes.

    Parameters
    ----------
    max_fpr : float, default=0.1
        The highest false positive rate of interest, m. It is above 0 and at most 1.
    standardize : bool, default=True
        Whether to apply McClish's standardisation.

    Returns
    -------
    float
        The standardised area, or the plain area with ``standardize=False``.

    See Also
    --------
    roc_auc : The area under the ROC curve.
    sensitivity_at_specificity : The highest sensitivity at a required specificity.

    References
    ----------
    .. [1] McClish DK (1989). Analyzing a portion of the ROC curve. Medical Decision Making 9(3), 190-195.

    Examples
    --------
    >>> partial_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], max_fpr=0.5, standardize=False)
    0.25
    """
    options = {"pos_label": pos_label, "labels": labels, "zero_division": zero_division}
    return compute(partial_auc, y_true, y_score, sample_weight, max_fpr=max_fpr, standardize=standardize, **options)


@register_measure(
    lambda summary, average: _one_vs_rest(mean_precision, summary, average),
    "scores",
    fold_size=FoldSize.BEST_CUT,
    margins=True,
    gradient=precision_gradient,
)
def average_precision(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the average precision (AP).

    This is the mean of the precision at each positive row's score, or Σ (gain in recall) × precision over the
    thresholds. It treats the precision-recall curve as steps, whereas :func:`pr_auc` interpolates.

    It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes. Without skill it is near the
    prevalence, and above the prevalence in small samples.

    Parameters
    ----------
    average : {'macro', 'weighted', 'micro', 'samples'} or None, default='macro'
        How the results of several classes or labels are combined. It has no effect on one positive class.

        - ``'macro'``: the mean over the classes.
        - ``'weighted'``: the mean over the classes, weighted by their sizes in ``y_true``.
        - ``'micro'``: the result of the scores of all classes, pooled into one ranking.
        - ``'samples'``: the mean over the rows, for multilabel data only.
        - ``None``: one value per class.

        A class whose value is undefined is left out of a mean, with a warning.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The average precision, or one value per class for several classes with ``average=None``.

    See Also
    --------
    pr_auc : The area under the interpolated precision-recall curve.
    roc_auc : The area under the ROC curve.
    sklearn_evalx.curves.pr_curve : Compute the precision-recall curve.

    Examples
    --------
    >>> average_precision([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.833...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(average_precision, y_true, y_score, sample_weight, prevalence=prevalence, **options)


@register_measure(
    lambda summary, average: _one_vs_rest(_pr_auc, summary, average),
    "scores",
    fold_size=FoldSize.BEST_CUT,
    margins=True,
    gradient=precision_gradient,
)
def pr_auc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """Compute the area under the precision-recall curve, with Davis and Goadrich's interpolation.

    Between two thresholds, the false positives are taken to grow linearly with the true positives, and ∫ precision
    d(recall) is computed exactly. :func:`average_precision` instead uses the precision at the end of each step, which
    gives a slightly higher value without ties, and usually a lower one with many ties.

    It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes.

    Parameters
    ----------
    average : {'macro', 'weighted', 'micro', 'samples'} or None, default='macro'
        How the results of several classes or labels are combined. It has no effect on one positive class.

        - ``'macro'``: the mean over the classes.
        - ``'weighted'``: the mean over the classes, weighted by their sizes in ``y_true``.
        - ``'micro'``: the result of the scores of all classes, pooled into one ranking.
        - ``'samples'``: the mean over the rows, for multilabel data only.
        - ``None``: one value per class.

        A class whose value is undefined is left out of a mean, with a warning.

    Returns
    -------
    float or ndarray of shape (n_classes,)
        The area, or one value per class for several classes with ``average=None``.

    See Also
    --------
    average_precision : The area under the precision-recall curve, taken as steps.
    sklearn_evalx.curves.pr_curve : Compute the precision-recall curve.

    References
    ----------
    .. [1] Davis J, Goadrich M (2006). The relationship between precision-recall and ROC curves. Proceedings of the 23rd
       International Conference on Machine Learning, 233-240.

    Examples
    --------
    >>> pr_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.797...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(pr_auc, y_true, y_score, sample_weight, prevalence=prevalence, **options)


def _top_k(summary: Ranking | ClassRankings, k: int) -> FloatArray:
    n_classes = 2 if isinstance(summary, Ranking) else len(summary.sample.classes)
    if check_count(k, "k", 1) >= n_classes:
        raise ValueError(
            f"k={k} reaches the number of classes, {n_classes}, so any model would score 1. Pass a smaller k, or use "
            "accuracy."
        )
    if isinstance(summary, Ranking):
        raise ValueError(
            "With two classes, top_k_accuracy at k=1 depends on the threshold at which the scores are cut. Use "
            "accuracy, on the predicted labels."
        )
    truth, scores = summary.sample.truth, summary.sample.prediction
    true_class_score = scores[np.arange(len(truth)), truth][:, None]
    places_left, n_tied = k - (scores > true_class_score).sum(axis=1), (scores == true_class_score).sum(axis=1)
    weight = np.ones(len(truth)) if summary.weight is None else summary.weight
    return ratio(dot(weight, np.clip(places_left / n_tied, 0, 1)), weight.sum(axis=-1), undefined="no row has weight")


@register_measure(_top_k, "scores", symmetric=True, row_mean=True, margins=True)
def top_k_accuracy(
    y_true: Data, y_score: Data, *, k: int = 2, labels: Data = None, sample_weight: Data = None
) -> float:
    """Compute the share of rows whose true class is among the k classes with the highest scores.

    It ranges from 0 to 1, and is never undefined. Classes with equal scores share the places that are left: a row
    counts by its chance of a hit if ties were broken at random. scikit-learn lets the classes' names decide instead.

    Parameters
    ----------
    y_score : array-like of shape (n, n_classes)
        The scores or probabilities, with one column per class.
    k : int, default=2
        The number of top-scoring classes that count as a hit. It must be below the number of classes. With two
        classes, use :func:`accuracy`.

    Returns
    -------
    float
        The number of hits divided by the number of rows.

    See Also
    --------
    accuracy : The share of rows that are predicted correctly.

    Examples
    --------
    >>> top_k_accuracy([0, 1, 2], [[0.6, 0.3, 0.1], [0.5, 0.4, 0.1], [0.3, 0.5, 0.2]], k=2)
    0.666...
    """
    return compute(top_k_accuracy, y_true, y_score, sample_weight, k=k, labels=labels)
