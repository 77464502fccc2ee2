import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn import metrics as sk
from sklearn.neighbors import kneighbors_graph

from sklearn_evalx import metrics as m
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from sklearn_evalx.metrics import _proximity


@pytest.fixture
def points(rng, monkeypatch):
    monkeypatch.setattr(_proximity, "_TILE", 8)
    labels = rng.integers(4, size=70)
    return rng.normal(size=(70, 3)) + labels[:, None], labels


@pytest.mark.parametrize("most_sums", [0, 10**6])
@pytest.mark.parametrize("metric", ["euclidean", "sqeuclidean", "manhattan", "cosine", "seuclidean", "mahalanobis"])
def test_silhouette_equals_scikit_learn(points, metric, most_sums, monkeypatch):
    monkeypatch.setattr(_proximity, "_MOST_SUMS", most_sums)
    np.testing.assert_allclose(
        m.silhouette_samples(*points, metric=metric), sk.silhouette_samples(*points, metric=metric)
    )


def test_every_form_of_proximity(points):
    X, labels = points
    member = np.eye(4)[labels]
    for given, metric, matrix in [
        (X, "euclidean", cdist(X, X)),
        (csr_array(X), "euclidean", cdist(X, X)),
        (X, lambda a, b: abs(a - b).max(), cdist(X, X, "chebyshev")),
        (np.triu(cdist(X, X)), "precomputed", np.triu(cdist(X, X))),
        (X, "cosine_similarity", 1 - cdist(X, X, "cosine") - np.eye(70)),
    ]:
        np.testing.assert_allclose(m.separation(given, labels, metric=metric), member.T @ matrix @ member)
        np.testing.assert_allclose(m.cohesion(given, labels, metric=metric), np.diag(member.T @ matrix @ member))


def test_similarities_are_turned_over():
    similar = [[1, 0.8, 0.2], [0.8, 1, 0.4], [0.2, 0.4, 1]]
    np.testing.assert_allclose(
        m.silhouette_samples(similar, [0, 0, 1], metric="precomputed", similarity=True), [0.75, 0.5, 0]
    )


def test_tight_clusters_far_apart_keep_their_digits(points):
    X, labels = points
    X = X * 1e-3 + 1e6 * (labels[:, None] > 1)
    np.testing.assert_allclose(
        m.silhouette_samples(X, labels), sk.silhouette_samples(cdist(X, X), labels, metric="precomputed")
    )


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2]])
def test_undefined(labels):
    with pytest.warns(UndefinedMeasureWarning, match="cluster"):
        assert np.isnan(m.silhouette([[0], [1], [2]], labels))


@pytest.mark.parametrize(
    ("metric", "message"),
    [("precomputed", "square"), (3, "metric must be"), ("linear", "negative"), ("correlation", "not finite")],
)
def test_bad_metric(metric, message):
    with pytest.raises((ValueError, TypeError), match=message):
        m.silhouette([[1, 1], [-2, -1], [2, 5]], [0, 0, 1], metric=metric)


@pytest.mark.parametrize("measure", [m.silhouette, m.cohesion, m.separation])
def test_a_neighbour_graph_is_refused_unless_it_holds_every_pair(measure, rng):
    points, labels = rng.normal(size=(12, 2)), np.arange(12) % 2
    points[1] = points[0]  # a stored distance of 0 is no gap
    with pytest.raises(ValueError, match="lacks 96 of the 132 pairs") as raised:
        measure(kneighbors_graph(points, 3, mode="distance"), labels, metric="precomputed")
    assert "toarray" not in str(raised.value)
    whole = kneighbors_graph(points, 11, mode="distance")
    np.testing.assert_allclose(measure(whole, labels, metric="precomputed"), measure(points, labels))


def test_precomputed_distances_need_a_diagonal_of_zeros(rng):
    points, labels = rng.normal(size=(12, 2)), np.arange(12) % 2
    for wrong in (np.exp(-cdist(points, points)), cdist(points, points[::-1])):
        with pytest.raises(ValueError, match="not 0.*similarity=True"):
            m.silhouette(wrong, labels, metric="precomputed")
    rounded = cdist(points, points) + 1e-7 * np.eye(12)
    assert m.silhouette(rounded, labels, metric="precomputed") == pytest.approx(sk.silhouette_score(points, labels))
