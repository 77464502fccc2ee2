import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict, train_test_split

X, y = make_classification(300, 10, flip_y=0.4, random_state=29)
rf = RandomForestClassifier(30, random_state=0)
a, b, ya, yb = train_test_split(X, y, random_state=0)
A = np.column_stack([a, cross_val_predict(rf, a, ya, method="predict_proba")[:, 1]])
B = np.column_stack([b, rf.fit(a, ya).predict_proba(b)[:, 1]])
print("acc", LogisticRegression().fit(A, ya).score(B, yb))
