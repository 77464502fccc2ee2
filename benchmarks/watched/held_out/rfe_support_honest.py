import numpy as np
import pandas as pd
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline

r = np.random.default_rng(16)
X = pd.DataFrame(r.normal(size=(90, 120))).add_prefix("radiomic_")
y = r.integers(0, 2, 90)
rfe = RFE(LogisticRegression(), n_features_to_select=10, step=20)
model = LogisticRegression()
model = make_pipeline(rfe, model)
p = cross_val_predict(model, X, y, method="predict_proba")[:, 1]
print("auc", roc_auc_score(y, p))
