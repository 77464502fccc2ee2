import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

X, y = make_classification(200, 15, flip_y=0.3, random_state=0)


def auc(m, X, y):
    return roc_auc_score(y, m.decision_function(X))


app = auc(LogisticRegression().fit(X, y), X, y)
r = np.random.default_rng(0)
opt = []
for _ in range(30):  # Harrell's optimism correction
    i = r.integers(0, 200, 200)
    m = LogisticRegression().fit(X[i], y[i])
    opt.append(auc(m, X[i], y[i]) - auc(m, X, y))
print("corrected auc", app - np.mean(opt))
