"""A column as its distinct values and a code for each row, so that each value is parsed only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._inputs import plain
from .._utils._typing import Array, IntArray
from ._messages import CommandError
from ._sheet import Column, tidy

WORDS_FOR_MISSING = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", "-", "."}
FILL_IT_IN = "Fill it in. Delete the row only if it lacks the truth: dropping missing predictions flatters the model."
UNCOMPUTED = "\0formula"  # stands for a spreadsheet's formula that has no stored value
EMPTY = f"is empty. {FILL_IT_IN}"


@dataclass(frozen=True, eq=False)
class Cells:
    """A column's distinct `values`, and in `codes` each row's position among them."""

    column: Column
    codes: IntArray
    values: list[Any]  # text, numbers and booleans; an empty cell is ""

    @property
    def texts(self) -> list[str]:
        return [value for value in self.values if isinstance(value, str)]

    def error(self, value: Any, problem: str) -> CommandError:
        """An error that names the first cell that holds the value."""
        return self.column.error(int((self.codes == self.values.index(value)).argmax()), problem)

    def refuse_empty(self) -> None:
        if "" in self.values:
            raise self.error("", EMPTY)

    def by_row(self, values: Sequence[Any], dtype: Any = None) -> Array:
        """Expand `values`, one for each distinct value of the column, to one for each row."""
        return np.array(values, dtype=dtype)[self.codes]


def cells_of(column: Column) -> Cells:
    """Factorise a column, with the spaces in its text tidied, and with "" for a missing cell."""
    try:
        codes, distinct = column.cells.factorize()
    except TypeError as error:
        position = next(place for place, cell in enumerate(column.cells) if isinstance(cell, list | dict | np.ndarray))
        raise column.error(position, "holds several values in a cell. Give each a column of its own.") from error
    values = [tidy(value) if isinstance(value, str) else plain(value) for value in distinct.tolist()]
    if UNCOMPUTED in values:
        problem = "holds a formula without a stored value. Open the file in a spreadsheet, and save it again."
        raise Cells(column, codes, values).error(UNCOMPUTED, problem)
    if (codes < 0).any():
        codes, values = np.where(codes < 0, len(values), codes), [*values, ""]
    return Cells(column, codes, values)


def stored_as(column: Column, kinds: str) -> Array | None:
    """The column as an array, if it has no missing values and its dtype is of one of these NumPy `kinds`, or None."""
    if column.cells.dtype.kind not in kinds or column.cells.hasnans:
        return None
    return column.cells.to_numpy(getattr(column.cells.dtype, "numpy_dtype", None))
