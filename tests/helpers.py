"""Data and estimators that several tests share. Worker processes import them from here."""

import os
import time
import uuid
import warnings
from pathlib import Path

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import GaussianNB

from sklearn_evalx import metrics, survival_target  # noqa: F401 (importing metrics registers the measures)
from sklearn_evalx._measures._definition import MEASURES

ROOT = Path(__file__).parent.parent
COMPARING = [m for m in MEASURES.values() if m.formula is not None]


def ignoring(*categories):
    import pytest

    return pytest.mark.filterwarnings(*(f"ignore::sklearn_evalx.exceptions.{name}" for name in categories))


def two_classes(n=80, columns=4, shift=1.0, prevalence=0.5, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) < prevalence * n).astype(int)
    return rng.normal(size=(n, columns)) + shift * y[:, None], y


def patients(n_groups=30, size=4, shift=1.0, seed=0):
    """Rows of one patient are alike, and share a label."""
    X, y = two_classes(n_groups, shift=shift, seed=seed)
    groups = np.arange(n_groups).repeat(size)
    return X[groups] + np.random.default_rng(seed).normal(scale=0.2, size=(len(groups), 4)), y[groups], groups


def panel(n_times=40, n_series=4, seed=0):
    """Features, a target, and each row's time and series. The rows are stacked by series."""
    rng = np.random.default_rng(seed)
    series, time = np.divmod(np.arange(n_times * n_series), n_times)
    X = rng.normal(size=(len(time), 2))
    return X, X[:, 0] + rng.normal(size=len(time)), time, series


def predictions_for(needs, rng, n=60, k=2, skill=1.5):
    """Truth, and predictions of this kind with ties among them."""
    truth = rng.permutation(np.arange(n) % k)
    logits = (skill * np.eye(k)[truth] + rng.normal(size=(n, k))).round(1)
    if needs in ("labels", "partition"):
        return truth, logits.argmax(axis=1)
    if needs == "values":
        values = rng.normal(size=n)
        return values, values + rng.normal(size=n) / (skill + 0.3)
    return truth, expit((logits[:, 1] - logits[:, 0]).round(1)) if k == 2 else softmax(logits, axis=1)


def followed(n=150, causes=1, shift=1.0, seed=0):
    """Features, of which the first raises the hazard of cause 1, and whole times with many ties."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 3))
    ends = rng.exponential(size=(n, 1 + causes)) * [25, 10, 20][: 1 + causes]
    ends[:, 1] *= np.exp(-shift * X[:, 0])
    return X, survival_target(np.ceil(ends.min(axis=1)), ends.argmin(axis=1))


def several_labels(n=120, shares=(0.5, 0.3, 0.2), seed=0):
    """Features, a table of labels in which each row has some but not all, and probabilities for them."""
    rng = np.random.default_rng(seed)
    y = (rng.random((4 * n, len(shares))) < shares).astype(int)
    y = y[y.any(axis=1) & ~y.all(axis=1)][:n]
    X = 1.5 * y + rng.normal(size=y.shape)
    return X, y, expit((X - 0.8).round(1))


def is_timed(measure):
    return "cause" in measure.keywords


def arguments_for(measure, rng, n=60, k=2, skill=1.5):
    """Truth, predictions, and the options without which this measure has no value."""
    k = max(k, 3) if measure.name == "top_k_accuracy" else k  # the top two of two classes always hit
    needed = {
        "threshold": 0.3,
        "beta": 2,
        "costs": np.abs(np.subtract.outer(np.arange(k), np.arange(k))) * (1 + np.arange(k))[:, None],
        "horizon": 5,
        "times": [2, 5, 8],
        "nominal": 0.8,
        "quantiles": (0.1, 0.9),
        "y_train": (1.0, 3.0, 2.0, 5.0),
    }
    options = {key: value for key, value in needed.items() if key in measure.keywords}
    if is_timed(measure):
        X, y = followed(n, seed=rng.integers(2**30))
        hazard = np.exp((X[:, 0] + 3 * np.exp(-2 * skill) * X[:, 1]).round(1)) / 10
        return y, 1 - np.exp(-np.multiply.outer(hazard, options.get("times", 5))), options
    options |= {"k": 0.3} if measure.name.endswith("_at_k") else {}
    if measure.needs in ("intervals", "quantiles"):
        truth, middle = predictions_for("values", rng, n, k, skill)
        reach = rng.uniform(0.5, 1.5, n) / (skill + 0.3)
        return truth, np.column_stack([middle - reach, middle + reach]), options
    truth, prediction = predictions_for(measure.needs, rng, n, k, skill)

    if measure.needs == "values":  # ratios and logarithms need them positive
        truth, prediction = np.exp(truth / 2), np.exp(np.clip(prediction, -6, 6) / 2)
    return truth, prediction, options


class Stubborn(Exception):
    """It cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


class Scripted(ClassifierMixin, BaseEstimator):
    """Naive Bayes on all but column 0, which numbers the rows. It acts when row `row` is not trained on."""

    def __init__(self, act=None, row=0, folder=None):
        self.act, self.row, self.folder = act, row, folder

    def fit(self, X, y):
        if self.row not in X[:, 0]:
            self._act()
        if self.folder:
            Path(self.folder, f"fit-{os.getpid()}-{uuid.uuid4()}").touch()
        self.model_ = GaussianNB().fit(X[:, 1:], y)
        self.classes_ = self.model_.classes_
        return self

    def _act(self):
        if self.act == "fail":
            raise ZeroDivisionError("bad luck")
        if self.act == "stubborn":
            raise Stubborn("very", "odd")
        if self.act == "warn":
            warnings.warn("careful", FutureWarning, stacklevel=1)
        if self.act == "hang":
            time.sleep(60)
        if self.act == "die" or (self.act == "die once" and not Path(self.folder, "died").exists()):
            if self.folder:
                Path(self.folder, "died").touch()
            os._exit(1)

    def predict(self, X):
        return self.model_.predict(X[:, 1:])

    def predict_proba(self, X):
        return self.model_.predict_proba(X[:, 1:])


class Incidence(BaseEstimator):
    """Constant hazards, with the interface of the hazardous package."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.event_ids_ = np.unique(y["event"])
        self.rates_ = np.bincount(y["event"])[1:] / y["duration"].sum()
        return self

    def predict_cumulative_incidence(self, X, times=None):
        rates = self.rates_ * np.exp(np.outer(X[:, self.column], [1, 0]))
        free = np.exp(-np.outer(rates.sum(axis=1), times))[:, None]
        return np.concatenate([free, (rates / rates.sum(axis=1, keepdims=True))[..., None] * (1 - free)], axis=1)


def numbered(X):
    return np.column_stack([np.arange(len(X)), X])


def fits_in(folder):
    return len(list(Path(folder).glob("fit-*")))
