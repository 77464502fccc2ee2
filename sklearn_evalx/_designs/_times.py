"""Rows in time, where neighbouring times depend on each other."""

from typing import Any

import numpy as np

from .._inference._units import TIMES
from .._inference.variance._deviations import Deviations, unit_deviations, unseen_variance
from .._inference.variance._test_set import OnTestSet
from .._inference.variance._time import InTime, entry_influence, fold_shares
from .._measures._measure import Measure
from .._record._declared import Declared
from .._record._held_out import HeldOut
from .._utils._text import counted
from .._utils._typing import Array, BoolArray, FloatArray, IntArray
from ._dependence import Allowance, Dependence, dependence_of, units_of
from ._scheme import pooled

_N_JACKKNIFE_BLOCKS = 20


def _by_block_jackknife(held: HeldOut, measure: Measure, codes: IntArray) -> FloatArray:
    """Each block's influence on the estimate, from leaving it out. `codes` are the rows' blocks.

    A sum over rows is scaled to one split, as it is reported.
    """
    sample, n_blocks, point = held.sample(measure), int(codes.max()) + 1, pooled(held, measure)
    shares = fold_shares(held, point)

    def without(block: int) -> float:
        if shares is None:
            return measure.value(sample.summarize_rows(sample.weights * (codes != block)))  # type: ignore[return-value]
        scores, left = point.scores.copy(), np.add.reduceat(codes != block, held.bounds[:-1]) / np.diff(held.bounds)
        for fold in np.flatnonzero((left > 0) & (left < 1)):
            rows = np.arange(*held.bounds[fold : fold + 2])
            scores[fold] = measure.value(sample.take(rows[codes[rows] != block]).summary)
        weights = shares * left * np.isfinite(scores)
        return np.nan_to_num(scores) @ weights / weights.sum() if weights.any() else np.nan

    left_out = np.array([without(block) for block in range(n_blocks)])
    scale = (n_blocks - 1) / n_blocks / (held.n_splits if measure.structure.additive else 1)
    is_defined = np.isfinite(left_out)
    return np.where(is_defined, left_out[is_defined].mean() - left_out, 0.0) * scale if is_defined.any() else left_out


class InOrder(Dependence):
    """There may be groups too, which are then held out, and whose variance is taken if it is the larger."""

    unit, name, links_subgroups = TIMES, "cosine", True

    @classmethod
    def applies(cls, declared: Declared) -> bool:
        return declared.timeline is not None

    @property
    def apart_from_time(self) -> Dependence:
        return dependence_of(Declared(groups=self.declared.groups, series=self.declared.series))

    def permitted(self, train: IntArray, test: IntArray) -> IntArray:
        assert self.declared.timeline is not None
        order, time, origin = self.declared.timeline.codes, self.declared.time, self.declared.origin
        is_known = order[train] < order[test].min()
        if time is not None and origin is not None:
            is_known &= time.by_row[train] <= origin.values[order[test].min()]
        return self.apart_from_time.permitted(train[is_known], test)

    def _window(self, rows: IntArray) -> float:
        """How many of these rows' origins fall between an origin and its last target, in the median."""
        time, origin = self.declared.time, self.declared.origin
        if time is None or origin is None:
            return 1.0
        origins, codes = np.unique(origin.by_row[rows], return_inverse=True)
        spans = np.zeros(len(origins), dtype=np.intp)
        np.maximum.at(spans, codes, origins.searchsorted(time.by_row[rows]) - codes)
        return max(float(np.median(spans[: max(len(spans) // 2, 1)])), 1.0)  # the later ones are cut short by the end

    def deviations(self, held: HeldOut, measure: Measure, allowance: Allowance) -> Deviations:
        """Each tested time's influence on the estimate or, if the measure has no derivative, each block of times'.

        A backtest is about the fits that were made, so there is no `allowance` for others.
        """
        timeline, units = self.declared.timeline, units_of(held, measure)
        assert timeline is not None
        times, source = timeline.codes[held.rows], "influence"
        if (by_entry := entry_influence(held, measure, pooled(held, measure))) is None:
            # The blocks are cut from the whole record's times, so that all its models and subgroups share them.
            tested = np.flatnonzero(np.bincount(timeline.codes[held.record.rows]))
            times, source = tested.searchsorted(times) * min(_N_JACKKNIFE_BLOCKS, len(tested)) // len(tested), "blocks"
        is_tested = np.bincount(times) > 0
        codes = (is_tested.cumsum() - 1)[times]
        by_time: Array = _by_block_jackknife(held, measure, codes) if by_entry is None else np.bincount(codes, by_entry)
        by_group = OnTestSet(**vars(unit_deviations(held, units))) if units.grouped else None
        sizes = np.bincount(codes, np.square(units.sample.weights)).astype(float)
        shared = by_time[None], np.flatnonzero(is_tested), source, units.df, unseen_variance(units)
        window = self._window(held.rows) * len(by_time) / len(np.unique(timeline.codes[held.rows]))
        return InTime(*shared, by_group=by_group, sizes=sizes, window=max(window, 1.0))

    def within(self, member: BoolArray) -> dict[str, Any]:
        return self.apart_from_time.within(member)

    def in_words(self, rows: IntArray) -> list[str]:
        words, series, time = self.apart_from_time.in_words(rows), self.declared.series, self.declared.time
        if series is not None:
            words.append(f"{len(np.unique(series.codes[rows])):,} series")
        if self.declared.origin is not None:
            words.append(counted(len(np.unique(self.declared.origin.codes[rows])), "origin"))
        if time is not None:
            times = np.unique(time.codes[rows])
            words.append(f"{counted(len(times), 'time')} from {time.text(times[0])} to {time.text(times[-1])}")
        return words
