"""Predict staff attrition with leavers sampled up to the number of stayers."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder

rng = np.random.default_rng(10)
hr = pd.DataFrame({"income": rng.lognormal(8.5, 0.4, 600), "commute": rng.uniform(1, 40, 600)})
hr["team"] = rng.choice(["Sales", "Research", "Support"], 600)
hr["left"] = np.where(rng.random(600) < hr["commute"] / 150, "Yes", "No")

leavers, stayers = hr[hr["left"] == "Yes"], hr[hr["left"] == "No"]
hr = pd.concat([stayers, leavers.sample(len(stayers), replace=True, random_state=10)], ignore_index=True)
train, test = train_test_split(hr, test_size=0.25, stratify=hr["left"], random_state=10)

cols = ["income", "commute", "team"]
prep = make_column_transformer((OrdinalEncoder(), ["team"]), remainder="passthrough")
clf = make_pipeline(prep, RandomForestClassifier(40, random_state=10)).fit(train[cols], train["left"])
print("Recall:", recall_score(test["left"], clf.predict(test[cols]), pos_label="Yes"))
