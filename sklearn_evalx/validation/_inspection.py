"""What a fitted model chose: its tuned parameters, and its features by their original names."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._estimators import is_estimator, parts
from .._typing import Array

_TUNED = {
    "best_threshold_": "threshold",
    "alpha_": "alpha",
    "C_": "C",
    "l1_ratio_": "l1_ratio",
    "n_features_": "n_features",
}


def selects(estimator: Any) -> bool:
    return any(hasattr(part, "get_support") for part, _ in parts(estimator))


def _wrapped(fitted: Any) -> Any:
    """The one fitted model that a wrapper predicts with."""
    calibrated = getattr(fitted, "calibrated_classifiers_", [])
    if len(calibrated) == 1:
        return calibrated[0].estimator
    inner = (vars(fitted).get(name) for name in ("best_estimator_", "regressor_", "estimator_"))
    return None if hasattr(fitted, "estimators_") else next(filter(is_estimator, inner), None)


def _saveable(value: Any) -> Any:
    value = np.asarray(value).item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    is_plain = value is None or isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value))
    return value if is_plain else " ".join(repr(value).split())


def _choices(fitted: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    if not is_estimator(fitted) or isinstance(fitted, FrozenEstimator):
        return
    state = vars(fitted)
    yield from ((prefix + key, value) for key, value in state.get("best_params_", {}).items())
    if "cv" in state:
        yield from ((prefix + name, state[key]) for key, name in _TUNED.items() if key in state)
    for name, step, *_ in state.get("steps", state.get("transformers_", ())):
        yield from _choices(step, f"{prefix}{name}__")
    yield from _choices(state.get("selector_"), f"{prefix}selector__")
    yield from _choices(_wrapped(fitted), prefix)
    if len(calibrated := state.get("calibrated_classifiers_", ())) > 1:
        for index, member in enumerate(calibrated):
            yield from _choices(member.estimator, f"{prefix}member{index}__")


def chosen_params(fitted: Any) -> dict[str, Any]:
    return {key: _saveable(value) for key, value in _choices(fitted)}


def _steps(fitted: Any) -> Iterator[Any]:
    """The steps that X passes through, in order, with wrappers and nested Pipelines opened."""
    if isinstance(fitted, Pipeline):
        for _, step in fitted.steps:
            yield from _steps(step)
    elif hasattr(fitted, "get_support"):
        yield fitted
        if type(fitted).__name__ == "PipelineSafeSelector":
            yield from _steps(getattr(fitted, "estimator_", None))
    elif is_estimator(fitted):
        yield from [fitted] if _wrapped(fitted) is None else _steps(_wrapped(fitted))


def _names_after(step: Any, names: Array) -> Array:
    if hasattr(step, "get_support"):
        return names[step.get_support()]
    if hasattr(step, "fit_resample") or (type(step).__name__ == "FunctionTransformer" and not step.feature_names_out):
        return names  # if the function changed their number, the next selector's mask will not fit
    expected = getattr(step, "feature_names_in_", names)
    original = dict(zip(expected, names, strict=True))
    produced = step.get_feature_names_out(expected)
    # A ColumnTransformer puts "scaler__" in front of a name.
    tails = ([name.split("__", i)[-1] for i in range(name.count("__") + 1)] for name in produced)
    return np.array([next((original[t] for t in tail if t in original), tail[0]) for tail in tails], dtype=object)


def selected_features(fitted: Any, names: list[str]) -> tuple[list[str] | None, int]:
    """The names that pass the last selector, and how many there were to choose from. None if they cannot be traced."""
    steps = list(_steps(fitted))
    selecting = [index for index, step in enumerate(steps) if selects(step)]
    current, n_candidates = np.array(names, dtype=object), 0
    try:
        for index, step in enumerate(steps[: selecting[-1] + 1]):
            n_candidates = len(current) if index == selecting[0] else n_candidates
            current = _names_after(step, current)
    except (AttributeError, IndexError, ValueError):
        return None, 0
    return list(dict.fromkeys(map(str, current))), n_candidates
