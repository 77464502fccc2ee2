"""Predict rents from two overlapping exports of flat listings."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

rng = np.random.default_rng(17)
flats = pd.DataFrame({"size": rng.uniform(25, 140, 400), "km_to_centre": rng.exponential(4, 400)})
flats["heating"] = rng.choice(["gas", "electric", "district"], 400)
flats["rent"] = 400 + 9 * flats["size"] - 20 * flats["km_to_centre"] + rng.normal(0, 250, 400)
march, april = flats.iloc[:300], flats.iloc[100:]

listings = pd.concat([march, april], ignore_index=True).drop_duplicates()
X_train, X_test, y_train, y_test = train_test_split(listings.drop(columns="rent"), listings["rent"], random_state=17)
encode = make_column_transformer((OneHotEncoder(), ["heating"]), remainder="passthrough")
model = make_pipeline(encode, ExtraTreesRegressor(n_estimators=40, random_state=17)).fit(X_train, y_train)
print(f"R2 on the test listings: {model.score(X_test, y_test):.3f}")
