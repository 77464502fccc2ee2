import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import SGDClassifier
from sklearn.preprocessing import StandardScaler

X, y = make_classification(1000, 10, random_state=0)
m, sc, s = SGDClassifier(random_state=0), StandardScaler(), []
for i in range(0, 1000, 100):
    xb, yb = X[i : i + 100], y[i : i + 100]
    if i:
        s.append(m.score(sc.transform(xb), yb))
    sc.partial_fit(xb)
    m.partial_fit(sc.transform(xb), yb, classes=[0, 1])
print("acc", np.mean(s))
