"""`check_leakage`: the checks for leaks, without a model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._checks import findings_to_store
from .._checks._custom import CustomCheck, custom_findings, read_checks
from .._engine._splits import draw_splits, splitter_for
from .._engine._study import read_study
from .._inputs import as_array
from .._record._findings import Finding
from .._targets import Hints, Target, kind_for_user
from .._targets._survival_input import is_survival
from .._utils._typing import Data
from ..splitters import RepeatedStratifiedCV

_MOST_FLOAT_CLASSES = 20  # floats with more values are prices or counts, even if they are whole and repeat


def _kind(y: Data, task: str) -> type[Target]:
    """The Target subclass for y. Under task='auto', floats with many distinct values mean regression."""
    if y is None:
        raise ValueError("y is None, and the checks need a target. Pass y.")
    values = as_array(y, "y")
    if (
        task == "auto"
        and values.dtype.kind == "f"
        and not is_survival(y)
        and len(np.unique(values)) > _MOST_FLOAT_CLASSES
    ):
        task = "regression"
    return kind_for_user(y, task)


def _is_one_split(cv: Any) -> bool:
    """Whether `cv` is a single (train, test) pair, and not a list of two splits."""
    return isinstance(cv, tuple | list) and len(cv) == 2 and all(np.isscalar(next(iter(side), 0)) for side in cv)


def check_leakage(
    X: Data,
    y: Data,
    *,
    groups: Data = None,
    cv: Any = None,
    task: str = "auto",
    horizon: float | None = None,
    cause: int | None = None,
    checks: Iterable[CustomCheck] = (),
    time: Data = None,
    series: Data = None,
    origin: Data = None,
) -> list[Finding]:
    """Look for the leaks that show in the data and the splits, without fitting a model.

    Parameters
    ----------
    X : array-like
        The features as the model gets them: an array, a data frame, a sparse matrix or a list of documents. In other
        input, only the splits are checked.
    y : array-like of shape (n,)
        The target.
    groups : array-like of shape (n,), optional
        The patient or site of each row.
    cv : splitter, int, (train, test) or a list of such pairs, optional
        The splits to check, as in :func:`evaluate`. One pair of row positions or masks is a hold-out. By default, 5
        shuffled folds that keep ``groups`` together.
    task : 'auto', 'classification' or 'regression'
        ``'auto'`` takes for regression fractions, floats of more than 20 values, and whole numbers that seldom repeat.
    horizon : float, optional
        For a survival target, as in :func:`evaluate`.
    cause : int, optional
        Among competing events, the code of the one of interest. By default, each is checked.
    checks : list of callable, default=()
        Your own checks, as in :func:`evaluate`.
    time : array-like of shape (n,), optional
        The time of each row, as in :func:`evaluate`. A split that trains on a tested time or a later one is a finding.

    series, origin : array-like of shape (n,), optional
        As in :func:`evaluate`.

    Returns
    -------
    list of Finding
        Empty if none was found, which does not prove that there is none: see :doc:`/leakage`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> X, y = load_wine(return_X_y=True, as_frame=True)
    >>> check_leakage(X, y)
    []
    >>> (finding,) = check_leakage(X.assign(bottle=range(len(X))), y)
    >>> finding.code, finding.columns
    ('identifier_column', ['bottle'])
    """
    by_row = {"groups": groups, "time": time, "series": series, "origin": origin}
    study = read_study({}, X, y, Hints(horizon=horizon, cause=cause), by_row, kind=_kind(y, task))
    if cv is None and time is None:
        cv = RepeatedStratifiedCV(5 if study.groups is None else min(max(len(study.groups.labels), 2), 5), 1)
    elif cv is None and study.timeline is not None and 2 < len(study.timeline.values) <= 5:
        cv = len(study.timeline.values) - 1
    splitter = splitter_for([cv] if _is_one_split(cv) else cv, study, seed=0)
    splits = draw_splits(splitter, study)
    return [*findings_to_store(study.case(splits, {})), *custom_findings(read_checks(checks), X, y, splits)]
