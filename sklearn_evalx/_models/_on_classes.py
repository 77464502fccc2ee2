"""A regressor as a classifier of two classes, as in PLS-DA."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from .._utils._typing import Array, Data, FloatArray


class RegressorOnClasses(ClassifierMixin, BaseEstimator):
    """Fits `estimator` on 0 and 1 for the two sorted classes. Its output is the score, and is cut at 0.5."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Data, y: Data, **params: Any) -> "RegressorOnClasses":
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"A regressor can classify two classes, and y holds {len(self.classes_):,}. Use a classifier."
            )
        self.estimator_ = clone(self.estimator).fit(X, codes.astype(float), **params)
        return self

    def decision_function(self, X: Data) -> FloatArray:
        return np.ravel(self.estimator_.predict(X))

    def predict(self, X: Data) -> Array:
        return self.classes_[(self.decision_function(X) >= 0.5).astype(int)]

    def get_metadata_routing(self) -> MetadataRouter:
        mapping = MethodMapping().add(caller="fit", callee="fit")
        return MetadataRouter(owner=type(self).__name__).add(estimator=self.estimator, method_mapping=mapping)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags
