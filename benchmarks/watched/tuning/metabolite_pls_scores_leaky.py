"""Tell cases from controls by the PLS scores of their metabolite profiles."""

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

rng = np.random.default_rng(7)
status = np.repeat([0, 1], 35)
peaks = rng.lognormal(size=(70, 400))
peaks[status == 1, :5] *= 1.5
X = np.log2(peaks)

latent = PLSRegression(n_components=2).fit(X, status).transform(X)
accuracies = []
for train, test in StratifiedKFold(5, shuffle=True, random_state=7).split(X, status):
    svm = SVC(kernel="linear").fit(latent[train], status[train])
    predicted = svm.predict(latent[test])
    accuracies.append(np.mean(predicted == status[test]))
print("mean accuracy", sum(accuracies) / len(accuracies))
