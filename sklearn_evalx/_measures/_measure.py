"""The record that defines a measure, and the registry of all of them."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._typing import FloatArray, Function
from ._parameters import documented

# These say how to read the input, or what to do with NaN. Every other keyword goes to the formula.
COMMON_OPTIONS = ("pos_label", "labels", "sample_weight", "zero_division", "horizon", "cause", "multilabel")
REQUIRED = inspect.Parameter.empty

# The rows of its rarest class that each fold needs, for the mean over folds to be unbiased. `benchmarks/folds.py`
# measures the bias on either side of each.
ANY_FOLD = 0  # a mean or a sum over rows
BOTH_CLASSES = 1  # a rate within each class, or a share of pairs
SMOOTH_RATIO = 25  # F1, kappa, the root of a mean
BEST_CUT = 60  # precision along a ranking, or the best of many thresholds
LARGE_FOLD = 100  # the denominator is a variance, or a count that the model chooses
LONG_TAIL = 200  # a slope, or a ratio that has no upper end
NO_FOLD = math.inf  # it depends on the number of rows, however many


@dataclass(frozen=True, eq=False)
class Measure:
    name: str
    function: Callable[..., Any]
    formula: Any  # (summary, **options) -> values; None if the function alone computes the measure
    needs: str  # labels, scores, probabilities, values, risks, curves, partition, clusters or ratings
    range: tuple[float, float] = (0.0, 1.0)
    better: str | None = "higher"  # or "lower"; None if it has only an ideal value, or is not one number
    best: float | None = None  # the ideal value, if it is not an end of the range
    chance: float | None = None  # the value without skill, if it is the same for all data
    constant: Callable[..., Any] | None = None  # the best prediction without skill, if not the mean or commonest class
    aliases: tuple[str, ...] = ()
    fewest: float = LARGE_FOLD
    intervals: tuple[str, ...] = ("t",)  # by default, the first of these methods that applies
    paired_test: str | None = None  # for independent rows of one test set
    symmetric: bool = False  # with two classes, either may be called positive
    within_class: bool = False  # made of rates within each true class, so the class balance does not matter
    row_mean: bool = False  # a mean over rows, so even one row has a value
    additive: bool = False  # a sum over rows, so it grows with their number
    skill: bool = False  # it is relative to the best constant for the scored rows, which no model could know
    several_classes: bool = True
    also_values: bool = False  # it serves a continuous target too
    margins: bool = False  # of several classes, scikit-learn's scorer takes decision values before probabilities
    whole_rows: bool = False  # of several labels, a row is right only if all are
    by_cell: bool = False  # it matters which class is taken for which
    fraction: Callable[..., tuple[FloatArray, FloatArray] | None] | None = None  # successes and trials
    loss: Callable[..., FloatArray] | None = None  # the measure is the mean of this, to `power`
    power: float = 1.0
    slow: bool = False  # too slow to resample, so its variance always comes from the gradient
    smooth: bool = True  # it has a useful derivative by the weights, as an order statistic has not
    gradient: Callable[..., FloatArray | None] | None = None  # (sample, **options) -> derivative by each row's weight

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
        return {p.name: p.default for place, p in enumerate(parameters) if place > 1 or p.default is not p.empty}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        return {name: value for name, value in self.keywords.items() if name not in COMMON_OPTIONS}


MEASURES: dict[str, Measure] = {}
ALIASES: dict[str, str] = {}
_INTERVALS = {
    "labels": ("modified_wilson", "dirichlet", "scaled_wilson"),
    "scores": ("scaled_wilson",),
    "risks": ("scaled_wilson",),
}


def measure(formula: Any, needs: str, **facts: Any) -> Callable[[Function], Function]:
    """Register the decorated function as a measure, and add its parameters to its docstring."""

    def register(function: Function) -> Function:
        usual = {"intervals": _INTERVALS.get(needs, ("t",) if facts.get("loss") is None else ("gamma",))}
        if facts.get("row_mean") or facts.get("additive"):
            usual["fewest"] = ANY_FOLD  # type: ignore[assignment]
        record = Measure(function.__name__, function, formula, needs, **{**usual, **facts})
        MEASURES[record.name] = record
        ALIASES.update(dict.fromkeys(record.aliases, record.name))
        return documented(function)

    return register
