"""Cross-validate an intrusion detector on randomly oversampled traffic."""

from imblearn.over_sampling import RandomOverSampler
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.neighbors import KNeighborsClassifier

flows, attack = make_classification(n_samples=600, n_features=15, weights=[0.9], class_sep=0.5, random_state=8)

ros = RandomOverSampler(random_state=8)
flows, attack = ros.fit_resample(flows, attack)
model = KNeighborsClassifier(n_neighbors=3)

cv = StratifiedKFold(5, shuffle=True, random_state=8)
result = cross_validate(model, flows, attack, cv=cv, scoring=["recall", "roc_auc"])
print(f"recall {result['test_recall'].mean():.3f}  auc {result['test_roc_auc'].mean():.3f}")
