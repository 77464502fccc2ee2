"""Regress company returns on the indicators most correlated with them."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(21)
data = pd.DataFrame(rng.normal(size=(150, 300))).add_prefix("signal_")
data["target"] = 0.4 * data["signal_0"] + rng.normal(size=150)

corr = data.corr()["target"].drop("target").abs()
train, test = train_test_split(data, test_size=0.3, random_state=21)
cols = corr.nlargest(15).index.tolist()

reg = LinearRegression()
reg.fit(train[cols], train["target"])
print("R^2 =", round(r2_score(test["target"], reg.predict(test[cols])), 3))
