"""Rows or groups that were drawn within strata, in fixed numbers, such as cases and controls."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inference._method import Method, Methods
from .._inference._scales import Scale
from .._inference._units import Units, unit_codes
from .._inference.intervals._defaults import interval_for
from .._inference.intervals._interval import Bounds, Interval
from .._inference.intervals._student import StudentOnScale
from .._inference.variance._deviations import Composite, Deviations, unit_deviations
from .._inference.variance._variance import Variance
from .._measures._measure import Measure
from .._record._declared import Declared
from .._record._held_out import HeldOut
from .._samples._samples import ScoreSample
from .._utils._typing import BoolArray, IntArray
from ._dependence import Allowance, Dependence, dependence_of, units_of

_FEWEST_DF = 5  # as many as the events that a subgroup needs
WITHIN_STRATA = Method(
    "strata", "units", "The units were taken to be drawn independently within strata of fixed sizes."
)


@dataclass(frozen=True, eq=False)
class Stratified(Composite, kind="strata"):
    """Its one part holds deviations from the strata's own means, whose variance may be far below that of a random
    sample.
    """

    def _variance(self) -> Variance:
        (part,) = self.parts
        tail_df = part.tail_df() if part.source == "influence" else math.inf
        return replace(part._variance(), is_trusted=True, tail_df=tail_df)


@dataclass(frozen=True)
class NoWiderThan(StudentOnScale):
    """A few errors leave hardly any degrees of freedom. Strata cannot make an estimate less sure than without them."""

    usual: Interval

    def _is_cut(self, variance: Variance, units: Units) -> bool:
        is_ranking = isinstance(units.rows, ScoreSample)  # whose usual interval is too narrow under heavy weights
        return variance.tail_df < _FEWEST_DF and self.usual.uses_design_effect and not is_ranking

    def methods(self, estimate: float, variance: Variance, units: Units) -> Methods:
        text = "It is cut to the interval of rows that were drawn without strata."
        cut = [Method("within_unstratified", "interval", text)] * self._is_cut(variance, units)
        return *super().methods(estimate, variance, units), *cut

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        own = super().bounds(estimate, variance, units, level)
        if not self._is_cut(variance, units):
            return own
        plain = self.usual.bounds(estimate, replace(variance, is_trusted=False, tail_df=math.inf), units, level)
        return replace(own, low=max(own.low, plain.low), high=min(own.high, plain.high))


class Strata(Dependence):
    unit, name, links_subgroups = WITHIN_STRATA, "stratified", True

    @classmethod
    def applies(cls, declared: Declared) -> bool:
        return declared.strata is not None

    @property
    def apart_from_strata(self) -> Dependence:
        return dependence_of(Declared(groups=self.declared.groups, factors=self.declared.factors))

    def permitted(self, train: IntArray, test: IntArray) -> IntArray:
        return self.apart_from_strata.permitted(train, test)

    def deviations(self, held: HeldOut, measure: Measure, allowance: Allowance) -> Deviations:
        assert self.declared.strata is not None
        strata, units = self.declared.strata.codes, units_of(held, measure)
        df = max(len(np.unique(unit_codes(held))) - len(np.unique(strata[held.rows])), 1)
        return Stratified.of(allowance(replace(unit_deviations(held, units, strata=strata), df=df)))

    def interval(self, units: Units) -> Interval:
        """The usual one knows how few errors a class has shown. Across the classes, it would not follow the strata."""
        usual, structure = interval_for(units), units.measure.structure
        is_perfect = not Scale(*units.measure.definition.range).holds(float(units.values(units.sample.summary)))
        return usual if structure.within_class or structure.kind == "distance" or is_perfect else NoWiderThan(usual)

    def within(self, member: BoolArray) -> dict[str, Any]:
        return self.apart_from_strata.within(member)

    def in_words(self, rows: IntArray) -> list[str]:
        assert self.declared.strata is not None
        n_strata = len(np.unique(self.declared.strata.codes[rows]))
        return [*self.apart_from_strata.in_words(rows), "1 stratum" if n_strata == 1 else f"{n_strata:,} strata"]
