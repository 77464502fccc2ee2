"""Read the `by=` argument into subgroups, and align it, or a later X, with the rows of a record."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inputs import Encoded, as_vector, check_aligned, column_names, index_digests, plain, read_groups
from .._inputs._arrays import count_rows, missing_mask, only_counts_rows
from .._inputs._features import Feature, read_features
from .._measures._custom import CustomMeasure
from .._measures._measure import Measure
from .._record._record import Record
from .._samples._summaries import options_of_rows
from .._utils._text import listing
from .._utils._typing import BoolArray, Data, IntArray

_MOST_SUBGROUPS = 1000


@dataclass(frozen=True, eq=False)
class Subgroup:
    label: Any  # its value, or the values of several columns as one text
    title: str  # the same with the columns' names, as in 'sex=F, smoker=no'
    member: BoolArray


def _check_rows(record: Record, by: Data, n_given: int, n_rows: int) -> None:
    """Raise unless `by` has one label for each row, in the order of the data as far as its index shows."""
    if n_given != n_rows:
        or_groups = ", or a Series whose index holds the groups" if record.merged else ""
        raise ValueError(
            f"by has shape ({n_given},), and the data have {n_rows:,} rows. "
            f"Pass one label for each row, in the order of the data{or_groups}."
        )
    _check_index(record, by, "by")


def _check_index(record: Record, values: Data, name: str) -> None:
    """Raise if `values` has the data's pandas index in another order. `name` is the argument, for the message."""
    index = index_digests(values)
    if index and record.index and index[0] != record.index[0] and index[1] == record.index[1]:
        raise ValueError(
            f"{name} has the same pandas index as the data, in a different order, and rows are paired by position. "
            f"Pass {name}.loc[y.index] to pair them by index, or {name}.to_numpy() to keep their present order."
        )
    is_indexed = record.row_names is not None and record.frame_rows is None and record.merged is None
    if is_indexed and index and record.index and index != record.index and not only_counts_rows(values.index):
        pandas = sys.modules["pandas"]
        check_aligned({"y": pandas.Series(0, pandas.Index(list(record.row_names))), name: values})  # type: ignore[arg-type]


def _by_index(record: Record, groups: Encoded, by: Data, codes: IntArray) -> IntArray | None:
    """Each group's subgroup, if the index of `by` names the groups. Other entries of that index are ignored."""
    if not hasattr(by, "iloc") or not by.index.is_unique:
        return None
    names = list(map(plain, by.index))
    is_counting = names == list(range(len(names)))
    has_data_index = bool(record.index) and index_digests(by) == record.index
    # An index of 0, 1, 2... that has a name holds IDs, even if the data's own index only counts its rows.
    is_by_position = by.index.name is None if is_counting else has_data_index
    if len(codes) == len(groups.codes) and is_by_position:
        return None
    named = dict(zip(names, codes, strict=True))
    if any(label not in named for label in groups.labels):
        return None
    if len(codes) == len(groups.codes) > len(groups.labels):  # row numbers may well include all the groups' IDs
        return None
    if len(codes) == len(groups.codes) and by.index.name is None and record.index:
        # The data's own index in another order is not a list of groups, unless it was one in the data too.
        of_groups = index_digests(by.set_axis([groups.labels[code] for code in groups.codes]))
        if of_groups and of_groups != record.index and of_groups[1] == record.index[1]:
            return None
    by_group = np.array([named[label] for label in groups.labels])
    if has_data_index and len(codes) == len(groups.codes) and (by_group[groups.codes] != codes).any():
        raise ValueError(
            f"The index {by.index.name!r} could hold the IDs of the rows or groups, or count the lines of the data. "
            "To pair by position, pass the values without their index; to pair by ID, pass a value for each line."
        )
    return by_group


def divisible_measure(name: str, measure: Measure) -> Measure:
    """Return the measure, or raise if only its scores were stored, which cannot be split into subgroups."""
    if measure.is_stored:
        raise ValueError(f"{name} was scored during the run, on all rows, so by= cannot divide it. Pass its function.")
    return measure


def _refuse_partial_index(groups: Encoded, values: Data, name: str) -> None:
    """Raise if the index of the argument `name` holds only some of the groups."""
    names = list(map(plain, values.index)) if hasattr(values, "iloc") else []
    known = set(names)
    missing = [label for label in groups.labels if label not in known]
    if names != list(range(len(names))) and len(missing) < len(groups.labels):
        raise ValueError(
            f"The index of {name} names some of the groups, but not {listing(missing, most=4)}. Give it an entry for "
            "each group, or pass its values alone, in the order of the groups."
        )


def _of_groups(record: Record, groups: Encoded, by: Data, codes: IntArray, unit: str = "group") -> IntArray:
    """Each group's subgroup, from the `codes` of `by`, which has a label for each row or for each group.

    With `unit='row'`, each of the `groups` is the lines of a long data frame that share one row ID.
    """
    first = np.unique(groups.codes, return_index=True)[1]
    if (named := _by_index(record, groups, by, codes)) is not None:
        return named
    if len(codes) == len(first) < len(groups.codes) and (np.diff(first) > 0).all():
        _refuse_partial_index(groups, by, "by")
        return codes  # the groups are in the same order, whether they are sorted or taken as they appear
    _check_rows(record, by, len(codes), len(groups.codes))
    if (mixed := codes[first][groups.codes] != codes).any():
        raise ValueError(
            f"by must be the same throughout a {unit}, and varies in {groups.labels[groups.codes[mixed][0]]!r}. "
            + ("Break down the results by row instead, without per_group." if unit == "group" else "Check that column.")
        )
    return codes[first]


def _columns_of(by: Data) -> list[Data]:
    """The columns of `by`: one column, a data frame, a 2D array, a dictionary, or a list of columns or rows."""
    if isinstance(by, Mapping):
        return list(by.values())
    if (
        isinstance(by, list | tuple)
        and len(by)
        and all(np.ndim(column) == 1 and not isinstance(column, tuple) for column in by)
    ):
        return list(by) if len(by[0]) > len(by) else list(np.array(by, dtype=object).T)
    if len(getattr(by, "shape", ())) == 2:
        return [by[name] for name in column_names(by)] or list(by.T)
    return [by]


def _one_column(record: Record, by: Data) -> tuple[list[Any], IntArray]:
    """The labels in the order to show them, with missing values as the last subgroup, and each row's place in it."""
    if isinstance(by, str) and by == "lead":
        leads, places = np.unique(record.leads, return_inverse=True)
        return leads.tolist(), places
    values = as_vector(by, "by")
    missing = missing_mask(values) if values.dtype.kind not in "biu" else np.zeros(len(values), bool)
    encoded = (
        read_groups(values[~missing] if missing.any() else by, "by", may_be_missing=True)
        if not missing.all()
        else Encoded(values[:0], [])
    )
    assert encoded is not None
    declared = {plain(c): place for place, c in enumerate(getattr(getattr(by, "dtype", None), "categories", ()))}
    order = sorted(range(len(encoded.labels)), key=lambda code: declared.get(encoded.labels[code], 0))
    codes = np.full(len(values), len(order))
    codes[~missing] = np.argsort(order)[encoded.codes.astype(np.intp)]
    n_rows = record.n_rows if record.merged is None else len(record.merged.codes)
    if record.frame_rows is not None and (record.merged is None or len(codes) == len(record.frame_rows)):
        ids = list(range(n_rows)) if record.row_names is None or record.merged else record.row_names.tolist()
        codes, by = _of_groups(record, Encoded(record.frame_rows, ids), by, codes, "row"), None
    if record.merged is None:
        _check_rows(record, by, len(codes), n_rows)
    else:
        codes = _of_groups(record, record.merged, by, codes)[: record.n_rows]  # groups without a score come last
    return [*(encoded.labels[code] for code in order), "(missing)"], codes


def _names_of(by: Data) -> list[Any]:
    """The names of the columns of `by`, or none."""
    if isinstance(by, Mapping):
        return list(by)
    if len(getattr(by, "shape", ())) == 2:
        return column_names(by)
    name = getattr(by, "name", None)
    return [name] if isinstance(name, str) and name else []


def subgroup_codes(
    record: Record, by: Data, most: int | None = _MOST_SUBGROUPS
) -> tuple[list[Any], list[str], IntArray]:
    """The subgroups' labels and titles, and each row's place among them."""
    by = {by: by} if isinstance(by, str) and by == "lead" else by
    labels, codes = zip(*(_one_column(record, column) for column in _columns_of(by)), strict=True)
    cell_of = codes[0]
    for column in codes[1:]:
        cell_of = np.unique(cell_of, return_inverse=True)[1] * (column.max() + 1) + column
    _, examples, cell_of = np.unique(cell_of, return_index=True, return_inverse=True)
    if most is not None and len(examples) > most:
        raise ValueError(
            f"by holds {len(examples):,} different values, and the limit is {_MOST_SUBGROUPS:,} subgroups. "
            "If it is continuous, cut it into bands."
        )
    cells = [[values[column[row]] for values, column in zip(labels, codes, strict=True)] for row in examples]
    prefixes = [f"{name}=" for name in _names_of(by)] or [""] * len(codes)
    titles = [", ".join(f"{prefix}{value}" for prefix, value in zip(prefixes, cell, strict=True)) for cell in cells]
    return [cell[0] if len(cell) == 1 else ", ".join(map(str, cell)) for cell in cells], titles, cell_of


def subgroups(record: Record, by: Data) -> Iterator[Subgroup]:
    labels, titles, codes = subgroup_codes(record, by)
    for code, (label, title) in enumerate(zip(labels, titles, strict=True)):
        yield Subgroup(label, title, codes == code)


def _has_row_numbers(X: Data) -> bool:
    """Whether the index of X is whole numbers that rise and have no name, as is left after dropping rows."""
    index = X.index if hasattr(X, "iloc") else None
    return index is not None and index.name is None and index.dtype.kind in "iu" and index.is_monotonic_increasing


def _lines_by_index(record: Record, X: Data) -> IntArray | None:
    """Each row's line in X, if the index of X holds the groups of `per_group`, or the IDs of `from_frame`."""
    named = record.merged
    if named is None and record.frame_rows is not None and record.row_names is not None:
        named = Encoded(record.frame_rows, record.row_names.tolist())
    return None if named is None else _by_index(record, named, X, np.arange(count_rows(X, "X")))


def features_by_row(record: Record, X: Data) -> tuple[list[Feature], IntArray]:
    """The columns of X with one value for each row of the record, and the row that each line of X is about."""
    features = read_features(X)
    rows = np.arange(record.n_rows) if record.frame_rows is None or record.merged else record.frame_rows
    if len(features[0].values) != len(rows):
        order = "in the sorted order of the groups" if record.merged else "in the order of the data"
        unit = record.unit if len(rows) == record.n_rows else "frame line"
        raise ValueError(
            f"X has {len(features[0].values):,} rows, and the evaluation has {len(rows):,} {unit}s. Pass one "
            f"row for each, {order}."
        )
    if (lines := _lines_by_index(record, X)) is not None:
        return [replace(feature, values=feature.values[lines]) for feature in features], np.argsort(lines)
    if record.merged is not None and not _has_row_numbers(X):
        _refuse_partial_index(record.merged, X, "X")
    _check_index(record, X, "X")
    if record.frame_rows is None or record.merged is not None:
        return features, rows
    first = np.unique(rows, return_index=True)[1]
    if varying := [f.name for f in features if not np.array_equal(f.values[first][rows], f.values, equal_nan=True)]:
        raise ValueError(f"X must be the same in all the lines of a row, and varies in {listing(varying)}. Drop those.")
    return [replace(feature, values=feature.values[first]) for feature in features], rows


def in_order_of_rows(record: Record, measure: CustomMeasure) -> CustomMeasure:
    """The measure, with any option that has a value for each row of the data put in the order of the record's rows."""
    if record.merged is not None and (by_row := measure.options_by_row(len(record.merged.codes))):
        raise ValueError(
            f"{next(iter(by_row))} has a value for each row, and per_group has merged the rows. Pass one for each "
            "group, in the sorted order of the groups."
        )
    lines = None if record.merged else record.frame_rows
    if lines is not None and len(lines) != record.n_rows and (by_id := measure.options_by_row(record.n_rows)):
        raise ValueError(f"{next(iter(by_id))} must have a value for each of the frame's {len(lines):,} lines.")
    by_row = measure.options_by_row(record.n_rows if lines is None else len(lines))
    for name, values in by_row.items():
        _check_index(record, values, name)
    if lines is None or not by_row:
        return measure
    return replace(measure, options=measure.options | options_of_rows(by_row, np.unique(lines, return_index=True)[1]))
