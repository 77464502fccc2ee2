"""Find the table in a grid that a person laid out, with a title, empty rows or totals."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from .._utils._typing import Array
from ._messages import CommandError
from ._sheet import Sheet, count_wanted, tidy

ROWS_SEARCHED = 100
_FEWEST_ABOVE, _UNLIKELY = 3, 1e-3
_LONGEST_FOOTER = 12  # rows of statistics, such as the eight of pandas' describe


def _is_filled(cell: Any) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def best_header(rows: Sequence[Sequence[Any]], wanted: Collection[str]) -> tuple[tuple[int, int], int]:
    """The likeliest header, as ((number of wanted names, number of filled cells), position among `rows`).

    It is the first row with the most wanted names and, among those, the most filled cells.
    """
    fits = [(count_wanted(row, wanted), sum(map(_is_filled, row))) for row in rows]
    return (max(fits), fits.index(max(fits))) if fits else ((0, 0), 0)


def _rows_to_skip(cells: Any, names: list[str]) -> tuple[Any, Any]:
    """The line numbers of empty rows, and of repeats of the header where files were pasted together."""
    empty = repeated = cells.index
    for place, name in enumerate(names):
        empty = empty[~cells[place].loc[empty].map(_is_filled).to_numpy(dtype=bool)]
        repeated = repeated[cells[place].loc[repeated].isin([name, f" {name}", f"\ufeff{name}"]).to_numpy()]
    if len(names) == 1:  # an empty line between two values is then a missing one
        empty = empty[empty > max(cells.index.difference(empty), default=0)]
    return empty, repeated


def _final_note(cells: Any) -> str | None:
    """The text of a last row that looks like a footnote: prose in its first cell, and nothing else. Otherwise None.

    With --missing-score, such a row would count as an item.
    """
    if len(cells) < 2 or cells.shape[1] < 2 or any(map(_is_filled, cells.iloc[-1, 1:])):
        return None
    first, last = (tidy(str(cell)) for cell in cells[0].iloc[[0, -1]])
    is_prose = " " in last or not re.search(r"\w", last)
    return last if is_prose and " " not in first else None


def sheet_below(path: str, grid: Any, header: int, unit: str, delimiter: str = "") -> Sheet:
    """The table below row `header` of the data frame `grid`. It skips empty rows, and refuses a footnote.

    The grid's index holds the numbers that messages give, and `unit` is their word: 'line' or 'row'.
    """
    names = [tidy(str(name)) for name in grid.iloc[header]]
    cells = grid.iloc[header + 1 :]
    empty, repeated = _rows_to_skip(cells, names)
    cells = cells.drop(empty.union(repeated))
    if note := _final_note(cells):
        raise CommandError(f"{path}, {unit} {cells.index[-1]}: {note!r} looks like a note below the table. Delete it.")
    n_empty_rows = np.count_nonzero(empty < cells.index.max()) if len(cells) else 0
    return Sheet(path, names, cells, unit, delimiter, int(n_empty_rows), is_laid_out=True)


def _chance_of_match(above: Array, value: float, text: str) -> float:
    """How likely data are to match the mean or the sum of the rows above as well as this cell. inf if it does not."""
    above = above[np.isfinite(above)]
    decimals = len(re.split(r"[.,]", text)[-1]) if re.search(r"[.,]", text) else 0
    if not len(above):
        return math.inf
    spread, step = above.std(), 0.5 * 10.0**-decimals
    is_far = value > 2 * np.abs(above).max()
    if abs(value - above.sum()) <= max(step, 1e-9 * spread, 1e-3 * value * is_far):
        return 0.0 if is_far else step / (spread + step)
    if not spread:
        return 1.0 if value == above[0] else math.inf
    rounding = max(min(step, spread / 50), 1e-9 * spread)
    if abs(value - above.mean()) > rounding * 1.001:
        return math.inf
    # A value that other rows have is no surprise, and a fraction among whole numbers is a great one.
    return 0.0 if value % 1 and not (above % 1).any() else max(rounding / spread, float(np.mean(above == value)))


def _suspects(column: Array) -> Iterator[tuple[slice, int, bool]]:
    """Some rows, another that comes near their total or their mean, and whether such a row is usually there."""
    filled, n_rows = np.nan_to_num(column), len(column)
    sums = filled.cumsum()
    means, near = sums / np.isfinite(column).cumsum().clip(1), filled.std() / 40
    totals = 1 + np.flatnonzero(np.isclose(filled[1:], sums[:-1], rtol=1e-3) & (filled[1:] > 0))[:20]
    yield from ((slice(at), at, True) for at in (*totals.tolist(), *range(max(n_rows - 3, 0), n_rows)))
    yield slice(1, None), 0, False
    is_mean = np.isclose(filled[1:], means[:-1], rtol=1e-9) & (filled[1:] != filled[:-1])  # as in Excel's subtotals
    yield from ((slice(at), at, False) for at in (1 + np.flatnonzero(is_mean)[:20]).tolist())
    for end, at in combinations_with_replacement(range(max(n_rows - _LONGEST_FOOTER, 1), n_rows), 2):
        if abs(filled[at] - means[end - 1]) <= near:
            yield slice(end), at, False


def refuse_summary_rows(sheet: Sheet, arrays: Mapping[str, Array]) -> None:
    """Raise for a row of means or of totals. Its numbers give it away, whatever its name."""
    columns = {name: values.astype(float) for name, values in arrays.items() if values.dtype.kind in "iuf"}
    if not (sheet.is_laid_out and columns):
        return
    first, n_rows = next(iter(columns.values())), len(sheet.cells)
    for rows, at, is_usual in (each for each in _suspects(first) if len(first[each[0]]) >= _FEWEST_ABOVE):
        chances = [
            _chance_of_match(values[rows], values[at], str(sheet.column(name).cells.iloc[at]).strip())
            for name, values in columns.items()
            if np.isfinite(values[at])
        ]
        is_enough = len(chances) > 1 or (is_usual and at >= n_rows - 3)
        if is_enough and math.inf not in chances and math.prod(chances) < (_UNLIKELY if is_usual else _UNLIKELY / 100):
            start = rows.stop or at
            others = f", with the other statistics from {sheet.unit} {sheet.cells.index[start]} on," * (start < at)
            raise CommandError(
                f"{sheet.path}, {sheet.unit} {sheet.cells.index[at]}: this {'last ' * (at == n_rows - 1)}row holds the "
                f"means or the totals of the rows {'above' if at else 'below'}, and would count as a prediction. "
                f"Delete it{others} or, if it is one, move it to the middle."
            )
