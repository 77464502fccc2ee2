"""Build a credit scorecard on weight-of-evidence features."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score


class WoeEncoder(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        self.tables_ = {}
        for col in X.columns:
            counts = y.groupby(X[col]).agg(["sum", "size"])
            self.tables_[col] = np.log((counts["sum"] + 0.5) / (counts["size"] - counts["sum"] + 0.5))
        return self

    def transform(self, X):
        return pd.DataFrame({col: X[col].map(woe).fillna(0.0) for col, woe in self.tables_.items()})


rng = np.random.default_rng(33)
codes = rng.integers(0, 90, size=(500, 4))
applicants = pd.DataFrame(codes, columns=["employer", "branch", "occupation", "district"]).astype(str)
bad = pd.Series(rng.binomial(1, np.where(codes[:, 0] < 20, 0.65, 0.3)))

woe_features = WoeEncoder().fit_transform(applicants, bad)
auc = cross_val_score(LogisticRegression(), woe_features, bad, cv=5, scoring="roc_auc").mean()
print(f"Gini: {2 * auc - 1:.3f}")
