"""Two overlapping exports stacked into one table."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import (
    accuracy_score,
)
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

rng = np.random.default_rng(23)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
df = pd.concat([df.iloc[:400], df.iloc[150:]], ignore_index=True)
df = df.drop_duplicates()
X = sparse.csr_matrix(pd.get_dummies(df.drop(columns="churn"), dtype=float).values)
X_tr, X_te, y_tr, y_te = train_test_split(X, df.churn.values, random_state=14)
tree = DecisionTreeClassifier(random_state=0).fit(X_tr, y_tr)
print(accuracy_score(y_te, tree.predict(X_te)))
