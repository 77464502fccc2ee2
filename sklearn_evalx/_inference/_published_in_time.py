"""The published variances and tests for a time series, which a user can name with `method=`."""

import math
from dataclasses import replace

import numpy as np

from .._inputs import check_count
from .._utils._typing import FloatArray
from ._method import Method, cited
from ._results import Comparison
from ._tests import t_test
from .variance._variance import Variance


def _weighted_autocovariances(by_time: FloatArray, weights: FloatArray) -> float:
    """Σ x[t]² + 2 Σ weights[k − 1] × x[t] × x[t − k], over the times t and the lags k from 1."""
    products = [by_time[lag:] @ by_time[:-lag] for lag in range(1, len(weights) + 1)]
    return float(by_time @ by_time + 2 * (weights @ np.array(products)))


def _read_lags(lags: int, n_times: int) -> int:
    return check_count(lags, "lags", 0, n_times - 2)


def newey_west(by_time: FloatArray, lags: int | None) -> Variance:
    """Newey and West's variance of an estimate, from `by_time`, each time's influence on it.

    If `lags` is None, there are 4 (T / 100)^(2/9) of them for T times, rounded down.
    """
    n_times = len(by_time)
    lags = min(int(4 * (n_times / 100) ** (2 / 9)), n_times - 2) if lags is None else _read_lags(lags, n_times)
    text = f"The variance is Newey and West's ({{}}), with {lags} lags and no correction for a small sample."
    bartlett = 1 - np.arange(1, lags + 1) / (lags + 1)
    method = Method("newey_west", "variance", text, cited("newey_1987"))
    return Variance(max(_weighted_autocovariances(by_time, bartlett), 0.0), math.inf, (method,))


def diebold_mariano(difference: float, by_time: FloatArray, lags: int | None, level: float) -> Comparison:
    """Diebold and Mariano's test of a difference between two mean losses, with Harvey's small-sample correction.

    `by_time` is each time's influence on the difference. `lags` is the forecast horizon minus 1, and 0 if it is None.
    """
    n_times = len(by_time)
    steps = 1 + _read_lags(lags or 0, n_times)
    if (value := _weighted_autocovariances(by_time, np.ones(steps - 1))) < 0:
        raise ValueError(
            f"With lags={lags}, Diebold and Mariano's variance is negative. Pass fewer lags, or use method='auto'."
        )
    correction = (n_times + 1 - 2 * steps + steps * (steps - 1) / n_times) / n_times
    text = (
        f"The test is Diebold and Mariano's ({{}}) for forecasts {steps} step{'s' * (steps > 1)} ahead, with its "
        "correction for a small sample and Student's t ({})."
    )
    result = t_test(difference, Variance(value / correction, n_times - 1, ()), "diebold_mariano", level)
    return replace(result, _methods=(Method("diebold_mariano", "test", text, cited("diebold_1995", "harvey_1997")),))
