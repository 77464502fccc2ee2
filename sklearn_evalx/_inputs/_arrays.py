"""Convert containers to arrays, and check their shapes, missing values and row order."""

import hashlib
import sys
import weakref
from collections.abc import Mapping, Set
from itertools import combinations, product
from typing import Any, NoReturn

import numpy as np
from scipy.sparse import issparse

from .._utils._text import counted, listing
from .._utils._typing import Array, BoolArray, Data
from ._frames import to_numpy

_PREDICTIONS = (
    "y_quantiles",
    "y_interval",
    "y_pred",
    "y_score",
    "y_proba",
    "risk",
    "prediction",
    "labels_pred",
    "the output of",
    "the predicted",
)


def as_array(values: Data, name: str) -> Array:
    """A non-empty NumPy array of one or more dimensions, not always a copy. `name` is the argument's, for errors."""
    if type(values) is np.ndarray:
        array = values
    elif values is None or isinstance(values, str | bytes | Set | Mapping) or not hasattr(values, "__len__"):
        raise _not_a_sequence(values, name)
    elif issparse(values):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    elif np.ma.is_masked(values):
        refuse_missing(np.ma.getmaskarray(values), name)
    elif isinstance(values, list | tuple) and values and isinstance(values[0], str):
        array = np.fromiter(values, object, len(values))
    else:
        try:
            array = to_numpy(values)
        except ValueError as error:
            raise ValueError(f"{name} has rows of different lengths. Give every row the same length.") from error
        if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
            array = np.asarray(values, dtype=object)  # NumPy would turn a stray number or NaN into text
    if array.ndim == 0:
        raise _not_a_sequence(values, name)
    if array.size == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    return array


def _not_a_sequence(values: Data, name: str) -> TypeError:
    given = "None" if values is None else f"a {type(values).__name__}"
    return TypeError(f"{name} must hold one value per row, and is {given}. Pass a list, an array or a Series.")


def as_vector(values: Data, name: str) -> Array:
    """A one-dimensional array. A table of one column is flattened."""
    array = as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim != 1:
        hint = " If its columns are class probabilities, pass the predicted labels." if array.dtype.kind == "f" else ""
        raise ValueError(f"{name} has shape {array.shape}, and must have shape ({len(array)},): one column.{hint}")
    return array


def is_missing(value: Any) -> bool:
    """Whether one value is None, NaN, NaT, pandas' NA or blank text."""
    if isinstance(value, str):
        return not value.strip()
    return value is None or type(value).__name__ == "NAType" or (not hasattr(value, "__len__") and bool(value != value))


def missing_mask(values: Array) -> Array:
    return np.fromiter(map(is_missing, values.flat), bool, values.size).reshape(values.shape)


def refuse_missing(missing: BoolArray, name: str) -> NoReturn:
    """Raise the error for the values that `missing` marks. The advice differs if `name` is that of a prediction."""
    count, first = int(missing.sum()), np.argwhere(missing)[0].tolist()
    remedy = "Drop those rows from every argument, or fill them in."
    if name.startswith(_PREDICTIONS):
        remedy = (
            "Fill in what would be done without a prediction, such as the commonest class or the average risk. "
            "Leaving those rows out would flatter the model, because they are often the hard ones."
        )
    raise ValueError(
        f"{name} has {counted(count, 'missing value')} (None, NaN, NA or blank), the first at position "
        f"{first[0] if len(first) == 1 else tuple(first)}. {remedy}"
    )


def refuse_any_missing(array: Array, name: str) -> Array:
    """Return the array unchanged, or raise if it has a missing value."""
    if array.dtype.kind not in "biuV":
        numeric = array.dtype.kind in "fmM"
        missing = np.isnan(array) if numeric else missing_mask(array)
        if missing.any():
            refuse_missing(missing, name)
    return array


def _shape(values: Data) -> tuple[int, ...]:
    return tuple(values.shape) if hasattr(values, "shape") else (len(values),)


def count_rows(values: Data, name: str) -> int:
    """The number of rows. Raises if there are none, or if `values` is no ordered sequence."""
    if type(values) is np.ndarray and values.ndim and len(values):
        return len(values)
    unordered = isinstance(values, Set | Mapping) and not issparse(values)  # one sparse format is a dictionary
    if unordered or isinstance(values, str | bytes) or not hasattr(values, "__len__") or not _shape(values):
        raise _not_a_sequence(values, name)
    if _shape(values)[0] == 0:
        raise ValueError(f"{name} is empty. Pass at least one row.")
    return _shape(values)[0]


_INDEXES: dict[int, Any] = {}  # by the `id` of a survival target, since an array has no place for them


def with_index_of(times: Data, target: Array) -> Array:
    """The same array, which `check_aligned` now holds to the pandas index of its times."""
    if hasattr(times, "iloc"):
        _INDEXES[id(target)] = times.index
        weakref.finalize(target, _INDEXES.pop, id(target), None)
    return target


def check_aligned(arguments: Mapping[str, Data]) -> int:
    """Check that the arguments describe the same rows in the same order, and count the rows."""
    (first_name, first), *others = [item for i, item in enumerate(arguments.items()) if not i or item[1] is not None]
    n_rows = count_rows(first, first_name)
    for name, values in others:
        if count_rows(values, name) != n_rows:
            raise ValueError(
                f"{first_name} has shape {_shape(first)} and {name} has shape {_shape(values)}. "
                "They must describe the same rows, so pass the same number of each."
            )
    indexed = [(name, v.index) for name, v in arguments.items() if hasattr(v, "iloc")]
    indexed += [("survival_time", _INDEXES[id(v)]) for v in arguments.values() if id(v) in _INDEXES]
    for one, other in combinations(indexed, 2):
        _check_index(*one, *other)
    return n_rows


def only_counts_rows(index: Any) -> bool:
    """Whether a pandas index is 0, 1, 2 and so on without a name, as on fresh predictions. It identifies no row."""
    return index.name is None and index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))


def _name_the_same_rows(first: Any, second: Any) -> bool:
    """Whether some level of one index is a level of the other, perhaps as text or as periods, and tells rows apart."""
    levels = [[index.get_level_values(i).astype(str) for i in range(index.nlevels)] for index in (first, second)]
    return any(a.equals(b) and (a.is_unique or 1 in map(len, levels)) for a, b in product(*levels))


def _check_index(first_name: str, first: Any, name: str, index: Any) -> None:
    """Raise if two pandas indexes pair the rows otherwise than their positions do."""
    if first.equals(index):
        return
    if first.nlevels == index.nlevels and first.isin(index).all() and index.isin(first).all():
        raise ValueError(
            f"{first_name} and {name} have the same pandas index in a different order, and rows are paired by "
            f"position. Pass {name}.loc[{first_name}.index] to pair them by index, or {name}.to_numpy() to keep "
            "their present order."
        )
    if not (only_counts_rows(first) or only_counts_rows(index) or _name_the_same_rows(first, index)):
        raise ValueError(
            f"{first_name} and {name} have different pandas indexes, which start with {listing(first[:3].tolist())} "
            f"and with {listing(index[:3].tolist())}, so they may describe different rows. Give both the same IDs, or "
            f"pass {name}.to_numpy() to pair the rows by position."
        )


def has_rows(value: Any, n_rows: int) -> bool:
    """Whether an option holds a value for each of so many rows."""
    if isinstance(value, list | tuple):
        return len(value) == n_rows
    return isinstance(shape := getattr(value, "shape", None), tuple) and shape[:1] == (n_rows,)


def index_digests(*candidates: Data) -> tuple[str, str] | None:
    """Fingerprints of the first pandas index: one of its order, and one of its entries alone."""
    index = next((values.index for values in candidates if hasattr(values, "iloc")), None)
    if index is None:
        return None
    hashes = sys.modules["pandas"].util.hash_pandas_object(index).to_numpy()
    return hashlib.sha256(hashes.tobytes()).hexdigest(), hashlib.sha256(np.sort(hashes).tobytes()).hexdigest()


def row_names(*candidates: Data) -> Array | None:
    """The first pandas index, unless it only counts the rows."""
    index = next((values.index for values in candidates if hasattr(values, "iloc")), None)
    if index is None or (index.dtype.kind in "iu" and np.array_equal(index, np.arange(len(index)))):
        return None
    return index.to_numpy(copy=True)
