"""A home-made signal-to-noise selector."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import (
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC


class SignalToNoise(TransformerMixin, BaseEstimator):
    def __init__(self, k=15):
        self.k = k

    def fit(self, X, y):
        a, b = X[y == "tumour"], X[y != "tumour"]
        self.keep_ = np.argsort(-np.abs(a.mean(0) - b.mean(0)) / (a.std(0) + b.std(0)))[: self.k]
        return self

    def transform(self, X):
        return X[:, self.keep_]


rng = np.random.default_rng(5)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
X, y = expr.values, status.values
print(cross_val_score(make_pipeline(SignalToNoise(), SVC(kernel="linear")), X, y, cv=5, n_jobs=2).mean())
