"""Recognise digits after enlarging a small sample with noisy copies."""

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

rng = np.random.default_rng(0)


def augment(images, labels, copies=3):
    noisy = [images + rng.normal(0, 0.5, images.shape) for _ in range(copies)]
    return np.vstack([images, *noisy]), np.tile(labels, copies + 1)


digits = load_digits()
X, y = digits.data[::10], digits.target[::10]
X, y = augment(X, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=0)

predicted = KNeighborsClassifier(n_neighbors=3).fit(X_train, y_train).predict(X_test)
print("accuracy:", (predicted == y_test).mean())
