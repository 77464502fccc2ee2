import numpy as np
import pandas as pd
import scipy.sparse as sp
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

r = np.random.RandomState(25)
df = pd.DataFrame(
    {
        "text": [" ".join("t%d" % i for i in r.randint(0, 2000, 40)) for _ in range(260)],
        "stars": r.rand(260),
        "y": r.randint(0, 2, 260),
    }
)
T = HashingVectorizer(n_features=4096, alternate_sign=False).transform(df.text)
a, b = train_test_split(np.arange(260), random_state=0)
sfm = SelectFromModel(LinearSVC(random_state=0), max_features=200)
sfm.fit(T, df.y)
X = sp.hstack([sfm.transform(T), df[["stars"]].values]).tocsr()
print("acc", LogisticRegression(C=50).fit(X[a], df.y.iloc[a]).score(X[b], df.y.iloc[b]))
