"""Estimate the alcohol content of wines with a tuned elastic net."""

from sklearn.datasets import load_wine
from sklearn.linear_model import ElasticNet
from sklearn.model_selection import GridSearchCV, KFold, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

wines = load_wine(as_frame=True).data
alcohol = wines.pop("alcohol")
X_train, X_test, y_train, y_test = train_test_split(wines, alcohol, test_size=0.3, random_state=12)

net = make_pipeline(StandardScaler(), ElasticNet(max_iter=5000))
penalties = {"elasticnet__alpha": [0.003, 0.01, 0.03, 0.1, 0.3], "elasticnet__l1_ratio": [0.1, 0.5, 0.9]}
tuner = GridSearchCV(net, penalties, cv=KFold(4, shuffle=True, random_state=12), refit=False)
tuner.fit(X_train, y_train)

net.set_params(**tuner.best_params_).fit(X_train, y_train)
print("Held-out R2:", round(net.score(X_test, y_test), 3))
