"""The jobs of the speed benchmark. Each makes its data, and returns our call and the peers'."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import MLstatkit
import mlxtend.evaluate
import numpy as np
import rapidstats
import scipy.stats
import scors
from sklearn import metrics as sk
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, make_blobs, make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex


@dataclass
class Peer:
    name: str
    call: Callable
    target: float  # its time over ours
    tolerance: float | None = 1e-9  # None if it does other work, as a bare sort does


def scored_rows(n):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=n)
    return y, y + rng.normal(size=n), y + rng.normal(size=n)


def auc(n):
    y, score, _ = scored_rows(n)
    peers = [Peer("scikit-learn", lambda: sk.roc_auc_score(y, score), 20 if n < 1000 else 10)]
    if n > 1000:
        positive = y.astype(bool)  # the Rust peers take booleans; the conversion is not charged to them
        peers += [
            Peer("rapidstats", lambda: rapidstats.metrics.roc_auc(positive, score), 2.5),
            Peer("scors", lambda: scors.roc_auc(positive, score), 2.5),
            Peer("np.sort", lambda: np.sort(score), 1 / 3, None),
        ]
    return lambda: ex.metrics.roc_auc(y, score), peers


def average_precision(n):
    y, score, _ = scored_rows(n)
    positive = y.astype(bool)
    return lambda: ex.metrics.average_precision(y, score), [
        Peer("scikit-learn", lambda: sk.average_precision_score(y, score), 6),
        Peer("scors", lambda: scors.average_precision(positive, score), 1.5),
    ]


def confusion_matrix(n):
    y, score, _ = scored_rows(n)
    predicted = (score > 0.5).astype(int)

    def theirs():
        counts = rapidstats.metrics.confusion_matrix(y, predicted)
        return [[counts.tn, counts.fp], [counts.fn, counts.tp]]

    peers = [Peer("scikit-learn", lambda: sk.confusion_matrix(y, predicted), 15), Peer("rapidstats", theirs, 1)]
    return lambda: ex.metrics.confusion_matrix(y, predicted).counts, peers


def macro_f1(n, n_classes, text):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=n)
    predicted = np.where(rng.random(n) < 0.7, y, rng.permutation(y))
    if text:
        y, predicted = np.array([f"class {i}" for i in range(n_classes)])[[y, predicted]]
    theirs = Peer("scikit-learn", lambda: sk.f1_score(y, predicted, average="macro"), 1)
    return lambda: ex.metrics.f1(y, predicted, average="macro"), [theirs]


def bootstrap(n, method="percentile"):
    y, score, _ = scored_rows(n)
    positive = y.astype(bool)

    def ours():
        result = ex.stats.confidence_interval("roc_auc", y, score, method=method, random_state=0)
        return result.low, result.high

    def with_scipy():
        options = {"paired": True, "vectorized": False, "n_resamples": 2000, "method": method, "batch": 100}
        return scipy.stats.bootstrap((y, score), sk.roc_auc_score, **options).confidence_interval

    def with_rapidstats():
        return rapidstats.Bootstrap(iterations=2000, method=method).roc_auc(positive, score)[::2]

    return ours, [Peer("SciPy", with_scipy, 50, 0.002), Peer("rapidstats", with_rapidstats, 5, 0.002)]


def delong(n):
    y, a, b = scored_rows(n)
    theirs = Peer("MLstatkit", lambda: MLstatkit.Delong_test(y, a, b)[1], 15, 1e-6)
    return lambda: ex.stats.delong_test(y, a, b).pvalue, [theirs]


def evaluate(n):
    X, y = load_breast_cancer(return_X_y=True)
    if n != len(y):
        X, y = make_classification(n, X.shape[1], random_state=0)
    scoring = {
        "accuracy": "accuracy",
        "balanced_accuracy": "balanced_accuracy",
        "sensitivity": "recall",
        "specificity": sk.make_scorer(sk.recall_score, pos_label=0),
        "ppv": "precision",
        "f1": "f1",
        "jaccard": "jaccard",
        "mcc": "matthews_corrcoef",
        "roc_auc": "roc_auc",
        "average_precision": "average_precision",
        "neg_brier": "neg_brier_score",
        "neg_log_loss": "neg_log_loss",
    }
    model, cv = GaussianNB(), ex.RepeatedStratifiedCV(10, 10, random_state=0)

    def with_cross_validate():
        scores = cross_validate(model, X, y, cv=cv, scoring=scoring)
        return [scores[f"test_{name}"].mean() for name in scoring]

    def bare():
        for train, test in cv.split(X, y):
            fitted = clone(model).fit(X[train], y[train])
            fitted.predict(X[test]), fitted.predict_proba(X[test])

    peers = [Peer("cross_validate", with_cross_validate, 7, 1e-6), Peer("fit, predict", bare, 1 / 1.5, None)]
    return lambda: ex.evaluate(model, X, y, cv=cv, scoring=list(scoring)).summary()["estimate"], peers


def point632_plus(n):
    X, y = make_classification(n, random_state=0)

    def ours():
        return ex.bootstrap_validate(GaussianNB(), X, y, scoring="accuracy", cv=20, random_state=0).point632_plus

    def theirs():
        return mlxtend.evaluate.bootstrap_point632_score(GaussianNB(), X, y, 20, ".632+", random_seed=0).mean()

    return ours, [Peer("mlxtend", theirs, 200, 0.01)]


def silhouette(n):
    X, labels = make_blobs(n, 16, centers=5, random_state=0)
    theirs = Peer("scikit-learn", lambda: sk.silhouette_score(X, labels), 3)
    return lambda: ex.metrics.silhouette(X, labels), [theirs]


def separation(n):
    X, labels = make_blobs(n, 16, centers=5, random_state=0)
    return lambda: ex.metrics.separation(X, labels), []


def two_jobs():
    X, y = make_classification(1500, random_state=0)

    def run(n_jobs):
        result = ex.evaluate(RandomForestClassifier(), X, y, cv=10, n_jobs=n_jobs, random_state=0, progress=False)
        return result.scores("roc_auc")

    return partial(run, 2), [Peer("n_jobs=1", partial(run, 1), 1.7)]


JOBS = {
    "AUC, 200": partial(auc, 200),
    "AUC, 10⁶": partial(auc, 10**6),
    "AUC, 10⁷": partial(auc, 10**7),
    "average precision, 10⁶": partial(average_precision, 10**6),
    "confusion matrix, 10⁶": partial(confusion_matrix, 10**6),
    "F1 of text labels, 10⁶": partial(macro_f1, 10**6, 10, True),
    "F1 of 5,000 classes, 10⁵": partial(macro_f1, 10**5, 5000, False),
    "AUC bootstrap, 10⁴ × 2,000": partial(bootstrap, 10**4),
    "DeLong test, 10⁶": partial(delong, 10**6),
    "evaluate, 10×10, 12 measures": partial(evaluate, 569),
    ".632+, 2,000 × 20": partial(point632_plus, 2000),
    "silhouette, 20,000 × 16": partial(silhouette, 20_000),
    "n_jobs=2, 10 forests": two_jobs,
}
GROWTH = {
    "AUC": (auc, 10**6),
    "average precision": (average_precision, 10**6),
    "confusion matrix": (confusion_matrix, 10**6),
    "AUC bootstrap": (bootstrap, 10**4),
    "AUC bootstrap, BCa": (partial(bootstrap, method="bca"), 10**5),
    "DeLong test": (delong, 10**6),
    "evaluate": (evaluate, 569),
    ".632+": (point632_plus, 2000),
    "silhouette": (silhouette, 10_000),
    "separation": (separation, 5000),
}
