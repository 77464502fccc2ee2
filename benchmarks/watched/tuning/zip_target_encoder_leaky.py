"""Churn with a target-encoded postcode."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import TargetEncoder

rng = np.random.default_rng(1)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
y = df.pop("churn")
df = pd.get_dummies(df, columns=["port"])
enc = TargetEncoder(cv=KFold(5, shuffle=True, random_state=0))
df["zip"] = enc.fit(df[["zip"]], y).transform(df[["zip"]])[:, 0]
train, test, y_train, y_test = train_test_split(df, y, random_state=1, stratify=y)
clf = LogisticRegression(max_iter=1000).fit(train, y_train)
print("AUC", roc_auc_score(y_test, clf.predict_proba(test)[:, 1]))
