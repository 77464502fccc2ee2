"""Leaky analyses beside their honest forms, for the audit's benchmark. Plain NumPy keeps the many reruns quick."""

from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

import sklearn_evalx as ex


def cross_validated(predict, X, y, measure, n_folds=5):
    splits = ex.RepeatedStratifiedCV(n_folds, 1, random_state=0).split(X, y)
    return np.mean(
        [getattr(ex.metrics, measure)(y[test], predict(X[train], y[train], X[test])) for train, test in splits]
    )


def neighbours(X, y, X_new, k=3):
    return y[cdist(X_new, X).argsort(axis=1)[:, :k]].mean(axis=1)


def selection(rng, measure):
    X = rng.normal(size=(60, 500))
    y = rng.normal(size=60) if measure == "rmse" else np.arange(60) % 2

    def best(X, y):
        return np.argsort(-abs((y - y.mean()) @ X))[:20]

    def predict(X, y, X_new):
        return neighbours(X, y, X_new).round() if measure == "accuracy" else neighbours(X, y, X_new)

    def inside(X, y, X_new):
        return predict(X[:, best(X, y)], y, X_new[:, best(X, y)])

    def leaky(X, y):
        return cross_validated(predict, X[:, best(X, y)], y, measure)

    return X, y, measure, leaky, partial(cross_validated, inside, measure=measure)


def oversampling(rng, measure):
    def balanced(X, y):
        rows = np.append(np.flatnonzero(y == 0), np.resize(np.flatnonzero(y), (y == 0).sum()))
        return X[rows], y[rows]

    def predict(X, y, X_new):
        return neighbours(X, y, X_new).round() if measure == "f1" else neighbours(X, y, X_new)

    def leaky(X, y):
        return cross_validated(predict, *balanced(X, y), measure)

    def inside(X, y, X_new):
        return predict(*balanced(X, y), X_new)

    return (
        rng.normal(size=(100, 5)),
        (np.arange(100) < 20) + 0,
        measure,
        leaky,
        partial(cross_validated, inside, measure=measure),
    )


def target_encoding(rng):
    def encode(codes, y, new_codes):
        return ((np.bincount(codes, y, 40) + y.mean()) / (np.bincount(codes, minlength=40) + 1))[new_codes]

    def leaky(codes, y):
        return cross_validated(lambda _, __, encoded: encoded, encode(codes, y, codes), y, "roc_auc")

    return (
        rng.integers(40, size=200),
        np.arange(200) % 2,
        "roc_auc",
        leaky,
        partial(cross_validated, encode, measure="roc_auc"),
    )


def best_of_a_search(rng):
    """The search is over 50 fixed models, each of which scores the rows by one column."""

    def chosen(X, y):
        return ((y - y.mean()) @ X.argsort(axis=0).argsort(axis=0)).argmax()

    def leaky(X, y):
        return cross_validated(lambda _, __, new: new, X[:, chosen(X, y)], y, "roc_auc")

    nested = partial(cross_validated, lambda X, y, X_new: X_new[:, chosen(X, y)], measure="roc_auc")
    return rng.normal(size=(100, 50)), np.arange(100) % 2, "roc_auc", leaky, nested


ALL = {
    **{f"selection ({m})": partial(selection, measure=m) for m in ("accuracy", "average_precision", "rmse")},
    **{f"oversampling ({m})": partial(oversampling, measure=m) for m in ("roc_auc", "f1")},
    "target encoding (roc_auc)": target_encoding,
    "best of 50 models (roc_auc)": best_of_a_search,
}
