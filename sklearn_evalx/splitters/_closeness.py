"""Groups from closeness: of relatives, molecules or places."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse import issparse
from scipy.spatial.distance import squareform
from scipy.stats import wasserstein_distance
from sklearn.cluster import MiniBatchKMeans
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize
from sklearn.utils import check_array

from .._inputs import check_number, column_names, draw_seed
from .._utils._compat import safe_indexing
from .._utils._text import counted, listing, number
from .._utils._typing import Data, FloatArray, IntArray, Seed
from ..exceptions import EvalxWarning, _warn
from ._chains import along_surface, chained, edges_within, first_to_hold_most, on_sphere

_N_FOLDS, _FEWEST_GROUPS, _N_CUTS, _N_DEALS = 10, 5, 20, 2
_MOST_LEAVES, _MOST_PROBES = 3000, 2000  # these bound the time and the memory
_WORST_MATCH = 1.5  # the ratio of the mean distances


class MatchedGroups(np.ndarray):
    """Group codes, with a `note` on how well their distances match under `n_folds` folds."""

    note, n_folds = "", _N_FOLDS

    def __repr__(self) -> str:
        return f"{np.asarray(self)!r}\n{self.note}".rstrip()


def _within(X: Any, within: float, metric: Any) -> IntArray:
    limit, n_rows = check_number(within, "within", 0, ends="[)") * (1 + 1e-9) + 1e-12, X.shape[0]
    groups = chained(edges_within(X, metric, limit), n_rows)
    if 2 * (largest := np.bincount(groups).max()) <= n_rows:
        return groups
    remedy = "Over half of the rows are the same, so no distance works."
    if (critical := first_to_hold_most(edges_within(X, metric, limit), n_rows)) > 1e-9:
        step = 10.0 ** (math.floor(math.log10(critical)) - 3)
        remedy = (
            f"The largest distance that works is within={(math.ceil(critical / step * (1 - 1e-8)) - 1) * step:.4g}."
        )
    raise ValueError(f"At within={within:g}, chains join {largest:,} of the {n_rows:,} rows into one group. {remedy}")


def _as_points(X: FloatArray, metric: Any) -> FloatArray:
    """Points whose Euclidean distances are in the order of the metric's, where there are such."""
    if metric == "haversine":
        return on_sphere(X)
    if metric in ("cosine", "correlation"):
        return normalize(X - X.mean(axis=1, keepdims=True) * (metric == "correlation"))
    return X


def _cuts(points: FloatArray, metric: Any, rng: np.random.Generator) -> Iterator[IntArray]:
    """Each row alone, and then ever fewer groups, from Ward's tree. Many rows are first merged by k-means."""
    yield np.arange(len(points))
    leaves, leaf_of = points, np.arange(len(points))
    if len(points) > _MOST_LEAVES:
        merged = MiniBatchKMeans(
            _MOST_LEAVES, init="random", n_init=1, batch_size=8192, max_iter=5, random_state=int(rng.integers(2**31))
        ).fit(points)
        leaves, leaf_of = merged.cluster_centers_, merged.labels_
    if metric == "euclidean":
        tree = linkage(leaves, "ward")
    else:
        tree = linkage(squareform(pairwise_distances(leaves, metric=metric), checks=False), "average")
    for n_groups in np.unique(np.geomspace(_FEWEST_GROUPS, len(leaves) * 0.8, _N_CUTS).astype(int))[::-1]:
        groups = np.unique(fcluster(tree, n_groups, "maxclust")[leaf_of], return_inverse=True)[1]
        if groups.max() + 1 >= _FEWEST_GROUPS:
            yield groups


def _like(X: FloatArray, like: FloatArray, metric: Any, rng: np.random.Generator) -> MatchedGroups:
    if like.shape[1] != X.shape[1] or len(X) < 2 * _FEWEST_GROUPS:
        raise ValueError(
            f"like needs the {X.shape[1]:,} columns of X, and X at least {2 * _FEWEST_GROUPS} rows. They have the "
            f"shapes {like.shape} and {X.shape}."
        )
    points, new = _as_points(X, metric), _as_points(like, metric)
    in_space = "euclidean" if metric in ("haversine", "cosine", "correlation") else metric

    def nearest(rows: FloatArray, among: FloatArray, most: int) -> FloatArray:
        found = (
            NearestNeighbors(n_neighbors=1, metric=in_space)
            .fit(among)
            .kneighbors(rng.permutation(rows)[:most])[0][:, 0]
        )
        return along_surface(found) if metric == "haversine" else found**2 / 2 if in_space != metric else found

    def when_held_out(groups: IntArray) -> FloatArray:
        deals = [
            rng.permutation(groups.max() + 1)[groups] % _N_FOLDS for _ in range(_N_DEALS if len(X) < 20_000 else 1)
        ]
        most = _MOST_PROBES // _N_FOLDS
        return np.concatenate(
            [nearest(points[deal == i], points[deal != i], most) for deal in deals for i in np.unique(deal)]
        )

    in_use = nearest(new, points, _MOST_PROBES)
    tried = [(groups, when_held_out(groups)) for groups in _cuts(points, in_space, rng)]
    groups, in_test = min(tried, key=lambda pair: wasserstein_distance(pair[1], in_use))
    result = groups.view(MatchedGroups)
    result.note = (
        f"With {counted(int(groups.max()) + 1, 'group')} in up to ten folds, a tested row lies "
        f"{number(in_test.mean())} from the nearest training row on average, and a row in use {number(in_use.mean())} "
        "from the data."
    )
    if max(in_test.mean(), in_use.mean()) > _WORST_MATCH * min(in_test.mean(), in_use.mean()):
        verdict = "too good" if in_use.mean() > in_test.mean() else "too poor"
        result.note = f"No groups match the rows in like, so the scores may be {verdict}. {result.note}"
        _warn(result.note, EvalxWarning)
    return result


def _latitude_first(places: Data, names: list[Any]) -> Data:
    """The places with their columns swapped, if the second of the `names` is that of the latitude."""
    is_swapped = len(names) == 2 and "lat" in str(names[1]).lower() and "lat" not in str(names[0]).lower()
    return safe_indexing(places, [1, 0], axis=1) if is_swapped and places is not None else places


def make_groups(
    X: Data, *, within: float | None = None, like: Data = None, metric: Any = "euclidean", random_state: Seed = None
) -> IntArray:
    """Turn closeness into groups, for ``groups=`` here or in scikit-learn.

    Give ``within`` where closeness is a relationship that the model must not use, as between siblings. Give ``like``
    for a map: it takes the groups under which tested rows lie as far from their training rows as the rows in use lie
    from the data. That is the idea of nearest-neighbour distance matching (Linnenbrink et al., 2024). Our version cuts
    Ward's tree, and is for ten folds, which :func:`evaluate` then takes by default.

    Up to three coordinates take seconds for 100,000 rows. Under ``within``, the time for more columns grows with the
    square of the rows. Under ``like``, a cut has at most 3,000 groups, unless each row is alone.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n, n_columns) or (n, n)
        Coordinates, fingerprints or markers; or distances, of which a sparse matrix need hold only the short ones.
    within : float, optional
        Rows that are at most this far apart share a group, also through chains. It is refused if one group would hold
        most of the rows.
    like : array-like of shape (m, n_columns), optional
        The rows on which the model will be used, such as the cells of the map.
    metric : str or callable, default='euclidean'
        One of scikit-learn's, such as ``'jaccard'`` or ``'correlation'``; or ``'precomputed'``. ``'haversine'`` takes
        latitude and longitude in degrees, in that order unless their names say otherwise, and measures in kilometres.
    random_state : int, optional
        Seeds the trial folds of ``like``.

    Returns
    -------
    ndarray of shape (n,)
        Each row's group, as a code from 0. With ``like``, its ``note`` and its ``repr`` say how well the distances
        match, and there is a warning if no groups do.

    See Also
    --------
    evaluate : Keeps groups whole, and counts each as one unit.

    Examples
    --------
    >>> make_groups([[0, 0], [0, 1], [5, 5], [5, 6], [9, 0]], within=1).tolist()
    [0, 0, 1, 1, 2]
    """
    if (within is None) == (like is None):
        raise ValueError("Pass either within=, a distance, or like=, the rows on which the model will be used.")
    if metric in ("seuclidean", "mahalanobis"):
        raise ValueError(f"metric={metric!r} needs parameters. Standardize or whiten X, and use 'euclidean'.")
    if metric == "haversine":
        like = like if like is None or column_names(like) else np.asarray(like)
        X, like = (_latitude_first(each, column_names(each) or column_names(X)) for each in (X, like))
    if like is not None and column_names(like) and column_names(X):
        if missing := [name for name in column_names(X) if name not in column_names(like)]:
            raise ValueError(f"like lacks the columns {listing(missing)} of X. Give both the same.")
        like = np.column_stack([np.asarray(like[name]) for name in column_names(X)])
    X = check_array(
        X if issparse(X) or np.ndim(X) > 1 else np.reshape(X, (-1, 1)), accept_sparse="csr", dtype=float, input_name="X"
    )
    if metric == "precomputed" and (like is not None or X.shape[0] != X.shape[1]):
        raise ValueError(
            "metric='precomputed' takes a square matrix of distances, and within=. For like=, pass the rows themselves."
        )
    if issparse(X) and (like is not None or metric in ("correlation", "haversine")):
        X = X.toarray()
    if within is not None:
        return _within(X, within, metric)
    like = check_array(
        like.toarray() if issparse(like) else np.reshape(like, (len(like), -1)), dtype=float, input_name="like"
    )
    return _like(X, like, metric, np.random.default_rng(draw_seed(random_state)))
