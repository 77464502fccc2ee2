"""Any X that is a table or a list of documents, seen as numbers. Models may take more; that goes unchecked."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse

from .._inputs._arrays import is_missing
from .._typing import Array, BoolArray, Data, FloatArray, IntArray

_BLOCK = 2**20


@dataclass(frozen=True, eq=False)
class Columns:
    values: Any  # an array or a sparse matrix; text is coded, and a gap is NaN
    is_text: BoolArray
    names: list[Any] | None = None
    long_text: BoolArray | None = None  # for one column of documents: the rows that are too long to repeat by chance

    @property
    def n_columns(self) -> int:
        return self.values.shape[1]

    def name(self, column: int) -> str:
        return repr(self.names[column]) if self.names else str(column)

    def blocks(self, columns: IntArray, rows: IntArray) -> Iterator[tuple[IntArray, FloatArray]]:
        step = max(1, _BLOCK // len(rows))
        for start in range(0, len(columns), step):
            some = columns[start : start + step]
            block = self.values[rows][:, some].toarray() if issparse(self.values) else self.values[np.ix_(rows, some)]
            yield some, block.astype(float, copy=False)


def _numbers(column: Array) -> tuple[FloatArray, bool]:
    if column.dtype.kind in "biuf":
        return column.astype(float), False
    if column.dtype.kind in "mM":
        return np.where(np.isnat(column), np.nan, column.astype(np.int64)), False
    items = [None if is_missing(item) else item for item in column.tolist()]
    if not any(isinstance(item, str) for item in items):
        try:
            return np.array(items, dtype=float), False
        except TypeError:
            pass
    codes: dict[Any, int] = {}
    return np.array([codes.setdefault(item, len(codes)) for item in items], dtype=float), True


def read_columns(X: Data) -> Columns | None:
    if issparse(X):
        return Columns(csr_array(X), np.zeros(X.shape[1], dtype=bool))
    names = list(X.columns) if hasattr(X, "columns") else None
    try:
        table = X
        if names is None or all(
            getattr(dtype, "kind", "O") in "biuf" and isinstance(dtype, np.dtype) for dtype in X.dtypes
        ):
            table = np.asarray(X, dtype=object) if isinstance(X, list | tuple) else np.asarray(X)
            table = table.reshape(len(table), -1)
            if table.dtype.kind in "biuf":
                return Columns(table, np.zeros(table.shape[1], dtype=bool), names) if table.size else None
        by_position = table.iloc if hasattr(table, "iloc") else table
        raw = [np.asarray(by_position[:, j]) for j in range(table.shape[1])]
        numbers, is_text = zip(*map(_numbers, raw), strict=True)
    except (TypeError, ValueError):
        return None
    long_text = np.array([len(str(text).split()) > 4 for text in raw[0]]) if is_text == (True,) else None
    return Columns(np.column_stack(numbers), np.array(is_text), names, long_text)
