"""Pictures of how well scores rank the rows."""

from typing import Any

import numpy as np

from ..curves import AverageRoc, CostCurve, LiftCurve, PrCurve, RocCurve, cost_curve, lift_curve, pr_curve, roc_curve
from ._base import CHANCE, CurveDisplay, line, thinned

UNIT = (-0.02, 1.02)


class RocDisplay(CurveDisplay):
    """ROC curves. A vertical average has a band, and a threshold average crosses, for the spread between folds.

    Parameters
    ----------
    curves : RocCurve, AverageRoc, or a dict of them by name
    name : str, optional
        The name of a single curve.
    """

    _make, _accepts, _legend_place = staticmethod(roc_curve), (RocCurve, AverageRoc), "lower right"

    def _headline(self, curve: Any) -> str:
        return f"AUC {curve.auc:.3f}"

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        line(ax, curve.fpr, curve.tpr, **look)
        if getattr(curve, "tpr_low", None) is None or curve.n_curves < 2:
            return
        if curve.fpr_low is None:
            at = thinned(curve.fpr, curve.tpr)
            ax.fill_between(curve.fpr[at], curve.tpr_low[at], curve.tpr_high[at], color=look["color"], alpha=0.2, lw=0)
        else:
            travelled = np.abs(np.diff(curve.fpr + curve.tpr, prepend=curve.fpr[0] + curve.tpr[0])).cumsum()
            at = np.unique(travelled.searchsorted(np.linspace(0, travelled[-1], 13)))
            ax.hlines(curve.tpr[at], curve.fpr_low[at], curve.fpr_high[at], color=look["color"], linewidth=1)
            ax.vlines(curve.fpr[at], curve.tpr_low[at], curve.tpr_high[at], color=look["color"], linewidth=1)

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.plot([0, 1], [0, 1], label="Chance", **CHANCE)
        if getattr(curve, "tpr_low", None) is not None and curve.n_curves > 1:
            mark = {"marker": "s", "alpha": 0.3} if curve.fpr_low is None else {"marker": "+"}
            ax.plot([], [], linestyle="", markersize=9, color="0.3", label="Spread between folds", **mark)
        ax.set(xlabel="False positive rate (1 − specificity)", ylabel="True positive rate (sensitivity)")
        ax.set(xlim=UNIT, ylim=UNIT)


class PrDisplay(CurveDisplay):
    """Precision against recall, drawn as the steps whose area is the average precision.

    Parameters
    ----------
    curves : PrCurve, or a dict of them by name
    name : str, optional
    """

    _make, _accepts, _legend_place = staticmethod(pr_curve), (PrCurve,), "best"

    def _headline(self, curve: Any) -> str:
        return f"AP {curve.average_precision:.3f}"

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        recall, precision = np.append(0.0, curve.recall), np.append(curve.precision[0], curve.precision)
        line(ax, recall, precision, drawstyle="steps-pre", **look)

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.axhline(curve.prevalence, label="Chance", **CHANCE)
        ax.set(xlabel="Recall (sensitivity)", ylabel="Precision (PPV)", xlim=UNIT, ylim=UNIT)


class LiftDisplay(CurveDisplay):
    """Lift against the share of rows that are called positive. Set ``gain`` for the cumulative gain instead.

    Parameters
    ----------
    curves : LiftCurve, or a dict of them by name
    name : str, optional
    gain : bool
    """

    _make, _accepts, _legend_place = staticmethod(lift_curve), (LiftCurve,), "best"

    def __init__(self, curves: Any, *, name: str | None = None, gain: bool = False) -> None:
        super().__init__(curves, name=name)
        self.gain = gain

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        height = np.append(0.0, curve.gain) if self.gain else np.append(curve.lift[0], curve.lift)
        line(ax, np.append(0.0, curve.fraction), height, **look)

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.plot([0, 1], [0 if self.gain else 1, 1], label="Chance", **CHANCE)
        ax.set(xlabel="Share of rows, highest scores first", xlim=UNIT)
        ax.set_ylabel("Share of positives found" if self.gain else "Lift (precision / prevalence)")


class CostDisplay(CurveDisplay):
    """Cost curves, under the envelope of calling every row positive or every row negative.

    Parameters
    ----------
    curves : CostCurve, or a dict of them by name
    name : str, optional
    """

    _make, _accepts = staticmethod(cost_curve), (CostCurve,)

    def _curve(self, ax: Any, curve: Any, look: dict[str, Any]) -> None:
        line(ax, curve.probability_cost, curve.expected_cost, **look)

    def _frame(self, ax: Any, curve: Any) -> None:
        ax.plot([0, 0.5, 1], [0, 0.5, 0], label="Chance", **CHANCE)
        ax.set(xlabel="Probability cost of the positive class", ylabel="Normalised expected cost", xlim=UNIT)
        ax.set_ylim(0, 0.6)
