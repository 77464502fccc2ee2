"""Trace olive oils to their region from an LDA projection of their spectra."""

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import accuracy_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier

rng = np.random.default_rng(19)
region = np.repeat(["Apulia", "Crete", "Andalusia"], 50)
spectra = rng.normal(size=(150, 90))
spectra[region == "Crete", 10:14] += 0.6
spectra[region == "Apulia", 50:54] += 0.6

lda = LinearDiscriminantAnalysis(n_components=2)
X_train, X_test, y_train, y_test = train_test_split(spectra, region, stratify=region, random_state=19)
X_train = lda.fit_transform(X_train, y_train)
X_test = lda.transform(X_test)

classifier = KNeighborsClassifier().fit(X_train, y_train)
print("Accuracy:", accuracy_score(y_test, classifier.predict(X_test)))
