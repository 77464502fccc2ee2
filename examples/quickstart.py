"""
Two models on real data
=======================

A table with intervals, a comparison and a figure, for scikit-learn's breast-cancer data.
"""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_evalx as ex

data = load_breast_cancer()
models = {"logistic": make_pipeline(StandardScaler(), LogisticRegression()), "bayes": GaussianNB()}
result = ex.evaluate(models, data.data, data.target_names[data.target], pos_label="malignant", random_state=0)
print(result, end="\n\n")
print(result.compare("accuracy"), end="\n\n")

# %%
result.plot("roc", "calibration", "decision").savefig("quickstart.png")
