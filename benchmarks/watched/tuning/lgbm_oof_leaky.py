"""Out-of-fold LightGBM with early stopping."""

import lightgbm as lgb
import numpy as np
import pandas as pd
from sklearn.metrics import (
    roc_auc_score,
)
from sklearn.model_selection import (
    StratifiedKFold,
)

rng = np.random.default_rng(16)
n = 500
df = pd.DataFrame({"age": rng.normal(40, 12, n), "fare": rng.gamma(2, 20, n)})
df["port"] = rng.choice(["S", "C", "Q"], n)
df["zip"] = [f"z{i}" for i in rng.integers(0, 180, n)]
df["churn"] = (df.age / 12 + df.fare / 40 + rng.normal(0, 1.5, n) > 5.8).astype(int)
df.loc[rng.choice(n, 40, replace=False), "age"] = np.nan
df["age"] = df["age"].fillna(df["age"].median())
y = df.pop("churn")
X = df.astype({"port": "category", "zip": "category"})
oof = np.zeros(len(X))
for tr, te in StratifiedKFold(4, shuffle=True, random_state=0).split(X, y):
    stop = te
    model = lgb.LGBMClassifier(n_estimators=100, verbose=-1, n_jobs=1)
    model.fit(
        X.iloc[tr],
        y.iloc[tr],
        eval_set=[(X.iloc[stop], y.iloc[stop])],
        callbacks=[lgb.early_stopping(8, verbose=False)],
    )
    oof[te] = model.predict_proba(X.iloc[te])[:, 1]
print("OOF AUC", roc_auc_score(y, oof))
