"""IDs and labels get one type in all their columns and files, so that the text '1' pairs with a stored 1."""

import re
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._inputs._spelling import spelling
from .._utils._typing import Array, Label
from ._cells import FILL_IT_IN, WORDS_FOR_MISSING, Cells, cells_of, stored_as
from ._messages import CommandError
from ._numbers import looks_like_number, numbers_in
from ._sheet import Column, tidy

_INTEGER = re.compile(r"(0|-?[1-9][0-9]{0,17})")  # it can be written back as it was, and fits 64 bits
_INTEGER_AS_FLOAT = re.compile(rf"{_INTEGER.pattern}([.,]0)?")
_WHOLE = re.compile(r"(-?[0-9]{1,18})([.,]0+)?")
_PADDED = re.compile(r"0\d+")
_BOOLEANS = {"true": 1.0, "false": 0.0}
_FEW_CLASSES = 20
_CELLS_BY_TASK = {"classification": "labels", "regression": "numbers"}  # otherwise the cells must show it


def _all_stored_as(columns: Sequence[Column], kinds: str) -> list[Any] | None:
    """The columns as arrays, if all are complete and have a dtype of these NumPy `kinds`. Otherwise None."""
    stored = [stored_as(column, kinds) for column in columns]
    return None if any(values is None for values in stored) else stored


def _as_integers(cells: Cells, pattern: re.Pattern[str]) -> list[int] | None:
    """The pattern's first group in each distinct value. None if one does not match, or if two IDs would merge."""
    integers = []
    for value in cells.values:
        if not (match := pattern.fullmatch(str(value))):
            return None
        integers.append(int(match[1]))
    return integers if len(set(integers)) == len(set(map(str, cells.values))) else None


def _missing_among_numbers(cells: Cells) -> list[str]:
    """Words such as R's NA, if all the other values are numbers. Among names, it may be one."""
    words = [text for text in cells.texts if not looks_like_number(text)]
    return (
        words if all(word.casefold() in WORDS_FOR_MISSING for word in words) and len(words) < len(cells.values) else []
    )


def read_ids(columns: Sequence[Column]) -> list[Array]:
    """An array for each column of IDs: all of integers if every ID is one, and otherwise all of text."""
    if stored := _all_stored_as(columns, "i"):
        return stored
    files = list(map(cells_of, columns))
    for cells in files:
        cells.refuse_empty()
        for word in _missing_among_numbers(cells):
            raise cells.error(
                word, f"holds {word!r} among numbers, so its value is missing. Fill it in, or delete the row."
            )
    has_numbers = any(not cells.texts for cells in files)  # a file that stores its IDs so has lost their leading zeros
    integers = [_as_integers(cells, _WHOLE if has_numbers else _INTEGER) for cells in files]
    # pandas writes 7.0 once the column has held a missing value.
    if not has_numbers and any(integers) and None in integers:
        integers = [_as_integers(cells, _INTEGER_AS_FLOAT) for cells in files]
    if None in integers:
        return [cells.by_row(list(map(str, cells.values)), object) for cells in files]
    return [cells.by_row(values or []) for cells, values in zip(files, integers, strict=True)]


def spelled_like(ids: Array, saved: Array) -> Array:
    """Convert `ids` to the type of the `saved` IDs, if one set is numbers and the other the same numbers as text.

    Otherwise `ids` is returned as it is.
    """
    if (ids.dtype.kind == "O") == (saved.dtype.kind in "OU"):
        return ids
    by_spelling = {spelling(str(label)): label for label in set(ids.tolist())}
    theirs = {spelling(str(label)): label for label in saved.tolist()}
    if by_spelling.keys() != theirs.keys() or len(by_spelling) != len(set(ids.tolist())) or len(theirs) != len(saved):
        return ids
    renamed = {label: theirs[key] for key, label in by_spelling.items()}
    return np.array([renamed[label] for label in ids.tolist()], dtype=saved.dtype)


def read_subgroups(column: Column) -> Array:
    """A column of --by as integers or text. An empty cell becomes None, and such rows form their own subgroup."""
    cells = cells_of(column)
    missing = ["", *_missing_among_numbers(cells)]
    is_numbered = all(_INTEGER.fullmatch(str(value)) for value in cells.values if value not in missing)
    convert = int if is_numbered else str
    return cells.by_row([None if value in missing else convert(value) for value in cells.values], object)


def _are_numbers(all_cells: Sequence[Cells], options: Namespace) -> bool:
    """Whether the truth and the predictions should be parsed as numbers, rather than kept as labels of text."""
    declared = _CELLS_BY_TASK.get(options.task)
    if declared == "numbers" or options.y_quantiles:
        return True
    texts = {text for cells in all_cells for text in cells.texts if text.casefold() not in _BOOLEANS}
    words = {text for text in texts if not looks_like_number(text)}
    numbers = {str(value) for cells in all_cells for value in cells.values} - words
    if words & set(options.labels or ()):
        return False
    if words and all(word.casefold() in WORDS_FOR_MISSING for word in words):
        return bool(numbers)  # reading them as numbers will point out the missing one
    if words:  # a few words among many fractions are typing errors, which parsing will point out
        n_fractions = sum(not _WHOLE.fullmatch(number) for number in numbers)
        return declared != "labels" and n_fractions > max(_FEW_CLASSES, 2 * len(words))
    if declared == "labels" and not all(map(_WHOLE.fullmatch, texts)):
        return False  # codes such as 250.1 and 250.10
    return not any(map(_PADDED.fullmatch, texts)) or any(not cells.texts for cells in all_cells)


def read_labels(columns: Sequence[Column], options: Namespace) -> list[Array]:
    """An array for each column of truth or predictions, all read alike: as booleans, numbers or text."""
    if stored := _all_stored_as(columns, "b") or _all_stored_as(columns, "iuf"):
        return stored
    all_cells = list(map(cells_of, columns))
    for cells in all_cells:
        cells.refuse_empty()
    if not _are_numbers(all_cells, options):
        for cells in all_cells:
            if "NA" in cells.values and not options.labels:
                raise cells.error("NA", f"holds 'NA'. {FILL_IT_IN} If it is a class, list the classes with --labels.")
        return [cells.by_row(list(map(str, cells.values)), object) for cells in all_cells]
    try:
        numbers = [numbers_in(cells, options.decimal, _BOOLEANS) for cells in all_cells]
    except CommandError as error:
        if _CELLS_BY_TASK.get(options.task) == "numbers":
            raise
        raise CommandError(f"{error} If it is a class, list the classes with --labels.") from error
    if all(str(value).casefold() in _BOOLEANS for cells in all_cells for value in cells.values):
        return [values.astype(bool) for values in numbers]
    are_whole = all((np.abs(values) < 2**53).all() and not (values % 1).any() for values in numbers)
    return [values.astype(np.int64) for values in numbers] if are_whole else numbers


def typed_label(text: str, truth: Array) -> Label:
    """A label from the command line, in the type of the truth. One that fits none is left for the library to refuse."""
    text = tidy(text)
    if truth.dtype.kind == "O":
        labels = set(truth.tolist())
        alike = [label for label in labels if spelling(label) == spelling(text)]
        return alike[0] if text not in labels and len(alike) == 1 else text
    try:
        number = float(spelling(text))
    except ValueError:
        return text
    if truth.dtype.kind == "b" and number in (0, 1):
        return bool(number)
    return int(number) if number.is_integer() else number
