"""Classify product reviews from their most telling words."""

import random

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

random.seed(3)
vocabulary = [f"word{i}" for i in range(2000)]
reviews, labels = [], []
for _ in range(240):
    label = random.choice(["pos", "neg"])
    words = random.choices(vocabulary, k=40)
    if random.random() < 0.3:
        words.append("great" if label == "pos" else "awful")
    reviews.append(" ".join(words))
    labels.append(label)

model = make_pipeline(TfidfVectorizer(), SelectKBest(chi2, k=200), MultinomialNB(alpha=0.1))
scores = cross_val_score(model, reviews, labels, cv=5)
print(f"Accuracy: {scores.mean():.3f} +/- {scores.std():.3f}")
