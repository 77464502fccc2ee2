"""Row predictions combined into one prediction for each group."""

from dataclasses import replace

import numpy as np

from .._inputs import Times, check_choice
from .._record._record import Record
from .._record._splits import Splits
from .._samples._ties import means_by
from .._targets._merging import Merger
from .._utils._text import counted, sentence
from .._utils._typing import IntArray
from ._measures import default_measures


def _last_times(time: Times, groups: IntArray) -> Times:
    """The latest time in each group."""
    last = np.zeros(groups.max() + 1, dtype=np.intp)
    np.maximum.at(last, groups, time.codes)
    return Times.of(time.values[last])


def per_group(record: Record, how: str) -> Record:
    """A record with one row for each group, whose predictions are combined by `how`: 'mean', 'max' or 'vote'."""
    check_choice(how, "how", ("mean", "max", "vote"))
    if record.groups is None:
        raise ValueError("per_group needs groups, and this evaluation has none. Pass groups= when you evaluate.")
    groups, sizes, splits = record.groups.codes, np.bincount(record.groups.codes), record.splits
    merger = Merger(groups, record.weight, splits.rows, splits.bounds)
    target, remark = record.target.merged(merger, record.groups, how)
    if (merger.sizes != sizes[merger.groups]).any():
        raise ValueError(
            "per_group needs whole groups in each test fold, and the splitter divided some. "
            "Evaluate with cv=None or one of sklearn_evalx's splitters."
        )
    models, ties = {}, []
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
    trains = (
        None if splits.trains is None else {split: np.unique(groups[rows]) for split, rows in splits.trains.items()}
    )
    return replace(
        record,
        target=target,
        splits=Splits(len(sizes), merger.groups, np.append(0, np.bincount(merger.splits).cumsum()), trains),
        groups=None,
        time=record.time and _last_times(record.time, groups),
        series=None,
        weight=None if record.weight is None else means_by(groups, record.weight),
        models=models,
        shown={**(shown or default_measures(target))},
        notes=(*record.notes, note),
        unit="group",
        merged=record.groups,
        row_names=np.array(record.groups.labels, dtype=object),
    )
