"""Which lines of a table of predictions belong to each model, run and row."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._inputs import Encoded
from .._utils._text import listing, sentence
from .._utils._typing import Array, IntArray


@dataclass(frozen=True, eq=False)
class Lines:
    """The table's line numbers for each model and run, in the order of the entries.

    A *row* is an observation, and an *entry* is one row in one fold. Every run of every model has a line for each
    entry.
    """

    by_run: dict[str | None, list[IntArray]]  # by model, or under None if each line serves all models
    rows: IntArray  # of each entry
    folds: IntArray
    row_of_line: IntArray
    ids: list[Any] | None  # of each row, if the table has a column of them

    @property
    def first(self) -> IntArray:
        """Each entry's line in the first run of the first model."""
        return next(iter(self.by_run.values()))[0]

    def name(self, row: int) -> str:
        return f"row {row}" if self.ids is None else f"the ID {self.ids[row]!r}"


def _natural_key(label: Any) -> Any:
    """'Fold 2' comes before 'Fold 10'."""
    return (
        [int(part) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
        if isinstance(label, str)
        else label
    )


def _in_natural_order(column: Encoded) -> Encoded:
    order = sorted(range(len(column.labels)), key=lambda code: _natural_key(column.labels[code]))
    return Encoded(np.argsort(order)[column.codes], [column.labels[code] for code in order])


def _lines_of_each_run(n_lines: int, model: Encoded | None, run: Encoded | None) -> dict[tuple[Any, Any], IntArray]:
    """The line numbers for each pair of (model, run) labels. Models are in the order in which they first appear."""
    lines: dict[tuple[Any, Any], IntArray] = {}
    everything = np.arange(n_lines)
    of_models = (
        [(None, everything)]
        if model is None
        else [(label, np.flatnonzero(model.codes == code)) for code, label in enumerate(model.labels)]
    )
    for label, of_model in sorted(of_models, key=lambda pair: pair[1][0]):
        if run is None:
            lines[label, None] = of_model
        else:
            lines |= {
                (label, run.labels[code]): of_model[run.codes[of_model] == code]
                for code in np.unique(run.codes[of_model])
            }
    return lines


def _whose(model: Any, run: Any) -> str:
    """The model and the run in words, for an error message."""
    names = [f"the {kind} {label!r}" for kind, label in (("model", model), ("run", run)) if label is not None]
    return ", ".join(names) or "the table"


def _rows_without_ids(lines: Mapping[tuple[Any, Any], IntArray], n_lines: int, places: IntArray | None) -> IntArray:
    """Each line's row: its place in time, if each run has each place once, or else its position in its run."""
    if places is not None and all(
        np.array_equal(np.sort(places[each]), np.arange(places.max() + 1)) for each in lines.values()
    ):
        return places
    if len(sizes := {len(each): key for key, each in lines.items()}) > 1:
        counts = "; ".join(f"{_whose(*key)} has {size:,}" for size, key in list(sizes.items())[:2])
        raise ValueError(
            f"The numbers of lines differ: {counts}. Name the column of IDs with row=, to see which are missing."
        )
    rows = np.empty(n_lines, dtype=np.intp)
    for each in lines.values():
        rows[each] = np.arange(len(each))
    return rows


def pair_lines(
    n_lines: int,
    model: Encoded | None,
    run: Encoded | None,
    row: Encoded | None,
    fold: Encoded | None,
    places: IntArray | None,
) -> Lines:
    """Match the lines of all models and runs by row and fold. Raises if one has an entry twice, or lacks one."""
    lines = _lines_of_each_run(n_lines, model, run and _in_natural_order(run))
    rows = _rows_without_ids(lines, n_lines, places) if row is None else row.codes
    fold = fold and _in_natural_order(fold)
    n_rows = int(rows.max()) + 1
    keys = rows if fold is None else fold.codes * n_rows + rows
    entries = np.arange(n_rows) if fold is None else np.unique(keys)
    result = Lines({}, entries % n_rows, entries // n_rows, rows, None if row is None else row.labels)

    def describe(key: int) -> str:
        return result.name(key % n_rows) + ("" if fold is None else f" in fold {fold.labels[key // n_rows]!r}")

    for (model_label, run_label), each in lines.items():
        each = each[np.argsort(keys[each])]
        if (is_doubled := np.diff(keys[each]) == 0).any():
            unused = [f"{name}=" for name, column in (("model", model), ("run", run), ("fold", fold)) if column is None]
            remedy = f" If a column tells its lines apart, name it with {sentence(unused, 'or')}." if unused else ""
            raise ValueError(
                f"{_whose(model_label, run_label)} has {describe(keys[each][1:][is_doubled][0])} more than "
                f"once.{remedy or ' Keep one of its lines.'}"
            )
        if len(each) < len(entries):
            missing = np.setdiff1d(entries, keys[each])
            remedy = "Every model and run needs a prediction for each row; leaving rows out would flatter it."
            if fold is not None:
                remedy += " They must also share their folds."
            more = f", and {len(missing) - 1:,} more" if len(missing) > 1 else ""
            raise ValueError(f"{_whose(model_label, run_label)} lacks {describe(missing[0])}{more}. {remedy}")
        result.by_run.setdefault(None if model is None else str(model_label), []).append(each)
    return result


def check_same_for_each_row(values: Array, lines: Lines, column: Any) -> None:
    """Refuse a column, such as the truth, whose value differs between the lines of one row."""
    example = np.empty(int(lines.rows.max()) + 1, dtype=np.intp)
    example[lines.row_of_line] = np.arange(len(values))
    others = values[example[lines.row_of_line]]
    if (differs := values != others).any():
        line = int(differs.argmax())
        remedy = "Check that the IDs name the same rows." if lines.ids else "Name the column of IDs with row=."
        raise ValueError(
            f"The column {column!r} differs between the lines of {lines.name(lines.row_of_line[line])}: "
            f"{listing(np.array([values[line], others[line]]).tolist())}. {remedy}"
        )


def order_of_folds(tests: list[IntArray], n_rows: int) -> list[int]:
    """The folds' numbers, repeat by repeat if they make up repeats that each test every row, else as they are."""
    repeats: list[tuple[list[int], Array]] = []
    for fold, rows in enumerate(tests):
        fitting = next((repeat for repeat in repeats if not repeat[1][rows].any()), None)
        if fitting is None:
            repeats.append(fitting := ([], np.zeros(n_rows, dtype=bool)))
        fitting[0].append(fold)
        fitting[1][rows] = True
    are_complete = all(is_tested.all() for _, is_tested in repeats)
    return [fold for folds, _ in repeats for fold in folds] if are_complete else list(range(len(tests)))
