"""Predict ad clicks from target-encoded site and device names."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import TargetEncoder

rng = np.random.default_rng(14)
n = 700
ads = pd.DataFrame({col: [f"{col}-{i}" for i in rng.choice(400, n)] for col in ["site", "device", "campaign"]})
ads.loc[rng.random(n) < 0.03, "device"] = None
clicked = pd.Series(rng.binomial(1, np.where(ads["site"].str.endswith("7"), 0.8, 0.35)))

fold_scores = []
for tr, va in StratifiedKFold(n_splits=5, shuffle=True, random_state=14).split(ads, clicked):
    encoder = TargetEncoder(smooth=5.0).fit(ads.iloc[tr], clicked.iloc[tr])
    X_tr, X_va = encoder.transform(ads.iloc[tr]), encoder.transform(ads.iloc[va])
    clf = LogisticRegression().fit(X_tr, clicked.iloc[tr])
    fold_scores.append(clf.score(X_va, clicked.iloc[va]))
print("CV accuracy:", np.mean(fold_scores))
