"""Measures of forecasts: of their errors, and of their prediction intervals."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .._inputs import check_aligned, check_count, check_number, column_names, read_numbers
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._samples import Sample
from .._samples._summaries import Rows
from .._samples._undefined import ratio, undefined_where
from .._targets._quantiles import read_levels
from .._targets._target import weighted_quantile
from .._utils._typing import Array, Data, FloatArray
from ._regression import NO_WEIGHT, absolute_error

_LOSS = {"range": (0.0, np.inf), "better": "lower"}
_NO_SCALE = (
    "it needs one output, and for every tested series earlier values that change from season to season, one for each "
    "time; evaluate takes them from the training rows, given time= and series=, and from_frame from history="
)


def _mean(r: Rows, values: Array) -> FloatArray:
    """Infinite if a row with weight is, as the width of a conformal interval can be."""
    if (is_infinite := np.isinf(values)).any():
        return np.where(
            (r.weight[..., is_infinite] > 0).any(axis=-1), np.inf, _mean(r, np.where(is_infinite, 0, values))
        )
    return ratio(r.sum(values), r.size, undefined=NO_WEIGHT)


def _wape(r: Rows) -> FloatArray:
    return ratio(r.sum(absolute_error(r.truth, r.prediction)), r.sum(np.abs(r.truth)), undefined="y_true is all 0")


def _symmetric_error(truth: Array, prediction: Array) -> FloatArray:
    size = np.abs(truth) + np.abs(prediction)
    return 2 * absolute_error(truth, prediction) / np.where(size > 0, size, 1)


def with_scale(sample: Sample, scales: FloatArray) -> Sample:
    """The sample, with the naive forecast's mean absolute and mean squared error beside each row's truth.

    Rows whose series never changed have no scale, and no weight if there are others.
    """
    truth = np.empty(len(sample), dtype=[("value", float), ("absolute", float), ("squared", float)])
    truth["value"], (truth["absolute"], truth["squared"]) = sample.truth, scales
    is_flat = scales[0] == 0
    return replace(sample, truth=truth, weight=sample.weights * ~is_flat if 0 < is_flat.mean() < 1 else sample.weight)


def _scaled_error(truth: Array, prediction: Array, y_train: Data, season: int, power: int = 1) -> FloatArray:
    """Each absolute error over the mean one of the seasonal naive forecast, both to this power.

    The scale is from `truth` if `with_scale` put it there, and otherwise from `y_train`. NaN where it is 0 or unknown.
    """
    season, scale = check_count(season, "season"), np.array(np.nan)
    if truth.dtype.names:
        truth, scale = truth["value"], truth["absolute" if power == 1 else "squared"]
    elif y_train is not None and len(history := read_numbers(y_train, "y_train")) > season:
        scale = (np.abs(history[season:] - history[:-season]) ** power).mean()
    return absolute_error(truth, prediction) ** power / np.where(scale > 0, scale, np.nan)


def _mase(r: Rows, y_train: Data, season: int, power: int = 1) -> FloatArray:
    errors = _scaled_error(r.truth, r.prediction, y_train, season, power)
    return undefined_where(
        (r.weight[..., np.isnan(errors)] > 0).any(axis=-1), _mean(r, np.nan_to_num(errors)), _NO_SCALE
    )


def _width(truth: Array, interval: Array) -> FloatArray:
    return np.maximum(interval[:, 1] - interval[:, 0], 0)


def _quantile_loss(truth: Array, table: Array, quantiles: Data) -> FloatArray:
    """Twice the mean pinball loss over the levels, which is the weighted interval score."""
    if quantiles is None or len(quantiles) != table.shape[1]:
        raise ValueError(f"There are {table.shape[1]:,} columns of predictions. Pass the level of each as quantiles=.")
    levels, excess = np.array(read_levels(quantiles, "quantiles")), truth[:, None] - table
    return 2 * (excess * (levels - (excess < 0))).mean(axis=1)


def _interval_loss(truth: Array, interval: Array, nominal: float) -> FloatArray:
    """Each row's interval score: the width, plus 2 / (1 − nominal) times the distance by which it misses."""
    low, high = interval.T
    miss = np.maximum(low - truth, 0) + np.maximum(truth - high, 0)
    return high - low + 2 / (1 - check_number(nominal, "nominal", 0, 1)) * miss


@register_measure(
    lambda r: _mean(r, r.prediction - r.truth), "values", range=(-np.inf, np.inf), better=None, best=0.0, row_mean=True
)
def mean_error(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean error, or bias: the prediction minus the truth, on average.

    It is positive where the predictions are too high. Its range has no ends, its ideal value is 0, and it is never
    undefined.

    Returns
    -------
    float
        The mean error, in the unit of the target.

    See Also
    --------
    mae : The mean of the errors' sizes.

    Examples
    --------
    >>> mean_error([10, 20], [13, 19])
    1.0
    """
    return compute(mean_error, y_true, y_pred, sample_weight)


@register_measure(
    _wape,
    "values",
    constant=weighted_quantile,
    fold_size=FoldSize.SMOOTH_RATIO,
    denominator=lambda truth, prediction: np.abs(truth),
    **_LOSS,
)
def wape(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the weighted absolute percentage error (WAPE), as a fraction.

    The WAPE is Σ abs(ŷ − y) / Σ abs(y). It ranges from 0 (best) to infinity. Unlike MAPE it allows some true values of
    0, and is undefined only if all are.

    Returns
    -------
    float
        The total absolute error over the total of the target.

    See Also
    --------
    mape : The mean of each row's relative error.

    Examples
    --------
    >>> wape([0, 10, 30], [2, 10, 28])
    0.1
    """
    return compute(wape, y_true, y_pred, sample_weight)


@register_measure(
    lambda r: _mean(r, _symmetric_error(r.truth, r.prediction)),
    "values",
    range=(0.0, 2.0),
    better="lower",
    constant=weighted_quantile,
    row_mean=True,
    loss=_symmetric_error,
)
def smape(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the symmetric mean absolute percentage error (sMAPE), as a fraction.

    The sMAPE is the mean of 2 abs(ŷ − y) / (abs(y) + abs(ŷ)). It ranges from 0 (best) to 2. A row whose truth and
    prediction are both 0 has no error, so it is never undefined.

    Returns
    -------
    float
        The mean symmetric error.

    See Also
    --------
    wape : A relative error that small values cannot dominate.

    Examples
    --------
    >>> smape([10, 0], [30, 0])
    0.5
    """
    return compute(smape, y_true, y_pred, sample_weight)


@register_measure(
    _mase,
    "values",
    loss=_scaled_error,
    row_mean=True,
    constant=lambda y, weight, **_: weighted_quantile(y, weight),
    **_LOSS,
)
def mase(y_true: Data, y_pred: Data, *, y_train: Data, season: int = 1, sample_weight: Data = None) -> float:
    """Compute the mean absolute scaled error (MASE).

    The MASE is the mean absolute error, divided by that of repeating the value from ``season`` steps before within the
    training rows. It ranges from 0 (best) to infinity, and is undefined if the training values never change.

    Parameters
    ----------
    y_train : array-like of shape (n_train,)
        The training values of the series, in order of time. An :class:`~sklearn_evalx.Evaluation` supplies them, for
        each split and series.
    season : int, default=1
        The number of steps in a season, such as 12 for months.

    Returns
    -------
    float
        The scaled error. Below 1, the forecast beats the naive one of the training rows.

    See Also
    --------
    mae : The error in the unit of the target.

    References
    ----------
    .. [1] Hyndman RJ, Koehler AB (2006). Another look at measures of forecast accuracy. International Journal of
       Forecasting 22(4), 679-688.

    Examples
    --------
    >>> mase([8, 10], [7, 11], y_train=[0, 2, 4, 6])
    0.5
    """
    return compute(mase, y_true, y_pred, sample_weight, y_train=y_train, season=season)


@register_measure(
    lambda r, y_train, season: np.sqrt(_mase(r, y_train, season, 2)),
    "values",
    loss=lambda truth, prediction, y_train, season: _scaled_error(truth, prediction, y_train, season, 2),
    power=0.5,
    fold_size=FoldSize.SMOOTH_RATIO,
    **_LOSS,
)
def rmsse(y_true: Data, y_pred: Data, *, y_train: Data, season: int = 1, sample_weight: Data = None) -> float:
    """Compute the root mean squared scaled error (RMSSE).

    It is the RMSE, divided by that of repeating the value from ``season`` steps before within the training rows. It
    ranges from 0 (best) to infinity, and is undefined if the training values never change. In an evaluation of several
    series, each squared error has its own series' scale, and the root is taken of their mean.

    Parameters
    ----------
    y_train : array-like of shape (n_train,)
        The training values of the series, in order of time. An :class:`~sklearn_evalx.Evaluation` supplies them.
    season : int, default=1
        The number of steps in a season, such as 12 for months.

    Returns
    -------
    float
        The scaled error. Below 1, the forecast beats the naive one of the training rows.

    See Also
    --------
    mase : The same for absolute errors.

    Examples
    --------
    >>> rmsse([10, 12], [11, 11], y_train=[2, 4, 6, 8])
    0.5
    """
    return compute(rmsse, y_true, y_pred, sample_weight, y_train=y_train, season=season)


@register_measure(
    lambda r: _mean(r, ((r.prediction[:, 0] <= r.truth) & (r.truth <= r.prediction[:, 1])).astype(float)),
    "intervals",
    better=None,
    row_mean=True,
    kind="share",
)
def interval_coverage(y_true: Data, y_interval: Data, *, sample_weight: Data = None) -> float:
    """Compute the share of true values that lie inside their prediction interval.

    A value on a bound is inside. The share ranges from 0 to 1, and is best when it equals the nominal coverage. It is
    never undefined. In an :class:`~sklearn_evalx.Evaluation`, ``nominal=`` chooses the pair of quantiles.

    Parameters
    ----------
    y_interval : array-like of shape (n, 2)
        The lower and the upper bound of each row.

    Returns
    -------
    float
        The actual coverage.

    See Also
    --------
    interval_score : Coverage and width in one number.

    Examples
    --------
    >>> interval_coverage([1, 5], [[0, 2], [2, 4]])
    0.5
    """
    return compute(interval_coverage, y_true, y_interval, sample_weight)


@register_measure(lambda r: _mean(r, _width(r.truth, r.prediction)), "intervals", row_mean=True, **_LOSS)
def interval_width(y_true: Data, y_interval: Data, *, sample_weight: Data = None) -> float:
    """Compute the mean width of prediction intervals.

    The width ranges from 0 to infinity, and is never undefined. An interval whose bounds cross is empty, and has a
    width of 0. Narrow intervals are better only while they keep their coverage. In an
    :class:`~sklearn_evalx.Evaluation`, ``nominal=`` chooses the pair of quantiles.

    Parameters
    ----------
    y_interval : array-like of shape (n, 2)
        The lower and the upper bound of each row.

    Returns
    -------
    float
        The mean width, in the unit of the target.

    See Also
    --------
    interval_score : Coverage and width in one number.

    Examples
    --------
    >>> interval_width([1, 5], [[0, 2], [2, 6]])
    3.0
    """
    return compute(interval_width, y_true, y_interval, sample_weight)


@register_measure(
    lambda r, nominal: _mean(r, _interval_loss(r.truth, r.prediction, nominal)),
    "intervals",
    loss=_interval_loss,
    row_mean=True,
    **_LOSS,
)
def interval_score(y_true: Data, y_interval: Data, *, nominal: float, sample_weight: Data = None) -> float:
    """Compute the interval score, which rewards prediction intervals that are narrow and yet hold the truth.

    Each row scores its interval's width, plus 2 / (1 − nominal) times the distance by which the truth lies outside it.
    The mean ranges from 0 (best) to infinity, and is never undefined. It is also known as the Winkler score.

    Parameters
    ----------
    y_interval : array-like of shape (n, 2)
        The lower and the upper bound of each row.
    nominal : float
        The coverage that the intervals claim, such as 0.9.

    Returns
    -------
    float
        The mean score, in the unit of the target.

    See Also
    --------
    pinball_loss : The loss of one quantile.

    References
    ----------
    .. [1] Gneiting T, Raftery AE (2007). Strictly proper scoring rules, prediction, and estimation. Journal of the
       American Statistical Association 102(477), 359-378.

    Examples
    --------
    >>> interval_score([1, 5], [[0, 2], [2, 4]], nominal=0.5)
    4.0
    """
    return compute(interval_score, y_true, y_interval, sample_weight, nominal=nominal)


@register_measure(
    lambda r, quantiles: _mean(r, _quantile_loss(r.truth, r.prediction, quantiles)),
    "quantiles",
    loss=_quantile_loss,
    row_mean=True,
    **_LOSS,
)
def weighted_interval_score(
    y_true: Data, y_quantiles: Data, *, quantiles: Data = None, sample_weight: Data = None
) -> float:
    """Compute the weighted interval score (WIS), one number for all the predicted quantiles.

    It is twice the mean pinball loss over the levels. For a median and symmetric pairs, that equals the weighted mean
    of the median's absolute error and the pairs' interval scores. It ranges from 0 (best) to infinity, in the unit of
    the target, and is undefined only if no row has weight.

    Parameters
    ----------
    y_quantiles : dict or array-like of shape (n, n_levels)
        The predictions by level, as in ``{0.1: low, 0.5: median, 0.9: high}``, or a column for each of ``quantiles``.
    quantiles : list of float, optional
        The level of each column, unless they are named by it. An :class:`~sklearn_evalx.Evaluation` supplies them.

    Returns
    -------
    float
        The mean score of the rows.

    See Also
    --------
    interval_score : The score of one interval.
    pinball_loss : The loss of one quantile.

    Examples
    --------
    >>> weighted_interval_score([10, 20], {0.25: [8, 14], 0.5: [10, 16], 0.75: [12, 18]})
    2.0
    """
    if (names := column_names(y_quantiles)) and all(isinstance(name, float) for name in names):
        if quantiles is not None and sorted(quantiles) != sorted(names):
            raise ValueError(f"quantiles differs from the levels that name the columns, {names}. Leave it out.")
        quantiles = names
    elif isinstance(y_quantiles, Mapping):
        check_aligned({"y_true": y_true, **{f"y_quantiles[{level}]": column for level, column in y_quantiles.items()}})
        quantiles, y_quantiles = list(y_quantiles), np.column_stack([np.asarray(each) for each in y_quantiles.values()])
    elif quantiles is None:
        raise ValueError(
            "y_quantiles is a table, and its levels are not known. Pass quantiles=, or a dictionary by level."
        )
    return compute(weighted_interval_score, y_true, y_quantiles, sample_weight, quantiles=quantiles)
