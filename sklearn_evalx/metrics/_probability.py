"""Proper scoring rules."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import entr

from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Rows
from .._samples._undefined import ratio
from .._utils._typing import Array, Data, FloatArray, Function, Label
from ._regression import NO_WEIGHT


def _of_true_class(truth: Array, proba: Array) -> FloatArray:
    return np.where(truth, proba, 1 - proba) if proba.ndim == 1 else proba[np.arange(len(truth)), truth]


def _brier_loss(truth: Array, proba: Array) -> FloatArray:
    if proba.ndim == 1:
        return np.square(truth - proba)
    return np.square(proba - (truth[:, None] == np.arange(proba.shape[1]))).sum(axis=1)


def _log_loss(truth: Array, proba: Array) -> FloatArray:
    return -np.log(np.maximum(_of_true_class(truth, proba), np.finfo(float).eps))


def _scaled(loss: Callable[[Array, Array], FloatArray], null: Callable[[FloatArray], FloatArray]) -> Any:
    """A decorator that registers one minus the mean `loss` over that of predicting the class shares.

    `null` gives the latter from those shares.
    """

    def formula(r: Rows) -> FloatArray:
        k = 2 if r.prediction.ndim == 1 else r.prediction.shape[1]
        sizes = np.stack([r.sum((r.truth == c).astype(float)) for c in range(k)], axis=-1)
        baseline = null(ratio(sizes, sizes.sum(axis=-1, keepdims=True), undefined=NO_WEIGHT)) * r.size
        return 1 - ratio(r.sum(loss(r.truth, r.prediction)), baseline, undefined="y_true holds only one class")

    return register_measure(
        formula,
        "probabilities",
        range=(-np.inf, 1.0),
        chance=0.0,
        skill=True,
        symmetric=True,
        fold_size=FoldSize.SMOOTH_RATIO,
    )


def _brier_of_shares(shares: FloatArray) -> FloatArray:
    """The Brier score of always predicting the class shares. For two classes, only one column counts."""
    return (shares * (1 - shares)).sum(axis=-1) / (2 if shares.shape[-1] == 2 else 1)


def _mean_loss(loss: Callable[[Array, Array], FloatArray], upper: float) -> Callable[[Function], Function]:
    """A decorator that registers the mean of `loss` as a measure, with a range from 0 to `upper`."""

    def formula(r: Rows) -> FloatArray:
        return ratio(r.sum(loss(r.truth, r.prediction)), r.size, undefined=NO_WEIGHT)

    return register_measure(
        formula, "probabilities", range=(0.0, upper), better="lower", symmetric=True, row_mean=True, loss=loss
    )


@_mean_loss(_brier_loss, 2.0)
def brier(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the Brier score, the mean squared error of predicted probabilities.

    For two classes, it is the mean of (p − y)², and ranges from 0 (best) to 1. For more classes, the squared errors are
    summed over the classes, and it ranges from 0 to 2. It is never undefined.

    Returns
    -------
    float
        The Brier score.

    See Also
    --------
    scaled_brier : The Brier score relative to that of predicting the class shares.
    log_loss : The mean negative log probability of the true class.
    time_brier : The Brier score for censored data, at one horizon.

    References
    ----------
    .. [1] Brier GW (1950). Verification of forecasts expressed in terms of probability. Monthly Weather Review 78(1),
       1-3.

    Examples
    --------
    >>> brier([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.185
    """
    return compute(brier, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels)


@_mean_loss(_log_loss, np.inf)
def log_loss(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the log loss, also called cross-entropy.

    This is the mean of −log(p), where p is the probability given to the true class. It ranges from 0 (best) upwards,
    and is never undefined: as in scikit-learn and yardstick, a probability of 0 counts as 2.2e-16, which gives that row
    a loss of 36.04.

    Returns
    -------
    float
        The log loss, with natural logarithms.

    See Also
    --------
    d2_log_loss : The log loss relative to that of predicting the class shares.
    brier : The mean squared error of predicted probabilities.

    References
    ----------
    .. [1] Gneiting T, Raftery AE (2007). Strictly proper scoring rules, prediction, and estimation. Journal of the
       American Statistical Association 102(477), 359-378.

    Examples
    --------
    >>> log_loss([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.510...
    """
    return compute(log_loss, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels)


@_scaled(_brier_loss, _brier_of_shares)
def scaled_brier(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the scaled Brier score, also called the index of prediction accuracy (IPA).

    This is 1 − Brier score / baseline, where the baseline is the Brier score of giving every row the observed risk. It
    ranges from minus infinity to 1: it is 1 for a perfect model, 0 without skill, and negative for a model that is
    worse than that baseline. It is undefined if ``y_true`` holds only one class.

    Returns
    -------
    float
        The share of the baseline's Brier score that the model removes.

    See Also
    --------
    brier : The mean squared error of predicted probabilities.
    d2_log_loss : The log loss relative to that of predicting the class shares.

    References
    ----------
    .. [1] Kattan MW, Gerds TA (2018). The index of prediction accuracy: an intuitive measure useful for evaluating risk
       prediction models. Diagnostic and Prognostic Research 2, 7.

    Examples
    --------
    >>> scaled_brier([0, 1], [0.25, 0.75])
    0.75
    """
    return compute(
        scaled_brier, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels
    )


@_scaled(_log_loss, lambda shares: entr(shares).sum(axis=-1))
def d2_log_loss(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the share of log loss explained, which is McFadden's R².

    This is 1 − log loss / baseline, where the baseline is the log loss of giving every row the class shares. It ranges
    from minus infinity to 1: it is 1 for a perfect model, 0 without skill, and negative for a model that is worse than
    that baseline. It is undefined if ``y_true`` holds only one class.

    Returns
    -------
    float
        The share of the baseline's log loss that the model removes.

    See Also
    --------
    log_loss : The mean negative log probability of the true class.
    scaled_brier : The Brier score relative to that of predicting the class shares.

    Examples
    --------
    >>> d2_log_loss([0, 1], [0.25, 0.75])
    0.584...
    """
    return compute(
        d2_log_loss, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels
    )
