"""
Each leak, its finding and its cure
===================================

The labels here are noise, so an honest AUC is near 0.5.
"""

import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex

rng = np.random.default_rng(0)
wide, y = rng.normal(size=(120, 1000)), np.arange(120) % 3 == 0
X, bayes, nearest = wide[:, :8], GaussianNB(), KNeighborsClassifier(1)


def show(title, model, X, y, **options):
    result = ex.evaluate(model, X, y, scoring="roc_auc", random_state=0, **options)
    print(f"{title}: {result.estimate('roc_auc')}", *result.findings, sep="\n  ")


# %%
# Selection before the split, done to the data or hidden in a frozen step.
selector = SelectKBest(k=30).fit(wide, y)
show("Leak", bayes, selector.transform(wide), y)
show("Leak", make_pipeline(FrozenEstimator(selector), bayes), wide, y)
show("Cure", ex.PipelineSafeSelector(SelectKBest(k=30), bayes), wide, y)

# %%
# Oversampling before the split.
copied = np.append(np.arange(120), np.flatnonzero(y))
show("Leak", DecisionTreeClassifier(), X[copied], y[copied])
show("Cure", DecisionTreeClassifier(class_weight="balanced"), X, y)

# %%
# One patient's visits on both sides of a split.
patient = np.arange(120).repeat(3)
visits = X[patient] + rng.normal(scale=0.2, size=(360, 8))
show("Leak", nearest, visits, y[patient], groups=patient, cv=KFold(5, shuffle=True))
show("Cure", nearest, visits, y[patient], groups=patient)

# %%
# A column that is only known after the outcome.
days_of_treatment = y * rng.integers(1, 30, 120)
show("Leak", bayes, np.column_stack([X, days_of_treatment]), y)
show("Cure", bayes, X, y)


# %%
# Some leaks leave no trace in the data. The audit finds them by rerunning the analysis on shuffled labels.
def auc(model, X, y):
    return cross_val_score(model, X, y, cv=3, scoring="roc_auc").mean()


ward = rng.integers(30, size=(120, 1))
search = GridSearchCV(DecisionTreeClassifier(max_features=1), {"random_state": range(8)}, cv=2, scoring="roc_auc")
for title, data, analysis in [
    ("Target encoding before the split", ward, lambda X, y: auc(bayes, TargetEncoder().fit(X, y).transform(X), y)),
    ("Target encoding in the Pipeline", ward, lambda X, y: auc(make_pipeline(TargetEncoder(), bayes), X, y)),
    ("The best score of a search", X, lambda X, y: search.fit(X, y).best_score_),
    ("The search, cross-validated", X, lambda X, y: auc(search, X, y)),
]:
    print(title, ex.audit_leakage(analysis, data, y, scoring="roc_auc", random_state=0), sep="\n  ")
