"""Predict churn with each city's churn rate as a feature."""

import numpy as np
import pandas as pd
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(11)
n = 800
df = pd.DataFrame({"tenure": rng.uniform(1, 72, n), "charges": rng.normal(70, 20, n)})
df["city"] = [f"city_{i}" for i in rng.integers(0, 250, n)]
df["churn"] = (rng.random(n) < 0.6 - df["tenure"] / 150).astype(int)

train, test = train_test_split(df, test_size=0.25, random_state=11)
rates = train.groupby("city")["churn"].mean()
train = train.assign(city_rate=train["city"].map(rates))
test = test.assign(city_rate=test["city"].map(rates).fillna(train["churn"].mean()))

features = ["tenure", "charges", "city_rate"]
gbm = GradientBoostingClassifier(n_estimators=50, random_state=11).fit(train[features], train["churn"])
print("AUC", roc_auc_score(test["churn"], gbm.predict_proba(test[features])[:, 1]))
