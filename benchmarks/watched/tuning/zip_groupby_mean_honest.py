"""Churn with mean encoding done in pandas."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(2)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
train, test = train_test_split(df, test_size=0.3, random_state=2)
rates = train.groupby("zip")["churn"].mean()
train = train.assign(zip_rate=train.zip.map(rates))
test = test.assign(zip_rate=test.zip.map(rates).fillna(train.churn.mean()))
cols = ["age", "fare", "zip_rate"]
rf = RandomForestClassifier(40, random_state=0).fit(train[cols].values, train.churn.values)
print("AUC", roc_auc_score(test.churn, rf.predict_proba(test[cols].values)[:, 1]))
