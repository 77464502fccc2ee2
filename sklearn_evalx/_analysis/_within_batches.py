"""A measure's value within batches, which a model cannot raise by recognising the batch."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import pairable_deviations, pooled, variance
from .._inference._constants import ROWS_PER_FOLD
from .._inference._method import Method, merged
from .._inference._pooling import is_ranking
from .._inference._results import (
    Estimate,
    after_methods,
    critical_value,
    notes_of,
    with_notes,
    with_sign,
    without_interval,
)
from .._inference._scales import Scale
from .._inference.variance._deviations import weighted_sum
from .._inference.variance._variance import Variance, larger_of
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import listing
from .._utils._typing import FloatArray
from ._breakdown import Part
from ._estimates import FEWEST_EVENTS, estimate

_FEWEST_OF_A_CLASS = 2  # with one, nothing shows how the class varies

POOLED_R2 = Method(
    "pooled_r2",
    "design",
    "The batches are too small for the mean of their R². So, by a method of our own, the squared errors of all rows "
    "are set against the true values' variance within their batches.",
)
SEPARATE = Method(
    "separate_batches", "variance", "A second variance takes the batches to be independent of each other."
)


def _class_sizes(held: HeldOut, measure: Measure) -> FloatArray:
    """The weight of the rows of each class that occurs, or of all the rows if there are no classes."""
    rows = units_of(held, measure).rows
    sizes = np.bincount(rows.strata, rows.weights)
    return sizes[sizes > 0].astype(float)


def _lacks_a_common_class(batch: HeldOut, whole: HeldOut, measure: Measure) -> bool:
    """Whether the batch has no row of a class of which a random batch of its size would have several."""
    overall, present = (units_of(held, measure).rows.strata for held in (whole, batch))
    expected = np.bincount(overall) / len(overall) * len(batch.tested_rows)
    return bool((np.delete(expected, present) >= FEWEST_EVENTS).any())


def _has_too_few_rows(batch: HeldOut, whole: HeldOut, measure: Measure) -> bool:
    """Whether the batch lacks the rows, or the rows of some class, that the measure needs in order to vary."""
    if not len(batch.rows) or not len(sizes := _class_sizes(batch, measure)):
        return True
    if measure.structure.row_mean:
        return False
    # Among fewer classes, guessing scores higher. Chance stays the same for an AUC, and for one class against the rest.
    is_over_classes = measure.spans_classes or "pos_label" not in measure.definition.keywords
    if is_over_classes and not is_ranking(measure) and _lacks_a_common_class(batch, whole, measure):
        return True
    if math.isnan(pooled(batch, measure).value):
        return len(sizes) < len(_class_sizes(whole, measure)) or len(batch.tested_rows) < _FEWEST_OF_A_CLASS
    return units_of(batch, measure).n_rows < _FEWEST_OF_A_CLASS - 1e-9


def _weight(batch: HeldOut, measure: Measure) -> float:
    """The batch's weight in the mean."""
    sizes = _class_sizes(batch, measure)
    return float(1 / (1 / sizes).sum() if is_ranking(measure) else sizes.sum())


def _notes(parts: list[Part], too_small: list[Part], undefined: list[Part], name: str, measure: Measure) -> list[str]:
    """Notes on the batches that are left out for either reason, and on a measure that averages over rows."""

    def share_of(some: list[Part]) -> float:
        return sum(len(part.rows) for part in some) / sum(len(part.rows) for part in parts)

    def named(some: list[Part]) -> str:
        return f"{listing([part.title for part in some], most=20)}, with {share_of(some):.0%} of the rows."

    notes, has_classes = [], not measure.needs.is_in_target_units
    if too_small:
        notes.append(f"Left out for having too few rows{' of a class' if has_classes else ''}: {named(too_small)}")
    if share_of(too_small) > 0.5 and has_classes:
        notes.append(
            f"Batch and label {'cannot' if len(too_small) == len(parts) else 'can hardly'} be told apart, so no "
            "analysis of these rows can say which of them the model has learnt. Collect both classes in the same "
            "batches."
        )
    if undefined:
        notes.append(
            f"Left out because {name} is undefined in them, as it can be where all rows get one prediction or have one "
            f"true value: {named(undefined)}"
        )
    if measure.structure.row_mean or measure.structure.loss is not None:
        notes.append(
            f"{name} is an average over rows, so it gains from the batch even within batches. Compare it with the "
            "batch alone, or choose a measure such as roc_auc, balanced_accuracy or r2."
        )
    return notes


def _pooled_r2(held: HeldOut, kept: list[Part], name: str, measure: Measure, level: float) -> Estimate:
    """R² of the `kept` batches at once, against each batch's own mean."""
    record = held.record
    weight = np.ones(record.n_rows) if record.weight is None else record.weight
    centred, is_kept = np.zeros(record.n_rows), np.zeros(record.n_rows, dtype=bool)
    for part in kept:
        values, shares = record.target.values[part.rows], weight[part.rows] / weight[part.rows].sum()
        centred[part.rows] = (values - shares @ values) / math.sqrt(1 - shares @ shares or 1)  # Bessel's correction
        is_kept[part.rows] = True
    errors = held.model.predictions["predicted"] - record.target.values[record.rows]
    model = replace(held.model, predictions={"predicted": centred[record.rows] + errors})
    within = HeldOut(
        replace(record, target=replace(record.target, values=centred), models={held.name: model}), held.name
    )
    result = estimate(within if is_kept[record.tested].all() else within.within(is_kept), name, measure, level)
    return after_methods((POOLED_R2,), result)


def _are_periods(parts: list[Part]) -> bool:
    """Whether the batches follow one another in time."""
    if (timeline := parts[0].record.timeline) is None or len(parts) < 2:
        return False
    spans = sorted((timeline.codes[part.rows].min(), timeline.codes[part.rows].max()) for part in parts)
    return all(earlier[1] <= later[0] for earlier, later in pairwise(spans))


def _variance_within(held: HeldOut, shares: dict[Part, float], measure: Measure) -> Variance:
    """The variance of the weighted mean of the batches' values, with the weights in `shares`.

    For rows in time, it is the larger of the joint variance and the one that treats the batches as independent.
    """
    deviations = {
        part: replace(pairable_deviations(part.held_out[held.name], measure), unseen_variance=0.0) for part in shares
    }
    sets = defaultdict[Any, list[Part]](list)
    for part, each in deviations.items():
        # Only batches with the same kind of sampling unit can be summed jointly. A batch that is a single group has
        # rows as its units, and a record of its own.
        sets[part.record is held.record, each.source, len(each.values)].append(part)
    joint = [
        weighted_sum([deviations[p] for p in parts], [shares[p] for p in parts]).variance() for parts in sets.values()
    ]
    df = min(sum(each.df for each in deviations.values()), *(each.design_df for each in joint))
    if any(part.record is held.record for part in shares):
        df = min(df, variance(held, measure).df)
    result = Variance(sum(each.value for each in joint), df, merged(*(each.methods for each in joint)))
    if held.record.timeline is None:
        return result
    # Centring each period on its own value removes slow drift, so the joint variance alone may be too small.
    separate = [deviations[part].times(share).variance() for part, share in shares.items()]
    if _are_periods(list(shares)) and held.record.groups is None:
        df = sum(each.df for each in separate)
    of_separate = Variance(sum(each.value for each in separate), df, (SEPARATE,))
    return replace(larger_of(result, of_separate), df=df)


def within_batches(held: HeldOut, parts: list[Part], name: str, measure: Measure, level: float) -> Estimate:
    """The weighted mean of the measure's values within the batches (`parts`), with a t interval."""
    batches = {part: part.held_out[held.name] for part in parts}
    too_small = [part for part in parts if _has_too_few_rows(batches[part], held, measure)]
    undefined = [part for part in parts if part not in too_small and math.isnan(pooled(batches[part], measure).value)]
    kept = [part for part in parts if part not in too_small and part not in undefined]
    notes = _notes(parts, too_small, undefined, name, measure)
    if not kept:
        return with_notes(without_interval(name, math.nan, "not estimable", level), *notes)
    weights = {part: _weight(batches[part], measure) for part in kept}
    total = sum(weights.values())
    shares = {part: weights[part] / total for part in kept}
    needed = ROWS_PER_FOLD[measure.structure.fold_size] - 1e-9
    if sum(shares[part] for part in kept if units_of(batches[part], measure).n_rows < needed) > 0.5:
        target = held.record.target
        if measure.definition.name == "r2" and target.usual_need.is_in_target_units and target.values.ndim == 1:
            result = _pooled_r2(held, kept + undefined, name, measure, level)  # a constant batch still has errors
            return with_notes(result, *_notes(parts, too_small, [], name, measure), *notes_of(result))
        notes.append(f"The batches are small for {name}, so the mean of their values may be biased.")
    value = sum(share * pooled(part.held_out[held.name], measure).value for part, share in shares.items())
    of_mean = _variance_within(held, shares, measure)
    error, df = of_mean.standard_error, of_mean.df
    scale = Scale(*measure.definition.range)
    scale = scale if scale.holds(value) else Scale()
    margin = critical_value(level, df) * error * scale.slope(value) if error > 0 else math.nan
    low, high = np.clip(
        [scale.inverse(scale.transform(value) + side * margin) for side in (-1, 1)], *measure.definition.range
    ).tolist()
    by_what = "mn / (m + n) of its class sizes m and n" if is_ranking(measure) else "its rows"
    text = (
        f"By a method of our own, the value within batches is the weighted mean of the batches' values, "
        f"each weighted by {by_what}, with a t interval on the {scale.name} scale."
    )
    of_batches = merged(*(pooled(part.held_out[held.name], measure).methods for part in kept))
    methods = merged(of_batches, of_mean.methods, [Method("within_batches", "interval", text)])
    if math.isnan(margin):
        notes.append("There is no interval: no batch shows any variation, which does not make the value certain.")
    result = Estimate(name, value, low, high, error, "t", level, _methods=methods)
    return with_sign(with_notes(result, *notes), measure.sign)
