"""What the folds predicted, chose and selected, as tables."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..._analysis._description import without_names_of_groups
from ..._analysis._rows import worst_rows
from ..._inputs import check_count
from ..._record._held_out import HeldOut
from ..._record._record import Record
from ..._record._replicates import split_ranges
from ..._table import Advice, ByColumn, Table
from ..._utils import _text
from ..._utils._typing import Array, IntArray
from ._captions import caption

_MOST_CHOICES = 5


def _table_of(columns: Mapping[str, Array], **text: Any) -> Table:
    return Table(ByColumn(columns), **text)


def _groups(record: Record, rows: IntArray) -> dict[str, Array]:
    """The columns that give each row's group, series and time, where these were declared."""
    columns = {} if record.merged is None else {"group": np.array(record.merged.labels, dtype=object)[rows]}
    for name, encoded in (
        ("group", record.groups),
        *(record.factors or {}).items(),
        ("stratum", record.strata),
        ("series", record.series),
    ):
        if encoded is not None:
            columns[name] = np.array(encoded.labels, dtype=object)[encoded.codes[rows]]
    # A survival target has a time of its own.
    for name, time in (
        ("declared_time" if record.target.is_censored else "time", record.time),
        ("origin", record.origin),
    ):
        if time is not None:
            times = time.by_row[rows]
            columns[name] = times.astype(f"{times.dtype.kind}8[us]") if times.dtype.kind in "mM" else times
    if record.origin is not None:
        columns["lead"] = record.leads[rows]
    return columns


def predictions_table(held: HeldOut) -> Table:
    """One model's held-out predictions, with a line for each row in each split that tested it."""
    record = held.record
    columns = {"split": held.splits, "repeat": held.repeat_of, "row": held.rows, **_groups(record, held.rows)}
    if record.frame_rows is not None and record.merged is None and record.row_names is not None:
        columns["id"] = record.row_names[held.rows]
    if record.design.replicate:
        columns[record.design.replicate] = np.searchsorted([r.stop for r in split_ranges(record)], held.splits, "right")
    return _table_of({**columns, **record.target.listing(held.rows, held.predictions)}, _caption=caption(record))


def worst_table(held: HeldOut, n: int) -> Table:
    """The n rows with the highest mean error over their tests, each with a typical prediction."""
    record, worst = held.record, worst_rows(held, check_count(n, "n"))
    rows = worst.rows
    names = rows if record.row_names is None else record.row_names[rows]
    columns = {"index": names.astype("datetime64[us]") if names.dtype.kind == "M" else names, "row": rows}
    columns |= {**_groups(record, rows), **record.target.listing(rows, worst.typical), "error": worst.mean_error}
    columns |= {"least_error": worst.least_error, "n_tests": worst.n_tests}
    note = (
        f"The error is {worst.meaning}, averaged over the row's tests. A large least_error means that every fit got "
        "the row wrong: check its target and its features. Dropping such rows for being wrong would flatter the model."
    )
    return _table_of(columns, _caption=f"The rows that {held.name} gets most wrong. {caption(record)}", _notes=[note])


def timings_table(record: Record) -> Table:
    """The seconds that each model took to fit and to predict: by split in the records, and summed up in print."""
    timed = {name: model.timings for name, model in record.models.items() if model.timings is not None}
    if not timed:
        raise ValueError("There are no timings: the predictions were made elsewhere, or the file holds none.")
    records = [
        {"model": name, "split": split, "fit_time": fit, "predict_time": predict}
        for name, seconds in timed.items()
        for split, (fit, predict) in enumerate(seconds.tolist())
    ]
    rows = [[name, *np.nanmean(seconds, axis=0).tolist(), float(np.nansum(seconds))] for name, seconds in timed.items()]
    notes = ["Seconds, by the clock. Predicting includes the scorers. to_pandas and to_csv hold each split."]
    return Table(
        records, _caption=caption(record), _notes=notes, _layout=[["model", "mean fit", "mean predict", "total"], *rows]
    )


def chosen_table(record: Record, name: str) -> Table:
    """The parameters that a model's inner search chose, with a line for each split."""
    chosen = record.models[name].chosen
    keys = list(dict.fromkeys(key for choice in chosen for key in choice))
    if not keys:
        raise ValueError(
            f"{name!r} tuned nothing inside the folds. Pass a search, such as GridSearchCV or "
            "TunedThresholdClassifierCV, as the model."
        )
    records = [{"split": split, **{key: choice.get(key) for key in keys}} for split, choice in enumerate(chosen)]
    return Table(records, _caption=f"What {name} chose in each split. {caption(record)}")


def commonest_choices_table(record: Record, name: str) -> Table:
    """For each tuned parameter, the values that were chosen most often, with their counts."""
    chosen = [choice for choice in record.models[name].chosen if choice]
    layout = [["parameter", f"values chosen, with the number of the {_text.counted(len(chosen), 'fit')}"]]
    for key in dict.fromkeys(key for choice in chosen for key in choice):
        values = (choice[key] for choice in chosen if key in choice)
        counts = Counter(_text.number(value) if isinstance(value, float) else str(value) for value in values)
        shown = [f"{value} ({count:,})" for value, count in counts.most_common(_MOST_CHOICES)]
        if len(counts) > _MOST_CHOICES:
            shown.append(f"{len(counts) - _MOST_CHOICES:,} other values")
        layout.append([key, ", ".join(shown)])
    return Table([], _layout=layout)


def selected_table(record: Record, name: str) -> Table:
    """How often each feature was selected over a model's fits."""
    model = record.models[name]
    folds = [names for names in model.selected if names is not None]
    if not folds:
        raise ValueError(
            f"{name!r} has no selected features on record. Put a selector, such as PipelineSafeSelector, in its "
            "Pipeline, after steps that can name their columns with get_feature_names_out."
        )
    times = Counter(feature for names in folds for feature in names).most_common()
    features = [feature for feature, _ in times]
    shown = without_names_of_groups(features, record) if record.for_readers else features
    records = [
        {"feature": feature, "count": count, "frequency": count / len(folds)}
        for feature, (_, count) in zip(shown, times, strict=True)
    ]
    notes = ["The fits share most of their rows, so a high count does not show that a feature is real."]
    if len(records) > 60:
        notes[:0] = [f"The commonest 60 of {len(records):,} are shown.", Advice("to_csv and to_pandas hold all.")]
    return Table(
        records,
        _caption=f"How often {name} selected each feature, in {_text.counted(len(folds), 'fit')}. {caption(record)}",
        _notes=notes,
        _layout=[["feature", "count", "frequency"], *(list(row.values()) for row in records[:60])],
        _columns=("feature", "count", "frequency"),
    )
