"""Any `cv` becomes a checked list of splits, drawn once."""

import copy
import warnings
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from .._inputs import check_count
from .._typing import IntArray, Split
from ..splitters import RepeatedStratifiedCV
from ..splitters._layout import Splitter
from ._study import Study


def seeded(cv: Any, seed: int, task: str) -> Any:
    """A copy of the splitter with a seed. One of ours also learns the task, which the estimator knows better than y."""
    cv = copy.deepcopy(cv)  # deep: a RandomState inside it is the caller's
    if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv.random_state = seed
    if isinstance(cv, Splitter) and cv.task == "auto" and task != "clustering":
        cv.task = task
    return cv


def splitter_for(cv: Any, study: Study, seed: int, n_repeats: int = 10) -> Any:
    if cv is None:
        cv = RepeatedStratifiedCV(5, n_repeats)
    elif isinstance(cv, Integral):
        n_splits = check_count(cv, "cv", 2)
        if study.groups is not None:
            cv = RepeatedStratifiedCV(n_splits, 1)
        else:  # scikit-learn's meaning of a number
            cv = StratifiedKFold(n_splits) if study.task == "classification" else KFold(n_splits)
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            f"cv must be None, a number of folds, a splitter or a list of (train, test) rows, and is {cv!r}."
        )
    return seeded(cv, seed, study.task) if hasattr(cv, "split") else list(cv)


def split_quietly(splitter: Any, X: Any, y: Any, groups: IntArray | None) -> list[Any]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")  # a finding says it better
        return list(splitter.split(X, y, groups) if groups is not None else splitter.split(X, y))


def draw_splits(splitter: Any, study: Study, targets: IntArray | None = None) -> list[Split]:
    """`targets` says which row's target each row has, after a shuffle."""
    y = study.y if targets is None or study.y is None else study.y[targets]
    if isinstance(splitter, Splitter):
        return list(splitter.split(study.X, None if study.task == "clustering" else y, study.group_codes))
    groups = None if study.groups is None else np.array(study.groups.labels)[study.groups.codes]
    pairs = splitter if isinstance(splitter, list) else split_quietly(splitter, study.X, y, groups)
    if not pairs:
        raise ValueError("cv gave no splits. A generator is empty after one use: pass the splitter itself, or a list.")
    return [_checked(pair, index, study.n_rows) for index, pair in enumerate(pairs)]


def _checked(pair: Any, index: int, n_rows: int) -> Split:
    if not hasattr(pair, "__len__") or len(pair) != 2:
        raise ValueError(f"Split {index} of cv is no pair. Pass a list of (train, test) row numbers.")
    sides = []
    for side, rows in zip(("training", "test"), map(np.asarray, pair), strict=True):
        if rows.dtype.kind == "b" and rows.shape == (n_rows,):
            rows = np.flatnonzero(rows)
        if rows.size == 0:
            raise ValueError(f"Split {index} of cv has no {side} rows. Use fewer folds, or RepeatedStratifiedCV.")
        if rows.ndim != 1 or rows.dtype.kind not in "iu" or rows.min() < 0 or rows.max() >= n_rows:
            raise ValueError(f"The {side} rows of split {index} of cv must be positions from 0 to {n_rows - 1}.")
        sides.append(rows.astype(np.intp, copy=False))
    return sides[0], sides[1]
