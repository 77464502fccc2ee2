"""How strongly each column, alone, goes with the target. A weight counts as that many copies of its row."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.stats import chi2
from scipy.stats import f as f_distribution
from sklearn.feature_selection import f_classif, f_regression

from .._targets import is_continuous
from .._targets._survival_input import is_survival, unpacked
from .._utils._typing import Array, BoolArray, Data, FloatArray

_BLOCK_CELLS = 2**22  # of X at a time, as a sparse one must be made dense


def by_target(X: Data, y: Data) -> Any:
    """Marks the default selector once its `k` is tuned. `PipelineSafeSelector` puts the target's own score in its
    place.
    """
    return (survival_scores if is_survival(y) else value_scores if is_continuous(y) else class_scores)(X, y)


def class_scores(X: Data, y: Data, weight: FloatArray | None = None) -> Any:
    """The F statistic of an analysis of variance, and its p-value."""
    if weight is None:
        return f_classif(X, y)
    X = _centred(X, weight)
    codes = np.unique(y, return_inverse=True)[1]
    sums = csr_array((weight, (codes, np.arange(len(codes))))) @ X
    sums = sums.toarray() if issparse(sums) else sums
    sizes = np.bincount(codes, weight)
    departures = sums - np.outer(sizes, sums.sum(axis=0) / sizes.sum())
    return _f_test((1 / sizes) @ departures**2, X, weight, len(sizes) - 1)


def value_scores(X: Data, y: Data, weight: FloatArray | None = None) -> Any:
    """The F statistic of a straight line, and its p-value."""
    y = np.asarray(y, dtype=float)  # f_regression fails on numbers of type object
    if weight is None:
        return f_regression(X, y)
    X = _centred(X, weight)
    y = y - np.average(y, weights=weight)
    return _f_test((X.T @ (weight * y)) ** 2 / max(weight @ y**2, np.finfo(float).tiny), X, weight, 1)


def survival_scores(X: Data, y: Array, weight: FloatArray | None = None) -> Any:
    """The score test of a Cox model with that column alone, and its p-value. For a column of 0 and 1, a log-rank test.

    Of competing events, a column is scored by the cause that it predicts best: each changes the risk of the others.
    """
    times, events = unpacked(y, "y")
    if not events.any():
        raise ValueError("y holds no events, so no column can be scored. Use fewer folds, or stratify them.")
    weight = np.ones(len(times)) if weight is None else weight
    X = X.tocsc() if issparse(X) else np.asarray(X)
    size = max(_BLOCK_CELLS // len(times), 1)
    causes = np.unique(events[events > 0])
    statistic = np.empty(X.shape[1])
    for start in range(0, X.shape[1], size):
        block = X[:, start : start + size]
        block = _centred(block.toarray() if issparse(block) else block, weight)
        statistic[start : start + size] = np.max([_cox(block, times, events == c, weight) for c in causes], axis=0)
    return statistic, chi2.sf(statistic, 1)


def _cox(X: FloatArray, times: FloatArray, event: BoolArray, weight: FloatArray) -> FloatArray:
    """U² / I at a coefficient of 0, with Breslow's rule for tied times. A constant column scores 0."""
    at = np.unique(times, return_inverse=True)[1]
    by_time = csr_array((weight, (at, np.arange(len(at)))))

    def at_risk(values: FloatArray) -> FloatArray:
        return (by_time @ values)[::-1].cumsum(axis=0)[::-1]

    n_events = np.bincount(at, weight * event)
    n_at_risk = at_risk(np.ones((len(at), 1)))
    means = at_risk(X) / n_at_risk
    score = (weight * event) @ X - n_events @ means
    information = n_events @ (at_risk(X**2) / n_at_risk - means**2)
    rounding = 1e-12 * n_events.sum() * (X**2).max(axis=0)  # what is left of a variance of 0 among those at risk
    return np.divide(score**2, information, out=np.zeros_like(score), where=information > rounding)


def table_scores(scores: Callable[..., Any], X: Data, y: Data, weight: FloatArray | None = None) -> FloatArray:
    """For several labels or outputs, a column's highest score for any of them."""
    columns = (y.toarray() if issparse(y) else np.asarray(y)).T
    varying = [column for column in columns if (column != column[0]).any()]
    return np.fmax.reduce([scores(X, column, weight)[0] for column in varying or columns])


def _centred(X: Data, weight: FloatArray) -> Any:
    """X as floats with each column's weighted mean subtracted, for precision. A sparse X stays uncentred."""
    if issparse(X):
        return csr_array(X, dtype=float)
    X = np.asarray(X, dtype=float)
    X = X - X[0]  # a constant column becomes exactly 0
    return X - np.average(X, axis=0, weights=weight)


def _f_test(explained: FloatArray, X: Any, weight: FloatArray, df: int) -> tuple[FloatArray, FloatArray]:
    """Each column's F statistic and p-value, from its `explained` sum of squares on `df` degrees of freedom."""
    total = (X * X).T @ weight - (X.T @ weight) ** 2 / weight.sum()
    residual_df = max(weight.sum(), len(weight)) - df - 1  # weights that were scaled to sum to 1 still rank columns
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = (explained / df) / (np.maximum(total - explained, 0) / residual_df)
    return statistic, f_distribution.sf(statistic, df, residual_df)
