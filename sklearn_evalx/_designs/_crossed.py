"""Rows that share a level of either of two factors, such as drugs and cell lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inference._constants import REFITTING_OF_CROSSED
from .._inference._method import Method, cited, merged
from .._inference.variance._deviations import Composite, Deviations, covariance, unit_deviations
from .._inference.variance._refitting import Refitted
from .._inference.variance._variance import Variance
from .._measures._measure import Measure
from .._record._declared import Declared
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._utils._typing import BoolArray, FloatArray, IntArray
from ._dependence import Allowance, units_of
from ._groups import Groups

TWO_FACTORS = Method("two_factors", "units", "Rows that share a level of either factor were taken to be related.")
TWO_WAY = Method(
    "two_way",
    "variance",
    "The variance is that by the first factor, plus that by the second, less that by their cells ({}). By rules of our "
    "own it is at least that of either factor, refitting at least doubles that of a difference, and the degrees of "
    "freedom are Satterthwaite's.",
    cited("cameron_2011"),
)


@dataclass(frozen=True, eq=False)
class TwoWay(Composite, kind="two-way"):
    """The parts are by the first factor, by the second, and by their cells."""

    def _variance(self) -> Variance:
        first, second, cells = (part._variance() for part in self.parts)
        value = float(np.max([first.value + second.value - cells.value, first.value, second.value]))
        # A factor whose few levels make most of the variance tells little about it.
        noise = sum(
            each.value**2 / min(each.df, part.tail_df() + 2)
            for each, part in zip((first, second), self.parts, strict=False)
        )
        df = max(min(value**2 / noise, first.df + second.df), 1) if noise > 0 else min(first.df, second.df)
        return Variance(
            value, df, (*merged(first.methods, second.methods), TWO_WAY), first.assumed_effect, is_trusted=True
        )

    @classmethod
    def covariance(cls, members: Sequence["TwoWay"], *, of_subgroups: bool = False) -> FloatArray:  # type: ignore[override]
        """The sum for the two factors, which is never negative, scaled to the members' variances."""
        summed = sum(covariance([member.parts[factor] for member in members]) for factor in (0, 1))
        return np.asarray(summed) * sum(member._variance().value for member in members) / (np.trace(summed) or 1)


class CrossedGroups(Groups):
    unit, name = TWO_FACTORS, "two_way"
    contradiction = Finding(
        "group_overlap",
        "Some splits train on rows that share a level of one of the two columns of groups with a tested row.",
        "Leave cv out. If only one of the two will be new in use, pass that column alone as groups.",
    )

    @classmethod
    def applies(cls, declared: Declared) -> bool:
        return bool(declared.crossed)

    @property
    def factors(self) -> list[IntArray]:
        return [factor.codes for factor in self.declared.crossed.values()]

    def test_sets(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> list[IntArray]:
        """Each factor's levels are dealt to the folds, and each pair of folds is a test set."""
        found = (np.unique(codes[rows], return_index=True, return_inverse=True) for codes in self.factors)
        levels = [first.argsort().argsort()[codes] for _, first, codes in found]  # so that names change no draw
        first, second = (rng.permutation(codes.max() + 1)[codes] % n_folds for codes in levels)
        return [np.flatnonzero(first * n_folds + second == block) for block in range(n_folds**2)]

    def permitted(self, train: IntArray, test: IntArray) -> IntArray:
        return train[~np.any([np.isin(codes[train], codes[test]) for codes in self.factors], axis=0)]

    def deviations(self, held: HeldOut, measure: Measure, allowance: Allowance) -> Deviations:
        units, (first, second) = units_of(held, measure), self.factors
        cells = np.unique(first * (second.max() + 1) + second, return_inverse=True)[1]
        parts = [
            allowance(unit_deviations(held, replace(units, codes=by[held.rows]), by)) for by in (first, second, cells)
        ]
        floor = {"least_for_difference": REFITTING_OF_CROSSED} if isinstance(parts[0], Refitted) else {}
        return TwoWay.of(*(replace(part, **floor) for part in parts))  # type: ignore[arg-type]

    def within(self, member: BoolArray) -> dict[str, Any]:
        """Within one level of a factor, the other gives the groups."""
        varying = [factor for factor in self.declared.crossed.values() if np.ptp(factor.codes[member])]
        return {} if len(varying) == 2 else {"groups": next(iter(varying), None), "factors": None}

    def in_words(self, rows: IntArray) -> list[str]:
        counts = (f"{len(np.unique(factor.codes[rows])):,} of {name}" for name, factor in self.declared.crossed.items())
        return [f"groups crossed as {' × '.join(counts)}"]
