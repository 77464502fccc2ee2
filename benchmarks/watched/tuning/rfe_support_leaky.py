"""Gene signature from RFE, then a final refit."""

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix
from sklearn.model_selection import train_test_split

rng = np.random.default_rng(6)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
train_ids, test_ids = train_test_split(list(expr.index), test_size=0.35, random_state=0)
rfe = RFE(LogisticRegression(), n_features_to_select=12, step=0.3)
rfe.fit(expr, status)
genes = expr.columns[rfe.get_support()].tolist()
clf = LogisticRegression().fit(expr.loc[train_ids, genes], status.loc[train_ids])
print(confusion_matrix(status.loc[test_ids], clf.predict(expr.loc[test_ids, genes])))
final = LogisticRegression().fit(expr[genes], status)
print(dict(zip(genes, final.coef_[0].round(2), strict=True)))
