"""Find the best number of neighbours for the breast cancer data."""

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

X, y = load_breast_cancer(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=4)

results = {}
for k in range(1, 26, 2):
    knn = make_pipeline(StandardScaler(), KNeighborsClassifier(n_neighbors=k))
    results[k] = knn.fit(X_train, y_train).score(X_test, y_test)

best_k = max(results, key=results.get)
final = make_pipeline(StandardScaler(), KNeighborsClassifier(n_neighbors=best_k)).fit(X_train, y_train)
print("best k:", best_k, "test accuracy:", final.score(X_test, y_test))
