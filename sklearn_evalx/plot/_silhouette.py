"""The silhouette plot."""

from typing import Any

import numpy as np

from .._inputs import check_aligned, encode, read_numbers
from .._typing import Data
from ..metrics import silhouette_samples
from ._base import CHANCE, COLORS, Display, literal, thinned


class SilhouetteDisplay(Display):
    """Each cluster's silhouettes, sorted, with their overall mean.

    Parameters
    ----------
    values : array-like of shape (n,)
        From :func:`~sklearn_evalx.metrics.silhouette_samples`.
    labels : array-like of shape (n,)
        The cluster of each point.
    """

    def __init__(self, values: Data, labels: Data) -> None:
        check_aligned({"values": values, "labels": labels})
        self._values, self._clusters = read_numbers(values, "values"), encode(labels, "labels")

    @classmethod
    def from_predictions(cls, X: Data, labels: Data, *, ax: Any = None, **options: Any) -> "SilhouetteDisplay":
        """Compute and draw. ``options`` go to :func:`~sklearn_evalx.metrics.silhouette_samples`."""
        return cls(silhouette_samples(X, labels, **options), labels).plot(ax)

    def _draw(self, ax: Any) -> None:
        top, middles = 0.0, []
        for index in range(len(self._clusters.labels)):
            values = np.sort(self._values[self._clusters.codes == index])[::-1]
            values, places = np.append(values, values[-1]), top + np.arange(len(values) + 1)
            shown = thinned(values, places)
            ax.fill_betweenx(places[shown], 0, values[shown], step="post", color=COLORS[index % len(COLORS)], lw=0)
            middles.append(places.mean())
            top = places[-1] + 0.02 * len(self._values)
        ax.axvline(0, label="No structure", **CHANCE)
        ax.axvline(self._values.mean(), color="black", linestyle="--", label=f"Mean {self._values.mean():.3f}")
        ax.set_yticks(middles, [literal(label) for label in self._clusters.labels])
        ax.set(
            xlabel="Silhouette", ylabel="Cluster", xlim=(min(self._values.min(), 0) - 0.05, 1), ylim=(top, -0.02 * top)
        )
        ax.legend(loc="lower right", fontsize="small")
