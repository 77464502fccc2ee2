"""The table of measures by model: whole, by subgroup, or by class."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._analysis._baseline import chosen_threshold, constant_is_trained, naive_forecasts, no_skill, stored_no_skill
from ..._analysis._breakdown import Part
from ..._analysis._estimates import NOT_AVAILABLE, NOT_ESTIMABLE, Risks, estimate_or_reason, fraction, mean_risks
from ..._analysis._measures import Named, costs_in_words
from ..._analysis._ranking import failure_notes
from ..._designs._scheme import pooled
from ..._inference._method import Explanation, Use
from ..._inference._results import Estimate, methods_of
from ..._measures._measure import Measure
from ..._record._held_out import HeldOut
from ..._record._history import series_of
from ..._record._record import Record
from ..._table import Table, Value
from ..._utils import _text
from ._captions import (
    caption,
    context_methods,
    estimate_cell,
    share_fields,
    share_text,
    subgroup_heading,
    too_small_note,
)
from ._summary_notes import design_notes, notes_by_split

_MOST_MODELS_ACROSS = 4  # more would not fit on a page, so they print one to a row


@dataclass(frozen=True)
class _Line:
    """One measure in one part."""

    heading: list[str]  # of the part, or empty if there is only one
    label: str
    cells: dict[str, Any]  # by model
    baselines: dict[str, Any]  # by the title of their column


def _fields(model: str, result: Estimate, baseline: float) -> dict[str, Any]:
    """The columns that every record of the table has."""
    numbers = {key: getattr(result, key) for key in ("estimate", "low", "high", "standard_error")}
    rest = {key: getattr(result, key) for key in ("level", "method", "n_undefined", "note")}
    return {"measure": result.measure, "model": model, **numbers, "no_skill": baseline, **rest}


def _training_score(held: HeldOut, name: str) -> float:
    """The mean score on the training rows, or NaN if none was kept."""
    scores = held.model.training.get(name)
    return math.nan if scores is None or np.isnan(scores).all() else float(np.nanmean(scores))


def _value_or_nan(held: HeldOut, part: Part, measure: Measure) -> float:
    """The measure's value for a naive forecast in this part, or NaN if some series has none."""
    held = held if part.member is None else held.within(part.member)
    if not len(held.rows) or np.isnan(held.predictions["predicted"]).any() or held.lacks(measure):
        return math.nan
    return measure.sign * pooled(held, measure).value


def _layout(lines: list[_Line], key: str | None) -> list[list[Any]]:
    """The printed rows, headings first. Few models get a column each, and many a row each."""
    lead, first = [] if key is None else [key], lines[0]
    if len(first.cells) <= _MOST_MODELS_ACROSS:
        rows = [[*line.heading, line.label, *line.cells.values(), *line.baselines.values()] for line in lines]
        return [[*lead, "measure", *first.cells, *first.baselines], *rows]
    layout: list[list[Any]] = [[*lead, "measure", "model", "estimate", *first.baselines]]
    for line in lines:
        top, *others = line.cells.items()
        layout.append([*line.heading, line.label, *top, *line.baselines.values()])
        layout += [[*[""] * (len(lead) + 1), *pair, *[None] * len(line.baselines)] for pair in others]
    return layout


def _no_skill_by_model(part: Part, name: str, measure: Measure, key: str | None) -> dict[str, float]:
    """The measure's value without skill, for each model. These differ only if the models' thresholds do."""
    if measure.is_stored and key is None:
        return dict.fromkeys(part.held_out, stored_no_skill(part.record, name))
    thresholds = {model: chosen_threshold(part.record, held.model) for model, held in part.held_out.items()}
    examples = {threshold: model for model, threshold in thresholds.items()}
    values = {threshold: no_skill(part.record, measure, part.member, model) for threshold, model in examples.items()}
    return {model: values[threshold] for model, threshold in thresholds.items()}


def _no_skill_cell(by_model: dict[str, float], measure: Measure) -> Any:
    """One number if the models share it, and otherwise theirs in order, as text. None leaves the cell empty."""
    values = [round(v, 3) if measure.definition.no_skill.skill else v for v in by_model.values()]
    if not measure.needs.is_in_target_units:  # what is left of a 0 after the folds' prevalences differ
        values = [0.0 if abs(value) < 5e-5 else value for value in values]
    if len(set(map(_text.number, values))) > 1:
        return " / ".join("undefined" if math.isnan(value) else _text.number(value) for value in values)
    return None if math.isnan(values[0]) else values[0]


def _why_not_available(held: HeldOut, measure: Measure) -> str:
    """For a report's readers: one note for all the measures, and no Python."""
    if measure.is_stored:
        return (
            "Not available: the measure was computed only as the models were fitted, and not for these rows or model."
        )
    if held.weight is not None and not measure.takes_weights:
        return "Not available: the measure takes no weights."
    return "Not available: the model does not give the kind of prediction that the measure needs."


def _is_risk_ratio(measure: Measure) -> bool:
    return measure.definition.name == "observed_expected_ratio"


def _is_harrell(measure: Measure) -> bool:
    return measure.definition.name == "harrell_c"


def _risk_lines(line: _Line, risks: dict[str, Risks]) -> list[_Line]:
    """The observed and the expected risk, to go beneath their ratio."""
    return [
        _Line(
            [""] * len(line.heading),
            f"  {side} risk",
            {model: None if math.isnan(pair[place]) else pair[place] for model, pair in risks.items()},
            dict.fromkeys(line.baselines),
        )
        for place, side in enumerate(Risks._fields)
    ]


def _cell(record: Record, held: HeldOut, measure: Measure, result: Estimate, training_score: float) -> Value:
    """One model's estimate as it is printed, followed by its counts, share of the variance and training score."""
    after = share_text(record, result)
    if record.for_readers and (ratio := fraction(held, measure, result.estimate)):
        after = " ({:,}/{:,})".format(*ratio) + after
    if not math.isnan(training_score):
        after += f", training {_text.number(training_score)}"
    cell = estimate_cell(result, after)
    if record.for_readers and result.method == NOT_AVAILABLE:
        return replace(cell, footnotes=(_why_not_available(held, measure),))
    return cell


class _Summary:
    """Collects the table's records, printed lines and methods, one measure of one part at a time."""

    def __init__(self, record: Record, measures: Sequence[Named], level: float, key: str | None) -> None:
        self.record = record
        self.measures = measures
        self.level = level
        self.key = key
        self.naive = naive_forecasts(record) if key in (None, "subgroup") else {}
        self.has_training = key is None and any(model.training for model in record.models.values())
        self.has_risks = any(_is_risk_ratio(measure) for _, measure in measures)
        self.records: list[dict[str, Any]] = []
        self.lines: list[_Line] = []
        self.uses: list[Use] = []

    def add_part(self, part: Part, methods: Mapping[str, str]) -> None:
        """Add every measure of the part. Only its first line names it."""
        counts = part.counts()
        heading = self._heading(part, counts)
        for name, measure in self.measures:
            self._add(part, heading, counts["pos_label"], (name, measure), methods.get(name, "auto"))
            heading = [""] * len(heading)

    def _heading(self, part: Part, counts: dict[str, Any]) -> list[str]:
        """The cell that names the part, or no cell if the table has only one."""
        if self.key is None:
            return []
        if self.key == "n_train":  # all the sizes are tested on the same rows, so there is nothing to count
            return [f"{part.label:,}"]
        return [subgroup_heading(part.title or part.label, counts, self.record)]

    def _add(self, part: Part, heading: list[str], pos_label: Any, named: Named, method: str) -> None:
        """Add a record for each model, and one printed line. Its label names any positive class but `pos_label`."""
        name, measure = named
        record, key = self.record, self.key
        label, counts = record.label(name, measure), part.counts(measure)
        if counts["pos_label"] != pos_label:
            label += f" (positive class {counts['pos_label']!r})"
        no_skills = _no_skill_by_model(part, name, measure, key)
        baselines = {"no skill": _no_skill_cell(no_skills, measure)} if record.target.no_skill else {}
        naive = {title: _value_or_nan(held, part, measure) for title, held in self.naive.items()}
        baselines |= {title: None if math.isnan(score) else score for title, score in naive.items()}

        cells, risks = {}, dict.fromkeys(part.held_out, Risks(math.nan, math.nan))
        for model, held in part.held_out.items():
            result = estimate_or_reason(held, name, measure, self.level, method)
            training_score = _training_score(held, name) if self.has_training else math.nan
            if _is_risk_ratio(measure) and not math.isnan(result.estimate):
                risks[model] = mean_risks(held, measure)
            fields = {} if key is None else {key: part.label}
            fields |= _fields(model, result, no_skills[model]) | counts | share_fields(record, result)
            if self.has_training:
                fields["training"] = training_score
            fields |= {title.replace(" ", "_"): score for title, score in naive.items()}
            if self.has_risks:
                fields |= {"observed_risk": risks[model].observed, "expected_risk": risks[model].expected}
            self.records.append(fields)
            self.uses.append(Use(methods_of(result), record.subject(label), model))
            cells[model] = _cell(record, held, measure, result, training_score)

        self.lines.append(_Line(heading, label, cells, baselines))
        if not all(math.isnan(pair.observed) for pair in risks.values()):
            self.lines += _risk_lines(self.lines[-1], risks)


def summary_table(
    record: Record,
    parts: Iterable[Part],
    measures: Sequence[Named],
    level: float,
    key: str | None = None,
    methods: Mapping[str, str] | None = None,
) -> Table:
    """Each model's estimate of each measure in each part, beside the baselines.

    `key` names the column that tells the parts apart: "subgroup", "label" or "n_train", or None for the whole.
    `methods` holds the interval's name for each measure that does not take the default.
    """
    summary, resolved = _Summary(record, measures, level, key), [measure for _, measure in measures]
    notes = [] if key == "n_train" else failure_notes(record)
    for part in parts:
        summary.add_part(part, methods or {})
        if key == "n_train":
            notes += [f"On {part.label:,} training rows, {note}" for note in failure_notes(part.record)]

    notes += design_notes(record, resolved, level, key)
    if any(isinstance(line.baselines.get("no skill"), str) for line in summary.lines):
        notes.append("Where no skill has several values, they follow the order of the models, whose thresholds differ.")
    if record.for_readers and record.target.has_horizon and any(map(_is_harrell, resolved)):
        notes.append("Harrell's C is over the whole follow-up, and does not stop at the horizon.")
    if key == "subgroup" and any(row["method"] == NOT_ESTIMABLE for row in summary.records):
        notes.append(too_small_note(record))
    if key is None and not record.for_readers:  # a report has a picture of them
        notes += notes_by_split(part, *measures[0])
    if summary.naive:
        whose = "each series'" if len(series_of(record).labels) > 1 else "the"
        when = (
            "at the last training time of each split"
            if constant_is_trained(record)
            else "as last known when the forecast was made"
        )
        season = f" Last season: its latest value that lies whole seasons of {record.season} back." * (
            len(summary.naive) > 1
        )
        notes.append(f"Last value: repeating {whose} target {when}.{season}")
    notes += filter(None, (costs_in_words(record, measure) for measure in resolved if key != "label"))
    return Table(
        summary.records,
        _caption=caption(record),
        _notes=notes,
        _layout=_layout(summary.lines, key),
        _explanation=Explanation((Use(context_methods(record, resolved)), *dict.fromkeys(summary.uses))),
    )
