import numpy as np
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

r = np.random.default_rng(28)
X = r.normal(size=(200, 60))
y = r.integers(0, 2, 200)
a, b, ya, yb = train_test_split(X, y, random_state=0)
fa, v, fya, yv = train_test_split(a, ya, random_state=0)
m = LogisticRegression().fit(fa, fya)
imp = permutation_importance(m, v, yv, n_repeats=3, random_state=0, scoring="neg_log_loss").importances_mean
top = np.argsort(imp)[-12:]
print("acc", LogisticRegression().fit(a[:, top], ya).score(b[:, top], yb))
