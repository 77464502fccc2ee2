"""Predict which students pass their exam."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score

rng = np.random.default_rng(1)
students = pd.DataFrame({"hours": rng.gamma(4, 2, 300), "attendance": rng.uniform(0.4, 1, 300)})
students["passed"] = np.where(students["hours"] + rng.normal(0, 5, 300) > 8, "yes", "no")
X = students[["hours", "attendance"]]
y = students["passed"]

model = RandomForestClassifier(n_estimators=50, random_state=1)
model.fit(X, y)
print("Accuracy:", accuracy_score(y, model.predict(X)))
