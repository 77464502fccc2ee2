"""The differences between models: each pair or each against one, on all rows or by subgroup."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from .._designs._dependence import dependence_of
from .._inference._method import Methods, merged
from .._inference._results import Comparison
from .._inference._tests import INTERACTION_TEST, equality_pvalue, holm, no_test
from .._inference.variance._deviations import Deviations, covariance
from .._inference.variance._variance import Variance
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._record._record import Record
from ._baseline import chosen_threshold, no_skill
from ._breakdown import Part
from ._differences import NO_TEST, Difference, difference
from ._estimates import is_too_small

Pair = tuple[str, str]


@dataclass(frozen=True, eq=False)
class PairInPart:
    """One row of a comparison: the first model of `pair` minus the second, in one subgroup or on all rows."""

    subgroup: Any
    title: str
    pair: Pair
    test: Comparison
    pvalue_holm: float
    no_skill: float
    counts: dict[str, Any]


@dataclass(frozen=True)
class Interaction:
    """The test that a pair's difference is the same in all subgroups."""

    pvalue: float = math.nan
    methods: Methods = ()


@dataclass(frozen=True, eq=False)
class Comparisons:
    rows: list[PairInPart]
    interactions: dict[Pair, Interaction]


def direction_of(name: str, measure: Measure, asker: str) -> int:
    """1 if higher is better, and -1 if lower is. If that is unknown, it raises an error that names `asker`."""
    if not (direction := measure.direction):
        raise ValueError(
            f"{asker} must know whether higher is better, and {name} does not say. Choose another measure, or wrap a "
            "function in sklearn.metrics.make_scorer(function, greater_is_better=...)."
        )
    return direction


def verdict(row: PairInPart, direction: int, margin: float) -> str:
    """Judge the first model by where the difference's interval lies, relative to 0 and to ±`margin`.

    `direction` is 1 if higher is better, and -1 if lower is. 'better' and 'worse' also need Holm's p-value.
    """
    low, high = sorted((direction * row.test.low, direction * row.test.high))
    if -margin < low and high < margin:
        return "equivalent"
    if row.pvalue_holm < 1 - row.test.level and (low > 0 or high < 0):
        return "better" if low > 0 else "worse"
    return "not worse" if low > -margin else "inconclusive"


def pairs_of(record: Record, held_out: Mapping[str, HeldOut], measure: Measure, reference: Any) -> list[Pair]:
    """The names of the models to compare: every pair or, given a `reference`, each other model with that one."""
    if len(held_out) < 2:
        raise ValueError("compare needs two or more models, and there is one. Pass a dictionary of models to evaluate.")
    unable = [held for held in held_out.values() if held.lacks(measure)]
    if len(held_out) - len(unable) < 2:
        unable[0].require(measure)
    if reference is None:
        return list(combinations(held_out, 2))
    reference = record.model_name(reference, "reference")
    return [(model, reference) for model in held_out if model != reference]


class _Subgroups:
    """Collects one pair's differences by subgroup, to test whether they are all equal.

    `share_units` says that the differences may be correlated, as when a group or a time has rows in several subgroups.
    """

    def __init__(self, share_units: bool) -> None:
        self.share_units = share_units
        self.values: list[float] = []
        self.variances: list[Variance] = []
        self.deviations: list[Deviations] = []  # kept only for the covariance, since they are as large as the data

    def add(self, found: Difference) -> None:
        if found.deviations is not None:
            self.values.append(found.test.difference)
            self.variances.append(found.deviations.variance())
            self.deviations += [found.deviations] if self.share_units else []

    def interaction(self) -> Interaction:
        if len(self.values) < 2:
            return Interaction()
        if self.share_units:
            spread = covariance(self.deviations, of_subgroups=True)
            spread[np.diag_indices_from(spread)] += [each.unseen_variance for each in self.deviations]
        else:
            spread = np.array([variance.value for variance in self.variances])
        pvalue = equality_pvalue(np.array(self.values), spread, min(variance.df for variance in self.variances))
        return Interaction(pvalue, merged(*(variance.methods for variance in self.variances), [INTERACTION_TEST]))


def _in_part(
    part: Part, pair: Pair, name: str, measure: Measure, level: float, method: str, lags: int | None
) -> Difference:
    """The pair's difference in one part. There is no test in a subgroup that is too small."""
    both = [part.held_out[model] for model in pair]
    if not any(held.lacks(measure) for held in both) and any(is_too_small(held, measure) for held in both):
        return Difference(no_test(NO_TEST, level))
    return difference(both[0], both[1], name, measure, level, method, lags)


def compare(
    record: Record,
    parts: Iterable[Part],
    pairs: list[Pair],
    name: str,
    measure: Measure,
    level: float,
    method: str,
    lags: int | None,
) -> Comparisons:
    """Test each pair in each part, with Holm's adjustment over all those tests, and each pair's interaction.

    `method` and `lags` choose the test.
    """
    share_units = dependence_of(record).links_subgroups or record.design.replicates or not record.target.supervised
    thresholds = {chosen_threshold(record, model) for model in record.models.values()}
    has_one_baseline = len(thresholds) == 1 or not measure.needs.depends_on_threshold
    rows, by_pair = [], {pair: _Subgroups(bool(share_units)) for pair in pairs}
    for part in parts:
        baseline = no_skill(part.record, measure, part.member) if has_one_baseline else math.nan
        sizes = part.counts(measure)
        for pair in pairs:
            found = _in_part(part, pair, name, measure, level, method, lags)
            if part.member is not None:
                by_pair[pair].add(found)
            rows.append(PairInPart(part.label, part.title, pair, found.test, math.nan, baseline, sizes))
    adjusted = holm(np.array([row.test.pvalue for row in rows])).tolist()
    rows = [replace(row, pvalue_holm=pvalue) for row, pvalue in zip(rows, adjusted, strict=True)]
    return Comparisons(rows, {pair: by_subgroup.interaction() for pair, by_subgroup in by_pair.items()})
