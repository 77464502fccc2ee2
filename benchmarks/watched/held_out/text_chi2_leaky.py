import numpy as np
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB

r = np.random.RandomState(11)
docs = [" ".join("w%d" % i for i in r.randint(0, 3000, 50)) for _ in range(240)]
labels = list(r.choice(["spam", "ham"], 240))
vec, sel, tf = CountVectorizer(), SelectKBest(chi2, k=200), TfidfTransformer()
Z = sel.fit_transform(vec.fit_transform(docs), labels)
A, B, ya, yb = train_test_split(Z, labels, random_state=0)
nb = MultinomialNB().fit(tf.fit_transform(A), ya)
print("acc", metrics.accuracy_score(yb, nb.predict(tf.transform(B))))
