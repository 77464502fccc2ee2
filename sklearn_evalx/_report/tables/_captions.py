"""What every table says about the rows that it rests on, and about the models' labels."""

import math
from typing import Any

import numpy as np

from ..._analysis._estimates import FEWEST_EVENTS, FEWEST_GROUPS, FEWEST_ROWS, NOT_AVAILABLE, NOT_ESTIMABLE
from ..._analysis._measures import costs_in_words
from ..._analysis._ranking import failure_notes
from ..._designs._dependence import dependence_of
from ..._designs._scheme import scheme_of
from ..._inference._method import Method, Methods
from ..._inference._results import Comparison, Estimate, printed_notes, replicate_share
from ..._measures._measure import Measure
from ..._record._history import flat_series_note
from ..._record._record import Model, Record
from ..._record._replicates import unstack
from ..._table import Value
from ..._utils import _text


def tested_in_words(record: Record) -> list[str]:
    """The numbers of rows, events, groups and times."""
    rows = record.tested
    words = [_text.counted(len(rows), record.unit)]
    if len(rows) < record.n_rows:
        words = [f"{len(rows):,} of {_text.counted(record.n_rows, record.unit)} tested"]
    words += record.target.describe(rows)
    return words + dependence_of(record).in_words(rows)


def caption(record: Record) -> str:
    """One sentence on the design and on what was tested."""
    weighted = "" if record.weight is None else " Rows are weighted."
    return f"{_text.capitalized(str(record.design))}: {', '.join(tested_in_words(record))}.{weighted}"


def subgroup_heading(label: Any, facts: dict[str, Any], record: Record) -> str:
    """The subgroup's label with its numbers of rows, events and groups, which `facts` holds."""
    by_when = " by the horizon" if record.target.has_horizon else ""
    nouns = {"n_rows": (record.unit, ""), "n_events": ("event", by_when), "n_groups": ("group", "")}
    counts = [_text.counted(facts[key], noun) + more for key, (noun, more) in nouns.items() if facts[key] is not None]
    return f"{label} ({', '.join(counts)})"


def share_fields(record: Record, result: Estimate | Comparison) -> dict[str, float]:
    """The column that says how much of the variance is due to the runs or the imputations, if there are any."""
    return {scheme_of(record).share[0]: replicate_share(result)} if record.design.replicate else {}


def share_text(record: Record, result: Estimate | Comparison) -> str:
    """The seeds' or the imputations' share of the variance, to print after an interval. Empty if there is none."""
    share = replicate_share(result)
    return "" if math.isnan(share) else f", {scheme_of(record).share[1]} {share:.0%}"


def replicate_notes(record: Record) -> list[str]:
    """The note that says what that share means, if there are runs or imputations."""
    if not record.design.replicate:
        return []
    if record.design.replicate == "imputation":
        return [
            "FMI: the fraction of missing information, which is the share of the variance that the missing values "
            "cause."
        ]
    n_runs = {name: sum(name in run.models for run in unstack(record)) for name in record.models}
    counts = [f"{count} of {name}" for name, count in n_runs.items()]
    notes = [
        f"Each estimate is the mean over the runs: {_text.sentence(counts)}. Seeds: the share of the variance that "
        "more runs would lower. If it is small, only more rows will help."
    ]
    if unrepeated := [name for name, count in n_runs.items() if count == 1]:
        notes.append(
            f"With one run of {_text.sentence(unrepeated)}, this tests that fit, and not the recipe that made it."
        )
    return notes


def time_notes(record: Record) -> list[str]:
    """The note that time was inferred from the order, if it was."""
    if record.time is not None or record.timeline is None:
        return []
    order = "rows" if record.is_in_time_by_position else "splits"
    return [f"No time was declared, so it is taken to follow the order of the {order}."]


def _rule(record: Record, model: Model) -> str:
    """How the model's scores became labels, in words: at a threshold that was set or tuned, or by the usual rule."""
    if model.threshold is not None:
        kind = "score" if model.risk_threshold is None else "probability"
        return f"positive at a {kind} of {model.threshold:g} or more"
    if cuts := {cut for cut in model.cuts if cut}:
        kind = "probability" if next(iter(cuts))[0] == "proba" else "score"
        low, high = min(cut[1] for cut in cuts), max(cut[1] for cut in cuts)
        if (classes := record.target.two_classes) and classes.positive == 0:  # a cut is on the second class
            low, high = (1 - high, 1 - low) if kind == "probability" else (-high, -low)
        threshold = f"{low:.3g}" if low == high else f"{low:.3g} to {high:.3g}, as tuned in each split"
        return f"positive from a {kind} of {threshold}"
    fitted = ~np.isin(record.splits.split_of, list(model.failures)) if model.failures else slice(None)
    usual = record.target.usual_labels({name: values[fitted] for name, values in model.predictions.items()})
    return usual or "as the model gave them, at no known threshold"


def threshold_notes(record: Record, measures: list[Measure], only: str | None = None) -> list[str]:
    """A note for each rule by which the models, or the model `only`, gave labels, if a measure depends on that."""
    if not any(measure.needs.depends_on_threshold for measure in measures):
        return []
    rules: dict[str, list[str]] = {}
    for name, model in record.models.items():
        if "predicted" in model.predictions and only in (None, name):
            if ("rule", name) not in record.cache:  # it looks at every prediction
                record.cache["rule", name] = _rule(record, model)
            rules.setdefault(record.cache["rule", name], []).append(name)
    return [
        f"Predicted labels{f' of {_text.listing(names, most=4)}' if len(rules) > 1 else ''}: {rule}."
        for rule, names in rules.items()
    ]


def estimate_cell(result: Estimate, after: str = "") -> Value:
    instead = result.method if result.method in (NOT_ESTIMABLE, NOT_AVAILABLE) else ""
    return Value(result.estimate, result.low, result.high, after, printed_notes(result), instead)


def too_small_note(record: Record) -> str:
    groups = f" or {FEWEST_GROUPS} groups" if record.groups else ""
    is_weighted = record.weight is not None or record.target.is_censored
    weights = " Rows of unequal weight, as under censoring, count as fewer." if is_weighted else ""
    return (
        f"Not estimable: fewer than {FEWEST_ROWS} {record.unit}s{groups}, or fewer than {FEWEST_EVENTS} of those "
        f"that the measure rests on.{weights}"
    )


def measure_notes(record: Record, measures: list[Measure]) -> list[str]:
    """What a measure's name does not show: its costs by class, and the series that it leaves out."""
    flat = (flat_series_note(record, measure.reading.season) for measure in measures if measure.reading.season)
    return list(filter(None, dict.fromkeys([*(costs_in_words(record, measure) for measure in measures), *flat])))


def _option_methods(measure: Measure) -> Methods:
    """A sentence on the options that the measure's value depends on."""
    if (prevalence := measure.options.get("prevalence")) is not None:
        text = f"The value of {measure.name} is for a prevalence of {prevalence:g}, and not that of the tested rows."
        return (Method("prevalence", "design", text),)
    options = measure.title.removeprefix(measure.name)[1:-1]
    return (Method("options", "design", f"We computed {measure.name} with {options}."),) if options else ()


def context_methods(record: Record, measures: list[Measure], only: str | None = None) -> Methods:
    """What an explanation must say beside the statistics: what was done to the predictions and the measures."""
    thresholds = (Method("threshold", "design", note) for note in threshold_notes(record, measures, only))
    notes = [*record.notes, *failure_notes(record, only)]
    options = (method for measure in measures for method in _option_methods(measure))
    return *thresholds, *(Method("design", "design", note) for note in notes), *options
