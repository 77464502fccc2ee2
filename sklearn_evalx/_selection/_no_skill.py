"""The model of an empty signature."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier, DummyRegressor

from .._targets._survival_input import is_survival
from .._utils._typing import Data, FloatArray


class WithoutColumns(BaseEstimator):
    """Predicts the classes' shares, the mean, or the same risk for all."""

    def __init__(self, classifies: bool) -> None:
        self.classifies = classifies

    def fit(self, X: Data, y: Data, sample_weight: Data = None) -> "WithoutColumns":
        dummy = DummyClassifier() if self.classifies else DummyRegressor()
        self.dummy_ = dummy.fit(X, np.zeros(len(y)) if is_survival(y) else y, sample_weight)
        return self

    def __getattr__(self, name: str) -> Any:
        if name not in ("classes_", "predict", "predict_proba", "predict_log_proba", "score"):
            raise AttributeError(name)
        return getattr(self.dummy_, name)

    def decision_function(self, X: Data) -> FloatArray:
        logs = np.log(self.dummy_.predict_proba(X))
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs
