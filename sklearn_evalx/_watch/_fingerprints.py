"""Know a table's rows and columns by their values, whatever holds them: an array, a frame or a sparse matrix."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals.dependencies import is_pandas_dataframe
from scipy.sparse import csr_array, issparse

from .._inputs import column_names
from .._utils._compat import safe_indexing
from .._utils._typing import Array, BoolArray, Data, IntArray

_BLOCK_CELLS, _BLOCK_OF_A_FRAME = 2**14, 2**20  # an array's stay in the cache, and a frame is slow to cut
_ROWS_OF_A_COLUMN = 20_000  # a column is known by its first rows
_ROWS_OF_AN_ORDER = 64
_COINCIDENCE = 0.01


@cache
def _is_array_type(kind: type) -> bool:
    libraries = {base.__module__.partition(".")[0] for base in kind.__mro__}
    is_known = bool(libraries & {"numpy", "scipy", "pandas", "polars", "pyarrow"})
    return is_known and hasattr(kind, "__len__") and hasattr(kind, "shape")


def is_array(value: Any) -> bool:
    """Whether it is an array, a sparse matrix, a series or a frame. Nothing else is asked for any attribute."""
    return _is_array_type(type(value))  # type: ignore[arg-type]


def shape_of(value: Any) -> tuple[int, int] | None:
    """The rows and columns of a table, where a list of documents has one column. None for anything else."""
    shape: Any = np.shape(value) if is_array(value) else (len(value),) if isinstance(value, list | tuple) else ()
    if not shape or not all(shape):
        return None
    if len(shape) > 1:
        return shape[0], math.prod(shape[1:])
    if isinstance(first := next(iter(value)), str | dict):
        return shape[0], 1
    is_row = isinstance(first, list | tuple) or (isinstance(first, np.ndarray) and first.ndim == 1)
    return (shape[0], len(first)) if is_row and len(first) and (first[0] is None or np.isscalar(first[0])) else None


def vector_of(values: Any, n_rows: int) -> Array | None:
    """A copy of what has one entry for each of so many rows, such as their labels. None for anything else."""
    if not (isinstance(values, list | tuple) or is_array(values)) or issparse(values):
        return None
    if (np.shape(values)[:1] if is_array(values) else (len(values),)) != (n_rows,):
        return None
    array = np.array(values)
    return array[:, 0] if array.shape[1:] == (1,) else array


def is_flat(value: Any) -> bool:
    return (
        len(np.shape(value)) == 1
        if is_array(value)
        else isinstance(value, list) and np.isscalar(next(iter(value), None))
    )


def _cell_bits(value: Any) -> int:
    with suppress(TypeError, ValueError):
        return int(np.float32(float(value) + 0.0).view(np.uint32))
    return hash(str(value)) & 0xFFFFFFFF


def bits_of(block: Data) -> Array:
    """32 bits for each cell. Numbers are read in single precision, to which models often convert them."""
    if is_pandas_dataframe(block) and all(dtype.kind in "biuf" for dtype in set(block.dtypes)):
        block = block.to_numpy(dtype=np.float32, na_value=np.nan)
    elif hasattr(block, "columns"):
        return np.column_stack([bits_of(column.to_numpy()) for column in nw.from_native(block).iter_columns()])
    elif isinstance(block, list | tuple) and isinstance(block[0], str):
        block = np.array(block, dtype=object)  # a fixed width would be that of the longest document
    values = np.asarray(block).reshape(len(block), -1)
    if values.dtype.kind in "biufmM":
        return (values.astype(np.float32, copy=False) + np.float32(0)).view(np.uint32)  # adding 0 turns -0 into 0
    cells = (hash(cell) & 0xFFFFFFFF if type(cell) is str else _cell_bits(cell) for cell in values.ravel().tolist())
    return np.fromiter(cells, np.uint32, values.size).reshape(values.shape)


def orders_of(X: Data, rows: IntArray) -> list[bytes]:
    """For each column, the order of its values in the first of these rows, which survives a rescaling."""
    values = bits_of(safe_indexing(X, rows[:_ROWS_OF_AN_ORDER])).view(np.float32)
    return list(map(bytes, np.argsort(values.T, kind="stable").astype(np.uint8)))


@lru_cache(maxsize=16)
def _multipliers(size: int) -> Array:
    return np.random.default_rng(0).integers(2**64, size=size, dtype=np.uint64) | np.uint64(1)


@dataclass(frozen=True, eq=False)
class Fingerprint:
    rows: Array  # a hash of each row's values
    columns: Array  # and of each column's, in the order of the rows
    names: list[Any]
    is_sparse: bool
    is_flat: bool
    order: bytes  # the ranks in a corner of the table, which survive a rescaling; empty if they are mostly ties

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    @cached_property
    def digest(self) -> int:
        return hash((self.shape, self.rows.tobytes()))

    @cached_property
    def index(self) -> "RowIndex":
        return RowIndex(self.rows)

    def of_rows(self, rows: IntArray, X: Data) -> "Fingerprint":
        """The fingerprint of `X`, which holds these rows of the table. Only its first rows need be read."""
        top = X if len(rows) <= _ROWS_OF_A_COLUMN else safe_indexing(X, np.arange(_ROWS_OF_A_COLUMN))
        return replace(fingerprint(top), rows=self.rows[rows])

    def columns_in(self, wider: "Fingerprint") -> IntArray | None:
        """The position of each column in another table of the same rows. None if one is not there."""
        places = dict(zip(wider.columns.tolist(), range(len(wider.columns)), strict=True))
        named = {name: place for place, name in enumerate(wider.names)}
        found = [places.get(column, -1) for column in self.columns.tolist()]
        by_name = [named.get(name, -1) for name in self.names]
        if by_name and -1 not in by_name and (wider.columns[by_name] == self.columns).all():
            return np.array(by_name)
        return None if -1 in found else np.array(found)


def fingerprint(X: Data) -> Fingerprint:
    n_rows, n_columns = shape_of(X) or (0, 0)
    across, down = _multipliers(n_columns), _multipliers(_ROWS_OF_A_COLUMN)
    rows, columns = np.zeros(n_rows, dtype=np.uint64), np.zeros(n_columns, dtype=np.uint64)
    if issparse(X):
        matrix = csr_array(X)
        bits = (matrix.data.astype(np.float32) + np.float32(0)).view(np.uint32).astype(np.uint64)
        table = csr_array((bits, matrix.indices, matrix.indptr), shape=matrix.shape)
        top = table[:_ROWS_OF_A_COLUMN]
        return Fingerprint(table @ across, top.T @ down[: top.shape[0]], [], True, False, b"")
    by_position: Any = getattr(X, "iloc", X)
    n_cells = _BLOCK_OF_A_FRAME if hasattr(X, "columns") else _BLOCK_CELLS
    step, order = max(n_cells // n_columns, _ROWS_OF_AN_ORDER), b""
    for start in range(0, n_rows, step):
        bits = bits_of(X if n_rows <= step else by_position[start : start + step])
        rows[start : start + step] = np.einsum("ij,j->i", bits, across, dtype=np.uint64)
        if len(weights := down[start : start + len(bits)]):
            columns += np.einsum("i,ij->j", weights, bits[: len(weights)], dtype=np.uint64)
        corner = bits[:_ROWS_OF_AN_ORDER, :: 1 + n_columns // _ROWS_OF_AN_ORDER]
        if not start and len(np.unique(corner)) > 16:
            order = np.argsort(corner.view(np.float32), axis=0, kind="stable").astype(np.uint8).tobytes()
    return Fingerprint(rows, columns, column_names(X), False, is_flat(X), order)


class RowIndex:
    """Finds rows by their hashes. In discrete data, new rows equal old ones by chance, so a match may prove nothing."""

    def __init__(self, keys: Array) -> None:
        self.keys, self.first, self.counts = np.unique(keys, return_index=True, return_counts=True)
        self.chance = 1 - np.count_nonzero(self.counts == 1) / len(keys)  # that a new row equals one of these

    def places(self, keys: Array) -> tuple[IntArray, BoolArray]:
        """Each key's place among the different keys, and whether it is there."""
        order = np.argsort(keys)  # sorted keys are found several times faster
        places = np.empty(len(keys), dtype=np.intp)
        places[order] = np.minimum(self.keys.searchsorted(keys[order]), len(self.keys) - 1)
        return places, self.keys[places] == keys

    def find(self, keys: Array) -> tuple[IntArray, BoolArray] | None:
        """The rows' positions, and whether each is the only one with its values. None unless all are surely here."""
        if not self.places(keys[:8])[1].all():
            return None
        places, is_there = self.places(keys)
        if not is_there.all() or self.chance ** len(keys) > _COINCIDENCE:
            return None
        return self.first[places], self.counts[places] == 1
