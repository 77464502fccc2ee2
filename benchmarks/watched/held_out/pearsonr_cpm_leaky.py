import numpy as np
from scipy.stats import pearsonr
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold

r = np.random.default_rng(27)
edges = r.normal(size=(60, 250))
iq = r.normal(100, 15, 60)


def pick(E, b):
    res = [pearsonr(E[:, j], b) for j in range(E.shape[1])]
    return np.array([x[0] > 0 and x[1] < 0.1 for x in res])


mask = pick(edges, iq)
pred = np.zeros(60)
for a, b in KFold(3).split(edges):
    m = LinearRegression().fit(edges[a][:, mask], iq[a])
    pred[b] = m.predict(edges[b][:, mask])
print("r", pearsonr(pred, iq)[0])
