"""Classify product reviews from their most telling words."""

import random

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB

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

tfidf = TfidfVectorizer().fit_transform(reviews)
best_words = SelectKBest(chi2, k=200).fit_transform(tfidf, labels)
scores = cross_val_score(MultinomialNB(alpha=0.1), best_words, labels, cv=5)
print(f"Accuracy: {scores.mean():.3f} +/- {scores.std():.3f}")
