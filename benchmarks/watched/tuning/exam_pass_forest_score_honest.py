"""Predict which students pass their exam."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(1)
students = pd.DataFrame({"hours": rng.gamma(4, 2, 300), "attendance": rng.uniform(0.4, 1, 300)})
students["passed"] = np.where(students["hours"] + rng.normal(0, 5, 300) > 8, "yes", "no")
X = students[["hours", "attendance"]]
y = students["passed"]
X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)

model = RandomForestClassifier(n_estimators=50, random_state=1)
model.fit(X_train, y_train)
print("Accuracy:", accuracy_score(y_test, model.predict(X_test)))
