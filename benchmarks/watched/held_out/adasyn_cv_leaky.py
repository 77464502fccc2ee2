from imblearn.over_sampling import ADASYN
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_val_score
from xgboost import XGBClassifier

X, y = make_classification(400, 12, weights=[0.9], flip_y=0.15, class_sep=0.4, random_state=26)
m = XGBClassifier(n_estimators=30, n_jobs=1)
X, y = ADASYN(random_state=0).fit_resample(X, y)
print("auc", cross_val_score(m, X, y, scoring="roc_auc", cv=StratifiedKFold(5, shuffle=True, random_state=0)).mean())
