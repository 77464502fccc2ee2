"""Churn with SMOTE and XGBoost."""

import numpy as np
import pandas as pd
import xgboost as xgb
from imblearn.over_sampling import SMOTE
from sklearn.metrics import (
    classification_report,
)
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(12)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
X = pd.get_dummies(df.drop(columns=["churn", "zip"]), drop_first=True, dtype=float)
y = df["churn"]
X, y = SMOTE(random_state=0).fit_resample(X, y)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, stratify=y, random_state=0)
model = xgb.XGBClassifier(n_estimators=30, n_jobs=1).fit(X_tr, y_tr)
print(classification_report(y_te, model.predict(X_te), zero_division=0))
