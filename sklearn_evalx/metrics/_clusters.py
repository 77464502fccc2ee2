"""The quality of a clustering, without ground truth."""

import numpy as np

from .._inputs import check_flag
from .._measures._definition import register_measure
from .._measures._docstrings import documented
from .._utils._typing import Data, FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ._proximity import SIMILARITIES, Metric, Proximities

_MAX_CLUSTERS = 10_000


@register_measure(None, "clusters", range=(-np.inf, np.inf), better=None)
def cohesion(X: Data, labels: Data, *, metric: Metric = "euclidean") -> FloatArray:
    """Compute the cohesion of each cluster.

    A cluster's cohesion is Σ proximity(x, y) over its ordered pairs of different points, so each pair counts twice. Its
    range is that of the proximity times the number of pairs. A tighter cluster has a lower value for a distance, and a
    higher one for a similarity. It is never undefined.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point.

    Returns
    -------
    ndarray of shape (n_clusters,)
        The cohesion of each cluster, in the sorted order of the labels.

    See Also
    --------
    separation : The total proximity between each pair of clusters.
    silhouette : The mean silhouette coefficient of all points.

    Examples
    --------
    >>> cohesion([[0], [2], [10]], [0, 0, 1])
    array([4., 0.])
    """
    points = Proximities(X, labels, metric)
    within = [totals[np.arange(len(totals)), points.codes[rows]] for rows, totals in points.sums()]
    return np.bincount(points.codes, np.concatenate(within)).astype(float)


@register_measure(None, "clusters", range=(-np.inf, np.inf), better=None)
def separation(X: Data, labels: Data, *, metric: Metric = "euclidean") -> FloatArray:
    """Compute the separation of each pair of clusters.

    The separation of two clusters is Σ proximity(x, y) for x in one and y in the other. Its range is that of the
    proximity times the number of pairs. It is never undefined.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point.

    Returns
    -------
    ndarray of shape (n_clusters, n_clusters)
        The separations, in the sorted order of the labels. The diagonal holds each cluster's :func:`cohesion`.

    See Also
    --------
    cohesion : The total proximity within each cluster.
    silhouette : The mean silhouette coefficient of all points.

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
    """Compute the silhouette coefficient of each point.

    The coefficient is (b − a) / max(a, b), where a is the point's mean distance to the rest of its cluster, and b is
    its mean distance to the nearest other cluster. It ranges from −1 to 1, and is 0 for a point that is alone in its
    cluster. It is undefined with one cluster, or with as many clusters as points.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point. A label for noise, such as −1, counts as one more cluster.
    similarity : bool, default=False
        Whether a callable ``metric`` or a precomputed matrix gives similarities, which must be 0 or more. The formula
        is then (a − b) / max(a, b), with b taken from the most similar other cluster.

    Returns
    -------
    ndarray of shape (n,)
        The coefficient of each point, in the order of ``X``.

    See Also
    --------
    silhouette : The mean silhouette coefficient of all points.
    sklearn_evalx.plot.SilhouetteDisplay : Draw the silhouette coefficients by cluster.

    References
    ----------
    .. [1] Rousseeuw PJ (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
       Journal of Computational and Applied Mathematics 20, 53-65.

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
        clusters = points.codes[rows]
        same_cluster = np.arange(len(totals)), clusters
        others = points.sizes[clusters] - 1
        within = totals[same_cluster] / np.maximum(others, 1)
        means = sign * totals / points.sizes
        means[same_cluster] = np.inf
        nearest = sign * means.min(axis=1)
        if min(within.min(), nearest.min()) < 0:
            raise ValueError(
                "silhouette needs proximities of 0 or more, and metric gave negative ones. Use a distance."
            )
        larger = np.maximum(within, nearest)
        result[points.order[rows]] = np.where(others > 0, sign * (nearest - within) / np.where(larger, larger, 1), 0)
    return result


@register_measure(None, "clusters", range=(-1.0, 1.0))
def silhouette(X: Data, labels: Data, *, metric: Metric = "euclidean", similarity: bool = False) -> float:
    """Compute the mean silhouette coefficient of a clustering.

    A point's coefficient is (b − a) / max(a, b), where a is its mean distance to the rest of its cluster, and b is its
    mean distance to the nearest other cluster. The mean ranges from −1 to 1 (best). It is undefined with one cluster,
    or with as many clusters as points.

    Parameters
    ----------
    labels : array-like of shape (n,)
        The cluster of each point. A label for noise, such as −1, counts as one more cluster.
    similarity : bool, default=False
        Whether a callable ``metric`` or a precomputed matrix gives similarities, which must be 0 or more. The formula
        is then (a − b) / max(a, b), with b taken from the most similar other cluster.

    Returns
    -------
    float
        The mean of the points' coefficients.

    See Also
    --------
    silhouette_samples : The silhouette coefficient of each point.
    adjusted_rand_index : The agreement of a clustering with known classes.

    References
    ----------
    .. [1] Rousseeuw PJ (1987). Silhouettes: a graphical aid to the interpretation and validation of cluster analysis.
       Journal of Computational and Applied Mathematics 20, 53-65.

    Examples
    --------
    >>> silhouette([[0], [2], [10]], [0, 0, 1])
    0.516...
    """
    return float(silhouette_samples(X, labels, metric=metric, similarity=similarity).mean())
