"""What a fitted model chose: its tuned parameters and its threshold."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV

from .._inputs import Classes
from .._models._on_classes import RegressorOnClasses
from .._models._structure import final_step, is_estimator
from .._utils._compat import tuned_pos_label

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")  # in a function's repr; it differs from worker to worker
_TUNED = {
    "best_threshold_": "threshold",
    "alpha_": "alpha",
    "C_": "C",
    "l1_ratio_": "l1_ratio",
    "n_features_": "n_features",
}


def predicting_model(fitted: Any) -> Any:
    """The one fitted model that a wrapper predicts with. None for an ensemble, or a model that wraps none."""
    calibrated = getattr(fitted, "calibrated_classifiers_", [])
    if len(calibrated) == 1:
        return calibrated[0].estimator
    inner = (vars(fitted).get(name) for name in ("best_estimator_", "regressor_", "estimator_"))
    return None if hasattr(fitted, "estimators_") else next(filter(is_estimator, inner), None)


def plain_setting(value: Any) -> Any:
    """A parameter's value as None, a finite number or text. Anything else becomes its repr, on one line."""
    value = np.asarray(value).item() if isinstance(value, np.generic | np.ndarray) and value.size == 1 else value
    is_plain = value is None or isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value))
    return value if is_plain else _ADDRESS.sub("", " ".join(repr(value).split()))


def _states(fitted: Any, prefix: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """The attributes of each part that was fitted here, with the prefix of its parameters."""
    if not is_estimator(fitted) or isinstance(fitted, FrozenEstimator):
        return
    state = vars(fitted)
    yield prefix, state
    for name, step, *_ in state.get("steps", state.get("transformers_", ())):
        yield from _states(step, f"{prefix}{name}__")
    yield from _states(state.get("selector_"), f"{prefix}selector__")
    yield from _states(predicting_model(fitted), prefix)
    if len(calibrated := state.get("calibrated_classifiers_", ())) > 1:
        for index, member in enumerate(calibrated):
            yield from _states(member.estimator, f"{prefix}member{index}__")


def chosen_params(fitted: Any) -> dict[str, Any]:
    """The parameters that searches and estimators such as LassoCV tuned, by names such as 'step__alpha'."""
    chosen = {}
    for prefix, state in _states(fitted):
        tuned = {name: state[key] for key, name in _TUNED.items() if key in state and "cv" in state}
        chosen.update({prefix + k: plain_setting(v) for k, v in {**state.get("best_params_", {}), **tuned}.items()})
    return chosen


def tuned_blindly(fitted: Any) -> bool:
    """Whether a search scored NaN for every candidate, and so took the first."""
    return any(np.isnan(state.get("best_score_", 0)).all() for _, state in _states(fitted))


class DecisionCut(NamedTuple):
    response: str  # 'scores' or 'proba'
    threshold: float


def decision_cut(fitted: Any, classes: Classes) -> DecisionCut | None:
    """The threshold of a tuned or fixed threshold classifier, stated for the second of two classes; else None."""
    if isinstance(fitted, RegressorOnClasses):
        return DecisionCut("scores", 0.5)
    fitted = final_step(fitted)
    if isinstance(fitted, TunedThresholdClassifierCV):
        threshold = fitted.best_threshold_
        label = tuned_pos_label(fitted)
    elif isinstance(fitted, FixedThresholdClassifier) and fitted.threshold != "auto":
        threshold = fitted.threshold
        label = fitted.pos_label
    else:
        return None
    on_proba = fitted.response_method != "decision_function" and hasattr(fitted, "predict_proba")
    if classes.positions([fitted.classes_[-1] if label is None else label])[0] == 0:
        threshold = on_proba - threshold  # for the other class: 1 − t on probabilities, and −t on scores
    return DecisionCut("proba" if on_proba else "scores", float(threshold))
