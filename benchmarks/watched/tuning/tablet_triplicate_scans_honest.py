"""Predict the dose of new tablets from spectra, each tablet scanned three times."""

import numpy as np
from sklearn.model_selection import GroupShuffleSplit
from sklearn.neighbors import KNeighborsRegressor

rng = np.random.default_rng(81)
dose = rng.uniform(80, 120, 70)
true_spectra = rng.normal(size=(70, 40)) + np.outer(dose - 100, np.linspace(0, 0.04, 40))
tablet = np.arange(70).repeat(3)
scans = true_spectra[tablet] + rng.normal(0, 0.05, size=(210, 40))
y = dose[tablet]

errors = []
for cal, val in GroupShuffleSplit(n_splits=5, test_size=0.2, random_state=81).split(scans, groups=tablet):
    knn = KNeighborsRegressor(n_neighbors=4, weights="distance").fit(scans[cal], y[cal])
    errors.append(np.sqrt(np.mean((knn.predict(scans[val]) - y[val]) ** 2)))
print(f"RMSEP: {np.mean(errors):.2f} mg")
