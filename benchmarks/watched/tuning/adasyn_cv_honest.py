"""Fraud detection with ADASYN under cross-validation."""

from imblearn.over_sampling import ADASYN
from imblearn.pipeline import make_pipeline as imb_pipeline
from sklearn.datasets import make_classification
from sklearn.model_selection import (
    StratifiedKFold,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

X, y = make_classification(400, 12, weights=[0.9], flip_y=0.08, random_state=8)
X = StandardScaler().fit_transform(X)
model = imb_pipeline(ADASYN(random_state=0), KNeighborsClassifier(3))
print(cross_val_score(model, X, y, cv=StratifiedKFold(5, shuffle=True, random_state=0), scoring="recall").mean())
