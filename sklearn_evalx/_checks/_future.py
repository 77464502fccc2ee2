"""Splits that train on the future, by the declared time or by dates in the data."""

from collections.abc import Iterator

import numpy as np

from .._designs._dependence import dependence_of
from .._record._declared import Declared
from .._record._design import run_forward
from .._record._findings import Finding
from .._utils._text import counted
from .._utils._typing import Array
from ._check import Case, Check
from ._time_order import dates_in

_LEAST_ORDERLY = 0.75  # of a column's steps that go one way. Dates of birth, in no order, have half.


def _is_orderly(dates: Array) -> bool:
    """Whether most steps from one row's date to the next go the same way."""
    steps = np.sign(np.diff(dates[~np.isnan(dates)]))
    return bool(steps.any()) and max((steps > 0).sum(), (steps < 0).sum()) >= _LEAST_ORDERLY * np.count_nonzero(steps)


def _n_training_on_the_future(case: Case, time: Array, *, or_same_time: bool) -> int:
    """The number of splits whose last training time is after their first test time or, if asked, equal to it."""
    later = np.greater_equal if or_same_time else np.greater
    return sum(bool(later(np.nanmax(time[train]), np.nanmin(time[test]))) for train, test in case.splits)


class TrainsOnTheFuture(Check):
    """A split trains on a tested time or a later one. Without ``time=``, this is found where the splits run forward by
    position and the dates in a column or the index do not, as on a panel that is stacked by shop. With ``time=``,
    it is also found in a model's inner splits."""

    code, needs, order = "trains_on_future", ("splits",), 14

    def find(self, case: Case) -> Iterator[Finding]:
        if case.origin is not None:
            in_time = dependence_of(Declared(time=case.time, origin=case.origin))
            if n_splits := sum(len(in_time.permitted(train, test)) < len(train) for train, test in case.splits):
                yield self.finding(
                    f"{n_splits:,} of {len(case.splits):,} splits train on a target that is not yet known at an origin "
                    "that they test. The score is not that of a forecast, and may be far better.",
                    "Use cv=None or RollingOriginCV, which split by origin.",
                )
            return
        if case.time is not None:
            if n_splits := _n_training_on_the_future(case, case.time.codes, or_same_time=True):
                yield self.finding(
                    f"{n_splits:,} of {len(case.splits):,} splits train on a time that they test, or on a later one. "
                    "The score is not that of a forecast, and may be far better.",
                    "Fit and predict again, with each fold a period of time that is predicted from earlier rows."
                    if case.has_given_folds
                    else "Use cv=None or RollingOriginCV, which split by time.",
                )
            return
        if case.X is None or not run_forward(case.splits):
            return
        dated = [(name, label, dates) for name, label, dates in dates_in(case) if _is_orderly(dates)]
        counts = [_n_training_on_the_future(case, dates, or_same_time=False) for _, _, dates in dated]
        if counts and all(counts):  # if the splits respect one column of dates, that one is the time
            name, label, _ = dated[0]
            yield self.finding(
                f"The splits run forward by position, but by the dates in {name}, {counts[0]:,} of "
                f"{len(case.splits):,} "
                "train on later dates than they test. The rows are not in order of time.",
                "Pass those dates as time=, with cv=None or RollingOriginCV. For a panel, pass series= too.",
                columns=None if label is None else [label],
            )


class RepeatedTimes(Check):
    """A time recurs within one series, and no origin was declared. The rows may be forecasts from several origins,
    and the last value and MASE have no meaning. It is refused unless you allow it."""

    code, needs, order = "repeated_times", ("series",), 13

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.series is not None
        if case.time is None or case.origin is not None:
            return
        keys = case.series.codes * len(case.time.values) + case.time.codes
        if n_repeated := len(keys) - len(np.unique(keys)):
            yield self.finding(
                f"In {counted(n_repeated, 'row')}, the time recurs within its series. If these are forecasts from "
                "several origins, a model could train on targets that were not yet known.",
                "Name the origin with origin=, add up the rows of each series and time, or leave series out.",
            )
