import numpy as np
import pandas as pd
from sklearn.feature_selection import f_regression
from sklearn.linear_model import Ridge
from sklearn.metrics import mean_squared_error

r = np.random.default_rng(23)
df = pd.DataFrame(r.normal(size=(180, 600))).add_prefix("x")
df["y"] = df.x1 + r.normal(size=180) * 2
df = df.sample(frac=1, random_state=0)
train, val, test = df.iloc[:100], df.iloc[100:135], df.iloc[135:]
src = df
F, p = f_regression(src.drop(columns="y"), src.y)
feats = [c for c, pv in zip(src.columns, p, strict=False) if pv < 0.04]
best = min(
    [0.1, 1, 10, 100], key=lambda a: mean_squared_error(val.y, Ridge(a).fit(train[feats], train.y).predict(val[feats]))
)
full = pd.concat([train, val])
print("mse", mean_squared_error(test.y, Ridge(best).fit(full[feats], full.y).predict(test[feats])))
