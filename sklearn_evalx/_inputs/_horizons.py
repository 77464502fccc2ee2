"""One horizon or several, and which column of the risks belongs to each."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from .._utils._text import listing
from ._headings import is_unnamed
from ._options import check_number

_MOST_HORIZONS = 50


def read_horizons(horizon: Any) -> list[Any]:
    """`horizon` as a list. A single value, or None, becomes a list of one and is not checked here."""
    if np.ndim(horizon) == 0:
        return [horizon]
    horizons = [check_number(each, "Each horizon", 0) for each in horizon]
    if not 0 < len(set(horizons)) == len(horizons) <= _MOST_HORIZONS:
        raise ValueError(f"horizon must list 1 to {_MOST_HORIZONS} different times, and is {horizon!r}.")
    return horizons


def columns_by_horizon(headings: Sequence[Any], n_columns: int, horizons: list[float], name: str) -> list[int]:
    """Each horizon's column. Headings such as 'risk_5y' decide if they name the horizons, and otherwise the order."""
    if n_columns != len(horizons):
        raise ValueError(
            f"{name} needs a column for each of the {len(horizons)} horizons, and has {n_columns}. Pass the risk by "
            "each of them, in the same order."
        )
    written = [set(map(float, re.findall(r"\d+(?:\.\d+)?", str(heading)))) for heading in headings]
    numbers = [of_heading & set(horizons) for of_heading in written]
    if all({horizon} in numbers for horizon in horizons):
        return [numbers.index({horizon}) for horizon in horizons]
    counts_columns = any(written == [{start + place} for place in range(n_columns)] for start in (0, 1))
    names_other_times = all(written) and len(set(map(frozenset, written))) > 1 and not counts_columns
    if (any(numbers) or names_other_times) and not is_unnamed(headings):
        raise ValueError(
            f"The columns of {name}, {listing(headings)}, name {'only some' if any(numbers) else 'none'} of the "
            f"horizons, {listing(horizons)}. Give each the number of its horizon, or pass an array in that order."
        )
    return list(range(n_columns))
