"""Recognise a table as one that was seen before, or as a part of one."""

import copy
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.preprocessing import StandardScaler

from .._inputs import column_names
from .._utils._compat import safe_indexing
from .._utils._typing import Array, BoolArray, Data, IntArray
from ._fingerprints import Fingerprint, bits_of, fingerprint, is_array, is_flat, orders_of, shape_of
from ._traces import BY_HAND, TIED, Fit, Form, Inserted, Picked, Resampled, Site, Source, Step, Trace

_MOST_TABLES, _MOST_ROWS = 64, 6_000_000  # that are remembered; those used longest ago are forgotten first
_MOST_CELLS_KEPT, _MOST_CELLS_COPIED = 30_000_000, 5_000_000
_MOST_CELLS_SEARCHED, _MOST_VARIABLES, _FEWEST_IN_A_SLICE = 10_000_000, 12, 20


def _n_cells(X: Data) -> int:
    return 2 * X.nnz if issparse(X) else int(np.prod(shape_of(X) or 0))


def _is_standardized(X: Data) -> bool:
    with suppress(TypeError, ValueError):  # it holds text
        values = np.asarray(X, dtype=float)
        is_centred = np.allclose(values.mean(axis=0), 0, atol=1e-5)
        return is_centred and np.allclose(values.var(axis=0), 1, atol=2 / len(values))
    return False


def _columns_by_value(narrow: Data, wide: Data) -> IntArray | None:
    """A guess at which columns of `wide` these are: by their names, or by a row that holds all of their first row."""
    names, known = column_names(narrow), {name: place for place, name in enumerate(column_names(wide))}
    if names and known:
        return np.array([known[name] for name in names]) if known.keys() >= set(names) else None
    if issparse(narrow) or issparse(wide):
        return None
    first, bits = bits_of(safe_indexing(narrow, [0]))[0], bits_of(wide)
    for row in np.flatnonzero((bits == first[0]).any(axis=1))[:20]:
        if (is_equal := first[:, None] == bits[row]).any(axis=1).all():
            return is_equal.argmax(axis=1)
    return None


def _rows_in(
    whole: Fingerprint, keys: Array, variables: Callable[[], Iterable[Any]]
) -> tuple[IntArray, BoolArray] | None:
    """As `RowIndex.find`. Where rows are equal, the script's own array of positions may tell which were meant."""
    if (found := whole.index.find(keys)) and found[1].all():
        return found
    everything, n_rows = np.arange(len(whole.rows)), len(keys)
    arrays = (np.asarray(value) for value in variables() if is_array(value) and is_flat(value))
    candidates = [everything[:n_rows], everything[-n_rows:]] * (n_rows > _FEWEST_IN_A_SLICE)
    for array in arrays:
        if array.dtype == bool and len(array) == len(everything):
            candidates += [everything[array], everything[~array]]
        elif array.dtype.kind in "iu" and len(array) == n_rows and 0 <= array.min() <= array.max() < len(everything):
            candidates.append(array)
    exact = next((rows for rows in candidates if np.array_equal(whole.rows[rows], keys)), None)
    return found if exact is None else (exact, np.ones(n_rows, dtype=bool))


def _picked(trace: Trace, wide: Fingerprint, columns: IntArray, narrow: Fingerprint) -> Trace:
    """The trace after some columns are taken. An inserted part that is left behind no longer counts."""
    steps, places = dict(trace.steps), columns
    for step in list(trace.steps)[::-1]:
        if isinstance(step, Picked):
            places = np.array(step.columns)[places]
        elif not isinstance(step, Inserted):
            break
        elif not np.isin(step.columns, places).any():
            del steps[step]
    outline = replace(wide, rows=wide.rows[:0].copy())
    return replace(trace, steps=steps).through(
        Picked(None, "columns", columns=tuple(columns.tolist()), wide=outline, is_flat=narrow.is_flat)
    )


class Tracer:
    def __init__(self) -> None:
        self.known: dict[int, tuple[Fingerprint, Trace]] = {}
        self.inputs: weakref.WeakKeyDictionary[Fingerprint, Fingerprint] = weakref.WeakKeyDictionary()  # by output
        self.n_kept: weakref.WeakKeyDictionary[Source, int] = weakref.WeakKeyDictionary()

    def remember(self, table: Fingerprint, trace: Trace) -> Trace:
        self.known.pop(table.digest, None)
        self.known[table.digest] = table, trace
        while len(self.known) > _MOST_TABLES or sum(len(each) for _, each in self.known.values()) > _MOST_ROWS:
            del self.known[next(iter(self.known))]
        return trace

    def remember_output(self, output: Fingerprint, given: Fingerprint, trace: Trace) -> None:
        if output.digest != given.digest:
            self.inputs[output] = replace(given, rows=given.rows[:0].copy())
            self.remember(output, trace)

    def source_of(self, X: Data, table: Fingerprint, site: Site) -> Source:
        """A new source, with a copy of its data if they are small, since the script may change them in place."""
        n_cells = _n_cells(X)
        has_room, is_shared = sum(self.n_kept.values()) + n_cells <= _MOST_CELLS_KEPT, n_cells > _MOST_CELLS_COPIED
        data = csr_array(X, copy=not is_shared) if issparse(X) else X if is_shared else copy.copy(X)
        source = Source(data if has_room else None, table.rows, site, is_shared=is_shared)
        self.n_kept[source] = n_cells * has_room
        return source

    def trace(self, X: Data, site: Site, variables: Callable[[], Iterable[Any]]) -> tuple[Fingerprint, Trace]:
        """`variables` gives the values in the script's scope, among which a new table's parent is sought."""
        table = fingerprint(X)
        if known := self.known.get(table.digest):
            self.remember(*known)
            return table, known[1]
        trace = (
            self._part_of_known(table, variables) or self._assembled(X, table, site) or self._rescaled(X, table, site)
        )
        for parent in () if trace else self._larger(table, variables):
            if trace := self._part_of(X, table, parent, site, variables):
                break
        if not trace and table.order and (part := self._with_order_of(X, table, variables)) is not None:
            self.trace(part, site, variables)
            trace = self._rescaled(X, table, site)
        return table, self.remember(table, trace or Trace.of(self.source_of(X, table, site)))

    def _is_selection_of(self, output: Fingerprint, table: Fingerprint) -> bool:
        """Whether a step kept so few columns that the table's could hardly all be among them by chance."""
        n_given = len(self.inputs[output].columns) if output in self.inputs else 0
        return table.shape[1] < output.shape[1] < n_given and (output.shape[1] / n_given) ** table.shape[1] < 1e-3

    def _part_of_known(self, table: Fingerprint, variables: Callable[[], Iterable[Any]]) -> Trace | None:
        """Some rows or some columns of a known table. The one with the fewest steps is the safest guess."""
        n_rows, n_columns = table.shape
        latest_first = list(self.known.values())[::-1]
        for whole, trace in sorted(
            latest_first, key=lambda k: (not self._is_selection_of(k[0], table), len(k[1].steps))
        ):
            is_longer = whole.shape[1] == n_columns and whole.shape[0] >= n_rows and table.rows[0] in whole.rows
            if is_longer and (found := _rows_in(whole, table.rows, variables)):
                self.remember(whole, trace)
                is_blurred = whole in self.inputs and not isinstance(list(trace.steps)[-1], Resampled)
                return trace.take(*found).through(TIED) if is_blurred and found[1].mean() < 0.95 else trace.take(*found)
            is_wider = whole.shape[0] == n_rows > 1 and whole.shape[1] > n_columns and table.columns[0] in whole.columns
            if is_wider and (columns := table.columns_in(whole)) is not None:
                return _picked(trace, whole, columns, table)
        return None

    def _outputs(self, n_rows: int) -> Iterator[tuple[Fingerprint, Trace]]:
        return (each for each in reversed(self.known.values()) if each[0] in self.inputs and len(each[1]) == n_rows)

    def _assembled(self, X: Data, table: Fingerprint, site: Site) -> Trace | None:
        """A table that holds the output of steps beside other columns."""
        parts: list[Step] = []
        for output, part in self._outputs(len(table.rows)):
            given = self.inputs[output].columns
            only_selects = np.isin(output.columns, given).all()
            if (columns := output.columns_in(table)) is None or (only_selects and np.isin(given, table.columns).all()):
                continue
            if output.columns.any():
                parts.append(Inserted(None, "columns", columns=tuple(columns.tolist()), part=part))
        if not parts:
            return None
        trace = Trace.of(self.source_of(X, table, site))
        return replace(trace, steps=dict.fromkeys(parts, ~trace.is_sure))

    def _rescaled(self, X: Data, table: Fingerprint, site: Site) -> Trace | None:
        """Columns that may have been made or chosen with labels, after arithmetic that keeps the order in each."""
        for known, trace in reversed(self.known.values()):
            if known.shape != table.shape or not known.order == table.order != b"":
                continue
            picks = (step for step in trace.steps if isinstance(step, Picked))
            is_selection = any(pick.wide and 2 * len(pick.columns) <= len(pick.wide.columns) for pick in picks)
            if is_selection or any(step.fit and step.fit.y is not None for step in trace.steps):
                fit = Fit(site, trace, None, Form(False, table.names), 0.0)
                return trace.through(Step(fit, "A z-score", StandardScaler()) if _is_standardized(X) else BY_HAND)
        return None

    def _with_order_of(self, X: Data, table: Fingerprint, variables: Callable[[], Iterable[Any]]) -> Data:
        """The part of a variable, at positions that the script holds, that `X` may be a rescaled copy of."""
        arrays = (np.asarray(each) for each in variables() if is_array(each) and np.shape(each) == table.shape[:1])
        positions = [rows for rows in arrays if rows.dtype.kind in "iu" and len(np.unique(rows)) == len(rows) >= 10]
        own = orders_of(X, np.arange(len(table.rows))) if positions else []
        for parent, rows in product(self._larger(table, variables) if positions else (), positions):
            if issparse(parent) or not 0 <= rows.min() <= rows.max() < len(parent):
                continue
            places = {order: place for place, order in enumerate(orders_of(parent, rows))}
            if None not in (columns := list(map(places.get, own))):
                part = safe_indexing(safe_indexing(parent, rows), columns, axis=1)
                return None if fingerprint(part).digest == table.digest else part
        return None

    def _larger(self, table: Fingerprint, variables: Callable[[], Iterable[Any]]) -> list[Data]:
        """The variables that could hold the table, the smallest first."""
        n_rows, n_columns = table.shape
        shapes = {id(value): (shape, value) for value in variables() if (shape := shape_of(value))}
        larger = [
            (shape, value)
            for shape, value in shapes.values()
            if shape != table.shape and shape[0] >= n_rows and shape[1] >= n_columns
            if _n_cells(value) <= _MOST_CELLS_SEARCHED and (is_array(value) or shape[1] == n_columns)
        ]
        return [value for _, value in sorted(larger, key=lambda each: each[0][::-1])[:_MOST_VARIABLES]]

    def _part_of(
        self, X: Data, table: Fingerprint, parent: Data, site: Site, variables: Callable[[], Iterable[Any]]
    ) -> Trace | None:
        try:
            whole, columns, found = fingerprint(parent), None, None
            if whole.shape[1] == table.shape[1]:
                found = _rows_in(whole, table.rows, variables)
            elif whole.shape[0] == table.shape[0] and (columns := table.columns_in(whole)) is not None:
                found = np.arange(len(table.rows)), np.ones(len(table.rows), dtype=bool)
            elif (columns := _columns_by_value(X, parent)) is not None:
                found = _rows_in(fingerprint(safe_indexing(parent, columns, axis=1)), table.rows, variables)
        except (TypeError, ValueError):  # a variable that only looks like a table
            return None
        if found is None:
            return None
        trace = self.trace(parent, site, variables)[1].take(*found)
        return trace if columns is None else _picked(trace, whole, columns, table)
