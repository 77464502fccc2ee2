import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score


class WoE(BaseEstimator, TransformerMixin):
    def fit(self, X, y):
        self.maps_ = {c: np.log((y.groupby(X[c]).sum() + 0.5) / ((1 - y).groupby(X[c]).sum() + 0.5)) for c in X}
        return self

    def transform(self, X):
        return pd.DataFrame({c: X[c].map(m).fillna(0) for c, m in self.maps_.items()})


r = np.random.default_rng(22)
X = pd.DataFrame(r.integers(0, 60, (400, 5)).astype(str), columns=list("abcde"))
y = pd.Series(r.integers(0, 2, 400))
s = cross_val_score(LogisticRegression(), WoE().fit_transform(X, y), y, scoring="roc_auc")
print("auc", s.mean())
