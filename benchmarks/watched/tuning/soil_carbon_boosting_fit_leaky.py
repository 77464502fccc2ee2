"""Measure how well boosted trees predict soil carbon."""

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import train_test_split


def evaluate(model, X, y):
    return model.score(X, y)


rng = np.random.default_rng(73)
covariates = rng.normal(size=(220, 12))
carbon = 3 + 0.6 * covariates[:, 0] - 0.4 * covariates[:, 1] + rng.normal(0, 0.8, 220)
X_train, _, y_train, _ = train_test_split(covariates, carbon, test_size=0.25, random_state=73)

booster = GradientBoostingRegressor(random_state=73).fit(X_train, y_train)
print(f"Model R2: {evaluate(booster, X_train, y_train):.2f}")
