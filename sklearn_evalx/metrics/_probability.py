"""Proper scoring rules and calibration."""

from collections.abc import Callable

import numpy as np
from scipy.special import expit, log_expit, logit

from .._measures._measure import measure
from .._measures._quantity import compute
from .._samples._summaries import Rows
from .._samples._undefined import ratio, undefined_where
from .._typing import Array, Data, FloatArray, Function, Label
from ._regression import NO_WEIGHT


def _of_true_class(truth: Array, proba: Array) -> FloatArray:
    return np.where(truth, proba, 1 - proba) if proba.ndim == 1 else proba[np.arange(len(truth)), truth]


def _brier_loss(truth: Array, proba: Array) -> FloatArray:
    if proba.ndim == 1:
        return np.square(truth - proba)
    return np.square(proba - (truth[:, None] == np.arange(proba.shape[1]))).sum(axis=1)


def _log_loss(truth: Array, proba: Array) -> FloatArray:
    return -np.log(np.maximum(_of_true_class(truth, proba), np.finfo(float).eps))


def _logistic_fit(design: FloatArray, offset: FloatArray, outcome: Array, weight: FloatArray) -> FloatArray:
    """Newton's method with step halving. The caller has made sure that a maximum exists."""

    def likelihood(coefficients: FloatArray) -> float:
        return weight @ log_expit(np.where(outcome, 1, -1) * (offset + design @ coefficients))

    coefficients = np.zeros(design.shape[1])
    for _ in range(200):
        fitted, reached = expit(offset + design @ coefficients), likelihood(coefficients)
        information = design.T * (weight * fitted * (1 - fitted)) @ design
        step = np.linalg.lstsq(information, design.T @ (weight * (outcome - fitted)), rcond=None)[0]
        while likelihood(coefficients + step) < reached - 1e-12 * abs(reached):
            step /= 2
        coefficients += step
        if np.abs(step).max() <= 1e-10 * (1 + np.abs(coefficients).max()):
            break
    return coefficients


def _obstacle(outcome: Array, proba: Array) -> str | None:
    if outcome.all() or not outcome.any():
        return "y_true holds only one class"
    return "y_proba holds a 0 or a 1, whose log odds are infinite" if proba.min() == 0 or proba.max() == 1 else None


def _slope(outcome: Array, proba: Array, weight: FloatArray) -> FloatArray:
    cause = _obstacle(outcome, proba)
    if not cause and (proba[outcome].min() >= proba[~outcome].max() or proba[outcome].max() <= proba[~outcome].min()):
        cause = "y_proba is constant or separates the classes completely"
    if cause:
        return undefined_where(True, 0.0, cause)
    odds = logit(proba)
    design = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / odds.std()])
    return _logistic_fit(design, np.zeros(len(odds)), outcome, weight)[1] / odds.std()


def _intercept(outcome: Array, proba: Array, weight: FloatArray) -> FloatArray:
    if cause := _obstacle(outcome, proba):
        return undefined_where(True, 0.0, cause)
    odds = logit(proba)
    start = logit(weight @ outcome / weight.sum()) - np.median(odds)
    return start + _logistic_fit(np.ones((len(odds), 1)), odds + start, outcome, weight)[0]


def _observed_expected(r: Rows) -> FloatArray:
    return ratio(r.sum(r.truth.astype(float)), r.sum(r.prediction), undefined="every probability is 0")


def _mean_loss(loss: Callable[[Array, Array], FloatArray], upper: float) -> Callable[[Function], Function]:
    def formula(r: Rows) -> FloatArray:
        return ratio(r.sum(loss(r.truth, r.prediction)), r.size, undefined=NO_WEIGHT)

    return measure(
        formula, "probabilities", range=(0.0, upper), better="lower", symmetric=True, row_mean=True, loss=loss
    )


_CALIBRATION = {"better": None, "several_classes": False}


@_mean_loss(_brier_loss, 2.0)
def brier(
    y_true: Data, y_proba: Data, *, pos_label: Label = None, labels: Data = None, sample_weight: Data = None
) -> float:
    """The Brier score: the mean of (p − y)², summed over the classes if there are more than two.

    It ranges from 0 (best) to 1 for two classes and to 2 for more, and is never undefined.

    Examples
    --------
    >>> brier([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.185
    """
    return compute(brier, y_true, y_proba, sample_weight, pos_label=pos_label, labels=labels)


@_mean_loss(_log_loss, np.inf)
def log_loss(
    y_true: Data, y_proba: Data, *, pos_label: Label = None, labels: Data = None, sample_weight: Data = None
) -> float:
    """The mean of −log(the probability given to the true class).

    It ranges from 0 (best) upwards, and is never undefined: as in scikit-learn and yardstick, a probability of 0
    counts as 2.2e-16, which costs that row 36.04.

    Examples
    --------
    >>> log_loss([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1])
    0.510...
    """
    return compute(log_loss, y_true, y_proba, sample_weight, pos_label=pos_label, labels=labels)


@measure(
    lambda r: r.each(_slope),
    "probabilities",
    range=(-np.inf, np.inf),
    best=1.0,
    chance=0.0,
    symmetric=True,
    **_CALIBRATION,
)
def calibration_slope(
    y_true: Data, y_proba: Data, *, pos_label: Label = None, labels: Data = None, sample_weight: Data = None
) -> float:
    """The slope b of the logistic regression logit P(y = 1) = a + b × logit(p).

    Its range is all numbers and its ideal is 1; below 1, the probabilities are too extreme. It is undefined with one
    class, with a probability of 0 or 1, and if the probabilities are constant or separate the classes completely.

    Examples
    --------
    >>> round(calibration_slope([1, 1, 1, 0, 1, 0, 0, 0], [0.9, 0.9, 0.9, 0.9, 0.1, 0.1, 0.1, 0.1]), 6)
    0.5
    """
    return compute(calibration_slope, y_true, y_proba, sample_weight, pos_label=pos_label, labels=labels)


@measure(lambda r: r.each(_intercept), "probabilities", range=(-np.inf, np.inf), best=0.0, **_CALIBRATION)
def calibration_intercept(
    y_true: Data, y_proba: Data, *, pos_label: Label = None, labels: Data = None, sample_weight: Data = None
) -> float:
    """Calibration in the large: the intercept a of logit P(y = 1) = a + logit(p).

    Its range is all numbers and its ideal is 0; below 0, risk is overestimated. It is undefined with one class, and
    with a probability of 0 or 1.

    Examples
    --------
    >>> calibration_intercept([1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5])
    -1.098...
    """
    return compute(calibration_intercept, y_true, y_proba, sample_weight, pos_label=pos_label, labels=labels)


@measure(_observed_expected, "probabilities", range=(0.0, np.inf), best=1.0, **_CALIBRATION)
def observed_expected_ratio(
    y_true: Data, y_proba: Data, *, pos_label: Label = None, labels: Data = None, sample_weight: Data = None
) -> float:
    """Observed over expected events: Σ y / Σ p.

    It ranges from 0 to infinity and its ideal is 1; below 1, risk is overestimated. It is undefined if every
    probability is 0.

    Examples
    --------
    >>> observed_expected_ratio([1, 0, 0, 0], [0.5, 0.5, 0.5, 0.5])
    0.5
    """
    return compute(observed_expected_ratio, y_true, y_proba, sample_weight, pos_label=pos_label, labels=labels)
