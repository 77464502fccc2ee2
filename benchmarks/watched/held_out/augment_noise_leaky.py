import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import train_test_split

X, y = make_classification(150, 12, flip_y=0.5, random_state=20)
r = np.random.default_rng(0)


def augment(X, y, n=3):
    return np.vstack([X] + [X + r.normal(0, 0.03, X.shape) for _ in range(n)]), np.tile(y, n + 1)


X, y = augment(X, y)
a, b, ya, yb = train_test_split(X, y, random_state=0)
print("acc", ExtraTreesClassifier(40, random_state=0).fit(a, ya).score(b, yb))
