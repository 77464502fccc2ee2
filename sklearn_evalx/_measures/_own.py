"""A user's own function, dressed as a measure so that it can be resampled."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._inputs import as_array, check_aligned, read_weights, refuse_any_missing
from .._samples._samples import Sample
from .._typing import Array, Data, FloatArray, Label
from ._measure import Measure
from ._quantity import Quantity, find_quantity, registered


def name_of(function: Any) -> str:
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return "score" if name == "<lambda>" else name


def takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


@dataclass(frozen=True, eq=False)
class _OwnQuantity(Quantity):
    def read(
        self,
        truth: Data,
        prediction: Data,
        sample_weight: Data = None,
        *,
        known: Sequence[Label] | None = None,
        name: str | None = None,
    ) -> Sample:
        columns = {"y_true": truth, name or "prediction": prediction}
        check_aligned({**columns, "sample_weight": sample_weight})
        first, second = (refuse_any_missing(as_array(values, key), key) for key, values in columns.items())
        return Sample(first, second, read_weights(sample_weight))

    @property
    def settings(self) -> dict[str, Any]:
        return {}

    def check_single_number(self) -> None:
        """Nothing is known of the input that the function expects."""


def own_quantity(function: Callable[..., Any], options: dict[str, Any], name: str | None = None) -> Quantity:
    def call(truth: Array, prediction: Array, weight: FloatArray | None = None) -> float:
        plain = weight is None or (weight == 1).all()  # a weighted median of equal weights need not be the median
        value = function(truth, prediction, **options, **({} if plain else {"sample_weight": weight}))
        if np.ndim(value):
            raise ValueError(f"{name_of(function)} returned shape {np.shape(value)}. It must return one number.")
        return float(value)

    def formula(rows: Any) -> FloatArray:
        return rows.each(call) if takes(function, "sample_weight") else rows.each_repeated(call)

    return _OwnQuantity(Measure(name or name_of(function), function, formula, "own", (-np.inf, np.inf), better=None))


def quantity_or_function(measure: Any, options: dict[str, Any]) -> Quantity:
    if callable(measure) and not registered(measure):
        return own_quantity(measure, options)
    return find_quantity(measure, **options)
