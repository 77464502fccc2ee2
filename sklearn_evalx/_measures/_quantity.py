"""A measure with its options settled: what a scorer, an interval or a table's row is about."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._inputs import Classes, check_number, suggestion
from .._samples._samples import ClassRankings, LabelSample, Sample
from .._samples._summaries import Rows
from .._samples._undefined import Causes
from .._targets._reading import read_sample, sample_of_scores
from .._text import listing
from .._typing import Data, FloatArray, IntArray, Label
from ..exceptions import UndefinedMeasureWarning, _warn
from ._measure import ALIASES, COMMON_OPTIONS, MEASURES, Measure

CLASS_NEEDS = ("labels", "scores", "probabilities")
_SUFFIXES = {
    "macro": "average",
    "micro": "average",
    "weighted": "average",
    "ovr": "multi_class",
    "ovo": "multi_class",
    "linear": "weights",
    "quadratic": "weights",
}
_SKLEARN_NAMES = {
    "matthews_corrcoef": "mcc",
    "neg_brier_score": "neg_brier",
    "neg_mean_absolute_error": "neg_mae",
    "neg_mean_squared_error": "neg_mse",
    "neg_root_mean_squared_error": "neg_rmse",
}


@dataclass(frozen=True, eq=False)
class Quantity:
    measure: Measure
    options: dict[str, Any] = field(default_factory=dict)  # as given: without the defaults
    sign: int = 1

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(find_quantity, **self.options), (self.base_name,)

    @property
    def base_name(self) -> str:
        return ("neg_" if self.sign < 0 else "") + self.measure.name

    @cached_property
    def name(self) -> str:
        suffixes = [v for k, v in self.options.items() if isinstance(v, str) and _SUFFIXES.get(v) == k]
        return "_".join([self.base_name, *suffixes])

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {key: self.options.get(key, default) for key, default in self.measure.defaults.items()}

    @cached_property
    def fill(self) -> float | None:
        value = self.options.get("zero_division", "warn")
        if isinstance(value, str) and value == "warn":
            return None
        is_nan = isinstance(value, float) and math.isnan(value)
        return value if is_nan else check_number(value, "zero_division", -math.inf, ends="[]")

    @property
    def direction(self) -> int:
        """1 if the signed value is better when higher, -1 when lower, and 0 if neither."""
        return self.sign * {"higher": 1, "lower": -1, None: 0}[self.measure.better]

    @property
    def range(self) -> tuple[float, float]:
        """The range of the signed value."""
        low, high = self.measure.range
        return (low, high) if self.sign > 0 else (0.0 - high, 0.0 - low)

    @property
    def spans_classes(self) -> bool:
        """Whether it was asked for over all classes, so that a positive class does not apply."""
        return self.options.get("average", "binary") != "binary" or "multi_class" in self.options

    def of(self, summary: Any) -> FloatArray:
        """The values in the measure's natural sign, quietly: causes go to the enclosing `Causes`."""
        if not self.measure.several_classes and _has_class_columns(summary):
            raise ValueError(
                f"{self.name} is a measure for two classes, and there are more. "
                "Pass pos_label= to score one class against the rest."
            )
        low, high = self.measure.range
        values = np.minimum(np.maximum(self.measure.formula(summary, **self.settings), low), high)  # rounding only
        return values if self.fill is None else np.where(np.isnan(values), self.fill, values)

    def quietly(self, summary: Any, *, strict: bool = False) -> tuple[FloatArray, Causes]:
        with Causes(strict=strict, fill=self.fill) as causes:
            return self.of(summary), causes

    def value(self, sample: Sample) -> Any:
        """The value as a user gets it, with one warning if it is undefined."""
        values, causes = self.quietly(sample.summary)
        if causes.found and self.fill is None:
            _warn(causes.describe(self.name), UndefinedMeasureWarning)
        return float(values) if np.ndim(values) == 0 else values

    def read(
        self,
        truth: Data,
        prediction: Data,
        sample_weight: Data = None,
        *,
        known: Sequence[Label] | None = None,
        name: str | None = None,
    ) -> Sample:
        return read_sample(
            self.measure.needs,
            truth,
            prediction,
            needed_by=self.name,
            symmetric=self.measure.symmetric,
            pos_label=self.options.get("pos_label"),
            labels=self.options.get("labels"),
            sample_weight=sample_weight,
            known=known,
            allow_subset=self.settings.get("average", "binary") != "binary",
            name=name,
        )

    def sample(self, truth: IntArray, prediction: Any, weight: FloatArray | None, classes: Classes | None) -> Sample:
        """A sample of arrays that are already checked: codes, and one column of scores per class."""
        needs = self.measure.needs
        if classes is None or needs in ("values", "partition"):
            return Sample(truth, prediction, weight)
        if needs == "labels":
            return LabelSample(truth, prediction, weight, classes=classes)
        if self.spans_classes and len(classes) > 2:
            classes = replace(classes, positive=None)
        return sample_of_scores(needs, truth, prediction, weight, classes, self.name, self.measure.symmetric)

    def check_single_number(self) -> None:
        """Try the options on a few rows, so that a bad one fails before any model is fitted."""
        if self.settings.get("average", "") is None:
            raise ValueError(
                f"average=None gives {self.name} one value per class, and one number is needed here. "
                "Pass average='macro', or pos_label= for one class."
            )
        if self.measure.formula is not None:
            truth = np.array([0, 1, 0, 1])
            prediction = truth if self.measure.needs in ("labels", "partition") else np.array([0.2, 0.4, 0.6, 0.8])
            self.quietly(self.sample(truth, prediction, None, Classes((0, 1), 1, (0, 1), 2)).summary)


def _has_class_columns(summary: Any) -> bool:
    return isinstance(summary, ClassRankings) or (isinstance(summary, Rows) and summary.prediction.ndim == 2)


def parse_name(name: str) -> tuple[Measure, dict[str, Any], int] | None:
    """Read names such as 'recall', 'f1_macro' and 'neg_rmse'."""
    name = _SKLEARN_NAMES.get(name, name)
    sign, stem = (-1, name[4:]) if name.startswith("neg_") else (1, name)
    options: dict[str, Any] = {}
    while ALIASES.get(stem, stem) not in MEASURES:
        stem, _, suffix = stem.rpartition("_")
        if suffix not in _SUFFIXES:
            return None
        options = {_SUFFIXES[suffix]: suffix, **options}
    record = MEASURES[ALIASES.get(stem, stem)]
    valid = options.keys() <= record.keywords.keys() and (sign > 0 or record.better == "lower")
    return (record, options, sign) if valid else None


def registered(function: Any) -> tuple[str, dict[str, Any]] | None:
    """The name and options of one of our own functions, also inside `functools.partial`."""
    options = dict(function.keywords) if isinstance(function, partial) else {}
    function = function.func if isinstance(function, partial) else function
    record = MEASURES.get(getattr(function, "__name__", ""))
    return (record.name, options) if record is not None and record.function is function else None


def accepted_options(record: Measure) -> set[str]:
    """Every measure of classes accepts pos_label and labels, so that one set of options serves a list of measures."""
    shared = {"pos_label", "labels"} if record.needs in CLASS_NEEDS else set()
    return (record.keywords.keys() | shared) - {"sample_weight"}


def find_quantity(name: Any, /, **options: Any) -> Quantity:
    if own := registered(name):
        name, options = own[0], {**own[1], **options}
    if not isinstance(name, str):
        raise TypeError(f"A measure is named by a string such as 'roc_auc', and this one is {name!r}.")
    parsed = parse_name(name)
    if parsed is None:
        names = [*MEASURES, *ALIASES, *(m.scorer_name for m in MEASURES.values() if m.better == "lower")]
        raise ValueError(f"There is no measure {name!r}.{suggestion(name, names)} list_measures() shows them all.")
    record, implied, sign = parsed
    accepted = accepted_options(record)
    if unknown := sorted(options.keys() - accepted):
        takes = f"Its options are {listing(sorted(accepted))}." if accepted else "It has no options."
        raise TypeError(f"{record.name} has no option {listing(unknown, 'or')}. {takes}")
    if clash := [key for key in implied if options.get(key, implied[key]) != implied[key]]:
        raise ValueError(f"The name {name!r} contradicts {clash[0]}={options[clash[0]]!r}. Give only one of them.")
    given = {key: value for key, value in options.items() if value is not None or key not in COMMON_OPTIONS}
    return Quantity(record, {**implied, **given}, sign)


def compute(function: Callable[..., Any], truth: Data, prediction: Data, weight: Data = None, /, **options: Any) -> Any:
    """The body of a measure's public function."""
    record = MEASURES[function.__name__]
    quantity = Quantity(record, {key: value for key, value in options.items() if value is not record.keywords[key]})
    return quantity.value(quantity.read(truth, prediction, weight))
