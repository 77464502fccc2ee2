"""Any X that is a table or a list of documents, seen as numbers. Models may take more; that goes unchecked."""

import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from numbers import Number
from typing import Any

import joblib
import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from scipy.sparse import csr_array, issparse

from .._inputs._arrays import is_missing
from .._utils._typing import Array, BoolArray, Data, FloatArray, IntArray

_BLOCK = 2**20  # cells that are copied at a time
_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d|$)")
_WRITTEN_DATES = ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m/%d/%y", "%d/%m/%y", "%d-%b-%Y", "%d-%b-%y")
_SHORT_TEXT = 4  # words: up to this many, different writers may well write the same


@dataclass(frozen=True, eq=False)
class Columns:
    """X as a matrix of numbers, with the kind and the name of each column."""

    values: Any  # an array or a sparse matrix; text is coded in sorted order, and a missing value is NaN
    kinds: Array  # 'number', 'date' or 'text'; embeddings and other objects count as text
    names: list[Any] | None = None
    long_text: BoolArray | None = None  # for one column of documents: the rows that are too long to repeat by chance

    @property
    def n_columns(self) -> int:
        return self.values.shape[1]

    @property
    def is_text(self) -> BoolArray:
        return self.kinds == "text"

    def label(self, column: int) -> Any:
        """The column's name, or its position if it has none."""
        return self.names[column] if self.names else int(column)

    def name(self, column: int) -> str:
        """The column's label as it is written in a message."""
        return repr(self.label(column))

    def words(self, column: int) -> set[str]:
        """The words of its name: 'PatientID' and 'patient_id' both hold 'id'."""
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", str(self.label(column)))}

    def column(self, column: int) -> FloatArray:
        values = self.values[:, [column]].toarray()[:, 0] if issparse(self.values) else self.values[:, column]
        return np.ascontiguousarray(values, dtype=float)

    def block(self, columns: IntArray, rows: IntArray) -> FloatArray:
        """The values in these rows and columns, as a dense array of floats."""
        block = self.values[rows][:, columns].toarray() if issparse(self.values) else self.values[np.ix_(rows, columns)]
        return block.astype(float, copy=False)

    def blocks(self, columns: IntArray, rows: IntArray) -> Iterator[tuple[IntArray, FloatArray]]:
        """Yield (positions, values) for a few of the `columns` at a time, to bound the memory."""
        step = max(1, _BLOCK // len(rows))
        for start in range(0, len(columns), step):
            some = columns[start : start + step]
            yield some, self.block(some, rows)


def mixed_bits(values: Array, salt: Any) -> Array:
    """A hash of each number. Those of several columns, each with an odd salt of its own, may be summed."""
    bits = (values.astype(float) + 0.0).view(np.uint64)  # -0.0 becomes 0.0
    bits = (bits ^ (bits >> np.uint64(32))) * salt
    return (bits ^ (bits >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


def _hashable(item: Any) -> Any:
    """The item itself if it can be hashed, and otherwise a hashable form of its contents."""
    if isinstance(item, np.ndarray) and item.dtype.kind != "O":
        return item.tobytes()
    return joblib.hash(item) if getattr(item, "__hash__", None) is None else item


def _is_date(item: Any) -> bool:
    is_period = hasattr(item, "start_time")
    return is_period or isinstance(item, date) or (isinstance(item, str) and bool(_ISO_DATE.match(item)))


def written_dates(items: Collection[Any]) -> dict[Any, datetime] | None:
    """The date of each text, if all are written in one of the usual ways, such as 01/31/2020."""
    for pattern in _WRITTEN_DATES:
        with suppress(TypeError, ValueError):
            return {item: datetime.strptime(item, pattern) for item in items}
    return None


def _read_objects(items: list[Any]) -> tuple[FloatArray, str]:
    """A column of Python objects as (numbers, kind). Text and dates are numbered in their sorted order."""
    try:
        different = set(items)
    except TypeError:
        items = [_hashable(item) for item in items]
        different = set(items)
    known = [item for item in different if not is_missing(item)]
    if all(isinstance(item, Number | np.bool_) and not isinstance(item, complex) for item in known):
        kind, codes = "number", {item: float(item) for item in known}
    else:
        dates = written_dates(known)
        kind = "date" if dates or all(map(_is_date, known)) else "text"
        codes = {item: i for i, item in enumerate(sorted(known, key=dates.__getitem__ if dates else str))}
    return np.array([codes.get(item, np.nan) for item in items], dtype=float), kind


def _read_array(column: Array) -> tuple[FloatArray, str]:
    """A NumPy column as (numbers, kind), where the kind is 'number', 'date' or 'text'."""
    if column.dtype.kind in "biuf":
        return column.astype(float), "number"
    if column.dtype.kind in "mM":
        numbers = np.where(np.isnat(column), np.nan, column.astype(np.int64))
        return numbers, "date" if column.dtype.kind == "M" else "number"
    return _read_objects(column.tolist())


def _read_series(series: Any) -> tuple[FloatArray, str]:
    """A Narwhals series as (numbers, kind)."""
    if series.dtype.is_numeric():  # by way of floats, since NumPy has no 128-bit or decimal type
        return _read_array(series.cast(nw.Float64).to_numpy())
    if series.dtype in (nw.Datetime, nw.Duration, nw.Boolean):
        return _read_array(series.to_numpy())
    return _read_objects(series.to_list())


def _assemble(read: Iterator[tuple[FloatArray, str]], shape: tuple[int, int], names: list[Any] | None) -> Columns:
    """Put the (numbers, kind) of each column together in one table."""
    values, kinds = np.empty(shape, order="F"), []
    for position, (numbers, kind) in enumerate(read):
        values[:, position] = numbers
        kinds.append(kind)
    return Columns(values, np.array(kinds), names)


def _long_text(documents: list[Any]) -> BoolArray:
    """A mask of the documents that have more than `_SHORT_TEXT` words."""
    return np.array([isinstance(text, str) and len(text.split(None, _SHORT_TEXT)) > _SHORT_TEXT for text in documents])


def _read_frame(frame: Any) -> Columns:
    names = list(frame.columns)
    if all(dtype in (nw.Float32, nw.Float64, nw.Int32, nw.Int64) for dtype in frame.schema.dtypes()):
        table = frame.to_numpy()  # much quicker for wide frames, and often no copy
        if table.dtype.kind in "iuf":
            return Columns(table, np.full(len(names), "number"), names)
    columns = _assemble(map(_read_series, frame.iter_columns()), frame.shape, names)
    if columns.is_text.tolist() == [True]:
        return Columns(columns.values, columns.kinds, names, _long_text(frame.get_column(names[0]).to_list()))
    return columns


def _read_table(X: Data) -> Columns | None:
    """Read an array or a list, flattening each row. None if that fails, or for one column of arbitrary objects."""
    try:
        table = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
        table = table.reshape(len(table), -1)
    except (TypeError, ValueError):
        return None
    if table.dtype.kind in "biuf":
        return Columns(table, np.full(table.shape[1], "number"))
    is_one_column = table.shape[1] == 1
    if is_one_column and not isinstance(table[0, 0], str | Number | None):  # graphs, sequences, dictionaries
        return None
    columns = _assemble(map(_read_array, table.T), table.shape, None)
    if is_one_column and columns.is_text[0]:
        return Columns(columns.values, columns.kinds, None, _long_text(table[:, 0].tolist()))
    return columns


def _is_sparse_frame(X: Data) -> bool:
    return is_pandas_dataframe(X) and X.size > 0 and all(getattr(dtype, "fill_value", None) == 0 for dtype in X.dtypes)


def read_columns(X: Data) -> Columns | None:
    """X as numbers, or None if it cannot be read as a table."""
    if issparse(X):
        return Columns(csr_array(X), np.full(X.shape[1], "number"))
    if _is_sparse_frame(X):
        # Narwhals does not know pandas' sparse frames, and in full they may not fit in memory.
        return Columns(csr_array(X.sparse.to_coo()), np.full(X.shape[1], "number"), list(X.columns))
    try:
        frame = nw.from_native(X, eager_only=True, pass_through=True)
    except nw.exceptions.DuplicateError:  # pandas lets columns share a name
        frame = None
    columns = _read_frame(frame) if isinstance(frame, nw.DataFrame) else _read_table(X)
    return columns if columns is not None and columns.n_columns else None


def codes_of(values: Array) -> IntArray:
    """Each value's position among the sorted distinct values."""
    return np.unique(values, return_inverse=True)[1]
