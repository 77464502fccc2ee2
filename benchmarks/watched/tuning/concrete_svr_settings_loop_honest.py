"""Choose C and gamma for a support vector model of concrete strength."""

from itertools import product

from sklearn.datasets import make_friedman1
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import train_test_split
from sklearn.svm import SVR

mix, strength = make_friedman1(n_samples=180, n_features=8, noise=3.0, random_state=15)
X_train, X_test, y_train, y_test = train_test_split(mix, strength, test_size=0.2, random_state=15)
X_train, X_val, y_train, y_val = train_test_split(X_train, y_train, test_size=0.25, random_state=15)

best_error, best_model = float("inf"), None
for c, gamma in product([1, 10, 100, 1000], [0.03, 0.1, 0.3, 1, 3]):
    svr = SVR(C=c, gamma=gamma).fit(X_train, y_train)
    error = mean_squared_error(y_val, svr.predict(X_val))
    if error < best_error:
        best_error, best_model = error, svr

print("Test MSE:", mean_squared_error(y_test, best_model.predict(X_test)))
