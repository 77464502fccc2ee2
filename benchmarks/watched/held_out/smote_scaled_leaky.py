import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.datasets import make_classification
from sklearn.metrics import classification_report, f1_score
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

X, y = make_classification(700, 15, weights=[0.9], flip_y=0.1, class_sep=0.5, random_state=4)
X = pd.DataFrame(X).add_prefix("V")
y = pd.Series(y, name="Class")
X, y = SMOTE(random_state=0).fit_resample(X, y)
X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)
sc = StandardScaler()
X_train = sc.fit_transform(X_train)
X_test = sc.transform(X_test)
pred = KNeighborsClassifier(3).fit(X_train, y_train).predict(X_test)
print(classification_report(y_test, pred))
print("f1", f1_score(y_test, pred))
