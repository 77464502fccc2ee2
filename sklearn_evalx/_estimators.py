"""What can be learnt from an estimator's parameters, before it is fitted."""

from collections.abc import Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags


def is_estimator(candidate: Any) -> bool:
    return hasattr(candidate, "get_params") and not isinstance(candidate, type)


def _estimators_in(value: Any) -> Iterator[Any]:
    if is_estimator(value):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _estimators_in(item)


def parts(estimator: Any, parents: tuple[Any, ...] = ()) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """The estimator and all inside it, a search's candidates too, each with its parents. Frozen ones stay closed."""
    yield estimator, parents
    if not isinstance(estimator, FrozenEstimator):
        for child in _estimators_in(estimator.get_params(deep=False)):
            yield from parts(child, (*parents, estimator))


def prefitted_parts(estimator: Any) -> list[str]:
    """Describe the parts that keep what they learnt before, whatever rows `fit` is given."""
    found = []
    for part, _ in parts(estimator):
        name, cv = type(part).__name__, vars(part).get("cv")
        if isinstance(part, FrozenEstimator):
            found.append(f"FrozenEstimator({type(part.estimator).__name__})")
        elif vars(part).get("prefit"):
            found.append(f"{name}(prefit=True)")
        elif isinstance(cv, str) and cv == "prefit":
            found.append(f"{name}(cv='prefit')")
    return found


def task_of(estimator: Any) -> str | None:
    """'classification', 'regression' or 'clustering'; None if the estimator does not say."""
    tagged = hasattr(estimator, "__sklearn_tags__")
    kind = get_tags(estimator).estimator_type if tagged else getattr(estimator, "_estimator_type", None)
    tasks = {"classifier": "classification", "regressor": "regression", "clusterer": "clustering"}
    if kind in tasks:
        return tasks[kind]
    if isinstance(estimator, Pipeline):
        return task_of(estimator[-1]) if is_estimator(estimator[-1]) else None
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return task_of(estimator.estimator)
    return "clustering" if kind != "outlier_detector" and hasattr(estimator, "fit_predict") else None  # mixtures


def is_pairwise(estimator: Any) -> bool:
    """Whether X is a square matrix of kernel values or distances, which must be cut on both axes."""
    return hasattr(estimator, "__sklearn_tags__") and bool(get_tags(estimator).input_tags.pairwise)
