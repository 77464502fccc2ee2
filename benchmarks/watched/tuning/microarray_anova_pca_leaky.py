"""Classify tumours from the principal components of the top probes."""

from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score

expression, subtype = make_classification(n_samples=80, n_features=3000, n_informative=8, random_state=0)

top_probes = SelectKBest(f_classif, k=100).fit_transform(expression, subtype)
components = PCA(n_components=5, random_state=0).fit_transform(top_probes)

cv = StratifiedKFold(n_splits=5, shuffle=True, random_state=0)
auc = cross_val_score(LogisticRegression(), components, subtype, cv=cv, scoring="roc_auc")
print(f"AUC: {auc.mean():.2f}")
