"""How closely predicted values follow the true ones, whatever their scale."""

from typing import Any

import numpy as np

from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Rows, dot, sum_by
from .._samples._undefined import ratio
from .._utils._typing import Array, Data, FloatArray
from ._regression import NO_WEIGHT

_CONSTANT = "y_true or y_pred is constant"
_FACTS: dict[str, Any] = {"range": (-1.0, 1.0), "chance": 0.0, "kind": "reweighted", "ignores_shift": True}


def _correlation(r: Rows, first: Array, second: Array) -> FloatArray:
    first, second = first - first.mean(), second - second.mean()  # so that large values lose no digits
    a, b = (ratio(r.sum(values), r.size, undefined=NO_WEIGHT) for values in (first, second))
    of_first, of_second = r.sum(first**2), r.sum(second**2)
    spread_a, spread_b = of_first - r.size * a**2, of_second - r.size * b**2
    varies = (spread_a > 1e-12 * of_first) & (spread_b > 1e-12 * of_second)
    return ratio(
        r.sum(first * second) - r.size * a * b, np.sqrt(np.where(varies, spread_a * spread_b, 0)), undefined=_CONSTANT
    )


def _ranks(values: Array, weight: FloatArray) -> FloatArray:
    """Centred mid-ranks, in which a row of weight 2 counts twice. `weight` may have a batch axis."""
    different, codes = np.unique(values, return_inverse=True)
    sizes = sum_by(codes, weight, len(different))
    return (sizes.cumsum(axis=-1) - (sizes + sizes.sum(axis=-1, keepdims=True)) / 2)[..., codes]


def _spearman(r: Rows) -> FloatArray:
    first, second = _ranks(r.truth, r.weight), _ranks(r.prediction, r.weight)
    spread = np.sqrt(dot(r.weight, first**2) * dot(r.weight, second**2))
    return ratio(dot(r.weight, first * second), np.where(spread > 1e-12 * r.size**3, spread, 0), undefined=_CONSTANT)


def _rpd(r: Rows) -> FloatArray:
    centred = r.truth - r.truth.mean()
    spread = np.maximum(r.sum(centred**2) - ratio(r.sum(centred) ** 2, r.size, undefined=NO_WEIGHT), 0)
    n_rows = np.count_nonzero(r.weight, axis=-1)
    variance = ratio(spread * n_rows, n_rows - 1, undefined="there is only one row")
    return np.sqrt(ratio(variance, r.sum(np.square(r.truth - r.prediction)), undefined="there is no error"))


@register_measure(lambda r: _correlation(r, r.truth, r.prediction), "values", **_FACTS)
def pearson_r(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute Pearson's correlation of the predicted with the true values.

    It ranges from -1 to 1 (best), and is undefined if either is constant. It ignores a bias or a wrong scale, so it is
    no measure of agreement.

    Returns
    -------
    float
        The correlation.

    See Also
    --------
    r2 : The share of the variance that the predictions explain as they stand.

    Examples
    --------
    >>> round(pearson_r([1, 2, 3, 4], [10, 30, 20, 40]), 3)
    0.8
    """
    return compute(pearson_r, y_true, y_pred, sample_weight)


@register_measure(_spearman, "values", smooth=False, **_FACTS)
def spearman_r(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute Spearman's rank correlation of the predicted with the true values.

    It ranges from -1 to 1 (best), and is undefined if either is constant. Tied values share their ranks.

    Returns
    -------
    float
        The correlation.

    See Also
    --------
    pearson_r : The correlation of the values themselves.

    Examples
    --------
    >>> round(spearman_r([1, 2, 3, 4], [1, 30, 20, 400]), 3)
    0.8
    """
    return compute(spearman_r, y_true, y_pred, sample_weight)


@register_measure(_rpd, "values", range=(0.0, np.inf), fold_size=FoldSize.LONG_TAIL)
def rpd(y_true: Data, y_pred: Data, *, sample_weight: Data = None) -> float:
    """Compute the ratio of performance to deviation (RPD): the true values' standard deviation over the RMSE.

    The standard deviation has n − 1 in its denominator. The ratio ranges from 0 up, and is near 1 for predicting the
    mean. Higher is better, and it is undefined if there is no error. With weights, n is the number of rows that have
    any.

    Returns
    -------
    float
        The ratio.

    See Also
    --------
    r2 : The same comparison, as a share of the variance.

    Examples
    --------
    >>> rpd([1, 2, 3], [1.5, 2.5, 2.5])
    2.0
    """
    return compute(rpd, y_true, y_pred, sample_weight)
