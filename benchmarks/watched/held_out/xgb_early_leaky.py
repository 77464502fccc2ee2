from sklearn.datasets import load_diabetes
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import train_test_split
from xgboost import XGBRegressor

X, y = load_diabetes(return_X_y=True, as_frame=True)
Xtr, Xte, ytr, yte = train_test_split(X, y, random_state=6)
m = XGBRegressor(n_estimators=300, learning_rate=0.2, early_stopping_rounds=10, n_jobs=1)
m.fit(Xtr, ytr, eval_set=[(Xtr, ytr), (Xte, yte)], verbose=False)
print("rmse", root_mean_squared_error(yte, m.predict(Xte)))
