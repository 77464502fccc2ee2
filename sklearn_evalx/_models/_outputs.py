"""Ask a fitted model for what a measure needs, in the right columns and the right space."""

from copy import copy
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier

from .._inputs import Classes, read_numbers, read_probabilities
from .._utils._typing import Array, Data, FloatArray
from ._structure import estimators_in, final_input, final_step, precomputed


def score_method(estimator: Any, n_classes: int) -> str | None:
    """The name of the method that gives ranking scores, or None. With over two classes, `predict_proba` comes first."""
    if n_classes > 2 and hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if hasattr(estimator, "decision_function") and not (n_classes > 2 and hides_pairs(estimator)):
        return "decision_function"
    return "predict_proba" if hasattr(estimator, "predict_proba") else None


def _scores_pairs(model: Any) -> bool:
    """Whether `decision_function` has a column for each pair of classes. With three, the shape does not show it."""
    return getattr(model, "decision_function_shape", None) == "ovo"


def hides_pairs(estimator: Any, outer: tuple[int, ...] = ()) -> bool:
    """Whether a wrapper that cannot be opened, such as a bagging, may pass on one-against-one columns.

    `outer` has the ids of the models around this one, which stops a cycle.
    """
    model = final_step(estimator)
    if isinstance(model, OneVsRestClassifier | OneVsOneClassifier) or id(model) in outer:
        return False
    state = getattr(model, "__dict__", {})
    if "final_estimator" in state:  # a stack's other models only make features
        state = {"head": state.get("final_estimator_", state["final_estimator"])}
    return any(
        _scores_pairs(final_step(inner)) or hides_pairs(inner, (*outer, id(model))) for inner in estimators_in(state)
    )


def _output(estimator: Any, method: str, X: Data) -> Data:
    """Call the method. A one-against-one `decision_function` is asked for one column per class instead."""
    if method == "decision_function" and _scores_pairs(final_step(estimator)):
        by_class = copy(final_step(estimator))
        by_class.decision_function_shape = "ovr"  # the fit is the same for both shapes
        return by_class.decision_function(final_input(estimator, X))
    return getattr(estimator, method)(X)


def lacks(estimator: Any, needs: str, n_classes: int) -> str | None:
    """What the estimator lacks for this kind of prediction, in words for an error. None if it lacks nothing."""
    if needs == "probabilities" and not hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if needs == "scores" and score_method(estimator, n_classes) is None:
        return (
            "predict_proba or a decision_function with one column per class (for an SVC, decision_function_shape='ovr')"
        )
    if needs == "clusters" and precomputed(final_step(estimator)) == "similarities":
        return "points or distances in place of similarities"
    return None


def class_columns(estimator: Any, method: str, X: Data, classes: Classes) -> FloatArray:
    """One column for each of `classes`. A class that the model never saw gets the lowest possible value."""
    output = _output(estimator, method, X)
    columns = classes.positions(estimator.classes_)
    if method == "predict_proba":
        # In half precision, a model's probabilities add up to 1 only roughly. They are kept as they are.
        is_rough = getattr(output, "dtype", None) == np.float16 or getattr(X, "dtype", None) == np.float16
        name = "the output of predict_proba"
        numbers = read_numbers(output, name, matrix=True) if is_rough else read_probabilities(output, name)
        unseen = 0.0
    else:
        numbers = read_numbers(output, "the output of decision_function", matrix=True)
        unseen = np.finfo(float).min
    if numbers.ndim == 1 and len(columns) == 2:
        numbers = np.column_stack([1 - numbers if method == "predict_proba" else -numbers, numbers])
    numbers = numbers.reshape(len(numbers), -1)
    if numbers.shape[1] != len(columns):
        raise ValueError(
            f"{method} gave {numbers.shape[1]} columns for {len(columns)} classes, and must give one each."
        )
    aligned = np.full((len(numbers), len(classes)), unseen)
    aligned[:, columns] = numbers
    return aligned


def clustering_of(estimator: Any, X: Data) -> tuple[Data, Array]:
    """The rows as the clusterer sees them, and their clusters. One with no `predict` clusters these rows afresh."""
    X = final_input(estimator, X)
    estimator = final_step(estimator)
    if kind := precomputed(estimator):
        X = X if issparse(X) else np.asarray(X)
        if X.shape[0] != X.shape[1] or not (issparse(X) or np.allclose(X, X.T, atol=1e-6, equal_nan=True)):
            raise ValueError(
                f"{type(estimator).__name__} needs the {kind} among the test rows, and X is no square, symmetric "
                "matrix. Use evaluate, which cuts out that block, or test on the training rows."
            )
    elif hasattr(estimator, "predict"):
        return X, estimator.predict(X)
    if not hasattr(estimator, "fit_predict"):
        raise TypeError(f"{type(estimator).__name__} has neither predict nor fit_predict. Pass a clusterer.")
    return X, clone(estimator).fit_predict(X)


def proximity_options(estimator: Any) -> dict[str, Any]:
    """The silhouette's options for the rows that `clustering_of` returns: metric='precomputed' for distances."""
    if missing := lacks(estimator, "clusters", 0):
        raise ValueError(f"The silhouette needs {missing}. Use a measure with true classes, or another clusterer.")
    return {"metric": "precomputed"} if precomputed(final_step(estimator)) else {}
