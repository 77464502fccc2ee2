"""Evaluate a protein panel found by recursive feature elimination."""

import pandas as pd
from sklearn.datasets import make_classification
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import StandardScaler

values, sepsis = make_classification(n_samples=90, n_features=500, n_informative=6, class_sep=0.6, random_state=31)
proteins = pd.DataFrame(values).add_prefix("P")

rfe = RFE(LogisticRegression(max_iter=500), n_features_to_select=15, step=0.2)
panel = rfe.fit_transform(StandardScaler().fit_transform(proteins), sepsis)
risk = cross_val_predict(LogisticRegression(), panel, sepsis, cv=5, method="predict_proba")[:, 1]
print(f"Cross-validated AUC = {roc_auc_score(sepsis, risk):.3f}")
