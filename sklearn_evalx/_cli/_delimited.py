"""CSV and TSV. The delimiter is the one under which a line holds the columns that the user named."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, pairwise
from typing import Any

from .._utils._optional import require
from ._layout import ROWS_SEARCHED, best_header, sheet_below
from ._messages import CommandError
from ._sheet import Sheet

_DELIMITERS = ",;\t| "
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t ]*\n', re.IGNORECASE)
_LONGEST_CELL = 2**31 - 1  # a language model's answer can exceed the csv module's own limit


def _records(text: str, delimiter: str, quoting: Any = csv.QUOTE_MINIMAL) -> Iterator[tuple[int, list[str]]]:
    """Yield (line number, cells) for each record. The line is its first, since a quoted cell may span several."""
    reader, start = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, quoting=quoting), 1
    for cells in reader:
        yield start, cells
        start = reader.line_num + 1


def _delimiter_and_header(text: str, wanted: Collection[str]) -> tuple[str, int]:
    """The delimiter, and the header's position among the records. A first line such as 'sep=;' sets the delimiter."""
    declared = _DECLARED_DELIMITER.match(text)
    headers = {
        delimiter: best_header([cells for _, cells in islice(_records(text, delimiter), ROWS_SEARCHED)], wanted)
        for delimiter in (declared[1] if declared else _DELIMITERS)
    }

    def preference(delimiter: str) -> tuple[int, bool, int]:
        (n_wanted, n_cells), position = headers[delimiter]
        # Decimal commas can split the data into more cells than the true delimiter does, so an earlier header wins.
        return n_wanted, n_cells > 1 and delimiter != " ", -position - (delimiter == " ") * ROWS_SEARCHED

    delimiter = max(headers, key=preference)
    return delimiter, headers[delimiter][1]


def _quoting(path: str, text: str, delimiter: str, header: int, starts: list[int]) -> Any:
    """No quoting if a quote seems to span lines of which each is a whole row: it is then part of a cell's text."""
    lines = text.rstrip("\n").split("\n")
    spans = [lines[a - 1 : b - 1] for a, b in pairwise([*starts, len(lines) + 1]) if b - a > 1 and a > starts[header]]
    n_delimiters = lines[starts[header] - 1].count(delimiter)
    swallowed = [
        span for span in spans if n_delimiters and all(line.count(delimiter) >= n_delimiters for line in span if line)
    ]
    if not swallowed or delimiter == " ":
        return csv.QUOTE_MINIMAL
    if all(line.count(delimiter) == n_delimiters for line in lines[starts[header] :] if line):
        return csv.QUOTE_NONE
    try:
        list(csv.reader(io.StringIO("\n".join(swallowed[0])), delimiter=delimiter, strict=True))
    except csv.Error:
        line = lines.index(swallowed[0][0]) + 1
        raise CommandError(
            f"{path}, line {line}: a quote is opened, and takes in the rows below. Close it, or double it."
        ) from None
    return csv.QUOTE_MINIMAL


def _has_row_names(path: str, text: str, delimiter: str, header: int) -> bool:
    """Whether each row starts with a name that has no heading, as R's write.table gives."""
    names, *rows = (cells for _, cells in islice(_records(text, delimiter), header, header + ROWS_SEARCHED) if cells)
    is_quoted = re.search(r'\n"', text[:100_000])  # with commas, the extra cell may be the end of a decimal
    is_trailing = not any(cells[-1] for cells in rows) and not re.search(r'""\r?\n', text[:100_000])
    may_be_names = all(len(cells) == len(names) + 1 for cells in rows) and len({row[0] for row in rows}) == len(rows)
    if may_be_names and is_trailing and '\n"1"' in text[:100_000]:
        raise CommandError(
            f"{path} has a cell more in each row than in the header, and the last is empty. The first may be R's row "
            "names, or the lines may end in a delimiter. Give the header a name for each cell."
        )
    return bool(may_be_names and not is_trailing and (delimiter != "," or is_quoted))


def _lines_and_width(
    path: str, records: Iterable[tuple[int, list[str]]], delimiter: str, header: int
) -> tuple[list[int], int]:
    """The line on which each record starts, and the most cells in any. It refuses values beyond the header's width."""
    lines: list[int] = []
    width = n_names = n_filled = 0
    for place, (line, cells) in enumerate(records):
        if place == header:
            n_names, n_filled = len(cells), len(cells) - (cells[-1:] == [""])
        elif place > header and len(cells) > n_names and "".join(cells[n_names:]).strip():
            raise CommandError(
                f"{path}, line {line}: there are {len(cells)} cells, and the header has {n_names}. "
                f"Name every column, and put quotes around a number or text that holds {delimiter!r}."
            )
        elif place > header and delimiter == " " and any(cells) and len(cells) < n_filled:
            raise CommandError(
                f"{path}, line {line}: there are {len(cells)} cells, and the header has {n_names}. Between spaces, "
                "an empty cell cannot be seen. Write NA in it, or save the file with commas."
            )
        lines.append(line)
        width = max(width, len(cells))
    return lines, width


def read_delimited(path: str, text: str, wanted: Collection[str]) -> Sheet:
    """Read delimited `text` as a table of strings. `wanted` are the column names that show where the header is."""
    pandas = require("pandas", "Reading a table")
    csv.field_size_limit(_LONGEST_CELL)
    delimiter, header = _delimiter_and_header(text, wanted)
    if delimiter == " ":  # NumPy's savetxt marks the header as a comment, and R's write.table escapes quotes
        text = re.sub(rf"\A((?:.*\n){{{header}}})# ", r"\1", text)
        text = text.replace('\\"', '""') if '\n"1" ' in text and not re.search(r'\\"$', text, re.MULTILINE) else text
    if _has_row_names(path, text, delimiter, header):
        text = re.sub(rf"\A((?:.*\n){{{header}}})", lambda above: f'{above[0]}""{delimiter}', text)
    quoting = (
        _quoting(path, text, delimiter, header, [line for line, _ in _records(text, delimiter)])
        if '"' in text
        else csv.QUOTE_MINIMAL
    )
    lines, width = _lines_and_width(path, _records(text, delimiter, quoting), delimiter, header)
    try:
        grid = pandas.read_csv(
            io.StringIO(text),
            sep=delimiter,
            names=range(width),
            dtype=object,
            na_filter=False,  # 'NA' may be a label, and '007' an ID
            skip_blank_lines=False,
            skipinitialspace=True,
            quoting=quoting,
        )
    except pandas.errors.ParserError as error:
        raise CommandError(f"{path}, line {lines[-1]}: a quote is opened and never closed. Close it.") from error
    if quoting == csv.QUOTE_NONE:
        grid = grid.replace(r'^"(.*)"$', r"\1", regex=True)
    return sheet_below(path, grid.set_axis(lines), header, "line", delimiter)
