import numpy as np
import pandas as pd
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.linear_model import RidgeCV
from sklearn.metrics import mean_absolute_error

r = np.random.default_rng(0)
s = pd.Series(np.sin(np.arange(400) / 9) * 3 + r.normal(size=400).cumsum() * 0.2)
df = pd.concat({f"lag{k}": s.shift(k) for k in range(1, 13)}, axis=1).assign(y=s).dropna()
X, y = df.drop(columns="y"), df.y
P = []
for t in range(288, 388, 20):
    sel = SelectKBest(f_regression, k=5).fit(X[:t], y[:t])
    P += list(RidgeCV().fit(sel.transform(X[:t]), y[:t]).predict(sel.transform(X[t : t + 20])))
print("mae", mean_absolute_error(y[288:], P))
