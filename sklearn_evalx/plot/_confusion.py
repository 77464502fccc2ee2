"""The picture of a confusion matrix."""

from textwrap import fill
from typing import Any

import numpy as np

from .._typing import Data
from ..metrics import ConfusionMatrix, confusion_matrix
from ._base import Display, literal

_MOST_ANNOTATED, _MOST_TICKS = 15, 30


class ConfusionMatrixDisplay(Display):
    """A confusion matrix. The colour is the share of the true class, so that a rare class is as visible as any.

    Parameters
    ----------
    matrix : ConfusionMatrix
    """

    def __init__(self, matrix: ConfusionMatrix) -> None:
        if not isinstance(matrix, ConfusionMatrix):
            raise TypeError("matrix must be a ConfusionMatrix. To start from labels, call from_predictions.")
        self.matrix = matrix

    @classmethod
    def from_predictions(
        cls, y_true: Data, y_pred: Data, *, ax: Any = None, **options: Any
    ) -> "ConfusionMatrixDisplay":
        """Count and draw. ``options`` go to :func:`~sklearn_evalx.metrics.confusion_matrix`."""
        return cls(confusion_matrix(y_true, y_pred, **options)).plot(ax)

    def _draw(self, ax: Any) -> None:
        counts, k = self.matrix.counts, len(self.matrix)
        totals = counts.sum(axis=1, keepdims=True)
        shares = counts / np.where(totals > 0, totals, 1)
        image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
        ax.figure.colorbar(image, ax=ax, label="Share of the true class")
        for cell in np.ndindex(counts.shape if k <= _MOST_ANNOTATED else (0, 0)):
            text, color = f"{counts[cell]:,.1f}".removesuffix(".0"), "white" if shares[cell] > 0.55 else "black"
            ax.text(*cell[::-1], text, ha="center", va="center", color=color, fontsize=11 if k < 7 else 7)
        ticks = range(0, k, -(-k // _MOST_TICKS))
        names = [literal(fill(str(self.matrix.labels[tick]), 14, max_lines=3, placeholder="…")) for tick in ticks]
        crowded = sum(map(len, names)) > 36
        ax.set_xticks(ticks, names, rotation=45 * crowded, ha="right" if crowded else "center")
        ax.set_yticks(ticks, names)
        ax.set(xlabel="Predicted class", ylabel="True class")
