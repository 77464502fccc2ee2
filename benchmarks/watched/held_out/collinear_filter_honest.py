import numpy as np
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

df = load_breast_cancer(as_frame=True).frame
tr, te = train_test_split(df, random_state=0)
c = tr.drop(columns="target").corr().abs()
up = c.where(np.triu(np.ones(c.shape, bool), 1))
keep = [k for k in up if not (up[k] > 0.9).any()]
m = RandomForestClassifier(40, random_state=0).fit(tr[keep], tr.target)
print("test", m.score(te[keep], te.target))
final = RandomForestClassifier(40, random_state=0).fit(df[keep], df.target)
print(sorted(zip(final.feature_importances_.round(3), keep, strict=False))[-3:])
