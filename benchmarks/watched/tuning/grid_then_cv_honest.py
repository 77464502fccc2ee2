"""An SVM tuned by grid search, then cross-validated."""

from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.svm import SVC

X, y = make_classification(140, 30, flip_y=0.3, random_state=10)
search = GridSearchCV(SVC(), {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1]}, cv=3)
print(cross_val_score(search, X, y, cv=5).mean())
print("deployed with", search.fit(X, y).best_params_)
