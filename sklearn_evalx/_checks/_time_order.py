"""A time series whose tested rows lie between training rows.

Rows that are merely sorted by a feature also have targets like their neighbours', but no more like the next row's than
like the tenth's. In a series the likeness fades with distance. It matters if the columns drift, so that a model can
find a row's neighbours in time.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from .._analysis._description import BIRTH_WORDS
from .._inputs import read_times
from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils._typing import Array, IntArray
from ._check import Case, _ColumnCheck
from ._columns import Columns, codes_of, written_dates
from ._pairs import Differences

_FEWEST_ROWS = 40
_TIME_WORDS = {"date", "time", "timestamp", "datetime", "year", "month", "week", "day", "t"}
_BIRTH_WORDS = BIRTH_WORDS | {"dob"}  # such a date is an age, and not when a row was seen
_MOST_UNDATED = 0.1  # of the rows
_LEAST_DISTINCT = 0.5  # of the rows: a coarser number, such as the month, may be a season or a duration
_FEWEST_DATES = 20  # fewer are batches or waves
_SEASONS = (1, 7, 12)  # days follow the week before, and months the year before
_MOST_STEP = 0.5  # the target's difference from one row to the next, as a share of chance: an autocorrelation of 0.5
_SMALL_STEP = 0.3  # the same, where the fading is not clear: a table that is grouped by maker stayed above it
_SMOOTH_STEP = 0.08  # the same, in a table that is sorted by a category and may be sorted by size within each
_LATER_LAGS = (6, 9, 15)  # none is a whole season
_SOME_FADING, _CLEAR_FADING = 1.5, 3.5  # the difference at those lags over that at one step; sorted tables reached 2.1
# These exceed what the sorted tables that were tried had:
_FEWEST_TURNS = 12  # changes of direction in a numeric target
_LEAST_TURNS = 0.05  # the same, as a share of its changes
_SPELLS_PER_CLASS = 10  # changes from a run of one class to a run of another
_LEAST_VARIED = 0.1  # values per row: the factors of a designed experiment have fewer
_SORTED = 0.9  # the share of a column's steps that go one way
_DRIFTING = 0.1  # the variance of a column's steps over that of its values
_PERIOD = 0.05  # rows within this share of the series are close in time
_LEAST_NEAR = 0.25  # the share of rows whose nearest neighbour in X is that close; chance gives a tenth
_LEAST_BETWEEN = 0.5  # shuffled folds reach 0.9, and blocks stay near 0
_MOST_PAIRS, _MOST_SPLITS = 20_000, 5  # these bound the time


def _ranks_in_time(values: Any) -> IntArray | None:
    """The rank of each date in a pandas index, also of text such as 01/31/2020. None if it holds something else."""
    with suppress(TypeError, ValueError):
        return read_times(values).codes  # type: ignore[union-attr]
    dates = written_dates(set(values))
    return dates and codes_of(np.array([dates[value] for value in values], dtype="datetime64[D]"))  # type: ignore[return-value]


def dates_in(case: Case) -> Iterator[tuple[str, Any, Array]]:
    """Yield (words for a message, column label, sortable numbers) for each column or index level of dates in X.

    The label is None for the index.
    """
    if columns := case.columns:
        for column in np.flatnonzero(columns.kinds == "date").tolist():
            if not columns.words(column) & _BIRTH_WORDS:
                yield f"column {columns.name(column)}", columns.label(column), columns.column(column)
    for values in (index.get_level_values(level) for index in case.indexes for level in range(index.nlevels)):
        if values.dtype.kind not in "biuf" and (codes := _ranks_in_time(values)) is not None:
            yield "the index", None, codes.astype(float)


def splits_move_forward(case: Case, columns: Columns) -> bool:
    """Whether every split tests on later rows than it trains on, by some date or column of times."""
    clocks = [values for _, _, values in dates_in(case)]
    named = (
        p.column for p in case.profiles if columns.kinds[p.column] == "number" and columns.words(p.column) & _TIME_WORDS
    )
    return bool(case.splits) and any(
        all(times[train].max() <= times[test].min() for train, test in case.splits[:_MOST_SPLITS])
        for times in (*clocks, *map(columns.column, named))
    )


class Timeline(NamedTuple):
    order: IntArray  # of the rows
    place: IntArray  # the rank of each row's time
    name: str = "the rows"
    column: Any = None
    is_dated: bool = False
    series: IntArray | None = None  # of a panel, by row


def _series_of(case: Case, columns: Columns, place: IntArray) -> IntArray | None:
    """In a panel, the codes of a column or an index level, such as the shop, that has each time only once."""
    n_times = place.max() + 1
    if case.groups is not None or case.n_rows < 1.5 * n_times:
        return None
    few = (columns.column(p.column) for p in case.profiles if p.n_values <= case.n_rows / _FEWEST_DATES)
    levels = (index.get_level_values(level).factorize()[0] for index in case.indexes for level in range(index.nlevels))
    for codes in map(codes_of, chain(few, levels)):
        is_long = codes.max() < case.n_rows / _FEWEST_DATES
        if is_long and len(np.unique(codes * n_times + place)) == case.n_rows:
            return codes
    return None


def timelines(case: Case, columns: Columns) -> Iterator[Timeline]:
    """The order of the rows by each column or index that may be the time, and last their present order."""
    clocks = [dates for dates in dates_in(case) if len(np.unique(dates[2])) >= _FEWEST_DATES]
    for profile in case.profiles:
        column, is_even = profile.column, profile.n_steps >= profile.n_values / 3  # as a duration is not
        is_fine = profile.n_values >= _LEAST_DISTINCT * case.n_rows
        if is_even and is_fine and columns.kinds[column] == "number" and columns.words(column) & _TIME_WORDS:
            clocks.append((f"column {columns.name(column)}", columns.label(column), columns.column(column)))
    for name, label, values in clocks:
        if np.isnan(values).mean() <= _MOST_UNDATED:
            place, rows = codes_of(values), case.shuffled[~np.isnan(values)[case.shuffled]]  # one date's have no order
            yield Timeline(rows[np.argsort(place[rows], kind="stable")], place, name, label, True)
            if (series := _series_of(case, columns, place)) is not None:
                order = np.lexsort((place, series))
                yield Timeline(order, np.argsort(order), f"{name} within each series", label, True, series)
    yield Timeline(np.arange(case.n_rows), np.arange(case.n_rows))


def _difference_at(lag: int, order: IntArray, differences: Differences) -> float:
    """The mean difference between the targets of rows `lag` apart in `order`, where random rows have 1."""
    step = 1 + len(order) // _MOST_PAIRS
    return float(differences(order[:-lag:step], order[lag::step]).mean())


def _fades_within(series: IntArray, order: IntArray, differences: Differences) -> bool:
    """Whether a row is more like the next of its series than like later ones. Otherwise only their levels differ."""
    pairs = ((order[:-lag], order[lag:]) for lag in (1, *_LATER_LAGS))
    step, *later = (differences(a, b)[series[a] == series[b]].mean() for a, b in pairs)
    return bool(np.mean(later) > _SOME_FADING * step)


def _share_between(case: Case, place: IntArray) -> float:
    """The share of tested rows with a training row within two places on each side. `place` ranks the rows in time."""
    shares = []
    for train, test in case.splits[:_MOST_SPLITS]:
        is_trained = np.zeros(case.n_rows + 4, dtype=bool)
        is_trained[place[train] + 2] = True
        at = place[test] + 2
        shares.append(((is_trained[at - 1] | is_trained[at - 2]) & (is_trained[at + 1] | is_trained[at + 2])).mean())
    return float(np.mean(shares))


def _wanders(outcome: Outcome) -> bool:
    """Whether the target changes its class or direction often, as a series does and a table sorted by it does not."""
    y = outcome.values
    if outcome.labels:  # a stray label is no change of state
        n_spells = np.sum((y[:-3] == y[1:-2]) & (y[1:-2] != y[2:-1]) & (y[2:-1] == y[3:]))
        return bool(n_spells >= _SPELLS_PER_CLASS * len(outcome.labels))
    changes = np.sign(np.diff(y))
    changes = changes[changes != 0]
    return bool(np.count_nonzero(np.diff(changes)) >= max(_FEWEST_TURNS, _LEAST_TURNS * len(changes)))


def _is_sorted_by_category(case: Case, columns: Columns) -> bool:
    """Whether the rows come in one block for each value of some text, such as the maker or the species."""
    return any(
        np.count_nonzero(np.diff(columns.column(p.column))) == p.n_values - 1 <= case.n_rows / 5
        for p in case.profiles
        if columns.is_text[p.column] and not columns.words(p.column) & _TIME_WORDS
    )


def _looks_like_time(case: Case, columns: Columns, outcome: Outcome, differences: Differences) -> bool:
    """Whether the order of the rows is that of a series, rather than of a sorted table."""
    if not _wanders(outcome) or not any(
        p.n_values >= _LEAST_VARIED * case.n_rows or columns.words(p.column) & _TIME_WORDS for p in case.profiles
    ):
        return False
    rows = np.arange(case.n_rows)
    later = np.mean([_difference_at(lag, rows, differences) for lag in _LATER_LAGS])
    step = _difference_at(1, rows, differences)
    if step > _SMOOTH_STEP and _is_sorted_by_category(case, columns):
        return False
    fading = later / step
    near = case.neighbours
    finds_its_period = np.mean(np.abs(near.nearest[:, 0] - near.rows) <= _PERIOD * case.n_rows) >= _LEAST_NEAR
    measured = [p.column for p in case.profiles if p.n_values > 2 and not columns.is_text[p.column]]
    values = columns.block(np.array(measured, dtype=int), rows[:_MOST_PAIRS])
    steps = np.diff(values, axis=0)
    is_sorted = np.maximum((steps >= 0).mean(axis=0), (steps <= 0).mean(axis=0)) >= _SORTED
    is_clock = np.array([bool(columns.words(c) & _TIME_WORDS) or c in case.identifiers for c in measured], dtype=bool)
    if outcome.labels:  # places and batches give spells of a class too
        return bool(fading >= _CLEAR_FADING and finds_its_period and (is_sorted & is_clock).any())
    if is_sorted.sum() == 1 and not is_clock.any():  # the order is that of one feature, and nothing names a time
        return False
    if fading >= _CLEAR_FADING:
        return bool(finds_its_period or (steps.var(axis=0) < _DRIFTING * values.var(axis=0)).any())
    is_likely = fading >= _SOME_FADING and step <= _SMALL_STEP
    return bool(is_likely and finds_its_period and not (is_sorted & ~is_clock).any())


class TimeOrder(_ColumnCheck):
    """The target is a time series, in the order of the rows or of a date column, and tested rows lie between training
    rows. The columns drift too, so a model can fill in a gap, which is far easier than to forecast."""

    code, needs, order = "time_order", ("splits", "outcomes", "columns"), 25
    unless = ("duplicate_rows", "synthetic_rows", "hidden_groups", "group_overlap", "trains_on_future")

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        if case.n_rows < _FEWEST_ROWS or case.time is not None:
            return None
        differences = Differences(outcome)
        for order, place, name, column, is_dated, series in timelines(case, columns):
            rows_a_time = round(case.n_rows / (place.max() + 1))
            lags = [season * rows_a_time for season in (_SEASONS if is_dated else (1,))]
            step = min(_difference_at(lag, order, differences) for lag in lags)
            if len(order) < case.n_rows:  # the dated rows alone may be more alike than all
                step /= _difference_at(1, np.random.default_rng(0).permutation(order), differences) or np.nan
            if not step <= _MOST_STEP or (between := _share_between(case, place)) < _LEAST_BETWEEN:
                continue
            if series is not None and not _fades_within(series, order, differences):
                continue
            if is_dated or _looks_like_time(case, columns, outcome, differences):
                return self.finding(
                    f"In the order of {name}, {outcome.name} looks like a time series, with an autocorrelation of "
                    f"{1 - step:.2f}, and {between:.0%} of the tested rows lie between training rows. The score is for "
                    "filling in gaps, and a forecast may be far worse.",
                    "Pass each row's time to evaluate as time=, with cv=None or RollingOriginCV.",
                    columns=([] if column is None else [column]) if is_dated else None,  # no column names the index
                )
        return None
