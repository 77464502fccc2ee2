"""Feature selection that stays inside the folds."""

from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.feature_selection import SelectKBest, SelectorMixin
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _inputs
from ._models import _structure
from ._selection._no_skill import WithoutColumns
from ._selection._stability import StabilitySelector
from ._selection._support import as_mask, refuse_unsafe, support_of
from ._selection._univariate import by_target, class_scores, survival_scores, table_scores, value_scores
from ._selection._weights import takes_weights, weights_if
from ._targets import kind_of, stated_task
from ._targets._survival_input import as_records, is_survival
from ._targets._tables import is_table
from ._utils._compat import routing_enabled, safe_indexing
from ._utils._typing import Array, BoolArray, Data, FloatArray

_DEFAULT_COLUMNS = 10  # as in SelectKBest


__all__ = ["PipelineSafeSelector"]


def _estimator_has(method: str) -> Any:
    """A decorator that offers a method only if the wrapped estimator has `method`."""

    def has_method(self: Any) -> bool:
        fitted = getattr(self, "estimator_", self.estimator)
        return hasattr(self.estimator if isinstance(fitted, WithoutColumns) else fitted, method)

    return available_if(has_method)


def _to_fit() -> MethodMapping:
    """Route the metadata of both `fit` and `fit_transform`, which a Pipeline calls, to a part's `fit`."""
    return MethodMapping().add(caller="fit", callee="fit").add(caller="fit_transform", callee="fit")


class PipelineSafeSelector(MetaEstimatorMixin, SelectorMixin, BaseEstimator):
    """Feature selector that uses only the rows that ``fit`` is given.

    Use it as a step in a Pipeline or, with ``estimator``, as the whole model. Every fit starts from a clean copy of the
    selector, and a selector that was fitted beforehand (frozen, or with ``prefit=True``) is refused. In
    cross-validation, the test rows therefore have no influence on the selection.

    It cannot undo selection that was done before the split. Give it all the columns, not a shortlist that was made by
    looking at the labels.

    Parameters
    ----------
    selector : estimator or callable, optional
        A scikit-learn selector, a Pipeline that only scales and selects columns, or a function ``(X, y)`` that returns
        a mask, column numbers or column names. By default, the 10 columns with the highest univariate F statistic are
        kept. For several labels or outputs, a column's highest statistic for any of them counts. For a survival target,
        Cox's score statistic is used.
    estimator : estimator, optional
        A model to fit on the selected columns.
    task : {'auto', 'classification', 'regression'}, default='auto'
        Which F statistic the default selector uses. ``'auto'`` follows the type of ``estimator`` or, failing that, the
        values of ``y``.

    Attributes
    ----------
    support_ : ndarray of bool of shape (n_features,)
        True for the selected columns.
    selector_ : estimator or callable
        The fitted copy of the selector.
    estimator_ : estimator
        The fitted copy of ``estimator``, if one was given.
    n_features_in_ : int
        The number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features,)
        The names of those columns, if ``X`` had names that are all strings.

    See Also
    --------
    sklearn_evalx.audit_leakage : Test a whole analysis for selection that was done before the split.

    References
    ----------
    .. [1] Ambroise C, McLachlan GJ (2002). Selection bias in gene extraction on the basis of microarray gene-expression
       data. Proceedings of the National Academy of Sciences 99(10), 6562-6566.

    Examples
    --------
    >>> import numpy as np
    >>> def most_variable(X, y):
    ...     return np.argsort(X.var(axis=0))[-1:]
    >>> PipelineSafeSelector(most_variable).fit_transform(np.array([[0, 5], [1, 9]]), [0, 1])
    array([[5],
           [9]])
    """

    def __init__(self, selector: Any = None, estimator: Any = None, *, task: str = "auto") -> None:
        self.selector = selector
        self.estimator = estimator
        self.task = task

    @weights_if(lambda self: takes_weights(self.selector if self.estimator is None else self.estimator, "fit"))
    def fit(self, X: Data, y: Data = None, sample_weight: Data = None, **params: Any) -> "PipelineSafeSelector":
        """Select the columns, and fit the estimator on them.

        ``sample_weight`` and ``params`` go to the estimator or, if there is none, to the selector. With metadata
        routing, each gets what it has requested. The default selector uses the weights too. A selector that gets
        neither the weights nor ``params`` is fitted without the rows whose weight is 0.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The training data, with all candidate columns.
        y : array-like of shape (n,) or (n, n_outputs), optional
            The target. It may be left out only if neither the selector nor the estimator needs it.
        sample_weight : array-like of shape (n,), optional
            A weight of 0 or more for each row.
        **params : dict
            Further arguments for the ``fit`` method of the estimator or the selector.

        Returns
        -------
        PipelineSafeSelector
            The fitted selector itself.

        Examples
        --------
        >>> from sklearn.feature_selection import SelectKBest
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> PipelineSafeSelector(SelectKBest(k=1)).fit(X, y).support_
        array([ True, False])
        """
        _inputs.check_choice(self.task, "task", ("auto", "classification", "regression"))
        refuse_unsafe(self.selector)
        X = self._checked(X, reset=True)
        if y is None and get_tags(self).target_tags.required:
            raise ValueError("PipelineSafeSelector requires y to be passed, but the target y is None.")
        if hasattr(X, "iloc") and hasattr(y, "iloc"):
            _inputs.check_aligned({"X": X, "y": y})
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        y_to_select = as_records(y) if self._is_default and is_survival(y) else y
        for_selector: dict[str, Any]
        for_estimator: dict[str, Any]
        if routing_enabled():
            routed = process_routing(self, "fit", **params) if params else {}  # `in` never ends on an empty one
            for_selector, for_estimator = (
                routed[part].fit if part in routed else {} for part in ("selector", "estimator")
            )
        else:
            for_selector, for_estimator = (params, {}) if self.estimator is None else ({}, params)
            if isinstance(self.selector, StabilitySelector) and "groups" in for_estimator:
                for_selector["groups"] = for_estimator.pop("groups")

        weight = for_selector.pop("sample_weight", None) if self._is_default else None
        weight = for_estimator.get("sample_weight", weight)
        self._select(
            X, y_to_select, None if weight is None or np.isscalar(weight) else np.asarray(weight), for_selector
        )
        if self.estimator is not None and not self.support_.any():
            self.estimator_ = WithoutColumns(is_classifier(self.estimator)).fit(
                X, y, for_estimator.get("sample_weight")
            )
        elif self.estimator is not None:
            self.estimator_ = clone(self.estimator).fit(self._columns(X), y, **for_estimator)
        return self

    def _select(self, X: Data, y: Data, sample_weight: Data, params: dict[str, Any]) -> None:
        """Fit or call the selector, and set `selector_` and `support_`.

        Rows of weight 0 are left out, unless the selector has `params`, which may hold a value for each row.
        """
        _inputs.check_aligned({"X": X, "sample_weight": sample_weight})
        weight = _inputs.read_weights(sample_weight)
        if weight is not None and not weight.all() and not params:  # a bagging marks its out-of-bag rows with 0
            rows = np.flatnonzero(weight)
            X = safe_indexing(X, rows)
            y = None if y is None else safe_indexing(y, rows)
            weight = weight[rows]
        if self.selector is None or _structure.is_estimator(self.selector):
            self.selector_ = self._default(y, weight) if self._is_default else clone(self.selector)
            if isinstance(self.selector_, StabilitySelector) and self.selector_.task == "auto":
                self.selector_.task = kind_of(y, self._task).splitter_task
            self.support_ = support_of(self.selector_.fit(X, y, **params), self.n_features_in_)
        else:
            # Copies: the function may keep state between calls, or change what it is given.
            self.selector_ = deepcopy(self.selector)
            chosen = self.selector_(deepcopy(X), deepcopy(y), **params)
            self.support_ = as_mask(chosen, X, self.n_features_in_, getattr(self, "feature_names_in_", None))

    def _checked(self, X: Data, *, reset: bool) -> Data:
        """Validate X. A data frame stays one, so that functions and estimators see its names and types."""
        finite = not get_tags(self).input_tags.allow_nan
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, accept_sparse=("csr", "csc"), dtype=None, ensure_all_finite=finite)

    @property
    def _is_default(self) -> bool:
        return self.selector is None or getattr(self.selector, "score_func", None) is by_target

    def set_params(self, **params: Any) -> "PipelineSafeSelector":
        """Set parameters. ``selector__k`` sets the number of columns of the default selector too.

        Parameters
        ----------
        **params
            The parameters by name.

        Returns
        -------
        PipelineSafeSelector
            This selector.

        Examples
        --------
        >>> PipelineSafeSelector().set_params(selector__k=3).selector.k
        3
        """
        if "selector__k" in params and params.get("selector", self.selector) is None:
            params["selector"] = SelectKBest(by_target)
        return super().set_params(**params)

    @property
    def _task(self) -> str | None:
        return self.task if self.task != "auto" else None if self.estimator is None else stated_task(self.estimator)

    def _default(self, y: Data, weight: FloatArray | None) -> Any:
        """The unfitted default selector: `SelectKBest`, with a univariate score that suits the target."""
        y = y if issparse(y) else np.asarray(y)
        kind = kind_of(y, self._task)
        scores: Any = class_scores if kind.usual_need.depends_on_threshold else value_scores
        if is_survival(y):
            scores = survival_scores
        elif is_table(y):
            scores = partial(table_scores, scores)
        k = _DEFAULT_COLUMNS if self.selector is None else self.selector.k
        return SelectKBest(partial(scores, weight=weight), k=k if k == "all" else min(k, self.n_features_in_))

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def _columns(self, X: Data) -> Data:
        if not self.support_.any():  # a polars frame without columns has no rows either
            return np.empty((X.shape[0], 0))
        return safe_indexing(X, np.flatnonzero(self.support_), axis=1)

    def _estimator_input(self, X: Data) -> Data:
        check_is_fitted(self)
        return self._columns(self._checked(X, reset=False))

    def _delegate(self, method: str, X: Data, *args: Any, **params: Any) -> Any:
        columns = self._estimator_input(X)
        return getattr(self.estimator_, method)(columns, *args, **params)

    @_estimator_has("predict")
    def predict(self, X: Data) -> Array:
        """Predict with the estimator, from the selected columns.

        This method exists only if ``estimator`` has it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The data, with all the columns that ``fit`` was given.

        Returns
        -------
        ndarray of shape (n,) or (n, n_outputs)
            The predicted labels or values.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> model = PipelineSafeSelector(lambda X, y: [0], LogisticRegression()).fit(X, y)
        >>> model.predict([[2, 4], [7, 4]])
        array([0, 1])
        """
        return self._delegate("predict", X)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Data) -> Array:
        """Predict class probabilities with the estimator, from the selected columns.

        This method exists only if ``estimator`` has it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The data, with all the columns that ``fit`` was given.

        Returns
        -------
        ndarray of shape (n, n_classes)
            The probability of each class, in the order of ``classes_``.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> model = PipelineSafeSelector(lambda X, y: [0], LogisticRegression()).fit(X, y)
        >>> model.predict_proba([[2, 4]]).round(1)
        array([[0.9, 0.1]])
        """
        return self._delegate("predict_proba", X)

    @_estimator_has("predict_log_proba")
    def predict_log_proba(self, X: Data) -> Array:
        """Predict the logarithms of class probabilities with the estimator, from the selected columns.

        This method exists only if ``estimator`` has it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The data, with all the columns that ``fit`` was given.

        Returns
        -------
        ndarray of shape (n, n_classes)
            The log probability of each class, in the order of ``classes_``.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> model = PipelineSafeSelector(lambda X, y: [0], LogisticRegression()).fit(X, y)
        >>> model.predict_log_proba([[4.5, 4]]).round(1)
        array([[-0.7, -0.7]])
        """
        return self._delegate("predict_log_proba", X)

    @_estimator_has("decision_function")
    def decision_function(self, X: Data) -> Array:
        """Compute the estimator's decision function from the selected columns.

        This method exists only if ``estimator`` has it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The data, with all the columns that ``fit`` was given.

        Returns
        -------
        ndarray of shape (n,) or (n, n_classes)
            The estimator's scores. For two classes, they are higher for ``classes_[1]``.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> model = PipelineSafeSelector(lambda X, y: [0], LogisticRegression()).fit(X, y)
        >>> model.decision_function([[2, 4], [7, 4]]).round()
        array([-2.,  2.])
        """
        return self._delegate("decision_function", X)

    @weights_if(lambda self: takes_weights(self.estimator, "score"))
    @_estimator_has("score")
    def score(self, X: Data, y: Data = None, sample_weight: Data = None, **params: Any) -> float:
        """Compute the estimator's default score on the selected columns.

        This method exists only if ``estimator`` has it.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n, n_features)
            The data, with all the columns that ``fit`` was given.
        y : array-like of shape (n,) or (n, n_outputs), optional
            The true labels or values.
        sample_weight : array-like of shape (n,), optional
            A weight for each row, passed to the estimator's ``score``.
        **params : dict
            Further arguments for the estimator's ``score``.

        Returns
        -------
        float
            The result of the estimator's ``score``, which is usually the accuracy of a classifier or R² of a regressor.

        Examples
        --------
        >>> from sklearn.linear_model import LogisticRegression
        >>> X, y = [[0, 5], [1, 3], [8, 4], [9, 6]], [0, 0, 1, 1]
        >>> model = PipelineSafeSelector(lambda X, y: [0], LogisticRegression()).fit(X, y)
        >>> model.score([[2, 4], [7, 4]], [0, 1])
        1.0
        """
        if sample_weight is not None:
            params["sample_weight"] = sample_weight
        routed = process_routing(self, "score", **params).estimator.score if routing_enabled() else params
        return self._delegate("score", X, y, **routed)

    @property
    def classes_(self) -> Array:
        """The estimator's classes."""
        return self.estimator_.classes_

    def get_metadata_routing(self) -> MetadataRouter:
        """Return how metadata is routed to the selector and the estimator.

        Metadata can go to the selector's ``fit``, and to the estimator's ``fit`` and ``score``.

        Returns
        -------
        sklearn.utils.metadata_routing.MetadataRouter
            The routing information that scikit-learn's meta-estimators use.

        Examples
        --------
        >>> from sklearn.feature_selection import SelectKBest
        >>> router = PipelineSafeSelector(SelectKBest()).get_metadata_routing()
        >>> [name for name, route in router]
        ['selector']
        """
        router = MetadataRouter(owner=type(self).__name__)
        if _structure.is_estimator(self.selector):
            router.add(selector=self.selector, method_mapping=_to_fit())
        if self.estimator is not None:
            router.add(estimator=self.estimator, method_mapping=_to_fit().add(caller="score", callee="score"))
        return router

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inner = [get_tags(part) for part in (self.selector, self.estimator) if hasattr(part, "__sklearn_tags__")]
        tags.input_tags.sparse = all(part.input_tags.sparse for part in inner)
        tags.input_tags.allow_nan = self.selector is not None and all(part.input_tags.allow_nan for part in inner)
        tags.input_tags.positive_only = any(part.input_tags.positive_only for part in inner)
        tags.target_tags.required = self.selector is None or any(part.target_tags.required for part in inner)
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        if hasattr(self.estimator, "__sklearn_tags__"):
            model = deepcopy(inner[-1])
            tags.estimator_type = model.estimator_type
            tags.input_tags.pairwise = model.input_tags.pairwise
            tags.classifier_tags = model.classifier_tags
            tags.regressor_tags = model.regressor_tags
            if tags.classifier_tags is not None:
                tags.classifier_tags.multi_label = False
        return tags
