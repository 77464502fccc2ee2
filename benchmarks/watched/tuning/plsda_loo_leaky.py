"""PLS scores into LDA with leave-one-out."""

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import LeaveOneOut
from sklearn.preprocessing import StandardScaler

rng = np.random.default_rng(3)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
X = StandardScaler().fit_transform(expr)
y = (status == "tumour").to_numpy().astype(int)
scores = PLSRegression(2).fit(X, y).transform(X)
hits = 0
for tr, te in LeaveOneOut().split(X):
    lda = LinearDiscriminantAnalysis().fit(scores[tr], y[tr])
    hits += int(lda.predict(scores[te])[0] == y[te][0])
print("LOO accuracy", hits / len(y))
