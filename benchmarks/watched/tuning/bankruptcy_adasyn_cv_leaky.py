"""Cross-validate a bankruptcy model with ADASYN oversampling."""

import pandas as pd
from imblearn.over_sampling import ADASYN
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC

values, bankrupt = make_classification(n_samples=700, n_features=24, weights=[0.92], class_sep=0.5, random_state=23)
ratios = pd.DataFrame(values).add_prefix("ratio_")

ratios, bankrupt = ADASYN(random_state=23).fit_resample(ratios, bankrupt)
model = SVC(C=5)

folds = StratifiedKFold(n_splits=5, shuffle=True, random_state=23)
f1 = cross_val_score(model, ratios, bankrupt, cv=folds, scoring="f1")
print(f"Mean F1 over {len(f1)} folds: {f1.mean():.3f}")
