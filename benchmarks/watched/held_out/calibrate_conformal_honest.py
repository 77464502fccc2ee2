from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.model_selection import train_test_split
from xgboost import XGBClassifier

X, y = make_classification(900, 12, flip_y=0.2, random_state=0)
a, b, ya, yb = train_test_split(X, y, random_state=0)
a, v, ya, yv = train_test_split(a, ya, random_state=0)
m = XGBClassifier(n_estimators=100, early_stopping_rounds=5, n_jobs=1).fit(a, ya, eval_set=[(v, yv)], verbose=False)
print("validation", log_loss(yv, m.predict_proba(v)))
c = CalibratedClassifierCV(FrozenEstimator(m)).fit(v, yv)
print("test brier", brier_score_loss(yb, c.predict_proba(b)[:, 1]))
