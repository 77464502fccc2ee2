"""Cells become numbers, with a decimal point or a decimal comma. What could be read in two ways is refused."""

import math
import re
from collections.abc import Iterable

import numpy as np

from .. import _inputs
from .._utils._typing import Array
from ._cells import EMPTY, FILL_IT_IN, WORDS_FOR_MISSING, Cells, cells_of, stored_as
from ._sheet import Column, count_wanted

_MARK_NAMED = {"point": ".", "comma": ","}
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN = {mark: re.compile(rf"[-+−]?(\d+[{mark}]?\d*|[{mark}]\d+)([eE][-+−]?\d+)?") for mark in ".,"}
_GROUPED = {
    mark: re.compile(rf"[-+−]?[1-9]\d{{0,2}}([{other} '\u2019]\d{{3}})+([{mark}]\d*)?")
    for mark, other in _OTHER_MARK.items()
}


_AROUND_NUMBERS = re.compile(r"np\.float\d+|[\[\](),]")  # NumPy 2 writes np.float64(0.2) in a list
_MONTH, _WEEK = r"(0?[1-9]|1[0-2])", r"(0?[1-9]|[1-4]\d|5[0-3])"
_DOTTED_DATE = re.compile(rf"{_MONTH}[.,](19|20)\d\d?|(19|20)\d\d[.,]{_WEEK}|([0-2]?[1-9]|[1-3]0|31)\.(0[1-9]|1[0-2])")


_PADDED_MONTH = re.compile(r"0[1-9][.,]\d\d")  # no decimal starts so


def looks_like_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in (*_PLAIN.values(), *_GROUPED.values()))


def _shown_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark of the first number that can be read in only one way."""
    for text in texts:
        for mark, other in _OTHER_MARK.items():
            if mark in text and _PLAIN[mark].fullmatch(text) and not _GROUPED[other].fullmatch(text):
                return mark
    return None


def _mark_of(cells: Cells) -> str | None:
    """The decimal mark, from the column, or else the delimiter or the other columns of numbers. None if unclear."""
    sheet = cells.column.sheet
    if mark := _shown_mark(cells.texts):
        return mark
    if sheet.delimiter == ",":
        return "."
    others = sheet.cells[[place for place in sheet.cells if count_wanted([sheet.names[place]], sheet.of_numbers)]]
    nearby = {_shown_mark([cell.strip()]) for cell in others.head(200).to_numpy().flat if isinstance(cell, str)}
    if len(marks := nearby - {None}) == 1:
        return marks.pop()
    # 1.234 may mean 1234 in a file with semicolons, in one that uses both marks, or beside whole numbers such as 987.
    is_open = sheet.delimiter == ";" or marks or any(text.isdigit() for text in cells.texts)
    return None if is_open else "."


def _number(text: str, cells: Cells, mark: str | None, is_declared: bool) -> float:
    """Parse one cell with the decimal `mark`, or raise an error that names the cell.

    Thousands separators are accepted only if the mark `is_declared` with --decimal.
    """
    if _PLAIN[mark or "."].fullmatch(text) and (mark or "." not in text):
        return float(text.replace(",", ".").replace("−", "-"))
    if mark and is_declared and _GROUPED[mark].fullmatch(text):
        return float(re.sub(rf"[^\d{mark}-]", "", text.replace("−", "-")).replace(",", "."))
    if not text:
        raise cells.error(text, EMPTY)
    if not is_declared and any(pattern.fullmatch(text) for pattern in _GROUPED.values()):
        problem = "which may have a thousands separator. Name the decimal mark: --decimal point or --decimal comma."
    elif looks_like_number(text):
        problem = f"but the decimal mark is {mark!r}. Write all numbers with one mark, and check --decimal."
    elif text.casefold() in WORDS_FOR_MISSING:
        problem = f"a missing value. {FILL_IT_IN}"
    else:
        problem = "which is no number. Write a plain one, as in -1.5, without a unit or a percent sign."
    raise cells.error(text, f"holds {text!r}, {problem}")


def numbers_in(cells: Cells, decimal: str | None, words: dict[str, float] | None = None) -> Array:
    """The column as floats. `decimal` is 'point', 'comma' or None, and `words` gives numbers for lower-case words."""
    mark, words = _MARK_NAMED[decimal] if decimal else _mark_of(cells), words or {}

    def read(text: str) -> float:
        return words[text.casefold()] if text.casefold() in words else _number(text, cells, mark, decimal is not None)

    return cells.by_row([read(value) if isinstance(value, str) else value for value in cells.values], float)


def read_numbers(column: Column, decimal: str | None, words: dict[str, float] | None = None) -> Array:
    stored = stored_as(column, "biuf")
    return numbers_in(cells_of(column), decimal, words) if stored is None else stored


def read_vectors(column: Column, decimal: str | None) -> Array:
    """A column of numbers, or of lists of them: stored as such, or written as in '[0.2, 0.8]' or '[0.2 0.8]'."""
    if not (isinstance(first := column.cells.iloc[0], list | np.ndarray) or str(first).lstrip().startswith("[")):
        return read_numbers(column, decimal)
    vectors = np.empty(len(column.cells), dtype=object)
    for place, cell in enumerate(column.cells):
        try:
            vectors[place] = np.array(
                _AROUND_NUMBERS.sub(" ", cell).split() if isinstance(cell, str) else cell, dtype=float
            )
        except (TypeError, ValueError):
            vectors[place] = np.zeros(())
        if not vectors[place].ndim or vectors[place].shape != vectors[0].shape:
            raise column.error(
                place, "holds no list of numbers, or one of another length. Give each row one number for each class."
            )
    return vectors


def read_marks(column: Column, decimal: str | None, words: dict[str, float]) -> Array:
    """A column of marks as numbers, with those of the `words`, and NaN if missing."""
    return read_numbers(column, decimal, words | dict.fromkeys(WORDS_FOR_MISSING, math.nan))


def read_times(column: Column, decimal: str | None) -> Array:
    """A column of times, as numbers or as dates."""
    if (stored := stored_as(column, "iu")) is not None:
        return stored
    cells = cells_of(column)
    cells.refuse_empty()
    texts = list(map(str, cells.values))
    if all(map(_DOTTED_DATE.fullmatch, texts)) or any(map(_PADDED_MONTH.fullmatch, texts)):
        raise cells.error(
            cells.values[0],
            f"holds {cells.values[0]!r}, which looks like a date, and would be out of order as a decimal. Write ISO "
            "dates, as in 2021-10, or count the times in whole numbers.",
        )
    if all(looks_like_number(str(value)) for value in cells.values):
        return numbers_in(cells, decimal)
    times = _inputs.read_times(cells.by_row(cells.values, object))  # so that two files may write one date in two ways
    assert times is not None
    return times.by_row
