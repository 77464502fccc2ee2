"""Errors of a continuous prediction that are relative, robust or one-sided."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import xlogy

from .._inputs import check_number
from .._measures._measure import NO_FOLD, SMOOTH_RATIO, measure
from .._measures._quantity import compute
from .._samples._summaries import Rows
from .._samples._undefined import ratio, undefined_where
from .._targets._target import weighted_quantile
from .._typing import Array, Data, FloatArray, Function
from ._regression import NO_WEIGHT, absolute_error

_LOSS = {"range": (0.0, np.inf), "better": "lower"}


def _mean_loss(
    loss: Callable[..., FloatArray], outside: str, power: float = 1.0, **facts: Any
) -> Callable[[Function], Function]:
    """`loss` is not finite outside its domain, which `outside` describes."""

    def of_rows(truth: Array, prediction: Array, **options: Any) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return loss(truth, prediction, **options)

    def formula(r: Rows, **options: Any) -> FloatArray:
        losses = of_rows(r.truth, r.prediction, **options)
        known = np.isfinite(losses)
        mean = ratio(r.sum(np.where(known, losses, 0.0)), r.size, undefined=NO_WEIGHT)
        return undefined_where((r.weight[..., ~known] > 0).any(axis=-1), np.maximum(mean, 0) ** power, outside)

    return measure(formula, "values", loss=of_rows, power=power, row_mean=power == 1, **_LOSS, **facts)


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
    return weighted_quantile(truth, (1.0 if weight is None else weight) / np.abs(np.where(truth == 0, np.inf, truth)))


def _log_mean(truth: FloatArray, weight: FloatArray | None) -> float:
    return float(np.expm1(np.average(np.log1p(truth), weights=weight))) if truth.min() > -1 else 0.0


def _shorth(truth: FloatArray, weight: FloatArray | None) -> float:
    """The middle of the shortest stretch that holds half the rows."""
    order = np.argsort(truth)
    values, weights = truth[order], np.ones(len(truth)) if weight is None else weight[order]
    ends = weights.cumsum().searchsorted(weights.cumsum() - weights + weights.sum() / 2, "right")
    starts = np.flatnonzero(ends < len(values))
    best = starts[(values[ends[starts]] - values[starts]).argmin()]
    return float(values[best] + values[ends[best]]) / 2


def _quantiles(r: Rows, values: FloatArray, share: float) -> FloatArray:
    """Where the weight divides exactly, the mean of the values on either side, as a median is."""
    order = np.argsort(values)
    mass = r.weight[..., order].cumsum(axis=-1)
    total = undefined_where(mass[..., -1:] == 0, mass[..., -1:], NO_WEIGHT)
    edges = [((mass >= total * (share + slack)) & (mass > 0)) | (mass == total) for slack in (-1e-12, 1e-12)]
    return sum(values[order][edge.argmax(axis=-1)] for edge in edges) / 2 + 0 * total[..., 0]


def _d2_pinball(r: Rows, alpha: float = 0.5) -> FloatArray:
    errors = r.sum(_pinball(r.truth, r.prediction, alpha))
    baseline = r.sum(_pinball(r.truth, _quantiles(r, r.truth, alpha)[..., None], alpha))
    return 1 - ratio(errors, baseline, undefined="y_true is constant")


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
    """The mean absolute percentage error, as a fraction: Σ abs((y − ŷ) / y) / n.

    It ranges from 0 (best) to infinity, and is undefined if the truth holds a 0. It favours predictions that are
    too low.

    Examples
    --------
    >>> mape([10, 20], [11, 14])
    0.2
    """
    return compute(mape, y_true, y_pred, sample_weight)


@measure(
    lambda r: _quantiles(r, absolute_error(r.truth, r.prediction), 0.5),
    "values",
    constant=_shorth,
    smooth=False,
    aliases=("median_absolute_error",),
    **_LOSS,
)
def median_ae(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The median absolute error: median abs(y − ŷ).

    It ranges from 0 (best) to infinity, and is never undefined.

    Examples
    --------
    >>> median_ae([1, 2, 3], [1, 3, 30])
    1.0
    """
    return compute(median_ae, y_true, y_pred, sample_weight)


@measure(_max_error, "values", constant=lambda y, _: (y.min() + y.max()) / 2, smooth=False, fewest=NO_FOLD, **_LOSS)
def max_error(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The largest error: max abs(y − ŷ).

    It ranges from 0 (best) to infinity, and is never undefined. It grows with the number of rows, and is no bound on
    the errors to come.

    Examples
    --------
    >>> max_error([1, 2, 3], [1, 3, 30])
    27.0
    """
    return compute(max_error, y_true, y_pred, sample_weight)


@_mean_loss(_squared_log_error, _BELOW_MINUS_ONE, constant=_log_mean, aliases=("mean_squared_log_error",))
def msle(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The mean squared logarithmic error: Σ (log(1 + y) − log(1 + ŷ))² / n.

    It ranges from 0 (best) to infinity, and is undefined if a value is −1 or less.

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
    fewest=SMOOTH_RATIO,
    aliases=("root_mean_squared_log_error",),
)
def rmsle(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The root mean squared logarithmic error: √(Σ (log(1 + y) − log(1 + ŷ))² / n).

    It ranges from 0 (best) to infinity, and is undefined if a value is −1 or less.

    Examples
    --------
    >>> rmsle([0, 3], [0, 1])
    0.490...
    """
    return compute(rmsle, y_true, y_pred, sample_weight)


@_mean_loss(_pinball, "", constant=_quantile, aliases=("mean_pinball_loss",))
def pinball_loss(y_true: Data, y_pred: Data, *, alpha: float = 0.5, sample_weight: Data = None) -> float:
    """The loss of a predicted quantile: Σ max(alpha (y − ŷ), (alpha − 1) (y − ŷ)) / n.

    It ranges from 0 (best) to infinity, and is never undefined.

    Parameters
    ----------
    alpha : float
        The quantile that ``y_pred`` aims at.

    Examples
    --------
    >>> pinball_loss([10, 10], [6, 14], alpha=0.75)
    2.0
    """
    return compute(pinball_loss, y_true, y_pred, sample_weight, alpha=alpha)


@_mean_loss(_poisson, "y_true is negative or y_pred is not positive", aliases=("mean_poisson_deviance",))
def poisson_deviance(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The mean deviance for counts: Σ 2 (y log(y / ŷ) − y + ŷ) / n.

    It ranges from 0 (best) to infinity, and is undefined if a truth is negative or a prediction is not positive.

    Examples
    --------
    >>> poisson_deviance([0, 2], [1, 2])
    1.0
    """
    return compute(poisson_deviance, y_true, y_pred, sample_weight)


@_mean_loss(_gamma, "y_true or y_pred is not positive", aliases=("mean_gamma_deviance",))
def gamma_deviance(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """The mean deviance for positive amounts, such as costs: Σ 2 (log(ŷ / y) + y / ŷ − 1) / n.

    It ranges from 0 (best) to infinity, and is undefined unless all values are positive.

    Examples
    --------
    >>> gamma_deviance([1, 2], [2, 2])
    0.193...
    """
    return compute(gamma_deviance, y_true, y_pred, sample_weight)


@measure(_d2_pinball, "values", **_D2)
def d2_absolute_error(
    y_true: Data, y_pred: Data, *, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """The share of absolute error explained: 1 − Σ abs(y − ŷ) / Σ abs(y − median(y)).

    It ranges from minus infinity to 1, and is undefined if the truth is constant.

    Examples
    --------
    >>> d2_absolute_error([1, 2, 3], [1, 2, 4])
    0.5
    """
    return compute(d2_absolute_error, y_true, y_pred, sample_weight, zero_division=zero_division)


@measure(_d2_pinball, "values", **_D2)
def d2_pinball(
    y_true: Data, y_pred: Data, *, alpha: float = 0.5, sample_weight: Data = None, zero_division: float | str = "warn"
) -> float:
    """The share of pinball loss explained: 1 − loss / loss of the truth's own quantile.

    It ranges from minus infinity to 1, and is undefined if the truth is constant.

    Parameters
    ----------
    alpha : float
        The quantile that ``y_pred`` aims at.

    Examples
    --------
    >>> d2_pinball([1, 2, 3], [1, 2, 4], alpha=0.75)
    0.666...
    """
    return compute(d2_pinball, y_true, y_pred, sample_weight, alpha=alpha, zero_division=zero_division)
