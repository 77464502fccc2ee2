"""Predict wheat yield from the markers that correlate with it."""

import numpy as np
import pandas as pd
from sklearn.linear_model import BayesianRidge
from sklearn.model_selection import train_test_split


def pick_markers(genotypes, trait, threshold=0.18):
    r = genotypes.corrwith(trait)
    return r[r.abs() > threshold].index


def main():
    rng = np.random.default_rng(88)
    snps = pd.DataFrame(rng.binomial(2, 0.35, size=(160, 800)), columns=[f"snp{i}" for i in range(800)])
    grain = 6 + 0.25 * snps.iloc[:, :5].sum(axis=1) + rng.normal(0, 1, 160)
    g_train, g_test, y_train, y_test = train_test_split(snps, grain, test_size=0.3, random_state=88)
    markers = pick_markers(g_train, y_train)
    model = BayesianRidge().fit(g_train[markers], y_train)
    print(f"{len(markers)} markers, test R2 {model.score(g_test[markers], y_test):.2f}")


if __name__ == "__main__":
    main()
