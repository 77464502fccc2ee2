"""The tables of differences between models, and of their ranks."""

import math
from collections.abc import Mapping
from typing import Any

from ..._analysis._breakdown import Part, seen_by, subgroup_parts
from ..._analysis._comparison import Comparisons, compare, direction_of, pairs_of, verdict
from ..._analysis._differences import NO_TEST
from ..._analysis._estimates import NOT_AVAILABLE, estimate_or_reason
from ..._analysis._named_methods import TESTS, check_lags
from ..._analysis._ranking import failure_notes, ranking
from ..._analysis._subgroups import divisible_measure
from ..._designs._scheme import scheme_of
from ..._inference._method import Explanation, Use
from ..._inference._results import methods_of
from ..._inference._selection import COULD_BE_BEST
from ..._inference._tests import HOLM
from ..._inputs import check_choice, check_number
from ..._measures._measure import Measure
from ..._record._held_out import HeldOut
from ..._record._record import Record
from ..._table import Advice, PValue, Table, Value
from ..._utils import _text
from ..._utils._typing import Data
from ._captions import (
    caption,
    context_methods,
    estimate_cell,
    measure_notes,
    replicate_notes,
    share_fields,
    share_text,
    subgroup_heading,
    threshold_notes,
    time_notes,
)

_WHY_NO_TEST = {
    NO_TEST: "There is no test where too few rows or folds have a score.",
    NOT_AVAILABLE: "There is no test where a model lacks the predictions that the measure needs.",
}


def _notes(record: Record, found: Comparisons, name: str, measure: Measure, margin: float | None) -> list[str]:
    """The notes on missing tests, on the design, and on what the verdicts and the p-values do not show."""
    tests = list(dict.fromkeys(row.test.method for row in found.rows))
    notes = [_WHY_NO_TEST[test] for test in tests if test in _WHY_NO_TEST]
    notes += [
        *record.notes,
        *failure_notes(record),
        *time_notes(record),
        *replicate_notes(record),
        *threshold_notes(record, [measure]),
        *measure_notes(record, [measure]),
    ]
    notes += dict.fromkeys(f.note for model in record.models.values() if (f := model.fixed.get(name)) and f.note)
    if margin is not None:
        notes.append(
            f"{'Higher' if measure.direction > 0 else 'Lower'} is better. "
            f"Equivalent: the interval lies within ±{margin:g}. Not worse: worse by less than that, if at all. Better "
            "and worse follow Holm's p. Inconclusive: too few rows to tell, not that the models are the same."
        )
    elif any(row.pvalue_holm > 1 - row.test.level for row in found.rows):
        notes += ["A large p does not show that two models are the same.", Advice("To test that, pass margin=.")]
    return [*notes, *filter(None, [scheme_of(record).note_on_comparing])]


def _first_note(
    record: Record, found: Comparisons, sides: list[str], label: str, measure: Measure, by_subgroup: bool
) -> str:
    """Which model is subtracted from which, by which test, and the measure's value without skill."""
    first = found.rows[0]
    tests = [test for test in dict.fromkeys(row.test.method for row in found.rows) if test not in _WHY_NO_TEST]
    note = f"{sides[0].capitalize()} minus {sides[1]}, with {_text.percent(first.test.level)} intervals"
    if record.for_readers:  # the report's methods describe the tests
        return f"{note}."
    note += f"; the test is {_text.sentence(tests)}." if tests else "."
    if by_subgroup or math.isnan(first.no_skill):
        return note
    baseline = round(first.no_skill, 3) if measure.definition.no_skill.skill else first.no_skill
    return f"{note} Without skill, {label} is {_text.number(baseline)}."


def comparison_table(
    record: Record,
    held_out: Mapping[str, HeldOut],
    name: str,
    measure: Measure,
    level: float,
    *,
    reference: Any = None,
    margin: float | None = None,
    by: Data = None,
    method: str = "auto",
    lags: int | None = None,
) -> Table:
    """The difference in one measure for each pair of models, or against `reference`, in each subgroup of `by`.

    With a `margin`, each row gets a verdict.
    """
    check_choice(method, "method", ["auto", *TESTS])
    check_lags(lags, method)
    pairs, label = pairs_of(record, held_out, measure, reference), record.label(name, measure)
    direction = 0 if margin is None else direction_of(name, measure, "margin=")
    margin = None if margin is None else check_number(margin, "margin", 0, ends="[)")
    if by is not None:
        measure = divisible_measure(name, measure)
    parts = [Part(None, record, held_out)] if by is None else subgroup_parts(record, held_out, by)
    found = compare(record, parts, pairs, name, measure, level, method, lags)

    sides = ["first", "second"] if reference is None else ["model", "reference"]
    header = [*sides, f"difference in {label}", "p", "p (Holm)", *([] if margin is None else ["verdict"])]
    records = []
    layout: list[list[Any]] = [header if by is None else ["subgroup", *header]]
    for row in found.rows:
        test, (first, second) = row.test, row.pair
        fields: dict[str, Any] = {"measure": name, "model_a": first, "model_b": second}
        fields |= {key: getattr(test, key) for key in ("difference", "low", "high", "pvalue")}
        fields |= {"pvalue_holm": row.pvalue_holm, "level": level, "test": test.method, "no_skill": row.no_skill}
        fields |= row.counts | share_fields(record, test)
        line = [
            first,
            second,
            Value(test.difference, test.low, test.high, share_text(record, test)),
            PValue(test.pvalue),
            PValue(row.pvalue_holm),
        ]
        if margin is not None:
            fields["verdict"] = verdict(row, direction, margin)
            line.append(fields["verdict"])
        if by is not None:
            fields = {"subgroup": row.subgroup, **fields, "pvalue_interaction": found.interactions[row.pair].pvalue}
            line.insert(0, subgroup_heading(row.title, row.counts, record))
        records.append(fields)
        layout.append(line)

    if record.for_readers and len(found.rows) == 1:  # one test needs no adjustment
        layout = [line[:4] + line[5:] for line in layout]
    notes = [
        _first_note(record, found, sides, label, measure, by is not None),
        *_notes(record, found, name, measure, margin),
    ]
    general = [*context_methods(record, [measure]), *([HOLM] if len(found.rows) > 1 else [])]
    for (first, second), interaction in found.interactions.items() if by is not None else ():
        relation = "" if interaction.pvalue < 0.001 else "= "
        pvalue = _text.pvalue(interaction.pvalue)
        notes.append(f"That {first} minus {second} is the same in all subgroups: p {relation}{pvalue}.")
        general += interaction.methods
    uses = dict.fromkeys(Use(methods_of(row.test), f"differences in {label}") for row in found.rows)
    explanation = Explanation((*uses, Use(tuple(general))))
    return Table(
        records, _caption=caption(seen_by(record, measure)), _notes=notes, _layout=layout, _explanation=explanation
    )


def rank_table(record: Record, held_out: Mapping[str, HeldOut], name: str, measure: Measure, level: float) -> Table:
    """The models from best to worst, and whether each could be the best. Those with no value come last."""
    ranks, label = ranking(record, held_out, name, measure), record.label(name, measure)
    records, uses = [], []
    layout: list[list[Any]] = [["rank", "model", label, "could be best"]]
    for model in [*ranks.models, *(other for other in held_out if other not in ranks.models)]:
        result = estimate_or_reason(held_out[model], name, measure, level)
        place = ranks.place(model) if model in ranks.models else None
        could_be_best = ranks.could_be_best(model, level) if model in ranks.models else None
        numbers = {key: getattr(result, key) for key in ("estimate", "low", "high")}
        records.append(
            {"model": model, **numbers, "rank": place, "could_be_best": could_be_best, "measure": name, "level": level}
        )
        answer = {True: "yes", False: "no", None: ""}[could_be_best]
        layout.append([str(place or ""), model, estimate_cell(result), answer])
        uses.append(Use(methods_of(result), label, model))
    notes = [*failure_notes(record), *threshold_notes(record, [measure]), *measure_notes(record, [measure])]
    if failure_notes(record):
        notes.append("The order is that on the folds in which no model failed.")
    notes.append(
        f"A model could be best unless another beats it at the {_text.percent(level)} level. The first one's "
        "estimate is flattered by its place."
    )
    notes.append(Advice("best() corrects that."))
    if ranks.rivals is not None:
        uses.append(Use((*ranks.methods, COULD_BE_BEST), "the ranking"))
    explanation = Explanation((Use(context_methods(record, [measure])), *uses))
    return Table(records, _caption=caption(record), _notes=notes, _layout=layout, _explanation=explanation)
