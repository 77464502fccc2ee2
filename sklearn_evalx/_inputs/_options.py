"""Checks for options."""

import difflib
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._utils._text import listing
from .._utils._typing import Seed


def suggestion(given: Any, choices: Iterable[Any], cutoff: float = 0.6) -> str:
    """' Did you mean ...?' with up to three close choices, to append to an error. Empty if none is close."""
    near = difflib.get_close_matches(str(given).lower(), {c for c in choices if isinstance(c, str)}, 3, cutoff)
    return f" Did you mean {listing(near, 'or')}?" if near else ""


def check_choice(value: Any, name: str, choices: Sequence[Any]) -> None:
    if not (value is None or isinstance(value, str)) or value not in choices:
        raise ValueError(f"{name} must be {listing(choices, 'or', 20)}, and is {value!r}.{suggestion(value, choices)}")


def check_flag(value: Any, name: str) -> None:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, and is {value!r}.")


def check_count(value: Any, name: str, least: int = 1, most: int = 10_000_000) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        raise ValueError(f"{name} must be a whole number from {least} to {most:,}, and is {value!r}.")
    return int(value)


def check_number(value: Any, name: str, low: float, high: float = math.inf, *, ends: str = "()") -> float:
    """Return the value as a float, or raise unless it lies between `low` and `high`.

    `ends` says which bounds are allowed, in interval notation: '(]' allows `high` and not `low`.
    """
    if isinstance(value, np.float32 | np.float16):
        value = float(str(value))  # 0.3 as it was typed, not 0.30000001
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (low < number < high or (number == low and ends[0] == "[") or (number == high and ends[1] == "]")):
        hint = f" For {number:g}%, pass {number / 100:g}." if high == 1 and 1 < number <= 100 else ""
        raise ValueError(f"{name} must be a number in {ends[0]}{low:g}, {high:g}{ends[1]}, and is {value!r}.{hint}")
    return number


def check_level(level: Any) -> float:
    return check_number(level, "level", 0, 1)


def draw_seed(random_state: Seed) -> int:
    """One integer, which can be recorded, from any of the forms that `random_state` takes."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    if random_state is None or isinstance(random_state, np.random.RandomState):
        return int(check_random_state(random_state).randint(2**31 - 1))
    return check_count(random_state, "random_state", 0, 2**32 - 1)


def model_names(names: Any, argument: str) -> list[str]:
    """The names as text. Raises if there are none, or if two are the same."""
    texts = [str(name) for name in names]
    if not texts or len(set(texts)) < len(texts):
        raise ValueError(f"{argument} must name one or more models, each differently, and names {list(names)!r}.")
    return texts
