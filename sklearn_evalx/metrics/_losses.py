"""Errors of a continuous prediction that are relative, robust or one-sided."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import xlogy

from .._inputs import check_number
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Rows
from .._samples._undefined import ratio, undefined_where
from .._targets._target import weighted_quantile
from .._utils._typing import Array, Data, FloatArray, Function
from ._regression import NO_WEIGHT, absolute_error

_LOSS = {"range": (0.0, np.inf), "better": "lower"}


def _mean_loss(
    loss: Callable[..., FloatArray], outside: str, power: float = 1.0, **facts: Any
) -> Callable[[Function], Function]:
    """A decorator that registers the mean of `loss`, raised to `power`, as a measure.

    Where a row's loss is not finite, the measure is undefined, and `outside` is given as the cause.
    """

    def of_rows(truth: Array, prediction: Array, **options: Any) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return loss(truth, prediction, **options)

    def formula(r: Rows, **options: Any) -> FloatArray:
        losses = of_rows(r.truth, r.prediction, **options)
        known = np.isfinite(losses)
        mean = ratio(r.sum(np.where(known, losses, 0.0)), r.size, undefined=NO_WEIGHT)
        return undefined_where((r.weight[..., ~known] > 0).any(axis=-1), np.maximum(mean, 0) ** power, outside)

    return register_measure(formula, "values", loss=of_rows, power=power, row_mean=power == 1, **_LOSS, **facts)


def _squared_log_error(truth: Array, prediction: Array) -> FloatArray:
    return np.square(np.log1p(truth) - np.log1p(prediction))


def _poisson(truth: Array, prediction: Array) -> FloatArray:
    return np.where(
        (prediction > 0) & (truth >= 0), 2 * (xlogy(truth, truth / prediction) - truth + prediction), np.nan
    )


def _gamma(truth: Array, prediction: Array) -> FloatArray:
    return 2 * (np.log(prediction) - np.log(truth) + truth / prediction - 1)


def _pinball(truth: Array, prediction: Array, alpha: float) -> FloatArray:
    check_number(alpha, "alpha", 0, 1, ends="[]")
    return np.maximum(alpha * (truth - prediction), (alpha - 1) * (truth - prediction))


def _quantile(truth: FloatArray, weight: FloatArray | None, alpha: float = 0.5) -> float:
    return weighted_quantile(truth, weight, alpha)


def _relative_median(truth: FloatArray, weight: FloatArray | None) -> float:
    """The constant with the least MAPE: the median with weights of 1 / |truth|."""
    return weighted_quantile(truth, (1.0 if weight is None else weight) / np.abs(np.where(truth == 0, np.inf, truth)))


def _log_mean(truth: FloatArray, weight: FloatArray | None) -> float:
    """The constant with the least squared logarithmic error. 0 if that error is undefined."""
    return float(np.expm1(np.average(np.log1p(truth), weights=weight))) if truth.min() > -1 else 0.0


def _shorth(truth: FloatArray, weight: FloatArray | None) -> float:
    """The constant with the least median absolute error: the middle of the shortest range that holds half the rows."""
    order = np.argsort(truth)
    values = truth[order]
    weights = np.ones(len(truth)) if weight is None else weight[order]
    ends = weights.cumsum().searchsorted(weights.cumsum() - weights + weights.sum() / 2, "right")
    starts = np.flatnonzero(ends < len(values))
    best = starts[(values[ends[starts]] - values[starts]).argmin()]
    return float(values[best] + values[ends[best]]) / 2


def _quantiles(r: Rows, values: FloatArray, share: float) -> FloatArray:
    """The `share` quantile of `values` under each weighting of the rows.

    Where the weight divides exactly, it is the mean of the values on either side, as a median is.
    """
    order = np.argsort(values)
    mass = r.weight[..., order].cumsum(axis=-1)
    total = undefined_where(mass[..., -1:] == 0, mass[..., -1:], NO_WEIGHT)
    edges = [((mass >= total * (share + slack)) & (mass > 0)) | (mass == total) for slack in (-1e-12, 1e-12)]
    return sum(values[order][edge.argmax(axis=-1)] for edge in edges) / 2 + 0 * total[..., 0]  # NaN without weight


def _d2_pinball(r: Rows, alpha: float = 0.5) -> FloatArray:
    errors = r.sum(_pinball(r.truth, r.prediction, alpha))
    baseline = r.sum(_pinball(r.truth, _quantiles(r, r.truth, alpha)[..., None], alpha))
    cause = f"at alpha={alpha:g}, the best constant has no loss" if alpha in (0, 1) else "y_true is constant"
    return 1 - ratio(errors, baseline, undefined=cause)


def _max_error(r: Rows) -> FloatArray:
    largest = np.where(r.weight > 0, absolute_error(r.truth, r.prediction), -1).max(axis=-1)
    return undefined_where(largest < 0, largest, NO_WEIGHT)


_BELOW_MINUS_ONE = "y_true or y_pred holds a value of −1 or less"
_D2 = {"range": (-np.inf, 1.0), "chance": 0.0, "skill": True, "constant": _quantile}


@_mean_loss(
    lambda truth, prediction: np.abs((truth - prediction) / truth),
    "y_true holds a 0",
    constant=_relative_median,
    aliases=("mean_absolute_percentage_error",),
)
def mape(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean absolute percentage error (MAPE), as a fraction.

    The MAPE is Σ abs((y − ŷ) / y) / n. It ranges from 0 (best) to infinity, and is undefined if ``y_true`` holds a 0.
    It favours predictions that are too low. This function is also named ``mean_absolute_percentage_error``.

    Returns
    -------
    float
        The mean relative error. A value of 0.2 means 20%.

    See Also
    --------
    mae : The mean absolute error.
    rmsle : The root mean squared error of log(1 + y).

    References
    ----------
    .. [1] Hyndman RJ, Koehler AB (2006). Another look at measures of forecast accuracy. International Journal of
       Forecasting 22(4), 679-688.

    Examples
    --------
    >>> mape([10, 20], [11, 14])
    0.2
    """
    return compute(mape, y_true, y_pred, sample_weight)


@register_measure(
    lambda r: _quantiles(r, absolute_error(r.truth, r.prediction), 0.5),
    "values",
    constant=_shorth,
    smooth=False,
    aliases=("median_absolute_error",),
    **_LOSS,
)
def median_ae(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the median absolute error.

    This is the median of abs(y − ŷ), so a few large errors do not affect it. It ranges from 0 (best) to infinity, and
    is never undefined. This function is also named ``median_absolute_error``.

    Returns
    -------
    float
        The median absolute error, in the units of the target.

    See Also
    --------
    mae : The mean absolute error.
    max_error : The largest absolute error.

    Examples
    --------
    >>> median_ae([1, 2, 3], [1, 3, 30])
    1.0
    """
    return compute(median_ae, y_true, y_pred, sample_weight)


@register_measure(
    _max_error,
    "values",
    constant=lambda y, _: (y.min() + y.max()) / 2,
    smooth=False,
    fold_size=FoldSize.NONE_SUFFICES,
    **_LOSS,
)
def max_error(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the largest absolute error.

    This is the maximum of abs(y − ŷ). It ranges from 0 (best) to infinity, and is never undefined. It tends to grow
    with the number of rows, and is not a bound on future errors.

    Returns
    -------
    float
        The largest absolute error among the rows whose weight is above 0.

    See Also
    --------
    mae : The mean absolute error.
    median_ae : The median absolute error, which is robust to outliers.

    Examples
    --------
    >>> max_error([1, 2, 3], [1, 3, 30])
    27.0
    """
    return compute(max_error, y_true, y_pred, sample_weight)


@_mean_loss(_squared_log_error, _BELOW_MINUS_ONE, constant=_log_mean, aliases=("mean_squared_log_error",))
def msle(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean squared logarithmic error (MSLE).

    The MSLE is Σ (log(1 + y) − log(1 + ŷ))² / n. It ranges from 0 (best) to infinity, and is undefined if a true or
    predicted value is −1 or less. This function is also named ``mean_squared_log_error``.

    Returns
    -------
    float
        The mean squared logarithmic error.

    See Also
    --------
    rmsle : The root mean squared error of log(1 + y).
    mse : The mean squared error.

    Examples
    --------
    >>> msle([0, 3], [0, 1])
    0.240...
    """
    return compute(msle, y_true, y_pred, sample_weight)


@_mean_loss(
    _squared_log_error,
    _BELOW_MINUS_ONE,
    0.5,
    constant=_log_mean,
    fold_size=FoldSize.SMOOTH_RATIO,
    aliases=("root_mean_squared_log_error",),
)
def rmsle(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the root mean squared logarithmic error (RMSLE).

    The RMSLE is √(Σ (log(1 + y) − log(1 + ŷ))² / n). It ranges from 0 (best) to infinity, and is undefined if a true or
    predicted value is −1 or less. This function is also named ``root_mean_squared_log_error``.

    Returns
    -------
    float
        The root mean squared logarithmic error.

    See Also
    --------
    msle : The mean squared error of log(1 + y).
    mape : The mean absolute error relative to the true values.

    Examples
    --------
    >>> rmsle([0, 3], [0, 1])
    0.490...
    """
    return compute(rmsle, y_true, y_pred, sample_weight)


@_mean_loss(_pinball, "a predicted quantile is infinite", constant=_quantile, aliases=("mean_pinball_loss",))
def pinball_loss(y_true: Data, y_pred: Data, *, alpha: float = 0.5, sample_weight: Data = None) -> float:
    """Compute the pinball loss of a predicted quantile.

    The loss is Σ max(alpha × (y − ŷ), (alpha − 1) × (y − ŷ)) / n. It ranges from 0 (best) to infinity, and is never
    undefined. This function is also named ``mean_pinball_loss``.

    Parameters
    ----------
    alpha : float, default=0.5
        The level of the quantile that ``y_pred`` predicts, from 0 to 1.

    Returns
    -------
    float
        The mean pinball loss. With ``alpha=0.5``, it is half the mean absolute error.

    See Also
    --------
    d2_pinball : The share of pinball loss that is explained.
    mae : The mean absolute error.

    References
    ----------
    .. [1] Koenker R, Bassett G (1978). Regression quantiles. Econometrica 46(1), 33-50.

    Examples
    --------
    >>> pinball_loss([10, 10], [6, 14], alpha=0.75)
    2.0
    """
    return compute(pinball_loss, y_true, y_pred, sample_weight, alpha=alpha)


@_mean_loss(_poisson, "y_true is negative or y_pred is not positive", aliases=("mean_poisson_deviance",))
def poisson_deviance(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean Poisson deviance, a loss for counts.

    The mean deviance is Σ 2 (y log(y / ŷ) − y + ŷ) / n. It ranges from 0 (best) to infinity, and is undefined if a true
    value is negative or a prediction is not positive. This function is also named ``mean_poisson_deviance``.

    Returns
    -------
    float
        The mean Poisson deviance.

    See Also
    --------
    gamma_deviance : The mean deviance for positive amounts.
    mse : The mean squared error.

    Examples
    --------
    >>> poisson_deviance([0, 2], [1, 2])
    1.0
    """
    return compute(poisson_deviance, y_true, y_pred, sample_weight)


@_mean_loss(_gamma, "y_true or y_pred is not positive", aliases=("mean_gamma_deviance",))
def gamma_deviance(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean gamma deviance, a loss for positive amounts such as costs.

    The mean deviance is Σ 2 (log(ŷ / y) + y / ŷ − 1) / n. It ranges from 0 (best) to infinity, and is undefined unless
    all true and predicted values are positive. This function is also named ``mean_gamma_deviance``.

    Returns
    -------
    float
        The mean gamma deviance.

    See Also
    --------
    poisson_deviance : The mean deviance for counts.
    mape : The mean absolute error relative to the true values.

    Examples
    --------
    >>> gamma_deviance([1, 2], [2, 2])
    0.193...
    """
    return compute(gamma_deviance, y_true, y_pred, sample_weight)


@register_measure(_d2_pinball, "values", **_D2)
def d2_absolute_error(
    y_true: Data, y_pred: Data, *, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """Compute D², the share of absolute error that is explained.

    D² is 1 − Σ abs(y − ŷ) / Σ abs(y − median(y)). It ranges from minus infinity to 1, is 0 for always predicting the
    median of ``y_true``, and is undefined if ``y_true`` is constant.

    Returns
    -------
    float
        The D² score for the absolute error.

    See Also
    --------
    mae : The mean absolute error.
    r2 : The share of the target's variance that is explained.
    d2_pinball : The share of pinball loss that is explained.

    Examples
    --------
    >>> d2_absolute_error([1, 2, 3], [1, 2, 4])
    0.5
    """
    return compute(d2_absolute_error, y_true, y_pred, sample_weight, zero_division=zero_division)


@register_measure(_d2_pinball, "values", **_D2)
def d2_pinball(
    y_true: Data, y_pred: Data, *, alpha: float = 0.5, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """Compute D², the share of pinball loss that is explained.

    D² is 1 − pinball loss / baseline, where the baseline is the loss of always predicting the ``alpha`` quantile of
    ``y_true``. It ranges from minus infinity to 1. It is undefined if ``y_true`` is constant, or if ``alpha`` is 0 or
    1.

    Parameters
    ----------
    alpha : float, default=0.5
        The level of the quantile that ``y_pred`` predicts, from 0 to 1.

    Returns
    -------
    float
        The D² score for the pinball loss.

    See Also
    --------
    pinball_loss : The loss of a predicted quantile.
    d2_absolute_error : The share of absolute error that is explained.

    Examples
    --------
    >>> d2_pinball([1, 2, 3], [1, 2, 4], alpha=0.75)
    0.666...
    """
    return compute(d2_pinball, y_true, y_pred, sample_weight, alpha=alpha, zero_division=zero_division)
