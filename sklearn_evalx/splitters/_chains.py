"""Which rows are joined by chains of short distances, without a matrix of all pairs."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import Delaunay
from sklearn.neighbors import NearestNeighbors

from .._utils._typing import Array, BoolArray, FloatArray, IntArray

EARTH_RADIUS = 6371.0088  # in kilometres, on average
_CELLS = 10**7  # distances at a time


class Edges(NamedTuple):
    first: Array
    second: Array
    length: Array

    def where(self, is_kept: BoolArray) -> "Edges":
        return Edges(*(column[is_kept] for column in self))

    def graph(self, n_rows: int) -> Any:
        """With lengths above 0, which a sparse matrix would take for no edge."""
        return coo_array(
            (np.maximum(self.length, 1e-300), (self.first.astype(np.int32), self.second.astype(np.int32))),
            (n_rows, n_rows),
        )

    def groups(self, n_rows: int) -> IntArray:
        return connected_components(self.graph(n_rows), directed=False)[1]


def on_sphere(degrees: FloatArray) -> FloatArray:
    """Latitudes and longitudes as points in space, in kilometres."""
    if degrees.shape[1] != 2 or np.abs(degrees[:, 0]).max() > 90:
        raise ValueError(
            "metric='haversine' takes two columns in degrees: the latitude, from -90 to 90, and then the longitude."
        )
    latitude, longitude = np.radians(degrees).T
    return EARTH_RADIUS * np.column_stack(
        [np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    )


def along_surface(chords: FloatArray) -> FloatArray:
    return 2 * EARTH_RADIUS * np.arcsin(np.minimum(chords / 2 / EARTH_RADIUS, 1))


def _on_a_map(points: FloatArray) -> Edges:
    """Delaunay's edges, which hold the shortest chain between any two points of a plane or of the sphere."""
    plane = points - points.mean(axis=0)
    if points.shape[1] == 3:  # a stereographic projection keeps circles, and so those edges
        axes = np.linalg.svd(points[:1])[2]
        height = points @ axes[0]
        plane = points @ axes[1:].T / np.maximum(EARTH_RADIUS + height * np.sign(height[0]), 1e-9)[:, None]
    _, first, same = np.unique(plane, axis=0, return_index=True, return_inverse=True)
    if len(first) < 4:
        pairs = first[np.array(np.triu_indices(len(first), 1))]
    else:
        triangles = first[Delaunay(plane[first], qhull_options="QJ").simplices]
        pairs = np.unique(np.sort([triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()], axis=0), axis=1)
    a, b = np.hstack([pairs, [np.arange(len(points)), first[same.ravel()]]])
    length = np.linalg.norm(points[a] - points[b], axis=1)
    return Edges(a, b, along_surface(length) if points.shape[1] == 3 else length)


def edges_within(X: Any, metric: Any, limit: float) -> Iterator[Edges]:
    """In batches, enough of the pairs that are at most `limit` apart to make all the chains."""
    n_rows = X.shape[0]
    if metric == "precomputed" and issparse(X):
        stored = coo_array(X)
        yield Edges(stored.row, stored.col, stored.data).where(stored.data <= limit)
        return
    if metric == "haversine" or (metric == "euclidean" and X.shape[1] == 2 and not issparse(X)):
        edges = _on_a_map(on_sphere(X) if metric == "haversine" else X)
        yield edges.where(edges.length <= limit)
        return
    if metric == "correlation":  # as a cosine, it is a product of matrices
        X, metric = X - X.mean(axis=1, keepdims=True), "cosine"
    if metric == "jaccard":
        X = (X != 0).astype(np.float32)
        sizes = np.asarray(X.sum(axis=1), dtype=float).ravel()
    elif metric != "precomputed":
        index = NearestNeighbors(metric=metric).fit(X)
    for start in range(0, n_rows, step := max(_CELLS // n_rows, 1)):
        block = X[start : start + step]
        if metric == "jaccard":
            shared = block @ X.T
            shared = shared.toarray() if issparse(shared) else shared
            either = sizes[start : start + step, None] + sizes - shared
            block = (either - shared) / np.maximum(either, 1)
        if metric in ("jaccard", "precomputed"):
            first, second = np.nonzero(block <= limit)
            yield Edges(first + start, second, block[first, second])
        else:
            near = coo_array(index.radius_neighbors_graph(block, limit, mode="distance"))
            yield Edges(near.row + start, near.col, near.data)


def chained(batches: Iterable[Edges], n_rows: int) -> IntArray:
    """The group of each row."""
    groups: IntArray = np.arange(n_rows)
    for edges in batches:
        between = Edges(groups[edges.first], groups[edges.second], edges.length)
        groups = between.where(between.first != between.second).groups(n_rows)[groups]
    return np.unique(groups, return_inverse=True)[1]


def first_to_hold_most(batches: Iterable[Edges], n_rows: int) -> float:
    """The shortest distance at which one group holds over half of the rows."""
    forest, limit = Edges(*np.zeros((3, 0))), math.inf
    for edges in batches:
        edges = edges.where(edges.length < limit)
        graph = forest.graph(n_rows).tocsr().maximum(edges.graph(n_rows).tocsr())
        tree = coo_array(minimum_spanning_tree(graph))
        forest, lengths = Edges(tree.row, tree.col, tree.data), np.sort(tree.data)

        def holds_most(length: float, forest: Edges = forest) -> bool:
            return 2 * np.bincount(forest.where(forest.length <= length).groups(n_rows)).max() > n_rows

        if (place := bisect_left(lengths, True, key=holds_most)) < len(lengths):
            limit = float(lengths[place])
    return limit
