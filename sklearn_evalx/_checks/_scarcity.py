"""Too few events, or too few people at risk, for a reliable estimate."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._record._findings import Finding
from .._record._record import Record
from .._utils import _text
from .._utils._typing import BoolArray, Label
from ._check import Case, Check

_MIN_EVENTS = 10
_ENOUGH_EVENTS = 100  # the usual minimum for a validation (Collins, Ogundimu and Altman, 2016)
_MIN_AT_RISK = 10
_MIN_UNCENSORED = 0.1


class _ClassSize(NamedTuple):
    size: int
    label: Label
    unit: str  # what was counted, such as 'row' or 'group'
    n_units: int  # in all classes


def _only_predicted(record: Record) -> BoolArray | None:
    """A mask of the classes that are predicted but never true, such as 'Indeterminate'.

    None if the truth has fewer than two classes, or if some model gives more than one kind of prediction.
    """
    if (classes := record.target.fitted_classes) is None or any(len(m.predictions) > 1 for m in record.models.values()):
        return None
    is_true = np.bincount(record.target.values, minlength=len(classes)) > 0
    labels = [model.predictions["predicted"] for model in record.models.values() if "predicted" in model.predictions]
    return ~is_true & np.isin(np.arange(len(classes)), labels) if is_true.sum() > 1 else None


def _rarest(record: Record) -> _ClassSize | None:
    """The class with the fewest tested rows or groups. None if the target has no classes or events."""
    rows = record.tested
    found, is_only_predicted = [], _only_predicted(record)
    for outcome in (outcome for outcome in record.target.outcomes() if outcome.labels):
        codes = outcome.values[rows]
        n_classes = len(outcome.labels)
        unit = record.unit
        n_units = len(rows)
        if record.groups is not None:
            pairs = np.unique(record.groups.codes[rows] * n_classes + codes)
            classes_by_group = np.unique(pairs // n_classes, return_counts=True)[1]
            if np.median(classes_by_group) == 1:  # they are patients with one outcome each, not sites
                codes = pairs % n_classes
                unit = "group"
                n_units = len(classes_by_group)
        sizes = np.bincount(codes, minlength=n_classes)[outcome.first_needed :]
        if is_only_predicted is not None:  # it is no class of the truth, and has a finding of its own
            sizes = np.where(is_only_predicted, n_units, sizes)
        label = outcome.labels[outcome.first_needed + int(sizes.argmin())]
        found.append(_ClassSize(int(sizes.min()), label, unit, n_units))
    if (facts := record.target.facts(rows))["n_events"] is not None:
        found.append(_ClassSize(facts["n_events"], facts["pos_label"], record.unit, len(rows)))
    return min(found, key=lambda entry: entry.size, default=None)


class FewEvents(Check):
    """A class is in fewer than ten tested rows or groups."""

    code = "few_events"
    needs = ("predictions",)
    order = 70

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        if (rarest := _rarest(record)) is None or rarest.size >= _MIN_EVENTS:
            return
        count, label, unit, n_units = rarest
        # The further rows or groups that it would take to reach each count, at the present rate.
        few, enough = (math.ceil(n_units * (wanted / max(count, 1) - 1)) for wanted in (_MIN_EVENTS, _ENOUGH_EVENTS))
        advice = "Report the intervals rather than the estimates. More repeats do not help; more data does."
        more = (
            f"At this rate, {few:,} more {unit}s would give {_MIN_EVENTS}, and {enough:,} more the {_ENOUGH_EVENTS} "
            "that a validation usually needs; stats.validation_size plans for a given precision."
        )
        yield self.finding(
            f"Class {label!r} is in {_text.counted(count, 'tested ' + unit)}, too few for its sensitivity, the "
            "AUC, or any other measure that rests on that class.",
            f"{advice} {more}" if count else advice,
        )


class FewAtRisk(Check):
    """Few people are still followed at the horizon, so each of them carries a large censoring weight."""

    code = "few_at_risk"
    needs = ("predictions",)
    order = 71

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        if (follow_up := record.target.at_horizon(record.tested)) is None:
            return
        horizon, times, uncensored = follow_up
        at_risk = int((times >= horizon).sum())
        if at_risk < _MIN_AT_RISK or uncensored < _MIN_UNCENSORED:
            earlier = np.sort(times)[::-1][min(max(2 * _MIN_AT_RISK, len(times) // 5), len(times) // 2)]
            yield self.finding(
                f"At the horizon, {horizon:g}, the {record.unit}s still at risk are only {at_risk:,} of "
                f"{len(times):,}, and each stands for {1 / uncensored:.1f}. Measures at that time rest on them, and "
                "their intervals may be too narrow.",
                f"Choose an earlier horizon, such as horizon={float(f'{earlier:.3g}'):g}.",
            )
