"""What was known of each series when a prediction was made: its last values, and how much it moves in one step."""

import numpy as np

from .._inputs import Encoded
from .._samples._ties import means_by
from .._utils._text import counted, listing
from .._utils._typing import Array, FloatArray, IntArray
from ._record import History, Record

_MOST_UNEVEN = 0.05  # of the seasons; fewer hardly move the scale


def has_history(record: Record) -> bool:
    """Whether some earlier targets are known, in their order of time."""
    if record.origin is not None or record.history is not None:
        return record.target.usual_need.is_in_target_units
    is_ordered = record.time is not None or record.is_in_time_by_position
    return is_ordered and record.knows_training_rows and record.design.has_past


def series_of(record: Record) -> Encoded:
    """Without declared series or times, groups stand in; failing those, all the rows are one series."""
    encoded = record.series or (record.groups if record.time is None else None)
    return encoded or Encoded(np.zeros(record.n_rows, dtype=np.intp), ["the series"])


def refuse_contradicting(history: History, record: Record) -> None:
    """Raise if the history gives a row's series another value at that row's time, far beyond rounding."""
    assert record.time is not None
    series, values = series_of(record), record.target.values
    grid, steps = np.unique(np.concatenate([record.time.by_row, history.time]), return_inverse=True)
    places = np.unique(np.append(series.codes, history.series) * len(grid) + steps, return_inverse=True)[1]
    own, earlier = np.split(places, [record.n_rows])
    with np.errstate(invalid="ignore"):  # NaN where only one of the two has a value
        ours, theirs = (
            (np.bincount(at, each, len(places)) / np.bincount(at, minlength=len(places)))[own]
            for at, each in ((own, values), (earlier, history.values))
        )
    if (differs := np.abs(ours - theirs) > values.std() / 2 + np.abs(values).mean() / 100).any():
        row = int(differs.argmax())
        raise ValueError(
            f"history and y_true differ in {counted(int(differs.sum()), 'row')}: at "
            f"{record.time.text(record.time.codes[row])}, {series.labels[series.codes[row]]} has {theirs[row]:g} and "
            f"{ours[row]:g}. Give both in one unit, or end history before the first forecast."
        )


def refuse_gaps(history: History, record: Record) -> None:
    """Raise if values that were known at the origins are in neither table, as between windows that lie apart."""
    assert record.time is not None
    if record.origin is None or len(earlier := np.unique(history.time)) < 3 or _are_written_dates(earlier):
        return
    grid, origins = np.union1d(earlier, record.time.values), record.origin.values[record.origin.values > earlier[-1]]
    waits = (origins - grid[grid.searchsorted(origins, "right") - 1]).astype(float)
    is_stale = waits >= 0.999 * np.quantile(np.diff(grid[grid <= earlier[-1]]).astype(float), 0.9)
    if is_stale.sum() > _MOST_UNEVEN * len(origins):
        raise ValueError(
            f"At {counted(int(is_stale.sum()), 'origin')}, the latest value is neither in history nor among the "
            "forecast times, so the last value would be stale, and MASE wrong. Let history run to the last origin."
        )


def _are_written_dates(times: Array) -> bool:
    """Whether they are numbers such as 202012 or 20201231, whose differences mean nothing."""
    return times.dtype.kind in "iu" and any(
        1900 <= times[0] // size <= times[-1] // size < 2100 for size in (100, 10_000)
    )


class Past:
    """Each series' values in one table, sorted by series and time, and the stretch that each tested entry may know.

    That runs from `first` to `last`. It is empty, with `last` below `first`, if nothing is known.
    """

    def __init__(self, record: Record) -> None:
        times = record.time or record.timeline
        assert times is not None
        self.record, self.has_dates = record, record.time is not None
        columns = series_of(record).codes, times.by_row, record.target.values
        series, time, values = (
            own if record.history is None else np.concatenate([own, earlier])
            for own, earlier in zip(columns, vars(record.history).values() if record.history else columns, strict=True)
        )
        self.grid, steps = np.unique(time, return_inverse=True)
        self.keys, places = np.unique(series * len(self.grid) + steps, return_inverse=True)
        self.series, self.values = self.keys // len(self.grid), means_by(places, values)
        self.own = places[record.rows]
        # Several rows at one time are no series, unless they are forecasts of one target from several origins.
        is_repeated = np.bincount(places[: record.n_rows], minlength=len(self.keys)) > 1
        self.is_ambiguous = np.bincount(self.series, is_repeated & (record.origin is None)) > 0
        if record.origin is None and record.knows_training_rows:
            self.first, self.last = self._in_training_rows(places)
        else:
            self.first, self.last = self._before_the_forecast(steps[record.rows])

    @classmethod
    def of(cls, record: Record) -> "Past":
        if "past" not in record.cache:
            record.cache["past"] = cls(record)
        return record.cache["past"]

    def _in_training_rows(self, places: IntArray) -> tuple[IntArray, IntArray]:
        stretches, n_series = [], self.series.max() + 1
        for split, test in enumerate(self.record.splits.tests):
            known = places[self.record.training_rows(split)]
            first, last = np.full(n_series, len(self.keys)), np.full(n_series, -1)
            np.minimum.at(first, self.series[known], known)
            np.maximum.at(last, self.series[known], known)
            stretches.append(np.array([first, last])[:, self.series[places[test]]])
        return tuple(np.hstack(stretches))

    def _before_the_forecast(self, steps: IntArray) -> tuple[IntArray, IntArray]:
        """Up to each entry's origin or, if there is none, to just before its series' first time in its split."""
        record, series = self.record, self.series[self.own]
        if record.origin is not None:
            n_known = self.grid.searchsorted(record.origin.by_row[record.rows], "right")
        else:
            _, window = np.unique(record.splits.split_of * (series.max() + 1) + series, return_inverse=True)
            starts = np.full(window.max() + 1, len(self.grid))
            np.minimum.at(starts, window, steps)
            n_known = starts[window]
        # At a lead of 0, a row's own target is not among what is known.
        last = np.minimum(self.keys.searchsorted(series * len(self.grid) + n_known), self.own) - 1
        return self.keys.searchsorted(series * len(self.grid)), last

    def _refuse_uneven(self, season: int, sources: IntArray | None = None) -> None:
        """Raise if rows that are `season` apart often span another time than usual, in all the series or between the
        entries and the `sources` of their forecasts."""
        clock = np.arange(len(self.grid)) if _are_written_dates(self.grid) else self.grid
        elapsed = (clock - clock[0]).astype(float)[self.keys % len(self.grid)]
        steps, spans = (
            (elapsed[lag:] - elapsed[:-lag])[self.series[lag:] == self.series[:-lag]] for lag in (1, season)
        )
        usual = np.median(spans) if len(spans) else 0
        if sources is not None:
            own, sources = self.own[sources >= self.first], sources[sources >= self.first]
            spans = elapsed[own] - elapsed[sources] - usual * ((own - sources) // season - 1)
        if len(spans) and (uneven := np.mean(np.abs(spans - usual) > np.median(steps) / 2)) > _MOST_UNEVEN:
            raise ValueError(
                f"season={season} counts the rows of a series, and {uneven:.0%} of the seasons differ in length "
                "from the usual one, as when times are missing. The naive forecast would be out of step, and MASE "
                "far too low. Add the missing times, or use season=1."
            )

    def forecast(self, season: int) -> FloatArray:
        """For each entry, the latest known value that lies whole seasons before it. NaN if there is none."""
        place = self.last if season == 1 else self.last - (self.last - self.own) % season
        if season > 1 and self.has_dates:
            self._refuse_uneven(season, place)
        return np.where(
            (place >= self.first).reshape(-1, *[1] * (self.values.ndim - 1)), self.values[place.clip(0)], np.nan
        )

    def scales(self, season: int) -> FloatArray:
        """For each entry, the mean absolute and the mean squared change over a season, in what it may know.

        The shape is (2, n_entries). NaN where there is no such change.
        """
        if season > 1 and self.has_dates:
            self._refuse_uneven(season)
        changes = np.zeros(len(self.keys))
        changes[season:] = (self.values[season:] - self.values[:-season]) * (
            self.series[season:] == self.series[:-season]
        )
        start, n_changes = np.minimum(self.first + season - 1, len(changes) - 1), self.last - self.first - season + 1
        # Sums by series, so that a large series leaves no rounding error in a small one.
        by_series = np.split(np.array([np.abs(changes), changes**2]), np.flatnonzero(np.diff(self.series)) + 1, axis=1)
        sums = np.hstack([each.cumsum(axis=1) for each in by_series])
        is_known = (n_changes > 0) & ~self.is_ambiguous[self.series[self.own]]
        return (sums[:, self.last] - sums[:, start]) / np.where(is_known, n_changes, np.nan)


def naive_errors(record: Record, season: int) -> FloatArray:
    """`Past.scales`, or NaN without a history. Those of a file's first forecasts would rest on nothing."""
    if ("naive errors", season) not in record.cache:
        is_known = has_history(record) and (record.knows_training_rows or record.history is not None)
        scales = Past.of(record).scales(season) if is_known else np.full((2, len(record.rows)), np.nan)
        record.cache["naive errors", season] = scales
    return record.cache["naive errors", season]


def flat_series_note(record: Record, season: int) -> str:
    """Names the series that have no scale at some entries. Empty if there is none, or if there is no other."""
    is_flat = naive_errors(record, season)[0] == 0
    if is_flat.all() or not is_flat.any():
        return ""
    series = series_of(record)
    names = [series.labels[code] for code in np.unique(series.codes[record.rows[is_flat]])]
    return (
        f"The scaled errors leave out {counted(int(is_flat.sum()), 'forecast')} of {listing(names)}, whose earlier "
        "values never change."
    )
