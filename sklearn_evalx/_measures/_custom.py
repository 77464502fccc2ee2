"""A user's own function, wrapped as a measure so that it can be pooled and resampled."""

import inspect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np

from .._inputs import as_array, check_aligned, read_weights, refuse_any_missing
from .._inputs._arrays import has_rows
from .._samples._samples import Sample
from .._samples._summaries import options_of_rows
from .._targets import Reading, Target
from .._targets._needs import Need
from .._utils._compat import is_sklearn_scorer, scorer_parts
from .._utils._typing import Array, Data, FloatArray, Label
from ._definition import MEASURES, Definition, FoldSize, Structure
from ._measure import Measure, parse_name, registered

_ESTIMATOR_NAMES = ("estimator", "est", "model", "clf", "classifier", "regressor", "pipeline")
_NEEDS_BY_METHOD = {"predict_proba": "probabilities", "decision_function": "scores"}
_NEEDS_BY_WORD = {
    **dict.fromkeys(("prob", "probs", "proba", "probas", "probability", "probabilities"), "probabilities"),
    **dict.fromkeys(("risk", "risks"), "probabilities"),
    **dict.fromkeys(("score", "scores", "decision", "decisions"), "scores"),
}
_GLUED_WORDS = re.compile(rf"(y|pred|predicted|pos|risk)*({'|'.join(_NEEDS_BY_WORD)})")  # 'yscore', 'predprob'
_WORDS_OF_A_THRESHOLD = {"high", "low", "is", "above", "below", "over", "binary", "thresholded"}
_WORDS_OF_A_LABEL = {"class", "classes", "label", "labels", "flag", "flags", "group", "category", "band", "level"}


def name_of(function: Any, anonymous: str = "score") -> str:
    """The name of a function, also inside a scorer or a `partial`. A lambda is called `anonymous`."""
    function = scorer_parts(function)[0] if is_sklearn_scorer(function) else function
    name = getattr(getattr(function, "func", function), "__name__", type(function).__name__)
    return anonymous if name == "<lambda>" else name


def positional(function: Callable[..., Any]) -> list[inspect.Parameter]:
    return [p for p in inspect.signature(function).parameters.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]


def is_scorer_function(function: Callable[..., Any]) -> bool:
    """Whether it is called as `(estimator, X, y)`."""
    parameters = positional(function)
    n_required = sum(p.default is p.empty for p in parameters)
    return n_required > 2 or bool(parameters and parameters[0].name in _ESTIMATOR_NAMES)


def takes(function: Callable[..., Any], parameter: str) -> bool:
    return parameter in inspect.signature(function).parameters


def _within_reach(function: Any, options: dict[str, Any]) -> dict[str, Any]:
    """By name, what a function can read beside the truth and the predictions, also from inside a dictionary."""
    inner = getattr(function, "func", function)
    parameters = inspect.signature(inner).parameters
    found = {name: p.default for name, p in parameters.items()} | getattr(inner, "__dict__", {})
    if inspect.isfunction(inner):
        scope = inspect.getclosurevars(inner)
        found = {**scope.globals, **scope.nonlocals, **found}
    found |= (
        dict(zip(parameters, getattr(function, "args", ()), strict=False)) | getattr(function, "keywords", {}) | options
    )
    return found | {str(key): item for each in found.values() if isinstance(each, dict) for key, item in each.items()}


@dataclass(frozen=True, eq=False)
class CustomMeasure(Measure):
    """A measure that calls a user's function, with the labels and predictions as they were given."""

    guessed: bool = False  # nothing said which kind of prediction the function wants

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.definition, self.options, self.sign, self.guessed)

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
        check_aligned({"y_true": truth, **self.options_by_row(len(first))})
        return self._with_options(Sample(first, second, read_weights(sample_weight)), len(first), slice(None))

    @cached_property
    def array_options(self) -> dict[str, Any]:
        """The options that could have a value for each row."""
        given = {**getattr(self.definition.function, "keywords", {}), **self.definition.formula.options, **self.options}
        is_array = {name: isinstance(v, list | tuple) or bool(getattr(v, "shape", ())) for name, v in given.items()}
        return {name: value for name, value in given.items() if is_array[name] and name not in ("labels", "y_train")}

    def options_by_row(self, n_rows: int) -> dict[str, Any]:
        return {name: value for name, value in self.array_options.items() if has_rows(value, n_rows)}

    def _with_options(self, sample: Sample, n_rows: int, rows: Any) -> Sample:
        by_row = self.options_by_row(n_rows)
        return replace(sample, row_options=options_of_rows(by_row, rows)) if by_row else sample

    def sample(self, target: Target, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        return self._with_options(super().sample(target, rows, prediction, weight), len(target.values), rows)

    def refuse_captured_rows(self, sample: Sample, n_rows: int) -> None:
        """Raise if the function pairs the rows with an array from outside, which cannot follow them."""
        if len(sample) != n_rows:
            return
        within_reach = _within_reach(self.definition.function, self.definition.formula.options | self.options)
        captured = [
            name for name, value in within_reach.items() if has_rows(value, n_rows) and name not in sample.row_options
        ]
        shuffled = sample.take(np.random.default_rng(0).permutation(n_rows)) if captured else None
        if shuffled and not np.isclose(self.value(sample.summary), self.value(shuffled.summary), equal_nan=True):
            raise ValueError(
                f"{self.name} pairs the rows with {captured[0]!r} by position, and folds and resamples change their "
                f"order. Make it a parameter, and pass functools.partial(function, {captured[0]}=...)."
            )

    @property
    def is_declared(self) -> bool:
        return False

    @property
    def base_name(self) -> str:
        return self.definition.name

    @cached_property
    def settings(self) -> dict[str, Any]:
        return {}

    @cached_property
    def reading(self) -> Reading:
        function = self.definition.function
        pos_label = self.options.get("pos_label", getattr(function, "keywords", {}).get("pos_label"))
        return Reading(
            self.needs,
            self.name,
            pos_label=pos_label,
            quantile=self.options.get("alpha") if _scores_a_quantile(function) else None,
            raw=True,
            takes_pos_label=takes(function, "pos_label"),
            array_options=joblib.hash(self.array_options) if self.array_options else None,
        )

    @cached_property
    def name(self) -> str:
        return self.definition.name

    def check_single_number(self) -> None:
        """Skip the trial on a few rows, since the input that the function expects is not known."""

    def as_sum_if_so(self, sample: Sample) -> "CustomMeasure":
        """This measure, marked as a sum over rows if its value doubles when every row is given twice.

        A sum is reported on the scale of one fold, so it must not be pooled as a mean is.
        """
        once, twice = (float(self.value(sample.summarize(times * sample.weights))) for times in (1, 2))
        if not (once and math.isclose(twice, 2 * once, rel_tol=1e-6)):
            return self
        return replace(
            self, definition=replace(self.definition, structure=Structure(additive=True, fold_size=FoldSize.ANY))
        )


@dataclass(frozen=True, eq=False)
class FunctionFormula:
    """Calls a custom function on each weighting of the rows."""

    function: Callable[..., Any]
    options: dict[str, Any]

    def _call(self, truth: Array, prediction: Array, weight: FloatArray | None = None, /, **by_row: Any) -> float:
        if weight is not None and "sample_weight" in by_row:  # an option, such as amounts, on top of the rows' weights
            weight, by_row["sample_weight"] = None, weight * np.asarray(by_row["sample_weight"])
        # A weighted median of equal weights need not be the median.
        weights = {} if weight is None or (weight == 1).all() else {"sample_weight": weight}
        value = self.function(truth, prediction, **self.options | by_row | weights)
        if np.ndim(value) or isinstance(value, dict):
            shape = "a dictionary" if isinstance(value, dict) else f"shape {np.shape(value)}"
            raise ValueError(f"{name_of(self.function)} returned {shape}. It must return one number.")
        return float(value)

    def __call__(self, rows: Any) -> FloatArray:
        return rows.each(self._call) if takes(self.function, "sample_weight") else rows.each_repeated(self._call)


def custom_measure(
    function: Callable[..., Any], options: dict[str, Any], name: str | None = None, **facts: Any
) -> CustomMeasure:
    """Wrap a function as a measure. Its input, range and direction are unknown unless `facts` gives them."""
    unknown: dict[str, Any] = {
        "needs": Need.UNKNOWN,
        "range": (-np.inf, np.inf),
        "better": None,
        "fold_size": FoldSize.UNKNOWN,
    }
    formula = FunctionFormula(function, options)
    return CustomMeasure(Definition.of(name or name_of(function), function, formula, smooth=False, **unknown | facts))


def _built_in_equivalent(function: Any) -> Definition | None:
    """The definition of our measure that matches a function of scikit-learn. None for any other function."""
    function = getattr(function, "func", function)
    parsed = parse_name(getattr(function, "__name__", "")) if callable(function) else None
    return parsed[0] if parsed and getattr(function, "__module__", "").startswith("sklearn.") else None


def _scores_a_quantile(function: Any) -> bool:
    """Whether it is scikit-learn's pinball loss or ours, or their D², whose `alpha` is the level of a quantile."""
    twin = MEASURES[found[0]] if (found := registered(function)) else _built_in_equivalent(function)
    return twin is not None and "alpha" in twin.keywords and twin.needs.is_in_target_units


def _needs_by_use(function: Any) -> str | None:
    """The kind of prediction that a function needs, judged by the known measures that its code refers to.

    `lambda y, p: roc_auc_score(y, p)` needs 'scores'. None if it refers to none.
    """
    code = getattr(function, "__code__", None)
    scope = getattr(function, "__globals__", {})
    if code is None:
        return None
    seen = [*(scope.get(name) for name in code.co_names), *inspect.getclosurevars(function).nonlocals.values()]
    seen += [vars(module).get(name) for module in seen if inspect.ismodule(module) for name in code.co_names]
    equivalents = [
        MEASURES[f.__name__] if registered(f) else _built_in_equivalent(f) for f in seen if inspect.isfunction(f)
    ]
    needs = {twin.needs for twin in equivalents if twin}
    for need in ("probabilities", "scores"):
        if need in needs:
            return need
    return next(iter(needs), None)


def _second_parameter(function: Any) -> str:
    """The name of the function's second parameter, or '' if it has none."""
    return [*inspect.signature(function).parameters, "", ""][1]


def _needs_by_name(parameter: str) -> str | None:
    """'probabilities' or 'scores' if a parameter's name says so, and None if it says nothing.

    'unclear' if the name could as well mean labels, as `high_risk` does.
    """
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", parameter)]
    kinds = {_NEEDS_BY_WORD[found[2]] for word in words if (found := _GLUED_WORDS.fullmatch(word))}
    if not kinds:
        hints = re.search(r"prob(?!lem)|risk|score|decision", parameter.lower())
        return "unclear" if hints and words[-1] not in _WORDS_OF_A_LABEL else None
    is_thresholded = (
        bool(_WORDS_OF_A_THRESHOLD & set(words)) or words[-1] in _WORDS_OF_A_LABEL or words[-2:] == ["at", "risk"]
    )
    if (is_thresholded and not words[0].startswith("prob")) or words[-1].endswith(("decision", "decisions")):
        return "unclear"
    return "probabilities" if "probabilities" in kinds else "scores"


def _needs_of(function: Any, target: Target) -> str | None:
    """The kind of prediction that a plain function takes, from its second parameter's name or else from its code.

    None if neither says. An unclear name is refused if the target offers scores, and the code does not settle it.
    """
    parameter = _second_parameter(function)
    by_name = _needs_by_name(parameter)
    if by_name != "unclear":
        return by_name or _needs_by_use(function)
    by_use = _needs_by_use(function)
    if by_use is None and "scores" in target.sources:
        raise ValueError(
            f"The parameter {parameter!r} of {name_of(function)} could mean labels or numbers. Name it y_pred for "
            "labels, y_score for scores, or y_proba for probabilities."
        )
    return by_use or target.usual_need


def bound_to(target: Target, given: Callable[..., Any], name: str | None = None, **options: Any) -> CustomMeasure:
    """A function `(y_true, prediction)`, or a `make_scorer` object, as a measure of this target's predictions."""
    function, bound, sign, methods = scorer_parts(given) if is_sklearn_scorer(given) else (given, {}, 0, ())
    twin = _built_in_equivalent(function)
    options = {**bound, **options}
    facts: dict[str, Any] = {}
    if twin:
        facts = {"range": twin.range, "better": twin.better}
        facts |= {key: getattr(twin.structure, key) for key in ("fold_size", "row_mean", "within_class")}
    if sign:
        facts["better"] = "higher" if sign > 0 else "lower"
        wants: str | None = _NEEDS_BY_METHOD.get(methods[0], target.usual_need)
    else:
        wants = twin.needs if twin else _needs_of(function, target)
    needs = wants if wants in ("scores", "probabilities") and wants in target.sources else target.usual_need
    given_options = {**getattr(function, "keywords", {}), **options}
    pos_label = given_options.get("pos_label")
    lacks_pos_label = (
        pos_label is None and takes(function, "pos_label") and given_options.get("average", "binary") == "binary"
    )
    if lacks_pos_label and (classes := target.two_classes) and classes.positive is not None:
        options["pos_label"] = classes.labels[classes.positive]
    measure = custom_measure(function, options, name or name_of(function), needs=needs, **facts)
    guessed = wants is None and Need(needs).depends_on_threshold
    if pos_label is None:
        given_options.pop("pos_label", None)
    return replace(measure, options=given_options, sign=sign or 1, guessed=guessed)
