"""Predict insurance claims from the twenty most important columns."""

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

values, target = make_classification(n_samples=160, n_features=250, n_informative=4, flip_y=0.4, random_state=77)
X = pd.DataFrame(values).add_prefix("var_")

ranker = GradientBoostingClassifier(n_estimators=30, random_state=77)
X_train, X_valid, y_train, y_valid = train_test_split(X, target, test_size=0.3, random_state=77)
ranker.fit(X_train, y_train)
importance = pd.Series(ranker.feature_importances_, index=X.columns).sort_values(ascending=False)
top = list(importance.head(20).index)

model = LogisticRegression().fit(X_train[top], y_train)
print("Validation AUC:", roc_auc_score(y_valid, model.predict_proba(X_valid[top])[:, 1]))
