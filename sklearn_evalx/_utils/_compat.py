"""Every use of the private names of scikit-learn and scikit-survival."""

from collections.abc import Callable
from copy import copy
from inspect import signature
from types import CellType
from typing import Any

from narwhals.dependencies import is_pyarrow_chunked_array, is_pyarrow_table
from sklearn import get_config
from sklearn.metrics._scorer import _BaseScorer, _PassthroughScorer, _Scorer
from sklearn.preprocessing import TargetEncoder
from sklearn.utils import _safe_indexing

ENCODER_TAKES_SPLITS = "params" in signature(TargetEncoder.fit_transform).parameters  # from scikit-learn 1.9


def safe_indexing(values: Any, positions: Any, *, axis: int = 0) -> Any:
    if is_pyarrow_table(values) or is_pyarrow_chunked_array(values):  # which scikit-learn 1.6 cannot cut
        return values.select(list(positions)) if axis else values.take(positions)
    return _safe_indexing(values, positions, axis=axis)


class ScorerBase(_Scorer):
    """A scorer that scikit-learn accepts as one of its own, and that still sees the estimator.

    `make_scorer` hides `classes_` from the function, and a plain callable has no metadata routing and is
    refused by `TunedThresholdClassifierCV`. That class takes `on_labels` and calls it at each threshold.
    """

    def __init__(self, on_labels: Callable[..., float], keywords: dict[str, Any], methods: tuple[str, ...]) -> None:
        super().__init__(on_labels, 1, keywords, methods)

    def _value(self, estimator: Any, X: Any, y: Any, sample_weight: Any, predict: Callable[[], Any]) -> float:
        """The score. `predict()` gives the model's labels or values for X, and may share them with other scorers."""
        raise NotImplementedError

    @property
    def _takes_weights(self) -> bool:
        raise NotImplementedError

    def _accept_sample_weight(self) -> bool:
        return self._takes_weights

    def __call__(self, estimator: Any, X: Any, y_true: Any = None, sample_weight: Any = None) -> float:
        return self._value(estimator, X, y_true, sample_weight, lambda: estimator.predict(X))

    def _score(self, method_caller: Any, estimator: Any, X: Any, y_true: Any = None, **metadata: Any) -> float:
        # Only `predict` may come from the cache that scorers share: it holds scores for whichever class came first.
        def predict() -> Any:
            return method_caller(estimator, "predict", X, pos_label=None)

        return self._value(estimator, X, y_true, metadata.get("sample_weight"), predict)


def is_sklearn_scorer(candidate: Any) -> bool:
    return isinstance(candidate, _BaseScorer)


def calls_own_score(scorer: Any) -> bool:
    return isinstance(scorer, _PassthroughScorer)


def scorer_takes_weights(scorer: Any) -> bool:
    parameters = signature(scorer._score_func if is_sklearn_scorer(scorer) else scorer).parameters
    return "sample_weight" in parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())


def with_pos_label(scorer: Any, label: Any) -> Any:
    """A copy of a `make_scorer` scorer with `pos_label=label`.

    The scorer is returned as it is if its function takes no `pos_label`, has one already, or averages over classes.
    """
    bound = {**getattr(scorer._score_func, "keywords", {}), **scorer._kwargs}
    asks = "pos_label" in signature(scorer._score_func).parameters
    if not asks or "pos_label" in bound or bound.get("average", "binary") != "binary":
        return scorer
    scorer = copy(scorer)
    scorer._kwargs = {**scorer._kwargs, "pos_label": label}
    return scorer


def scorer_parts(scorer: Any) -> tuple[Callable[..., Any], dict[str, Any], int, tuple[str, ...]]:
    """What went into `make_scorer`: the function, its options, its sign, and the methods that it asks a model."""
    methods = scorer._response_method
    return scorer._score_func, dict(scorer._kwargs), scorer._sign, (methods,) if isinstance(methods, str) else methods


def tuned_pos_label(tuned: Any) -> Any:
    """The class whose score a fitted `TunedThresholdClassifierCV` compares with its threshold; None for the last."""
    return tuned._curve_scorer._get_pos_label()


def predicts_times(model: Any) -> bool:
    """Whether a fitted survival model's `predict` is higher for a longer life, as scikit-survival declares it."""
    model = getattr(model, "final_estimator_", model)  # a stack predicts with its last model
    return not getattr(model, "_predict_risk_score", True)


def first_histogram_leaves(model: Any) -> Any:
    """The `value` and `count` of each leaf in the first tree of a histogram gradient booster. None for other models."""
    if not hasattr(model, "_predictors"):
        return None
    nodes = model._predictors[0][0].nodes
    return nodes[nodes["is_leaf"] > 0]


def routing_enabled() -> bool:
    return bool(get_config()["enable_metadata_routing"])


def validated_cell(function: Any) -> CellType | None:
    """Where one of scikit-learn's public functions keeps the function that it calls after checking the arguments.

    Replacing that reaches every name for the function, also one that was imported earlier.
    """
    names = getattr(getattr(function, "__code__", None), "co_freevars", ())
    return function.__closure__[names.index("func")] if {"func", "parameter_constraints"} <= set(names) else None
