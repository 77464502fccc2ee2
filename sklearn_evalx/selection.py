"""Feature selection that stays inside the folds."""

from copy import deepcopy
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.feature_selection import SelectKBest, SelectorMixin, f_classif, f_regression
from sklearn.utils import Tags, get_tags
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _estimators, _inputs, _text
from ._compat import routing_enabled, safe_indexing
from ._typing import Array, BoolArray, Data

__all__ = ["PipelineSafeSelector"]


def _f_regression(X: Data, y: Data) -> Any:
    return f_regression(X, np.asarray(y, dtype=float))  # it fails on numbers of type object


def _pandas_positions(chosen: Any, columns: Any) -> Any:
    """An Index holds names even if they are numbers, and a boolean Series says which column each value is about."""
    if hasattr(chosen, "iloc") and chosen.ndim == 1 and chosen.dtype.kind == "b":
        if chosen.index.equals(columns) or not chosen.index.isin(columns).all():
            return np.asarray(chosen, dtype=bool)
        chosen = chosen.index[chosen]
    if hasattr(chosen, "get_indexer") and chosen.dtype.kind != "b" and chosen.isin(columns).all():
        return np.flatnonzero(columns.isin(chosen))
    given = np.ravel(list(chosen) if isinstance(chosen, set | range) else chosen)
    as_names = given.dtype.kind in "iu" and 0 < len(given) == np.count_nonzero(columns.isin(given))
    if as_names and given.max() < len(columns) and set(columns[given]) != set(given):
        raise ValueError(
            f"selector returned {np.array2string(given, threshold=8)}, which could be names of columns or their "
            "positions, and these differ. Return a boolean mask, or a pandas Index of names."
        )
    return np.flatnonzero(columns.isin(given)) if as_names else chosen


def _estimator_has(method: str) -> Any:
    return available_if(lambda self: hasattr(getattr(self, "estimator_", self.estimator), method))


class PipelineSafeSelector(MetaEstimatorMixin, SelectorMixin, BaseEstimator):
    """Select features using only the rows that ``fit`` is given.

    Use it as a step in a Pipeline or, with ``estimator``, as the whole model. Every fit starts from a clean copy of the
    selector, and a selector that was fitted beforehand (frozen, or ``prefit=True``) is refused.

    It cannot undo selection that was done before the split. Give it all the columns, not a shortlist that was made by
    looking at the labels.

    Parameters
    ----------
    selector : selector or callable, optional
        A scikit-learn selector, a Pipeline that only scales and selects columns, or a function ``(X, y)`` that returns
        a mask, column numbers or column names. By default, the 10 columns with the highest univariate F statistic.
    estimator : estimator, optional
        A model to fit on the selected columns.
    task : {'auto', 'classification', 'regression'}
        Which F statistic the default selector uses. ``'auto'`` asks ``estimator``, or else looks at ``y``.

    Attributes
    ----------
    support_ : ndarray of bool
        The selected columns.
    selector_, estimator_
        The fitted copies.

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

    def fit(self, X: Data, y: Data = None, **params: Any) -> "PipelineSafeSelector":
        """Select columns, and fit the estimator on them.

        ``params`` go to the estimator or, if there is none, to the selector. With metadata routing, each gets what it
        has requested.
        """
        _inputs.check_choice(self.task, "task", ("auto", "classification", "regression"))
        self._refuse_unsafe()
        X = self._checked(X, reset=True)
        if y is None and get_tags(self).target_tags.required:
            raise ValueError("PipelineSafeSelector requires y to be passed, but the target y is None.")
        if hasattr(X, "iloc") and hasattr(y, "iloc"):
            _inputs.check_aligned({"X": X, "y": y})
        for_selector: dict[str, Any]
        for_estimator: dict[str, Any]
        if routing_enabled():
            routed = process_routing(self, "fit", **params)
            for_selector, for_estimator = (
                routed[part].fit if part in routed else {} for part in ("selector", "estimator")
            )
        else:
            for_selector, for_estimator = (params, {}) if self.estimator is None else ({}, params)

        if self.selector is None or _estimators.is_estimator(self.selector):
            self.selector_ = self._default(y) if self.selector is None else clone(self.selector)
            self.support_ = _support_of(self.selector_.fit(X, y, **for_selector), self.n_features_in_)
        else:
            # Copies: the function may keep state between calls, or change what it is given.
            self.selector_ = deepcopy(self.selector)
            self.support_ = self._as_mask(self.selector_(deepcopy(X), deepcopy(y), **for_selector), X)
        if self.estimator is not None:
            self.estimator_ = clone(self.estimator).fit(self._columns(X), y, **for_estimator)
        return self

    def _refuse_unsafe(self) -> None:
        if _estimators.is_estimator(self.selector):
            if prefitted := _estimators.prefitted_parts(self.selector):
                raise ValueError(
                    f"selector holds {_text.sentence(prefitted)}, which was fitted beforehand and is not refitted. It "
                    "would leak what it learnt from other rows, test rows included, into every fold. Pass the "
                    "unfitted selector, without FrozenEstimator or prefit=True."
                )
        elif self.selector is not None and (not callable(self.selector) or isinstance(self.selector, type)):
            raise TypeError(
                f"selector must be a selector such as SelectKBest(k=10) or a function (X, y), and is {self.selector!r}."
            )
        elif _estimators.is_estimator(getattr(self.selector, "__self__", None)):
            raise ValueError("selector is a method of an estimator, which keeps its fit. Pass the estimator itself.")

    def _checked(self, X: Data, *, reset: bool) -> Data:
        """A data frame stays one, so that functions and estimators see its names and types."""
        finite = not get_tags(self).input_tags.allow_nan
        if hasattr(X, "columns"):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        return validate_data(self, X, reset=reset, accept_sparse=("csr", "csc"), dtype=None, ensure_all_finite=finite)

    def _default(self, y: Data) -> Any:
        task = self.task
        if task == "auto" and self.estimator is not None:
            task = _estimators.task_of(self.estimator) or task
        if task not in ("classification", "regression"):
            task = _inputs.infer_task(np.asarray(y), "auto")
        return SelectKBest(f_classif if task == "classification" else _f_regression, k=min(10, self.n_features_in_))

    def _as_mask(self, chosen: Any, X: Data) -> BoolArray:
        n, columns = self.n_features_in_, X.columns if hasattr(X, "iloc") else None
        if columns is not None:
            chosen = _pandas_positions(chosen, columns)
        chosen = np.atleast_1d(np.squeeze(list(chosen) if isinstance(chosen, set | range) else np.asarray(chosen)))
        names = getattr(self, "feature_names_in_", None)
        if chosen.size and chosen.dtype.kind in "OU" and names is not None and np.isin(chosen, names).all():
            return np.isin(names, chosen)
        if chosen.dtype.kind == "b" and chosen.shape == (n,) and chosen.any():
            return chosen
        # Repeats are refused because a mask of 0s and 1s would otherwise select the first two columns.
        is_numbers = chosen.dtype.kind in "iu" and chosen.ndim == 1 and chosen.size
        if is_numbers and -n <= chosen.min() <= chosen.max() < n and len(np.unique(chosen % n)) == len(chosen):
            return np.isin(np.arange(n), chosen % n)
        raise ValueError(
            f"selector must choose at least one of the {n} columns, by a boolean mask of length {n}, by different "
            f"column numbers, or by name. It returned {np.array2string(chosen, threshold=8)} of type {chosen.dtype}."
        )

    def _get_support_mask(self) -> BoolArray:
        check_is_fitted(self)
        return self.support_

    def _columns(self, X: Data) -> Data:
        return safe_indexing(X, np.flatnonzero(self.support_), axis=1)

    def _ask(self, method: str, X: Data, *args: Any, **params: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.estimator_, method)(self._columns(self._checked(X, reset=False)), *args, **params)

    @_estimator_has("predict")
    def predict(self, X: Data) -> Array:
        """The estimator's predictions from the selected columns."""
        return self._ask("predict", X)

    @_estimator_has("predict_proba")
    def predict_proba(self, X: Data) -> Array:
        """The estimator's probabilities from the selected columns."""
        return self._ask("predict_proba", X)

    @_estimator_has("predict_log_proba")
    def predict_log_proba(self, X: Data) -> Array:
        """The estimator's log probabilities from the selected columns."""
        return self._ask("predict_log_proba", X)

    @_estimator_has("decision_function")
    def decision_function(self, X: Data) -> Array:
        """The estimator's scores from the selected columns."""
        return self._ask("decision_function", X)

    @_estimator_has("score")
    def score(self, X: Data, y: Data = None, **params: Any) -> float:
        """The estimator's own score on the selected columns."""
        routed = process_routing(self, "score", **params).estimator.score if routing_enabled() else params
        return self._ask("score", X, y, **routed)

    @property
    def classes_(self) -> Array:
        """The estimator's classes."""
        return self.estimator_.classes_

    def get_metadata_routing(self) -> MetadataRouter:
        """Route metadata to the selector's ``fit``, and to the estimator's ``fit`` and ``score``."""
        router = MetadataRouter(owner=type(self).__name__)
        if _estimators.is_estimator(self.selector):
            router.add(selector=self.selector, method_mapping=MethodMapping().add(caller="fit", callee="fit"))
        if self.estimator is not None:
            mapping = MethodMapping().add(caller="fit", callee="fit").add(caller="score", callee="score")
            router.add(estimator=self.estimator, method_mapping=mapping)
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
            tags.estimator_type, tags.input_tags.pairwise = model.estimator_type, model.input_tags.pairwise
            tags.classifier_tags, tags.regressor_tags = model.classifier_tags, model.regressor_tags
            if tags.classifier_tags is not None:
                tags.classifier_tags.multi_label = False
        return tags


def _support_of(selector: Any, n_features: int) -> BoolArray:
    if hasattr(selector, "get_support"):
        return selector.get_support()
    if hasattr(selector, "get_feature_names_out"):
        names = getattr(selector, "feature_names_in_", np.array([f"x{i}" for i in range(n_features)], dtype=object))
        kept = selector.get_feature_names_out(names)
        if set(kept) <= set(names) and any(hasattr(part, "get_support") for part, _ in _estimators.parts(selector)):
            return np.isin(names, kept)
    raise TypeError(
        f"selector must choose among the columns of X, and {type(selector).__name__} does not. Put a transformer in "
        "the Pipeline itself; wrap a model in SelectFromModel."
    )
