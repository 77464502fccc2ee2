"""The record that defines a measure, and the registry of all of them."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._typing import Array, FloatArray, Function
from ._parameters import documented

# These say how to read the input, or what to do with NaN. Every other keyword goes to the formula.
COMMON_OPTIONS = ("pos_label", "labels", "sample_weight", "zero_division")


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    function: Callable[..., Any]
    formula: Any  # (summary, **options) -> values; None if the function alone computes the measure
    needs: str  # labels, scores, probabilities, values, partition, clusters or ratings
    range: tuple[float, float] = (0.0, 1.0)
    better: str | None = "higher"  # or "lower"; None if it has only an ideal value, or is not one number
    best: float | None = None  # the ideal value, if it is not an end of the range
    chance: float | None = None  # the value without skill, if it is the same for all data
    aliases: tuple[str, ...] = ()
    symmetric: bool = False  # with two classes, either may be called positive
    within_class: bool = False  # made of rates within each true class, so the class balance does not matter
    row_mean: bool = False  # a mean over rows, so even one row has a value
    additive: bool = False  # a sum over rows, so it grows with their number
    several_classes: bool = True
    fraction: Callable[..., tuple[FloatArray, FloatArray] | None] | None = None  # successes and trials
    loss: Callable[[Array, Array], FloatArray] | None = None  # the measure is the mean of this, to `power`
    power: float = 1.0

    @property
    def ideal(self) -> float:
        if self.best is not None:
            return self.best
        return math.nan if self.better is None else self.range[self.better == "higher"]

    @property
    def scorer_name(self) -> str | None:
        return None if self.better is None else self.name if self.better == "higher" else f"neg_{self.name}"

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The function's options and their defaults."""
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name: p.default for p in parameters if p.default is not p.empty}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: value for name, value in self.keywords.items() if name not in COMMON_OPTIONS}


MEASURES: dict[str, Measure] = {}
ALIASES: dict[str, str] = {}


def measure(formula: Any, needs: str, **facts: Any) -> Callable[[Function], Function]:
    """Register the decorated function as a measure, and add its parameters to its docstring."""

    def register(function: Function) -> Function:
        record = Measure(function.__name__, function, formula, needs, **facts)
        MEASURES[record.name] = record
        ALIASES.update(dict.fromkeys(record.aliases, record.name))
        return documented(function)

    return register
