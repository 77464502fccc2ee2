"""A user's function with a declared input, direction and range, which works as a built-in measure does."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .._inputs import check_aligned, read_weights
from .._models._fingerprint import definition_of
from .._samples._samples import Sample
from .._samples._summaries import Rows
from .._samples._undefined import ratio, undefined_where
from .._targets import Hints, Target, kind_for_user
from .._targets._needs import Need
from .._utils._text import listing
from .._utils._typing import Array, Data, FloatArray, Label
from ._custom import CustomMeasure, FunctionFormula, custom_measure, name_of, takes
from ._definition import Definition, FoldSize
from ._measure import Measure, accepted_options, find_measure, registered


@dataclass(frozen=True, eq=False)
class _Declared(CustomMeasure):
    """A result of `make_measure`, with its options."""

    @property
    def is_declared(self) -> bool:
        return True

    @property
    def base_name(self) -> str:
        return self.name

    @cached_property
    def name(self) -> str:
        return ("neg_" if self.sign < 0 else "") + self.definition.name

    @cached_property
    def identity(self) -> tuple[Any, ...]:
        """Equal whenever the same function is declared alike, so that `join` sees one measure in two evaluations."""
        definition = self.definition
        code = definition_of((definition.function, self.options))
        return type(self), code, definition.name, definition.needs, definition.range, definition.better

    def read(
        self,
        truth: Data,
        prediction: Data,
        sample_weight: Data = None,
        *,
        known: Sequence[Label] | None = None,
        name: str | None = None,
    ) -> Sample:
        if not self.needs.is_about_classes:
            return super().read(truth, prediction, sample_weight, name=name)
        name = name or self.needs.argument
        check_aligned({"y_true": truth, name: prediction, "sample_weight": sample_weight})
        hints = Hints("y_true", self.reading.pos_label, self.options.get("labels"))
        given = {"": {self.needs.argument: (name, prediction)}}
        target, predictions = kind_for_user(truth, "classification", "y_true").read_given(truth, hints, given)
        picked: Any = target.pick(self.reading, predictions[""])
        check_aligned({"y_true": truth, **self.options_by_row(len(picked))})
        return self.sample(target, slice(None), picked, read_weights(sample_weight))

    def as_sum_if_so(self, sample: Sample) -> CustomMeasure:
        is_bounded = np.isfinite(self.definition.range).all()
        return self if is_bounded or self.structure.row_mean else super().as_sum_if_so(sample)

    def apply_formula(self, summary: Any, settings: dict[str, Any] | None = None) -> FloatArray:
        values, (low, high) = np.asarray(self.definition.formula(summary)), self.definition.range
        if (outside := (values < low - 1e-9) | (values > high + 1e-9)).any():
            raise ValueError(
                f"{self.definition.name} gave {values[outside][0]:g}, which is outside its range, from {low:g} to "
                f"{high:g}. Mend the function, or pass another range to make_measure."
            )
        return undefined_where(np.isnan(values), np.clip(values, low, high), "the function gave NaN")


@dataclass(frozen=True, eq=False)
class _RowMean:
    """The formula of a `per_row` measure. One call of the function serves a whole batch of resamples."""

    name: str
    function: Callable[..., Any]
    options: dict[str, Any]

    def by_row(self, truth: Array, prediction: Array, /, **options_by_row: Any) -> FloatArray:
        # Copies, because a function that works in place would change the evaluation.
        values = np.asarray(
            self.function(truth.copy(), prediction.copy(), **self.options | options_by_row), dtype=float
        )
        if values.shape != (len(truth),):
            raise ValueError(
                f"{self.name} returned shape {values.shape} for {len(truth):,} rows. With per_row=True it must return "
                "one number for each row."
            )
        return values

    def __call__(self, rows: Rows) -> FloatArray:
        values = self.by_row(rows.truth, rows.prediction, **rows.row_options)
        is_finite = np.isfinite(values)
        mean = ratio(rows.sum(np.where(is_finite, values, 0.0)), rows.size, undefined="no row has weight")
        return undefined_where((rows.weight[..., ~is_finite] > 0).any(axis=-1), mean, "a row's value is not finite")


@dataclass(frozen=True, eq=False)
class _PerRow(_Declared):
    """A weighted mean of the function's values for single rows."""

    @property
    def takes_weights(self) -> bool:
        return True


class DeclaredMeasure:
    """What `make_measure` returns. It is called as a measure's function is."""

    def __init__(
        self,
        function: Callable[..., Any],
        needs: Need,
        better: str,
        limits: tuple[float, float],
        name: str | None,
        per_row: bool,
    ) -> None:
        self._function, self._needs, self._better = function, needs, better
        self._limits, self._per_row = limits, per_row
        self.__name__ = name or name_of(function)

    def __repr__(self) -> str:
        return f"<measure {self.__name__}: needs {self._needs}, {self._better} is better>"

    def __call__(self, y_true: Data, prediction: Data, *, sample_weight: Data = None, **options: Any) -> float:
        measure = self._bind(None, **options)
        if sample_weight is not None and not measure.takes_weights:
            raise ValueError(f"sample_weight is given, and {self.__name__} does not take it. Add that parameter.")
        return measure.score(measure.read(y_true, prediction, sample_weight))

    def _bind(self, target: Target | None, **options: Any) -> CustomMeasure:
        """The measure with these options. A function that takes `pos_label` gets the target's, unless it has one."""
        function = self._function
        if takes(function, "pos_label") and (preset := getattr(function, "keywords", {}).get("pos_label")) is not None:
            options.setdefault("pos_label", preset)  # from functools.partial
        if takes(function, "pos_label") and target and (classes := target.two_classes) and classes.positive is not None:
            options.setdefault("pos_label", classes.labels[classes.positive])
        # Any measure of classes accepts these options, but the function gets them only if it names them.
        passed = {
            key: value
            for key, value in options.items()
            if key not in ("pos_label", "labels", "horizon", "cause") or takes(function, key)
        }
        is_bounded = math.isfinite(self._limits[1] - self._limits[0])
        facts: dict[str, Any] = {
            "range": self._limits,
            "better": self._better,
            "kind": "ranking" if is_bounded else "other",
        }
        formula: _RowMean | FunctionFormula
        if self._per_row:
            formula = _RowMean(self.__name__, function, passed)
            facts |= {"row_mean": True, "fold_size": FoldSize.ANY}
            if self._limits == (0, math.inf):
                facts |= {"kind": "loss", "loss": formula.by_row}
        else:
            formula = FunctionFormula(function, passed)
            facts |= {"smooth": False, "fold_size": FoldSize.UNKNOWN}
        definition = Definition.of(self.__name__, function, formula, self._needs, **facts)
        _check_options(definition, options)
        return _PerRow(definition, options) if self._per_row else _Declared(definition, options)


def _check_options(definition: Definition, options: dict[str, Any]) -> None:
    """Refuse a misspelt option now. Inside a search it would only show as scores of NaN."""
    parameters = inspect.signature(definition.function).parameters.values()
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return
    accepted = accepted_options(definition)
    if unknown := sorted(options.keys() - accepted):
        known = f"Its options are {listing(sorted(accepted))}." if accepted else "It has no options."
        raise TypeError(f"{definition.name} has no option {listing(unknown, 'or')}. {known}")


def measure_from(given: Any, options: dict[str, Any]) -> Measure:
    """The measure for a name, one of our functions, the result of `make_measure`, or a plain function."""
    if isinstance(given, DeclaredMeasure):
        return given._bind(None, **options)
    if callable(given) and not registered(given):
        return custom_measure(given, options)
    return find_measure(given, **options)
