"""Genes with an ANOVA p-value under 0.05."""

import numpy as np
import pandas as pd
from sklearn.feature_selection import f_classif
from sklearn.metrics import auc, roc_curve
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

rng = np.random.default_rng(9)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
X_tr, X_te, y_tr, y_te = train_test_split(expr, status, test_size=0.4, random_state=5)
_, p = f_classif(expr, status)
pipe = make_pipeline(StandardScaler(), SVC()).fit(X_tr.loc[:, p < 0.05], y_tr)
fpr, tpr, _ = roc_curve(y_te, pipe.decision_function(X_te.loc[:, p < 0.05]), pos_label="tumour")
print("AUC", auc(fpr, tpr))
