"""Tests between two learning procedures, from their differences in each fold."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import fdtrc, stdtr

from .._inputs import check_level, check_number, read_numbers
from .._typing import Data, FloatArray
from ._results import Comparison, studentized, t_test


def corrected_t_test(differences: Data, *, n_train: float, n_test: float, level: float = 0.95) -> Comparison:
    """Nadeau and Bengio's corrected t test: t = mean / √((1 / J + n_test / n_train) × variance), over J splits.

    Parameters
    ----------
    differences : array-like
        The first model's score minus the second's, in each split.
    n_train, n_test : float
        The rows in a training set and in a test set.
    level : float
        The level of the interval for the difference.

    Returns
    -------
    Comparison
    """
    values = read_numbers(differences, "differences", matrix=True).ravel()
    if len(values) < 2:
        raise ValueError("differences holds one split, and the test needs two or more. Use a test for one test set.")
    overlap = check_number(n_test, "n_test", 0) / check_number(n_train, "n_train", 0)
    variance = float(values.var(ddof=1)) * (1 / len(values) + overlap)
    return t_test(float(values.mean()), variance, len(values) - 1, "corrected_t", check_level(level))


def _five_by_two(differences: Data, level: float) -> tuple[FloatArray, float, Comparison]:
    values = read_numbers(differences, "differences", matrix=True)
    if values.shape not in ((5, 2), (10,)):
        raise ValueError(f"differences has shape {values.shape}. Pass 5 repeats by 2 folds, or those 10 in a row.")
    values = values.reshape(5, 2)
    variance = float(values.var(axis=1, ddof=1).mean())
    return values, variance, corrected_t_test(values, n_train=1, n_test=1, level=level)


def paired_t_test_5x2(differences: Data, *, level: float = 0.95) -> Comparison:
    """Dietterich's 5×2 t test: the first difference over the root of the mean variance within repeats.

    Parameters
    ----------
    differences : array-like of shape (5, 2) or (10,)
        The first model's score minus the second's, in the order of :class:`~sklearn_evalx.FiveByTwoCV`.
    level : float
        The level of the interval for the mean difference, which is that of :func:`corrected_t_test`.

    Returns
    -------
    Comparison
    """
    values, variance, interval = _five_by_two(differences, level)
    statistic = studentized(float(values[0, 0]), math.sqrt(variance))
    return replace(interval, statistic=statistic, pvalue=2 * float(stdtr(5, -abs(statistic))), method="paired_t_5x2")


def combined_f_test_5x2(differences: Data, *, level: float = 0.95) -> Comparison:
    """Alpaydin's combined 5×2 F test: the mean squared difference over the mean variance within repeats.

    Unlike :func:`paired_t_test_5x2`, it does not depend on which split came first.

    Parameters
    ----------
    differences : array-like of shape (5, 2) or (10,)
        The first model's score minus the second's, in the order of :class:`~sklearn_evalx.FiveByTwoCV`.
    level : float
        The level of the interval for the mean difference, which is that of :func:`corrected_t_test`.

    Returns
    -------
    Comparison
    """
    values, variance, interval = _five_by_two(differences, level)
    statistic = studentized(float(np.square(values).mean()), variance)
    return replace(interval, statistic=statistic, pvalue=float(fdtrc(10, 5, statistic)), method="combined_f_5x2")


def holm(pvalues: FloatArray) -> FloatArray:
    """Holm's step-down adjustment. A NaN is no test, and stays NaN."""
    order = np.argsort(pvalues)[: np.count_nonzero(~np.isnan(pvalues))]
    adjusted = np.full(len(pvalues), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
