"""Two factors, closeness, strata and prevalence, against hand-made values."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import haversine_distances
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.neighbors import KNeighborsRegressor

import sklearn_evalx as ex
from sklearn_evalx.exceptions import EvalxWarning

given = ex.Evaluation.from_predictions
RNG = np.random.default_rng(0)
LEVELS = pd.DataFrame({"drug": np.arange(300) // 15, "cell": np.arange(300) % 15})
X = np.column_stack([RNG.normal(size=20)[LEVELS.drug], RNG.normal(size=15)[LEVELS.cell]])
Y = X.sum(axis=1) + RNG.normal(size=20)[LEVELS.drug] + RNG.normal(size=15)[LEVELS.cell] + RNG.normal(size=300)


def test_the_two_way_variance_by_hand():
    errors = X.sum(axis=1) - Y
    centred = pd.Series(errors - errors.mean()) / 300
    sums = [centred.groupby(by).sum() for by in (LEVELS.drug, LEVELS.cell, centred.index)]
    first, second, cells = ((each**2).sum() * len(each) / (len(each) - 1) for each in sums)
    found = given(Y, y_pred=X.sum(axis=1), groups=LEVELS).estimate("mean_error")
    assert found.standard_error**2 == pytest.approx(first + second - cells, rel=1e-4)


def test_a_tested_row_shares_no_level_with_training_rows_inner_splits_included(tmp_path):
    shared = []

    class Watching(Ridge):
        def fit(self, X, y):
            self.seen_ = X
            return super().fit(X, y)

        def predict(self, X):
            shared.append(np.isin(X, self.seen_).any())
            return super().predict(X)

    search = GridSearchCV(Watching(), {"alpha": [1, 9]}, cv=2)
    result = ex.evaluate({"search": search, "plain": Ridge()}, X, Y, groups=LEVELS, cv=3, random_state=0)
    assert len(shared) == 9 * (1 + 2 * 4) and not any(shared) and not result.findings
    assert sorted(result.predictions("plain")["row"]) == list(range(300))
    result.to_html(tmp_path / "page.html", by=LEVELS.cell % 2)
    assert "15 of cell × 20 of drug" in repr(result)


def test_splits_by_one_factor_are_refused():
    cv = list(GroupKFold(3).split(X, Y, LEVELS.cell))
    with pytest.raises(ValueError, match="one of the two columns.*\n.*group_overlap"):
        ex.evaluate(Ridge(), X, Y, groups=LEVELS, cv=cv)
    with pytest.raises(ValueError, match="crossed"):
        ex.bootstrap_validate(Ridge(), X, Y, groups=LEVELS, scoring="rmse")


def test_nested_columns():
    nested = pd.DataFrame({"patient": np.arange(300) // 3, "site": np.arange(300) // 30})
    result = given(Y, y_pred=X[:, 0], groups=nested)
    assert result.summary().to_csv() == given(Y, y_pred=X[:, 0], groups=nested.site).summary().to_csv()
    means = pd.DataFrame({"y": Y, "p": X[:, 0], "site": nested.site}).groupby(nested.patient).mean()
    expected = given(means.y, y_pred=means.p, groups=means.site).estimate("mae")
    for by in ("patient", nested.patient):
        found = result.per_group(by=by).estimate("mae")
        assert (found.estimate, found.low) == pytest.approx((expected.estimate, expected.low))


@pytest.mark.parametrize(
    ("metric", "points", "within"),
    [
        ("euclidean", RNG.random((300, 2)).round(2), 0.04),
        ("euclidean", RNG.random((300, 4)), 0.15),
        ("manhattan", RNG.random((300, 1)), 0.004),
        ("jaccard", RNG.random((200, 12)) < 0.4, 0.25),
        ("correlation", RNG.normal(size=(200, 6)), 0.08),
        ("haversine", RNG.uniform([-80, -180], [80, 180], (300, 2)), 700),
        ("haversine", RNG.uniform([50, 5], [50.01, 5.01], (300, 2)), 0.04),
    ],
)
def test_chains_against_all_pairs(metric, points, within):
    on_earth = metric == "haversine"
    distances = sk.pairwise_distances(np.radians(points) if on_earth else points, metric=metric) * (
        6371.0088 if on_earth else 1
    )
    expected = connected_components(distances <= within + 1e-12)[1]
    sparse = csr_array(np.where(distances <= 2 * within, distances + 1e-15, 0))
    for arguments in ((points, metric), (distances, "precomputed"), (sparse, "precomputed")):
        assert sk.adjusted_rand_score(ex.make_groups(arguments[0], within=within, metric=arguments[1]), expected) == 1
    with pytest.raises(ValueError, match="largest distance that works") as error:
        ex.make_groups(points, within=within * 8, metric=metric)
    largest = float(str(error.value).rpartition("=")[2][:-1])
    assert np.bincount(ex.make_groups(points, within=largest, metric=metric)).max() <= len(points) / 2
    assert np.bincount(connected_components(distances <= largest * 1.002)[1]).max() > len(points) / 2


def test_matched_groups():
    cells, cluster = RNG.random((1000, 2)), np.arange(300) // 15
    clustered = RNG.random((20, 2))[cluster] + 0.005 * RNG.normal(size=(300, 2))
    groups = ex.make_groups(clustered, like=cells, random_state=0)
    assert groups.max() < 40 and ex.make_groups(cells[:300], like=cells[300:], random_state=0).max() > 100
    assert "nearest training row" in " ".join(
        repr(ex.evaluate(KNeighborsRegressor(), clustered, Y, groups=groups)).split()
    )
    with pytest.warns(EvalxWarning, match="No groups match.*too good"):
        ex.make_groups(clustered, like=cells + 9, random_state=0)


CASE = np.arange(450) < 150
RISK = expit(1.5 * (RNG.normal(size=450) + 1.5 * CASE) - 5)
WEIGHT = np.where(CASE, 0.02 / 150, 0.98 / 300)


def test_a_stratified_mean_by_the_textbook():
    losses = (RISK - CASE) ** 2
    variance = sum(share**2 * losses[rows].var(ddof=1) / rows.sum() for share, rows in ((0.02, CASE), (0.98, ~CASE)))
    found = given(CASE, y_proba=RISK, strata=CASE, sample_weight=WEIGHT).estimate("brier")
    assert (found.estimate, found.standard_error**2) == pytest.approx((losses @ WEIGHT, variance), rel=1e-4)
    assert found.high - found.low < 5 * variance**0.5


@pytest.mark.parametrize(
    ("name", "function", "prediction"),
    [
        ("brier", sk.brier_score_loss, RISK),
        ("log_loss", sk.log_loss, RISK),
        ("average_precision", sk.average_precision_score, RISK),
        ("accuracy", sk.accuracy_score, RISK >= 0.04),
        ("f1", sk.f1_score, RISK >= 0.04),
        ("mcc", sk.matthews_corrcoef, RISK >= 0.04),
        ("ppv", sk.precision_score, RISK >= 0.04),
    ],
)
def test_prevalence_is_the_same_as_weights(name, function, prediction):
    expected = function(CASE, prediction, sample_weight=WEIGHT)
    found = given(CASE, y_proba=RISK).at_threshold(0.04).estimate(name, prevalence=0.02)
    by_strata = given(CASE, y_proba=RISK, strata=CASE, sample_weight=WEIGHT).at_threshold(0.04).estimate(name)
    assert [getattr(ex.metrics, name)(CASE, prediction, prevalence=0.02), found.estimate] == pytest.approx(
        [expected] * 2
    )
    assert found.high - found.low == pytest.approx(by_strata.high - by_strata.low, rel=0.35)


def test_prevalence_under_cross_validation(tmp_path):
    scoring = {"brier": ex.get_scorer("neg_brier", prevalence=0.02)}
    result = ex.evaluate(LogisticRegression(), np.log(RISK)[:, None], CASE, scoring=scoring, cv=5)
    listed = result.predictions()
    expected = sk.brier_score_loss(listed["y_true"], listed["proba_True"], sample_weight=WEIGHT[listed["row"]])
    result.save(tmp_path / "saved")
    (row,) = ex.Evaluation.load(tmp_path / "saved").summary()
    assert row["low"] < -expected < row["high"] and row["estimate"] == pytest.approx(-expected)


def test_the_names_of_coordinates_decide_their_order():
    places = pd.DataFrame({"longitude": [10, 10.2, 20, 30, 40], "latitude": [60, 60, 61, 62, 63]})
    assert ex.make_groups(places, within=15, metric="haversine").tolist() == [0, 0, 1, 2, 3]


def test_the_levels_of_an_index_are_crossed_groups():
    drug, line = np.divmod(np.arange(400), 20)
    X = np.random.default_rng(0).normal(size=(400, 3))
    result = ex.evaluate(Ridge(), X[:, 1:], X[:, 0], groups=pd.MultiIndex.from_arrays([drug, line]), cv=3)
    assert not any(np.isin(each[train], each[test]).any() for train, test in result.splits for each in (drug, line))


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_a_far_point_splits_no_close_rows(metric):
    near = 40 + np.random.default_rng(0).random((400, 2)) / 1e4
    X, within = np.vstack([near, [-40, -140]]), 4e-6 if metric == "euclidean" else 4e-4
    apart = squareform(pdist(X)) if metric == "euclidean" else 6371.0088 * haversine_distances(np.radians(X))
    expected = connected_components(apart <= within)[1]
    assert adjusted_rand_score(expected, ex.make_groups(X, within=within, metric=metric)) == 1 and expected.max() < 200


def test_equal_rows_of_many_columns_are_no_distance_apart():
    X = np.random.default_rng(0).normal(size=(100, 30)).repeat(3, axis=0)
    assert ex.make_groups(X, within=0).max() == 99


@pytest.mark.parametrize(("measure", "expected"), [("accuracy", 0.95), ("brier", 0.05 * 0.95), ("jaccard", 0)])
def test_no_skill_knows_the_prevalence(measure, expected):
    y = (np.arange(80) < 50).astype(int)
    result = ex.Evaluation.from_predictions(y, y_proba=0.3 + 0.4 * y)
    (row,) = result.summary([partial(getattr(ex.metrics, measure), prevalence=0.05)])
    assert row["no_skill"] == pytest.approx(expected)


def test_scores_by_group_keep_the_weights_of_their_strata():
    groups, errors = np.arange(100) // 5, np.random.default_rng(0).random(100) + (np.arange(100) < 50)
    weights = np.where(groups < 10, 1.0, 20.0)
    result = ex.Evaluation.from_predictions(
        errors, y_pred=0 * errors, groups=groups, strata=groups < 10, sample_weight=weights
    )
    assert result.score_groups("mae").estimate("mean_score").estimate == pytest.approx(
        np.average(errors, weights=weights)
    )
