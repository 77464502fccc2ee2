"""
Choosing a number of clusters
=============================

The silhouette scorer needs no ``y``. In a Pipeline it measures distances where the clusterer saw them, after scaling.
"""

import matplotlib.pyplot as plt
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sklearn_evalx as ex

X, _ = make_blobs(400, centers=[[0, 0], [6, 0], [0, 6], [7, 7]], cluster_std=1.2, random_state=0)
model, counts = make_pipeline(StandardScaler(), KMeans(n_init=5, random_state=0)), range(2, 9)
search = GridSearchCV(model, {"kmeans__n_clusters": counts}, scoring=ex.get_scorer("silhouette")).fit(X)
print(search.best_params_)

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4), layout="constrained")
left.plot(counts, search.cv_results_["mean_test_score"], marker="o")
left.set(xlabel="Number of clusters", ylabel="Silhouette of the held-out rows")
ex.plot.SilhouetteDisplay.from_predictions(search.best_estimator_[0].transform(X), search.predict(X), ax=right)
plt.show()
