"""Whether predictions are of the right size: the hierarchy of Van Calster et al. (2016)."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._samples import Sample
from .._samples._smoothing import Smoothed
from .._samples._summaries import Rows
from .._samples._undefined import ratio, remark, undefined_where
from .._utils._typing import Array, Data, FloatArray, Label
from ._regression import NO_WEIGHT, centred

_NEAREST = 1e-15  # the least distance of a moved risk from 0 or 1; a float cannot come much nearer to 1

_MANY_ROWS = 200_000
_FEWEST_TOGETHER, _STEPS_TOGETHER = 8, 6
_FARTHEST_START = 10.0  # larger starting coefficients suggest that the subsample's likelihood has no maximum
_CERTAIN = (
    "Some risks of exactly 0 or 1 are wrong, and their log odds infinite. All such risks count as half as far from "
    "certain as the surest of the others."
)


def _logistic_fit(design: FloatArray, offset: FloatArray, outcome: Array, weight: FloatArray) -> FloatArray:
    """The coefficients of a weighted logistic regression with an offset, by Newton's method with step halving.

    The caller has made sure that a maximum exists.
    """

    def likelihood(coefficients: FloatArray) -> float:
        return weight @ log_expit(np.where(outcome, 1, -1) * (offset + design @ coefficients))

    coefficients: FloatArray = np.zeros(design.shape[1])
    if len(outcome) > _MANY_ROWS:  # the fit to some of the rows is a start that saves most of the steps
        some = slice(None, None, len(outcome) * 10 // _MANY_ROWS)
        start = _logistic_fit(design[some], offset[some], outcome[some], weight[some])
        coefficients = start if np.abs(start).max() < _FARTHEST_START else coefficients
    reach = np.abs(design).max(axis=0)
    for _ in range(200):
        fitted = expit(offset + design @ coefficients)
        information = design.T * (weight * fitted * (1 - fitted)) @ design
        step = np.linalg.lstsq(information, design.T @ (weight * (outcome - fitted)), rcond=None)[0]
        if np.abs(step) @ reach > 1:  # a step that moves no log odds further than this cannot overshoot
            reached = likelihood(coefficients)
            while likelihood(coefficients + step) < reached - 1e-12 * abs(reached):
                step /= 2
        coefficients = coefficients + step
        if np.abs(step) @ reach <= 1e-7:  # convergence is quadratic, so the next step would be negligible
            break
    return coefficients


class LogisticUpdate(NamedTuple):
    """The regression of the outcome on the log odds of the risks."""

    value: Any  # the slope if that was fitted, and otherwise the intercept
    gradient: FloatArray  # of that value, by each row's weight
    intercept: float = np.nan
    margin: float = 0.0  # how far from 0 and 1 the certain risks were put


def logistic_update(outcome: Array, proba: Array, weight: FloatArray, slope: bool) -> LogisticUpdate:
    """Fit the calibration slope or, if not `slope`, the intercept with the slope held at 1.

    Risks of exactly 0 or 1 drop out if they are all right, since they add nothing to the likelihood. If any is wrong,
    they are all moved inwards by `margin`.
    """
    certain = (proba == 0) | (proba == 1)
    gradient = np.zeros(len(proba))
    used, margin = (weight > 0) & ~certain, 0.0
    if used.any() and (certain & (weight > 0) & (proba != outcome)).any():
        margin = max(min(proba[used].min(), 1 - proba[used].max()) / 2, _NEAREST)
        proba = np.where(certain, np.abs(proba - margin), proba)
        used = weight > 0
        remark(_CERTAIN)
    outcome = outcome[used]
    odds = logit(proba[used])
    weight = weight[used]
    if outcome.all() or not outcome.any():
        among = " among the rows whose risk is not 0 or 1" if certain.any() else ""
        return LogisticUpdate(undefined_where(True, 0.0, f"y_true holds only one class{among}"), gradient + np.nan)
    if slope and (odds[outcome].min() >= odds[~outcome].max() or odds[outcome].max() <= odds[~outcome].min()):
        cause = "y_proba is constant or separates the classes completely"
        return LogisticUpdate(undefined_where(True, 0.0, cause), gradient + np.nan)
    if slope:
        start = 0.0
        scale = odds.std()
        design = np.array([np.ones(len(odds)), (odds - odds.mean()) / scale]).T
        offset = np.zeros(len(odds))
    else:
        start = logit(weight @ outcome / weight.sum()) - np.median(odds)
        scale = 1.0
        design = np.ones((len(odds), 1))
        offset = odds + start
    coefficients = _logistic_fit(design, offset, outcome, weight)
    fitted = expit(offset + design @ coefficients)
    covariance = np.linalg.pinv(design.T * (weight * fitted * (1 - fitted)) @ design)
    gradient[used] = design @ covariance[-1] * (outcome - fitted) / scale
    value = start + coefficients[-1] / scale
    return LogisticUpdate(value, gradient, coefficients[0] - value * odds.mean() if slope else value, margin)


def _updates(r: Rows, slope: bool) -> FloatArray:
    """The value of `logistic_update` for each weighting.

    Resamples lie near the fit to their mean weights, so all take a few of Newton's steps from there together. Any
    that has not settled is fitted alone.
    """

    def alone(*rows: Array) -> Any:
        return logistic_update(rows[0], rows[1], rows[2], slope).value

    if r.weight.ndim != 2 or len(r.weight) < _FEWEST_TOGETHER or not np.isfinite(odds := logit(r.prediction)).all():
        return r.each(alone)
    start = logistic_update(r.truth, r.prediction, r.weight.mean(axis=0), slope)
    if not np.isfinite(start.intercept):
        return r.each(alone)
    design = np.array([np.ones(len(odds)), odds][: 1 + slope])
    offset, products = start.intercept + odds * (start.value if slope else 1), design[:, None] * design
    changes = np.zeros((len(r.weight), len(design)))
    for _ in range(_STEPS_TOGETHER):
        fitted = expit(offset + changes @ design)
        information = np.inner(r.weight * fitted * (1 - fitted), products) + 1e-12 * np.eye(len(design))
        step = np.linalg.solve(information, np.inner(r.weight * (r.truth - fitted), design)[..., None])[..., 0]
        changes += np.clip(step, -1, 1)
    values = start.value + changes[:, -1]
    if (is_unsettled := ~(np.abs(step).max(axis=1) < 1e-7) | ~(np.linalg.det(information) > 1e-6)).any():
        values[is_unsettled] = replace(r, weight=r.weight[is_unsettled]).each(alone)
    return values


def _slope(r: Rows) -> FloatArray:
    """The logistic calibration slope or, for a continuous target, the least-squares slope of truth on prediction."""
    if r.truth.dtype == bool:
        return _updates(r, slope=True)
    spread = centred(r, r.prediction)
    return ratio(r.sum(spread * centred(r, r.truth)), r.sum(np.square(spread)), undefined="the prediction is constant")


def _intercept(r: Rows) -> FloatArray:
    """The logistic calibration intercept or, for a continuous target, the mean of truth minus prediction."""
    if r.truth.dtype == bool:
        return _updates(r, slope=False)
    return ratio(r.sum(r.truth - r.prediction), r.size, undefined=NO_WEIGHT)


def _facts(slope: bool) -> dict[str, Any]:
    """The arguments of `register_measure` that the slope and the intercept share, with the gradient of either."""

    def gradient(s: Sample) -> FloatArray | None:
        return logistic_update(s.truth, s.prediction, s.weights, slope).gradient if s.truth.dtype == bool else None

    return {"range": (-np.inf, np.inf), "gradient": gradient, "also_values": True, **_NO_DIRECTION}


def _observed_expected(r: Rows) -> FloatArray:
    return ratio(r.sum(r.truth.astype(float)), r.sum_of_all(r.prediction), undefined="every probability is 0")


def _distance(outcome: Array, proba: Array, weight: FloatArray) -> float:
    """The integrated calibration index: the smooth calibration curve's mean distance from the diagonal."""
    curve = Smoothed(outcome, proba, weight)
    return curve.distance(curve.observed)


def _distance_gradient(sample: Sample) -> FloatArray:
    return Smoothed(sample.truth, sample.prediction, sample.weights).gradient(sample.truth, sample.prediction)


_NO_DIRECTION = {"better": None, "several_classes": False, "fold_size": FoldSize.LONG_TAIL}


@register_measure(_slope, "probabilities", best=1.0, chance=0.0, symmetric=True, **_facts(slope=True))
def calibration_slope(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the calibration slope, which shows whether predicted risks are too extreme.

    This is the slope b of the logistic regression logit P(y = 1) = a + b × logit(p). It ranges over all numbers, and
    its ideal value is 1. Below 1 the risks are too extreme, as after overfitting. It is undefined if ``y_true`` holds
    only one class, or if the risks are constant or separate the classes completely.

    Risks of exactly 0 or 1 have infinite log odds. If all of them are correct, those rows are left out. If any is
    wrong, all are moved away from 0 or 1 by half the distance of the most extreme other risk, with a warning.

    For a continuous target, it is the slope of the least squares line of the true on the predicted values.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or the values of a continuous target.
    y_proba : array-like of shape (n,) or (n, n_classes)
        The probability of the positive class, or one column per class. For a continuous target, the predicted values.

    Returns
    -------
    float
        The calibration slope.

    See Also
    --------
    calibration_intercept : Whether the risks are too low or too high overall, in log odds.
    calibration_error : The mean distance of the smoothed calibration curve from the diagonal.
    sklearn_evalx.curves.calibration_curve : Compute the observed against the predicted risk.

    References
    ----------
    .. [1] Cox DR (1958). Two further applications of a model for binary regression. Biometrika 45(3-4), 562-565.
    .. [2] Van Calster B, Nieboer D, Vergouwe Y, De Cock B, Pencina MJ, Steyerberg EW (2016). A calibration hierarchy
       for risk models was defined: from utopia to empirical data. Journal of Clinical Epidemiology 74, 167-176.

    Examples
    --------
    >>> calibration_slope([0, 0, 1, 0, 1, 1], [0, 0.2, 0.4, 0.6, 0.7, 0.8])
    1.4009...
    """
    return compute(
        calibration_slope, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels
    )


@register_measure(_intercept, "probabilities", best=0.0, **_facts(slope=False))
def calibration_intercept(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the calibration intercept, also called calibration in the large.

    This is the intercept a of the logistic regression logit P(y = 1) = a + logit(p), whose slope is fixed at 1. It
    ranges over all numbers, and its ideal value is 0. Above 0 the risks are too low. It is undefined if ``y_true``
    holds only one class. Risks of exactly 0 or 1 are treated as in :func:`calibration_slope`.

    For a continuous target, it is the mean of the true minus the predicted values.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or the values of a continuous target.
    y_proba : array-like of shape (n,) or (n, n_classes)
        The probability of the positive class, or one column per class. For a continuous target, the predicted values.

    Returns
    -------
    float
        The calibration intercept: in log odds, or in the units of a continuous target.

    See Also
    --------
    calibration_slope : Whether the risks are too extreme or too moderate.
    observed_expected_ratio : The number of observed events over the number predicted.

    References
    ----------
    .. [1] Cox DR (1958). Two further applications of a model for binary regression. Biometrika 45(3-4), 562-565.
    .. [2] Van Calster B, Nieboer D, Vergouwe Y, De Cock B, Pencina MJ, Steyerberg EW (2016). A calibration hierarchy
       for risk models was defined: from utopia to empirical data. Journal of Clinical Epidemiology 74, 167-176.

    Examples
    --------
    >>> calibration_intercept([0, 1, 1, 1], [0.5, 0.5, 0.5, 0.5])
    1.098...
    """
    return compute(
        calibration_intercept, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels
    )


@register_measure(
    _observed_expected,
    "probabilities",
    range=(0.0, np.inf),
    best=1.0,
    kind="count ratio",
    denominator=lambda truth, risk: risk,
    **_NO_DIRECTION,
)
def observed_expected_ratio(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the ratio of observed to expected events (O/E).

    The ratio is Σ y / Σ p. It ranges from 0 upwards, and its ideal value is 1. Above 1 the risks are too low. It is
    undefined if every probability is 0.

    Returns
    -------
    float
        The number of positive rows divided by the sum of the predicted probabilities.

    See Also
    --------
    calibration_intercept : Whether the risks are too low or too high overall, in log odds.
    calibration_error : The mean distance of the smoothed calibration curve from the diagonal.

    References
    ----------
    .. [1] Debray TPA, Damen JAAG, Snell KIE, et al. (2017). A guide to systematic review and meta-analysis of
       prediction model performance. BMJ 356, i6460.

    Examples
    --------
    >>> observed_expected_ratio([0, 1, 1, 1], [0.5, 0.5, 0.5, 0.5])
    1.5
    """
    return compute(
        observed_expected_ratio,
        y_true,
        y_proba,
        sample_weight,
        prevalence=prevalence,
        pos_label=pos_label,
        labels=labels,
    )


@register_measure(
    lambda r: r.each(_distance),
    "probabilities",
    better="lower",
    symmetric=True,
    several_classes=False,
    fold_size=FoldSize.NONE_SUFFICES,
    kind="distance",
    slow=True,
    gradient=_distance_gradient,
)
def calibration_error(
    y_true: Data,
    y_proba: Data,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the integrated calibration index (ICI) of Austin and Steyerberg.

    This is the mean of abs(smoothed observed risk − p) over the rows, with the smoothed curve of
    :func:`~sklearn_evalx.curves.calibration_curve`. It ranges from 0 (best) to 1, and is never undefined.

    Sampling noise alone keeps it above 0. For that reason, its estimate in an evaluation also reports what a perfectly
    calibrated model would show on the same number of rows.

    Returns
    -------
    float
        The mean absolute difference between the observed and the predicted risk.

    See Also
    --------
    calibration_slope : Whether the risks are too extreme or too moderate.
    observed_expected_ratio : The number of observed events over the number predicted.
    sklearn_evalx.curves.calibration_curve : Compute the observed against the predicted risk.

    References
    ----------
    .. [1] Austin PC, Steyerberg EW (2019). The Integrated Calibration Index (ICI) and related metrics for quantifying
       the calibration of logistic regression models. Statistics in Medicine 38(21), 4051-4065.

    Examples
    --------
    >>> calibration_error([0, 1, 1, 1], [0.5, 0.5, 0.5, 0.5])
    0.25
    """
    return compute(
        calibration_error, y_true, y_proba, sample_weight, prevalence=prevalence, pos_label=pos_label, labels=labels
    )
