from scipy.stats import randint
from sklearn.datasets import make_classification
from sklearn.model_selection import RandomizedSearchCV, train_test_split
from sklearn.tree import DecisionTreeClassifier

X, y = make_classification(200, 20, flip_y=0.3, random_state=10)
Xtr, Xte, ytr, yte = train_test_split(X, y, random_state=0)
rs = RandomizedSearchCV(
    DecisionTreeClassifier(random_state=0),
    {"max_depth": randint(1, 12), "min_samples_leaf": randint(1, 20)},
    n_iter=15,
    cv=3,
    random_state=0,
)
rs.fit(X, y)
best = rs.best_estimator_
best.fit(Xtr, ytr)
print("acc", best.score(Xte, yte))
