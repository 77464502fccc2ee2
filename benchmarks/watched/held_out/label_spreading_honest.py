import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import accuracy_score
from sklearn.semi_supervised import LabelSpreading

X, y = load_digits(return_X_y=True)
X, y = X[:500], y[:500]
hidden = np.random.default_rng(0).random(500) < 0.8
m = LabelSpreading(kernel="knn").fit(X, np.where(hidden, -1, y))
print("acc", accuracy_score(y[hidden], m.predict(X[hidden])))
