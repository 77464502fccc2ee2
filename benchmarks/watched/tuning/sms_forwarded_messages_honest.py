"""Filter spam in a dump of text messages, many of them forwarded."""

import random

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline

random.seed(99)
words = [f"w{i}" for i in range(900)]
inbox = []
for _ in range(200):
    label = random.choice(["spam", "ham"])
    text = " ".join(random.sample(words, 14)) + (" prize" if label == "spam" and random.random() < 0.35 else "")
    inbox += [(text, label)] * random.choice([1, 1, 2, 4])

inbox = list(dict.fromkeys(inbox))
texts = [text for text, _ in inbox]
labels = [label for _, label in inbox]
spam_filter = make_pipeline(TfidfVectorizer(), LogisticRegression(C=10))
cv = StratifiedKFold(5, shuffle=True, random_state=99)
print("Accuracy:", cross_val_score(spam_filter, texts, labels, cv=cv).mean())
