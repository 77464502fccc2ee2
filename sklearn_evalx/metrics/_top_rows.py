"""Measures of the rows with the highest scores, for a budget that allows only so many."""

from typing import Any

import numpy as np

from .._inputs import check_number
from .._measures._averaging import NO_POSITIVES
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Ranking
from .._samples._undefined import ratio, undefined_where
from .._utils._typing import Data, FloatArray, Label
from ._regression import NO_WEIGHT

_FACTS: dict[str, Any] = {
    "kind": "top rows",
    "fold_size": FoldSize.NONE_SUFFICES,
    "several_classes": False,
    "smooth": False,
}


def n_top(r: Ranking, k: float) -> FloatArray:
    """The weight of the top rows. NaN if there are fewer."""
    total = r.n_positive + r.n_negative
    if check_number(k, "k", 0) < 1:
        return k * total
    if k % 1:
        raise ValueError(f"k must be a whole number of rows, or a share below 1, and is {k!r}.")
    return undefined_where(total < k - 1e-9, np.full(np.shape(total), float(k)), f"there are fewer than k={k:g} rows")


def _hits(r: Ranking, k: float) -> FloatArray:
    """The positives among the top rows. Each score's rows get the places that the higher scores leave."""
    left, size = n_top(r, k)[..., None] - (r.tp - r.positives + r.above), r.positives + r.ties
    return (r.positives * np.clip(left / np.where(size > 0, size, 1), 0, 1)).sum(axis=-1) + 0 * n_top(r, k)


def _precision(r: Ranking, k: float) -> FloatArray:
    return ratio(_hits(r, k), n_top(r, k), undefined=NO_WEIGHT)


def _recall(r: Ranking, k: float) -> FloatArray:
    return ratio(_hits(r, k), r.n_positive, undefined=NO_POSITIVES)


def _lift(r: Ranking, k: float) -> FloatArray:
    return ratio(_precision(r, k) * (r.n_positive + r.n_negative), r.n_positive, undefined=NO_POSITIVES)


@register_measure(_precision, "scores", **_FACTS)
def precision_at_k(
    y_true: Data,
    y_score: Data,
    k: float,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the share of positives among the top k rows.

    It ranges from 0 to 1 (best), is the prevalence without skill, and is undefined for fewer than k rows.
    A scorer counts ``k`` in each test fold, and an evaluation among all the tested rows. Weights count as rows.

    Returns
    -------
    float
        The precision at k.

    See Also
    --------
    average_precision : The precision over all the cuts.

    Examples
    --------
    >>> precision_at_k([1, 0, 0, 0], [0.9, 0.8, 0.3, 0.1], 2)
    0.5
    """
    return compute(
        precision_at_k, y_true, y_score, sample_weight, k=k, pos_label=pos_label, labels=labels, prevalence=prevalence
    )


@register_measure(_recall, "scores", **_FACTS)
def recall_at_k(
    y_true: Data,
    y_score: Data,
    k: float,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the share of all positives that are among the top k rows.

    It ranges from 0 to 1 (best), and is undefined if no row is positive.
    A scorer counts ``k`` in each test fold, and an evaluation among all the tested rows. Weights count as rows.

    Returns
    -------
    float
        The recall at k.

    See Also
    --------
    average_precision : The precision over all the cuts.

    Examples
    --------
    >>> recall_at_k([1, 0, 0, 0], [0.9, 0.8, 0.3, 0.1], 2)
    1.0
    """
    return compute(
        recall_at_k, y_true, y_score, sample_weight, k=k, pos_label=pos_label, labels=labels, prevalence=prevalence
    )


@register_measure(_lift, "scores", range=(0.0, np.inf), **_FACTS)
def lift_at_k(
    y_true: Data,
    y_score: Data,
    k: float,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the precision among the top k rows, over the prevalence.

    It ranges from 0 up, is 1 for scores without skill, and higher is better. It is undefined if no row is positive.
    A scorer counts ``k`` in each test fold, and an evaluation among all the tested rows. Weights count as rows.

    Returns
    -------
    float
        The lift at k.

    See Also
    --------
    average_precision : The precision over all the cuts.

    Examples
    --------
    >>> lift_at_k([1, 0, 0, 0], [0.9, 0.8, 0.3, 0.1], 2)
    2.0
    """
    return compute(
        lift_at_k, y_true, y_score, sample_weight, k=k, pos_label=pos_label, labels=labels, prevalence=prevalence
    )
