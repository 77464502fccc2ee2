"""Detect bearing faults with a home-made Fisher score filter."""

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.datasets import make_classification
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier


class FisherFilter(TransformerMixin, BaseEstimator):
    def __init__(self, k=20):
        self.k = k

    def fit(self, X, y):
        ok, bad = X[y == 0], X[y == 1]
        fisher = (ok.mean(axis=0) - bad.mean(axis=0)) ** 2 / (ok.var(axis=0) + bad.var(axis=0))
        self.keep_ = np.argsort(fisher)[-self.k :]
        return self

    def transform(self, X):
        return X[:, self.keep_]


X, y = make_classification(n_samples=140, n_features=1024, n_informative=6, class_sep=0.5, random_state=5)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=5)
bands = FisherFilter(k=30).fit(X_train, y_train)
X_train, X_test = bands.transform(X_train), bands.transform(X_test)
knn = KNeighborsClassifier(n_neighbors=7).fit(X_train, y_train)
print("Test accuracy:", accuracy_score(y_test, knn.predict(X_test)))
