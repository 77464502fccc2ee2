"""Errors of a continuous prediction."""

import numpy as np

from .._measures._measure import SMOOTH_RATIO, measure
from .._measures._quantity import compute
from .._samples._summaries import Rows
from .._samples._undefined import ratio
from .._targets._target import weighted_quantile
from .._typing import Array, Data, FloatArray

NO_WEIGHT = "the rows have no weight"
_LOSS = {"range": (0.0, np.inf), "better": "lower"}


def absolute_error(truth: Array, prediction: Array) -> FloatArray:
    return np.abs(truth - prediction)


def squared_error(truth: Array, prediction: Array) -> FloatArray:
    return np.square(truth - prediction)


def _sae(r: Rows) -> FloatArray:
    return r.sum(absolute_error(r.truth, r.prediction))


def _sse(r: Rows) -> FloatArray:
    return r.sum(squared_error(r.truth, r.prediction))


def _mae(r: Rows) -> FloatArray:
    return ratio(_sae(r), r.size, undefined=NO_WEIGHT)


def _mse(r: Rows) -> FloatArray:
    return ratio(_sse(r), r.size, undefined=NO_WEIGHT)


def _rmse(r: Rows) -> FloatArray:
    return np.sqrt(_mse(r))


def centred(r: Rows, values: Array) -> FloatArray:
    """Measured from a row that is in use, a constant has exactly no variance, whatever the rounding."""
    shifted = values - values[r.weight.argmax(axis=-1)][..., None]
    return shifted - ratio(r.sum(shifted), r.size, undefined=NO_WEIGHT)[..., None]


def _r2(r: Rows) -> FloatArray:
    return 1 - ratio(_sse(r), r.sum(np.square(centred(r, r.truth))), undefined="y_true is constant")


def _explained_variance(r: Rows) -> FloatArray:
    errors, truth = (r.sum(np.square(centred(r, values))) for values in (r.truth - r.prediction, r.truth))
    return 1 - ratio(errors, truth, undefined="y_true is constant")


def _concordance(r: Rows) -> FloatArray:
    covariance = r.sum(centred(r, r.truth) * centred(r, r.prediction))
    return ratio(2 * covariance, 2 * covariance + _sse(r), undefined="y_true and y_pred are one and the same constant")


@measure(_sae, "values", loss=absolute_error, additive=True, constant=weighted_quantile, **_LOSS)
def sae(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The sum of absolute errors: Σ abs(y − ŷ).

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> sae([1, 3, 5, 7], [1, 4, 3, 7])
    3.0
    """
    return compute(sae, y_true, y_pred, sample_weight)


@measure(_sse, "values", loss=squared_error, additive=True, **_LOSS)
def sse(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The sum of squared errors: Σ (y − ŷ)².

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> sse([1, 3, 5, 7], [1, 4, 3, 7])
    5.0
    """
    return compute(sse, y_true, y_pred, sample_weight)


@measure(
    _mae,
    "values",
    loss=absolute_error,
    row_mean=True,
    constant=weighted_quantile,
    aliases=("mean_absolute_error",),
    **_LOSS,
)
def mae(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The mean absolute error: Σ abs(y − ŷ) / n.

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> mae([1, 3, 5, 7], [1, 4, 3, 7])
    0.75
    """
    return compute(mae, y_true, y_pred, sample_weight)


@measure(_mse, "values", loss=squared_error, row_mean=True, aliases=("mean_squared_error",), **_LOSS)
def mse(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The mean squared error: Σ (y − ŷ)² / n.

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> mse([1, 3, 5, 7], [1, 4, 3, 7])
    1.25
    """
    return compute(mse, y_true, y_pred, sample_weight)


@measure(
    _rmse, "values", loss=squared_error, power=0.5, fewest=SMOOTH_RATIO, aliases=("root_mean_squared_error",), **_LOSS
)
def rmse(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The root mean squared error: √(Σ (y − ŷ)² / n).

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> rmse([1, 3, 5, 7], [1, 4, 3, 7])
    1.118...
    """
    return compute(rmse, y_true, y_pred, sample_weight)


@measure(_r2, "values", range=(-np.inf, 1.0), chance=0.0, skill=True)
def r2(y_true: Data, y_pred: Data, *, sample_weight: Data = None, zero_division: float | str = "warn") -> float:
    """The share of variance explained: 1 − Σ (y − ŷ)² / Σ (y − ȳ)².

    It ranges from minus infinity to 1, is 0 for predicting the mean, and is undefined if ``y_true`` is constant.

    Examples
    --------
    >>> r2([1, 3, 5, 7], [1, 4, 3, 7])
    0.75
    """
    return compute(r2, y_true, y_pred, sample_weight, zero_division=zero_division)


@measure(_explained_variance, "values", range=(-np.inf, 1.0), chance=0.0)
def explained_variance(
    y_true: Data, y_pred: Data, *, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """R² that forgives a constant offset: 1 − variance(y − ŷ) / variance(y).

    It ranges from minus infinity to 1, and is undefined if the truth is constant.

    Examples
    --------
    >>> explained_variance([1, 2, 3], [11, 12, 13])
    1.0
    """
    return compute(explained_variance, y_true, y_pred, sample_weight, zero_division=zero_division)


@measure(_concordance, "values", range=(-1.0, 1.0), chance=0.0)
def concordance_correlation(
    y_true: Data, y_pred: Data, *, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """Lin's (1989) agreement with the diagonal: 2 cov(y, ŷ) / (var(y) + var(ŷ) + (mean(y) − mean(ŷ))²).

    It ranges from −1 to 1. Unlike a correlation, it falls with an offset or a wrong scale. It is undefined if truth
    and prediction are one and the same constant.

    Examples
    --------
    >>> concordance_correlation([1, 2, 3], [2, 3, 4])
    0.571...
    """
    return compute(concordance_correlation, y_true, y_pred, sample_weight, zero_division=zero_division)
