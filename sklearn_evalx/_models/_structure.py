"""What can be learnt from an estimator's parameters, and which model a wrapper stands for."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from sklearn.base import clone, is_classifier, is_regressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import get_tags

from .._utils._typing import Data


def is_estimator(candidate: Any) -> bool:
    return hasattr(candidate, "get_params") and not isinstance(candidate, type)


def estimators_in(value: Any) -> Iterator[Any]:
    """The estimators in a value, through nested lists, tuples and dictionaries, but not inside other estimators."""
    if is_estimator(value):
        yield value
    elif isinstance(value, list | tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from estimators_in(item)


def parts(estimator: Any, parents: tuple[Any, ...] = ()) -> Iterator[tuple[Any, tuple[Any, ...]]]:
    """The estimator and all inside it, a search's candidates too, each with its parents. Frozen ones stay closed."""
    yield estimator, parents
    if not isinstance(estimator, FrozenEstimator):
        for child in estimators_in(estimator.get_params(deep=False)):
            yield from parts(child, (*parents, estimator))


def prefitted_parts(estimator: Any) -> list[str]:
    """Describe the parts that keep what they learnt before, whatever rows `fit` is given."""
    found = []
    for part, _ in parts(estimator):
        name = type(part).__name__
        cv = vars(part).get("cv")
        if isinstance(part, FrozenEstimator):
            found.append(f"FrozenEstimator({type(part.estimator).__name__})")
        elif vars(part).get("prefit"):
            found.append(f"{name}(prefit=True)")
        elif isinstance(cv, str) and cv == "prefit":
            found.append(f"{name}(cv='prefit')")
    return found


def leaves(step: Any) -> list[Any]:
    """The steps inside Pipelines and their like, which all get the same labels. Any other step stands for itself."""
    from sklearn.compose import ColumnTransformer  # slow to import, and the measures never need it

    if isinstance(step, Pipeline | FeatureUnion | ColumnTransformer):
        return [leaf for inner in estimators_in(step.get_params(deep=False)) for leaf in leaves(inner)]
    return [] if step is None else [step]


def learns_from_labels(step: Any) -> bool:
    """Whether a step's type or tags say so. A selector of the user's own may go by the columns alone."""
    from sklearn.feature_selection import SelectorMixin, VarianceThreshold  # as above

    if not hasattr(step, "__sklearn_tags__") or isinstance(step, FrozenEstimator):
        return False
    is_known = type(step).__module__.startswith("sklearn") and not isinstance(step, VarianceThreshold)
    selects = is_known and isinstance(step, SelectorMixin)
    return selects or get_tags(step).target_tags.required or is_classifier(step) or is_regressor(step)


def _is_search(estimator: Any) -> bool:
    return hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions")


def grids_of(estimator: Any) -> list[dict[str, Any]]:
    """A search's own dictionaries of candidate values; none for any other estimator."""
    state = getattr(estimator, "__dict__", {})
    grids = state.get("param_grid") or state.get("param_distributions") or []
    return [grid for grid in (grids if isinstance(grids, list | tuple) else [grids]) if isinstance(grid, dict)]


def task_of(estimator: Any) -> str | None:
    """'classification', 'regression' or 'clustering'; None if the estimator does not say."""
    tagged = hasattr(estimator, "__sklearn_tags__")
    kind = get_tags(estimator).estimator_type if tagged else getattr(estimator, "_estimator_type", None)
    tasks = {"classifier": "classification", "regressor": "regression", "clusterer": "clustering"}
    if kind in tasks:
        return tasks[kind]
    if (inner := wrapped_model(estimator)) is not None:
        return task_of(inner)
    return "clustering" if kind != "outlier_detector" and hasattr(estimator, "fit_predict") else None  # mixtures


def possible_forms(estimator: Any) -> Iterator[Any]:
    """The estimator, and those whose methods it may have once fitted: a stack's default head, a search's candidates."""
    yield estimator
    state = vars(estimator) if is_estimator(estimator) and not isinstance(estimator, FrozenEstimator) else {}
    if state.get("final_estimator", 0) is None:
        from sklearn.linear_model import LogisticRegression, RidgeCV  # slow to import, and only stacks need it

        yield LogisticRegression() if is_classifier(estimator) else RidgeCV()
    inner = state["steps"][-1][1] if state.get("steps") else state.get("estimator")
    if inner is not None:
        yield from islice(possible_forms(inner), 1, None)
    for grid in grids_of(estimator):
        for key, values in grid.items():
            for value in values if isinstance(values, list | tuple) else ():
                with suppress(ValueError, AttributeError):  # the key may belong to another candidate
                    yield from possible_forms(clone(inner).set_params(**{key: value}))


def wrapped_model(estimator: Any) -> Any:
    """The model whose predictions a wrapper returns unchanged, fitted if the wrapper is. None for any other model."""
    if isinstance(estimator, FrozenEstimator):  # first, as it shows its model's attributes as its own
        return estimator.estimator
    if isinstance(estimator, Pipeline):
        return estimator[-1]
    if hasattr(estimator, "best_estimator_"):
        return estimator.best_estimator_
    overrides_score = type(estimator).__module__ == "sksurv.metrics"  # as_concordance_index_ipcw_scorer and its like
    if _is_search(estimator) or hasattr(estimator, "_estimator_input") or overrides_score:
        return getattr(estimator, "estimator_", estimator.estimator)
    return None


def final_step(estimator: Any) -> Any:
    """The model at the end of Pipelines, searches, frozen models and PipelineSafeSelectors."""
    while (inner := wrapped_model(estimator)) is not None:
        estimator = inner
    return estimator


def transformed(pipeline: Pipeline, X: Data) -> Data:
    """X after all but the last step of a fitted Pipeline."""
    for _, step in pipeline.steps[:-1]:
        if not (step is None or isinstance(step, str) or hasattr(step, "fit_resample")):  # samplers only fit
            X = step.transform(X)
    return X


def final_input(fitted: Any, X: Data) -> Data:
    """X as `final_step(fitted)` is given it."""
    while (inner := wrapped_model(fitted)) is not None:
        if isinstance(fitted, Pipeline):
            X = transformed(fitted, X)
        elif hasattr(type(fitted), "_estimator_input"):
            X = fitted._estimator_input(X)
        fitted = inner
    return X


def precomputed(clusterer: Any) -> str | None:
    """'distances' or 'similarities', if the clusterer takes those in place of points."""
    for parameter, kind in (("metric", "distances"), ("affinity", "similarities")):
        if str(getattr(clusterer, parameter, "")).startswith("precomputed"):
            return "distances" if "neighbors" in getattr(clusterer, parameter) else kind
    return None


def is_pairwise(estimator: Any) -> bool:
    """Whether X is a square matrix of kernel values or distances, which must be cut on both axes."""
    if hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.pairwise:
        return True
    if isinstance(estimator, Pipeline) or _is_search(estimator):
        return is_pairwise(estimator[0] if isinstance(estimator, Pipeline) else estimator.estimator)
    return hasattr(estimator, "fit_predict") and precomputed(estimator) is not None  # not all clusterers have the tag


def resamples(estimator: Any) -> bool:
    """Whether it holds a sampler, such as imbalanced-learn's, which changes the class balance that it learns."""
    return any(hasattr(part, "fit_resample") for part, _ in parts(estimator))
