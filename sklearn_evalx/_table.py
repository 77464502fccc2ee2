"""The Table: tidy values, and how they print."""

import csv
import html
import io
import json
import math
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from ._inputs import check_count
from ._utils import _text
from ._utils._files import PathLike, replacing
from ._utils._optional import require
from ._utils._typing import Array

_MOST_PRINTED = 60
# In the article class: the characters that fit across at each size of type, and the lines that fit down a page.
_LATEX_SIZES, _LATEX_LINES = (("", 66), (r"\footnotesize", 84), (r"\scriptsize", 92)), 38
_Path = PathLike | None


@dataclass(frozen=True)
class Value:
    """A cell of a layout: a number, perhaps with its interval. It is rounded only when it is shown."""

    value: float
    low: float = math.nan
    high: float = math.nan
    after: str = ""
    footnotes: tuple[str, ...] = ()  # the table numbers them
    instead: str = ""  # words that stand in for the number

    def text(self, digits: int | None) -> str:
        return (self.instead or _text.with_interval(self.value, self.low, self.high, digits)) + self.after


class PValue(Value):
    """A cell that is printed as a p-value."""

    def text(self, digits: int | None) -> str:
        return _text.pvalue(self.value, digits)


class Advice(str):
    """A note for the analyst alone, which the HTML report leaves out.

    The report's readers cannot act on it, or its section on methods already says the same.
    """


class ByColumn(Sequence[dict[str, Any]]):
    """Records that are kept as arrays, and made only when they are read. There may be millions."""

    def __init__(self, columns: Mapping[str, Array]) -> None:
        self.columns = columns

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __iter__(self) -> Iterator[dict[str, Any]]:
        rows = zip(*(column.tolist() for column in self.columns.values()), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return list(ByColumn({name: column[index] for name, column in self.columns.items()}))
        return {name: column[[index]].tolist()[0] for name, column in self.columns.items()}

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def cell_text(value: Any, digits: int | None, footnotes: Mapping[str, int]) -> str:
    """A cell as text, with its footnotes' numbers. `footnotes` maps each footnote's text to its number."""
    if isinstance(value, Value):
        marks = sorted(footnotes[note] for note in value.footnotes if note in footnotes)
        return value.text(digits) + (f" ({', '.join(map(str, marks))})" if marks else "")
    if isinstance(value, float):
        return _text.number(value, digits)
    return "" if value is None else str(value)


def _as_json(value: Any) -> Any:
    """The value in types that strict JSON has. NaN and infinities become None."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, date):
        return value.isoformat()
    return value if value is None or isinstance(value, str | int) else str(value)


def _read_digits(digits: Any) -> int | None:
    return None if digits is None else check_count(digits, "digits", 0, 17)


def _written(text: str, path: _Path) -> str:
    """Return the text, after writing it to `path` if there is one."""
    if path is not None:
        with replacing(path) as file:
            file.write(text.encode())
    return text


def _latex_tables(grid: list[list[str]], caption: str, notes: Sequence[str]) -> str:
    """The grid as LaTeX tables that each fit on a page: a wide one gets smaller type and wrapped cells."""
    widths = [max(map(len, column)) + 2 for column in zip(*grid, strict=True)]
    size, room = next((pair for pair in _LATEX_SIZES if sum(widths) <= pair[1]), _LATEX_SIZES[-1])
    columns, heights = "l" * len(widths), [1] * len(grid)
    if sum(widths) > room:
        shares = [math.sqrt(width) / sum(map(math.sqrt, widths)) for width in widths]
        columns = "".join(rf"p{{\dimexpr {share - 0.001:.3f}\linewidth-2\tabcolsep}}" for share in shares)
        heights = [
            max(math.ceil(1.3 * len(c) / (s * room)) or 1 for c, s in zip(row, shares, strict=True)) for row in grid
        ]
    cells = [list(map(_text.latex, row)) for row in grid]
    if sum(widths) > room:  # a long name may then break after an underscore or a bracket
        cells = [
            [r"\raggedright\hspace{0pt}" + re.sub(r"\\_|\{\]\}", r"\g<0>\\allowbreak{}", cell) for cell in row]
            for row in cells
        ]
    header, *rows = (" & ".join(row) + (r" \tabularnewline" if sum(widths) > room else r" \\") for row in cells)
    lines_free = max(_LATEX_LINES - heights[0] - sum(len(note) // 80 + 1 for note in notes), 10)
    pages = groupby(zip(accumulate(heights[1:]), rows, strict=True), lambda pair: (pair[0] - 1) // lines_free)
    parts = [[row for _, row in page] for _, page in pages] or [[]]
    lines = []
    for place, part in enumerate(parts):
        title = [r"\par Continued.\par"] if place else [rf"\caption{{{_text.latex(caption)}}}"] * bool(caption)
        lines += [
            r"\begin{table}",
            r"\centering",
            *title,
            *([rf"{size}\setlength{{\tabcolsep}}{{3pt}}"] if size else []),
        ]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *part, r"\hline", r"\end{tabular}"]
        lines += [*(rf"\par{{\footnotesize {_text.latex(note)}}}" for note in notes), r"\end{table}"]
        lines += [r"\clearpage"] * (len(parts) > 1)  # LaTeX holds only a few tables that wait for a page
    return "\n".join(lines) + "\n"


class Table:
    """A result that prints well in a terminal and a notebook.

    Tables come from the package's functions; you do not build them. ``print``, :meth:`to_markdown` and
    :meth:`to_latex` give the layout for readers, with its caption and notes. :meth:`to_pandas`, :meth:`to_csv`,
    :meth:`to_json` and :meth:`to_dicts` give one record a row at full precision. ``table["column"]`` is a list of
    values.

    Examples
    --------
    >>> from sklearn_evalx import Evaluation
    >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary(["accuracy", "specificity"])
    >>> table["estimate"]
    [0.75, 0.5]
    """

    def __init__(
        self,
        _records: Sequence[dict[str, Any]],
        *,
        _caption: str = "",
        _notes: Sequence[str] = (),
        _layout: Sequence[Sequence[Any]] | None = None,
        _explanation: Any = None,
        _columns: Sequence[str] = (),
    ) -> None:
        self._records = _records if isinstance(_records, ByColumn) else list(_records)
        self._columns = list(_columns)  # for a table that may have no records
        self._caption = _caption
        self._layout = _layout
        self._explanation = _explanation
        cells = (cell for row in _layout or () for cell in row if isinstance(cell, Value))
        footnotes = dict.fromkeys(note for cell in cells for note in cell.footnotes)
        self._footnotes = {note: number for number, note in enumerate(footnotes, 1)}
        self._general_notes = tuple(_notes)
        self._notes = (*(f"({number}) {note}" for note, number in self._footnotes.items()), *_notes)

    @property
    def columns(self) -> list[str]:
        """The names of the records' fields."""
        if self._records:
            return list(self._records[0])
        return self._columns or (list(self._layout[0]) if self._layout else [])

    def __len__(self) -> int:
        return len(self._records)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return iter(self.to_dicts())

    def __getitem__(self, column: str) -> list[Any]:
        if column not in self.columns:
            raise KeyError(f"The table has no column {column!r}. It has {_text.listing(self.columns, most=30)}.")
        if isinstance(self._records, ByColumn):
            return self._records.columns[column].tolist()
        return [record[column] for record in self._records]

    def _grid(self, most: int | None = None, digits: int | None = None) -> list[list[str]]:
        """The header and the rows, as text. Rows beyond `most` are replaced by one that counts them."""
        header, *rows = self._layout or [self.columns, *(list(record.values()) for record in self._records[:most])]
        n_rows = len(rows) if self._layout else len(self)
        footnotes = self._footnotes
        grid = [[cell_text(value, digits, footnotes) for value in row] for row in [header, *rows[:most]]]
        if most is not None and n_rows > most:
            grid.append([f"... {n_rows - most:,} more"] + [""] * (len(grid[0]) - 1))
        return grid

    def _printed(self) -> list[list[str]]:
        # A layout was made to be read whole; plain records can run to millions.
        return self._grid(None if self._layout else _MOST_PRINTED)

    def __repr__(self) -> str:
        grid = [[_text.one_line(cell) for cell in row] for row in self._printed()]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        grid.insert(1, ["-" * width for width in widths])
        body = "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in grid)
        notes = "\n".join(textwrap.fill(_text.one_line(note), 100, subsequent_indent="  ") for note in self._notes)
        return "\n\n".join(filter(None, [textwrap.fill(_text.one_line(self._caption), 100), body, notes]))

    def _repr_html_(self) -> str:
        def row(cells: list[str], tag: str) -> str:
            return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>"

        header, *rows = self._printed()
        notes = "".join(f"<p><small>{html.escape(note)}</small></p>" for note in self._notes)
        # The two classes stop notebooks from reading dollar signs in names as mathematics.
        return (
            f'<div class="evalx-table tex2jax_ignore mathjax_ignore"><p>{html.escape(self._caption)}</p>'
            f'<div style="overflow-x:auto"><table><thead>{row(header, "th")}</thead>'
            f"<tbody>{''.join(row(cells, 'td') for cells in rows)}</tbody></table></div>{notes}</div>"
        )

    def explain(self) -> str:
        """Say how the table's numbers were made, and whom to cite.

        Returns
        -------
        str
            A few sentences on the methods that ran, and then their references.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 1, 1, 1], y_pred=[0, 1, 1, 0]).summary("accuracy")
        >>> "Wilson's score interval" in table.explain()
        True
        """
        return str(self._explanation or "The table lists stored values. No statistical method was used.")

    def to_dicts(self) -> list[dict[str, Any]]:
        """Give the records as plain Python values.

        Returns
        -------
        list of dict
            One dictionary for each record, by column.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary("accuracy")
        >>> table.to_dicts()[0]["estimate"]
        0.75
        """
        return [dict(record) for record in self._records]

    def to_pandas(self) -> Any:
        """Give the records as a data frame.

        Returns
        -------
        pandas.DataFrame
            The caption and the notes are in its ``attrs``.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary("accuracy")
        >>> table.to_pandas()["estimate"].tolist()
        [0.75]
        """
        frame = require("pandas", "Table.to_pandas").DataFrame(list(self._records), columns=self.columns)
        frame.attrs.update(caption=self._caption, notes=list(self._notes))
        return frame

    def to_csv(self, path: _Path = None) -> str:
        """Give the records as CSV, at full precision.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to.

        Returns
        -------
        str
            The CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary("accuracy")
        >>> table.to_csv().splitlines()[1][:19]
        'accuracy,model,0.75'
        """
        buffer = io.StringIO()
        rows = [self.columns, *(list(record.values()) for record in self._records)]
        csv.writer(buffer).writerows([_text.spreadsheet(v) if isinstance(v, str) else v for v in row] for row in rows)
        return _written(buffer.getvalue(), path)

    def to_json(self, path: _Path = None) -> str:
        """Give the records as strict JSON, at full precision.

        Parameters
        ----------
        path : str or path, optional
            A file to write the text to.

        Returns
        -------
        str
            A list with an object for each record. A number that is NaN or infinite is ``null``, and a date is ISO text.

        Examples
        --------
        >>> import json
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 1, 1, 1], y_pred=[0, 1, 1, 0]).summary("accuracy")
        >>> json.loads(table.to_json())[0]["estimate"]
        0.75
        """
        return _written(json.dumps(_as_json(list(self._records)), allow_nan=False, indent=1) + "\n", path)

    def to_markdown(self, path: _Path = None, *, digits: int | None = None) -> str:
        """Give the table as Markdown, with its caption and notes.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to.
        digits : int, optional
            The decimals of every number. By default, three, or more where a small number needs them.

        Returns
        -------
        str
            The Markdown.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary("accuracy")
        >>> "| accuracy | 0.75 [" in table.to_markdown(digits=2)
        True
        """
        grid = [[_text.markdown(cell) for cell in row] for row in self._grid(digits=_read_digits(digits))]
        grid.insert(1, ["---"] * len(grid[0]))
        body = "\n".join("| " + " | ".join(row) + " |" for row in grid)
        parts = [_text.markdown(self._caption), body, *map(_text.markdown, self._notes)]
        return _written("\n\n".join(filter(None, parts)) + "\n", path)

    def to_latex(self, path: _Path = None, *, digits: int | None = None) -> str:
        """Give the table as a LaTeX ``table`` that needs no package.

        Parameters
        ----------
        path : str or path, optional
            A file to write it to.
        digits : int, optional
            The decimals of every number. By default, three, or more where a small number needs them.

        Returns
        -------
        str
            The LaTeX.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> table = Evaluation.from_predictions([0, 0, 1, 1], y_pred=[0, 1, 1, 1]).summary("accuracy")
        >>> "accuracy & 0.75" in table.to_latex(digits=2)
        True
        """
        grid = self._grid(digits=_read_digits(digits))
        return _written(_latex_tables(grid, self._caption, self._notes), path)
