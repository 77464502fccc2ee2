"""A file's table before its cells are parsed, and its columns by name."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from .._inputs import suggestion
from .._utils._text import listing
from ..exceptions import _warn
from ._messages import CommandError, option

_FOR_THE_INDEX = ("", "index", "unnamed: 0")  # names for a first column that has none


def tidy(text: str) -> str:
    """The text with its whitespace trimmed and collapsed, zero-width spaces removed, and accents normalised (NFC)."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\ufeff", "").replace("\u200b", "")
    return " ".join(text.split())


def folded(name: Any) -> str:
    """The form in which names are compared: tidied, and without case."""
    return tidy(str(name)).casefold()


def count_wanted(names: Iterable[Any], wanted: Collection[str]) -> int:
    """How many of the `wanted` names are among `names`, ignoring case and stray spaces."""
    return len(set(map(folded, names)) & set(map(folded, wanted)))


@dataclass(frozen=True, eq=False)
class Sheet:
    path: str
    names: list[str]
    cells: Any  # a data frame whose columns are places in `names`, and whose index numbers the file's lines
    unit: str = "line"  # what the index counts
    delimiter: str = ""
    n_empty_rows: int = 0  # that were skipped between the table's rows
    is_laid_out: bool = False  # by a person, perhaps, who may have added totals
    of_numbers: Collection[str] = ()  # the names that options give for columns of numbers

    def has(self, name: str) -> bool:
        return count_wanted(self.names, [name]) > 0

    def find(self, name: str, argument: str) -> str:
        """The column's name as the file spells it, ignoring case and stray spaces. Errors name `argument`'s option."""
        alike = [heading for heading in self.names if heading and folded(heading) == folded(name)]
        if not alike and folded(name) in _FOR_THE_INDEX and "" in self.names:
            return ""
        if not alike:
            known = [heading for heading in self.names if heading]
            raise CommandError(
                f"{option(argument)} {name!r} is not a column of {self.path}. Its columns are "
                f"{listing(known, most=100)}.{suggestion(name, known)}"
            )
        copies = [self.cells[place] for place, heading in enumerate(self.names) if heading in alike]
        if all(copy.equals(copies[0]) for copy in copies):
            return alike[0]
        if alike.count(tidy(name)) != 1:
            raise CommandError(
                f"{option(argument)} {name!r} fits several columns of {self.path}: {listing(alike)}. "
                "Give them names that differ by more than case or spaces."
            )
        _warn(f"The columns {listing(alike)} of {self.path} differ only in case. {tidy(name)!r} is read.")
        return tidy(name)

    def column(self, name: str) -> "Column":
        return Column(self, name, self.cells[self.names.index(name)])


@dataclass(frozen=True, eq=False)
class Column:
    sheet: Sheet
    name: str
    cells: Any  # a pandas Series

    def error(self, position: int, problem: str) -> CommandError:
        """An error that names the file, line and column of the cell at `position`, followed by `problem`."""
        place = f"{self.sheet.path}, {self.sheet.unit} {self.cells.index[position]}"
        return CommandError(f"{place}: the column {self.name!r} {problem}")
