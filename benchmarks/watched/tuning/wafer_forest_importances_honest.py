"""Predict wafer failures from the sensors that a random forest ranks highest."""

import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB


def top_sensors(X, y, n=15):
    forest = RandomForestClassifier(n_estimators=40, random_state=1).fit(X, y)
    return np.argsort(forest.feature_importances_)[::-1][:n]


def main():
    X, y = make_classification(n_samples=100, n_features=400, n_informative=5, class_sep=0.4, random_state=1)
    scores = []
    for train, test in KFold(n_splits=4, shuffle=True, random_state=1).split(X):
        keep = top_sensors(X[train], y[train])
        model = GaussianNB().fit(X[train][:, keep], y[train])
        scores.append(model.score(X[test][:, keep], y[test]))
    print(f"CV accuracy: {np.mean(scores):.3f}")


if __name__ == "__main__":
    main()
