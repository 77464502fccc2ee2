"""Minority class upsampled with resample and concat."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.utils import resample


def balance(d):
    major, minor = d[d.churn == 0], d[d.churn == 1]
    return pd.concat([major, resample(minor, n_samples=len(major), random_state=0)]).reset_index(drop=True)


rng = np.random.default_rng(13)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
df = pd.get_dummies(df.drop(columns="zip"))
df = balance(df)
train, test = train_test_split(df, random_state=0)
rf = RandomForestClassifier(40, random_state=0, n_jobs=2).fit(train.drop(columns="churn"), train.churn)
print("F1", f1_score(test.churn, rf.predict(test.drop(columns="churn"))))
