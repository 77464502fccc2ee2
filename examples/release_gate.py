"""
Gate a new model against a saved one
====================================

The model in use was evaluated once, and its result saved. A candidate is evaluated on the same splits, and may replace
it only if its AUC is shown to be no more than 0.01 worse. The old model is not fitted again.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
ex.evaluate({"in use": GaussianNB()}, X, y, random_state=0).save("in_use.evalx")

# %%
# Later, and perhaps with other columns:
old = ex.Evaluation.load("in_use.evalx")
new = ex.evaluate({"candidate": LinearDiscriminantAnalysis()}, X.filter(like="worst"), y, cv=old.splits)
table = old.join(new).compare("roc_auc", reference="in use", margin=0.01)
print(table)

# %%
# "Inconclusive" does not pass: too few rows are no evidence of being as good.
print("Release" if table["verdict"][0] in ("better", "equivalent", "not worse") else "Hold back")
