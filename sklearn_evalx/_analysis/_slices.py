"""Slices of the rows in which a model does worse. They are found on half of the rows, and judged on the others."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr

from .._inference._method import Method, Methods
from .._inference._results import Comparison
from .._inference._tests import t_test
from .._inference.variance._test_set import OnTestSet
from .._inference.variance._time import InTime
from .._inference.variance._variance import Variance
from .._inputs._features import Feature
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._typing import BoolArray, FloatArray, IntArray
from ._rules import FEWEST_ROWS, Binned, Search

SIGNIFICANCE = 0.05
_N_STRETCHES = 10  # of time, which go to the two halves in turn
_FEWEST_UNITS = 3

SPLIT_SEARCH = Method(
    "split_search",
    "test",
    "Slices are found by a method of our own. Rules are searched on a random half of the units, or on alternate "
    "stretches of time, and the other half gives the losses and a one-sided t test. Each further rule is searched and "
    "tested outside the earlier slices, and the search stops at the first with p above 0.05. So the chance of any "
    "false slice is at most about 5%.",
)


@dataclass(frozen=True, eq=False)
class Slice:
    """The rows that meet a rule. `member` marks them among all rows; the numbers come from the judging half.

    `pvalue` is the largest of the one-sided tests up to this rule's, since each is reached only if the earlier passed.
    """

    rule: str
    member: BoolArray
    loss: float
    loss_elsewhere: float
    excess: Comparison
    pvalue: float


@dataclass(frozen=True, eq=False)
class Slices:
    found: list[Slice]
    loss_in_words: str
    methods: Methods


@dataclass(frozen=True, eq=False)
class _Losses:
    record: Record
    loss: FloatArray  # of each row, on average over its tests
    weight: FloatArray  # 0 for a row without a loss

    def mean(self, rows: IntArray) -> float:
        return float(np.average(self.loss[rows], weights=self.weight[rows]))

    def _variance(self, rows: IntArray, inside: BoolArray, influence: FloatArray) -> Variance:
        """The variance of a difference in mean loss from each row's `influence` on it, allowing for groups and time.

        It is NaN if the slice (`inside`) or the rest has too few effective rows or groups.
        """
        groups, timeline = self.record.groups, self.record.timeline
        units = rows if groups is None else groups.codes[rows]
        sizes = (np.bincount(units[side], self.weight[rows][side]) for side in (inside, ~inside))
        df = min(size.sum() ** 2 / (size @ size) for size in sizes) - 1
        if df < _FEWEST_UNITS - 1.5:
            return Variance(math.nan, 1, ())
        by_unit = np.bincount(units, influence)[None] * math.sqrt(1 + 1 / df)
        deviations = OnTestSet(by_unit, np.arange(by_unit.size), "influence", df)
        if timeline is None:
            return deviations.variance()
        times, codes = np.unique(timeline.codes[rows], return_inverse=True)
        by_time, sizes_by_time = (
            np.bincount(codes, each).astype(float) for each in (influence, self.weight[rows] ** 2)
        )
        return InTime(by_time[None], times, "influence", df, by_group=deviations, sizes=sizes_by_time).variance()

    def excess(self, rows: IntArray, member: BoolArray, *, as_if_equal: bool) -> tuple[float, Variance]:
        """The mean loss of the `rows` in the slice `member` minus that of the other `rows`, and its variance.

        `as_if_equal` takes the variance under the null hypothesis, so that it does not vanish for a slice of all
        errors.
        """
        inside, weight = member[rows], self.weight[rows]
        if inside.all() or not inside.any():
            return math.nan, Variance(math.nan, 1, ())
        within, elsewhere = self.mean(rows[inside]), self.mean(rows[~inside])
        centre = self.mean(rows) if as_if_equal else np.where(inside, within, elsewhere)
        shares = weight / np.where(inside, weight[inside].sum(), -weight[~inside].sum())
        return within - elsewhere, self._variance(rows, inside, shares * (self.loss[rows] - centre))

    def pvalue(self, rows: IntArray, member: BoolArray) -> float:
        """The one-sided p-value for a higher mean loss in the slice `member` than in the rest of `rows`."""
        excess, variance = self.excess(rows, member, as_if_equal=True)
        return float(stdtr(variance.df, -excess / variance.standard_error)) if variance.value > 0 else math.nan


def _losses(held: HeldOut) -> tuple[_Losses, str]:
    """Each row's loss and weight, and the name of that loss in words."""
    record, target = held.record, held.record.target
    words, by_entry = target.losses(held.rows, held.predictions)
    is_known = ~np.isnan(by_entry)
    n_tests = np.bincount(held.rows[is_known], minlength=record.n_rows)
    loss = np.bincount(held.rows[is_known], by_entry[is_known], record.n_rows) / np.maximum(n_tests, 1)
    weight = (n_tests > 0) * (1.0 if record.weight is None else record.weight) * target.known_outcome_weights()
    return _Losses(record, loss, weight), words


def _halves(record: Record, rows: IntArray) -> tuple[IntArray, IntArray]:
    """The rows to search and those to judge on, which share no group and no stretch of time."""
    sides = []
    if record.timeline is not None:
        times, codes = np.unique(record.timeline.codes[rows], return_inverse=True)
        sides.append(codes * min(_N_STRETCHES, len(times)) // len(times) % 2)
    if record.groups is not None or not sides:
        units, codes = np.unique(rows if record.groups is None else record.groups.codes[rows], return_inverse=True)
        sides.append(np.random.default_rng([record.seed, 2]).permutation(len(units))[codes] % 2)
    return rows[~np.any(sides, axis=0)], rows[np.all(sides, axis=0)]


def weak_slices(held: HeldOut, features: list[Feature], n: int, level: float) -> Slices:
    """Find up to `n` slices with a higher loss, stopping at the first rule that the other half does not confirm."""
    losses, words = _losses(held)
    searched, judged = _halves(held.record, np.flatnonzero(losses.weight))
    if min(len(searched), len(judged)) < 2 * FEWEST_ROWS:
        raise ValueError(
            f"weak_slices searches one half of the rows, groups or times and judges on the other, and each half needs "
            f"{2 * FEWEST_ROWS} rows. They have {len(searched):,} and {len(judged):,}. Look at worst_rows instead."
        )
    columns = [Binned.of(feature, searched) for feature in features]
    weight = None if np.ptp(losses.weight[searched]) == 0 else losses.weight
    found: list[Slice] = []
    is_covered, pvalue = np.zeros(len(losses.loss), dtype=bool), 0.0
    while len(found) < n and (
        rule := Search(columns, searched[~is_covered[searched]], losses.loss, weight).best_rule()
    ):
        member = np.logical_and.reduce([condition.holds() for condition in rule])
        if not (latest := losses.pvalue(judged[~is_covered[judged]], member)) <= SIGNIFICANCE:
            break
        pvalue, is_covered = max(pvalue, latest), is_covered | member
        is_near_copy = any((member & other.member).sum() > (member | other.member).sum() / 2 for other in found)
        excess = t_test(*losses.excess(judged, member, as_if_equal=False), "t", level)
        if excess.difference > 0 and not is_near_copy:
            inside, outside = judged[member[judged]], judged[~member[judged]]
            text = " and ".join(condition.words for condition in rule)
            found.append(Slice(text, member, losses.mean(inside), losses.mean(outside), excess, pvalue))
    return Slices(found, words, (SPLIT_SEARCH,))
