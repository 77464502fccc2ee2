"""The record that defines a measure, and the registry of all of them."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from enum import Enum
from functools import cached_property
from typing import Any

from .._targets._needs import Need
from .._utils._typing import FloatArray, Function
from ._docstrings import documented

# These say how to read the input, or what to do with NaN. Every other keyword goes to the formula.
COMMON_OPTIONS = ("pos_label", "labels", "sample_weight", "zero_division", "horizon", "cause", "multilabel")
REQUIRED = inspect.Parameter.empty


class FoldSize(Enum):
    """How large each fold must be, for the mean of the folds' values to be unbiased."""

    ANY = "a mean or a sum over rows"
    BOTH_CLASSES = "a rate within each class, or a share of pairs"
    UNKNOWN = "a custom function"
    SMOOTH_RATIO = "F1, kappa, or the root of a mean"
    BEST_CUT = "precision along a ranking, or the best of many thresholds"
    LARGE = "the denominator is a variance, or a count that the model chooses"
    LONG_TAIL = "a slope, or a ratio that has no upper end"
    NONE_SUFFICES = "the value depends on the number of rows, however many"


@dataclass(frozen=True)
class NoSkill:
    """What the measure gives for predictions that know nothing of the rows."""

    chance: float | None = None  # that value, if it is the same for all data
    constant: Callable[..., Any] | None = None  # the best such prediction, if not the mean or the commonest class
    skill: bool = False  # the measure is relative to the best constant for the scored rows, which no model could know


@dataclass(frozen=True)
class Inputs:
    """Which predictions the measure takes, beyond what it `needs`."""

    symmetric: bool = False  # with two classes, either may be called positive
    several_classes: bool = True
    also_values: bool = False  # it serves a continuous target too
    margins: bool = False  # of several classes, scikit-learn's scorer takes decision values before probabilities
    own_prevalence: bool = False  # its formula takes `prevalence`
    whole_rows: bool = False  # of several labels, a row is right only if all are


@dataclass(frozen=True)
class Structure:
    """How the measure is built from the rows, which decides how it is pooled and which interval it gets."""

    kind: str = "other"  # a key of `BY_MEASURE` in `_inference/intervals/_defaults.py`
    fold_size: FoldSize = FoldSize.LARGE
    within_class: bool = False  # made of rates within each true class, so the class balance does not matter
    row_mean: bool = False  # a mean over rows, so even one row has a value
    additive: bool = False  # a sum over rows, so it grows with their number
    ignores_shift: bool = False  # adding a number to all the predicted values changes nothing, as for a correlation
    fraction: Callable[..., tuple[FloatArray, FloatArray] | None] | None = None  # successes and trials
    loss: Callable[..., FloatArray] | None = None  # the measure is the mean of this, to `power`
    power: float = 1.0
    denominator: Callable[..., FloatArray] | None = None  # of a ratio of sums: the row's term in the lower one


@dataclass(frozen=True)
class Derivative:
    """How to get the measure's derivative by each row's weight."""

    gradient: Callable[..., FloatArray | None] | None = None  # (sample, **options); by default, it is found numerically
    smooth: bool = True  # False if the derivative is of no use, as for a median or a maximum
    slow: bool = False  # the measure is too slow to resample, so its variance always comes from the derivative
    by_cell: bool = False  # it matters which class is taken for which


@dataclass(frozen=True, eq=False)
class Definition:
    """A measure, whatever its options."""

    name: str
    function: Callable[..., Any]
    formula: Any  # (summary, **options) -> values; None if the function alone computes the measure
    needs: Need
    range: tuple[float, float] = (0.0, 1.0)
    better: str | None = "higher"  # or "lower"; None if it has only an ideal value, or is not one number
    best: float | None = None  # the ideal value, if it is not an end of the range
    aliases: tuple[str, ...] = ()
    no_skill: NoSkill = NoSkill()
    inputs: Inputs = Inputs()
    structure: Structure = Structure()
    derivative: Derivative = Derivative()
    as_sampled: "Definition | None" = None  # if this one weights the classes to a given prevalence

    @classmethod
    def of(cls, name: str, function: Callable[..., Any], formula: Any, needs: str, **facts: Any) -> "Definition":
        """`facts` are fields of this class or of its four parts."""
        parts = {"no_skill": NoSkill, "inputs": Inputs, "structure": Structure, "derivative": Derivative}
        for key, part in parts.items():
            facts[key] = part(**{field.name: facts.pop(field.name) for field in fields(part) if field.name in facts})
        return cls(name, function, formula, Need(needs), **facts)

    @property
    def ideal(self) -> float:
        """The best possible value. NaN if the measure has neither a direction nor a `best`."""
        if self.best is not None:
            return self.best
        return math.nan if self.better is None else self.range[self.better == "higher"]

    @property
    def scorer_name(self) -> str | None:
        if self.better is None:
            return None
        return self.name if self.better == "higher" else f"neg_{self.name}"

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The function's options and their defaults."""
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name: p.default for place, p in enumerate(parameters) if place > 1 or p.default is not p.empty}

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """The options that go to the formula, with their defaults."""
        others = (*COMMON_OPTIONS, "prevalence") if self.is_reweighted_by_us else COMMON_OPTIONS
        return {name: value for name, value in self.keywords.items() if name not in others}

    @property
    def is_reweighted_by_us(self) -> bool:
        """Whether its function takes a `prevalence` that its formula knows nothing of."""
        return (
            "prevalence" in self.keywords
            and not self.inputs.own_prevalence
            and self.as_sampled is None
            and self.name in MEASURES
        )


MEASURES: dict[str, Definition] = {}
UNLISTED: dict[str, Definition] = {}  # those that only an evaluation can compute
ALIASES: dict[str, str] = {}
_KIND_BY_NEEDS = {"labels": "counts", "scores": "ranking", "risks": "ranking"}


def register_measure(formula: Any, needs: str, **facts: Any) -> Callable[[Function], Function]:
    """A decorator that registers a function as a measure, and adds the shared parameters to its docstring.

    `formula`, `needs` and `facts` are as in `Definition.of`. `kind` and `fold_size` get defaults that suit them.
    """

    def register(function: Function) -> Function:
        usual: dict[str, Any] = {"kind": _KIND_BY_NEEDS.get(needs, "other" if facts.get("loss") is None else "loss")}
        if facts.get("row_mean") or facts.get("additive"):
            usual["fold_size"] = FoldSize.ANY
        record = Definition.of(function.__name__, function, formula, needs, **{**usual, **facts})
        MEASURES[record.name] = record
        ALIASES.update(dict.fromkeys(record.aliases, record.name))
        return documented(function)

    return register
