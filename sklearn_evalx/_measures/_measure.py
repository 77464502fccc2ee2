"""A measure with its options chosen: what a scorer, an interval or a table's row is about."""

import math
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from importlib import import_module
from numbers import Real
from typing import Any, ClassVar

import joblib
import numpy as np

from .._inputs import check_count, check_number, read_declared, read_numbers, suggestion
from .._inputs._classes import BINARY
from .._samples._samples import ClassRankings, Sample
from .._samples._summaries import Compound, Rows
from .._samples._undefined import Causes
from .._targets import Classification, Reading, Target, is_continuous, read_arguments
from .._targets._needs import Need
from .._utils._text import listing
from .._utils._typing import Array, Data, FloatArray, Label
from ..exceptions import EvalxWarning, UndefinedMeasureWarning, _warn
from ._definition import ALIASES, COMMON_OPTIONS, MEASURES, REQUIRED, UNLISTED, Definition, Structure
from ._prevalence import at_prevalence

_SUFFIXES = {
    **dict.fromkeys(("macro", "micro", "weighted", "samples"), "average"),
    **dict.fromkeys(("ovr", "ovo"), "multi_class"),
    **dict.fromkeys(("linear", "quadratic"), "weights"),
}
# Beside these, any of scikit-learn's names that is one of ours followed by '_score'.
_SKLEARN_NAMES = {
    "matthews_corrcoef": "mcc",
    "adjusted_rand": "adjusted_rand_index",
    "rand": "rand_index",
    "d2_brier": "scaled_brier",
    "brier_score_loss": "brier",
}


# Names that people try, and that spelling alone would lead to another measure, or to none.
_MEANT = {
    **dict.fromkeys(("c_index", "cindex", "concordance", "concordance_index"), ("harrell_c", "uno_c")),
    **dict.fromkeys(("auc", "auroc", "roc", "c_statistic"), ("roc_auc", "time_auc")),
    **dict.fromkeys(("auprc", "aupr", "ap"), ("average_precision", "pr_auc")),
    **dict.fromkeys(("ece", "ici"), ("calibration_error",)),
    "kappa": ("cohen_kappa", "fleiss_kappa"),
    "ibs": ("integrated_brier",),
}
_SHOWN_ELSEWHERE = ("better", "pos_label", "labels", "multilabel")


def _content(value: Any) -> Any:
    """A hashable key that is equal only for equal values. A `repr` would leave out the middle of a large table."""
    return value if value is None or isinstance(value, str | int) else joblib.hash(value)


def _rising_times(given: Data) -> tuple[float, ...]:
    times = read_numbers(given, "times")
    if (np.diff(times) <= 0).any():
        raise ValueError(f"times must be rising times, and are {listing(times.tolist())}. Sort them, and drop repeats.")
    return tuple(times.tolist())


@dataclass(frozen=True, eq=False)
class Measure:
    """A measure's definition with its options. `sign` is -1 for a 'neg_' name, and otherwise 1.

    Its *natural sign* is the one before `sign` is applied. A *summary* is what its formula reads, such as a confusion
    matrix; it may hold a batch of folds or resamples, and then gives one value for each.
    """

    definition: Definition
    options: dict[str, Any] = field(default_factory=dict)  # as given: without the defaults
    sign: int = 1

    is_stored: ClassVar[bool] = False  # only its results were kept, and not its function

    def __post_init__(self) -> None:
        if self.options.get("prevalence") is not None and self.definition.is_reweighted_by_us:
            object.__setattr__(self, "definition", at_prevalence(self.definition))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(find_measure, **self.options), (self.base_name,)

    @property
    def needs(self) -> Need:
        return self.definition.needs

    @property
    def structure(self) -> Structure:
        return self.definition.structure

    @property
    def base_name(self) -> str:
        return ("neg_" if self.sign < 0 else "") + self.definition.name

    @cached_property
    def name(self) -> str:
        """The name with its sign and the suffixes of its options, such as 'f1_macro'."""
        suffixes = [v for k, v in self.options.items() if isinstance(v, str) and _SUFFIXES.get(v) == k]
        return "_".join([self.base_name, *suffixes])

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The keyword arguments of the formula: the options that it takes, with their defaults filled in."""
        settings = {key: self.options.get(key, default) for key, default in self.definition.defaults.items()}
        # A table of costs is in the order of `labels`, so its formula needs them too.
        return {**settings, "labels": self.reading.labels} if "costs" in settings else settings

    @cached_property
    def identity(self) -> tuple[Any, ...]:
        """Equal for measures that have the same values, apart from their sign."""
        return self.definition, *sorted((key, _content(value)) for key, value in self.options.items())

    @cached_property
    def title(self) -> str:
        """The name, with the options that it does not already imply."""
        shown = [
            f"{key}={value:g}" if isinstance(value, Real) and not isinstance(value, bool) else f"{key}={value!r}"
            for key, value in self.options.items()
            if key not in _SHOWN_ELSEWHERE and isinstance(value, Real | str) and _SUFFIXES.get(str(value)) != key
        ]
        return f"{self.name}({', '.join(shown)})" if shown else self.name

    def label(self, name: str) -> str:
        """How to print the measure that goes by this name: with its options, and marked if its sign is turned."""
        parsed = parse_name(name)
        is_plain_name = name == self.name or (parsed is not None and parsed[0].function is self.definition.function)
        label = name + self.title.removeprefix(self.name) if is_plain_name else name
        return f"neg_{label}" if self.sign < 0 and not name.startswith("neg") else label

    @cached_property
    def reading(self) -> Reading:
        """Which kind of prediction the measure takes, and the options that decide how its input is read."""
        m, options = self.definition, self.options
        labels, times = options.get("labels"), options.get("times")
        # Measures of labels all read alike, unless they are given `labels`.
        by_class = not m.needs.depends_on_threshold or labels is not None
        return Reading(
            m.needs,
            self.name,
            symmetric=m.inputs.symmetric and by_class,
            spans_classes=self.spans_classes and by_class,
            pos_label=options.get("pos_label"),
            labels=None if labels is None else tuple(read_declared(labels)),
            horizon=options.get("horizon"),
            cause=options.get("cause"),
            times=None if times is None else _rising_times(times),
            quantile=options.get("alpha", m.keywords.get("alpha")) if m.needs.is_in_target_units else None,
            nominal=options.get("nominal"),
            season=check_count(options.get("season", 1), "season") if options.get("y_train", ()) is None else None,
            timed="horizon" in m.keywords,
            whole_rows=m.inputs.whole_rows,
            margins=m.inputs.margins,
            takes_pos_label="pos_label" in m.keywords or not m.needs.is_an_order,
        )

    def suits(self, target: Target) -> bool:
        """Whether the measure applies to this kind of target."""
        timed = not self.reading.timed or target.is_censored
        return (timed and self.reading.needs in target.sources) or (
            self.definition.inputs.also_values and "values" in target.sources
        )

    def reading_for(self, target: Target) -> Reading:
        """`reading` for this target, as plain values if it lacks the usual kind. Raises if it does not suit."""
        if not self.suits(target):
            are_codes = self.needs is Need.VALUES and target.fitted_classes
            remedy = (
                "If y holds quantities, pass task='regression'."
                if are_codes
                else "list_measures() shows what each one needs."
            )
            raise ValueError(f"{self.name} is no measure for {target.task}. {remedy}")
        return self.reading if self.reading.needs in target.sources else replace(self.reading, needs=Need.VALUES)

    @property
    def is_declared(self) -> bool:
        """Whether its input, direction and range are known, as they are not for a plain function."""
        return True

    @property
    def takes_weights(self) -> bool:
        return "sample_weight" in self.definition.keywords

    @cached_property
    def fill(self) -> float | None:
        """The value that `zero_division` puts in place of an undefined one. None for 'warn'."""
        value = self.options.get("zero_division", "warn")
        if isinstance(value, str) and value == "warn":
            return None
        is_nan = isinstance(value, float) and math.isnan(value)
        return value if is_nan else check_number(value, "zero_division", -math.inf, ends="[]")

    @property
    def direction(self) -> int:
        """1 if the signed value is better when higher, -1 when lower, and 0 if neither."""
        return self.sign * {"higher": 1, "lower": -1, None: 0}[self.options.get("better", self.definition.better)]

    @property
    def range(self) -> tuple[float, float]:
        """The range of the signed value."""
        low, high = self.definition.range
        return (low, high) if self.sign > 0 else (0.0 - high, 0.0 - low)

    @property
    def spans_classes(self) -> bool:
        """Whether it was asked for over all classes, so that a positive class does not apply."""
        return (
            self.options.get("average", "binary") != "binary"
            or "multi_class" in self.options
            or self.definition.name == "top_k_accuracy"
        )

    def apply_formula(self, summary: Any, settings: dict[str, Any] | None = None) -> FloatArray:
        """The values in the measure's natural sign. Causes of undefined ones go to the enclosing `Causes`."""
        if not self.definition.inputs.several_classes and _has_class_columns(summary):
            raise ValueError(
                f"{self.name} is a measure for two classes, and there are more. "
                "Pass pos_label= to score one class against the rest."
            )
        low, high = self.definition.range
        formula = self.definition.formula
        settings = settings or self.settings
        values = summary.combine(formula, settings) if isinstance(summary, Compound) else formula(summary, **settings)
        values = np.minimum(np.maximum(values, low), high)  # rounding can put a value just outside the range
        return values if self.fill is None else np.where(np.isnan(values), self.fill, values)

    def value_and_causes(
        self, summary: Any, *, strict: bool = False, penalty: float | None = None
    ) -> tuple[FloatArray, Causes]:
        """The values in the natural sign, and why any are undefined.

        With `strict`, an average over classes is undefined if one class is. `penalty` is the value of an undefined
        class that the truth holds.
        """
        with Causes(strict=strict, fill=self.fill, penalty=penalty) as causes:
            return self.apply_formula(summary), causes

    def refuse_count_of_rows(self, reason: str) -> None:
        """A budget of k rows means something else in a set of another size."""
        if self.structure.kind == "top rows" and self.settings["k"] >= 1:
            raise ValueError(f"k={self.settings['k']:g} is a number of rows, and {reason}. Give k as a share, below 1.")

    def value(self, summary: Any) -> FloatArray:
        """The values in the measure's natural sign. They are NaN where it is undefined, with no warning."""
        return self.value_and_causes(summary)[0]

    def value_of(self, target: Target, rows: Any, prediction: Array, weight: FloatArray | None) -> float:
        """The `value` of one prediction for these rows of the target."""
        return float(self.value(self.sample(target, rows, prediction, weight).summary))

    def score(self, sample: Sample) -> Any:
        """The value as a user gets it, with one warning if it is undefined."""
        return self.reported(*self.value_and_causes(sample.summary))

    def reported(self, values: FloatArray, causes: Causes) -> Any:
        if causes.found and self.fill is None:
            _warn(causes.describe(self.name), UndefinedMeasureWarning)
        for remark in causes.remarks:
            _warn(f"{self.name}: {remark}", EvalxWarning)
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
        """Check a user's arrays, and make a sample of them.

        `known` lists the classes that the model knows, and `name` is what errors call the prediction.
        """
        reading = self.reading
        if self.definition.inputs.also_values and reading.pos_label is None and is_continuous(truth):
            reading = replace(reading, needs=Need.VALUES)
        elif reading.labels is not None and self.settings.get("average", "binary") != "binary":
            reading = replace(reading, spans_classes=True)
        return read_arguments(reading, truth, prediction, sample_weight, name=name, known=known)

    def sample(self, target: Target, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        """A sample of predictions that are already checked and aligned with the target."""
        return target.sample(self.reading_for(target), rows, prediction, weight)

    def options_by_row(self, n_rows: int) -> dict[str, Any]:
        """The options that hold a value for each row of the data, and must follow their rows."""
        return {}

    def check_single_number(self) -> None:
        """Try the options on a few rows, so that a bad one fails before any model is fitted."""
        settings, needs = self.settings, self.definition.needs
        if settings.get("average", "") is None:
            raise ValueError(
                f"average=None gives {self.name} one value per class, and one number is needed here. "
                "Pass average='macro', or pos_label= for one class."
            )
        if self.definition.name == "top_k_accuracy":  # which k are allowed depends on the number of classes
            check_count(settings["k"], "k", 1)
        elif needs in Classification.sources and "costs" not in settings and settings.get("average") != "samples":
            target = Classification(np.array([0, 1, 0, 1]), BINARY)
            risks = np.array([[0.8, 0.2], [0.6, 0.4], [0.4, 0.6], [0.2, 0.8]])
            prediction = risks if needs.is_by_class else target.values
            self.value_and_causes(target.sample(Reading(needs), slice(None), prediction, None).summary)


def _has_class_columns(summary: Any) -> bool:
    return isinstance(summary, ClassRankings) or (isinstance(summary, Rows) and summary.prediction.ndim == 2)


def parse_name(name: str) -> tuple[Definition, dict[str, Any], int] | None:
    """The (definition, implied options, sign) of a name such as 'recall', 'f1_macro' or 'neg_rmse', or None."""
    import_module("sklearn_evalx.metrics")  # the measures register themselves there, and the package imports lazily
    if name in UNLISTED:
        return UNLISTED[name], {}, 1
    sign, stem = (-1, name[4:]) if name.startswith("neg_") else (1, name)
    stem = stem if stem in MEASURES else stem.removesuffix("_score")
    stem, options = _SKLEARN_NAMES.get(stem, stem), dict[str, Any]()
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


def accepted_options(record: Definition) -> set[str]:
    """The names of the options that a measure accepts.

    Some are accepted by every measure of classes or of intervals, so that one set of options serves a list of measures.
    """
    shared = {"pos_label", "labels", "horizon", "cause"} if record.needs.is_about_classes else set()
    if record.needs is Need.INTERVALS:
        shared = {"nominal"}
    return (record.keywords.keys() | shared) - {"sample_weight"}


def named_measure(name: Any) -> Measure:
    """The measure of this name with only the options that the name implies, so it may lack a required one."""
    if not isinstance(name, str):
        raise TypeError(f"A measure is named by a string such as 'roc_auc', and this one is {name!r}.")
    parsed = parse_name(name)
    if parsed is None:
        names = [*MEASURES, *ALIASES, *(m.scorer_name for m in MEASURES.values() if m.better == "lower")]
        meant = _MEANT.get(name.lower().replace("-", "_"))
        hint = f" Did you mean {listing(meant, 'or')}?" if meant else suggestion(name, names, cutoff=0.72)
        raise ValueError(f"There is no measure {name!r}.{hint} list_measures() shows them all.")
    return Measure(*parsed)


def find_measure(name: Any, /, **options: Any) -> Measure:
    """The built-in measure for a name or for one of our functions. Raises if an option is unknown or missing."""
    if found := registered(name):
        name, options = found[0], found[1] | options
    named = named_measure(name)
    record, implied, sign = named.definition, named.options, named.sign
    accepted = accepted_options(record)
    if unknown := sorted(options.keys() - accepted):
        takes = f"Its options are {listing(sorted(accepted))}." if accepted else "It has no options."
        raise TypeError(f"{record.name} has no option {listing(unknown, 'or')}. {takes}")
    if clash := [key for key in implied if options.get(key, implied[key]) != implied[key]]:
        raise ValueError(f"The name {name!r} contradicts {clash[0]}={options[clash[0]]!r}. Give only one of them.")
    if missing := [key for key, default in record.keywords.items() if default is REQUIRED and key not in options]:
        raise TypeError(
            f"{record.name} needs {missing[0]!r}. Pass it as an option, or bind it with functools.partial. The command "
            f"takes '{record.name}({missing[0]}=VALUE)'."
        )
    given = {key: value for key, value in options.items() if value is not None or key not in COMMON_OPTIONS}
    given.pop("multilabel", None)  # stored predictions and a model's are never masks
    return Measure(record, {**implied, **deepcopy(given)}, sign)  # the caller may change a table of costs later


def measure_for(target: Target, name: Any, /, **options: Any) -> Measure:
    """As `find_measure`, with the options that an evaluation of this target supplies."""
    if found := registered(name):
        name, options = found[0], found[1] | options
    definition = named_measure(name).definition
    if definition.needs in (Need.INTERVALS, Need.QUANTILES) and definition.needs not in target.sources:
        raise ValueError(f"{definition.name} needs {definition.needs.in_words}, and this evaluation has none.")
    if definition.needs is Need.MARKS and definition.name not in target.default_measures():
        raise ValueError(
            f"{definition.name} is not the measure of this evaluation. Use {target.default_measures()[0]!r}."
        )
    supplied = {"y_train": None} if "y_train" in definition.keywords else {}  # None stands for each split's own rows
    return find_measure(name, **(supplied | target.implied_options(definition.needs) | options))


@cache
def _without_options(record: Definition) -> Measure:
    return Measure(record)


def compute(function: Callable[..., Any], truth: Data, prediction: Data, weight: Data = None, /, **options: Any) -> Any:
    """The body of a measure's public `function`: read the input, and score it with these options."""
    record = MEASURES[function.__name__]
    chosen = {key: value for key, value in options.items() if value is not record.keywords[key]}
    measure = Measure(record, chosen) if chosen else _without_options(record)
    return measure.score(measure.read(truth, prediction, weight))
