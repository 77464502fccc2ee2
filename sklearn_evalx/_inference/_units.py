"""Step 2: what is drawn at random, and how many independent rows the sample is worth."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._inputs._classes import BINARY
from .._measures._influence import influence
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._censoring import FollowedSample
from .._samples._samples import ClassSample, LabelSample, Sample
from .._samples._summaries import Confusion
from .._utils._typing import BoolArray, FloatArray, IntArray
from ._method import Method, Methods, cited
from ._resampling import Resampler

ROWS = Method("rows", "units", "The rows were taken to be independent.")
GROUPS = Method("groups", "units", "Whole groups, and not rows, were taken to be independent.")
TIMES = Method("times", "units", "The rows of one time are one unit, and neighbouring times may depend on each other.")
WEIGHTS = Method("weights", "units", "Weighted rows count by their effective sample size ({}).", cited("kish_1965"))
CENSORING_WEIGHTS = Method(
    "censoring_weights",
    "pooling",
    "Censoring is allowed for by inverse probability of censoring weights ({}), from the reverse Kaplan-Meier curve of "
    "the scored rows.",
    cited("graf_1999"),
)

_EACH_CELL = Confusion(np.array([0, 0, 1, 1]), np.array([0, 1, 0, 1]), np.eye(4), BINARY)
_FEW_GROUPS = 6  # below this, Student's t is over a third wider than the normal interval


@dataclass(frozen=True)
class Proportion:
    """For a measure that is a count out of a count: which rows are its trials, and which its successes."""

    is_trial: BoolArray
    is_success: BoolArray


@dataclass(frozen=True, eq=False)
class Units:
    """The scored rows, with the independent unit that each belongs to: the row itself, or its group.

    An *entry* is one held-out prediction, so a row that was tested in several repeats has several entries.
    """

    measure: Measure
    sample: Sample  # its weights are `row_weight`, divided by how often the row was tested
    codes: IntArray | None = None  # each entry's unit; None if each entry is one
    grouped: bool = False
    row_weight: FloatArray | None = None
    seed: int = 0
    n_draws: int = 400  # a variance needs fewer draws than a quantile
    n_posterior_draws: int = 2000
    unit: Method = ROWS

    @property
    def methods(self) -> Methods:
        """The methods that say what the unit is and, if there are weights, how they count."""
        unit = GROUPS if self.grouped and self.unit is ROWS else self.unit
        return (unit,) if self.row_weight is None else (unit, WEIGHTS)

    @property
    def rows(self) -> Any:
        """The sample with censoring turned into weights."""
        return self.sample.with_known_outcomes()

    @property
    def censored(self) -> bool:
        return isinstance(self.sample, FollowedSample)

    @property
    def are_plain_rows(self) -> bool:
        """Whether the rows are independent, unweighted and uncensored, as textbook formulas assume."""
        return self.methods == (ROWS,) and not self.censored

    def _counts(self, summary: Any) -> tuple[FloatArray, FloatArray] | None:
        """The (successes, trials) in a confusion matrix. None if the measure is not a proportion."""
        fraction = self.measure.structure.fraction
        return None if fraction is None else fraction(summary, **self.measure.settings)

    @cached_property
    def fraction(self) -> tuple[FloatArray, FloatArray] | None:
        """The successes and the trials, if the measure is a count out of a count."""
        return self._counts(self.rows.summary) if isinstance(self.rows, LabelSample) else None

    @cached_property
    def proportion(self) -> Proportion:
        """Which rows are trials and which successes. Only for a measure whose `fraction` is not None."""
        rows, definition = self.rows, self.measure.definition
        if definition.structure.row_mean:
            is_right = rows.truth == rows.prediction
            return Proportion(
                np.ones(len(rows), dtype=bool),
                is_right == (definition.better == "higher" or definition.structure.kind == "marks"),
            )
        successes, trials = self._counts(_EACH_CELL)  # type: ignore[misc]
        cell = 2 * (rows.truth == rows.classes.positive) + (rows.prediction == rows.classes.positive)
        return Proportion((trials > 0)[cell], (successes > 0)[cell])

    @cached_property
    def _limiting(self) -> Any:
        """The rows that limit the precision: a proportion's trials, the rarest class, or all."""
        if self.measure.structure.row_mean:
            return slice(None)
        return self.rows.rarest() if self.fraction is None else self.proportion.is_trial

    def rows_per_weight(self, among: Any = slice(None)) -> float:
        """The effective number of rows per unit of weight, Σw / Σw² by Kish's formula, in the rows `among`."""
        whole_weight = self.row_weight
        if self.rows is not self.sample:
            censoring = self.rows.weights / np.where(self.sample.weights > 0, self.sample.weights, 1)
            whole_weight = censoring if whole_weight is None else whole_weight * censoring
        if whole_weight is None:
            return 1.0
        weights = self.rows.weights[among]
        return float(weights.sum() / (weights @ whole_weight[among] or 1))

    @cached_property
    def limiting_rows_per_weight(self) -> float:
        return self.rows_per_weight(self._limiting)

    @cached_property
    def n_rows(self) -> float:
        """The effective number of the rows that limit the precision."""
        if self.rows.weight is None and isinstance(self._limiting, np.ndarray):
            return float(np.count_nonzero(self._limiting))
        return float(self.rows.weights[self._limiting].sum()) * self.limiting_rows_per_weight

    @cached_property
    def n_units(self) -> float:
        """The effective number of units among the rows that limit the precision; for groups, by Kish's formula."""
        if not self.grouped or self.codes is None:
            return self.n_rows
        sizes = np.bincount(self.codes[self._limiting], self.rows.weights[self._limiting])
        return float(sizes.sum() ** 2 / (sizes @ sizes or 1))

    @property
    def df(self) -> float:
        return max(self.n_units - 1, 1)

    @property
    def note(self) -> str:
        if not self.grouped or self.n_units >= _FEW_GROUPS:
            return ""
        return (
            "The interval is wide because the groups, not the rows, are independent, and they count as fewer than "
            f"{_FEW_GROUPS} of equal size. More groups narrow it; more rows do not."
        )

    def resampler(self, *others: Sample) -> Resampler:
        """A resampler of the units, for this sample and for `others` that hold the same rows."""
        stratify = self.measure.structure.within_class and isinstance(self.sample, ClassSample)
        return Resampler([self.sample, *others], self.codes, stratify)

    def values(self, summary: Any) -> FloatArray:
        return self.measure.value(summary)

    @cached_property
    def draws(self) -> FloatArray:
        """The measure in each bootstrap resample of the units."""
        return self.resampler().bootstrap(self.values, self.n_draws, self.seed)

    @property
    def n_undefined_draws(self) -> int:
        """The number of resamples in which the measure is undefined. 0 if `draws` was never computed."""
        return int(np.isnan(vars(self).get("draws", 0.0)).sum())

    def influence(self, sample: Sample) -> FloatArray | None:
        """How far each unit moves the measure on these rows. None if the measure has no derivative."""
        by_entry = influence(self.measure, sample)
        if by_entry is None or self.codes is None:
            return by_entry
        return np.bincount(self.codes, by_entry).astype(float)


def unit_codes(held: HeldOut) -> IntArray:
    """Each entry's row or, if there are groups, its group."""
    return held.rows if held.record.groups is None else held.record.groups.codes[held.rows]


def censoring_methods(measure: Measure, sample: Sample) -> Methods:
    """The method of censoring weights, if the sample is of survival times. Harrell's C alone uses none."""
    return (CENSORING_WEIGHTS,) if isinstance(sample, FollowedSample) and measure.definition.name != "harrell_c" else ()
