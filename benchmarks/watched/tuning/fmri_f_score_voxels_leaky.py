"""Decode faces versus houses from the most responsive voxels."""

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import StratifiedKFold

rng = np.random.default_rng(64)
condition = np.tile([0, 1], 40)
betas = rng.standard_normal((80, 4000))
betas[condition == 1, :15] += 0.4

f_values, _ = f_classif(betas, condition)
voxels = np.argsort(-f_values)[:60]
hits = []
for train, test in StratifiedKFold(n_splits=8).split(betas, condition):
    decoder = RidgeClassifier().fit(betas[np.ix_(train, voxels)], condition[train])
    hits.extend(decoder.predict(betas[np.ix_(test, voxels)]) == condition[test])
print(f"Decoding accuracy: {100 * np.mean(hits):.1f}%")
