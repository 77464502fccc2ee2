"""
Three ways to average ROC curves
================================

Merging pools the folds and shows no spread. Vertical averaging fixes the false positive rate. Threshold averaging fixes
what a user really controls, the threshold, so both rates vary. The band and the crosses show the spread between folds;
they are not confidence bands.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import sklearn_evalx as ex

X, y = make_classification(300, class_sep=0.6, random_state=0)
result = ex.evaluate(LogisticRegression(), X, y, cv=10)
figure, axes = plt.subplots(1, 3, figsize=(13, 4.2), layout="constrained")
for ax, method in zip(axes, ["merge", "vertical", "threshold"], strict=True):
    ex.plot.RocDisplay(result.roc(method=method), name=method).plot(ax)
plt.show()
