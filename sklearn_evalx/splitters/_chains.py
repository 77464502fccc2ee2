"""Which rows are joined by chains of short distances, without a matrix of all pairs."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import coo_array, issparse
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from .._utils._typing import Array, BoolArray, FloatArray, IntArray

EARTH_RADIUS = 6371.0088  # in kilometres, on average
_CELLS = 10**7  # distances at a time


class Edges(NamedTuple):
    first: Array
    second: Array
    length: Array

    def where(self, is_kept: BoolArray | IntArray) -> "Edges":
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


def _to_other_groups(points: FloatArray, groups: IntArray, limit: float) -> Edges:
    """From each point to the nearest of another group. Any two groups differ in some bit of their codes."""
    partner, length = np.zeros(len(points), dtype=np.intp), np.full(len(points), np.inf)
    for bit, side in product(range(int(groups.max()).bit_length()), (0, 1)):
        is_own = (groups >> bit) & 1 == side
        own, others = np.flatnonzero(is_own), np.flatnonzero(~is_own)
        found, place = KDTree(points[others], balanced_tree=False).query(points[own], distance_upper_bound=limit)
        is_nearer = found < length[own]
        partner[own[is_nearer]], length[own[is_nearer]] = others[place[is_nearer]], found[is_nearer]
    return Edges(np.arange(len(points)), partner, length).where(length <= limit)


def _shortest_links(points: FloatArray, limit: float) -> Iterator[Edges]:
    """The minimum spanning tree, up to the limit. In each round, every group joins its nearest neighbour."""
    rows, groups = np.arange(len(points)), np.arange(len(points))
    while len(rows) and len((edges := _to_other_groups(points[rows], groups, limit)).length):
        order = np.argsort(edges.length)
        links = edges.where(order[np.unique(groups[edges.first[order]], return_index=True)[1]])
        yield Edges(rows[links.first], rows[links.second], links.length)
        joined = Edges(groups[links.first], groups[links.second], links.length).groups(groups.max() + 1)
        # A point that has no other group within the limit never will.
        rows, groups = rows[edges.first], np.unique(joined[groups[edges.first]], return_inverse=True)[1]


def edges_within(X: Any, metric: Any, limit: float) -> Iterator[Edges]:
    """In batches, enough of the pairs that are at most `limit` apart to make all the chains."""
    n_rows = X.shape[0]
    if metric == "precomputed" and issparse(X):
        stored = coo_array(X)
        yield Edges(stored.row, stored.col, stored.data).where(stored.data <= limit)
        return
    if metric != "precomputed" and not issparse(X):  # rounding must not part equal rows
        _, first, same = np.unique(X, axis=0, return_index=True, return_inverse=True)
        yield Edges(np.arange(n_rows), first[same.ravel()], np.zeros(n_rows))
        if metric == "haversine":
            chord = 2 * EARTH_RADIUS * math.sin(min(limit / 2 / EARTH_RADIUS, math.pi / 2))
            for a, b, length in _shortest_links(on_sphere(X[first]), chord):
                yield Edges(first[a], first[b], along_surface(length))
            return
        if metric == "euclidean" and X.shape[1] <= 3:
            yield from (Edges(first[a], first[b], length) for a, b, length in _shortest_links(X[first], limit))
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
