"""Grade welds into three classes, with synthetic examples of the rare defects."""

import numpy as np
from imblearn.over_sampling import BorderlineSMOTE
from sklearn.datasets import make_classification
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold

X, grade = make_classification(500, 14, n_informative=5, n_classes=3, weights=[0.8, 0.12], flip_y=0.1, random_state=36)
sampler = BorderlineSMOTE(random_state=36)

results = []
for fit_rows, test_rows in StratifiedKFold(4, shuffle=True, random_state=36).split(X, grade):
    X_fit, y_fit = X[fit_rows], grade[fit_rows]
    X_fit, y_fit = sampler.fit_resample(X_fit, y_fit)
    trees = ExtraTreesClassifier(n_estimators=30, random_state=36).fit(X_fit, y_fit)
    results.append(balanced_accuracy_score(grade[test_rows], trees.predict(X[test_rows])))
print("Balanced accuracy:", np.mean(results))
