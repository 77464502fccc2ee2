"""Pictures of predicted probabilities."""

from typing import Any

import numpy as np

from .._typing import Data, Label
from ..curves import CalibrationCurve, DecisionCurve, calibration_curve, decision_curve
from ..curves._counts import positive_label, read_binary
from ._base import CHANCE, COLORS, CurveDisplay, Display, line, literal
from ._ranking import UNIT


class CalibrationDisplay(CurveDisplay):
    """Observed against predicted risk: the bins as points, and the smoothed curve as a line.

    Parameters
    ----------
    curves : CalibrationCurve, or a dict of them by name
    name : str, optional
    """

    _make, _accepts, _legend_place = staticmethod(calibration_curve), (CalibrationCurve,), "upper left"

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        line(ax, curve.smooth_predicted, curve.smooth_observed, **look)
        ax.plot(curve.predicted, curve.observed, "o", markersize=4, color=look["color"])

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.plot([0, 1], [0, 1], label="Perfect calibration", **CHANCE)
        ax.set(xlabel="Predicted risk", ylabel="Observed share of positives", xlim=UNIT, ylim=UNIT)


class DecisionDisplay(CurveDisplay):
    """Net benefit against the risk threshold, beside treating all and treating none.

    Parameters
    ----------
    curves : DecisionCurve, or a dict of them by name
    name : str, optional
    """

    _make, _accepts, _legend_place = staticmethod(decision_curve), (DecisionCurve,), "best"

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        line(ax, curve.thresholds, curve.net_benefit, **look)

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.plot(curve.thresholds, curve.treat_all, label="Treat all", **CHANCE)
        ax.plot(curve.thresholds, curve.treat_none, label="Treat none", color="0.45", linewidth=1)
        top = max(curve.treat_all.max(), *(other.net_benefit.max() for other in self.curves.values()), 0.01)
        ax.set(xlabel="Risk threshold", ylabel="Net benefit", ylim=(-0.2 * top, 1.1 * top))


class RiskDisplay(Display):
    """The distribution of predicted risk among the positive rows and among the others.

    Parameters
    ----------
    y_true, y_proba : array-like of shape (n,)
    pos_label : label, optional
    sample_weight : array-like of shape (n,), optional
    """

    def __init__(self, y_true: Data, y_proba: Data, *, pos_label: Label = None, sample_weight: Data = None) -> None:
        self._sample = read_binary("probabilities", "RiskDisplay", y_true, y_proba, pos_label, sample_weight)

    @classmethod
    def from_predictions(cls, y_true: Data, y_proba: Data, *, ax: Any = None, **options: Any) -> "RiskDisplay":
        """Build the Display and draw it."""
        return cls(y_true, y_proba, **options).plot(ax)

    def _draw(self, ax: Any) -> None:
        sample, positive = self._sample, positive_label(self._sample)
        others = [label for label in getattr(sample.classes, "labels", ()) if label != positive]
        names = (others[0] if len(others) == 1 else f"not {positive}", positive)
        for index, (name, rows) in enumerate(zip(names, (~sample.truth, sample.truth), strict=True)):
            counts, edges = np.histogram(sample.prediction[rows], 20, (0, 1), weights=sample.weights[rows])
            look = {"facecolor": COLORS[index] + "55", "edgecolor": COLORS[index], "hatch": "///" * index}
            ax.stairs(counts / (counts.sum() or 1), edges, fill=True, linewidth=1.2, label=literal(name), **look)
        ax.axvline(np.average(sample.truth, weights=sample.weight), label="Prevalence", **CHANCE)
        ax.set(xlabel=f"Predicted risk of {literal(positive)}", ylabel="Share of the class's rows", xlim=UNIT)
        ax.legend(loc="best", fontsize="small")
