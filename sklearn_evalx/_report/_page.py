"""The self-contained HTML page."""

import base64
import io
from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from .. import _text
from .._analysis._comparison import TEST_NAMES, comparison_table
from .._analysis._held_out import HeldOut
from .._analysis._listings import chosen_table, selected_table
from .._analysis._summary import caption, failure_notes
from .._optional import require
from .._record._record import Finding, Record
from .._table import Table
from ..stats._results import METHOD_NAMES
from ._pictures import default_kinds, draw, panels


def _image(title: str, display: Any) -> dict[str, str]:
    buffer = io.BytesIO()
    draw(require("matplotlib.figure", "Evaluation.to_html").Figure, [(title, display)]).savefig(
        buffer, dpi=170, format="png", metadata={"Software": None}
    )
    axes = f"{display.ax_.get_ylabel()} against {display.ax_.get_xlabel().lower()}"
    return {"data": base64.b64encode(buffer.getvalue()).decode(), "alt": f"{title}: {axes}" if title else axes}


def _grouped(table: Table, key: str, names: Mapping[str, str]) -> str:
    """`A (x and y) and B (z)`: each method that the table used, with its measures."""
    measures: dict[str, dict[str, None]] = {}
    for row in table:
        if (method := names.get(row[key]) or names.get(row[key].removeprefix("corrected_"))) and row["low"] == row[
            "low"
        ]:
            measures.setdefault(method, {})[row["measure"]] = None
    return "; ".join(f"{method} ({', '.join(used)})" for method, used in measures.items())


def methods_paragraph(record: Record, summary: Table, comparisons: Table) -> str:
    design, codes = record.design, {finding.code for finding in record.findings}
    sentences = [f"We evaluated {_text.sentence(list(record.models))}. {caption(record)}"]
    if not design.refits:
        sentences.append("The models were fitted beforehand, and were not refitted.")
    else:
        but = ", except for the steps that were fitted beforehand" if "prefitted_step" in codes else ""
        sentences.append(f"Each model was fitted anew on the training rows of each split{but}.")
        if len(record.models) > 1:
            sentences.append("All models shared the same splits.")
        if "group_overlap" in codes:
            sentences.append("Some groups had rows on both sides of a split.")
        elif record.groups is not None or record.unit == "group":
            sentences.append("Each group stayed on one side of every outer split.")
    for verb, having in (("Tuning", "chosen"), ("Feature selection", "selected")):
        if names := [name for name, model in record.models.items() if any(getattr(model, having))]:
            sentences.append(f"{verb} within {_text.sentence(names)} was repeated inside each training set.")
    if design.n_splits > 1:
        but = ", except where the table notes that predictions were pooled" * any(
            "pooled" in n for n in summary["note"]
        )
        sentences.append(f"Estimates are means over the splits{but}.")
    sentences += [*failure_notes(record), *record.notes]
    if intervals := _grouped(summary, "method", METHOD_NAMES):
        allowances = ["refitting, after Nadeau and Bengio"] * design.refits + ["groups"] * (record.groups is not None)
        widened = f", widened for {' and for '.join(allowances)}" if allowances else ""
        sentences.append(f"The {_text.percent(summary['level'][0])} intervals{widened} are: {intervals}.")
    if tests := _grouped(comparisons, "test", TEST_NAMES):
        sentences.append(f"Models were compared by {tests}, with Holm's adjustment over the pairs within each measure.")
    versions = record.versions
    sentences.append(f"We used sklearn_evalx {versions['sklearn_evalx']} and scikit-learn {versions['scikit-learn']}.")
    return " ".join(sentences)


def _comparisons(record: Record, held_out: Mapping[str, HeldOut], level: float) -> Table:
    records: list[dict[str, Any]] = []
    layout: list[list[Any]] = [["measure", "first", "second", "difference", "p", "p (Holm)"]]
    for name, quantity in record.shown.items():
        able = [model for model, held in held_out.items() if quantity is None or not held.lacks(quantity)]
        if len(able) > 1:
            table = comparison_table(record, name, quantity, level, able)
            records += table.to_dicts()
            layout += [[name, *row] for row in table._grid()[1:]]
    note = f"First minus second, with {_text.percent(level)} intervals. Holm's adjustment is within each measure."
    return Table(records, _layout=layout, _notes=[note])


def render(
    record: Record, held_out: Mapping[str, HeldOut], summary: Table, findings: list[Finding], title: str, level: float
) -> str:
    jinja = require("jinja2", "Evaluation.to_html")
    comparisons, models = _comparisons(record, held_out, level), record.models
    template = files(__package__).joinpath("report.html.jinja").read_text(encoding="utf-8")
    return (
        jinja.Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            title=title,
            record=record,
            summary=summary,
            comparisons=comparisons,
            findings=findings,
            images=[_image(*panel) for panel in panels(held_out, default_kinds(record, held_out))],
            selected=[selected_table(record, name) for name, model in models.items() if any(model.selected)],
            chosen=[chosen_table(record, name) for name, model in models.items() if any(model.chosen)],
            methods=methods_paragraph(record, summary, comparisons),
        )
    )
