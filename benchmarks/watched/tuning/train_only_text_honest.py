"""TF-IDF spam classifier with a report."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import (
    confusion_matrix,
)
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC

rng = np.random.default_rng(20)
vocab = [f"word{i}" for i in range(1200)]
labels = ["spam" if i % 2 else "ham" for i in range(200)]
docs = [" ".join(rng.choice(vocab, 30)) + (" offer" if t == "spam" and rng.random() < 0.3 else "") for t in labels]
model = Pipeline([("tfidf", TfidfVectorizer()), ("svm", LinearSVC(random_state=0))])
pred = cross_val_predict(model, docs, labels, cv=4)
model.fit(docs, labels)
print(confusion_matrix(labels, pred))
print(model.predict(["offer word1 word2"]))
