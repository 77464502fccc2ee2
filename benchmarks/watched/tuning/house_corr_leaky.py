"""Prices from the most correlated columns."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score

rng = np.random.default_rng(6)
df = pd.DataFrame(rng.normal(size=(130, 150))).add_prefix("f")
df["price"] = 200 + 15 * df.f0 + rng.normal(0, 25, 130)
corr = df.corr()["price"].drop("price")
print(corr.describe())
train = df.sample(frac=0.7, random_state=6)
test = df.drop(train.index)
best = corr.abs().sort_values(ascending=False).head(12).index
model = Ridge().fit(train[best], train.price)
print("R2", r2_score(test.price, model.predict(test[best])))
