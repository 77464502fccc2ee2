"""
Tuned, then scored; against nested
==================================

A search's best score is the largest of many noisy numbers. On noise it lies above chance. Passing the search itself to
``evaluate`` repeats the tuning inside each fold, and scores it on rows that the tuning never saw.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier

import sklearn_evalx as ex

search = GridSearchCV(DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 9], "max_features": [1, 3, 9]}, cv=3)
rng, y, tuned, nested = np.random.default_rng(0), np.arange(60) % 2, [], []
for _ in range(15):
    X = rng.normal(size=(60, 20))
    tuned.append(search.fit(X, y).best_score_)
    result = ex.evaluate(search, X, y, cv=3, scoring="accuracy")
    nested.append(result.estimate("accuracy").estimate)
print(f"Mean accuracy on noise: {np.mean(tuned):.3f} tuned and then scored, {np.mean(nested):.3f} nested.\n")
print(result.chosen_params())

figure, ax = plt.subplots(figsize=(5, 4), layout="constrained")
ax.plot(["Tuned, then scored", "Nested"], [tuned, nested], marker="o", color="#0072B2", alpha=0.5)
ax.axhline(0.5, color="black", linestyle=":", label="Truth")
ax.set(ylabel="Accuracy on 15 sets of noise", xlim=(-0.3, 1.3))
ax.legend()
plt.show()
