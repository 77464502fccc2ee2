"""The decision curve."""

from dataclasses import dataclass, replace

import numpy as np

from .._inputs import read_numbers
from .._measures._docstrings import documented
from .._samples._samples import Sample
from .._samples._ties import align_with
from .._utils._typing import Data, FloatArray, Label
from ._counts import Curve, counts_by_threshold, positive_label, read_binary


@dataclass(frozen=True, eq=False, repr=False)
class DecisionCurve(Curve):
    """The points of a decision curve, as returned by :func:`decision_curve`.

    Attributes
    ----------
    pos_label : label
        The positive class.
    thresholds : ndarray of shape (n_thresholds,)
        The risks at or above which a row is treated.
    net_benefit : ndarray of shape (n_thresholds,)
        The model's net benefit at each threshold.
    treat_all : ndarray of shape (n_thresholds,)
        The net benefit of treating every row.
    treat_none : ndarray of shape (n_thresholds,)
        The net benefit of treating no row, which is 0.

    See Also
    --------
    sklearn_evalx.plot.DecisionDisplay : Draw decision curves.

    Examples
    --------
    >>> curve = decision_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], thresholds=[0.2, 0.5])
    >>> curve.net_benefit - curve.treat_all
    array([0.0625, 0.    ])
    """

    thresholds: FloatArray
    net_benefit: FloatArray
    treat_all: FloatArray
    treat_none: FloatArray


def decision_of(sample: Sample, thresholds: Data = None) -> DecisionCurve:
    """`decision_curve` for a two-class sample that is already checked."""
    risks = np.arange(1, 100) / 100 if thresholds is None else read_numbers(thresholds, "thresholds")
    if risks.min() < 0 or risks.max() >= 1:
        raise ValueError(f"thresholds must be risks in [0, 1), and run from {risks.min():g} to {risks.max():g}.")
    scores, tp, fp = counts_by_threshold(replace(sample, prediction=align_with(sample.prediction, risks)))
    treated = np.searchsorted(-scores, -risks, "right")
    odds = risks / (1 - risks)
    total = tp[-1] + fp[-1]
    benefit = (np.append(0.0, tp)[treated] - np.append(0.0, fp)[treated] * odds) / total
    return DecisionCurve(positive_label(sample), risks, benefit, (tp[-1] - fp[-1] * odds) / total, np.zeros(len(risks)))


@documented
def decision_curve(
    y_true: Data,
    y_proba: Data,
    *,
    thresholds: Data = None,
    pos_label: Label = None,
    sample_weight: Data = None,
    horizon: float | None = None,
    cause: int | None = None,
) -> DecisionCurve:
    """Compute the decision curve, the net benefit over a range of risk thresholds.

    The net benefit of treating the rows whose risk is t or more is (TP − FP × t / (1 − t)) / n. A model is useful at
    the thresholds where this exceeds the net benefit both of treating all rows and of treating none.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or a survival target from :func:`~sklearn_evalx.survival_target` together with ``horizon``.
    thresholds : array-like of shape (n_thresholds,), optional
        The risks t, from 0 to below 1. By default, 0.01 to 0.99 in steps of 0.01.

    Returns
    -------
    DecisionCurve
        The arrays ``thresholds``, ``net_benefit``, ``treat_all`` and ``treat_none``.

    See Also
    --------
    sklearn_evalx.metrics.net_benefit : The net benefit at one risk threshold.
    sklearn_evalx.plot.DecisionDisplay : Draw decision curves.

    References
    ----------
    .. [1] Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction models.
       Medical Decision Making 26(6), 565-574.

    Examples
    --------
    >>> decision_curve([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1], thresholds=[0.2, 0.5]).net_benefit
    array([0.4375, 0.    ])
    """
    sample = read_binary(
        "probabilities", "decision_curve", y_true, y_proba, pos_label, sample_weight, horizon=horizon, cause=cause
    )
    return decision_of(sample, thresholds)
