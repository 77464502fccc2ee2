"""Detect card fraud after balancing the classes with SMOTE."""

from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

X, y = make_classification(n_samples=1000, n_features=20, weights=[0.94], flip_y=0.05, class_sep=0.6, random_state=42)

X, y = SMOTE(random_state=42).fit_resample(X, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=42)

rf = RandomForestClassifier(n_estimators=40, random_state=42)
rf.fit(X_train, y_train)
y_pred = rf.predict(X_test)
print("F1:", f1_score(y_test, y_pred))
