"""Out-of-fold error of a LightGBM model of the energy use of buildings."""

import lightgbm as lgb
import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import KFold, train_test_split

X, y = make_friedman1(n_samples=500, n_features=15, noise=4.0, random_state=2024)

oof = np.zeros(len(y))
for train_idx, test_idx in KFold(n_splits=4, shuffle=True, random_state=2024).split(X):
    train_idx, stop_idx = train_test_split(train_idx, test_size=0.2, random_state=2024)
    model = lgb.LGBMRegressor(n_estimators=400, num_leaves=15, n_jobs=1, verbose=-1, random_state=2024)
    model.fit(
        X[train_idx],
        y[train_idx],
        eval_set=[(X[stop_idx], y[stop_idx])],
        callbacks=[lgb.early_stopping(20, verbose=False)],
    )
    oof[test_idx] = model.predict(X[test_idx])
print(f"OOF MAE: {mean_absolute_error(y, oof):.3f}")
