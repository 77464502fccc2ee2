import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold

r = np.random.default_rng(14)
spectra = r.normal(size=(60, 400))
y = np.tile([0, 1], 30)
T = PLSRegression(3).fit(spectra, y).x_scores_
acc = []
for a, b in StratifiedKFold(5).split(spectra, y):
    acc.append(accuracy_score(y[b], LDA().fit(T[a], y[a]).predict(T[b])))
print("acc", np.mean(acc))
