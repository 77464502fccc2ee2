import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split


class Experiment:
    def __init__(self, seed):
        r = np.random.default_rng(seed)
        self.X = pd.DataFrame(r.normal(size=(100, 300))).add_prefix("gene")
        self.y = pd.Series(r.integers(0, 2, 100))

    def rank(self, X, y):
        et = ExtraTreesClassifier(150, random_state=0).fit(X, y)
        self.top = pd.Series(et.feature_importances_, index=X.columns).nlargest(15).index

    def run(self):
        a, b, ya, yb = train_test_split(self.X, self.y, test_size=0.4, random_state=0)
        self.rank(self.X, self.y)
        return LogisticRegression().fit(a[self.top], ya).score(b[self.top], yb)


if __name__ == "__main__":
    print("acc", Experiment(12).run())
