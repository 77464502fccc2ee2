"""Splits that always train on the past and test on the future."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._inputs import Times, check_aligned, check_count, read_times
from .._utils._optional import require
from .._utils._text import counted
from .._utils._typing import Data, Split

_MAY_MEAN_MONTHS = re.compile(
    r"\d\s*(MS|m|M)\b|^[-+]?P[^T]*[MY]"
)  # pandas would read these as milliseconds and minutes
_CALENDAR = re.compile(r"(?P<n>\d+) ?(?P<unit>months?|quarters?|years?|MS|ME)|P(?P<iso>\d+)(?P<code>[MY])")
_MONTHS_IN = {"m": 1, "q": 3, "y": 12}


def _months(size: Any) -> int | None:
    """The size in calendar months, if it is given in months, quarters or years."""
    if isinstance(size, str) and (match := _CALENDAR.fullmatch(size.strip())):
        return int(match["n"] or match["iso"]) * _MONTHS_IN[(match["unit"] or match["code"])[0].lower()]
    if isinstance(size, np.timedelta64) and np.datetime_data(size.dtype)[0] in ("Y", "M"):
        return int(size.astype("timedelta64[M]").astype(int))
    if type(size).__name__ == "DateOffset" and size.kwds and size.kwds.keys() <= {"months", "years"}:
        return size.n * (size.kwds.get("months", 0) + 12 * size.kwds.get("years", 0))
    return None


def _before(moment: Any, duration: Any) -> Any:
    """`moment` less `duration`. By months, the day stays if the month allows it, and a last day stays last."""
    if np.datetime_data(duration.dtype)[0] != "M":
        return moment - duration
    day, month, one = moment.astype("datetime64[D]"), moment.astype("datetime64[M]"), np.timedelta64(1, "D")
    first, last = (
        (month - duration).astype("datetime64[D]"),
        (month - duration + np.timedelta64(1, "M")).astype("datetime64[D]") - one,
    )
    is_last = (day + one).astype("datetime64[M]") != month
    return np.where(is_last, last, np.minimum(first + (day - month.astype("datetime64[D]")), last)) + (moment - day)


def _place_before(times: Any, place: int, duration: Any, side: str) -> Any:
    """Where the moment falls among the sorted `times` that lies a `duration` before the one at `place`.

    Beside a duration in months, monthly times count by their month, on whichever day each falls.
    """
    is_in_months = np.datetime_data(duration.dtype)[0] == times.dtype.kind == "M"
    if is_in_months and np.diff(months := times.astype("datetime64[M]")).all():
        times = months.astype(times.dtype)
    return times.searchsorted(_before(times.take(place, mode="clip"), duration), side).tolist()


def _read_size(size: Any, name: str, least: int) -> Any:
    """Check a size, and return it as a count of times or as a `timedelta64`. `least` is 0 if it may be zero, else 1."""
    if isinstance(size, Integral) and not isinstance(size, np.timedelta64):
        return check_count(size, name, least, most=2**62)
    if (months := _months(size)) is not None:
        return np.timedelta64(check_count(months, f"The months of {name}", least), "M")
    if isinstance(size, str) and not size.strip().isdigit() and not _MAY_MEAN_MONTHS.search(size):
        with suppress(ValueError):  # what is still text is refused below
            size = require("pandas", f"{name} as text").Timedelta(size)
    is_fixed = isinstance(size, np.timedelta64) and np.datetime_data(size.dtype)[0] not in ("Y", "M", "generic")
    if not (is_fixed or isinstance(size, timedelta)):
        raise ValueError(
            f"{name} must be a whole number of different times, or a duration such as "
            f"timedelta(days=28) or '3 months', and is {size!r}."
        )
    if (duration := np.timedelta64(size, "us")) < np.timedelta64(least, "us"):
        raise ValueError(f"{name} must not be {'zero or ' if least else ''}negative, and is {size!r}.")
    return duration


class RollingOriginCV(BaseCrossValidator):
    """Backtesting: each split tests a stretch of time, after training on the times before it.

    It splits by time and not by position, so the rows may come in any order, and all the rows of one time stay
    together. The last split ends at the last time. On one sorted row for each time, it gives the splits of
    :class:`~sklearn.model_selection.TimeSeriesSplit`.

    In :func:`evaluate`, pass the times as ``time=``. Anywhere in scikit-learn, pass them as ``groups=``.

    Parameters
    ----------
    n_splits : int, default=5
        The number of splits.
    test_size : int or duration, optional
        The length of each test period. A number counts different times. A duration is a ``timedelta``, or text such as
        ``"28D"``, ``"3 months"`` or ``"1 year"``. By default, the times are divided into ``n_splits + 1`` equal parts.
    gap : int or duration, default=0
        How much is left out between the training period and the test period.
    max_train_size : int or duration, optional
        The longest training period, for a sliding window. By default the window expands.

    See Also
    --------
    RepeatedStratifiedCV : For rows in no order.

    References
    ----------
    .. [1] Tashman LJ (2000). Out-of-sample tests of forecasting accuracy: an analysis and review. International
       Journal of Forecasting 16(4), 437-450.

    Examples
    --------
    >>> month = ["2024-03", "2024-01", "2024-02", "2024-03", "2024-01", "2024-02"]
    >>> list(RollingOriginCV(2).split([[0]] * 6, groups=month))
    [(array([1, 4]), array([2, 5])), (array([1, 4, 2, 5]), array([0, 3]))]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, n_splits: int = 5, *, test_size: Any = None, gap: Any = 0, max_train_size: Any = None) -> None:
        self.n_splits = check_count(n_splits, "n_splits")
        self.test_size = test_size
        self.gap = gap
        self.max_train_size = max_train_size
        self._sizes()

    def _sizes(self) -> dict[str, Any]:
        """The checked `test_size`, `gap` and `max_train_size` by name, without those that are None."""
        least = {"test_size": 1, "gap": 0, "max_train_size": 1}
        given = {name: getattr(self, name) for name in least}
        return {name: _read_size(size, name, least[name]) for name, size in given.items() if size is not None}

    def _test_edges(self, times: Times, test_size: Any) -> list[int]:
        """Where each test period starts among the different times, and where the last one ends."""
        periods_back = np.arange(self.n_splits, -1, -1)
        if isinstance(test_size, np.timedelta64):
            return _place_before(times.values, len(times.values) - 1, periods_back * test_size, "right")
        return (len(times.values) - periods_back * (test_size or len(times.values) // (self.n_splits + 1))).tolist()

    def _periods(self, times: Times) -> Iterator[tuple[slice, slice]]:
        """Yield each split's training and test period, as slices of the sorted distinct times."""
        sizes, values = self._sizes(), times.values
        for name, size in sizes.items():
            if isinstance(size, np.timedelta64) and values.dtype.kind not in "mM":
                raise ValueError(f"{name} is a duration, and the times are numbers. Pass a number of different times.")
        edges = self._test_edges(times, sizes.get("test_size"))
        gap = sizes.get("gap", 0)
        longest = sizes.get("max_train_size")
        for start, stop in pairwise(edges):
            end = start - gap if isinstance(gap, int) else _place_before(values, start, gap, "left")
            if start == stop or min(start, end) < 1:
                raise ValueError(
                    f"{self!r} leaves a split with no {'test' if start == stop else 'training'} rows: there are "
                    f"{counted(len(values), 'different time')}, from {times.text(0)} to {times.text(-1)}. Lower "
                    "n_splits or gap, or change test_size. A number as cv= sets n_splits."
                )
            if isinstance(longest, np.timedelta64):
                yield slice(_place_before(values, end - 1, longest, "right"), end), slice(start, stop)
            else:
                yield slice(max(end - (longest or end), 0), end), slice(start, stop)

    def _split_times(self, times: Times) -> Iterator[Split]:
        """Yield each split's training and test rows. All periods are checked before the first is yielded."""
        order = np.argsort(times.codes, kind="stable")
        first_row = np.append(0, np.bincount(times.codes).cumsum())
        for train, test in list(self._periods(times)):
            yield (
                order[first_row[train.start] : first_row[train.stop]],
                order[first_row[test.start] : first_row[test.stop]],
            )

    def split(self, X: Data, y: Data = None, groups: Data = None) -> Iterator[Split]:
        """Yield the training and test rows of each split, from the earliest.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features. Only their number of rows is used.
        y : array-like, optional
            Not used.
        groups : array-like of shape (n,)
            The time of each row: numbers, dates, datetimes, periods or ISO text.

        Returns
        -------
        iterator of (train, test)
            The positions of the rows, in order of time.

        Examples
        --------
        >>> next(RollingOriginCV(1, test_size=2, gap=1).split([[0]] * 5, groups=[5, 4, 3, 2, 1]))
        (array([4, 3]), array([1, 0]))
        """
        if (times := read_times(groups, "groups")) is None:
            raise ValueError(
                "RollingOriginCV splits by time, and groups is None. Pass each row's time as groups=, or as time= to "
                "evaluate. If the rows are one a time and in order, np.arange(len(X)) will do."
            )
        check_aligned({"X": X, "y": y, "groups": groups})
        return self._split_times(times)

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        """Give the number of splits.

        Parameters
        ----------
        X, y, groups : array-like, optional
            Not used.

        Returns
        -------
        int
            ``n_splits``.

        Examples
        --------
        >>> RollingOriginCV(12).get_n_splits()
        12
        """
        return self.n_splits
