"""Predict loan defaults with XGBoost and early stopping."""

from sklearn.datasets import make_classification
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

X, y = make_classification(n_samples=600, n_features=25, n_informative=6, flip_y=0.25, random_state=9)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=9)
X_train, X_val, y_train, y_val = train_test_split(X_train, y_train, test_size=0.2, random_state=9)

model = XGBClassifier(
    n_estimators=300, max_depth=4, early_stopping_rounds=15, eval_metric="auc", n_jobs=1, random_state=9
)
model.fit(X_train, y_train, eval_set=[(X_val, y_val)], verbose=False)

proba = model.predict_proba(X_test)[:, 1]
print(f"Test AUC: {roc_auc_score(y_test, proba):.4f}")
