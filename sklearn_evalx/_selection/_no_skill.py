"""The model of an empty signature."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.utils.metaestimators import available_if

from .._samples._censoring import CENSORED, COMPETING, EVENT, Timeline, follow_up
from .._targets._survival_input import as_records, is_survival, unpacked
from .._utils._typing import Data, FloatArray


class WithoutColumns(BaseEstimator):
    """Predicts the classes' shares, the mean, or the same risk for all."""

    def __init__(self, classifies: bool) -> None:
        self.classifies = classifies

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> "WithoutColumns":
        dummy = DummyClassifier() if self.classifies else DummyRegressor()
        self.dummy_ = dummy.fit(X, np.zeros(len(y)) if is_survival(y) else y, sample_weight)
        if is_survival(y):
            self.times_, self.events_ = unpacked(as_records(y), "y")
            self.weight_ = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight, dtype=float)
            self.event_ids_ = np.union1d(0, self.events_).astype(int)
        return self

    @available_if(lambda self: "event_ids_" in vars(self))
    def predict_cumulative_incidence(self, X: Data, times: FloatArray) -> FloatArray:
        """Of shape (rows, 1 + causes, times), where the first is the chance of no event."""
        risks = []
        for cause in self.event_ids_[1:]:
            status = np.select([self.events_ == cause, self.events_ > 0], [EVENT, COMPETING], CENSORED)
            line = Timeline(follow_up(self.times_, status))
            risks.append(np.append(0.0, line.incidence(self.weight_))[line.times.searchsorted(times, "right")])
        return np.tile([1 - np.sum(risks, axis=0), *risks], (X.shape[0], 1, 1))

    def __getattr__(self, name: str) -> Any:
        if name not in ("classes_", "predict", "predict_proba", "predict_log_proba", "score"):
            raise AttributeError(name)
        return getattr(self.dummy_, name)

    def decision_function(self, X: Data) -> FloatArray:
        logs = np.log(self.dummy_.predict_proba(X))
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs
