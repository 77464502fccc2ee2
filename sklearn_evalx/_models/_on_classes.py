"""A regressor as a classifier of two classes, as in PLS-DA."""

from contextlib import suppress
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from .._utils._typing import Array, Data, FloatArray
from ._structure import parts


def _score_on_classes(scoring: Any, classes: Array, regressor: Any, X: Data, y: Data) -> float:
    """A search's own scorer, which may be for numbers, for the user's classes, or for classes coded as 0 and 1."""
    scorer, classifier, codes = get_scorer(scoring), RegressorOnClasses(regressor), np.asarray(y).astype(int)
    with suppress(ValueError, AttributeError, TypeError):
        return scorer(regressor, X, y)
    classifier.classes_, classifier.estimator_ = classes, regressor
    with suppress(ValueError):
        return scorer(classifier, X, classes[codes])
    classifier.classes_ = np.arange(2)
    return scorer(classifier, X, codes)


def _tune_on_classes(part: Any, classes: Array) -> None:
    """Give a part that cross-validates the folds and the scorers that it would use for a classifier."""
    cv, scoring = part.cv, vars(part).get("scoring")
    leaves_one_out = cv is None and type(part).__name__ == "RidgeCV"
    if (hasattr(part, "predict") or "scoring" in vars(part)) and isinstance(cv, Integral | None) and not leaves_one_out:
        part.cv = StratifiedKFold(cv or 5)
    if isinstance(scoring, list | tuple | set | dict):
        named = scoring if isinstance(scoring, dict) else {name: name for name in scoring}
        part.scoring = {name: partial(_score_on_classes, each, classes) for name, each in named.items()}
    elif scoring is not None:
        part.scoring = partial(_score_on_classes, scoring, classes)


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
        self.estimator_ = clone(self.estimator)
        for part, _ in parts(self.estimator_):
            if "cv" in vars(part):
                _tune_on_classes(part, self.classes_)
        self.estimator_.fit(X, codes.astype(float), **params)
        return self

    def __getattr__(self, name: str) -> Any:
        """What the regressor learnt, such as `coef_` or `best_params_`."""
        if name.endswith("_") and not name.startswith("_") and name != "best_estimator_" and "estimator_" in vars(self):
            return getattr(self.estimator_, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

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
