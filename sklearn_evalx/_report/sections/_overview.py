"""The report's opening: what was evaluated, on whom, how well it did, and what to doubt."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from ..._analysis._breakdown import Part
from ..._analysis._comparison import compare
from ..._analysis._estimates import estimate_or_reason
from ..._analysis._measures import Named
from ..._analysis._ranking import best, failure_notes, n_scored_rows
from ..._analysis._recalibration import update_methods
from ..._analysis._stored_scores import definitions_differ
from ..._analysis._subgroups import features_by_row
from ..._inference._method import Explanation
from ..._inference._results import Estimate
from ..._record._findings import Finding, casts_doubt
from ..._record._record import Record
from ..._utils import _text
from .._blocks import Block, Titled
from .._page import PageOptions
from ..tables._captions import caption, tested_in_words
from ..tables._case_mix import participants_table
from ._results import Comparisons
from ._section import MOST_MODELS, Report, Section, facts

# For a measure whose ideal is 1: what it means if the whole interval lies below that, and what if above.
_MEANINGS = {
    "observed_expected_ratio": ("too high on average", "too low on average"),
    "calibration_slope": ("too extreme", "too cautious"),
}


_CHECKED = {
    "trains_on_future": "the splits",
    "target_in_features": "the features",
    "prefitted_step": "the models' steps",
}


def _models_in_words(record: Record) -> str:
    names = list(record.models)
    if len(names) == 1:
        return "one model" if names == ["model"] else f"the model {names[0]}"
    return f"{len(names):,} models" + (f", {_text.sentence(names)}," if len(names) <= MOST_MODELS else "")


def opening(records: Sequence[Record], options: PageOptions, design: str) -> str:
    """What was evaluated and on whom. There is a record for each horizon, or just one."""
    record, target = records[0], records[0].target
    subject = _models_in_words(record)
    subject = f"{subject} for predicting {options.outcome}" if options.outcome else subject.rstrip(",")
    counts = tested_in_words(replace(record, target=target.without_horizon()))
    text = f"This report evaluates {subject}. It rests on {design}, with {_text.sentence(counts)}."
    if target.has_horizon:
        unit = options.time_unit
        by_then = [
            f"{each.target.facts(each.tested)['n_events']:,} came by {'' if unit else 'time '}"
            f"{_text.duration(each.target.horizon_in_time, unit)}"
            for each in records
        ]
        text += (
            f" Of the events, {_text.sentence(by_then)}. In a measure or a count at a horizon, a later event does not "
            "count as one."
        )
    for name in record.models:
        if (n_scored := n_scored_rows(record, name)) < len(record.tested):
            text += f" Because fits failed, the results of {name} are from only {n_scored:,} of those {record.unit}s."
    return text + ("" if record.weight is None else " The rows are weighted.")


def with_bounds(value: float, low: float, high: float, level: float) -> str:
    """The value and its interval for a sentence, as in "0.81 (95% interval 0.75 to 0.86)", rounded as in the tables."""
    estimate, *bounds = _text.with_interval(value, low, high).replace("[", "").replace("]", "").replace(",", "").split()
    return f"{estimate} ({_text.percent(level)} interval {' to '.join(bounds)})" if bounds else estimate


def _performance(report: Report, named: Named) -> str:
    """A sentence on each model's value of one measure, and what it means if the risks are clearly miscalibrated."""
    method, label = report.methods_for([named]).get(named[0], "auto"), report.record.label(*named)
    results: dict[str, Estimate] = {
        model: result
        for model, held in report.held_out.items()
        if not math.isnan((result := estimate_or_reason(held, *named, report.level, method)).estimate)
    }
    has_several = len(report.held_out) > 1
    values = [
        with_bounds(result.estimate, result.low, result.high, report.level) + (f" for {model}" if has_several else "")
        for model, result in results.items()
    ]
    article = "" if named[0] in ("harrell_c", "uno_c") else "the "
    text = f"{article}{label} was {_text.sentence(values) or 'undefined'}."
    if report.leads_with_risks and named[0] in _MEANINGS:
        # A slope below 0 means that the risks are reversed, which has a finding of its own.
        below = [model for model, result in results.items() if result.high < 1 and result.estimate >= 0]
        above = [model for model, result in results.items() if result.low > 1]
        for models, meaning in zip((below, above), _MEANINGS[named[0]], strict=True):
            if models:
                whose = f" of {_text.sentence(models)}" if has_several else ""
                text += f" So the risks{whose} were {meaning}."
    return text


def _lead_measures(report: Report) -> list[Named]:
    """The measures that the opening states."""
    if report.leads_with_risks:
        return [report.headline_at_horizon, *report.available(list(_MEANINGS))]
    return report.available(["sensitivity", "specificity"]) if report.is_a_test else [report.headline]


def _winner(report: Report) -> list[str]:
    """Which of several models did better than each of the others, if any did."""
    name, measure = report.headline
    able = {model: held for model, held in report.held_out.items() if not held.lacks(measure)}
    if len(able) < 2 or not measure.direction or definitions_differ(able, name):
        return []
    method, label = report.test_for(name, measure, next(iter(able.values()))), report.record.label(name, measure)
    whole, pairs = [Part(None, report.record, able)], list(combinations(able, 2))
    rows = compare(report.record, whole, pairs, name, measure, report.level, method, None).rows
    wins = Counter(
        row.pair[measure.direction * row.test.difference < 0] for row in rows if row.pvalue_holm < 1 - report.level
    )
    for model in (model for model, count in wins.items() if count == len(able) - 1):
        return [
            f"By {label}, {model} was clearly better than "
            f"{_text.sentence([other for other in able if other != model])}."
        ]
    return [f"By {label}, no model was clearly the best."]


def doubts(findings: Sequence[Finding]) -> Iterator[Block]:
    """The findings that question the numbers, after a sentence that counts them."""
    if serious := list(filter(casts_doubt, findings)):
        reasons = "is one reason" if len(serious) == 1 else f"are {len(serious)} reasons"
        yield f"There {reasons} to doubt these results:"
        yield from serious


def _what_was_checked(record: Record) -> str:
    if record.checked is None:
        return "The saved evaluation does not say which checks for leaks were run."
    seen = [words for code, words in _CHECKED.items() if code in record.checked]
    if "target_in_features" not in record.checked:
        only = f"Only {_text.sentence(seen)} could be checked. " if seen else ""
        return f"{only}The features were not checked for leaks, so the results rest on how the predictions were made."
    found = "no other leak" if any(finding.is_leak for finding in record.findings) else "no leak"
    rest = "Not every leak can be seen from the data."
    if not record.design.refits and record.models and any(model.predictions for model in record.models.values()):
        rest = "The training rows were not at hand, so any overlap with the tested rows may have gone unseen."
    return f"Automatic checks of {_text.sentence(seen)} found {found}. {rest}"


def checks_and_remarks(record: Record, findings: Sequence[Finding]) -> Iterator[Block]:
    """What was checked, and then the findings that leave the numbers as they stand."""
    yield _what_was_checked(record)
    headings = {
        "cured": "The splits were changed to prevent a leak:",
        "allowed": "The analyst has seen and allowed the following:",
        "open": "The checks also note the following, which the numbers already reflect:",
    }
    for status, heading in headings.items():
        if some := [finding for finding in findings if finding.status == status and not casts_doubt(finding)]:
            yield heading
            yield from some


def _design_sentences(record: Record, findings: Sequence[Finding]) -> Iterator[str]:
    """What the methods say about how the models were fitted. A finding withdraws the claim that it contradicts."""
    codes = {finding.code for finding in findings}
    if record.timeline is not None and any(model.update for model in record.models.values()):
        yield "The splits are those of the recalibration."
    elif not record.design.refits:
        yield "The models were fitted beforehand, and were not refitted."
    elif not any(model.description for model in record.models.values()):
        yield "The predictions were made elsewhere, and came with their splits."
    else:
        but = ", except for the steps that were fitted beforehand" if "prefitted_step" in codes else ""
        yield f"Each model was fitted anew on the training rows of each split{but}."
        if len(record.models) > 1:
            yield "All models shared the same splits."
        if "group_overlap" in codes:
            yield "Some groups had rows on both sides of a split."
        elif record.groups is not None or record.unit == "group":
            yield "Each group stayed on one side of every outer split."


class Overview(Section):
    title, order, depends_on_horizon, shows = "In short", 0, False, ("21",)

    def blocks(self, report: Report) -> Iterator[Block]:
        yield opening([each.record for each in report.at_each_horizon], report.options, str(report.record.design))
        yield from doubts(report.findings)
        if updated := [name for name, model in report.record.models.items() if model.update]:
            whose = f" of {_text.sentence(updated)}" if len(updated) < len(report.record.models) else ""
            yield f"The results{whose} are those of the recalibrated risks."
        for each in report.at_each_horizon:
            when = f"{each.when.removeprefix(', ')}, " if each.when else ""
            if each.has_few_models:
                first, *others = (_performance(each, named) for named in _lead_measures(each))
                yield " ".join(map(_text.capitalized, [when + first, *others, *_winner(each)]))
            elif Comparisons.can_rank(each):
                winner = best(each.record, each.held_out, *each.headline, each.level)
                label = each.record.label(*each.headline)
                yield _text.capitalized(
                    f"{when}the best model by {label} was {winner.model}, with {_text.number(winner.naive)}. Corrected "
                    "for having been chosen, that is "
                    f"{with_bounds(winner.estimate, winner.low, winner.high, each.level)}."
                )
        yield from checks_and_remarks(report.record, report.findings)

    def explanation(self, report: Report) -> Explanation:
        record = report.record
        counts = caption(replace(record, target=record.target.without_horizon()))
        sentences = [*_design_sentences(record, report.findings), *failure_notes(record), *record.notes]
        described = facts(f"We evaluated {_models_in_words(record).rstrip(',')}. {counts}", *sentences)
        return described + Explanation.of(*update_methods(record))

    def tripod_items(self, report: Report) -> tuple[str, ...]:
        target = report.record.target
        return ("20a", *self.shows) if target.has_event or target.is_censored else self.shows


def participants(record: Record, options: PageOptions) -> Iterator[Titled]:
    """The table that describes the tested rows, if X was given: all, and those with and without the event."""
    if options.X is not None:
        rows, classes = record.tested, record.target.two_classes
        samples = {"all": rows}
        if classes and classes.positive is not None:
            is_event = np.asarray(record.target.values[rows] == classes.positive)
            outcome = options.outcome or f"class {classes.labels[classes.positive]}"
            samples |= {f"with {outcome}": rows[is_event], "without": rows[~is_event]}
        table = participants_table(
            features_by_row(record, options.X)[0], samples, record.groups, has_weights=record.weight is not None
        )
        yield Titled(f"The tested {record.unit}s", table)


class Participants(Section):
    title, order, depends_on_horizon, shows = "Participants", 65, False, ("20b",)

    def blocks(self, report: Report) -> Iterator[Block]:
        return participants(report.record, report.options)
