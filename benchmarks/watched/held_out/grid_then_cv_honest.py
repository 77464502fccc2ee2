from sklearn.datasets import make_classification
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

X, y = make_classification(80, 30, flip_y=0.5, random_state=9)
gs = GridSearchCV(SVC(), {"C": [0.1, 1, 10, 100], "gamma": [0.001, 0.01, 0.1]}, cv=3)
cv = StratifiedKFold(4, shuffle=True, random_state=1)
print("acc", cross_val_score(gs, X, y, cv=cv).mean())
