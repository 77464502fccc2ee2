import pandas as pd
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import recall_score
from sklearn.model_selection import train_test_split
from sklearn.utils import resample

X, y = make_classification(600, 10, weights=[0.88], flip_y=0.15, class_sep=0.4, random_state=5)
df = pd.DataFrame(X).add_prefix("c").assign(stroke=y)


def balance(d):
    maj, mino = d[d.stroke == 0], d[d.stroke == 1]
    return pd.concat([maj, resample(mino, n_samples=len(maj), random_state=1)]).reset_index(drop=True)


tr, te = train_test_split(df, random_state=2)
tr = balance(tr)
m = RandomForestClassifier(40, random_state=0).fit(tr.drop(columns="stroke"), tr.stroke)
print("recall", recall_score(te.stroke, m.predict(te.drop(columns="stroke"))))
