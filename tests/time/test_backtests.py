"""Estimates, baselines and findings of a backtest, against computations by hand."""

import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from scipy.signal import lfilter
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold, TimeSeriesSplit

import sklearn_evalx as ex
from tests.helpers import ignoring, panel

X, Y, TIME, SHOP = panel()
DATES = pd.date_range("2024-01-01", periods=40)[TIME]
MODELS = {"a": Ridge(), "b": Ridge(30)}
SPLITS = list(ex.RollingOriginCV(3).split(X, groups=TIME))
TESTED = np.concatenate([test for _, test in SPLITS])
ERRORS = np.concatenate([Ridge().fit(X[train], Y[train]).predict(X[test]) - Y[test] for train, test in SPLITS])
given = ex.Evaluation.from_predictions


def backtest(**options):
    return ex.evaluate(MODELS, X, Y, **{"time": DATES, "series": SHOP, "cv": 3, "random_state": 0, **options})


def codes(findings):
    return [finding.code for finding in findings]


def training_values(train):
    """With a row for each time, and a column for each shop."""
    return pd.DataFrame({"time": TIME, "shop": SHOP, "y": Y}).iloc[train].pivot(index="time", columns="shop")["y"]


@pytest.fixture(scope="module")
def result():
    return backtest()


def test_errors_are_pooled_and_r2_is_the_mean_of_the_splits(result):
    expected = {
        "rmse": np.sqrt(np.mean(ERRORS**2)),
        "mean_error": ERRORS.mean(),
        "wape": np.abs(ERRORS).sum() / np.abs(Y[TESTED]).sum(),
        "smape": np.mean(2 * np.abs(ERRORS) / (np.abs(Y[TESTED]) + np.abs(Y[TESTED] + ERRORS))),
        "r2": np.mean([r2_score(y, y + e) for y, e in zip(np.split(Y[TESTED], 3), np.split(ERRORS, 3))]),
    }
    assert {name: result.estimate(name, "a").estimate for name in expected} == pytest.approx(expected)
    assert result.scores("rmse", "a") == pytest.approx(np.sqrt(np.mean(ERRORS.reshape(3, -1) ** 2, axis=1)))


def test_undeclared_splits_in_time_are_pooled_too():
    result = ex.evaluate(Ridge(), X, Y, cv=TimeSeriesSplit(20, test_size=2), scoring="rmse")
    assert result.estimate("rmse").estimate == pytest.approx(np.sqrt(np.mean(result.scores("rmse") ** 2)))
    assert "No time was declared" in repr(result)


def test_the_last_value_is_that_of_each_series(result):
    last = np.concatenate([training_values(train).iloc[-1].to_numpy()[SHOP[test]] for train, test in SPLITS])
    assert result.summary("mae")["last_value"] == pytest.approx([np.abs(last - Y[TESTED]).mean()] * 2)


@pytest.mark.parametrize("season", [1, 7])
def test_mase_is_scaled_by_split_and_series(result, season):
    scales = [training_values(train).diff(season).abs().mean().to_numpy()[SHOP[test]] for train, test in SPLITS]
    expected = np.mean(np.abs(ERRORS) / np.concatenate(scales))
    assert result.estimate("mase", "a", season=season).estimate == pytest.approx(expected)


@ignoring("UndefinedMeasureWarning")
def test_without_training_rows_there_is_no_mase_and_no_last_value():
    on_test_set = given(Y, y_pred=X[:, 0], time=TIME, series=SHOP)
    assert np.isnan(on_test_set.estimate("mase").estimate) and "last value" not in repr(on_test_set)
    with_a_new_shop = backtest(series=np.where((SHOP == 0) & (TIME > 35), 9, SHOP))
    assert np.isnan(with_a_new_shop.estimate("mase", "a").estimate)
    assert np.isnan(with_a_new_shop.summary("mae")["last_value"]).all()


@pytest.mark.parametrize(
    ("models", "y", "measures"),
    [
        (MODELS, Y, ["rmse", "r2", "mase", "median_ae"]),
        ({"a": LogisticRegression(), "b": LogisticRegression(C=0.01)}, Y > 0, ["accuracy", "f1", "roc_auc", "brier"]),
    ],
    ids=["numbers", "classes"],
)
def test_the_order_of_the_rows_means_nothing(models, y, measures, rng):
    answers = []
    for rows in (np.arange(len(y)), rng.permutation(len(y))):
        result = ex.evaluate(models, X[rows], y[rows], time=TIME[rows], series=SHOP[rows], cv=3, random_state=0)
        table, pvalues = result.summary(measures), [result.compare(measure)["pvalue"][0] for measure in measures]
        answers.append([*table["estimate"], *table["low"], *table["high"], *pvalues])
    assert answers[0] == pytest.approx(answers[1], rel=1e-6)


def test_weights(rng):
    weight = rng.uniform(0.2, 3, len(Y))
    found = backtest(sample_weight=weight).estimate("mse", "a")
    assert found.low < found.estimate == pytest.approx(np.average(ERRORS**2, weights=weight[TESTED]))


def test_a_subgroup_is_a_series_of_its_own(result):
    own = SHOP[TESTED] == 0
    alone = given(Y[TESTED][own], y_pred=(Y[TESTED] + ERRORS)[own], time=TIME[TESTED][own]).estimate("mae")
    row = next(iter(result.summary("mae", by=SHOP)))
    assert (row["estimate"], row["low"], row["high"]) == pytest.approx((alone.estimate, alone.low, alone.high))
    assert all(0 < p <= 1 for p in result.compare("mae", by=SHOP)["pvalue_interaction"])


@pytest.mark.parametrize("time", [TIME, DATES, DATES.tz_localize("Asia/Tokyo"), DATES.to_period("D")])
def test_save_and_load(time, tmp_path):
    def answers(result):
        table = result.summary(["rmse", partial(ex.metrics.mase, season=2)])
        return [repr(each) for each in (result, table, result.compare("mae"), result.trend("mae", "a"))]

    result = backtest(time=time, series=np.array(list("wxyz"))[SHOP])
    result.save(tmp_path / "backtest.evalx")
    assert answers(ex.Evaluation.load(tmp_path / "backtest.evalx")) == answers(result)
    assert answers(pickle.loads(pickle.dumps(result))) == answers(result)


def test_the_picture_of_the_splits_has_dates(result):
    lines = {line.get_label(): line for line in result.plot("splits").axes[0].lines}
    assert lines["a"].get_xdata(orig=False) == pytest.approx(date2num([DATES[test].min() for _, test in SPLITS]))
    assert lines["a"].get_ydata() == pytest.approx(result.scores("rmse", "a"))


def test_the_report(result, tmp_path):
    result.to_html(tmp_path / "report.html")
    assert "cosine" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_split_through_one_time_trains_on_the_future():
    rows = np.argsort(TIME)
    assert codes(ex.check_leakage(X, Y, time=TIME, cv=(rows[:82], rows[82:]))) == ["trains_on_future"]
    assert not ex.check_leakage(X, Y, time=TIME, cv=(rows[:80], rows[80:]))


@pytest.mark.parametrize("dates", [DATES, DATES.to_period("D"), DATES.date], ids=["datetimes", "periods", "dates"])
@pytest.mark.parametrize("place", ["column", "index", "second level"])
def test_undeclared_dates_expose_the_order_of_the_rows(dates, place):
    table = pd.DataFrame(X, columns=["p", "q"])
    table = {
        "column": table.assign(day=dates),
        "index": table.set_axis(dates),
        "second level": table.set_axis(pd.MultiIndex.from_arrays([SHOP, dates])),
    }[place]
    for rows, is_wrong in [(np.arange(len(Y)), True), (np.argsort(-TIME), True), (np.argsort(TIME), False)]:
        found = codes(ex.check_leakage(table.iloc[rows], Y[rows], cv=TimeSeriesSplit(3)))
        assert found == ["trains_on_future"] * is_wrong


@pytest.mark.parametrize("cv", [KFold(3, shuffle=True, random_state=0), TimeSeriesSplit(3)])
def test_a_date_of_birth_is_no_finding(cv, rng):
    table = pd.DataFrame({"x": X[:, 0], "born": pd.to_datetime(rng.integers(9000, size=len(Y)), unit="D")})
    assert not ex.check_leakage(table, rng.permutation(Y), cv=cv)


def test_a_backtest_with_groups_is_advised_to_declare_series():
    rows = np.argsort(TIME)
    (finding,) = ex.check_leakage(X[rows], Y[rows], groups=SHOP[rows], cv=TimeSeriesSplit(3))
    assert finding.code == "group_overlap" and "series=" in finding.remedy


def test_serial_errors_are_told_from_a_sorted_table(rng):
    y, noise = rng.normal(size=(2, 1000))
    predicted = y + lfilter([0.6], [1, -0.8], noise)
    assert codes(given(y, y_pred=predicted).findings) == ["serial_errors"]
    for rows in (rng.permutation(1000), np.argsort(y), np.argsort(predicted)):
        assert not given(y[rows], y_pred=predicted[rows]).findings


def test_serial_errors_of_a_classifier_show_in_their_signs(rng):
    signal, noise = rng.normal(size=(2, 1000))
    y, risk = signal + lfilter([1], [1, -0.95], noise) > 0, 1 / (1 + np.exp(-signal))
    assert codes(given(y, y_proba=risk).findings).count("serial_errors") == 1
    by_fold_and_class = np.lexsort([rng.random(1000), y, rng.integers(10, size=1000)])
    sortings = [np.argsort(values, kind="stable") for values in (y, risk, abs(y - risk))]
    for rows in (rng.permutation(1000), by_fold_and_class, *sortings):
        assert "serial_errors" not in codes(given(y[rows], y_proba=risk[rows]).findings)


def test_serial_errors_are_sought_in_the_order_of_a_table_and_of_its_ids(rng):
    y, noise = rng.normal(size=(2, 1000))
    frame = pd.DataFrame({"y": y, "p": y + lfilter([0.6], [1, -0.8], noise), "hash": rng.permutation(1000)})
    frame["serial"], shuffled = np.arange(1000), rng.permutation(1000)

    def found(table, row):
        return codes(ex.Evaluation.from_frame(table, y_true="y", y_pred="p", row=row).findings)

    assert found(frame, "hash") == found(frame.iloc[shuffled], "serial") == ["serial_errors"]
    assert not found(frame.iloc[shuffled], "hash")


def test_imputations_in_time_show_each_period_once(rng):
    x, y = rng.normal(size=(2, 120))
    results = [ex.evaluate(Ridge(), (x + rng.normal(size=120))[:, None], y, time=np.arange(120), cv=3) for _ in "ab"]
    pooled = ex.Evaluation.from_imputations(results)
    assert "by split" not in repr(pooled.summary("mae"))
    line = pooled.plot("splits", measure="mae").axes[0].lines[0]
    assert list(line.get_xdata()) == [30, 60, 90]
    assert line.get_ydata() == pytest.approx(np.mean([np.ravel(each.scores("mae")) for each in results], axis=0))


@pytest.mark.parametrize(("dates", "season"), [("D", 7), ("B", 5), ("MS", 12)])
def test_missing_times_put_a_season_out_of_step(dates, season, rng, recwarn):
    values, time = rng.normal(size=160), pd.date_range("2001-01-01", periods=160, freq=dates)

    def mase(rows):
        result = ex.evaluate(Ridge(), values[rows, None], values[rows] ** 2, time=time[rows], cv=2)
        return result.estimate("mase", season=season)

    mase(np.arange(160))
    assert not recwarn
    with pytest.raises(ValueError, match="as when times are missing"):
        mase(np.arange(160) % 30 != 3)


def test_few_times_are_enough_to_check_for_leaks():
    assert "trains_on_future" not in codes(ex.check_leakage(X, Y, time=TIME % 3))
