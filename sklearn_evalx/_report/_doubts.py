"""Put the findings that bear on a number wherever that number goes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from .._inference._method import Explanation, Method, Methods
from .._inference._results import Estimate, after_methods, notes_of, with_notes
from .._record._findings import Finding, codes_in_words, notes_of_findings, open_leaks
from .._table import ByColumn, Table, Value
from .._utils._text import joined

_Result = TypeVar("_Result")


def as_methods(notes: Sequence[str]) -> Methods:
    return tuple(Method("finding", "design", note) for note in notes)


def marked_table(table: Table, findings: Sequence[Finding]) -> Table:
    """The table with the findings' notes. An open leak also marks each printed estimate, and each record."""
    if not (notes := notes_of_findings(findings)):
        return table
    records, layout, leaks = table._records, table._layout, codes_in_words(open_leaks(findings))
    if leaks and isinstance(records, ByColumn):
        records = ByColumn({**records.columns, "leaks": np.full(len(records), leaks, dtype=object)})
    else:
        marks = {"leaks": leaks} if leaks else {}
        records = (
            records
            if isinstance(records, ByColumn)
            else [row | marks | ({"note": joined(row["note"], *notes)} if "note" in row else {}) for row in records]
        )
    explanation = Explanation.of(*as_methods(notes)) + (table._explanation or Explanation())
    if leaks and layout and any(isinstance(cell, Value) for row in layout for cell in row):
        note, *notes = notes
        layout = [
            [replace(c, footnotes=(note, *c.footnotes)) if isinstance(c, Value) else c for c in r] for r in layout
        ]
    return Table(
        records,
        _caption=table._caption,
        _notes=[*notes, *table._general_notes],
        _layout=layout,
        _explanation=explanation,
        _columns=table._columns,
    )


def marked(result: _Result, findings: Sequence[Finding]) -> _Result:
    """A table, an estimate, or a dataclass that holds those or has a `note`, with the notes of the findings."""
    value: Any = result
    if not (notes := notes_of_findings(findings)):
        return result
    if isinstance(value, Table):
        value = marked_table(value, findings)
    elif isinstance(value, Estimate):
        value = with_notes(after_methods(as_methods(notes), value), *notes, *notes_of(value))
    else:
        parts = {name: part for name, part in vars(value).items() if isinstance(part, Table | Estimate)}
        changes: dict[str, Any] = {name: marked(part, findings) for name, part in parts.items()}
        if hasattr(value, "note"):
            changes["note"] = joined(*notes, value.note)
        if hasattr(value, "_methods"):
            changes["_methods"] = (*as_methods(notes), *value._methods)
        value = replace(value, **changes)
    return value


def mark_figure(figure: Any, findings: Sequence[Finding]) -> Any:
    """Write any open leaks beneath a matplotlib figure, and return it."""
    if leaks := open_leaks(findings):
        figure.supxlabel(f"Open leak: {codes_in_words(leaks)}".replace("$", r"\$"), color="firebrick", fontsize="small")
    return figure
