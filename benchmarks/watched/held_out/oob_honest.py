from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier

X, y = load_wine(return_X_y=True)
m = RandomForestClassifier(60, oob_score=True, random_state=0).fit(X, y)
print("train", m.score(X, y), "oob", m.oob_score_)
