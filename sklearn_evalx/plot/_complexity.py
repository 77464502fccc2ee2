"""Training and test error against a parameter."""

from numbers import Real
from typing import Any

import numpy as np

from ._base import CHANCE, Display, literal, style


class ComplexityDisplay(Display):
    """A complexity curve with its optimum, its one-standard-error choice, and the sides that under- and overfit.

    Parameters
    ----------
    curve : ComplexityCurve
        From :func:`~sklearn_evalx.complexity_curve`.
    """

    def __init__(self, curve: Any) -> None:
        self.curve = curve

    def _draw(self, ax: Any) -> None:
        curve, values = self.curve, list(self.curve.param_range)
        numeric = all(isinstance(value, Real) and np.isfinite(float(value)) for value in values)
        x = np.array(values, dtype=float) if numeric else np.arange(len(values))
        if not numeric:
            ax.set_xticks(x, [literal(value) for value in values])
        elif x.min() > 0 and x.max() / x.min() >= 50:
            ax.set_xscale("log")
        order = np.argsort(x)
        ax.plot(x[order], curve.train[order], marker="s", markersize=4, label="Training rows", **style(1))
        ax.plot(x[order], curve.test[order], marker="o", markersize=4, label="Test rows (± 1 s.e.)", **style(0))
        band = curve.test[order] + np.outer([-1, 1], curve.standard_error[order])
        ax.fill_between(x[order], *band, color=style(0)["color"], alpha=0.2, lw=0)
        best, simpler = x[curve._best_index], x[curve._simpler_index]
        ax.axvline(best, color="black", linewidth=1, label=f"Best: {literal(_brief(curve.best))}")
        ax.axvline(simpler, label=f"One s.e.: {literal(_brief(curve.one_standard_error))}", **CHANCE)
        sides = ("underfits", "overfits") if curve._rises == (x[-1] > x[0]) else ("overfits", "underfits")
        if best > x.min():
            ax.set_title(f"← {sides[0]}", loc="left", fontsize="medium")
        if best < x.max():
            ax.set_title(f"{sides[1]} →", loc="right", fontsize="medium")
        ax.set(xlabel=literal(curve.param_name), ylabel=literal(curve.measure))
        ax.legend(loc="best", fontsize="small")


def _brief(value: Any) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
