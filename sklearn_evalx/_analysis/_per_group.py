"""One row for each group: with its predictions combined, or with a score of its own."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import Encoded, Times, check_choice
from .._measures._measure import Measure
from .._record._declared import is_nested
from .._record._held_out import HeldOut
from .._record._record import Record
from .._record._splits import Splits
from .._samples._ties import means_by
from .._targets._marks import Marks
from .._targets._merging import Merger
from .._utils._text import counted, listing, sentence
from .._utils._typing import BoolArray, Data, FloatArray, IntArray
from ._measures import costs_in_words, default_measures
from ._subgroups import divisible_measure, subgroup_codes


def _units(record: Record, by: Data, asker: str) -> Encoded:
    """The groups, or the column of them that `by` names or holds."""
    factors = record.factors or {}
    if isinstance(by, str | int):
        if str(by) not in factors:
            raise ValueError(
                f"by={by!r} is not among the columns of groups, {listing(factors) or 'which had only one'}."
            )
        units = factors[str(by)]
    elif by is not None:
        labels, _, codes = subgroup_codes(record, by, most=None)
        if "(missing)" in labels:
            raise ValueError("by has missing values. Give each row its group.")
        units = Encoded(codes, labels)
    elif record.groups is None:
        raise ValueError(f"{asker} needs groups, and this evaluation has none. Pass groups= when you evaluate.")
    else:
        units = record.groups
    outers: Mapping[str, Encoded | None] = record.crossed or {"groups": record.groups, "strata": record.strata}
    for name, outer in outers.items():
        if outer is not None and not is_nested(units.codes, outer.codes):
            raise ValueError(
                f"{asker} needs groups that each lie within one level of {name}, or they would not be independent. "
                "Evaluate again with only these as groups=."
            )
    return units


def _merger(record: Record, units: Encoded, asker: str) -> Merger:
    merger = Merger(units.codes, record.weight, record.splits.rows, record.splits.bounds)
    if (merger.sizes != np.bincount(units.codes)[merger.groups]).any():
        raise ValueError(
            f"{asker} needs whole groups in each test fold, and the splitter divided some. "
            "Evaluate with them as groups=, and with cv=None or one of sklearn_evalx's splitters."
        )
    return merger


def _by_group(record: Record, units: Encoded, merger: Merger, n_kept: int, **changes: Any) -> Record:
    """The record whose rows are the first `n_kept` units. Each counts at its last time, within any outer groups."""
    is_kept, splits = merger.groups < n_kept, record.splits
    trains = splits.trains and {
        s: np.unique(codes[codes < n_kept]) for s, rows in splits.trains.items() for codes in [units.codes[rows]]
    }
    order = np.arange(record.n_rows) if record.time is None else np.argsort(record.time.codes, kind="stable")
    last = np.empty(len(units.labels), dtype=np.intp)
    last[units.codes[order]] = order
    declared: dict[str, Any] = record.declared_for(last[:n_kept]) | {"series": None, "origin": None, "weight": None}
    declared["time"] = declared["time"] and Times.of(declared["time"].by_row)
    if record.groups is None or len(record.groups.labels) == len(units.labels):
        declared |= {"groups": None, "factors": None}
    bounds = np.append(0, np.bincount(merger.splits[is_kept], minlength=len(splits)).cumsum())
    return replace(
        record,
        **declared | changes,
        splits=Splits(n_kept, merger.groups[is_kept], bounds, trains),
        unit="group",
        merged=units,
        row_names=np.array(units.labels[:n_kept], dtype=object),
        history=None,
    )


def per_group(record: Record, how: str, by: Data = None) -> Record:
    """A record with one row for each group, whose predictions are combined by `how`: 'mean', 'max' or 'vote'."""
    check_choice(how, "how", ("mean", "max", "vote"))
    units = _units(record, by, "per_group")
    target, remark = record.target.merged(
        Merger(units.codes, record.weight, record.rows, record.splits.bounds), units, how
    )
    merger, models, ties = _merger(record, units, "per_group"), {}, []
    for name, model in record.models.items():
        merged = record.target.merged_predictions(model.predictions, merger, how, model.cuts)
        predictions = merged.predictions
        if model.threshold is not None and how != "vote":
            predictions = target.labelled(predictions, model.threshold)
        elif merged.n_tied:
            ties.append(f"{counted(merged.n_tied, 'tie')} for {name}")
        models[name] = replace(model, predictions=predictions, fixed={}, training={})

    note = (
        f"Each group's predictions are combined by their {'majority vote' if how == 'vote' else how}. {remark}".strip()
    )
    if ties:
        note += (
            f" The votes gave {sentence(ties)}. A tie goes to the higher mean probability, then to the positive class, "
            "and is otherwise undefined."
        )
    if record.time is not None:
        note += " Each group counts at its last time."
    shown = {name: measure for name, measure in record.computable.items() if not measure.options_by_row(record.n_rows)}
    if dropped := [name for name in record.shown if name not in shown]:
        note += f" Left out, because they were scored by row during the run: {sentence(dropped)}."
    changes: dict[str, Any] = {
        "target": target,
        "models": models,
        "shown": shown or default_measures(target),
        "notes": (*record.notes, note),
    }
    weight = None if record.weight is None else means_by(units.codes, record.weight)
    return _by_group(record, units, merger, len(units.labels), weight=weight, **changes)


def _scores(held: HeldOut, measure: Measure, merger: Merger) -> FloatArray:
    """The measure for each group in each split. NaN where it is undefined, and 0 where the model has no predictions."""
    pairs = merger.codes[held.entries]
    order, (present, sizes) = np.argsort(pairs, kind="stable"), np.unique(pairs, return_counts=True)
    summaries = held.sample(measure).take(order).summaries(np.append(0, sizes.cumsum()))
    scores = np.zeros(len(merger.sizes))
    scores[present] = measure.sign * np.concatenate([np.atleast_1d(measure.value(each)) for each in summaries])
    return scores


def _refuse_flattering(
    scores: dict[str, FloatArray], groups: IntArray, is_left_out: BoolArray, label: str, measure: Measure
) -> None:
    """Raise if a model's mean moves by two standard errors without the groups that only others lack."""
    for model, own in scores.items():
        whole = own[np.bincount(groups, ~np.isfinite(own))[groups] == 0]
        if abs(own[~is_left_out].mean() - whole.mean()) > 2 * whole.std() / np.sqrt(len(whole)) + 1e-12:
            takes_fill = "zero_division" in measure.definition.keywords
            remedy = "Say what such a group scores, with zero_division=" if takes_fill else "Score each model by itself"
            raise ValueError(
                f"{label} is undefined in some groups only for other models than {model!r}. Leaving those out would "
                f"move its mean from {whole.mean():.3g} to {own[~is_left_out].mean():.3g}. {remedy}."
            )


def score_groups(record: Record, name: str, measure: Measure, by: Data = None) -> Record:
    """A record of marks: the measure within each group. A group that lacks it under any model is left out for all."""
    units, label = _units(record, by, "score_groups"), record.label(name, divisible_measure(name, measure))
    merger = _merger(record, units, "score_groups")
    scores = {model: _scores(HeldOut(record, model), measure, merger) for model in record.models}
    is_undefined = ~np.isfinite(list(scores.values())).all(axis=0)
    has_none = np.bincount(merger.groups, is_undefined, len(units.labels)) > 0
    if has_none[merger.groups].all():
        raise ValueError(f"{label} is undefined in every group. Choose a measure that their rows allow.")

    _refuse_flattering(scores, merger.groups, has_none[merger.groups], label, measure)
    order = np.argsort(has_none, kind="stable")  # those without a score come last
    kept, place = ~has_none[merger.groups], np.argsort(order)
    units, merger.groups = Encoded(place[units.codes], [units.labels[code] for code in order]), place[merger.groups]
    is_binary = all(np.isin(each[kept], (0, 1)).all() for each in scores.values())
    target = Marks(
        np.zeros(int((~has_none).sum())),
        is_binary,
        better={1: "higher", -1: "lower", 0: None}[measure.direction],
        scored_by=label,
    )
    # Under strata, the weights say how many groups of the population each one stands for.
    weight = means_by(units.codes, record.weight) if record.strata and record.weight is not None else None
    counts = "once" if weight is None else "by its mean weight"
    costs = costs_in_words(record, measure)
    note = f"Each group's score is its {label}, and each group counts {counts}. {costs}".strip()
    if has_none.any():
        note += (
            f" It is undefined in {has_none.sum():,} of {counted(len(has_none), 'group')}, which are left out for all "
            "models."
        )
    models = {
        model: replace(
            kept_model, predictions={"marks": scores[model][kept]}, fixed={}, training={}, cuts=[], threshold=None
        )
        for model, kept_model in record.models.items()
    }
    changes: dict[str, Any] = {
        "target": target,
        "models": models,
        "shown": default_measures(target),
        "notes": (*record.notes, note),
        "weight": None if weight is None else weight[: len(target.values)],
    }
    return _by_group(record, units, merger, len(target.values), **changes)
