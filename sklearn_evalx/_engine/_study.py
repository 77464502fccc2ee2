"""The checked data and models of one call."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .._compat import safe_indexing
from .._estimators import is_estimator, is_pairwise, possible_forms, task_of
from .._inputs import (
    Classes,
    Encoded,
    check_aligned,
    infer_task,
    model_names,
    read_classes,
    read_groups,
    read_numbers,
    read_weights,
)
from .._targets._reading import read_clusters
from .._text import sentence
from .._typing import Array, Data, FloatArray, IntArray, Label


@dataclass(frozen=True, eq=False)
class Study:
    """What every fit needs. It goes to each worker once."""

    task: str
    n_rows: int
    X: Data
    y: Array | None  # as models are given it
    truth: Array | None  # class codes or values
    classes: Classes | None
    groups: Encoded | None
    weight: FloatArray | None
    params: dict[str, Any]
    series: Any = None  # `y` with its pandas index, name and order of categories, if it had them

    @property
    def group_codes(self) -> IntArray | None:
        return None if self.groups is None else self.groups.codes

    def features(self, rows: IntArray, columns: IntArray | None = None) -> Data:
        """A fresh copy of these rows; of a kernel, only the columns of the training rows."""
        X = take(self.X, rows)
        return X if columns is None else safe_indexing(X, columns, axis=1)

    def target(self, rows: IntArray, donors: IntArray) -> Data:
        """The targets of the rows `donors`, as the user's code expects them beside `features(rows)`."""
        if self.series is not None:
            return self.series.take(donors).set_axis(self.series.index[rows])
        return None if self.y is None else self.y[donors]

    def fit_params(self, rows: IntArray, donors: IntArray) -> dict[str, Any]:
        """Weights follow the targets, which after a shuffle come from the rows `donors`."""
        return {
            key: take(value, donors if key.endswith("sample_weight") else rows)
            if _has_rows(value, self.n_rows)
            else value
            for key, value in self.params.items()
        }


def take(values: Data, rows: IntArray) -> Data:
    return values.take(rows, axis=0) if isinstance(values, np.ndarray) else safe_indexing(values, rows)


def _has_rows(value: Any, n_rows: int) -> bool:
    if isinstance(value, list | tuple):
        return len(value) == n_rows
    return tuple(getattr(value, "shape", ()))[:1] == (n_rows,)


def read_models(models: Any, argument: str = "models") -> dict[str, Any]:
    if not isinstance(models, Mapping):
        last = models.steps[-1][1] if getattr(models, "steps", None) else models
        models = {type(last).__name__: models}
    for model in models.values():
        if not (is_estimator(model) and hasattr(model, "fit")):
            hint = f"Pass an instance, {model.__name__}()" if isinstance(model, type) else "Pass one, or a dict by name"
            raise TypeError(f"{argument} must hold scikit-learn estimators, and holds {model!r}. {hint}.")
    return dict(zip(model_names(models, argument), models.values(), strict=True))


def read_estimator(estimator: Any) -> dict[str, Any]:
    if isinstance(estimator, Mapping):
        raise TypeError("estimator must be one model, and is a dictionary. Call this once for each.")
    return read_models(estimator, "estimator")


def _common_task(models: Mapping[str, Any], y: Data) -> str:
    tasks = {name: task_of(model) for name, model in models.items()}
    stated = {task for task in tasks.values() if task is not None}
    if len(stated) > 1:
        listed = sentence([f"{name!r} is for {task}" for name, task in tasks.items() if task])
        raise ValueError(f"models must share one task, but {listed}. Evaluate them apart.")
    task = stated.pop() if stated else "clustering" if y is None else infer_task(y, "auto")
    for name, model in models.items():
        if not (task == "clustering" or any(hasattr(form, "predict") for form in possible_forms(model))):
            raise TypeError(f"The model {name!r} has no predict method. Pass a classifier, regressor or clusterer.")
    return task


def _read_target(y: Data, task: str, pos_label: Label, known: list[Label] | None) -> tuple[Any, Any, Classes | None]:
    if pos_label is not None and task != "classification":
        raise ValueError(f"pos_label is for classifiers, and the task is {task}. Leave it out.")
    if y is None:
        if task != "clustering":
            raise ValueError(f"y is None, and {task} needs a target. Pass y.")
        return None, None, None
    if task != "classification":
        truth = (read_numbers(y, "y") if task == "regression" else read_clusters(y, "y")).copy()
        return truth, truth, None
    (truth,), classes = read_classes({"y": y}, pos_label=pos_label, known=known)
    if known is None and truth.min() == truth.max():
        raise ValueError(f"y holds only the class {classes.labels[truth[0]]!r}. A classifier needs two to learn from.")
    if known is None and len(classes) == len(truth) > 2:
        raise ValueError(
            f"y holds {len(classes):,} different labels in as many rows. Is it an ID column? Pass the classes."
        )
    return classes.decode(truth), truth.copy(), classes


def _as_series(y: Data, target: Array | None) -> Any:
    if not hasattr(y, "iloc"):
        return None
    y = y.iloc[:, 0] if y.ndim == 2 else y
    if getattr(y.dtype, "ordered", False):
        return y.copy()
    return sys.modules["pandas"].Series(target, y.index, np.asarray(target).dtype, y.name)


def read_study(
    models: Mapping[str, Any],
    X: Data,
    y: Data,
    groups: Data,
    pos_label: Label,
    sample_weight: Data,
    params: Any,
    *,
    prefit: bool = False,
) -> Study:
    n_rows = check_aligned({"X": X, "y": y, "groups": groups, "sample_weight": sample_weight})
    if not isinstance(params, Mapping | None):
        raise TypeError(f"params must be a dictionary of arguments for fit, and is a {type(params).__name__}.")
    params = dict(params or {})
    by_row = {f"params[{k!r}]": v for k, v in params.items() if k.endswith("sample_weight") or _has_rows(v, n_rows)}
    check_aligned({"X": X, **by_row})
    task = _common_task(models, y)
    if task == "clustering" and sample_weight is not None:
        raise ValueError("Clustering measures take no weights. Leave sample_weight out; fitting weights go in params.")
    if not prefit and any(map(is_pairwise, models.values())):
        X = np.asarray(X) if isinstance(X, list) else X
        if tuple(X.shape) != (n_rows, n_rows):
            raise ValueError(f"A model takes a precomputed kernel or distances, so X must be square, not {X.shape}.")
    known = [label for model in models.values() for label in getattr(model, "classes_", ())] if prefit else None
    target, truth, classes = _read_target(y, task, pos_label, known)
    X = X.tocsr() if issparse(X) else X
    weight = read_weights(sample_weight, copy=True)
    return Study(task, n_rows, X, target, truth, classes, read_groups(groups), weight, params, _as_series(y, target))
