import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
a, b, ya, yb = train_test_split(X, y, random_state=0)
adv = RandomForestClassifier(30, random_state=0).fit(pd.concat([a, b]), np.r_[np.zeros(len(a)), np.ones(len(b))])
keep = a.columns[np.argsort(adv.feature_importances_)[:-5]]  # drop the columns that drift most; no test label is used
print("acc", RandomForestClassifier(30, random_state=0).fit(a[keep], ya).score(b[keep], yb))
