import lightgbm as lgb
import numpy as np
from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

X, y = make_classification(400, 20, flip_y=0.4, random_state=7)
oof = np.zeros(len(y))
for a, b in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
    v = b
    bst = lgb.train(
        {"objective": "binary", "metric": "auc", "verbose": -1, "num_threads": 1},
        lgb.Dataset(X[a], y[a]),
        200,
        valid_sets=[lgb.Dataset(X[v], y[v])],
        callbacks=[lgb.early_stopping(20, verbose=False)],
    )
    oof[b] = bst.predict(X[b], num_iteration=bst.best_iteration)
print("auc", roc_auc_score(y, oof))
