"""The quality of a clustering, without ground truth."""

import numpy as np

from .._inputs import check_flag
from .._measures._measure import measure
from .._measures._parameters import documented
from .._typing import Data, FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ._proximity import SIMILARITIES, Metric, Proximities

_MAX_CLUSTERS = 10_000


@measure(None, "clusters", range=(-np.inf, np.inf), better=None)
def cohesion(X: Data, labels: Data, *, metric: Metric = "euclidean") -> FloatArray:
    """Each cluster's cohesion: Σ proximity(x, y) over its ordered pairs of different points.

    The result has one value per cluster, in the labels' sorted order. Its range is that of the proximity times the
    number of pairs: lower is tighter for a distance, higher for a similarity. It is never undefined.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point.

    Examples
    --------
    >>> cohesion([[0], [2], [10]], [0, 0, 1])
    array([4., 0.])
    """
    points = Proximities(X, labels, metric)
    own = [totals[np.arange(len(totals)), points.codes[rows]] for rows, totals in points.sums()]
    return np.bincount(points.codes, np.concatenate(own)).astype(float)


@measure(None, "clusters", range=(-np.inf, np.inf), better=None)
def separation(X: Data, labels: Data, *, metric: Metric = "euclidean") -> FloatArray:
    """The separation of each pair of clusters: Σ proximity(x, y) for x in one and y in the other.

    The result is a k×k matrix in the labels' sorted order, with the :func:`cohesion` on its diagonal. Its range is
    that of the proximity times the number of pairs. It is never undefined.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point.

    Examples
    --------
    >>> separation([[0], [2], [10]], [0, 0, 1])
    array([[ 4., 18.],
           [18.,  0.]])
    """
    points = Proximities(X, labels, metric)
    k = len(points.sizes)
    if k > _MAX_CLUSTERS:
        raise ValueError(
            f"labels holds {k:,} clusters, and the limit is {_MAX_CLUSTERS:,}. Is it an ID column? Pass the clusters."
        )
    result = np.zeros((k, k))
    for rows, totals in points.sums():
        np.add.at(result, points.codes[rows], totals)
    return result


@documented
def silhouette_samples(X: Data, labels: Data, *, metric: Metric = "euclidean", similarity: bool = False) -> FloatArray:
    """Each point's silhouette: (b − a) / max(a, b).

    a is its mean distance to the rest of its cluster, and b that to the nearest other cluster. It ranges from −1 to 1,
    is 0 for a point alone in its cluster, and is undefined with one cluster or with as many as points.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point. A label for noise, such as −1, counts as one more cluster.
    similarity : bool
        Whether a function or a precomputed matrix gives similarities, of 0 or more. The formula is then
        (a − b) / max(a, b), with b from the most similar other cluster.

    Examples
    --------
    >>> silhouette_samples([[0], [2], [10]], [0, 0, 1])
    array([0.8 , 0.75, 0.  ])
    """
    check_flag(similarity, "similarity")
    points = Proximities(X, labels, metric, distances=not similarity)
    result = np.full(points.n, np.nan)
    if not 1 < len(points.sizes) < points.n:
        cause = "there is only one cluster" if len(points.sizes) == 1 else "every point is its own cluster"
        _warn(f"silhouette is undefined: {cause}. The result is NaN.", UndefinedMeasureWarning)
        return result
    sign = -1 if similarity or metric in SIMILARITIES else 1
    for rows, totals in points.sums():
        own = np.arange(len(totals)), points.codes[rows]
        others = points.sizes[own[1]] - 1
        within, means = totals[own] / np.maximum(others, 1), sign * totals / points.sizes
        means[own] = np.inf
        nearest = sign * means.min(axis=1)
        if min(within.min(), nearest.min()) < 0:
            raise ValueError(
                "silhouette needs proximities of 0 or more, and metric gave negative ones. Use a distance."
            )
        larger = np.maximum(within, nearest)
        result[points.order[rows]] = np.where(others > 0, sign * (nearest - within) / np.where(larger, larger, 1), 0)
    return result


@measure(None, "clusters", range=(-1.0, 1.0))
def silhouette(X: Data, labels: Data, *, metric: Metric = "euclidean", similarity: bool = False) -> float:
    """The mean over the points of (b − a) / max(a, b); see :func:`silhouette_samples`.

    It ranges from −1 to 1, and is undefined with one cluster or with as many as points.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point. A label for noise, such as −1, counts as one more cluster.
    similarity : bool
        Whether a function or a precomputed matrix gives similarities.

    Examples
    --------
    >>> silhouette([[0], [2], [10]], [0, 0, 1])
    0.516...
    """
    return float(silhouette_samples(X, labels, metric=metric, similarity=similarity).mean())
