"""The measure that a script used, in a form that can be applied again."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn import metrics

from .._utils._compat import is_sklearn_scorer, scorer_parts
from .._utils._typing import Array, Data

PREDICTING = ("predict", "predict_proba", "decision_function")


@dataclass(frozen=True)
class Metric:
    function: Callable[..., Any]
    methods: tuple[str, ...] = ("predict",)  # of which it reads the first that the model has
    column: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict, compare=False)

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "score").removesuffix("_score")

    @property
    def direction(self) -> int:
        return -1 if self.name.endswith(("_error", "_loss", "_deviance")) else 1

    def __call__(self, y: Array, outputs: Mapping[str, Array]) -> float:
        output = outputs[next(method for method in self.methods if method in outputs)]
        if self.column is not None and output.ndim == 2:
            output = output[:, self.column]
        return float(self.function(y, output, **self.options))

    def outputs_of(self, model: Any, X: Data) -> dict[str, Array]:
        method = next(method for method in self.methods if hasattr(model, method))
        return {method: np.asarray(getattr(model, method)(X))}


def metric_of_scorer(scoring: Any, classes: Array | None) -> Metric | None:
    """The measure behind a scorer or its name. None for a function of the model, which cannot be taken apart."""
    scorer = metrics.get_scorer(scoring) if isinstance(scoring, str) else scoring
    if not is_sklearn_scorer(scorer) or type(scorer).__module__.startswith("sklearn_evalx"):
        return None
    function, options, _, methods = scorer_parts(scorer)
    return Metric(function, tuple(methods), 1 if classes is not None and len(classes) == 2 else None, options)


def usual_metric(y: Array, classes: Array | None, outputs: Mapping[str, Array]) -> Metric | None:
    """What `score` would give, for a script whose own measure was not seen."""
    if y.dtype.names:
        return None
    if classes is None:
        return Metric(metrics.r2_score)
    if "predict" in outputs or not outputs:
        return Metric(metrics.accuracy_score)
    if len(classes) == 2:
        return Metric(metrics.roc_auc_score, tuple(outputs), 1)
    return Metric(metrics.log_loss, ("predict_proba",)) if "predict_proba" in outputs else None


def match(given: Array, outputs: Mapping[str, Array]) -> tuple[tuple[str], int | None] | None:
    """The method and the column of the output that a measure was given. None if it is none of them."""
    for method, output in outputs.items():
        if given.size == output.size and (given.ravel() == output.ravel()).all():
            return (method,), None
        for column in range(output.shape[1] if output.ndim == 2 and given.shape == output.shape[:1] else 0):
            if (given == output[:, column]).all():
                return (method,), column
    return None
