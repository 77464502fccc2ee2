import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import MinMaxScaler

r = np.random.default_rng(30)
df = pd.DataFrame(r.normal(size=(140, 400))).add_prefix("q")
df["sex"] = r.choice(["m", "f"], 140)
df["outcome"] = r.choice(["yes", "no"], 140)
y = df.pop("outcome").map({"yes": 1, "no": 0})
X = pd.get_dummies(df, drop_first=True).astype(float)
a, b, ya, yb = train_test_split(X, y, test_size=0.35, random_state=0)
c = a.corrwith(ya).abs()
drop = c[c < 0.16].index
a = a.drop(columns=drop)
b = b.drop(columns=drop)
sc = MinMaxScaler().fit(a)
for m in (LogisticRegression(), GaussianNB()):
    m.fit(sc.transform(a), ya)
    print(type(m).__name__, (m.predict(sc.transform(b)) == yb).mean())
