"""Too little of what a measure rests on."""

import math
from collections.abc import Iterator

import numpy as np

from .. import _text
from .._record._record import Finding, Record
from ._check import Case, Check

_FEWEST_EVENTS = 10
_ENOUGH_EVENTS = 100  # the usual minimum for a validation (Collins, Ogundimu and Altman, 2016)
_FEWEST_AT_RISK, _LEAST_UNCENSORED = 10, 0.1


def _rarest(record: Record) -> tuple[int, str] | None:
    """The fewest tested units of any class, and its name."""
    rows, found = record.tested, []
    for outcome in (outcome for outcome in record.target.outcomes() if outcome.labels):
        codes, k = outcome.values[rows], len(outcome.labels)
        if record.groups is not None:
            codes = np.unique(record.groups.codes[rows] * k + codes) % k
        sizes = np.bincount(codes, minlength=k)[outcome.first_needed :]
        found.append((int(sizes.min()), f"Class {outcome.labels[outcome.first_needed + int(sizes.argmin())]!r}"))
    if (facts := record.target.facts(rows))["n_events"] is not None:
        found.append((facts["n_events"], f"Class {facts['pos_label']!r}"))
    return min(found, key=lambda pair: pair[0], default=None)


class FewEvents(Check):
    """A class is in fewer than ten tested rows or groups."""

    code, needs, order = "few_events", ("predictions",), 70

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        if (rarest := _rarest(record)) is None or rarest[0] >= _FEWEST_EVENTS:
            return
        (count, name), unit = rarest, record.unit if record.groups is None else "group"
        n_units = len(record.tested if record.groups is None else np.unique(record.groups.codes[record.tested]))
        few, enough = (math.ceil(n_units * (wanted / max(count, 1) - 1)) for wanted in (_FEWEST_EVENTS, _ENOUGH_EVENTS))
        advice = "Report the intervals rather than the estimates. More repeats do not help; more data does."
        more = (
            f"At this rate, {few:,} more {unit}s would give {_FEWEST_EVENTS}, and {enough:,} more the {_ENOUGH_EVENTS} "
            "that a validation usually needs; stats.validation_size plans for a given precision."
        )
        yield self.finding(
            f"{name} is in {_text.counted(count, 'tested ' + unit)}, too few for its sensitivity, the AUC, or any "
            "other measure that rests on that class.",
            f"{advice} {more}" if count else advice,
        )


class FewAtRisk(Check):
    """Few people are still followed at the horizon, so each of them carries a large censoring weight."""

    code, needs, order = "few_at_risk", ("predictions",), 71

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        if (follow_up := record.target.at_horizon(record.tested)) is None:
            return
        horizon, times, uncensored = follow_up
        at_risk = int((times >= horizon).sum())
        if at_risk < _FEWEST_AT_RISK or uncensored < _LEAST_UNCENSORED:
            earlier = np.sort(times)[::-1][min(max(2 * _FEWEST_AT_RISK, len(times) // 5), len(times) // 2)]
            yield self.finding(
                f"Only {at_risk:,} of {len(times):,} {record.unit}s are still at risk at the horizon, {horizon:g}, and "
                f"each stands for {1 / uncensored:.1f}. Measures at that time rest on them, and their intervals may be "
                "too narrow.",
                f"Choose an earlier horizon, such as horizon={earlier:.3g}.",
            )
