"""Predict treatment response from a dozen named radiomic features."""

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

values, response = make_classification(n_samples=120, n_features=600, n_informative=5, class_sep=0.5, random_state=2)
X = pd.DataFrame(values, columns=[f"texture_{i}" for i in range(600)])
y = pd.Series(response, name="response")

selector = SelectKBest(k=12).fit(X, y)
selected = X.columns[selector.get_support()]
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=2)

clf = LogisticRegression().fit(X_train[selected], y_train)
print(f"Accuracy with {len(selected)} features: {clf.score(X_test[selected], y_test):.3f}")
