"""One column of labels becomes integer codes."""

from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

import numpy as np

from .._utils._text import listing
from .._utils._typing import Array, Data, IntArray, Label
from ._arrays import as_vector, is_missing, refuse_any_missing, refuse_missing
from ._factorize import factorize
from ._frames import as_series, factorized_text, ordered_categories
from ._spelling import check_spellings


@dataclass(frozen=True, eq=False)
class Encoded:
    codes: IntArray
    labels: list[Label]  # text or Python numbers, sorted by the values that they stand for; `codes` index them


@dataclass(frozen=True, eq=False)
class Column(Encoded):
    """Encoded labels, with the original values behind them and any declared order of categories."""

    values: dict[Label, Any] = field(default_factory=dict)  # the interval, date or duration behind a label
    categories: list[Label] | None = None  # from lowest to highest, if the container declares an order


def encode(values: Data, name: str) -> Encoded:
    """One column of labels as codes. Raises for missing values, and for text mixed with numbers."""
    column = read_column(values, name)
    return Encoded(column.codes, column.labels)


def read_column(values: Data, name: str) -> Column:
    """As `encode`, but it keeps the values behind the labels and the order of an ordered categorical."""
    series = as_series(values)
    if series is None:
        return _encode_array(as_vector(values, name), name)
    text = factorized_text(series)
    column = _encode_array(as_vector(values, name), name) if text is None else _encode_distinct(*text, name)
    categories = ordered_categories(series)
    return Column(column.codes, column.labels, column.values, categories and [plain(c) for c in categories])


def _encode_array(array: Array, name: str) -> Column:
    kind = array.dtype.kind
    if kind == "b":
        encoded = _encode_integers(array.view(np.uint8))
        return Column(encoded.codes, [bool(label) for label in encoded.labels])
    if kind in "iu":
        return _encode_integers(array)
    if kind == "f":
        refuse_any_missing(array, name)
        if np.abs(array).max() < 2.0**53 and (array == np.rint(array)).all():
            return _encode_integers(array.astype(np.intp))
        return _encode_sorted(array)
    try:
        codes, distinct = factorize(array)
    except TypeError as error:
        raise TypeError(f"{name} holds lists or other containers. Pass one label per row.") from error
    return _encode_distinct(codes, distinct, name)


def _encode_sorted(array: Array) -> Column:
    labels, codes = np.unique(array, return_inverse=True)
    return Column(codes, labels.tolist())


def _encode_integers(array: Array) -> Column:
    """Encode by counting, which is quicker than sorting, unless the values span a wide range."""
    low, high = int(array.min()), int(array.max())
    if high - low > max(len(array), 1024) or high >= 2**62:
        return _encode_sorted(array)
    codes = array.astype(np.intp, copy=False)
    codes = codes - low if low else codes
    if high - low < 2:
        return Column(codes, list(range(low, high + 1)))
    present = np.bincount(codes) > 0
    return Column(codes if present.all() else (present.cumsum() - 1)[codes], (np.flatnonzero(present) + low).tolist())


def _encode_distinct(codes: IntArray, distinct: list[Any], name: str) -> Column:
    """The column with sorted, plain labels, from `codes` that index the unsorted `distinct` values."""
    missing = np.array([is_missing(item) for item in distinct])
    if missing.any():
        refuse_missing(missing[codes], name)
    labels = [plain(item) for item in distinct]
    refuse_mixed({name: set(labels)})
    values = values_behind(distinct)
    position = {label: code for code, label in enumerate(sort_labels(set(labels), values))}
    return Column(np.array([position[label] for label in labels], dtype=np.intp).take(codes), list(position), values)


def _as_python(item: Any) -> Any:
    """A NumPy or pandas scalar as a Python value, and a date as a datetime. Times with nanoseconds stay NumPy's."""
    if getattr(item, "tzinfo", None) is None and isinstance(item, datetime | timedelta) and hasattr(item, "to_numpy"):
        item = item.to_numpy()
    if isinstance(item, np.datetime64 | np.timedelta64):
        coarse = item.astype(f"{item.dtype.kind}8[us]")
        return coarse.item() if coarse == item else item
    if isinstance(item, np.generic):
        return item.item()
    return datetime.combine(item, time()) if type(item) is date else item


def plain(label: Any) -> Label:
    """A label as text or a Python number, so that it prints cleanly and can be saved."""
    if type(label) in (str, int, bool):
        return label
    label = _as_python(label)
    if isinstance(label, float | Decimal):
        return int(label) if float(label).is_integer() else float(label)
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    if isinstance(label, datetime):
        return str(label).removesuffix(" 00:00:00")
    return label if isinstance(label, int | str) else str(label)


def values_behind(items: list[Any]) -> dict[Label, Any]:
    """By label, the values that `plain` can only write as text."""
    values = (_as_python(item) for item in items if not isinstance(item, str | bytes | int | float | Decimal))
    return {plain(value): value for value in values if not isinstance(value, int | float)}


def sort_labels(labels: set[Label], values: dict[Label, Any]) -> list[Label]:
    """In the order of the values behind them, where those have one: 2 days come before 10 days."""
    return by_value(labels, values) or sorted(labels)


def by_value(labels: set[Label], values: dict[Label, Any]) -> list[Label] | None:
    """The labels sorted by their `values`. None unless every label has a value, and those can be ordered."""
    if not labels <= values.keys():
        return None
    try:
        return sorted(sorted(labels), key=values.__getitem__)
    except TypeError:
        return None


def refuse_mixed(labels_by_name: dict[str, Any]) -> None:
    """Raise if the labels, over all the arguments, mix text and numbers."""
    if len({isinstance(label, str) for labels in labels_by_name.values() for label in labels}) > 1:
        held = "; ".join(f"{name} holds {listing(sorted(ls, key=repr))}" for name, ls in labels_by_name.items())
        raise ValueError(
            f"The labels mix text and numbers, which never match: {held}. Convert them all to one type, with "
            "astype(int) or astype(str). If the numbers are probabilities or scores, pass predicted labels instead."
        )


def read_groups(groups: Data, name: str = "groups", *, may_be_missing: bool = False) -> Encoded | None:
    if groups is None:
        return None
    column = read_column(groups, name)
    if not column.categories:
        remedy = "If they are meant as they are, number them, or make them an ordered Categorical."
        check_spellings(column.labels, name, remedy, may_be_missing=may_be_missing)
    return Encoded(column.codes.copy(), column.labels)  # results keep it, and the caller may change theirs
