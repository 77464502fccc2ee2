import numpy as np
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

X, y = make_classification(400, 10, class_sep=1.5, random_state=1)
a, b, ya, yb = train_test_split(X, y, test_size=0.5, random_state=0)
m = LogisticRegression().fit(a, ya)
p = m.predict_proba(b)
sure = p.max(1) > 0.9
m2 = LogisticRegression().fit(np.vstack([a, b[sure]]), np.r_[ya, p.argmax(1)[sure]])
print("acc", m2.score(b, yb))
