"""What each series did in each split's training rows: its last value, and how much it moves in one step."""

from collections.abc import Iterator

import numpy as np

from .._samples._ties import means_by
from .._utils._typing import FloatArray, IntArray
from ._record import Record

_MOST_UNEVEN = 0.05  # of the seasons; fewer hardly move the scale


def has_history(record: Record) -> bool:
    """Whether there are training rows whose order in time is known."""
    is_ordered = record.time is not None or record.is_in_time_by_position
    return is_ordered and record.knows_training_rows and record.design.has_past


def _series(record: Record) -> IntArray:
    """Each row's series code. Without declared series or times, groups stand in; failing those, all are one series."""
    encoded = record.series or (record.groups if record.time is None else None)
    return np.zeros(record.n_rows, dtype=np.intp) if encoded is None else encoded.codes


def _training_rows_in_order(record: Record) -> Iterator[IntArray]:
    """Each split's training rows, sorted by series and then by time."""
    assert record.timeline is not None
    order = np.argsort(_series(record) * len(record.timeline.values) + record.timeline.codes)
    for split in range(len(record.splits)):
        is_trained = np.zeros(record.n_rows, dtype=bool)
        is_trained[record.training_rows(split)] = True
        yield order[is_trained[order]]


def last_values(record: Record) -> FloatArray:
    """For each tested entry, its series' last training target: the mean, if that time has several. NaN if none."""
    assert record.timeline is not None
    series, time, values, by_split = _series(record), record.timeline.codes, record.target.values, []
    for train, test in zip(_training_rows_in_order(record), record.splits.tests, strict=True):
        last_time, last = np.full(series.max() + 1, -1), np.full((series.max() + 1, *values.shape[1:]), np.nan)
        ends = train[np.append(np.diff(series[train]) != 0, True)]
        last_time[series[ends]] = time[ends]
        latest = train[time[train] == last_time[series[train]]]
        known, codes = np.unique(series[latest], return_inverse=True)
        last[known] = means_by(codes, values[latest])
        by_split.append(last[series[test]])
    return np.concatenate(by_split)


def _refuse_uneven_seasons(record: Record, season: int) -> None:
    """Raise if rows that are `season` apart in a series often span another time than usual."""
    if season == 1 or record.time is None:
        return
    *_, rows = _training_rows_in_order(record)
    series, elapsed = _series(record)[rows], record.time.elapsed[record.time.codes[rows]]
    steps, spans = ((elapsed[lag:] - elapsed[:-lag])[series[lag:] == series[:-lag]] for lag in (1, season))
    if len(spans) and (uneven := np.mean(np.abs(spans - np.median(spans)) > np.median(steps) / 2)) > _MOST_UNEVEN:
        raise ValueError(
            f"season={season} counts the rows of a series, and {uneven:.0%} of the seasons differ in length "
            "from the usual one, as when times are missing. The naive forecast would be out of step, and MASE "
            "far too low. Add the missing times, or use season=1."
        )


def naive_errors(record: Record, season: int) -> FloatArray:
    """For each tested entry, the mean absolute change over `season` steps in its series' training rows.

    NaN where there is none, as when a series has several rows at one time.
    """
    if not has_history(record) or record.timeline is None:
        return np.full(len(record.rows), np.nan)
    _refuse_uneven_seasons(record, season)
    series, time, values, by_split = _series(record), record.timeline.codes, record.target.values, []
    for train, test in zip(_training_rows_in_order(record), record.splits.tests, strict=True):
        codes, targets = series[train], values[train]
        is_pair = codes[season:] == codes[:-season]
        changes = np.abs(targets[season:] - targets[:-season])[is_pair]
        n_pairs = np.bincount(codes[season:][is_pair], minlength=series.max() + 1)
        errors = np.bincount(codes[season:][is_pair], changes, len(n_pairs)) / np.where(n_pairs > 0, n_pairs, np.nan)
        errors[codes[1:][(np.diff(codes) == 0) & (np.diff(time[train]) == 0)]] = np.nan
        by_split.append(errors[series[test]])
    return np.concatenate(by_split)
