"""
A regression, and why it errs
=============================

Two models of the progress of diabetes: their training beside their held-out error, the rows that they miss most, and a
report.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import sklearn_evalx as ex

X, y = load_diabetes(return_X_y=True, as_frame=True)
models = {"ridge": Ridge(0.1), "neighbours": KNeighborsRegressor(3)}
result = ex.evaluate(models, X, y, scoring=["rmse", "median_ae", "mape", "r2"], train_scores=True, random_state=0)
print(result, end="\n\n")
print(result.worst_rows(5, "ridge"), end="\n\n")

# %%
# A measure of your own needs no refit either.


def share_far_off(y_true, y_pred):
    return (abs(y_true - y_pred) > 100).mean()


print(result.compare(share_far_off))
result.to_html("regression.html", title="Progress of diabetes")
result.plot("predicted", "residuals")
plt.show()
