from sklearn.datasets import make_classification
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

X, y = make_classification(150, 90, n_informative=4, n_classes=3, random_state=15)
X = LinearDiscriminantAnalysis(n_components=2).fit_transform(X, y)
for name, m in {"nb": GaussianNB(), "svm": SVC(), "knn": KNeighborsClassifier()}.items():
    res = cross_validate(m, X, y, scoring=["accuracy", "f1_macro"])
    print(name, res["test_accuracy"].mean(), res["test_f1_macro"].mean())
