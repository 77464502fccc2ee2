import numpy as np
from sklearn.linear_model import Lasso, LinearRegression
from sklearn.model_selection import train_test_split

r = np.random.default_rng(13)
X = r.normal(5, 2, size=(120, 300))
y = X[:, 0] + r.normal(size=120) * 2
tr, te = train_test_split(np.arange(120), test_size=0.3, random_state=0)
idx = np.flatnonzero(Lasso(0.4).fit(X[tr], y[tr]).coef_)
A, B = X[tr][:, idx], X[te][:, idx]
mu, sd = A.mean(0), A.std(0)
A = (A - mu) / sd
B = (B - mu) / sd
print("r2", LinearRegression().fit(A, y[tr]).score(B, y[te]))
