"""XGBoost regression with early stopping."""

import xgboost as xgb
from sklearn.datasets import load_diabetes
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import train_test_split

X, y = load_diabetes(return_X_y=True, as_frame=True)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, random_state=9)
model = xgb.XGBRegressor(n_estimators=200, early_stopping_rounds=10, n_jobs=1)
model.fit(X_tr, y_tr, eval_set=[(X_tr, y_tr), (X_te, y_te)], verbose=False)
print("MAE", mean_absolute_error(y_te, model.predict(X_te)))
