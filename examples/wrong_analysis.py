"""
The wrong way to cross-validate
===============================

A plain scikit-learn script, with the mistake of Hastie, Tibshirani and Friedman (2009, section 7.10.2). The labels have
nothing to do with the columns, so the true accuracy is 50%. ``evalx watch examples/wrong_analysis.py`` finds the
mistake, and gives the honest score.
"""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

X, y = np.random.default_rng(1).normal(size=(50, 5000)), np.arange(50) % 2
best = SelectKBest(k=100).fit_transform(X, y)
print("accuracy:", cross_val_score(KNeighborsClassifier(1), best, y).mean().round(2))
