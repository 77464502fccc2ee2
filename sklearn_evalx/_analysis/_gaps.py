"""How each subgroup's performance differs from that of a reference subgroup."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._designs._dependence import dependence_of
from .._designs._scheme import is_plain_test_set, pairable_deviations, variance
from .._inference._gaps import Pair, correlation, gap
from .._inference._results import Comparison, Estimate
from .._inference._tests import holm, no_test
from .._inputs import plain, suggestion
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import listing
from ._breakdown import Part
from ._estimates import estimate_or_reason
from ._measures import Named
from ._subgroups import divisible_measure

DEFAULT_MEASURES = ("selection_rate", "sensitivity", "false_positive_rate", "ppv", "roc_auc", "observed_expected_ratio")


@dataclass(frozen=True, eq=False)
class Gap:
    """One model's difference, or ratio, in one measure between the subgroup `part` and the reference subgroup."""

    part: Part
    name: str
    measure: Measure
    model: str
    in_subgroup: Estimate
    in_reference: Estimate
    test: Comparison
    pvalue_holm: float = math.nan


def reference_part(parts: Sequence[Part], reference: Any) -> Part:
    """The subgroup whose label or title is `reference` or, if that is None, the largest."""
    if len(parts) < 2:
        raise ValueError(
            f"by holds only the value {parts[0].label!r}, and a gap needs two subgroups. Check that column."
        )
    if reference is None:
        weight = parts[0].record.weight
        return max(parts, key=lambda part: len(part.rows) if weight is None else np.count_nonzero(weight[part.rows]))
    wanted = ", ".join(map(str, reference)) if isinstance(reference, tuple | list) else plain(reference)
    for part in parts:
        if wanted in (part.label, part.title):
            return part
    labels = [part.label for part in parts]
    raise ValueError(
        f"reference={reference!r} is not among the subgroups, {listing(labels)}."
        f"{suggestion(reference, map(str, labels))}"
    )


def can_be_negative(measure: Measure, held_out: Mapping[str, HeldOut]) -> bool:
    if measure.structure.kind == "marks":  # their range is not declared
        return any(held.sample(measure).prediction.min(initial=0) < 0 for held in held_out.values())
    return measure.range[0] < 0


def _check_measure(name: str, measure: Measure, ratio: bool, parts: Sequence[Part]) -> Measure:
    """Return the measure, or raise if its gaps, or with `ratio` its ratios, would be meaningless."""
    measure = divisible_measure(name, measure)
    if measure.structure.additive:
        raise ValueError(f"{name} is a sum, so its gaps would show the subgroups' sizes. Choose a mean, such as 'mae'.")
    if ratio and any(can_be_negative(measure, part.held_out) for part in parts):
        raise ValueError(f"{name} can be negative, so a ratio of it means nothing. Leave ratio=True out.")
    return measure


def _share_units(first: HeldOut, second: HeldOut) -> bool:
    """Whether two subgroups' estimates may be correlated, through shared times, runs, imputations or groups."""
    are_linked = all(dependence_of(held.record).links_subgroups for held in (first, second))
    return are_linked or bool(first.record.design.replicates)


def _test(first: HeldOut, second: HeldOut, name: str, measure: Measure, level: float, ratio: bool) -> Comparison:
    """Test the first subgroup minus the second, or over it, by combining their own intervals (the MOVER method)."""

    def pair_at(level: float) -> Pair:
        a, b = (estimate_or_reason(held, name, measure, level) for held in (first, second))
        return Pair(a, b, 0.0)

    pair = pair_at(level)
    if math.isnan(pair.first.estimate - pair.second.estimate):
        return no_test("none", level)
    r = 0.0
    if _share_units(first, second) and not math.isnan(pair.first.low - pair.second.low):
        r = correlation(pairable_deviations(first, measure), pairable_deviations(second, measure))
    df = math.inf
    if any(not is_plain_test_set(held) or held.record.groups is not None for held in (first, second)):
        df = min(_degrees_of_freedom(held, measure) for held in (first, second))
    return gap(replace(pair, correlation=r), replace(pair_at(0.95), correlation=r), df, ratio=ratio)


def _degrees_of_freedom(held: HeldOut, measure: Measure) -> float:
    return held.cached("df", measure, lambda: variance(held, measure).df)


def gaps(parts: Sequence[Part], reference: Part, measures: Sequence[Named], level: float, ratio: bool) -> list[Gap]:
    """Compare each other subgroup with `reference`, by measure and model, with Holm's adjustment over all the tests."""
    checked = [(name, _check_measure(name, measure, ratio, parts)) for name, measure in measures]
    found = []
    for part in (part for part in parts if part is not reference):
        for name, measure in checked:
            for model, held in part.held_out.items():
                both = held, reference.held_out[model]
                in_subgroup, in_reference = (estimate_or_reason(each, name, measure, level) for each in both)
                test = _test(*both, name, measure, level, ratio)
                found.append(Gap(part, name, measure, model, in_subgroup, in_reference, test))
    adjusted = holm(np.array([each.test.pvalue for each in found])).tolist()
    return [replace(each, pvalue_holm=pvalue) for each, pvalue in zip(found, adjusted, strict=True)]
