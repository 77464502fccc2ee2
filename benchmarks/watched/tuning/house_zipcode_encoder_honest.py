"""Predict house prices from floor area and a target-encoded zip code."""

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import TargetEncoder

rng = np.random.default_rng(42)
df = pd.DataFrame({"zipcode": [f"Z{z}" for z in rng.integers(0, 300, 600)], "area": rng.normal(120, 30, 600)})
df["price"] = 1500 * df["area"] + rng.normal(50_000, 50_000, 600)
df.loc[rng.random(600) < 0.05, "area"] = np.nan
X, y = df.drop(columns="price"), df["price"]

prep = ColumnTransformer([("zip", TargetEncoder(), ["zipcode"]), ("num", SimpleImputer(), ["area"])])
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.25, random_state=42)
X_train = prep.fit(X_train, y_train).transform(X_train)
X_test = prep.transform(X_test)

model = RandomForestRegressor(n_estimators=50, random_state=42)
model.fit(X_train, y_train)
print("R2:", model.score(X_test, y_test))
