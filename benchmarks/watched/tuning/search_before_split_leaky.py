"""A tree tuned by random search, then judged on a hold-out."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.tree import DecisionTreeClassifier

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
space = {"max_depth": range(1, 10), "min_samples_leaf": range(1, 20)}
search = RandomizedSearchCV(DecisionTreeClassifier(random_state=0), space, n_iter=8, cv=3, random_state=0)
search.fit(X, y)
X_tr, X_te, y_tr, y_te = train_test_split(X, y, random_state=12)
tree = search.best_estimator_.fit(X_tr, y_tr)
print("train", tree.score(X_tr, y_tr), "test", tree.score(X_te, y_te))
