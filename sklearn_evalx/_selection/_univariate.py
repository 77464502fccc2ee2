"""How strongly each column, alone, goes with the target. A weight counts as that many copies of its row."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from scipy.stats import f as f_distribution
from sklearn.feature_selection import f_classif, f_regression

from .._typing import Data, FloatArray


def class_scores(X: Data, y: Data, weight: FloatArray | None = None) -> Any:
    """The F statistic of an analysis of variance, and its p-value."""
    if weight is None:
        return f_classif(X, y)
    X, codes = _centred(X, weight), np.unique(y, return_inverse=True)[1]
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
    X, y = _centred(X, weight), y - np.average(y, weights=weight)
    return _f_test((X.T @ (weight * y)) ** 2 / max(weight @ y**2, np.finfo(float).tiny), X, weight, 1)


def _centred(X: Data, weight: FloatArray) -> Any:
    """Centring saves the digits of a column far from 0. A sparse one is near 0 already."""
    if issparse(X):
        return csr_array(X, dtype=float)
    X = np.asarray(X, dtype=float)
    X = X - X[0]  # a constant column becomes exactly 0
    return X - np.average(X, axis=0, weights=weight)


def _f_test(explained: FloatArray, X: Any, weight: FloatArray, df: int) -> tuple[FloatArray, FloatArray]:
    total = (X * X).T @ weight - (X.T @ weight) ** 2 / weight.sum()
    residual_df = max(weight.sum(), len(weight)) - df - 1  # weights that were scaled to sum to 1 still rank columns
    with np.errstate(divide="ignore", invalid="ignore"):
        statistic = (explained / df) / (np.maximum(total - explained, 0) / residual_df)
    return statistic, f_distribution.sf(statistic, df, residual_df)
