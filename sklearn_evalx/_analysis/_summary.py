"""The table of measures by model, whole or by subgroup."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .. import _text
from .._measures._no_skill import baseline
from .._measures._quantity import Quantity
from .._record._record import Record
from .._table import Table
from .._typing import Data, IntArray
from ..stats._results import Estimate
from ._fixed import fixed_estimate
from ._held_out import HeldOut, classes_for
from ._subgroups import subgroups

_FEWEST_ROWS, _FEWEST_GROUPS, _FEWEST_EVENTS = 10, 3, 5
_NOT_ESTIMABLE, _NOT_AVAILABLE = "not estimable", "not available"
_BASELINES = {
    "classification": "No skill: always predicting the commonest class, or the class shares; where that is undefined, "
    "guessing.",
    "regression": "No skill: always predicting the mean or, for absolute errors, the median.",
    "clustering": "No skill: the value for random clusters, where it is fixed.",
}


def counts(record: Record, rows: IntArray) -> dict[str, Any]:
    """What a table rests on, among the different `rows`."""
    classes, groups = record.classes, record.groups
    positive = None if classes is None or record.truth is None else classes.positive
    return {
        "n_rows": len(rows),
        "n_events": None if positive is None else int((record.truth[rows] == positive).sum()),  # type: ignore[index]
        "n_groups": None if groups is None else len(np.unique(groups.codes[rows])),
        "pos_label": None if classes is None or positive is None else classes.labels[positive],
    }


def tested_rows(record: Record) -> IntArray:
    return np.flatnonzero(np.bincount(record.rows))


def caption(record: Record) -> str:
    facts = counts(record, tested_rows(record))
    words = [_text.counted(facts["n_rows"], record.unit)]
    if facts["n_rows"] < record.n_rows:
        words = [f"{facts['n_rows']:,} of {_text.counted(record.n_rows, record.unit)} tested"]
    if facts["n_events"] is not None:
        words.append(f"{_text.counted(facts['n_events'], 'event')} (positive class {facts['pos_label']!r})")
    if record.classes is not None and (len(record.classes) > 2 or facts["n_events"] is None):
        words.append(f"{len(record.classes):,} classes ({_text.listing(record.classes.labels, most=5)})")
    if facts["n_groups"] is not None:
        words.append(_text.counted(facts["n_groups"], "group"))
    design = str(record.design)
    weighted = " Rows are weighted." if record.weight is not None else ""
    return f"{design[0].upper()}{design[1:]}: {', '.join(words)}.{weighted}"


def _no_estimate(name: str, level: float, method: str, note: str) -> Estimate:
    return Estimate(name, math.nan, math.nan, math.nan, math.nan, method, level, note=note)


def _cell(held: HeldOut, name: str, quantity: Quantity | None, level: float) -> Estimate:
    if quantity is None:
        if held.pool:
            return _no_estimate(name, level, _NOT_AVAILABLE, f"{name} was scored during the run, not by subgroup.")
        return fixed_estimate(name, held.model.fixed[name], held.model, level)
    if missing := held.lacks(quantity):
        return _no_estimate(name, level, _NOT_AVAILABLE, f"{name} needs {missing}.")
    if held.pool and _too_small(held, quantity):
        return _no_estimate(name, level, _NOT_ESTIMABLE, "")
    return replace(held.estimate(quantity, level), measure=name)


def _too_small(held: HeldOut, quantity: Quantity) -> bool:
    facts = counts(held.record, np.unique(held.rows))
    if facts["n_rows"] < _FEWEST_ROWS or (facts["n_groups"] or _FEWEST_GROUPS) < _FEWEST_GROUPS:
        return True
    return math.isnan(held.point(quantity).value) or held.evidence(quantity).n_rows < _FEWEST_EVENTS - 1e-9


def no_skill(record: Record, quantity: Quantity | None, rows: IntArray) -> float:
    if quantity is None or record.truth is None or not len(rows) or quantity.measure.formula is None:
        return math.nan
    weight = None if record.weight is None else record.weight[rows]
    if weight is not None and not weight.any():
        return math.nan
    classes, codes = classes_for(quantity, record.classes)
    value = baseline(quantity, record.truth[rows] if codes is None else codes[record.truth[rows]], weight, classes)
    if quantity.measure.additive:  # on the scale of one fold
        value *= np.bincount(record.rows)[rows].sum() / record.design.n_splits / len(rows)
    return quantity.sign * value + 0.0


def summary_table(
    record: Record,
    held_out: Mapping[str, HeldOut],
    measures: Sequence[tuple[str, Quantity | None]],
    by: Data,
    level: float,
) -> Table:
    tested, records, marks = tested_rows(record), [], _Marks()
    layout: list[list[Any]] = [[*["subgroup"] * (by is not None), "measure", *record.models, "no skill"]]
    for label, member in [(None, None)] if by is None else subgroups(record, by):
        rows = tested if member is None else tested[member[tested]]
        facts, lead = counts(record, rows), {} if by is None else {"subgroup": label}
        if member is not None:
            held_out = {model: HeldOut(record, model, member[record.rows], pool=True) for model in record.models}
        for index, (name, quantity) in enumerate(measures):
            cells = {model: _cell(held, name, quantity, level) for model, held in held_out.items()}
            floor, own = no_skill(record, quantity, rows), _own_positive(record, quantity, rows)
            records += [{**lead, **_fields(model, cell, floor), **facts, **own} for model, cell in cells.items()]
            title = f"{name} (positive class {own['pos_label']!r})" if own else name
            heading = [] if by is None else ["" if index else _subgroup_heading(label, facts, record.unit)]
            layout.append([*heading, title, *map(marks.text, cells.values()), None if math.isnan(floor) else floor])
    notes = [*marks.notes(), *_notes(record, level, by is not None), _BASELINES[record.task]]
    if record.design.n_splits > 1 and any(quantity and quantity.measure.additive for _, quantity in measures):
        notes.append("Sums of errors are over the rows of one fold, on average.")
    return Table(records, _caption=caption(record), _notes=notes, _layout=layout)


def with_own_positive(record: Record, quantity: Quantity | None) -> Record:
    """A measure may name another positive class than the evaluation does."""
    if record.classes is None or quantity is None or "pos_label" not in quantity.options:
        return record
    return replace(record, classes=record.classes.with_positive(quantity.options["pos_label"]))


def _own_positive(record: Record, quantity: Quantity | None, rows: IntArray) -> dict[str, Any]:
    own = with_own_positive(record, quantity)
    if own.classes == record.classes:
        return {}
    facts = counts(own, rows)
    return {key: facts[key] for key in ("n_events", "pos_label")}


def _fields(model: str, cell: Estimate, floor: float) -> dict[str, Any]:
    numbers = {key: getattr(cell, key) for key in ("estimate", "low", "high", "standard_error")}
    rest = {key: getattr(cell, key) for key in ("level", "method", "n_undefined", "note")}
    return {"measure": cell.measure, "model": model, **numbers, "no_skill": floor, **rest}


def _subgroup_heading(label: Any, facts: dict[str, Any], unit: str) -> str:
    nouns = {"n_rows": unit, "n_events": "event", "n_groups": "group"}
    return f"{label} ({', '.join(_text.counted(facts[k], noun) for k, noun in nouns.items() if facts[k] is not None)})"


class _Marks:
    """Numbered footnotes for the cells that have a note."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}

    def text(self, cell: Estimate) -> str:
        absent = cell.method in (_NOT_ESTIMABLE, _NOT_AVAILABLE)
        text = cell.method if absent else _text.with_interval(cell.estimate, cell.low, cell.high)
        return f"{text} ({self.numbers.setdefault(cell.note, len(self.numbers) + 1)})" if cell.note else text

    def notes(self) -> list[str]:
        return [f"({number}) {note}" for note, number in self.numbers.items()]


def failure_notes(record: Record) -> list[str]:
    return [
        f"{name}: {len(model.failures):,} of {record.design.n_splits:,} fits failed, and their folds are left out."
        for name, model in record.models.items()
        if model.failures
    ]


def _notes(record: Record, level: float, by_subgroup: bool) -> list[str]:
    target = "each model fitted on all the rows" if record.design.refits else "each model as it is"
    notes = [*failure_notes(record), *record.notes]
    notes.append(f"In brackets: {_text.percent(level)} intervals for the true performance of {target}.")
    if by_subgroup:
        notes.append(
            f"Subgroups are scored on pooled predictions. Not estimable: fewer than {_FEWEST_ROWS} {record.unit}s"
            f"{f' or {_FEWEST_GROUPS} groups' if record.groups else ''}, or fewer than {_FEWEST_EVENTS} of those that "
            "the measure rests on."
        )
    return notes
