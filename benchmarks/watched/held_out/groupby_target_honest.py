import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split

r = np.random.RandomState(3)
df = pd.DataFrame(
    {"zip": ["z%d" % i for i in r.randint(0, 300, 700)], "age": r.normal(40, 10, 700), "inc": r.lognormal(size=700)}
)
df["churn"] = (r.rand(700) < 1 / (1 + np.exp(-(df.age - 40) / 15))).astype(int)
tr, te = train_test_split(df, random_state=1)
means = tr.groupby("zip")["churn"].mean()
tr = tr.assign(zip_te=tr.zip.map(means))
te = te.assign(zip_te=te.zip.map(means).fillna(tr.churn.mean()))
F = ["age", "inc", "zip_te"]
m = RandomForestClassifier(40, random_state=0).fit(tr[F], tr.churn)
print("auc", roc_auc_score(te.churn, m.predict_proba(te[F])[:, 1]))
