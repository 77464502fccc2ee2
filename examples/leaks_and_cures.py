"""
Each leak, its finding and its cure
===================================

The columns here say nothing about the labels, so an honest AUC is near 0.5.
"""

from textwrap import fill

import numpy as np
import pandas as pd
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex

rng, n = np.random.default_rng(0), 300
wide, y = rng.normal(size=(n, 2000)), rng.permutation(n) < n / 3
X = pd.DataFrame(wide[:, :8]).add_prefix("x")
bayes, nearest, tree = GaussianNB(), KNeighborsClassifier(1), DecisionTreeClassifier()
NO_LEAKS = {"no_better_than_majority", "miscalibrated"}  # true of these poor models, and left out


def show(title, model, X, y, measure="roc_auc", cv=None, **options):
    cv = cv or ex.RepeatedStratifiedCV(5, 2)
    result = ex.evaluate(model, X, y, scoring=measure, cv=cv, random_state=0, **options)
    leaks = [finding for finding in result.findings if finding.code not in NO_LEAKS]
    print(f"{title}: {result.estimate(measure)}")
    for finding in leaks:
        print(fill(str(finding), 100, initial_indent="  ", subsequent_indent="  "))
    return leaks


# %%
# Selection before the split
# --------------------------
# It may be done to the data, or hidden in a frozen step.
selector = SelectKBest(k=30).fit(wide, y)
show("Leak", bayes, selector.transform(wide), y)
show("Leak", make_pipeline(FrozenEstimator(selector), bayes), wide, y)
_ = show("Cure", ex.PipelineSafeSelector(SelectKBest(k=30), bayes), wide, y)

# %%
# SMOTE before the split
# ----------------------
show("Leak", nearest, *SMOTE(random_state=0).fit_resample(X, y))
_ = show("Cure", make_sampling_pipeline(SMOTE(), nearest), X, y)

# %%
# Noisy copies
# ------------
# The finding knows which rows belong together.
source = np.append(np.arange(n), np.arange(n // 2))
augmented = X.to_numpy()[source] + rng.normal(scale=0.01, size=(len(source), 8))
(finding,) = show("Leak", nearest, augmented, y[source])
_ = show("Cure", nearest, augmented, y[source], groups=finding.groups)

# %%
# One patient's visits on both sides
# ----------------------------------
# The patient's ID is gone, but age and height give it away. With the ID, a splitter that ignores it is refused.
patient = np.arange(n) // 3
age, height = rng.integers(30, 80, n), rng.integers(150, 195, n)
visits = X[["x0", "x1"]].assign(age=age[patient], height=height[patient])
(finding,) = show("Leak", nearest, visits, y[patient])
_ = show("Cure", nearest, visits, y[patient], groups=finding.groups)

# %%
# Target encoding before the split
# --------------------------------
ward = rng.integers(60, size=n)
show("Leak", bayes, X.assign(ward_rate=pd.Series(y).groupby(ward).transform("mean")), y)
encoder = make_column_transformer((TargetEncoder(), ["ward"]), remainder="passthrough")
_ = show("Cure", make_pipeline(encoder, bayes), X.assign(ward=ward), y)

# %%
# A column that is only known afterwards
# --------------------------------------
# A gap means that no death was recorded, which is so for all survivors and for some of the dead.
with_day = X.assign(day_of_death=np.where(y & (rng.random(n) < 0.8), rng.integers(1, 900, n), np.nan))
(finding,) = show("Leak", tree, with_day, y)
_ = show("Cure", tree, with_day.drop(columns=finding.columns), y)

# %%
# An ID that tells how the data was gathered
# ------------------------------------------
# Most cases were enrolled after most controls.
with_id = X.assign(record_id=np.argsort(np.argsort(y + rng.normal(scale=0.5, size=n))))
(finding,) = show("Leak", bayes, with_id, y)
_ = show("Cure", bayes, with_id.drop(columns=finding.columns), y)

# %%
# A time series under shuffled folds
# ----------------------------------
# These random walks have nothing to do with each other, so an honest R² is 0 or less.
walks = rng.normal(size=(n, 6)).cumsum(axis=0)
show("Leak", KNeighborsRegressor(), walks[:, 1:], walks[:, 0], "r2")
_ = show("Cure", KNeighborsRegressor(), walks[:, 1:], walks[:, 0], "r2", cv=5, time=np.arange(n))

# %%
# Without a model
# ---------------
# :func:`~sklearn_evalx.check_leakage` takes the data and, if you have one, your hold-out.
rows = np.arange(len(source))
for finding in ex.check_leakage(augmented, y[source], cv=(rows[:350], rows[350:])):
    print(finding.code, finding.rows[:5])


# %%
# Leaks that leave no trace in the data
# -------------------------------------
# The audit finds them by rerunning the analysis on shuffled labels.
search = GridSearchCV(DecisionTreeClassifier(max_features=1), {"random_state": range(8)}, cv=2, scoring="roc_auc")
for title, analysis in [
    ("The best score of a search", lambda X, y: search.fit(X, y).best_score_),
    ("The search, cross-validated", lambda X, y: cross_val_score(search, X, y, cv=3, scoring="roc_auc").mean()),
]:
    print(title, ex.audit_leakage(analysis, wide[:120, :8], y[:120], scoring="roc_auc", random_state=0), sep="\n  ")
