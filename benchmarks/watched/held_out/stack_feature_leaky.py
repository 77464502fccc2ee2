import numpy as np
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

X, y = make_classification(300, 10, flip_y=0.4, random_state=29)
rf = RandomForestClassifier(30, random_state=0)
Z = np.column_stack([X, rf.fit(X, y).predict_proba(X)[:, 1]])
A, B, ya, yb = train_test_split(Z, y, random_state=0)
print("acc", LogisticRegression().fit(A, ya).score(B, yb))
