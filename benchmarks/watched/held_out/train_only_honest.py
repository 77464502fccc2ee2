from sklearn.datasets import load_diabetes
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import r2_score

df = load_diabetes(as_frame=True).frame
tr = df.sample(frac=0.75, random_state=0)
te = df.drop(tr.index)
m = GradientBoostingRegressor(random_state=0).fit(tr.iloc[:, :-1].values, tr["target"])
out = te.copy()
out["pred"] = m.predict(te.iloc[:, :-1].values)
print("r2", r2_score(out.target, out.pred))
