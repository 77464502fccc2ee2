"""The checked data and models of one call."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from inspect import signature
from typing import Any

import numpy as np
from narwhals.dependencies import get_pyarrow
from scipy.sparse import issparse
from sklearn.base import is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from .._checks._check import Case
from .._inputs import (
    check_aligned,
    check_choice,
    column_names,
    model_names,
    plain,
)
from .._inputs._arrays import has_rows
from .._models._on_classes import RegressorOnClasses
from .._models._structure import final_step, is_estimator, is_pairwise, task_of
from .._record._declared import BY_ROW, Declared, read_by_row
from .._targets import USER_TASKS, Hints, Target, kind_for_models
from .._utils._compat import safe_indexing
from .._utils._text import listing
from .._utils._typing import Array, Data, IntArray, Split

_OFFSETS = ("base_margin", "init_score", "baseline")  # of XGBoost, LightGBM and CatBoost


@dataclass(frozen=True, eq=False)
class Study(Declared):
    """What every fit needs. It goes to each worker once."""

    n_rows: int
    X: Data
    y: Array | None  # as models are given it
    target: Target
    params: dict[str, Any]
    pandas_y: Any = None  # `y` with its pandas index, name and order of categories, if it had them
    season: int | None = None

    def case(
        self, splits: Sequence[Split], models: Mapping[str, Any], params: Any = None, *, prefit: bool = False
    ) -> Case:
        """The study as the checks take it. `params` are the arguments for `fit` of the models that have their own."""
        by_model = dict.fromkeys(models, self.params) | (params or {})
        indexed = [each.index for each in (self.X, self.pandas_y) if hasattr(each, "iloc")]
        if len(indexed) == 2 and indexed[0].equals(indexed[1]):  # so that its dates are parsed once
            del indexed[1]
        more: Any = {"indexes": indexed, "params": by_model, "prefit": models if prefit else {}, **self.declared}
        return Case(self.n_rows, self.target.outcomes(), self.X, splits, models, **more)

    def features(self, rows: IntArray, columns: IntArray | None = None) -> Data:
        """A fresh copy of these rows; of a kernel, only the columns of the training rows."""
        X = take(self.X, rows)
        return X if columns is None else safe_indexing(X, columns, axis=1)

    def y_of(self, rows: IntArray, labelled_by: IntArray) -> Data:
        """The targets of the rows `labelled_by`, to go with X of `rows`, whose pandas index they take.

        The two differ only when the targets are shuffled.
        """
        if self.pandas_y is not None:
            return self.pandas_y.take(labelled_by).set_axis(self.pandas_y.index[rows])
        return None if self.y is None else self.y[labelled_by]

    def weights_of(self, weight: Data, rows: IntArray, labelled_by: IntArray) -> Data:
        """The weights of `rows`. They move with shuffled targets, which come from the rows `labelled_by`.

        A group that takes another's target also takes its mean weight, and shares it among its rows as before.
        """
        groups = self.group_codes
        if groups is None or not (is_swapped := groups[rows] != groups[labelled_by]).any():
            return take(weight, labelled_by)
        weight = np.asarray(weight, dtype=float)
        group_mean = (np.bincount(groups, weight) / np.bincount(groups))[groups]
        relative = np.divide(weight, group_mean, out=np.ones(len(weight)), where=group_mean > 0)
        return np.where(is_swapped, relative[rows] * group_mean[labelled_by], weight[labelled_by])

    def cut(self, params: Mapping[str, Any], rows: IntArray, labelled_by: IntArray) -> dict[str, Any]:
        """`params`, with each value that has an entry per row cut to `rows`. Weights are as in `weights_of`."""
        result = dict(params)
        for key, value in params.items():
            if has_rows(value, self.n_rows):
                is_weight = key.endswith("sample_weight")
                result[key] = self.weights_of(value, rows, labelled_by) if is_weight else take(value, rows)
        return result


def count_columns(X: Data) -> int:
    """0 if X is no table, as a list of documents is not. Each pixel of an image counts."""
    if isinstance(X, list | tuple):
        return len(X[0]) if isinstance(X[0], list | tuple | np.ndarray) else 0
    shape = tuple(getattr(X, "shape", ()))
    return math.prod(shape[1:]) if len(shape) > 1 else 0


def take(values: Data, rows: IntArray) -> Data:
    return values.take(rows, axis=0) if isinstance(values, np.ndarray) else safe_indexing(values, rows)


def read_models(models: Any, argument: str = "models") -> dict[str, Any]:
    """Checked estimators by name. A single one is named after its class, or that of its Pipeline's last step."""
    if not isinstance(models, Mapping):
        last = models.steps[-1][1] if getattr(models, "steps", None) else models
        models = {type(last).__name__: models}
    for model in models.values():
        if not (is_estimator(model) and hasattr(model, "fit")):
            hint = f"Pass an instance, {model.__name__}()" if isinstance(model, type) else "Pass one, or a dict by name"
            raise TypeError(f"{argument} must hold scikit-learn estimators, and holds {model!r}. {hint}.")
    return dict(zip(model_names(models, argument), models.values(), strict=True))


def read_estimator(estimator: Any) -> dict[str, Any]:
    """As `read_models`, for a function that takes only one model."""
    if isinstance(estimator, Mapping):
        raise TypeError("estimator must be one model, and is a dictionary. Call this once for each.")
    return read_models(estimator, "estimator")


def for_task(models: Mapping[str, Any], task: str, *, prefit: bool) -> dict[str, Any]:
    """The models, with regressors made classifiers if the user's `task` says so."""
    check_choice(task, "task", USER_TASKS)
    others = {name: model for name, model in models.items() if task != "auto" and task_of(model) != task}
    for name, model in others.items():
        if prefit or not is_regressor(model):
            remedy = "Pass its predictions to from_predictions as y_score" if prefit else "Leave task out"
            raise ValueError(f"task={task!r} does not suit the model {name!r}. {remedy}.")
    return {**models, **{name: RegressorOnClasses(model) for name, model in others.items()}}


def check_fitted(models: Mapping[str, Any], params: Any) -> None:
    """For cv='prefit': raise if a model is not fitted, or if there are `params` for fitting."""
    if params:
        raise ValueError("params are for fitting, and cv='prefit' fits nothing. Leave params out.")
    for name, model in models.items():
        try:
            check_is_fitted(model)
        except NotFittedError:
            raise NotFittedError(
                f"cv='prefit' takes fitted models, and {name!r} is not fitted. Fit it first."
            ) from None


def fitted_columns(name: str, model: Any, X: Data) -> tuple[str, ...] | None:
    """The columns of a frame that a fitted model was fitted on. None if it is to get X as it is.

    If some are missing, the model itself knows whether it can do without them, and names them if it cannot.
    """
    given = [column for column in column_names(X) if isinstance(column, str)]
    # LightGBM stores a name with underscores for its spaces.
    by_stored_name = {column.replace(" ", "_"): column for column in given} | {column: column for column in given}
    wanted = [by_stored_name.get(column, str(column)) for column in getattr(model, "feature_names_in_", ())]
    if set(wanted) <= set(given):
        return tuple(wanted) if wanted and wanted != column_names(X) else None
    is_moved = any(column in given and column != other for column, other in zip(wanted, given, strict=False))
    if is_moved and len(wanted) == len(given):
        raise ValueError(
            f"{name} was fitted on {listing([column for column in wanted if column not in given])}, which X lacks, and "
            "on other columns that X has in another place. A model that goes by position gets the wrong ones. Give "
            "the columns the names that they had in fitting."
        )
    return None


def _as_series(y: Data, target: Any) -> Any:
    """`target`, the array that models are fitted on, as a Series like the user's y.

    None unless y is one pandas column.
    """
    if not hasattr(y, "iloc") or np.ndim(target) > 1 or target.dtype.names:
        return None
    y = y.iloc[:, 0] if y.ndim == 2 else y
    if getattr(y.dtype, "ordered", False):
        return y.cat.rename_categories(plain)  # scikit-learn takes no intervals as classes
    return sys.modules["pandas"].Series(target, y.index, np.asarray(target).dtype, y.name)


def _refuse_offsets(by_row: Iterable[str], models: Iterable[Any], name: str) -> None:
    """Raise for an argument of `fit` that the predictions need too. They would be made without it."""
    methods = (getattr(final_step(model), "predict", None) for model in models)
    of_predict = {parameter for method in methods if method for parameter in signature(method).parameters}
    for key in by_row:
        if key.rpartition("__")[2] in {*_OFFSETS, *of_predict} - {"sample_weight", "groups"}:
            raise ValueError(
                f"{name}[{key!r}] would reach fit alone, and the predictions would lack it. Make it a column of X, "
                "which a subclass of your model hands to both fit and predict. For an exposure, predict the rate, with "
                "the exposure as the weight."
            )


def read_params(params: Any, X: Data, models: Iterable[Any], name: str = "params") -> dict[str, Any]:
    """The arguments for `fit` as a dictionary, after a check that those with a value per row line up with X."""
    if not isinstance(params, Mapping | None):
        raise TypeError(f"{name} must be a dictionary of arguments for fit, and is a {type(params).__name__}.")
    pyarrow, n_rows = get_pyarrow(), check_aligned({"X": X})
    arrow_columns = (pyarrow.Array, pyarrow.ChunkedArray) if pyarrow else ()  # they have no shape
    params = {key: np.asarray(v) if isinstance(v, arrow_columns) else v for key, v in (params or {}).items()}
    by_row = {key: v for key, v in params.items() if key.endswith("sample_weight") or has_rows(v, n_rows)}
    check_aligned({"X": X, **{f"{name}[{key!r}]": value for key, value in by_row.items()}})
    _refuse_offsets(by_row, models, name)
    return params


def read_study(
    models: Mapping[str, Any],
    X: Data,
    y: Data,
    hints: Hints,
    by_row: Mapping[str, Data],
    params: Any = None,
    *,
    prefit: bool = False,
    kind: type[Target] | None = None,
) -> Study:
    """Check and convert the data of one call. `kind` is the Target subclass, if the models are not to decide it."""
    by_row = dict.fromkeys(BY_ROW) | dict(by_row)
    n_rows = check_aligned({"X": X, "y": y, **by_row})
    params, kind = read_params(params, X, models.values()), kind or kind_for_models(models, y, hints)
    if not kind.supervised and by_row["sample_weight"] is not None:
        raise ValueError("Clustering measures take no weights. Leave sample_weight out; fitting weights go in params.")
    if not prefit and any(map(is_pairwise, models.values())):
        X = np.asarray(X) if isinstance(X, list) else X
        if tuple(X.shape) != (n_rows, n_rows):
            raise ValueError(f"A model takes a precomputed kernel or distances, so X must be square, not {X.shape}.")
    known = [label for model in models.values() for label in kind.classes_of(model)] if prefit else None
    target = kind.read(y, replace(hints, known=known, to_fit=not prefit))
    for name, model in models.items():
        if missing := target.will_lack(model, target.usual_need):
            raise TypeError(f"The model {name!r} has no method {missing}. Pass a model for {target.task}.")
    X, fitting = X.tocsr() if issparse(X) else X, target.for_fitting()
    return Study(n_rows, X, fitting, target, params, _as_series(y, fitting), **read_by_row(by_row).declared)
