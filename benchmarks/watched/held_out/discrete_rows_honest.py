import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

r = np.random.default_rng(0)
n = 900  # independent passengers, few possible rows
df = pd.DataFrame(
    {"pclass": r.integers(1, 4, n), "sex": r.integers(0, 2, n), "sibsp": r.poisson(0.6, n), "port": r.integers(0, 3, n)}
)
df["fare"] = df.pclass.map({1: 71.28, 2: 21.07, 3: 7.925}) * (1 + df.sibsp)
y = (r.random(n) < 0.15 + 0.55 * df.sex + 0.1 * (df.pclass == 1)).astype(int)
a, b, ya, yb = train_test_split(df, y, random_state=0)
print("acc", DecisionTreeClassifier(random_state=0).fit(a, ya).score(b, yb))
