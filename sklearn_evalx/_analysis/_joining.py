"""Several records of the same rows become one: with the models of all, or pooled over imputations."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any

import numpy as np

from .._inputs import Encoded
from .._measures._measure import Measure
from .._models._fingerprint import unknown_definition
from .._record._declared import is_nested
from .._record._record import Model, Record, stored_measure
from .._record._replicates import stack, unstack
from .._record._splits import Splits
from .._utils._text import listing, sentence
from ._measures import default_measures
from ._thresholds import with_new_predictions


def _same(first: Any, second: Any) -> bool:
    return first is second or (first is not None and second is not None and np.array_equal(first, second))


def _same_units(first: Encoded | None, second: Encoded | None) -> bool:
    """Whether they put the same rows together, under any names."""
    if first is None or second is None:
        return first is second
    return is_nested(first.codes, second.codes) and is_nested(second.codes, first.codes)


def _same_splits(first: Splits, second: Splits) -> bool:
    """Whether the test rows are the same in each split, and the training rows too where both have kept them."""
    if not (_same(first.rows, second.rows) and _same(first.bounds, second.bounds)):
        return False
    listed = () if first.trains is None or second.trains is None else {*first.trains, *second.trains}
    return all(_same(np.sort(first[split][0]), np.sort(second[split][0])) for split in listed)


def _may_be_in_another_order(record: Record, other: Record) -> bool:
    """Whether `from_frame(row=...)` sorted the record's rows by their IDs, and nothing shows that the other's agree.

    Agreement shows in IDs that the other has too, or in a truth that is the same and would differ in the table's
    order. After `per_group` the groups are compared instead.
    """
    if record.frame_rows is None or record.row_names is None or record.merged:
        return False
    if other.row_names is not None and (other.frame_rows is not None or _same(record.row_names, other.row_names)):
        return False
    first_lines = np.unique(record.frame_rows, return_index=True)[1]  # of each row, in the table
    truth, in_table_order = record.target.values, np.argsort(first_lines)
    is_shown_by_truth = _same(truth, other.target.values) and not _same(truth, truth[in_table_order])
    return bool((np.diff(first_lines) < 0).any()) and not is_shown_by_truth


def _difference(a: Record, b: Record) -> tuple[str, str] | None:
    """The first mismatch that keeps two records from being paired, as (what differs, remedy). None if they match."""
    same_rows = "Evaluate both on the same rows, in the same order."
    if a.merged and b.merged and set(a.merged.labels) == set(b.merged.labels) and a.merged.labels != b.merged.labels:
        return "groups without a score", "Join the evaluations of the rows first, and then call score_groups."
    if a.n_rows != b.n_rows:
        return f"numbers of rows, {a.n_rows:,} and {b.n_rows:,}", same_rows
    if _may_be_in_another_order(a, b) or _may_be_in_another_order(b, a):
        return (
            "orders of the rows, since one is sorted by its IDs and the other has none",
            "Pass row= to both or to neither, or sort the table by its IDs first.",
        )
    if a.target.kind != b.target.kind or not _same(a.target.values, b.target.values):
        return "targets", same_rows
    if a.target.state() != b.target.state():
        return (
            "classes, positive classes, horizons or causes of the target, or measures behind their marks",
            "Evaluate both with the same y and options.",
        )
    if a.frame_rows is not None and b.frame_rows is not None:
        if not _same(a.row_names, b.row_names):
            return "IDs of the rows", "Evaluate both on the same rows."
    # Equal follow-up times already show that the rows are the same, whatever their indexes hold.
    elif a.index and b.index and a.index != b.index and (a.index[1] == b.index[1] or not a.target.is_censored):
        return "indexes of their data frames", same_rows
    if not (_same_units(a.groups, b.groups) and _same(a.merged and a.merged.codes, b.merged and b.merged.codes)):
        return "groups", "Evaluate both with the same groups."
    if not _same(a.time and a.time.by_row, b.time and b.time.by_row) or not _same_units(a.series, b.series):
        return "times or series", "Evaluate both with the same time and series."
    if not _same(a.origin and a.origin.by_row, b.origin and b.origin.by_row):
        return "origins", "Evaluate both with the same origin."
    if a.season != b.season or not _same(a.history and a.history.values, b.history and b.history.values):
        return "seasons or histories", "Evaluate both with the same season and history."
    factors = ([*record.crossed.values(), record.strata] for record in (a, b))
    if not all(_same_units(*pair) for pair in zip_longest(*factors)):
        return "crossed groups or strata", "Evaluate both with the same groups and strata."
    if not _same(a.weight, b.weight):
        return "weights", "Evaluate both with the same sample_weight."
    if a.design.refits != b.design.refits or not _same_splits(a.splits, b.splits):
        return "splits", "Test both on the same folds, as cv=old.splits does."
    return None


def _with_definitions(models: Mapping[str, Model]) -> dict[str, Model]:
    """Give each stored custom measure that has no digest of its code, as in older files, a placeholder digest.

    These models share the placeholder, so they can still be compared with each other.
    """
    unknown = unknown_definition()
    return {
        name: replace(
            model, fixed={key: replace(f, definition=f.definition or unknown) for key, f in model.fixed.items()}
        )
        for name, model in models.items()
    }


def _with_distinct_names(record: Record, taken: Mapping[str, Measure]) -> Record:
    """Rename the record's measures whose names already stand for another measure in `taken`.

    Two stored custom measures may share a name, since their definitions are checked when they are compared.
    """

    def key(measure: Measure) -> Any:
        return measure.identity, measure.sign

    names = {}
    for name, measure in record.shown.items():
        if name in taken and key(taken[name]) != key(measure):
            names[name] = measure.title if measure.title not in taken else f"{name} ({next(iter(record.models))})"

    def renamed(by_name: Mapping[str, Any]) -> dict[str, Any]:
        return {names.get(name, name): value for name, value in by_name.items()}

    models = {
        name: replace(m, fixed=renamed(m.fixed), training=renamed(m.training)) for name, m in record.models.items()
    }
    notes = [
        f"The evaluations meant different measures by {old!r}. That of {sentence(list(record.models))} is now {new!r}."
        for old, new in names.items()
    ]
    shown = {name: stored_measure(name, models) if m.is_stored else m for name, m in renamed(record.shown).items()}
    return replace(record, models=models, shown=shown, notes=(*record.notes, *notes))


def join(records: Sequence[Record]) -> Record:
    """One record with the models of all the `records`. Repeated runs and imputations are joined by position."""
    kinds = {record.design.replicate for record in records}
    if kinds == {""}:
        return _join_models(records)
    by_record = [unstack(record) for record in records]
    if "imputation" in kinds and (len(kinds) > 1 or len(set(map(len, by_record))) > 1):
        raise ValueError(
            "The evaluations cannot be joined: they have different imputations. Pool the same ones in both."
        )
    if any(model.failures for record in records for model in record.models.values()) and "run" in kinds:
        raise ValueError("An evaluation with failed fits cannot be joined to one with runs. Mend those fits first.")
    joined = [_join_models([part for part in parts if part is not None]) for parts in zip_longest(*by_record)]
    return stack(joined, max(kinds))


def pool_imputations(records: Sequence[Record]) -> Record:
    """One record that holds an evaluation of each imputed data set. Their rows, models and designs must agree."""
    first = records[0]
    for place, other in enumerate(records):
        if other.design.replicate:
            raise ValueError(
                f"results[{place}] already holds several {other.design.replicate}s. Pass one evaluation of each "
                "completed data set."
            )
        if any(model.update for model in other.models.values()):
            raise ValueError(
                f"results[{place}] is recalibrated, and each imputation would have an update of its own. Call "
                "recalibrate after pooling."
            )
        if not other.target.supervised:
            raise ValueError("Clusters of different imputations cannot be pooled. Report each imputation.")
        if found := _difference(first, replace(other, splits=first.splits)):
            remedy = (
                "Impute only the features, and leave out rows with no outcome." if found[0] == "targets" else found[1]
            )
            raise ValueError(f"results[{place}] and results[0] have different {found[0]}. {remedy}")
        if other.models.keys() != first.models.keys():
            raise ValueError(
                f"results[{place}] has the models {listing(other.models)}, and results[0] has "
                f"{listing(first.models)}. Evaluate the same models on each."
            )
        if str(other.design) != str(first.design) or not _same(other.tested, first.tested):
            raise ValueError(
                f"results[{place}] and results[0] test different rows, or in different designs. Use the same cv for "
                "each."
            )
        if any(model.threshold != first.models[name].threshold for name, model in other.models.items()):
            raise ValueError(
                f"results[{place}] and results[0] have different thresholds. Call at_threshold after pooling."
            )
    record = stack(records, "imputation")
    if dropped := [name for name in first.shown if name not in record.shown]:
        note = f"Left out, because they were scored during each run and cannot be pooled: {sentence(dropped)}."
        record = replace(
            record, notes=(*record.notes, note), shown={**(record.shown or default_measures(record.target))}
        )
    return record


def _with_updates_marked(record: Record, taken: Mapping[str, Model]) -> Record:
    """Append ', recalibrated' to a recalibrated model's name if `taken` has a model of that name that is not."""
    models = {
        f"{name}, recalibrated" if model.update and name in taken and not taken[name].update else name: model
        for name, model in record.models.items()
    }
    return replace(record, models=models)


def _is_updated_in_time(record: Record) -> bool:
    """Whether it is from `recalibrate` on rows with times, which scores each period by an update from earlier ones."""
    return record.timeline is not None and any(model.update for model in record.models.values())


def _on_periods_of(updated: Record, record: Record) -> Record:
    """A test set or a backtest, with the splits of its recalibration in time, which leave out the earliest rows.

    Each row keeps its first prediction, as in the recalibration. What was recorded of the old splits' fits is dropped.
    A record of another design, or with other rows or failed fits, is returned as it is, for `join` to refuse.
    """
    rows, first_entries = np.unique(record.rows, return_index=True)
    is_in_time = record.timeline is not None and (record.design.in_time or record.design.n_splits == 1)
    has_all_rows = record.n_rows == updated.n_rows and np.isin(updated.rows, rows).all()
    has_failures = any(model.failures for model in record.models.values())
    if not is_in_time or not has_all_rows or has_failures or _same_splits(record.splits, updated.splits):
        return record
    entries, models = first_entries[rows.searchsorted(updated.rows)], {}
    for name, model in record.models.items():
        predictions = {response: values[entries] for response, values in model.predictions.items()}
        cuts = model.cuts[:1] * len(updated.splits) if len(set(model.cuts)) == 1 else []  # a fixed threshold stays
        models[name] = replace(
            model, predictions=predictions, cuts=cuts, chosen=[], selected=[], timings=None, fitted=None
        )
    note = "The earliest rows are left out for all models, because no update could be fitted before them."
    cut = replace(record, splits=updated.splits, design=updated.design, splitter="", notes=(*record.notes, note))
    return with_new_predictions(cut, models, lambda measure: True)


def _in_all(lists: list[Any]) -> tuple[str, ...] | None:
    """The codes that every list holds. None if one is not known."""
    return None if None in lists else tuple(code for code in lists[0] if all(code in each for each in lists))


def _join_models(records: Sequence[Record]) -> Record:
    """Join records of a single run each. They must share their rows and splits, and no model's name."""
    if updated := next((record for record in records if _is_updated_in_time(record)), None):
        records = [_on_periods_of(updated, record) for record in records]
    first = records[0]
    models, shown, notes = _with_definitions(first.models), dict(first.shown), list(first.notes)
    for other in records[1:]:
        if found := _difference(first, other):
            raise ValueError(f"The evaluations cannot be joined: they have different {found[0]}. {found[1]}")
        other = _with_updates_marked(other, models)
        if twice := [name for name in other.models if name in models]:
            raise ValueError(
                f"The evaluations cannot be joined: the model name {listing(twice)} is used twice. Name the new one, "
                "as in evaluate({'new': model}, ...)."
            )
        other = _with_distinct_names(other, shown)
        models.update(_with_definitions(other.models))
        notes += other.notes
        shown = {**shown, **{name: measure for name, measure in other.shown.items() if name not in shown}}
    return replace(
        first,
        models=models,
        shown=shown,
        findings=tuple(dict.fromkeys(finding for record in records for finding in record.findings)),
        checked=_in_all([record.checked for record in records]),
        allowed=_in_all([record.allowed for record in records]) or (),
        notes=tuple(dict.fromkeys(notes)),
        index=next((record.index for record in records if record.index), None),
    )
