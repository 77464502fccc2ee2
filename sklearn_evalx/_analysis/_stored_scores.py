"""Measures that a saved evaluation cannot compute again: custom functions, scorers, and those that need X."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import deviations, pooled, scheme_of
from .._inference._method import Method, Methods
from .._inference._pooling import Pooled
from .._inference._results import Estimate, critical_value, with_notes
from .._inference.intervals._interval import NO_VARIATION
from .._inference.intervals._student import T_INTERVAL
from .._inference.variance._folds import fold_deviations
from .._inference.variance._stored import deviations_document
from .._measures._custom import CustomMeasure
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._record._record import FixedScores
from .._table import Advice
from .._utils._text import joined, listing
from .._utils._typing import FloatArray
from ..exceptions import EvalxWarning, _warn


def documents_of(methods: Methods) -> tuple[dict[str, object], ...]:
    """The methods as plain dictionaries, which can be saved."""
    return tuple(method.as_document() for method in methods)


def with_sums_recognised(held: HeldOut, measure: Measure) -> Measure:
    """Mark a custom measure as a sum over rows if it doubles when every row counts twice. Others are unchanged."""
    if not isinstance(measure, CustomMeasure) or held.lacks(measure) or not held.record.target.supervised:
        return measure
    sample = held.sample(measure).take(slice(0, held.repeat_bounds[1]))
    measure.refuse_captured_rows(sample, held.record.n_rows)
    return measure.as_sum_if_so(sample)


def fixed_from_folds(held: HeldOut, point: Pooled, limits: tuple[float, float], direction: int) -> FixedScores:
    """The numbers to store for a measure, with a variance from the splits' scores alone.

    `point` holds those scores and their pooled value, `limits` is the measure's range, and `direction` is 1 if higher
    is better, -1 if lower is, or 0.
    """
    for_interval = fold_deviations(held, point, credit_repeats=True)
    variance = for_interval.variance()
    return FixedScores(
        scores=held.by_split(point.scores),
        estimate=point.value,
        variance=variance.value,
        df=variance.df,
        range=limits,
        deviations=deviations_document(fold_deviations(held, point, credit_repeats=False)),
        direction=direction,
        note=_to_store(point.note),
        interval="corrected_t" if for_interval.is_published else "fold_t",
        methods=documents_of((point.method, *(variance.methods if len(held.used) > 1 else ()))),
    )


def fixed_from_rows(held: HeldOut, measure: Measure) -> FixedScores:
    """The numbers to store for a measure that can be computed from the predictions, with its design's variance."""
    measure = with_sums_recognised(held, measure)
    point, sign = pooled(held, measure), measure.sign
    if len(held.used) > 1 and not held.record.target.supervised:
        signed = replace(point, value=sign * point.value, scores=sign * point.scores)
        return fixed_from_folds(held, signed, measure.range, measure.direction)
    note = _to_store(point.note)
    if isinstance(measure, CustomMeasure) and measure.guessed:
        note = joined(
            note,
            f"{measure.name} was given the predicted labels. For other input, name its second parameter y_score or "
            "y_proba.",
        )
    fixed = FixedScores(
        scores=sign * held.by_split(point.scores),
        estimate=sign * point.value,
        variance=math.nan,
        df=1.0,
        range=measure.range,
        direction=measure.direction,
        note=note,
        interval=scheme_of(held.record).interval_name("t", held),
        methods=documents_of((point.method,)),
    )
    if math.isnan(point.value):
        return fixed
    signed_deviations = deviations(held, measure).times(sign)
    variance = signed_deviations.variance()
    methods = documents_of((point.method, *units_of(held, measure).methods, *variance.methods))
    document = deviations_document(signed_deviations)
    return replace(fixed, variance=variance.value, df=variance.df, deviations=document, methods=methods)


def as_fixed(held: HeldOut, measure: Measure) -> FixedScores | None:
    """The numbers behind a stored measure, a plain custom function, or a clustering measure over several splits.

    None for any other measure, which has an interval method of its own.
    """
    if measure.is_stored:
        return held.model.fixed[measure.name]
    if not measure.is_declared or (len(held.used) > 1 and not held.record.target.supervised):
        return held.cached(f"fixed {measure.sign}", measure, lambda: fixed_from_rows(held, measure))
    return None


def _may_leave_its_range(fixed: FixedScores, low: float, high: float) -> bool:
    """Whether the range is unknown and the interval crosses -1, 0 or 1, though the scores all lie to one side of it."""
    seen = np.append(fixed.scores, fixed.estimate)
    crosses = any(low < end < high and not ((seen < end).any() and (seen > end).any()) for end in (-1, 0, 1))
    return crosses and bool(np.isinf(fixed.range).all())


def _at_level(bounds: FloatArray, level: float) -> list[float]:
    """[low, high] at `level`, from saved rows of (level, low, high). NaN outside the saved levels.

    Between them, each bound is interpolated linearly in the normal quantile.
    """
    saved = [critical_value(each) for each in bounds[:, 0]]
    return [float(np.interp(critical_value(level), saved, side, math.nan, math.nan)) for side in bounds[:, 1:].T]


def fixed_estimate(name: str, fixed: FixedScores, n_failures: int, level: float) -> Estimate:
    """An estimate from stored numbers, with the saved interval if there is one, and otherwise a t interval.

    `n_failures` splits have no score because they were left out, and do not count as undefined.
    """
    is_constant = fixed.bounds is None and math.sqrt(fixed.variance) <= 1e-12 * abs(fixed.estimate)
    error = math.nan if is_constant else math.sqrt(fixed.variance)
    margin = critical_value(level, fixed.df) * error
    bounds = (
        [fixed.estimate - margin, fixed.estimate + margin] if fixed.bounds is None else _at_level(fixed.bounds, level)
    )
    low, high = np.clip(bounds, *fixed.range).tolist()
    n_undefined, notes = max(int(np.isnan(fixed.scores).sum()) - n_failures, 0), [fixed.note]
    if n_undefined and math.isnan(fixed.estimate):
        notes.append(f"{name} is undefined in {n_undefined:,} of {len(fixed.scores):,} folds, and cannot be pooled.")
    elif math.isnan(fixed.variance) and len(fixed.scores) == 1:
        notes.append(f"{name} has no interval, because there is only one split.")
    if is_constant:
        notes.append(NO_VARIATION)
    elif fixed.bounds is None and _may_leave_its_range(fixed, low, high):
        notes.append(f"The range of {name} is not known, so its interval may reach beyond it.")
    methods = (
        *map(Method.from_document, fixed.methods),
        *(() if math.isnan(error) or fixed.bounds is not None else (T_INTERVAL,)),
    )
    result = Estimate(name, fixed.estimate, low, high, error, fixed.interval, level, n_undefined, _methods=methods)
    return with_notes(result, *notes)


def _digests(held_out: Mapping[str, HeldOut], name: str) -> dict[str, set[str]]:
    """The digests of the measure's code, by their kind. Only those of one kind can be compared."""
    digests: dict[str, set[str]] = {}
    for held in held_out.values():
        if name in held.model.fixed:
            kind, _, digest = held.model.fixed[name].definition.partition(":")
            digests.setdefault(kind, set()).add(digest)
    return digests


def definitions_differ(held_out: Mapping[str, HeldOut], name: str) -> bool:
    return any(len(digests) > 1 for digests in _digests(held_out, name).values())


def check_definitions(held_out: Mapping[str, HeldOut], name: str) -> None:
    """Raise if the models were scored with different code for the measure `name`, and warn if that cannot be told."""
    remedy = "Pass the function itself in place of its name, or score all the models in one run."
    if definitions_differ(held_out, name):
        raise ValueError(
            f"{listing(held_out)} were scored in different runs, with different definitions of {name!r}, so their "
            f"values cannot be compared. {remedy}"
        )
    if len(_digests(held_out, name)) > 1:
        _warn(
            f"{listing(held_out)} were scored in different runs, and it cannot be told whether {name!r} had the same "
            f"definition in each. {remedy}",
            EvalxWarning,
        )


def _to_store(note: str) -> str:
    """A remark on the pooling is among the stored methods already."""
    return "" if isinstance(note, Advice) else note
