"""Areas under the ROC and precision-recall curves."""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from .._inputs import check_choice, check_flag, check_number
from .._measures._averaging import NO_NEGATIVES, NO_POSITIVES
from .._measures._measure import measure
from .._measures._quantity import compute
from .._samples._samples import ClassRankings
from .._samples._summaries import Ranking, dot
from .._samples._undefined import over_classes, undefined_where
from .._typing import Data, FloatArray, Label


def class_sizes(r: Ranking) -> tuple[FloatArray, FloatArray]:
    """The numbers of positives and of negatives; both NaN unless there are some of each."""
    positives, negatives = r.n_positive, r.n_negative
    if np.count_nonzero(positives * negatives) < positives.size:
        gap = undefined_where(positives == 0, 0.0, NO_POSITIVES) + undefined_where(negatives == 0, 0.0, NO_NEGATIVES)
        return positives + gap, negatives + gap
    return positives, negatives


def _over(numerator: FloatArray, denominator: FloatArray) -> FloatArray:
    """Divide, for terms that count for nothing where the denominator is 0."""
    return numerator / np.where(denominator > 0, denominator, 1.0)


def auc(r: Ranking) -> FloatArray:
    positives, negatives = class_sizes(r)
    misordered = dot(r.positives, r.above) + (0 if r.tied is None else dot(r.positives, r.tied) / 2)
    return (positives * negatives - misordered) / (positives * negatives)


def _average_precision(r: Ranking) -> FloatArray:
    tp = r.tp
    called = tp + r.fp
    tp /= np.maximum(called, np.finfo(float).tiny, out=called)
    return dot(r.positives, tp) / class_sizes(r)[0]


def _pr_auc(r: Ranking) -> FloatArray:
    # Along a step, false positives grow in line with true ones, so precision is x / (slope * x + offset).
    before, ties = r.tp - r.positives, r.ties
    slope = 1 + _over(ties, r.positives)
    offset = r.above - (slope - 1) * before
    area = r.positives / slope - offset / slope**2 * np.log1p(_over(r.positives + ties, before + r.above))
    return np.where(r.positives > 0, area, 0.0).sum(axis=-1) / class_sizes(r)[0]


def _partial_auc(r: Ranking, max_fpr: float, standardize: bool) -> FloatArray:
    check_number(max_fpr, "max_fpr", 0, 1, ends="(]")
    check_flag(standardize, "standardize")
    positives, negatives = class_sizes(r)
    room, ties = np.maximum(max_fpr * r.n_negative[..., None] - r.above, 0), r.ties
    crossed = np.minimum(room, ties)
    width = np.where(ties > 0, _over(crossed * (room - crossed / 2), ties), room)
    area, by_chance = dot(r.positives, width) / (positives * negatives), max_fpr**2 / 2
    return (1 + (area - by_chance) / (max_fpr - by_chance)) / 2 if standardize else area


def _one_vs_rest(
    formula: Callable[[Ranking], FloatArray], summary: Ranking | ClassRankings, average: str | None
) -> FloatArray:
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
    labels, actual = summary.sample.classes.labels, summary.actual
    pairs = list(combinations(range(len(labels)), 2))
    values = np.stack([(auc(summary.ranking(i, j)) + auc(summary.ranking(j, i))) / 2 for i, j in pairs], axis=-1)
    weights = actual[..., np.array(pairs)].sum(axis=-1) if average == "weighted" else None
    return over_classes(values, [(labels[i], labels[j]) for i, j in pairs], weights, True)


def _gini(summary: Ranking | ClassRankings, multi_class: str, average: str | None) -> FloatArray:
    return 2 * _roc_auc(summary, multi_class, average) - 1


@measure(_roc_auc, "scores", chance=0.5, symmetric=True, within_class=True)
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
    """The area under the ROC curve: P(a positive outscores a negative) + P(they tie) / 2.

    It ranges from 0 to 1, is 0.5 without skill, and is undefined unless ``y_true`` holds both classes. Scores are
    never flipped: a value below 0.5 means that they point the wrong way.

    Parameters
    ----------
    multi_class : {'ovr', 'ovo'}
        For more than two classes: each class against the rest, or Hand and Till's mean over pairs of classes.

    Examples
    --------
    >>> roc_auc(["ill", "ill", "well", "well"], [0.9, 0.4, 0.6, 0.1], pos_label="ill")
    0.75
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(roc_auc, y_true, y_score, sample_weight, multi_class=multi_class, **options)


@measure(_gini, "scores", range=(-1.0, 1.0), chance=0.0, symmetric=True, within_class=True)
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
    """The Gini coefficient, or Somers' D: 2 × AUC − 1.

    It ranges from −1 to 1, is 0 without skill, and is undefined unless ``y_true`` holds both classes.

    Parameters
    ----------
    multi_class : {'ovr', 'ovo'}
        As in :func:`roc_auc`.

    Examples
    --------
    >>> gini([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.5
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(gini, y_true, y_score, sample_weight, multi_class=multi_class, **options)


@measure(_partial_auc, "scores", within_class=True, several_classes=False)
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
    """The area A under the ROC curve up to a false positive rate m; standardised, (1 + (A − m²/2) / (m − m²/2)) / 2.

    Standardised, it ranges from 0 to 1 and is 0.5 without skill; the plain area ranges from 0 to m. Ties count half.
    It is undefined unless ``y_true`` holds both classes.

    Parameters
    ----------
    max_fpr : float
        The highest false positive rate that matters.
    standardize : bool
        Whether to apply McClish's standardisation.

    Examples
    --------
    >>> partial_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], max_fpr=0.5, standardize=False)
    0.25
    """
    options = {"pos_label": pos_label, "labels": labels, "zero_division": zero_division}
    return compute(partial_auc, y_true, y_score, sample_weight, max_fpr=max_fpr, standardize=standardize, **options)


@measure(lambda summary, average: _one_vs_rest(_average_precision, summary, average), "scores")
def average_precision(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """The mean precision at the positive rows' scores: Σ (gain in recall) × precision, over thresholds.

    It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes. Without skill it is near the
    prevalence, and above it in small samples. It treats the curve as steps; :func:`pr_auc` interpolates.

    Examples
    --------
    >>> average_precision([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.833...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(average_precision, y_true, y_score, sample_weight, **options)


@measure(lambda summary, average: _one_vs_rest(_pr_auc, summary, average), "scores")
def pr_auc(
    y_true: Data,
    y_score: Data,
    *,
    pos_label: Label = None,
    average: str | None = "macro",
    labels: Data = None,
    sample_weight: Data = None,
    zero_division: float | str = "warn",
) -> float | FloatArray:
    """The precision-recall area: the exact ∫ precision d(recall), by Davis and Goadrich's interpolation.

    Between two thresholds, false positives grow in line with true positives. :func:`average_precision` instead holds
    the precision at the end of each step, which is a little higher without ties and usually lower with many.
    It ranges from 0 to 1, and is undefined unless ``y_true`` holds both classes.

    Examples
    --------
    >>> pr_auc([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.797...
    """
    options = {"pos_label": pos_label, "average": average, "labels": labels, "zero_division": zero_division}
    return compute(pr_auc, y_true, y_score, sample_weight, **options)
