"""Flag urgent support tickets from a low-rank summary of selected terms."""

import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import SelectPercentile, chi2
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC


def load_tickets(n=260):
    rng = np.random.default_rng(27)
    urgent = rng.integers(0, 2, n).tolist()
    texts = [" ".join(f"term{t}" for t in rng.integers(0, 1500, 45)) for _ in urgent]
    return [text + " outage" * int(u and rng.random() < 0.3) for text, u in zip(texts, urgent, strict=True)], urgent


docs, urgent = load_tickets()
reduce = make_pipeline(CountVectorizer(), SelectPercentile(chi2, percentile=10), TruncatedSVD(20, random_state=27))
topics = reduce.fit_transform(docs, urgent)
X_train, X_test, y_train, y_test = train_test_split(topics, urgent, random_state=27)
print("accuracy", LinearSVC(random_state=27).fit(X_train, y_train).score(X_test, y_test))
