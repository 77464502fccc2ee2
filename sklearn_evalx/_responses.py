"""Ask a fitted model for what a measure needs, in the right columns and the right space."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ._estimators import parts
from ._inputs import Classes, read_numbers, read_probabilities
from ._typing import Array, Data, FloatArray


def score_method(estimator: Any, n_classes: int) -> str | None:
    """Where ranking scores come from. The order is that of scikit-learn's own scorers."""
    if n_classes > 2 and hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if hasattr(estimator, "decision_function") and not (n_classes > 2 and _scores_pairs(estimator)):
        return "decision_function"
    return "predict_proba" if hasattr(estimator, "predict_proba") else None


def _scores_pairs(estimator: Any) -> bool:
    """Three classes make three pairs, so one-against-one columns cannot be told by their number."""
    inner = parts(estimator) if hasattr(estimator, "get_params") else ()
    return any(getattr(part, "decision_function_shape", None) == "ovo" for part, _ in inner)


def lacks(estimator: Any, needs: str, n_classes: int) -> str | None:
    """What the estimator would need, to give this kind of prediction."""
    if needs == "probabilities" and not hasattr(estimator, "predict_proba"):
        return "predict_proba"
    if needs == "scores" and score_method(estimator, n_classes) is None:
        return "predict_proba or a decision_function with one column per class"
    return None


def class_columns(estimator: Any, method: str, X: Data, classes: Classes) -> FloatArray:
    """One column for each of `classes`. A class that the model never saw gets the lowest possible value."""
    output, columns = getattr(estimator, method)(X), classes.positions(estimator.classes_)
    if method == "predict_proba":
        numbers, unseen = read_probabilities(output, "the output of predict_proba"), 0.0
    else:
        numbers, unseen = read_numbers(output, "the output of decision_function", matrix=True), np.finfo(float).min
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
    while isinstance(estimator := getattr(estimator, "best_estimator_", estimator), Pipeline):
        X = estimator[:-1].transform(X) if len(estimator) > 1 else X
        estimator = estimator[-1]
    if hasattr(estimator, "predict"):
        return X, estimator.predict(X)
    if not hasattr(estimator, "fit_predict"):
        raise TypeError(f"{type(estimator).__name__} has neither predict nor fit_predict. Pass a clusterer.")
    return X, clone(estimator).fit_predict(X)
