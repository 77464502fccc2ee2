"""Scores, probabilities, values and weights become finite float64 arrays."""

import re
from typing import Any

import numpy as np

from .._utils._typing import Array, Data, FloatArray
from ._arrays import as_array, as_vector, refuse_any_missing

_DECIMAL_COMMA = re.compile(r"\s*[-+]?[\d. ]*,\d+([eE][-+]?\d+)?\s*")
_ROUNDING = 1e-6


def read_numbers(values: Data, name: str, *, matrix: bool = False, may_be_infinite: bool = False) -> FloatArray:
    """Finite floats, not always a copy. With `matrix`, several columns are allowed; one column is always 1-D."""
    array = as_array(values, name)
    if not (matrix and array.ndim == 2 and array.shape[1] > 1):
        array = as_vector(array, name)
    if array.dtype.kind in "OUST":
        array = _parsed(array, name)
    elif array.dtype.kind not in "biuf":
        raise TypeError(f"{name} has type {array.dtype}, and must hold real numbers. Convert it first.")
    numbers = array.astype(np.float64, copy=False)
    if np.count_nonzero(np.isfinite(numbers)) < numbers.size:
        refuse_any_missing(numbers, name)
        if may_be_infinite:
            return numbers
        raise ValueError(
            f"{name} holds an infinite value, the first at position {np.argwhere(np.isinf(numbers))[0][0]}. "
            "Replace it with a finite number."
        )
    if array.dtype.kind in "iu" and np.abs(numbers).max() >= 2.0**53:
        raise ValueError(f"{name} holds integers of 2**53 or more, which lose digits as floats. Subtract an offset.")
    return numbers


def read_bounds(values: Data, name: str) -> FloatArray:
    """A table of predicted bounds or quantiles. Conformal methods give infinite ones, and MAPIE the shape (n, 2, 1)."""
    if tuple(getattr(values, "shape", ()))[2:] == (1,):
        values = values[:, :, 0]
    table = read_numbers(values, name, matrix=True, may_be_infinite=True)
    return table.reshape(len(table), -1)


def _parsed(array: Array, name: str) -> FloatArray:
    """Text or objects as floats. The error names the first cell that is no number."""
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        items = array.ravel().tolist()
    refuse_any_missing(array, name)
    position, item = next((i, item) for i, item in enumerate(items) if not _is_number(item))
    if isinstance(item, str) and _DECIMAL_COMMA.fullmatch(item):
        remedy = (
            "If that is a decimal comma, read the file with decimal=','; if it marks thousands, with thousands=','."
        )
    elif isinstance(item, list | np.ndarray):
        remedy = "For a list in each row, pass np.stack of that column."
    else:
        remedy = "Correct that cell, or, if these are class labels, pass the model's scores or probabilities instead."
    row = np.unravel_index(position, array.shape)[0]
    raise ValueError(f"{name} must hold numbers, and holds {item!r} at position {row}. {remedy}")


def _is_number(item: Any) -> bool:
    try:
        float(item)
    except (TypeError, ValueError):
        return False
    return True


def read_probabilities(values: Data, name: str) -> FloatArray:
    """One column of probabilities, or a table whose rows sum to about 1. Rounding errors are clipped to [0, 1]."""
    numbers = read_numbers(values, name, matrix=True)
    low, high = numbers.min(), numbers.max()
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise ValueError(
            f"{name} must hold probabilities between 0 and 1, and runs from {low:g} to {high:g}. "
            "Pass probabilities, and divide percentages by 100. Other scores go in y_score."
        )
    if numbers.ndim == 2:
        totals = numbers.sum(axis=1)
        worst = int(np.abs(totals - 1).argmax())
        if abs(totals[worst] - 1) > min(0.005 * numbers.shape[1], 0.05) + _ROUNDING:  # two decimals a column
            raise ValueError(
                f"Each row of {name} must sum to 1, and row {worst} sums to {totals[worst]:g}. "
                "Pass one column of probabilities for every class. Give different models each a name."
            )
    return numbers if low >= 0 and high <= 1 else np.clip(numbers, 0, 1)


def read_weights(values: Data, *, copy: bool = False) -> FloatArray | None:
    if values is None:
        return None
    weights = read_numbers(values, "sample_weight")
    if weights.min() < 0:
        first = int((weights < 0).argmax())
        raise ValueError(
            f"sample_weight holds a negative weight, {weights[first]:g} at position {first}. Use weights of 0 or more."
        )
    if not weights.any():
        raise ValueError("sample_weight is 0 in every row. Give at least one row a weight above zero.")
    return weights.copy() if copy else weights
