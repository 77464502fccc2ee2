"""The rules of a release gate, and the table of their verdicts."""

import ast
import itertools
import math
import re
from argparse import Namespace
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from .. import metrics
from .._analysis._measures import attainable_range, resolve
from .._analysis._subgroups import subgroup_codes
from .._measures._measure import Measure, named_measure
from .._record._findings import Finding
from .._report._doubts import marked_table
from .._report.tables._captions import caption, measure_notes, replicate_notes
from .._table import Table, Value
from .._targets._needs import Need
from .._utils._text import counted, percent
from .._utils._typing import Data
from ..exceptions import _warn
from ..results import Evaluation
from ._messages import CommandError

_PASSING, _LOST = ("better", "equivalent", "not worse"), "undefined for the new model"
_LIMIT = re.compile(r"(?P<measure>.+?)\s*(?P<side>[<>])=?\s*(?P<bound>[-+]?[\d.]+(e[-+]?\d+)?)")
_WITH_OPTIONS = re.compile(r"(\w+)(\(.*\))")


def read_measure(text: str) -> Any:
    """A plain name as it is or, for a name with options, the measure's function with those options bound."""
    if not (match := _WITH_OPTIONS.fullmatch(text.strip())):
        return text.strip()
    try:
        call: Any = ast.parse(f"measure{match[2]}", mode="eval").body
        options = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, AttributeError):
        options = {}
    if not options or call.args:
        raise CommandError(
            f'--measure {text!r} has options that cannot be read. Name each, and quote text, as in "fbeta(beta=2)" or '
            "\"f1(average='macro')\"."
        )
    named = named_measure(match[1])
    return partial(getattr(metrics, named.definition.name), **{**named.options, **options})


class Limit(NamedTuple):
    measure: str
    is_floor: bool
    bound: float


def limits_of(options: Namespace) -> list[Limit]:
    limits = []
    for text in getattr(options, "require", None) or ():
        if not (match := _LIMIT.fullmatch(text.strip())):
            raise CommandError(
                f"--require {text!r} is no rule. Write it in quotes, as in --require 'sensitivity>=0.8'."
            )
        limits.append(Limit(match["measure"], match["side"] == ">", float(match["bound"])))
    return limits


def measures_named(options: Namespace) -> list[str]:
    return list(dict.fromkeys([*(options.measure or ()), *(limit.measure for limit in limits_of(options))]))


def margins_of(result: Evaluation, options: Namespace) -> list[tuple[str, float]]:
    """Each measure with its margin. Only marks, which have one measure, need not name it."""
    measures, margins, target = options.measure or [], options.margin or [], result._record.target
    if margins and not measures and target.usual_need is Need.MARKS:
        measures = target.default_measures()
    if not measures and (margins or not options.require):
        raise CommandError(
            "Name what must not get worse with --measure, and by how much with --margin. No measure is safe for "
            "every model."
        )
    if len(measures) != len(margins):
        raise CommandError(f"Each --measure needs its own --margin, and there are {len(measures)} and {len(margins)}.")
    return list(zip(measures, margins, strict=True))


@dataclass(frozen=True)
class Verdict:
    rule: str
    result: Value
    verdict: str
    passes: bool
    fields: dict[str, Any]


def _at_horizon(row: Mapping[str, Any]) -> str:
    return f", at {row['horizon']:g}" if "horizon" in row else ""


def _lost_in(result: Evaluation, table: Table, measure: Measure, by: Data) -> list[bool]:
    """For each subgroup, whether the old model clearly has skill there, and the new one's predictions have no score."""
    olds, news = ([row for row in table if row["model"] == side] for side in ("old", "new"))
    is_bounded, telling = math.isfinite(measure.range[1] - measure.range[0]), news
    if not is_bounded and measure.needs.depends_on_threshold:  # a ratio also has no score if nothing is wrong
        is_bounded, telling = True, [row for row in result.summary(["mcc"], by=by) if row["model"] == "new"]
    return [
        is_bounded
        and math.isnan(new["estimate"])
        and math.isnan(also["estimate"])
        and all(measure.direction * (old[end] - old["no_skill"]) > 0 for end in ("low", "high"))
        for old, new, also in zip(olds, news, telling, strict=True)
    ]


def _of_margin(result: Evaluation, text: str, margin: float, by: Data, level: float) -> Iterator[Verdict]:
    """The new model must be no worse by the margin on all rows, and not clearly worse by it in any subgroup."""
    asked = read_measure(text)
    name, measure = resolve(result._record, asked, {})
    label, chance = result._record.label(name, measure), measure.definition.no_skill.chance
    low, high = attainable_range(result._record, measure)
    if margin * (1 + 1e-9) >= (
        span := min(high - low, math.inf if chance is None else abs(measure.definition.ideal - chance))
    ):
        raise CommandError(
            f"--margin {margin:g} would pass a model without any skill, since {label} can lose only {span:.3g}. It is "
            "in the measure's own units, so one point is 0.01."
        )
    rule = f"{label} {'falls' if measure.direction > 0 else 'rises'} by less than {margin:g}"
    facts = {"margin": margin, "better": "higher" if measure.direction > 0 else "lower"}
    for row in result.compare(asked, reference="old", margin=margin, level=level):
        if math.isnan(row["low"] + row["high"]):
            _warn(f"The difference in {label} has no interval on these rows, so the new model does not pass.")
        cell = Value(row["difference"], row["low"], row["high"])
        yield Verdict(rule + _at_horizon(row), cell, row["verdict"], row["verdict"] in _PASSING, row | facts)
    if by is None:
        return
    _, titles, _ = subgroup_codes(result._record, by)
    level = 1 - (1 - level) / len(titles)
    rows = result.compare(asked, reference="old", margin=margin, by=by, level=level)
    lost = _lost_in(result, result.summary([asked], by=by, level=level), measure, by)
    for row, title, is_lost in zip(rows, itertools.cycle(titles), lost, strict=False):
        is_worse = max(measure.direction * row["low"], measure.direction * row["high"]) < -margin
        verdict = "too small to judge" if math.isnan(row["low"]) else "worse" if is_worse else "not clearly worse"
        cell = Value(
            row["difference"], row["low"], row["high"], instead=counted(row["n_rows"], "row") * math.isnan(row["low"])
        )
        verdict = _LOST if is_lost else verdict
        yield Verdict(f"{label} in {title}{_at_horizon(row)}", cell, verdict, not (is_worse or is_lost), row | facts)


def _of_limit(result: Evaluation, limit: Limit, by: Data, level: float) -> Iterator[Verdict]:
    """The new model's whole interval must clear the bound on all rows, and must not lie beyond it in any subgroup."""
    name, measure = resolve(result._record, asked := read_measure(limit.measure), {})
    rule = f"{result._record.label(name, measure)} {'≥' if limit.is_floor else '≤'} {limit.bound:g}"
    low, high = attainable_range(result._record, measure)
    if limit.bound <= low if limit.is_floor else limit.bound >= high:
        raise CommandError(
            f"--require {rule} holds for any model, since the measure ranges from {low:.3g} to {high:.3g}."
        )
    titles = [] if by is None else subgroup_codes(result._record, by)[1]
    tables: list[tuple[Table, Any, Any]] = [(result.summary([asked], level=level), [""], itertools.repeat(False))]
    if titles:
        by_subgroup = result.summary([asked], by=by, level=1 - (1 - level) / len(titles))
        tables.append((by_subgroup, titles, _lost_in(result, by_subgroup, measure, by)))
    for table, parts, lost in tables:
        for row, title, is_lost in zip(
            (row for row in table if row["model"] == "new"), itertools.cycle(parts), lost, strict=False
        ):
            is_met = row["low"] >= limit.bound if limit.is_floor else row["high"] <= limit.bound
            is_missed = row["high"] < limit.bound if limit.is_floor else row["low"] > limit.bound
            unsure = (
                "too small to judge" if math.isnan(row["low"]) else "not clearly missed" if title else "inconclusive"
            )
            fields = {key: row[key] for key in ("measure", "estimate", "low", "high", "level")} | {"bound": limit.bound}
            yield Verdict(
                rule + f" in {title}" * bool(title) + _at_horizon(row),
                Value(row["estimate"], row["low"], row["high"]),
                _LOST if is_lost else "met" if is_met else "not met" if is_missed else unsure,
                not (is_missed or is_lost) if title else is_met,
                fields,
            )


def gate_table(result: Evaluation, of_new: Sequence[Finding], by: Data, options: Namespace) -> Table:
    """A record for each rule, with whether it `passes`. `of_new` are the findings about the new model."""
    margins = margins_of(result, options)
    verdicts = [each for text, margin in margins for each in _of_margin(result, text, margin, by, options.level)]
    verdicts += [each for limit in limits_of(options) for each in _of_limit(result, limit, by, options.level)]
    stopping = [f for f in of_new if f.status == "open" and (f.is_leak or f.code == "reversed_risks")]
    for code in dict.fromkeys(finding.code for finding in stopping):
        verdicts.append(Verdict(f"no finding {code}", Value(math.nan, instead="found"), "not met", False, {}))

    records = [{**each.fields, "rule": each.rule, "verdict": each.verdict, "passes": each.passes} for each in verdicts]
    columns = dict.fromkeys(key for row in records for key in row)
    layout = [[each.rule, each.result, each.verdict, "yes" if each.passes else "NO"] for each in verdicts]
    notes = [f"A change is new minus old. In brackets: {percent(options.level)} intervals."]
    if by is not None:
        notes.append("A subgroup fails only if it clearly breaks a rule. Its interval allows for their number.")
    if any(each.verdict == "inconclusive" for each in verdicts):
        notes.append("Inconclusive means too few rows to tell.")
    measures = [resolve(result._record, read_measure(text), {})[1] for text in measures_named(options)]
    notes += measure_notes(result._record, measures)
    notes += ["To accept a finding, pass --allow with its code."] * bool(stopping)
    outcome = "passes" if all(each.passes for each in verdicts) else "does not pass"
    table = Table(
        [{key: row.get(key) for key in columns} for row in records],
        _caption=f"The new model {outcome}. {caption(result._record)}",
        _notes=[*notes, *result._record.notes, *replicate_notes(result._record)],
        _layout=[["rule", "result", "verdict", "passes"], *layout],
    )
    return marked_table(table, result._doubts)
