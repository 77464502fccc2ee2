"""Least squares on the columns that the lasso kept."""

import numpy as np
from sklearn.datasets import (
    make_regression,
)
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import (
    train_test_split,
)

X, y = make_regression(120, 250, n_informative=5, noise=90, random_state=3)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, random_state=3)
keep = np.flatnonzero(Lasso(alpha=10).fit(X_tr, y_tr).coef_)
pred = LinearRegression().fit(X_tr[:, keep], y_tr).predict(X_te[:, keep])
print("RMSE", np.sqrt(np.mean((y_te - pred) ** 2)))
