"""Which rows move together. This base class is for rows that are independent."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from .._inference._method import Method
from .._inference._units import ROWS, Units
from .._inference.intervals._defaults import interval_for
from .._inference.intervals._interval import Interval
from .._inference.variance._deviations import Deviations, unit_deviations
from .._measures._measure import Measure
from .._record._declared import Declared
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._utils._typing import BoolArray, IntArray, Split

Allowance = Callable[[Deviations], Deviations]  # a scheme's, for what refitting adds


@dataclass(frozen=True, eq=False)
class Dependence:
    """A subclass that `applies` to what the user declared is used for splits, intervals, tests and captions."""

    declared: Declared

    unit: ClassVar[Method] = ROWS  # what is taken to be drawn at random
    name: ClassVar[str] = ""  # the start of the names of its intervals and tests, if its variance is its own
    contradiction: ClassVar[Finding | None] = None  # for splits that train on rows which are not `permitted`
    links_subgroups: ClassVar[bool] = False  # the estimates in two subgroups may be correlated
    KINDS: ClassVar[list[type["Dependence"]]] = []

    def __init_subclass__(cls) -> None:
        Dependence.KINDS.insert(0, cls)

    @classmethod
    def applies(cls, declared: Declared) -> bool:
        return True

    @property
    def has_independent_units(self) -> bool:
        """Whether whole rows or groups are drawn independently, as the bootstrap and the textbook methods assume."""
        return not self.name

    def test_sets(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> list[IntArray] | None:
        """One repeat of cross-validation, as positions among `rows`. None if the usual splitters serve."""
        return None

    def permitted(self, train: IntArray, test: IntArray) -> IntArray:
        """Those of the rows `train` that a model may learn from, if it is tested on the rows `test`."""
        return train

    def folds(self, rows: IntArray, n_folds: int, rng: np.random.Generator) -> list[Split] | None:
        """Each of the `test_sets` with the training rows that it permits, as positions among the sorted `rows`."""
        if (tests := self.test_sets(rows, n_folds, rng)) is None:
            return None
        pairs: list[Split] = [
            (rows.searchsorted(self.permitted(np.delete(rows, test), rows[test])), test) for test in tests if len(test)
        ]
        if not all(len(train) for train, _ in pairs):
            raise ValueError(
                "groups leave a split no training rows, since every row shares a level with its test rows. Use more "
                "folds."
            )
        return pairs

    def units(self, held: HeldOut, measure: Measure) -> Units:
        """The scored rows with their units, weighted so that each row counts once."""
        groups = self.declared.group_codes
        codes = groups[held.rows] if groups is not None else None if held.entry_shares is None else held.rows
        sample = held.sample_by_row(measure)
        return Units(measure, sample, codes, groups is not None, held.weight, held.record.seed, unit=self.unit)

    def deviations(self, held: HeldOut, measure: Measure, allowance: Allowance) -> Deviations:
        """How far each unit moves the estimate, in a form that adds up to its variance."""
        return allowance(unit_deviations(held, units_of(held, measure)))

    def interval(self, units: Units) -> Interval:
        return interval_for(units)

    def within(self, member: BoolArray) -> dict[str, Any]:
        """The changes to what was declared, for a subgroup of the rows."""
        return {}

    def in_words(self, rows: IntArray) -> list[str]:
        """The numbers of units among these rows, for a caption."""
        return []


def dependence_of(declared: Declared) -> Dependence:
    return next((kind for kind in Dependence.KINDS if kind.applies(declared)), Dependence)(declared)


def units_of(held: HeldOut, measure: Measure) -> Units:
    return held.cached("units", measure, lambda: dependence_of(held.record).units(held, measure))
