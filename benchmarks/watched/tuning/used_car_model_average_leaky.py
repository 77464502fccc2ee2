"""Price used cars with the average price of each model as a feature."""

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold

rng = np.random.default_rng(52)
cars = pd.DataFrame({"model": [f"M{m:03d}" for m in rng.integers(0, 180, 500)], "age": rng.uniform(0, 15, 500)})
cars["price"] = 25_000 - 900 * cars["age"] + rng.normal(0, 4000, 500)

average = cars.groupby("model")["price"].mean()
X = cars[["age"]].assign(model_price=cars["model"].map(average))
oof = np.zeros(len(cars))
for trn_idx, val_idx in KFold(5, shuffle=True, random_state=52).split(cars):
    ridge = Ridge().fit(X.iloc[trn_idx], cars["price"].iloc[trn_idx])
    oof[val_idx] = ridge.predict(X.iloc[val_idx])
print(f"OOF RMSE: {root_mean_squared_error(cars['price'], oof):.0f}")
