"""What a survival model predicts: a score that is higher for a higher risk, and the risk by a time."""

from typing import Any

import numpy as np

from .._estimators import final_input, final_step
from .._inputs import read_numbers, read_probabilities
from .._typing import Array, FloatArray
from ._response import Query, Response

_INCIDENCE, _SURVIVAL = "predict_cumulative_incidence", "predict_survival_function"


def _method(model: Any, target: Any) -> str | None:
    """One minus a survival function is no risk of one cause among several."""
    final = final_step(model)
    if hasattr(final, _INCIDENCE):
        return _INCIDENCE
    baseline = getattr(final, "fit_baseline_model", True) and getattr(final, "loss", "coxph") == "coxph"
    return _SURVIVAL if hasattr(final, _SURVIVAL) and baseline and not target.competing else None


def _risks(query: Query, target: Any, times: FloatArray) -> FloatArray:
    model, X = final_step(query.model), final_input(query.model, query.rows())
    if _method(model, target) == _INCIDENCE:
        # Rows by causes by times, where the first of the causes is to have had none.
        incidence = np.asarray(model.predict_cumulative_incidence(X, times=times))
        causes = [int(code) for code in getattr(model, "event_ids_", range(incidence.shape[1]))]
        if incidence.ndim != 3 or incidence.shape[2] != len(times) or target.code not in causes:
            raise ValueError(
                f"{_INCIDENCE} gave shape {incidence.shape}, and must give (rows, 1 + causes, {len(times)} times), "
                f"with cause {target.code} among them."
            )
        risks = incidence[:, causes.index(target.code)]
    else:
        # A step function refuses times outside those that it has seen, but it is known to be level there.
        steps = model.predict_survival_function(X)
        risks = 1 - np.array([np.where(times < f.x[0], 1.0, f(np.clip(times, f.x[0], f.x[-1]))) for f in steps])
    return read_probabilities(risks.ravel(), "the predicted risks").reshape(risks.shape)


class RiskScores(Response):
    name = "scores"

    def offered_by(self, estimator: Any, target: Any) -> bool:
        return hasattr(estimator, "predict") or _method(estimator, target) is not None

    def ask(self, query: Query, target: Any) -> Array:
        # Beside an incidence for each cause, `predict` is not of this one.
        if _method(query.model, target) == _INCIDENCE or not hasattr(query.model, "predict"):
            return _risks(query, target, np.array([target.horizon or target.values["time"].max()]))[:, 0]
        return read_numbers(query.predict(), "the output of predict")


class RiskByHorizon(Response):
    name = "proba"

    def offered_by(self, estimator: Any, target: Any) -> bool:
        return _method(estimator, target) is not None

    def ask(self, query: Query, target: Any) -> Array | None:
        return None if target.horizon is None else _risks(query, target, np.array([target.horizon]))[:, 0]


class RiskCurves(RiskByHorizon):
    name = "curves"

    def ask(self, query: Query, target: Any) -> Array | None:
        return None if target.times is None else _risks(query, target, np.array(target.times))
