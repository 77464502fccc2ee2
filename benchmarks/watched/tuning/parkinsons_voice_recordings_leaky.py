"""Screen new patients for Parkinson's disease from six voice recordings each."""

import numpy as np
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

rng = np.random.default_rng(6)
patient = np.repeat(np.arange(40), 6)
diagnosis = rng.integers(0, 2, 40)
voice = rng.normal(size=(40, 22)) + 0.2 * diagnosis[:, None]
X = voice[patient] + rng.normal(scale=0.3, size=(240, 22))
y = diagnosis[patient]

clf = make_pipeline(StandardScaler(), SVC(C=10))
scores = cross_val_score(clf, X, y, cv=KFold(5, shuffle=True, random_state=6))
print("Accuracy:", scores.mean().round(3))
