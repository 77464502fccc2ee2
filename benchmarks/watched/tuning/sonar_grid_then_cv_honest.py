"""Tune an RBF support vector machine on sonar echoes and cross-validate it."""

from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

X, y = make_classification(n_samples=110, n_features=60, n_informative=8, flip_y=0.2, random_state=13)

pipe = Pipeline([("scale", StandardScaler()), ("svc", SVC())])
grid = GridSearchCV(pipe, {"svc__C": [0.1, 1, 10], "svc__gamma": [0.001, 0.01, 0.1]}, cv=3)

scores = cross_val_score(grid, X, y, cv=4)
print(f"Accuracy of the tuned model: {scores.mean():.3f}")
