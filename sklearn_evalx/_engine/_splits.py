"""Any `cv` becomes a checked list of splits, drawn once."""

import copy
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from .._designs._dependence import dependence_of
from .._inference._constants import FEW_ROWS_PER_COLUMN
from .._inputs import Times, check_count, draw_seed
from .._record._declared import Declared
from .._record._splits import Splits
from .._utils._typing import IntArray, Split
from ..splitters import RepeatedStratifiedCV, RollingOriginCV
from ..splitters._layout import Splitter
from ._study import Study, count_columns

_MOST_ENTRIES = 500_000_000  # test rows over all splits: 4 GB of row numbers
_MOST_SPLITS = 10_000_000


def seeded(cv: Any, seed: int, task: str) -> Any:
    """A copy of the splitter, with `seed` if it shuffles and has none.

    One of ours with task='auto' also gets `task`.
    """
    cv = copy.deepcopy(cv)  # deep: a RandomState inside it is the caller's
    if getattr(cv, "random_state", 0) is None and getattr(cv, "shuffle", True):
        cv.random_state = seed
    if isinstance(cv, Splitter) and cv.task == "auto":
        cv.task = task
    return cv


def default_splitter(study: Study, n_folds: int | None = None) -> RepeatedStratifiedCV:
    """Fifty fits. Ten folds where rows are few for the columns, since a fifth fewer would make a much worse model."""
    if n_folds is not None and study.groups is not None:  # the groups were made for so many folds
        return RepeatedStratifiedCV(min(n_folds, len(study.groups.labels)), 50 // n_folds)
    if (tests := dependence_of(study).test_sets(np.arange(study.n_rows), 5, np.random.default_rng(0))) is not None:
        return RepeatedStratifiedCV(5, max(50 // len(tests), 2))
    units = np.arange(study.n_rows) if study.groups is None else study.groups.codes
    if study.groups is not None and 2 <= len(study.groups.labels) < 5:
        return RepeatedStratifiedCV(len(study.groups.labels), 1)
    classes = study.target.values if study.target.fitted_classes else np.zeros(study.n_rows, dtype=np.intp)
    n_by_class = np.bincount(classes[np.unique(units * (classes.max() + 1) + classes, return_index=True)[1]])
    fills_ten_folds = n_by_class[n_by_class > 0].min() >= 10 and units.max() >= 19
    is_wide = study.n_rows < FEW_ROWS_PER_COLUMN * count_columns(study.X)
    return RepeatedStratifiedCV(*((10, 5) if is_wide and fills_ten_folds and study.target.supervised else (5, 10)))


def _folds_of_dependence(cv: RepeatedStratifiedCV, study: Study) -> Splits | None:
    """The repeats of `cv`, if the kind of dependence has folds of its own."""
    dependence, rng = dependence_of(study), np.random.default_rng(draw_seed(cv.random_state))
    repeats = [dependence.folds(np.arange(study.n_rows), cv.n_splits, rng) for _ in range(cv.n_repeats)]
    return None if repeats[0] is None else Splits.of((pair for pairs in repeats for pair in pairs or ()), study.n_rows)


def _backtest(time: Times, origin: Times | None, n_splits: int) -> RollingOriginCV:
    """Equal periods, of which the first only trains. They start once the first target is known."""
    if origin is None or (n_waiting := int(origin.values.searchsorted(time.values[0])) - 1) < 1:
        return RollingOriginCV(n_splits)
    return RollingOriginCV(n_splits, test_size=max((len(origin.values) - n_waiting) // (n_splits + 1), 1))


def splitter_for(cv: Any, study: Study, seed: int) -> Any:
    """The user's `cv` as a seeded splitter, a list of (train, test) or Splits. None is for a backtest only."""
    if study.time is not None and isinstance(cv, Integral | None):
        cv = _backtest(study.time, study.origin, 5 if cv is None else check_count(cv, "cv"))
    elif isinstance(cv, Integral):
        n_splits = check_count(cv, "cv", 2)
        if study.groups is not None:
            cv = RepeatedStratifiedCV(n_splits, 1)
        else:  # scikit-learn's meaning of a number
            cv = StratifiedKFold(n_splits) if study.target.fitted_classes else KFold(n_splits)
    if isinstance(cv, Splits):
        return cv
    if isinstance(cv, str | type) or not (hasattr(cv, "split") or isinstance(cv, Iterable)):
        raise ValueError(
            f"cv must be None, a number of folds, a splitter or a list of (train, test) rows, and is {cv!r}."
        )
    cv = seeded(cv, seed, study.target.splitter_task) if hasattr(cv, "split") else list(cv)
    return (_folds_of_dependence(cv, study) if isinstance(cv, RepeatedStratifiedCV) else None) or cv


@contextmanager
def _no_warning_on_groups() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored")  # our own error says it better
        yield


def _split(splitter: Any, X: Any, y: Any, groups: Any) -> Iterable[Any]:
    return splitter.split(X, y, groups) if groups is not None else splitter.split(X, y)


def split_ignoring_groups(splitter: Any, X: Any, y: Any, groups: IntArray | None) -> list[Any]:
    with _no_warning_on_groups():
        return list(_split(splitter, X, y, groups))


def _check_number(splitter: Any, study: Study, y: Any, groups: Any) -> None:
    """Refuse a leave-p-out splitter with too many splits, before any is drawn."""
    if type(splitter).__name__.startswith("LeaveP") and (n := splitter.get_n_splits(study.X, y, groups)) > _MOST_SPLITS:
        raise ValueError(
            f"cv gives {n:,} splits, and the limit is {_MOST_SPLITS:,}. Use RepeatedStratifiedCV or ShuffleSplit."
        )


def _limited(pairs: Iterable[Any], n_rows: int) -> Iterator[Split]:
    """The checked splits, one at a time. Raises if there are none, or too many to hold."""
    n_entries = index = -1
    for index, pair in enumerate(pairs):
        train, test = _checked(pair, index, n_rows)
        if (n_entries := n_entries + len(test)) >= _MOST_ENTRIES or index >= _MOST_SPLITS:
            raise ValueError(
                f"cv gives over {_MOST_SPLITS:,} splits, or {_MOST_ENTRIES:,} test rows in all. Use fewer."
            )
        yield train, test
    if index < 0:
        raise ValueError("cv gave no splits. A generator is empty after one use: pass the splitter itself, or a list.")


def permitted_splits(pairs: Iterable[Split], declared: Declared) -> Iterator[Split]:
    """Splits in time, without the training rows whose group is tested, or whose target is not yet known."""
    dependence = dependence_of(declared)
    for index, (train, test) in enumerate(pairs):
        if not len(kept := dependence.permitted(train, test)):
            cause = (
                "no earlier row's target is known by its origin. Use fewer or shorter test periods"
                if declared.groups is None
                else "groups are held out, and every earlier row belongs to a tested group. If they are the shops or "
                "cities of a panel, pass them as series= in place of groups="
            )
            raise ValueError(f"Split {index} has no training rows: {cause}.")
        yield kept, test


def draw_splits(splitter: Any, study: Study, targets: IntArray | None = None) -> Splits:
    """Draw the splits of what `splitter_for` returned, one at a time, so that not all training rows are held.

    `targets` gives, for a permutation test, the row whose target each row takes.
    """
    target = study.target if targets is None else study.target.take(targets)
    if isinstance(splitter, Splits):
        if splitter.n_rows != study.n_rows:
            raise ValueError(
                f"cv holds splits of {splitter.n_rows:,} rows, and X has {study.n_rows:,}. Pass the same rows."
            )
        return replace(splitter, cures=())
    if isinstance(splitter, RollingOriginCV):
        if study.timeline is None:
            raise ValueError("cv is RollingOriginCV, which splits by time, and there is none. Pass time= to evaluate.")
        return Splits.of(permitted_splits(splitter._split_times(study.timeline), study), study.n_rows)
    if isinstance(splitter, Splitter):
        y = target.for_fitting() if target.supervised else None
        return Splits.of(splitter.split(study.X, y, study.group_codes), study.n_rows)
    if isinstance(splitter, list):
        return Splits.of(_limited(splitter, study.n_rows), study.n_rows)
    y = target.for_splitting()
    groups = None if study.groups is None else np.array(study.groups.labels)[study.groups.codes]
    _check_number(splitter, study, y, groups)
    with _no_warning_on_groups():
        return Splits.of(_limited(_split(splitter, study.X, y, groups), study.n_rows), study.n_rows)


def _checked(pair: Any, index: int, n_rows: int) -> Split:
    """Split number `index` as two non-empty arrays of row positions. Boolean masks are converted."""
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
