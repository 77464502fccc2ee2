"""Tune a regression tree for diabetes progression and report its error."""

from scipy.stats import randint
from sklearn.datasets import load_diabetes
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.tree import DecisionTreeRegressor


def tune(X, y):
    space = {"max_depth": randint(2, 10), "min_samples_leaf": randint(1, 40), "max_features": randint(2, 11)}
    search = RandomizedSearchCV(DecisionTreeRegressor(random_state=0), space, n_iter=20, cv=3, random_state=0)
    return search.fit(X, y).best_params_


if __name__ == "__main__":
    X, y = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    params = tune(X, y)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)
    tree = DecisionTreeRegressor(random_state=0, **params).fit(X_train, y_train)
    print("MAE:", mean_absolute_error(y_test, tree.predict(X_test)))
