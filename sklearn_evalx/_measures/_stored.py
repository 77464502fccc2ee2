"""A measure of which only the results were kept: a scorer, one that needs X, or a saved custom function."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NoReturn

from .._targets import Reading, Target
from .._targets._needs import Need
from ._definition import Definition
from ._measure import Measure


def _gone(*_: Any) -> NoReturn:
    raise ValueError("The measure was scored during the run, and its function was not kept. Pass the function.")


@dataclass(frozen=True, eq=False)
class StoredMeasure(Measure):
    """Each model's results stand in `Model.fixed`, under this measure's name."""

    printed: str = ""

    is_declared, is_stored, takes_weights = False, True, True

    @classmethod
    def of(
        cls, name: str, limits: tuple[float, float] = (-math.inf, math.inf), direction: int = 0, label: str = ""
    ) -> "StoredMeasure":
        better = {1: "higher", -1: "lower", 0: None}[direction]
        return cls(Definition(name, _gone, _gone, Need.UNKNOWN, limits, better), printed=label)

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredMeasure.of, (self.name, self.range, self.direction, self.printed)

    @cached_property
    def identity(self) -> tuple[Any, ...]:
        return "stored", self.name

    def label(self, name: str) -> str:
        return self.printed or name if name == self.name else name

    def reading_for(self, target: Target) -> Reading:
        return self.reading

    def sample(self, *_: Any) -> NoReturn:
        _gone()
