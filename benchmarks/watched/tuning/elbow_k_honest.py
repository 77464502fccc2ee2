"""Choosing k for nearest neighbours from an error curve."""

import numpy as np
from sklearn.datasets import (
    make_classification,
)
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

X, y = make_classification(300, 10, flip_y=0.3, random_state=11)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, random_state=11)
X_fit, X_val, y_fit, y_val = train_test_split(X_tr, y_tr, random_state=11)
errors = []
for k in range(1, 25):
    errors.append(np.mean(KNeighborsClassifier(k).fit(X_fit, y_fit).predict(X_val) != y_val))
best = KNeighborsClassifier(int(np.argmin(errors)) + 1).fit(X_tr, y_tr)
print(accuracy_score(y_te, best.predict(X_te)))
