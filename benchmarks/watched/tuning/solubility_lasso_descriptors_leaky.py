"""Model solubility with the molecular descriptors that the lasso keeps."""

import numpy as np
from sklearn.datasets import make_regression
from sklearn.linear_model import Lasso, Ridge
from sklearn.model_selection import cross_val_score

descriptors, log_s = make_regression(n_samples=90, n_features=500, n_informative=5, noise=120, random_state=4)

lasso = Lasso(alpha=20, max_iter=5000)
lasso.fit(descriptors, log_s)
kept = np.flatnonzero(np.abs(lasso.coef_) > 1e-5)
scores = cross_val_score(Ridge(), descriptors[:, kept], log_s, cv=5, scoring="r2")
print("Q2:", np.mean(scores))
