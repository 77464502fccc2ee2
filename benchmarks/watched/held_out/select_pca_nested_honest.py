import numpy as np
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectPercentile
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

r = np.random.default_rng(24)
X = r.lognormal(size=(70, 1000))
y = np.tile([0, 1], 35)
X = np.log2(X + 1)
out = []
for a, b in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
    pipe = make_pipeline(SelectPercentile(percentile=4), PCA(5, random_state=0), SVC())
    g = GridSearchCV(pipe, {"svc__C": [0.1, 1, 10]}, cv=3).fit(X[a], y[a])
    out.append(balanced_accuracy_score(y[b], g.predict(X[b])))
print("bacc", np.mean(out))
