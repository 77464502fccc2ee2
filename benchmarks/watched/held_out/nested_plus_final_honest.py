from sklearn.datasets import make_classification
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

X, y = make_classification(120, 60, random_state=0)
g = GridSearchCV(make_pipeline(SelectKBest(), SVC()), {"selectkbest__k": [3, 10, 30], "svc__C": [1, 10]}, cv=3)
g.fit(X, y)  # the model to ship
print(g.best_params_, g.best_estimator_[0].get_support(indices=True))
print("nested", cross_val_score(g, X, y, cv=4).mean())
print("default baseline", cross_val_score(SVC(), X, y, cv=4).mean())
