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

from sklearn_evalx._measures._measure import MEASURES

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


def numbered(X):
    return np.column_stack([np.arange(len(X)), X])


def fits_in(folder):
    return len(list(Path(folder).glob("fit-*")))
