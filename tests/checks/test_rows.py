"""Leaks that lie in the rows: synthetic ones, copies, subjects and time."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.datasets import make_blobs, make_classification
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import KFold, TimeSeriesSplit
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures, scale

import sklearn_evalx as ex
from sklearn_evalx.exceptions import LeakWarning
from tests.helpers import two_classes

X, Y = two_classes(300, columns=6, shift=0.5, prevalence=0.25)


def codes(features, y, **options):
    return [finding.code for finding in ex.check_leakage(features, y, **options)]


def only(code, features, y, **options):
    findings = ex.check_leakage(features, y, **options)
    assert [finding.code for finding in findings] == [code]
    return findings[0]


def blended(features, y, rng):
    """New rows between random pairs of the rare class follow the real ones."""
    n_new = len(y) - 2 * y.sum()
    first, second = features[rng.choice(np.flatnonzero(y), (2, n_new))]
    return np.vstack([features, first + rng.random((n_new, 1)) * (second - first)]), np.append(y, [1] * n_new)


@pytest.mark.parametrize("form", [np.asarray, scale, np.float32, csr_array, lambda X: np.trunc(200 * X + 1000)])
def test_interpolated_rows_are_named(form, rng):
    features, y = blended(X, Y, rng)
    rows = only("synthetic_rows", form(features), y).rows
    assert rows.min() >= len(Y) and len(rows) > 0.5 * (len(y) - len(Y))


@pytest.mark.parametrize("form", [np.asarray, np.trunc, np.ceil, scale])
def test_blended_dummies(form, rng):
    dummies = OneHotEncoder(sparse_output=False).fit_transform(rng.integers(3, size=(300, 3)))
    features, y = blended(dummies, Y, rng)
    assert only("synthetic_rows", form(features), y).rows.min() >= len(Y)


@pytest.mark.parametrize("name", ["SMOTE", "ADASYN", "BorderlineSMOTE"])
def test_a_sampler_leaks_before_the_split_and_not_in_a_pipeline(name):
    sampler = getattr(pytest.importorskip("imblearn.over_sampling"), name)(random_state=0)
    only("synthetic_rows", *sampler.fit_resample(X, Y))
    model = pytest.importorskip("imblearn.pipeline").make_pipeline(sampler, LogisticRegression())
    result = ex.evaluate(model, X, Y, cv=3, scoring="roc_auc")
    # Balancing the classes does inflate the probabilities, which is no leak.
    assert {finding.code for finding in result.findings} - {"no_better_than_majority"} == {"miscalibrated"}
    assert "are no risks" in " ".join(repr(result).split())
    assert len(result.predictions()["row"]) == len(Y)


def test_resampling_only_the_training_rows_is_honest(rng):
    features, y = blended(X[:200], Y[:200], rng)
    features, y, rows = np.vstack([features, X[200:]]), np.append(y, Y[200:]), np.arange(len(y) + 100)
    assert not codes(features, y, cv=(rows[:-100], rows[-100:]))
    assert codes(features, y, cv=(rows[:200], rows[200:])) == ["synthetic_rows"]


@pytest.mark.parametrize("prevalence", [0.1, 0.5])
def test_products_of_columns_and_grids_are_not_synthetic(prevalence, rng):
    features, y = two_classes(600, columns=2, prevalence=prevalence)
    features[:, 1] = features[:, 1].round()
    assert not codes(PolynomialFeatures(interaction_only=True).fit_transform(features), y)
    assert not codes(PolynomialFeatures(3).fit_transform(features), y)
    assert not codes(rng.integers(12, size=(600, 3)), y)


@pytest.mark.parametrize("n", [300, 2500])
@pytest.mark.parametrize("change", [np.float32, lambda X: X.round(1), lambda X: X + 0.02 * np.sin(1e4 * X)])
def test_near_copies_get_their_own_groups(change, n):
    features, y = two_classes(n, columns=12)
    source = np.append(np.arange(n), np.arange(n // 3))
    features, y = np.vstack([features, change(features[: n // 3] + 1e-4)]), y[source]
    finding = only("duplicate_rows", features, y)
    assert "near copy" in finding.message and source[finding.rows].max() < n // 3
    assert adjusted_rand_score(finding.groups, source) > 0.99
    assert not codes(features, y, groups=finding.groups)


@pytest.mark.parametrize("label", [np.arange(400), [f"r{i}" for i in range(400)], pd.date_range("2020", periods=400)])
def test_copies_that_differ_by_a_label(label, rng):
    source = rng.permutation(400) % 300
    finding = only("duplicate_rows", pd.DataFrame(X[source]).assign(record=label), Y[source])
    assert finding.columns == ["record"] and adjusted_rand_score(finding.groups, source) == 1


def test_inferred_groups_keep_the_declared_ones_whole():
    source, site = np.arange(400) % 300, np.arange(400) // 4
    groups = only("duplicate_rows", X[source], Y[source], groups=site).groups
    assert all(pd.Series(groups).groupby(unit).nunique().max() == 1 for unit in (source, site))
    assert len(set(groups)) == 75


def test_rows_that_merely_repeat_are_no_copies(rng):
    cells = rng.integers(3, size=(2000, 7))
    y = cells[:, 0] + cells[:, 1] + rng.normal(size=2000) > 2
    assert not codes(OneHotEncoder().fit_transform(cells), y) and not codes(cells, cells.sum(axis=1) > 7)


def visits(rng, traits):
    patient = np.arange(100).repeat(rng.integers(2, 6, 100))
    table = pd.DataFrame(rng.normal(size=(len(patient), 3)), columns=["pulse", "sodium", "glucose"])
    table = table.assign(**{name: values[patient] for name, values in traits.items()})
    return table, rng.integers(2, size=100)[patient], patient


def test_subjects_by_their_traits_in_any_order(rng):
    traits = {"age": rng.integers(40, 70, 100), "height": rng.integers(150, 190, 100), "sex": rng.integers(2, size=100)}
    table, y, patient = visits(rng, traits)
    rows = rng.permutation(len(y))
    table, y, patient = table.iloc[rows], y[rows], patient[rows]
    finding = only("hidden_groups", table, y)
    assert {"age", "height"} <= set(finding.columns) and adjusted_rand_score(finding.groups, patient) > 0.9
    leaky, cured = (ex.evaluate(KNeighborsClassifier(1), table, y, cv=5, groups=g) for g in (None, finding.groups))
    assert leaky.scores("accuracy").mean() > cured.scores("accuracy").mean() + 0.15
    assert not codes(table, y, groups=patient)


def test_declared_subjects_who_happen_to_share_a_trait(rng):
    table, y, patient = visits(rng, {"weight": rng.normal(70, 6, 100).round(1)})
    only("hidden_groups", table, y)
    assert not codes(table, y, groups=patient)


def test_subjects_by_their_visit_numbers(rng):
    table, y, patient = visits(rng, {})
    table["visit"] = table.groupby(patient).cumcount()
    assert adjusted_rand_score(only("hidden_groups", table, y).groups, patient) == 1
    assert not codes(table, y, cv=KFold(5))


@pytest.mark.parametrize("n", [300, 9000])
def test_subjects_by_their_likeness(n, rng):
    patient = rng.permutation(n) // 3
    features = rng.normal(size=(n, 30))[patient] + 0.3 * rng.normal(size=(n, 30))
    finding = only("hidden_groups", features, rng.normal(size=n)[patient])
    assert finding.columns is None and adjusted_rand_score(finding.groups, patient) > 0.95


def test_columns_that_really_predict_form_no_subjects(rng):
    grid, region = rng.integers(12, size=(500, 2)), rng.integers(40, size=500)
    noise = rng.normal(size=(500, 3))
    assert not codes(np.column_stack([grid, noise]), grid.sum(axis=1) > 11)
    assert not codes(np.column_stack([region, noise]), 2 * rng.normal(size=40)[region] + noise[:, 0])
    cells, days = rng.integers(3, size=(300, 3)), rng.exponential(size=300)
    order = np.lexsort([days, *cells.T])
    assert not codes(cells[order], days[order])
    assert not codes(*make_blobs(60, 5, centers=12, random_state=0))


def test_a_series_under_shuffled_folds(rng):
    walks = rng.normal(size=(400, 4)).cumsum(axis=0)
    features, y = pd.DataFrame(walks[:, 1:]), walks[:, 0]
    assert only("time_order", features, y).columns is None
    assert not codes(features, y, cv=TimeSeriesSplit()) and not codes(features, y, cv=5)
    rows = rng.permutation(400)
    for dates in (pd.date_range("2020", periods=400), pd.date_range("2020", periods=400).strftime("%Y-%m-%d")):
        assert only("time_order", features.assign(sold=dates).iloc[rows], y[rows]).columns == ["sold"]
    assert not codes(features.assign(t=range(400)), y, cv=TimeSeriesSplit())


def test_spells_of_a_class_need_a_clock(rng):
    is_wet, table = np.sin(np.arange(1500) / 12) > 0, pd.DataFrame(rng.normal(size=(1500, 3)).cumsum(axis=0))
    only("time_order", table.assign(year=np.arange(1500) // 365), is_wet)
    assert not codes(table, is_wet)  # they could as well be places


def test_a_sorted_table_is_no_series(rng):
    features = rng.normal(size=(400, 3))
    y = 3 * features[:, 0] + rng.normal(size=400)
    for order in (np.argsort(y), np.argsort(features[:, 0])):
        assert not codes(features[order], y[order])
    assert not codes(*make_classification(1000, shuffle=False, random_state=3))


def test_equal_rows_with_different_targets_are_no_copies():
    y = np.append(Y, Y[:60])
    y[300:302] = 1 - y[300:302]
    rows = only("duplicate_rows", np.vstack([X, X[:60]]), y).rows
    assert len(rows) > 80 and set(rows) <= {*range(2, 60), *range(302, 360)}


@pytest.mark.parametrize("where", ["the target", "%m/%d/%Y", "%d.%m.%Y"])
def test_dates_are_seen_in_either_index(where):
    rng = np.random.default_rng(0)
    days, order = pd.date_range("2020", periods=240), rng.permutation(240)
    X, y = rng.normal(size=(240, 3)).cumsum(axis=0), rng.normal(size=240).cumsum()
    if where == "the target":
        X, y = X[order], pd.Series(y, days).iloc[order]
    else:
        X, y = pd.DataFrame(X, days.strftime(where)).iloc[order], y[order]
    with pytest.raises(ValueError, match="time="):
        ex.evaluate(KNeighborsRegressor(), X, y, random_state=0)


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=5)


@pytest.mark.parametrize(
    "make",
    [
        xgboost,
        lambda: HistGradientBoostingClassifier(max_iter=5),
        lambda: VotingClassifier([("forest", RandomForestClassifier(5))], voting="soft"),
    ],
)
def test_boosters_and_votes_show_their_training_rows(make):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(2, 200, 5)), rng.integers(2, size=(2, 200))
    model = make().fit(X[0], y[0])
    with pytest.warns(LeakWarning, match="row_overlap"):
        ex.evaluate(model, X[0], y[0], cv="prefit")
    assert not ex.evaluate(model, X[1], y[1], cv="prefit").leaks
