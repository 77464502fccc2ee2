"""The features that a fitted model selected, by their original names."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._inputs import column_names
from .._models._structure import grids_of, is_estimator, parts
from .._selection._stability import StabilitySelector
from .._utils._typing import Array, BoolArray, Data, IntArray
from ..selection import PipelineSafeSelector
from ._inspection import predicting_model
from ._study import count_columns

# Sparse without a parameter that says so. By name, because importing them is slow.
_ALWAYS_SPARSE = {"Lars", "LassoCV", "MultiTaskLassoCV", "OrthogonalMatchingPursuit", "OrthogonalMatchingPursuitCV"}
_ONE_MODEL_PER_TARGET = {"OneVsRestClassifier", "OneVsOneClassifier", "MultiOutputClassifier", "MultiOutputRegressor"}


def _has_l1(params: dict[str, Any]) -> bool:
    """Whether a model's parameters, or a grid's lists of them, include an L1 or elastic-net penalty."""
    penalty = params.get("penalty", "deprecated")  # LogisticRegression now goes by its l1_ratio alone
    if not (isinstance(penalty, str) and penalty == "deprecated"):
        return any(value in ("l1", "elasticnet") for value in np.ravel(penalty).tolist())
    ratios: Any = params.get("l1_ratio", params.get("l1_ratios"))
    return any(not isinstance(ratio, str) and bool(ratio) for ratio in np.ravel(ratios).tolist())


def _is_sparse(model: Any) -> bool:
    """Whether the model sets coefficients to exactly 0, as a lasso does."""
    if not hasattr(model, "predict"):
        return False
    if type(model).__name__ == "NearestCentroid":
        return bool(model.shrink_threshold)
    if type(model).__name__ == "QuantileRegressor":
        return bool(model.alpha > 0)
    return any(kind.__name__ in _ALWAYS_SPARSE for kind in type(model).__mro__) or _has_l1(vars(model))


def _is_selector(step: Any) -> bool:
    """scikit-learn's have `get_support`, and mlxtend's are known by their parameters."""
    return hasattr(step, "get_support") or bool(
        getattr(step, "__dict__", {}).keys() & {"k_features", "min_features", "cols"} and hasattr(step, "transform")
    )


def _has_selector(estimator: Any) -> bool:
    return any(_is_selector(part) for part, _ in parts(estimator))


def _passed_on(step: Any, n_columns: int) -> IntArray | None:
    """The positions of the columns that a step hands on unchanged, if it does nothing else. It is tried on made-up
    rows.
    """
    probe = np.arange(1.5, n_columns + 1) * [[1], [2]]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            output = np.asarray(step.transform(probe), dtype=float).reshape(2, -1)
    except Exception:  # it need not take made-up numbers
        return None
    places = probe[0].searchsorted(output[0]).clip(max=n_columns - 1)
    return places if np.array_equal(probe[:, places], output) else None


def selects(estimator: Any) -> bool:
    """Whether a fit may leave features out: by a selector, or by an L1 penalty that it has or that a search tries."""
    return _has_selector(estimator) or any(
        _is_sparse(part)
        or type(part).__name__ == "NearestCentroid"
        or any(_has_l1({k.rpartition("__")[2]: v for k, v in g.items()}) for g in grids_of(part))
        for part, _ in parts(estimator)
    )


def _steps(fitted: Any) -> Iterator[Any]:
    """The steps that X passes through, in order, with wrappers and nested Pipelines opened."""
    if isinstance(fitted, FrozenEstimator):
        yield from _steps(fitted.estimator)
    elif isinstance(fitted, Pipeline):
        for _, step in fitted.steps:
            yield from _steps(step)
    elif hasattr(fitted, "get_support"):
        yield fitted
        if isinstance(fitted, PipelineSafeSelector):
            yield from _steps(getattr(fitted, "estimator_", None))
    elif is_estimator(fitted):
        yield from [fitted] if predicting_model(fitted) is None else _steps(predicting_model(fitted))


def _keeps_column_order(step: Any, n_columns: int) -> bool:
    """Whether a FunctionTransformer leaves each column in its place.

    It is tried on random numbers: permuting the columns before the function must equal permuting them after it.
    """
    if step.func is None or isinstance(step.func, np.ufunc):
        return True
    rng = np.random.default_rng(0)
    probe = rng.random((3, n_columns))
    try:
        with np.errstate(all="ignore"):
            plain, *shuffled = (
                np.asarray(step.func(probe[:, order], **step.kw_args or {}))[:, np.argsort(order)]
                for order in (np.arange(n_columns), *(rng.permutation(n_columns) for _ in range(8)))
            )
    except Exception:  # the user's function need not take made-up numbers
        return False
    return n_columns > 2 and all(np.allclose(plain, other, equal_nan=True) for other in shuffled)


def _names_after(step: Any, names: Array, following: Any) -> Array:
    """The names of a step's output columns, traced back to the input `names` where possible.

    `following` is the next step, which knows the names if this one is a FunctionTransformer that does not.
    """
    if hasattr(step, "get_support"):
        return names[step.get_support()]
    unnamed = type(step).__name__ == "FunctionTransformer" and not step.feature_names_out
    if hasattr(step, "fit_resample") or (unnamed and _keeps_column_order(step, len(names))):
        return names
    if not hasattr(step, "get_feature_names_out") and (places := _passed_on(step, len(names))) is not None:
        return names[places]
    expected = getattr(step, "feature_names_in_", names)
    original = dict(zip(expected, names, strict=True))
    produced = following.feature_names_in_ if unnamed else step.get_feature_names_out(expected)
    # A ColumnTransformer puts "scaler__" in front of a name.
    tails = ([name.split("__", i)[-1] for i in range(name.count("__") + 1)] for name in produced)
    return np.array([next((original[t] for t in tail if t in original), tail[0]) for tail in tails], dtype=object)


def _nonzero(model: Any) -> BoolArray:
    """The columns on which any class or target of a linear model depends."""
    if hasattr(model, "centroids_"):  # a column whose centroids have all shrunk to the mean decides nothing
        return np.ptp(model.centroids_, axis=0) > 0
    coefficients = model.coef_
    if type(model).__name__ == "CoxnetSurvivalAnalysis":  # a column for each penalty; it predicts with the last
        coefficients = coefficients[:, -1]
    return np.count_nonzero(np.atleast_2d(coefficients), axis=0) > 0


def _used_by(steps: list[Any], names: Array) -> Array:
    """The names of the columns that the last step is given and, if it has an L1 penalty, uses."""
    for step, following in pairwise(steps):
        names = _names_after(step, names, following)
    last = steps[-1]
    if hasattr(last, "get_support") or not hasattr(last, "predict"):
        return _names_after(last, names, None)
    if type(last).__name__ in _ONE_MODEL_PER_TARGET:
        used = [_used_by(list(_steps(member)), names) for member in last.estimators_]
        return np.concatenate(used)
    if _is_sparse(last):
        return names[_nonzero(last)]
    if selects(last):
        raise ValueError("the members of an ensemble select on their own")
    return names


def _traced(steps: list[Any], names: Array) -> list[str] | None:
    """The distinct names that `_used_by` gives, or None if a step hides them."""
    try:
        return list(dict.fromkeys(map(str, _used_by(steps, names))))
    except (AttributeError, IndexError, ValueError):
        return None


class Selection(NamedTuple):
    names: list[str] | None
    n_candidates: int


def selected_features(fitted: Any, names: list[str]) -> Selection:
    """The names that pass the last selector and an L1 penalty, and how many there were to choose from.

    None if they cannot be traced. Where a search chose a model that selects nothing, all are selected.
    """
    steps = list(_steps(fitted))
    given = np.array(names, dtype=object)
    selectors = [index for index, step in enumerate(steps[:-1]) if _has_selector(step)]
    selected = _traced(steps, given)
    if selectors:
        passed = _traced(steps[: selectors[-1] + 1], given)
        # A lasso after a PCA chooses among components, which say nothing of the selector's columns.
        if selected is None or passed is None or not set(selected) <= set(passed):
            selected = passed
    before = steps[: selectors[0] if selectors else -1]
    try:
        for step, following in zip(before, steps[1:], strict=False):
            given = _names_after(step, given, following)
    except (AttributeError, IndexError, ValueError):
        return Selection(None, 0)
    return Selection(selected, len(given))


def feature_names(X: Data) -> list[str]:
    return [str(name) for name in column_names(X)] or [f"x{i}" for i in range(count_columns(X))]


def _at(names: Array, columns: Any) -> Array | None:
    """The names of a ColumnTransformer's columns, if those are given by position."""
    with suppress(IndexError, TypeError):
        return names[columns]
    return None


def signatures_of(fitted: Any, names: Array | None) -> Iterator[tuple[Any, Array | None]]:
    """The StabilitySelectors in a fitted model, each with the original names of its columns if they can be traced."""
    steps = list(_steps(fitted))
    for step, following in zip_longest(steps, steps[1:]):
        if isinstance(selector := getattr(step, "selector_", step), StabilitySelector):
            yield selector, names
        for _, branch, *columns in getattr(step, "transformers_", getattr(step, "transformer_list", ())):
            if is_estimator(branch) and hasattr(branch, "n_features_in_"):  # it was fitted, on a table
                own = getattr(branch, "feature_names_in_", None) if columns else names
                yield from signatures_of(branch, own if own is not None or names is None else _at(names, columns[0]))
        try:
            names = None if names is None or following is None else _names_after(step, names, following)
        except (AttributeError, IndexError, ValueError):
            names = None
