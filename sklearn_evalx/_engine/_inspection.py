"""What a fitted model chose: its tuned parameters, and its features by their original names."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline

from .._compat import tuned_pos_label
from .._estimators import final_step, is_estimator, parts
from .._inputs import Classes
from .._typing import Array
from ..selection import PipelineSafeSelector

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


def _states(fitted: Any, prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """The attributes of each part that was fitted here, with the prefix of its parameters."""
    if not is_estimator(fitted) or isinstance(fitted, FrozenEstimator):
        return
    state = vars(fitted)
    yield prefix, state
    for name, step, *_ in state.get("steps", state.get("transformers_", ())):
        yield from _states(step, f"{prefix}{name}__")
    yield from _states(state.get("selector_"), f"{prefix}selector__")
    yield from _states(_wrapped(fitted), prefix)
    if len(calibrated := state.get("calibrated_classifiers_", ())) > 1:
        for index, member in enumerate(calibrated):
            yield from _states(member.estimator, f"{prefix}member{index}__")


def chosen_params(fitted: Any) -> dict[str, Any]:
    chosen = {}
    for prefix, state in _states(fitted):
        tuned = {name: state[key] for key, name in _TUNED.items() if key in state and "cv" in state}
        chosen.update({prefix + k: _saveable(v) for k, v in {**state.get("best_params_", {}), **tuned}.items()})
    return chosen


def tuned_blindly(fitted: Any) -> bool:
    """Whether a search scored NaN for every candidate, and so took the first."""
    return any(np.isnan(state.get("best_score_", 0)).all() for _, state in _states(fitted))


def decision_cut(fitted: Any, classes: Classes) -> tuple[str, float] | None:
    """The threshold that a wrapper puts on the second of two classes, and whether on its 'scores' or its 'proba'."""
    while isinstance(fitted := final_step(fitted), FrozenEstimator | PipelineSafeSelector):
        fitted = fitted.estimator if isinstance(fitted, FrozenEstimator) else fitted.estimator_
    if isinstance(fitted, TunedThresholdClassifierCV):
        threshold, label = fitted.best_threshold_, tuned_pos_label(fitted)
    elif isinstance(fitted, FixedThresholdClassifier) and fitted.threshold != "auto":
        threshold, label = fitted.threshold, fitted.pos_label
    else:
        return None
    on_proba = fitted.response_method != "decision_function" and hasattr(fitted, "predict_proba")
    if classes.positions([fitted.classes_[-1] if label is None else label])[0] == 0:
        threshold = on_proba - threshold
    return "proba" if on_proba else "scores", float(threshold)


def _steps(fitted: Any) -> Iterator[Any]:
    """The steps that X passes through, in order, with wrappers and nested Pipelines opened."""
    if isinstance(fitted, Pipeline):
        for _, step in fitted.steps:
            yield from _steps(step)
    elif hasattr(fitted, "get_support"):
        yield fitted
        if isinstance(fitted, PipelineSafeSelector):
            yield from _steps(getattr(fitted, "estimator_", None))
    elif is_estimator(fitted):
        yield from [fitted] if _wrapped(fitted) is None else _steps(_wrapped(fitted))


def _keeps_places(step: Any, n_columns: int) -> bool:
    """Whether a FunctionTransformer leaves each column in its place, so that shuffling before or after is the same."""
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
    if hasattr(step, "get_support"):
        return names[step.get_support()]
    unnamed = type(step).__name__ == "FunctionTransformer" and not step.feature_names_out
    if hasattr(step, "fit_resample") or (unnamed and _keeps_places(step, len(names))):
        return names
    expected = getattr(step, "feature_names_in_", names)
    original = dict(zip(expected, names, strict=True))
    produced = following.feature_names_in_ if unnamed else step.get_feature_names_out(expected)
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
            current = _names_after(step, current, steps[index + 1] if index + 1 < len(steps) else None)
    except (AttributeError, IndexError, ValueError):
        return None, 0
    return list(dict.fromkeys(map(str, current))), n_candidates
