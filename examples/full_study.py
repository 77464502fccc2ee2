"""
A full study, from data frame to LaTeX
======================================

Simulated patients have several samples each. Patients stay together in the outer folds and in the search inside them.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex

rng = np.random.default_rng(0)
patient, ill = np.arange(120).repeat(rng.integers(1, 6, 120)), rng.random(120) < 0.4
levels = (rng.normal(size=(120, 40)) + np.outer(ill, np.arange(40) < 4))[patient] + rng.normal(
    size=(len(patient), 40)
) / 2
frame = pd.DataFrame(levels).add_prefix("gene_")
frame = frame.assign(
    patient=patient, site=np.where(patient % 2, "north", "south"), state=np.where(ill[patient], "ill", "well")
)

# %%
# The study itself.
tuned = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=3)
models = {"logistic": ex.PipelineSafeSelector(estimator=tuned), "bayes": GaussianNB()}
result = ex.evaluate(
    models, frame.filter(like="gene_"), frame.state, groups=frame.patient, pos_label="ill", random_state=0
)
patients = result.per_group()
print(patients.summary(["roc_auc", "sensitivity", "specificity", "brier"]).to_latex())
print(patients.compare("roc_auc"), end="\n\n")
print(result.summary("roc_auc", by=frame.site), end="\n\n")
print(result.selected_features("logistic"))
patients.plot("roc", "calibration", "decision", "risk")
plt.show()
