"""Early stopping on rows that are held out of the training set."""

import warnings
from copy import deepcopy
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, check_array, get_tags, indexable
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d

from ._inputs import check_aligned, count_rows
from ._inputs._arrays import has_rows
from ._models._structure import transformed
from ._utils._compat import routing_enabled, safe_indexing
from ._utils._typing import Array, Data, Seed, Split
from .splitters._holdout import HoldOut


def _estimator_has(method: str) -> Any:
    """A decorator that offers a method only if the wrapped estimator has `method`."""
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


def _validation_arguments(model: Any, X: Data, y: Data, params: dict[str, Any]) -> dict[str, Any]:
    """The arguments by which this model's `fit` takes a validation set, whose rows have these `params`."""
    accepted = signature(model.fit).parameters
    if "X_val" in accepted:  # scikit-learn's histogram boosting
        return {"X_val": X, "y_val": y, "sample_weight_val": params.get("sample_weight")}
    # LightGBM 4.7 deprecates eval_set, and yet encodes the classes only there, not in eval_y.
    if "eval_set" in accepted:
        arguments = {"eval_set": [(X, y)]}
    elif "eval_X" in accepted:
        arguments = {"eval_X": X, "eval_y": y}
    else:
        raise TypeError(
            f"estimator must take a validation set in fit, and {type(model).__name__} has neither eval_set nor X_val. "
            "Pass a model of XGBoost or LightGBM, or HistGradientBoosting of scikit-learn 1.7 or later."
        )
    for key in ("sample_weight", "base_margin", "init_score"):
        for name in (f"{key}_eval_set", f"eval_{key}"):  # XGBoost's and LightGBM's
            if params.get(key) is not None and name in accepted:
                arguments[name] = [params[key]]
    return {**arguments, "verbose": False} if "verbose" in accepted else arguments


def _for_rows(params: dict[str, Any], rows: Array, n_rows: int) -> dict[str, Any]:
    """The fit parameters, with those that have a value for each row cut to `rows`."""
    return {
        key: safe_indexing(value, rows) if has_rows(value, n_rows) and key != "callbacks" else value
        for key, value in params.items()
    }


def _by_step(pipeline: Pipeline, params: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The fit parameters of each step: as it has requested them or, without metadata routing, by their prefix."""
    if routing_enabled():
        routed = process_routing(pipeline, "fit", **params) if params else {}  # `in` never ends on an empty one
        return {name: {**routed[name].get("fit", {})} if name in routed else {} for name, _ in pipeline.steps}
    by_step: dict[str, dict[str, Any]] = {name: {} for name, _ in pipeline.steps}
    for key, value in params.items():
        name, _, argument = key.partition("__")
        is_prefixed = name in by_step and bool(argument)
        by_step[name if is_prefixed else pipeline.steps[-1][0]][argument if is_prefixed else key] = value
    return by_step


class WithValidationSet(MetaEstimatorMixin, BaseEstimator):
    """Hold out part of the training rows, and give them to a boosted model for early stopping.

    Passing ``eval_set`` by hand to a cross-validation lets the test rows choose when to stop. This wrapper takes the
    validation set from the rows that ``fit`` is given. The split is stratified and keeps groups whole. In
    :func:`evaluate` it gets the groups by itself. With ``time=`` there, it holds out the latest training times in place
    of a random share. On its own, it knows nothing of time.

    Parameters
    ----------
    estimator : estimator
        A model of XGBoost or LightGBM with ``early_stopping_rounds`` set, or a ``HistGradientBoostingClassifier`` or
        ``HistGradientBoostingRegressor`` of scikit-learn 1.7 or later. It may be the last step of a Pipeline, whose
        other steps are then fitted without the validation rows.
    size : float, default=0.15
        The share of the rows to hold out.
    random_state : int, optional
        The seed of the split.

    Attributes
    ----------
    estimator_ : estimator
        The fitted copy of ``estimator``.
    validation_rows_ : ndarray of int
        The positions of the rows that were held out.

    See Also
    --------
    PipelineSafeSelector : Keeps feature selection inside the training rows.

    Examples
    --------
    >>> from lightgbm import LGBMRegressor
    >>> from sklearn.datasets import load_diabetes
    >>> boosting = LGBMRegressor(n_estimators=1000, early_stopping_rounds=5, verbose=-1)
    >>> model = WithValidationSet(boosting, random_state=0).fit(*load_diabetes(return_X_y=True))
    >>> len(model.validation_rows_), model.estimator_.best_iteration_ < 100
    (66, True)
    """

    __metadata_request__fit = {"groups": UNUSED}  # noqa: RUF012

    def __init__(self, estimator: Any, *, size: float = 0.15, random_state: Seed = None) -> None:
        self.estimator = estimator
        self.size = size
        self.random_state = random_state

    def _splitter(self) -> Any:
        # `evaluate` puts its own split in the place of `size`, as it does in that of a search's `cv`.
        if isinstance(self.size, list) or hasattr(self.size, "split"):
            return check_cv(self.size)
        return HoldOut(self.size, "classification" if is_classifier(self) else "regression", self.random_state)

    def fit(self, X: Data, y: Data, groups: Data = None, **params: Any) -> "WithValidationSet":
        """Split the rows, and fit a copy of the estimator on one part while it watches the other.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features.
        y : array-like of shape (n,)
            The target.
        groups : array-like of shape (n,), optional
            The patient or site of each row. Each stays on one side.
        **params : dict
            Arguments for the boosted model's ``fit``. Those with a value for each row are cut to its training rows,
            and ``sample_weight`` also weights the validation set.

        Returns
        -------
        WithValidationSet
            The fitted wrapper.

        Examples
        --------
        >>> from lightgbm import LGBMRegressor
        >>> from sklearn.datasets import load_diabetes
        >>> X, y = load_diabetes(return_X_y=True)
        >>> model = WithValidationSet(LGBMRegressor(early_stopping_rounds=5, verbose=-1))
        >>> len(model.fit(X, y, groups=[row // 2 for row in range(442)]).validation_rows_) % 2
        0
        """
        if y is None:
            raise ValueError("WithValidationSet requires y to be passed, but the target y is None.")
        if isinstance(X, list) and X and isinstance(X[0], list):  # LightGBM takes no lists as a validation set
            X = np.asarray(X)
        X, y = indexable(X, check_array(y, ensure_2d=False, dtype=None, input_name="y"))
        if not get_tags(self).target_tags.multi_output:
            y = column_or_1d(y, warn=True)
        if is_classifier(self):
            check_classification_targets(y)
        n_rows = check_aligned({"X": X, "y": y, "groups": groups})
        if count_rows(y, "y") < 2:
            raise ValueError("X has 1 sample, which leaves none to hold out. Pass more rows.")
        if routing_enabled():
            params = {**process_routing(self, "fit", **params).get("estimator", {}).get("fit", {})}
        train, validation = next(self._splitter().split(X, y, groups))
        self.estimator_ = self._fitted(clone(self.estimator), X, y, (train, validation), params, n_rows)
        self.validation_rows_ = np.sort(validation)
        return self

    def _fitted(self, estimator: Any, X: Data, y: Data, split: Split, params: dict[str, Any], n_rows: int) -> Any:
        """Fit a Pipeline's earlier steps on the training rows, and its last with the transformed validation rows."""
        (train, validation) = split
        model = estimator
        X_train = safe_indexing(X, train)
        y_train = y[train]
        X_validation = safe_indexing(X, validation)
        while isinstance(model, Pipeline):
            by_step = _by_step(model, params)
            for name, step in model.steps[:-1]:
                step_params = _for_rows(by_step[name], train, n_rows)
                if hasattr(step, "fit_resample"):  # only the training rows are resampled
                    X_train, y_train = step.fit_resample(X_train, y_train, **step_params)
                elif hasattr(step, "fit_transform"):
                    X_train = step.fit_transform(X_train, y_train, **step_params)
                elif hasattr(step, "transform"):
                    X_train = step.fit(X_train, y_train, **step_params).transform(X_train)
            params = by_step[model.steps[-1][0]]
            X_validation = transformed(model, X_validation)
            model = model[-1]
        if getattr(model, "early_stopping", None) == "auto":  # that would mean: only beyond 10,000 rows
            model.early_stopping = True
        arguments = _validation_arguments(model, X_validation, y[validation], _for_rows(params, validation, n_rows))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*eval_set.* deprecated")  # the user did not choose it
            model.fit(X_train, y_train, **{**arguments, **_for_rows(params, train, n_rows)})
        return estimator

    def _estimator_input(self, X: Data) -> Data:
        """X as the wrapped estimator is given it. `final_input` calls this to look through a wrapper."""
        check_is_fitted(self)
        return X

    def _delegate(self, method: str, *arguments: Any, **params: Any) -> Any:
        check_is_fitted(self)
        if params and routing_enabled():
            params = process_routing(self, method, **params).estimator[method]
        return getattr(self.estimator_, method)(*arguments, **params)

    @_estimator_has("predict")
    def predict(self, X: Data, **params: Any) -> Array:
        """Predict with the fitted estimator.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features.
        **params : dict
            Passed on to the estimator, such as XGBoost's ``base_margin``.

        Returns
        -------
        ndarray of shape (n,)
            The predicted labels or values.

        Examples
        --------
        >>> from lightgbm import LGBMClassifier
        >>> X, y = [[row] for row in range(200)], [0] * 100 + [1] * 100
        >>> WithValidationSet(LGBMClassifier(early_stopping_rounds=5, verbose=-1)).fit(X, y).predict([[0], [199]])
        array([0, 1])
        """
        return self._delegate("predict", X, **params)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Data, **params: Any) -> Array:
        """Give the fitted estimator's probabilities.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features.
        **params : dict
            Passed on to the estimator, such as XGBoost's ``base_margin``.

        Returns
        -------
        ndarray of shape (n, n_classes)
            A column for each of ``classes_``.

        Examples
        --------
        >>> from lightgbm import LGBMClassifier
        >>> X, y = [[row] for row in range(200)], [0] * 100 + [1] * 100
        >>> WithValidationSet(LGBMClassifier(early_stopping_rounds=5, verbose=-1)).fit(X, y).predict_proba(X).shape
        (200, 2)
        """
        return self._delegate("predict_proba", X, **params)

    @_estimator_has("decision_function")
    def decision_function(self, X: Data) -> Array:
        """Give the fitted estimator's scores, if it has any.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features.

        Returns
        -------
        ndarray of shape (n,) or (n, n_classes)
            The scores.

        Examples
        --------
        >>> from sklearn.ensemble import HistGradientBoostingClassifier
        >>> hasattr(WithValidationSet(HistGradientBoostingClassifier()), "decision_function")
        True
        """
        return self._delegate("decision_function", X)

    @_estimator_has("score")
    def score(self, X: Data, y: Data, sample_weight: Data = None, **params: Any) -> float:
        """Give the fitted estimator's own score.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            The features.
        y : array-like of shape (n,)
            The target.
        sample_weight : array-like of shape (n,), optional
            A weight for each row.
        **params : dict
            Under metadata routing, what the estimator's ``score`` requests.

        Returns
        -------
        float
            The accuracy of a classifier, or the R² of a regressor.

        Examples
        --------
        >>> from lightgbm import LGBMClassifier
        >>> X, y = [[row] for row in range(200)], [0] * 100 + [1] * 100
        >>> WithValidationSet(LGBMClassifier(early_stopping_rounds=5, verbose=-1)).fit(X, y).score(X, y) > 0.95
        True
        """
        params |= {} if sample_weight is None else {"sample_weight": sample_weight}
        return self._delegate("score", X, y, **params)

    @property
    def classes_(self) -> Array:
        """The fitted estimator's classes."""
        return self.estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of features that ``fit`` saw."""
        return self.estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> Array:
        """The names of the features that ``fit`` saw."""
        return self.estimator_.feature_names_in_

    def get_metadata_routing(self) -> MetadataRouter:
        """Say where metadata go: ``groups`` to the split, and what the estimator requests to ``fit`` and ``score``.

        Returns
        -------
        MetadataRouter
            The routes, for scikit-learn's metadata routing.

        Examples
        --------
        >>> from sklearn.ensemble import HistGradientBoostingClassifier
        >>> WithValidationSet(HistGradientBoostingClassifier()).get_metadata_routing().consumes("fit", ["groups"])
        {'groups'}
        """
        router = MetadataRouter(owner=type(self).__name__)
        mapping = MethodMapping().add(caller="fit", callee="fit").add(caller="score", callee="score")
        mapping.add(caller="predict", callee="predict").add(caller="predict_proba", callee="predict_proba")
        router.add(estimator=self.estimator, method_mapping=mapping)
        if self.size is not None:
            router.add(splitter=self._splitter(), method_mapping=MethodMapping().add(caller="fit", callee="split"))
        return router

    def __sklearn_tags__(self) -> Tags:
        return deepcopy(get_tags(self.estimator))
