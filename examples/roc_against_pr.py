"""
ROC against precision-recall, with rare positives
=================================================

With 20 positives among 2,020 rows, the two curves can disagree. The *broad* model ranks every positive fairly high. The
*sharp* model puts half of them at the very top and misses the rest. The first has the larger AUC; the second has the
larger average precision, and is the better one if only a few rows can be followed up.
"""

import matplotlib.pyplot as plt
import numpy as np

import sklearn_evalx as ex

rng = np.random.default_rng(0)
row = np.arange(2020)
y = row < 20
scores = {"broad": rng.normal(size=2020) + 1.8 * y, "sharp": rng.normal(size=2020) + 5 * (row < 10)}
print(ex.Evaluation.from_predictions(y, y_score=scores))

figure, (left, right) = plt.subplots(1, 2, figsize=(9, 4.2), layout="constrained")
ex.plot.RocDisplay.from_predictions(y, scores, ax=left)
ex.plot.PrDisplay.from_predictions(y, scores, ax=right)
plt.show()
