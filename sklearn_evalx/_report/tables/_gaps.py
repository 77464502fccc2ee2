"""The table of gaps between subgroups."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from ..._analysis._breakdown import Part
from ..._analysis._estimates import NOT_AVAILABLE, NOT_ESTIMABLE
from ..._analysis._gaps import DEFAULT_MEASURES, Gap, can_be_negative, gaps, reference_part
from ..._analysis._measures import Named, available
from ..._analysis._ranking import failure_notes
from ..._inference._method import Explanation, Use, merged
from ..._inference._results import methods_of
from ..._inference._tests import HOLM
from ..._record._held_out import HeldOut
from ..._record._record import Record
from ..._table import PValue, Table, Value
from ..._utils import _text
from ._captions import (
    caption,
    context_methods,
    measure_notes,
    subgroup_heading,
    threshold_notes,
    time_notes,
    too_small_note,
)


def default_gap_measures(record: Record, held_out: Mapping[str, HeldOut], ratio: bool) -> list[Named]:
    """The measures of fairness if there is a positive class or an event by a horizon, and else the evaluation's own.

    Left out are those whose scores were only stored, sums over rows, and for a `ratio` those that can be negative.
    """
    measures = available(record, held_out, DEFAULT_MEASURES) if record.target.has_event else record.shown.items()
    usable: list[Named] = [
        (name, measure)
        for name, measure in measures
        if not measure.is_stored
        and not measure.structure.additive
        and not (ratio and can_be_negative(measure, held_out))
    ]
    if not usable:
        raise ValueError("None of this evaluation's measures has such gaps. Name one, as in gaps('mae', by=...).")
    return usable


def _cell(gap: Gap) -> Value:
    """The gap with its interval, or the reason why one of its two sides has no value."""
    reasons = {gap.in_subgroup.method, gap.in_reference.method} & {NOT_ESTIMABLE, NOT_AVAILABLE}
    return Value(gap.test.difference, gap.test.low, gap.test.high, instead=min(reasons, default=""))


def gaps_table(
    record: Record,
    held_out: Mapping[str, HeldOut],
    named: Sequence[Named],
    parts: Sequence[Part],
    reference: Any,
    ratio: bool,
    level: float,
) -> Table:
    """Each subgroup's difference from the reference subgroup, or its ratio to it, for each measure and model."""
    base, kind = reference_part(parts, reference), "ratio" if ratio else "difference"
    found, has_models = gaps(parts, base, named, level, ratio), len(held_out) > 1
    records, uses, previous = [], [], None
    model_column = ["model"] if has_models else []
    layout: list[list[Any]] = [["subgroup", "measure", *model_column, "value", "reference", kind, "p", "p (Holm)"]]
    for gap in found:
        test, label, counts = gap.test, record.label(gap.name, gap.measure), gap.part.counts(gap.measure)
        if counts["pos_label"] != gap.part.counts()["pos_label"]:
            label += f" (positive class {counts['pos_label']!r})"
        values = {"estimate": gap.in_subgroup.estimate, "reference_estimate": gap.in_reference.estimate}
        records.append(
            {"subgroup": gap.part.label, "measure": gap.name, "model": gap.model, kind: test.difference}
            | {"low": test.low, "high": test.high, "pvalue": test.pvalue, "pvalue_holm": gap.pvalue_holm}
            | {"reference": base.label, **values, "level": level, **counts}
        )
        heading = "" if gap.part is previous else subgroup_heading(gap.part.title, gap.part.counts(), record)
        numbers = [None if math.isnan(value) else value for value in values.values()]
        pvalues = [None if math.isnan(p) else PValue(p) for p in (test.pvalue, gap.pvalue_holm)]
        layout.append([heading, label, *([gap.model] if has_models else []), *numbers, _cell(gap), *pvalues])
        uses.append(Use(tuple(m for m in methods_of(test) if m.step != "test"), record.subject(label), gap.model))
        previous = gap.part
    resolved = [measure for _, measure in named]
    notes = [
        f"Each subgroup {'over' if ratio else 'minus'} the reference, "
        f"{subgroup_heading(base.title, base.counts(), record)}, with {_text.percent(level)} intervals. "
        "Holm's p allows for all the gaps in this table.",
        "A large p does not show that there is no gap: the interval says how large one could be.",
        *failure_notes(record),
        *time_notes(record),
        *threshold_notes(record, resolved),
        *measure_notes(record, resolved),
    ]
    if any(_cell(gap).instead == NOT_ESTIMABLE for gap in found):
        notes.append(too_small_note(record))
    of_tests = (method for gap in found for method in methods_of(gap.test) if method.step == "test")
    general = Use(merged(context_methods(record, resolved), of_tests, ([HOLM] if len(found) > 1 else [])))
    explanation = Explanation((*dict.fromkeys(uses), general))
    return Table(records, _caption=caption(record), _notes=notes, _layout=layout, _explanation=explanation)
