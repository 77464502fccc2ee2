"""Random forest regression with R2 worked out by hand."""

from sklearn.datasets import load_diabetes
from sklearn.ensemble import RandomForestRegressor


def r2(truth, guess):
    return 1 - ((truth - guess) ** 2).sum() / ((truth - truth.mean()) ** 2).sum()


data = load_diabetes(as_frame=True).frame.sample(frac=1, random_state=0)
X, y = data.iloc[:, :-1].values, data.iloc[:, -1].values
rf = RandomForestRegressor(30, random_state=0)
print("R2", r2(y[330:], rf.fit(X[:330], y[:330]).predict(X[330:])))
