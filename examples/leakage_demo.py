"""
The wrong and the right way to cross-validate
=============================================

Fifty samples have 5,000 features of pure noise, so every model's true error is 50%. Choosing the 100 features that
correlate best with the labels *before* cross-validation reports almost no error. Choosing them inside each fold tells
the truth. The design is that of Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning*, 7.10.2.
"""

import warnings

import matplotlib.pyplot as plt
import numpy as np
from sklearn.neighbors import KNeighborsClassifier

import sklearn_evalx as ex


def correlations(X, y):
    X, y = X - X.mean(axis=0), y - y.mean()
    return y @ X / (np.linalg.norm(X, axis=0) * np.linalg.norm(y))


def best_100(X, y):
    return np.argsort(-abs(correlations(X, y)))[:100]


warnings.simplefilter("ignore", ex.exceptions.LeakWarning)  # each wrong run warns; its finding is printed below
nearest = KNeighborsClassifier(1)
safe = ex.PipelineSafeSelector(best_100, nearest)
rng, y = np.random.default_rng(0), np.arange(50) % 2
errors, held_out = {"wrong": [], "right": []}, {"wrong": [], "right": []}
for simulation in range(50):
    X = rng.standard_normal((50, 5000))
    splits = list(ex.RepeatedStratifiedCV(5, 1, random_state=simulation).split(X, y))
    results = {
        "wrong": ex.evaluate(nearest, X[:, best_100(X, y)], y, cv=splits, scoring="error_rate"),
        "right": ex.evaluate(safe, X, y, cv=splits, scoring="error_rate"),
    }
    for way, result in results.items():
        errors[way].append(result.estimate("error_rate").estimate)
        for train, test in splits:
            # Each feature is turned so that it correlates positively in the rows that chose it.
            seen = train if way == "right" else np.arange(50)
            chosen = X[:, best_100(X[seen], y[seen])]
            held_out[way].extend(correlations(chosen[test], y[test]) * np.sign(correlations(chosen[seen], y[seen])))

print("Mean error on pure noise, over 50 simulations (the truth is 50%)")
print(f"  selected before cross-validation:   {np.mean(errors['wrong']):5.1%}  (published:  1.4%)")
print(f"  selected with PipelineSafeSelector: {np.mean(errors['right']):5.1%}  (published: 51.2%)\n")

# %%
# ``evaluate`` sees the wrong way from the columns alone.
for way, result in results.items():
    print(f"Findings for the {way} way:", *(result.findings or ["none"]), sep="\n  ")

# %%
# Features that were chosen on all rows still correlate with the labels of the held-out rows.
figure, axes = plt.subplots(2, sharex=True, figsize=(6, 4.5), layout="constrained")
titles = {"wrong": "Selected before cross-validation", "right": "Selected inside each fold"}
for ax, (way, values), color in zip(axes, held_out.items(), ["#D55E00", "#0072B2"], strict=True):
    ax.hist(values, bins=40, range=(-1, 1), color=color)
    ax.axvline(0, color="black", linestyle=":")
    ax.set(title=f"{titles[way]}: mean {np.mean(values):.2f}", ylabel="Features")
axes[1].set_xlabel("Correlation of the selected features with the labels, in the held-out rows")
figure.savefig("leakage_demo.png")
