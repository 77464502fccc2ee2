"""Spam filter on chi-squared selected words."""

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.metrics import classification_report
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import MultinomialNB

rng = np.random.default_rng(0)
vocab = [f"word{i}" for i in range(1200)]
labels = ["spam" if i % 2 else "ham" for i in range(200)]
docs = [" ".join(rng.choice(vocab, 30)) + (" offer" if t == "spam" and rng.random() < 0.3 else "") for t in labels]
counts = CountVectorizer().fit_transform(docs)
counts = SelectKBest(chi2, k=100).fit_transform(counts, labels)
model = MultinomialNB()
pred = cross_val_predict(model, counts, labels, cv=5)
print(classification_report(labels, pred))
