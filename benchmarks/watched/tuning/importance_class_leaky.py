"""Top features by tree importance inside a study class."""

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import (
    StratifiedKFold,
)
from sklearn.naive_bayes import GaussianNB


class Study:
    def __init__(self, X, y):
        self.X, self.y = X, y

    def top(self, X, y):
        trees = ExtraTreesClassifier(40, random_state=0).fit(X, y)
        return pd.Series(trees.feature_importances_, index=X.columns).nlargest(15).index

    def run(self):
        out = []
        cols = self.top(self.X, self.y)
        for tr, te in StratifiedKFold(4, shuffle=True, random_state=0).split(self.X, self.y):
            model = GaussianNB().fit(self.X.iloc[tr][cols], self.y.iloc[tr])
            out.append(model.score(self.X.iloc[te][cols], self.y.iloc[te]))
        return np.mean(out)


rng = np.random.default_rng(7)
expr = pd.DataFrame(rng.normal(size=(80, 400)), columns=[f"g{i}" for i in range(400)])
expr.index = [f"S{i:03d}" for i in range(80)]
status = pd.Series(rng.permutation(["tumour", "normal"] * 40), index=expr.index)
expr.loc[status == "tumour", ["g1", "g2"]] += 0.6
print(Study(expr, status).run())
