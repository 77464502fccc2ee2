import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold

r = np.random.default_rng(14)
spectra = r.normal(size=(60, 400))
y = np.tile([0, 1], 30)
acc = []
for a, b in StratifiedKFold(5).split(spectra, y):
    T = PLSRegression(3).fit(spectra[a], y[a]).transform(spectra)
    acc.append(accuracy_score(y[b], LDA().fit(T[a], y[a]).predict(T[b])))
print("acc", np.mean(acc))
