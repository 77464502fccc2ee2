"""Several measures from one set of bootstrap fits."""

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from tests.helpers import Scripted, fits_in, numbered, several_labels, two_classes

X, Y = two_classes(120, shift=0.6)
RESAMPLES = list(ex.BootstrapOOB(30, random_state=0).split(X))


def test_a_list_gives_each_measures_own_result_from_one_set_of_fits(tmp_path):
    names = ["roc_auc", "neg_brier", "calibration_slope"]
    result = ex.bootstrap_validate(Scripted(folder=tmp_path), numbered(X), Y, scoring=names, cv=RESAMPLES)
    assert fits_in(tmp_path) == 31 and list(result) == names and "optimism" in result._repr_html_()
    for row in result.summary():
        alone = ex.bootstrap_validate(GaussianNB(), X, Y, scoring=row["measure"], cv=RESAMPLES)
        assert result[row["measure"]] == alone
        assert row["apparent"] - row["optimism"] == pytest.approx(alone.optimism_corrected)
        assert row["low"] < row["corrected"] == alone.optimism_corrected < row["high"]


def test_the_interval_is_as_wide_as_the_apparent_score_varies():
    y = X[:, 0] + np.random.default_rng(1).normal(size=120)
    fits = [(LinearRegression().fit(X[train], y[train]), train) for train, _ in RESAMPLES]
    spread = np.std([fit.score(X[train], y[train]) for fit, train in fits])
    (row,) = ex.bootstrap_validate(LinearRegression(), X, y, scoring=["r2"], cv=RESAMPLES).summary(level=0.9)
    assert row["high"] - row["low"] == pytest.approx(1.25 * 2 * 1.645 * spread, rel=0.1)


def test_no_information_of_several_labels_pairs_whole_rows():
    features, y, _ = several_labels()
    model = OneVsRestClassifier(GaussianNB())
    predicted = model.fit(features, y).predict(features)
    result = ex.bootstrap_validate(model, features, y, scoring=["accuracy", "f1_micro"], cv=5, random_state=0)
    pairs = y.repeat(len(y), axis=0), np.tile(predicted, (len(y), 1))
    assert result["accuracy"].no_information == pytest.approx(sk.accuracy_score(*pairs), abs=0.015)
    assert result["f1_micro"].no_information == pytest.approx(sk.f1_score(*pairs, average="micro"), abs=0.015)


def test_with_skewed_errors_the_interval_holds_the_spread_of_the_apparent_score_and_of_the_optimism():
    y = X[:, 0] + np.random.default_rng(1).lognormal(sigma=1.5, size=120)
    losses = [(y - LinearRegression().fit(X[train], y[train]).predict(X)) ** 2 for train, _ in RESAMPLES]
    apparent = np.array([loss[train].mean() for loss, (train, _) in zip(losses, RESAMPLES)])
    (row,) = ex.bootstrap_validate(LinearRegression(), X, y, scoring=["mse"], cv=RESAMPLES).summary(level=0.5)
    for draws in (apparent, np.mean(losses, axis=1) - apparent):
        off = draws - draws.mean()
        assert row["corrected"] - row["low"] > 0.674 * np.mean(off[off < 0] ** 2) ** 0.5
        assert row["high"] - row["corrected"] > 0.674 * np.mean(off[off > 0] ** 2) ** 0.5
