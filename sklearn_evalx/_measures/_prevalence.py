"""A measure at another prevalence: each class is weighted to its share, in every fold, resample and subgroup."""

from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from .._inputs import check_number
from .._samples._summaries import Confusion, Ranking, Rows
from .._samples._undefined import ratio
from .._utils._typing import Array, BoolArray, FloatArray
from ._definition import Definition, FoldSize, Structure


def class_weights(n_positive: Array, n_negative: Array, prevalence: float) -> tuple[FloatArray, FloatArray]:
    """The factors on the positives' and the negatives' weights, which keep the total as it is."""
    share, total = check_number(prevalence, "prevalence", 0, 1), n_positive + n_negative
    cause = "prevalence needs rows of both classes"
    return ratio(share * total, n_positive, undefined=cause), ratio((1 - share) * total, n_negative, undefined=cause)


def reweighted(weights: FloatArray, is_positive: BoolArray, prevalence: float) -> FloatArray:
    sizes = (weights[..., rows].sum(axis=-1, keepdims=True) for rows in (is_positive, ~is_positive))
    return weights * np.where(is_positive, *class_weights(next(sizes), next(sizes), prevalence))


def _summary_at(summary: Any, prevalence: float) -> Any:
    if isinstance(summary, Ranking):
        up, down = (
            factor[..., None]
            for factor in map(np.asarray, class_weights(summary.n_positive, summary.n_negative, prevalence))
        )
        return Ranking(
            summary.positives * up, summary.above * down, summary.ties * down, summary.n_negative * down[..., 0]
        )
    if isinstance(summary, Confusion):
        is_positive = summary.true_class == summary.classes.require_positive("prevalence")
        return replace(summary, counts=reweighted(summary.counts, is_positive, prevalence))
    if not isinstance(summary, Rows) or summary.prediction.ndim > 1:
        raise ValueError("prevalence is the share of one class, and there are several. Name it with pos_label=.")
    return Rows(summary.truth, summary.prediction, reweighted(summary.weight, summary.truth.astype(bool), prevalence))


@cache
def at_prevalence(definition: Definition) -> Definition:
    """It is then made of rates within each class, and is no mean over the rows."""

    def formula(summary: Any, prevalence: float, **settings: Any) -> FloatArray:
        return definition.formula(_summary_at(summary, prevalence), **settings)

    kind = definition.structure.kind if definition.needs.depends_on_threshold else "reweighted"
    size = FoldSize.BOTH_CLASSES if definition.structure.row_mean else FoldSize.NONE_SUFFICES
    structure = Structure(kind, size, within_class=True)
    return replace(
        definition,
        formula=formula,
        structure=structure,
        no_skill=replace(definition.no_skill, chance=None),
        as_sampled=definition,
    )
