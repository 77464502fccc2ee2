"""What the folds predicted, chose and selected, as tables."""

from collections import Counter
from typing import Any

import numpy as np

from .. import _text
from .._record._record import Record
from .._table import Table
from ._held_out import HeldOut
from ._summary import caption


def predictions_table(held: HeldOut) -> Table:
    record, model, classes = held.record, held.model, held.record.classes

    def decoded(values: Any) -> Any:
        return values if classes is None else classes.decode(values)

    columns = {"split": held.splits, "repeat": np.array(record.design.repeats)[held.splits], "row": held.rows}
    if record.groups is not None:
        columns["group"] = np.array(record.groups.labels, dtype=object)[record.groups.codes[held.rows]]
    if record.merged is not None:
        columns["group"] = np.array(record.merged.labels, dtype=object)[held.rows]
    if record.truth is not None:
        columns["y_true"] = decoded(record.truth[held.rows])
    if model.predicted is not None:
        columns["y_pred"] = decoded(model.predicted[held.entries])
    for kind, values in (("score", model.scores), ("proba", model.proba)):
        if values is not None and classes is not None:
            columns.update({f"{kind}_{label}": values[held.entries, i] for i, label in enumerate(classes.labels)})
    rows = zip(*(column.tolist() for column in columns.values()), strict=True)
    return Table([dict(zip(columns, row, strict=True)) for row in rows], _caption=caption(record))


def chosen_table(record: Record, name: str) -> Table:
    chosen = record.models[name].chosen
    keys = list(dict.fromkeys(key for choice in chosen for key in choice))
    if not keys:
        raise ValueError(
            f"{name!r} tuned nothing inside the folds. Pass a search, such as GridSearchCV or "
            "TunedThresholdClassifierCV, as the model."
        )
    records = [{"split": split, **{key: choice.get(key) for key in keys}} for split, choice in enumerate(chosen)]
    return Table(records, _caption=f"What {name} chose in each split. {caption(record)}")


def stability(shares: list[float], n_folds: int, n_candidates: int) -> float:
    """Nogueira, Sechidis and Brown's index: 1 if every fold selects the same features, near 0 if at random."""
    size = sum(shares)
    by_chance = size * (1 - size / max(n_candidates, len(shares), 1))
    if n_folds < 2 or by_chance <= 0:
        return np.nan
    return 1 - n_folds / (n_folds - 1) * sum(share * (1 - share) for share in shares) / by_chance


def selected_table(record: Record, name: str) -> Table:
    model = record.models[name]
    folds = [names for names in model.selected if names is not None]
    if not folds:
        raise ValueError(
            f"{name!r} has no selected features on record. Put a selector, such as PipelineSafeSelector, in its "
            "Pipeline, after steps that can name their columns with get_feature_names_out."
        )
    times = Counter(feature for names in folds for feature in names).most_common()
    index = stability([count / len(folds) for _, count in times], len(folds), model.n_candidates)
    records = [
        {"feature": f, "count": count, "frequency": count / len(folds), "stability": index} for f, count in times
    ]
    notes = [f"Stability index: {_text.number(index)} (1 if every fit selects the same features, 0 if at random)."]
    if len(records) > 60:
        notes.insert(0, f"The commonest 60 of {len(records):,} are shown; to_csv and to_pandas hold all.")
    return Table(
        records,
        _caption=f"How often {name} selected each feature, in {_text.counted(len(folds), 'fit')}. {caption(record)}",
        _notes=notes,
        _layout=[["feature", "count", "frequency"], *(list(row.values())[:3] for row in records[:60])],
    )
