"""
Training against test error
===========================

Training error falls with every level of a tree. Test error falls, and then rises as the tree starts to fit noise.
"""

import matplotlib.pyplot as plt
from sklearn.datasets import load_diabetes
from sklearn.tree import DecisionTreeRegressor

import sklearn_evalx as ex

X, y = load_diabetes(return_X_y=True)
curve = ex.complexity_curve(
    DecisionTreeRegressor(), X, y, param_name="max_depth", param_range=range(1, 11), random_state=0
)
print(curve)
curve.plot()
plt.show()
