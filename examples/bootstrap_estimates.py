"""
Bootstrap estimates of a model that overfits
============================================

One-nearest-neighbour memorises its rows, and these labels are noise, so the true error is 50%. The apparent error is 0.
The .632 and optimism-corrected estimates inherit much of that; .632+ notices the overfitting and corrects for it.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import sklearn_evalx as ex

X, y = np.random.default_rng(0).normal(size=(400, 10)), np.arange(400) % 2
result = ex.bootstrap_validate(KNeighborsClassifier(1), X, y, scoring="error_rate", random_state=0)
print(result)

names = ["apparent", "optimism_corrected", "point632", "point632_plus", "leave_one_out", "out_of_bag"]
figure, ax = plt.subplots(figsize=(6.5, 3.2), layout="constrained")
ax.bar_label(
    ax.barh(names, [getattr(result, name) for name in names], color="#0072B2"),
    fmt="%.2f",
    padding=3,
    backgroundcolor="white",
)
ax.axvline(0.5, color="black", linestyle=":", label="True error")
ax.set(xlabel="Estimated error rate", xlim=(0, 0.65))
ax.legend()
plt.show()
