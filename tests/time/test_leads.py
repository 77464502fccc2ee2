"""Forecasts several steps ahead, against plain loops."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV

import sklearn_evalx as ex

RNG = np.random.default_rng(0)
MONTHS = pd.date_range("2015-01-01", periods=60, freq="MS")
VALUES = (RNG.normal(size=(3, 60)).cumsum(axis=1) * [[1], [10], [100]] + 2000).round()
HISTORY = pd.DataFrame({"unique_id": np.repeat(list("abc"), 60), "ds": np.tile(MONTHS, 3), "y": VALUES.ravel()})
S, O, LEAD = np.array([(s, o, lead) for s in range(3) for o in range(54) for lead in range(1, 7)]).T  # noqa: E741
ROWS = pd.DataFrame(
    {"unique_id": np.array(list("abc"))[S], "cutoff": MONTHS[O], "ds": MONTHS[O + LEAD], "y": VALUES[S, O + LEAD]}
)
X = np.column_stack([VALUES[S, O], O, O + LEAD])
DECLARED = {"time": ROWS.ds, "origin": ROWS.cutoff, "series": ROWS.unique_id}
COLUMNS = {"y_true": "y", "y_pred": "p", "time": "ds", "series": "unique_id"}
MEASURES = ["mae", "mase", "rmsse"]


@pytest.fixture(scope="module")
def backtest():
    cv = ex.RollingOriginCV(20, test_size="1 month")
    return ex.evaluate({"model": Ridge()}, X, ROWS.y, cv=cv, season=4, scoring=MEASURES, **DECLARED)


def forecasts_of(backtest):
    return ROWS.iloc[backtest.predictions()["row"]].assign(p=backtest.predictions()["y_pred"])


def test_it_agrees_with_a_plain_loop(backtest):
    found = []
    for origin in range(34, 54):
        model = Ridge().fit(X[origin >= O + LEAD], ROWS.y[origin >= O + LEAD])
        for row in np.flatnonzero(origin == O):
            known, truth, lead = VALUES[S[row], : origin + 1], ROWS.y[row], LEAD[row]
            error, changes = (
                abs(model.predict(X[[row]])[0] - truth),
                known[5:] - known[1:-4],
            )  # month 0 is no row's target
            seasonal = VALUES[S[row], origin + lead - 4 * int(np.ceil(lead / 4))]
            found.append(
                [
                    error,
                    error / abs(changes).mean(),
                    error**2 / (changes**2).mean(),
                    abs(known[-1] - truth),
                    abs(seasonal - truth),
                ]
            )
    mae, mase, squared, last, season = np.mean(found, axis=0)
    table = backtest.summary()
    assert [*table["estimate"], table["last_value"][0], table["last_season"][0]] == pytest.approx(
        [mae, mase, squared**0.5, last, season]
    )
    assert backtest.summary("mae", by="lead")["subgroup"] == [1, 2, 3, 4, 5, 6]
    assert backtest.plot("lead").axes[0].get_xlabel() == "Lead"


@pytest.mark.parametrize("fold", [None, "cutoff"])
def test_a_file_gives_the_same_table(backtest, fold, tmp_path):
    history = HISTORY[HISTORY.ds > MONTHS[0]]  # with rows after the origins, which must not count
    result = ex.Evaluation.from_frame(
        forecasts_of(backtest), origin="cutoff", fold=fold, history=history, season=4, **COLUMNS
    )
    result.save(tmp_path / "saved")
    for column in ("estimate", "low", "high", "no_skill", "last_value", "last_season"):
        assert ex.Evaluation.load(tmp_path / "saved").summary(MEASURES)[column] == pytest.approx(
            backtest.summary()[column]
        )
    assert not result.findings and "20 time-series splits" in repr(result)
    result.to_html(tmp_path / "page.html")


def test_no_fit_sees_a_target_that_was_not_yet_known():
    class Strict(RegressorMixin, BaseEstimator):
        def __init__(self, unused=0):
            self.unused = unused

        def fit(self, X, y):
            self.latest_ = X[:, 2].max()
            return self

        def predict(self, X):
            assert self.latest_ <= X[:, 1].min()
            return X[:, 0]

    assert not ex.evaluate(
        GridSearchCV(Strict(), {"unused": [0, 1]}, error_score="raise"), X, ROWS.y, **DECLARED
    ).findings
    with pytest.raises(ValueError, match="not yet known"):
        ex.evaluate(Ridge(), X, ROWS.y, cv=[(O < 40, O >= 40)], **DECLARED)


def test_a_hidden_lead_is_refused(backtest):
    with pytest.raises(ValueError, match="origin=.*repeated_times"):
        ex.evaluate(Ridge(), X, ROWS.y, time=ROWS.cutoff, series=ROWS.unique_id)
    with pytest.raises(ValueError, match="origin=.*repeated_times"):
        ex.Evaluation.from_frame(forecasts_of(backtest), fold="cutoff", **COLUMNS)
    allowed = ex.Evaluation.from_frame(forecasts_of(backtest), fold="cutoff", allow="repeated_times", **COLUMNS)
    assert "time-series splits" in repr(allowed) and not allowed.leaks
    with pytest.raises(ValueError, match="swapped"):
        ex.evaluate(Ridge(), X, ROWS.y, time=ROWS.cutoff, origin=ROWS.ds)


def test_a_flat_series_is_named_and_left_out():
    past, future = HISTORY[HISTORY.ds < MONTHS[50]], HISTORY[HISTORY.ds >= MONTHS[50]].assign(p=2000.5)
    flat = past.assign(y=past.y.where(past.unique_id != "b", 7))
    found = ex.Evaluation.from_frame(future, history=flat, **COLUMNS).estimate("mase")
    expected = np.mean([ex.metrics.mase(VALUES[s, 50:], [2000.5] * 10, y_train=VALUES[s, :50]) for s in (0, 2)])
    assert found.estimate == pytest.approx(expected) and "'b'" in found.note
    with pytest.raises(ValueError, match="history="):
        ex.Evaluation.from_frame(future, **COLUMNS).estimate("mase", y_train=past.y)


@pytest.mark.parametrize("size", ["3 months", "P3M", "1 quarter", pd.DateOffset(months=3), np.timedelta64(3, "M")])
@pytest.mark.parametrize("dates", [MONTHS, MONTHS + pd.offsets.MonthEnd(0)])
def test_calendar_months(size, dates):
    by_months = ex.RollingOriginCV(9, test_size=size, gap=size, max_train_size="1 year").split(dates, groups=dates)
    by_count = ex.RollingOriginCV(9, test_size=3, gap=3, max_train_size=12).split(dates, groups=dates)
    assert [np.hstack(pair).tolist() for pair in by_months] == [np.hstack(pair).tolist() for pair in by_count]


def test_the_weighted_interval_score_by_its_definition():
    y, levels = RNG.normal(size=50), [0.05, 0.25, 0.5, 0.75, 0.95]
    table = pd.DataFrame(np.sort(RNG.normal(size=(50, 5))), columns=levels).assign(y=y)
    pairs = sum(a * ex.metrics.interval_score(y, table[[a, 1 - a]], nominal=1 - 2 * a) for a in (0.05, 0.25))
    expected = (ex.metrics.mae(y, table[0.5]) / 2 + pairs) / 2.5
    result = ex.Evaluation.from_frame(table, y_true="y", y_quantiles={level: level for level in levels})
    assert result.estimate("weighted_interval_score").estimate == pytest.approx(expected)
    assert ex.metrics.weighted_interval_score(y, {level: table[level] for level in levels}) == pytest.approx(expected)


def test_infinite_bounds_have_a_coverage():
    y, high = np.arange(40.0), np.where(np.arange(40) < 30, np.inf, 0)
    assert ex.metrics.interval_coverage(y, np.column_stack([y - 1, high])[:, :, None]) == 0.75
    result = ex.Evaluation.from_predictions(y, y_quantiles={0.1: y - 1, 0.9: high})
    assert result.summary()["estimate"][:2] == [0.75, np.inf] and "infinite" in repr(result)


def test_several_quantiles_without_their_levels():
    class Quantiles(Ridge):
        def predict(self, X):
            return super().predict(X)[:, None] + [-1, 1]

    with pytest.raises(Exception, match="quantiles="):
        ex.evaluate(Quantiles(), X, ROWS.y, cv=2)


def test_a_backtest_is_saved_with_each_row_once(tmp_path):
    day = np.arange(8000) // 20
    result = ex.evaluate(
        Ridge(), RNG.normal(size=(8000, 1)), RNG.normal(size=8000), time=day, cv=ex.RollingOriginCV(200, test_size=1)
    )
    result.save(tmp_path / "saved")
    assert (tmp_path / "saved").stat().st_size < 200_000
    assert all(np.array_equal(a[0], b[0]) for a, b in zip(ex.Evaluation.load(tmp_path / "saved").splits, result.splits))


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2000", periods=200, freq="MS"),
        pd.date_range("2000", periods=200, freq="MS") - pd.Timedelta(days=1),
        pd.date_range("2000", periods=200, freq="28D"),
        pd.date_range("2000", periods=200, freq="h"),
        pd.bdate_range("2000", periods=200),
        np.arange(200) * 10,
    ],
    ids=["months", "ends of months", "four weeks", "hours", "working days", "numbers"],
)
def test_leads_that_are_skipped_still_count(times):
    rows = [(times[t], times[t + lead], t + lead + 0.5, t + 0.5) for t in range(0, 180, 12) for lead in (1, 3, 6, 12)]
    frame = pd.DataFrame(rows, columns=["cutoff", "ds", "y", "p"])
    table = ex.Evaluation.from_frame(frame, y_true="y", y_pred="p", time="ds", origin="cutoff").summary(
        "mae", by="lead"
    )
    assert table["subgroup"] == pytest.approx(table["estimate"]) == [1, 3, 6, 12]


def test_holidays_do_not_lengthen_a_lead():
    days = pd.bdate_range("2020", periods=90).delete([17, 40, 41])
    rows = [(days[t], days[t + lead], t + lead + 0.5, t + 0.5) for t in range(80) for lead in (1, 2)]
    frame = pd.DataFrame(rows, columns=["cutoff", "ds", "y", "p"])
    result = ex.Evaluation.from_frame(frame, y_true="y", y_pred="p", time="ds", origin="cutoff")
    assert result.summary("mae", by="lead")["subgroup"] == [1, 2]


def test_a_history_that_contradicts_the_forecasts_is_refused():
    history = pd.DataFrame({"ds": np.arange(60), "y": 100.5 + np.arange(60)})
    frame, columns = history[40:].assign(p=140.0), {"y_true": "y", "y_pred": "p", "time": "ds"}
    assert np.isfinite(ex.Evaluation.from_frame(frame, history=history, **columns).estimate("mase").estimate)
    with pytest.raises(ValueError, match="history and y_true differ in 20 rows"):
        ex.Evaluation.from_frame(frame, history=history.assign(y=np.log(history.y)), **columns)


def test_the_default_backtest_waits_for_the_first_outcomes():
    rng = np.random.default_rng(0)
    X, granted = rng.normal(size=(600, 2)), rng.integers(1800, size=600)
    result = ex.evaluate(Ridge(), X, X[:, 0] + rng.normal(size=600), time=granted + 365, origin=granted)
    assert len(result.splits) == 5
    assert all(len(train) > 50 and granted[train].max() + 365 <= granted[test].min() for train, test in result.splits)


@pytest.mark.parametrize(
    ("origin", "times"),
    [
        (202012, [202101, 202102, 202103]),
        (20210129, [20210130, 20210131, 20210201]),
        (pd.Timestamp("2021-03-01 23:59:59"), pd.date_range("2021-03-02", periods=3)),
    ],
)
def test_leads_on_an_uneven_calendar_are_ranks(origin, times):
    frame = pd.DataFrame({"cutoff": origin, "ds": times, "y": [1.5, 2.5, 4.0], "p": 2.25})
    result = ex.Evaluation.from_frame(frame, y_true="y", y_pred="p", time="ds", origin="cutoff")
    assert result.predictions()["lead"] == [1, 2, 3]


def test_leads_need_not_start_at_one():
    rows = pd.DataFrame([(t, t + lead, t + lead + 0.5, t + 0.5) for t in range(0, 180, 12) for lead in (2, 3, 7)])
    result = ex.Evaluation.from_frame(rows.set_axis(list("otyp"), axis=1), y_true="y", y_pred="p", time="t", origin="o")
    assert result.summary("mae", by="lead")["subgroup"] == [2, 3, 7]


def forecasts_and_history(origins):
    months = pd.date_range("1995", periods=300, freq="MS")
    history = pd.DataFrame({"ds": months, "y": np.random.default_rng(0).normal(size=300).cumsum()})
    rows = pd.concat(history[origin + 1 : origin + 4].assign(cutoff=months[origin], p=0.5) for origin in origins)
    return partial(ex.Evaluation.from_frame, rows, y_true="y", y_pred="p", time="ds", origin="cutoff"), history


def test_one_missing_month_before_the_forecasts_is_refused():
    evaluation, history = forecasts_and_history(range(288, 297))
    with pytest.raises(ValueError, match="out of step"):
        evaluation(history=history.drop(287), season=12).summary("mae")


def test_windows_that_lie_apart_need_the_history_between_them():
    evaluation, history = forecasts_and_history(origins := range(240, 296, 6))
    with pytest.raises(ValueError, match="At 9 origins, the latest value is neither"):
        evaluation(history=history[:241])
    errors = [abs(history.y[origin + lead] - history.y[origin]) for origin in origins for lead in (1, 2, 3)]
    assert evaluation(history=history).summary("mae")["last_value"] == pytest.approx([np.mean(errors)])


def test_an_origin_late_in_its_month_misses_no_value():
    evaluation, history = forecasts_and_history(range(280, 296))
    rows = evaluation.args[0].assign(cutoff=lambda rows: rows.cutoff + pd.offsets.MonthEnd())
    late = ex.Evaluation.from_frame(rows, **evaluation.keywords, history=history[:281])
    assert late.estimate("mase").estimate == evaluation(history=history).estimate("mase").estimate


def test_dates_that_are_written_as_numbers_have_seasons():
    days = pd.DataFrame({"ds": pd.date_range("2021", periods=120).strftime("%Y%m%d").astype(int), "p": 0.5})
    days["y"] = np.arange(120) % 7 + 0.5
    result = ex.Evaluation.from_frame(days[80:], y_true="y", y_pred="p", time="ds", history=days[:80], season=7)
    assert result.summary("mae")["last_season"] == [0]


def test_the_last_working_days_of_months_are_split_by_month():
    days = pd.bdate_range("2018", "2021-02-28").to_series().groupby(lambda day: (day.year, day.month)).max()
    splits = ex.RollingOriginCV(6, test_size="1 month", max_train_size="12 months").split(days, groups=days)
    assert [tuple(map(len, split)) for split in splits] == [(12, 1)] * 6
