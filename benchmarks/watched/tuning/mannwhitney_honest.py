"""Differentially expressed genes by Mann-Whitney."""

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import (
    accuracy_score,
)
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier


def differential(data, group):
    a, b = data[group == "tumour"], data[group == "normal"]
    p = {g: stats.mannwhitneyu(a[g], b[g]).pvalue for g in data.columns[:200]}
    return sorted(p, key=p.get)[:10]


rng = np.random.default_rng(11)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
X_tr, X_te, y_tr, y_te = train_test_split(expr, status, test_size=0.4, random_state=7)
genes = differential(X_tr, y_tr)
knn = KNeighborsClassifier().fit(X_tr[genes], y_tr)
print(accuracy_score(y_te, knn.predict(X_te[genes])))
