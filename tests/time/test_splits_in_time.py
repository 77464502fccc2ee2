"""Reading times, and splitting by them: outside a model and inside it."""

from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold, TimeSeriesSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import sklearn_evalx as ex
from sklearn_evalx.exceptions import EvalxWarning
from tests.helpers import panel

DAYS = pd.date_range("2021-03-20", periods=12)  # summer time starts in Berlin on the 28th
ORDER = np.random.default_rng(0).permutation(np.arange(24) % 12)
KINDS = {
    "integers": lambda: np.arange(12) * 7 - 20,
    "floats": lambda: np.arange(12) / 12 + 2021,
    "dates": lambda: DAYS.date,
    "datetimes": lambda: DAYS.to_pydatetime(),
    "zoned datetimes": lambda: DAYS.tz_localize("Europe/Berlin").to_pydatetime(),
    "numpy days": lambda: DAYS.to_numpy().astype("datetime64[D]"),
    "numpy months": lambda: np.datetime64("2020-06") + np.arange(12),
    "index": lambda: DAYS,
    "zoned index": lambda: DAYS.tz_localize("Europe/Berlin"),
    "periods": lambda: pd.period_range("2020Q3", periods=12, freq="Q"),
    "durations": lambda: DAYS - DAYS[0],
    "ISO days": lambda: DAYS.strftime("%Y-%m-%d"),
    "ISO months": lambda: pd.period_range("2020-06", periods=12, freq="M").astype(str),
    "ISO with offsets": lambda: np.array([f"2021-01-01T12:00:00+{12 - hour:02}:00" for hour in range(12)]),
}


def listed(splits):
    return [(sorted(train.tolist()), sorted(test.tolist())) for train, test in splits]


def split_by(time, n_splits=3, **options):
    return listed(ex.RollingOriginCV(n_splits, **options).split(np.zeros(len(time)), groups=time))


@pytest.mark.parametrize(
    "options",
    [{}, {"test_size": 4}, {"gap": 3}, {"max_train_size": 7}, {"test_size": 5, "gap": 2, "max_train_size": 6}],
)
@pytest.mark.parametrize("n_rows", [30, 47])
def test_one_sorted_row_a_time_gives_time_series_split(n_rows, options):
    assert split_by(np.arange(n_rows), 4, **options) == listed(TimeSeriesSplit(4, **options).split(np.zeros(n_rows)))


def test_a_panel_in_any_order_is_split_by_its_times():
    by_time = TimeSeriesSplit(3).split(np.arange(12))
    assert split_by(ORDER) == listed([np.flatnonzero(np.isin(ORDER, side)) for side in split] for split in by_time)


@pytest.mark.parametrize("container", [lambda values: values, list, pd.Series], ids=["as made", "list", "Series"])
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_time(kind, container):
    assert split_by(container(KINDS[kind]()[ORDER])) == split_by(ORDER)


@pytest.mark.parametrize("kind", ["integers", "dates", "datetimes", "zoned datetimes", "ISO days"])
def test_polars_and_arrow(kind):
    polars, pyarrow = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    column = pyarrow.array(KINDS[kind]()[ORDER].tolist())
    for time in (column, pyarrow.chunked_array([column]), polars.Series(column), polars.DataFrame({"t": column})):
        assert split_by(time) == split_by(ORDER)


def test_categories_count_by_their_values_and_not_their_codes():
    text = DAYS.strftime("%Y-%m-%d")
    assert split_by(pd.Categorical(text[ORDER], categories=text[::-1])) == split_by(ORDER)


@pytest.mark.parametrize("time", [DAYS, DAYS.tz_localize("Europe/Berlin")], ids=["naive", "zoned"])
def test_durations_equal_counts_on_daily_rows(time):
    durations = {"test_size": "2D", "gap": timedelta(days=1), "max_train_size": np.timedelta64(4, "D")}
    assert split_by(time, **durations) == split_by(np.arange(12), test_size=2, gap=1, max_train_size=4)


def test_a_duration_spans_missing_days():
    assert split_by(DAYS[[0, 1, 2, 7, 10, 11]], 2, test_size="3D") == [([0, 1, 2], [3]), ([0, 1, 2, 3], [4, 5])]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        (["03/04/2021", "04/04/2021"], "no ISO date"),
        (["2021-12-01", "2021-13-01"], "no ISO date"),
        (["2021-01-01T00:00Z", "2021-01-02T00:00"], "time zone"),
        ([1, np.nan], "missing"),
        (pd.to_datetime(["2021-01-01", None]), "missing"),
        ([1, np.inf], "infinite"),
        ([date(2021, 1, 1), 2], "all of one kind"),
        ([1, 2, 3], "time"),
    ],
)
def test_unreadable_times(time, message):
    with pytest.raises((ValueError, TypeError), match=message):
        ex.Evaluation.from_predictions([0.5, 1.5], y_pred=[1.0, 1.2], time=time)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_size": 0}, "test_size"),
        ({"test_size": 0.2}, "whole number"),
        ({"test_size": np.timedelta64(1, "M")}, "the times are numbers"),
        ({"gap": timedelta(days=-1)}, "negative"),
        ({"gap": "1D"}, "the times are numbers"),
        ({"test_size": 4}, "no training rows"),
        ({"n_splits": 12}, "no test rows"),
    ],
)
def test_impossible_sizes(options, message):
    with pytest.raises(ValueError, match=message):
        split_by(ORDER, **options)


def test_what_is_missing_is_named():
    X, y, time, shop = panel()
    with pytest.raises(ValueError, match="as groups="):
        ex.RollingOriginCV().split(X)
    with pytest.raises(ValueError, match="Pass time="):
        ex.evaluate(Ridge(), X, y, cv=ex.RollingOriginCV())
    with pytest.raises(ValueError, match="needs time"):
        ex.evaluate(Ridge(), X, y, series=shop)
    with pytest.raises(ValueError, match="series="):
        ex.evaluate(Ridge(), X, y, time=time, groups=shop)


@pytest.mark.parametrize("routing", [False, True])
def test_in_a_grid_search(routing):
    X, y, time, _ = panel()
    with config_context(enable_metadata_routing=routing):
        search = GridSearchCV(Ridge(), {"alpha": [1, 50]}, cv=ex.RollingOriginCV(3)).fit(X, y, groups=time)
    expected = [cross_val_score(Ridge(alpha), X, y, cv=split_by(time)).mean() for alpha in (1, 50)]
    assert search.cv_results_["mean_test_score"] == pytest.approx(expected)


@pytest.mark.parametrize(("cv", "n_splits"), [(None, 5), (3, 3)])
def test_the_default_and_a_number_roll_forward(cv, n_splits):
    X, y, time, _ = panel()
    result = ex.evaluate(Ridge(), X, y, time=time, cv=cv)
    assert listed(result.splits) == split_by(time, n_splits)
    assert result.scores("r2") == pytest.approx(cross_val_score(Ridge(), X, y, cv=split_by(time, n_splits)))


def test_a_tested_group_leaves_the_training_rows():
    X, y, time, shop = panel()
    patient = (time + 2 * shop) // 6 * 4 + shop
    result = ex.evaluate(Ridge(), X, y, time=time, groups=patient, cv=3)
    for (train, test), (earlier, _) in zip(listed(result.splits), split_by(time)):
        assert train == [row for row in earlier if patient[row] not in patient[test]] != earlier


class Forecaster(RegressorMixin, BaseEstimator):
    """Column 0 is the time. It fails if it is asked about, or stopped on, a time that it has reached."""

    def __init__(self, level=0):
        self.level = level

    def fit(self, X, y, X_val=None, y_val=None, sample_weight_val=None):
        self.latest_ = X[:, 0].max()
        if X_val is not None:
            self.predict(X_val)
        return self

    def predict(self, X):
        assert X[:, 0].min() > self.latest_
        return np.full(len(X), float(self.level))


SEARCH = GridSearchCV(Forecaster(), {"level": [0, 1]}, cv=2, error_score="raise")


@pytest.mark.parametrize(
    "model",
    [
        SEARCH,
        make_pipeline(FunctionTransformer(), SEARCH),
        GridSearchCV(Forecaster(), {"level": [0, 1]}, cv=ex.RollingOriginCV(2, gap=1), error_score="raise"),
        ex.WithValidationSet(Forecaster()),
        GridSearchCV(ex.WithValidationSet(Forecaster()), {"estimator__level": [0, 1]}, cv=2, error_score="raise"),
    ],
    ids=["search", "in a pipeline", "its own splitter", "validation set", "validation set in a search"],
)
def test_time_reaches_inner_splits(model):
    _, y, time, _ = panel()
    result = ex.evaluate(model, time[:, None], y, time=time, cv=2)
    assert "trains_on_future" not in [finding.code for finding in result.findings]


@pytest.mark.parametrize("steps", [[], [FunctionTransformer()]], ids=["alone", "in a pipeline"])
def test_an_inner_splitter_that_ignores_time_is_a_finding(steps):
    X, y, time, _ = panel()
    search = GridSearchCV(Ridge(), {"alpha": [1, 50]}, cv=KFold(2))
    (finding,) = ex.evaluate(make_pipeline(*steps, search) if steps else search, X, y, time=time, cv=2).findings
    assert finding.code == "trains_on_future" and "KFold" in finding.message and "as a number" in finding.remedy
    with pytest.warns(EvalxWarning, match="do not follow time"):
        ex.complexity_curve(search, X, y, time=time, cv=2, param_name="refit", param_range=[True])


def test_other_times_reuse_no_fit(tmp_path):
    X, y, time, _ = panel()
    search, cv = GridSearchCV(Ridge(), {"alpha": np.geomspace(0.1, 100, 12)}, cv=1), [(time < 30, time >= 30)]
    chosen = [
        ex.evaluate(search, X, y, time=own, cv=cv, memory=folder).chosen_params()["alpha"]
        for own, folder in [(time, tmp_path), (np.where(time < 30, 29 - time, time), tmp_path)]
    ]
    assert chosen[0] != chosen[1]


@pytest.mark.parametrize(
    ("scheme", "first", "remedy"),
    [
        (ex.bootstrap_validate, Ridge(), "evaluate"),
        (ex.permutation_test, Ridge(), "evaluate"),
        (ex.audit_leakage, lambda X, y: 0.0, "check_leakage"),
    ],
)
def test_schemes_that_cannot_respect_time_refuse_it(scheme, first, remedy):
    X, y, time, _ = panel()
    with pytest.raises(ValueError, match=f"{scheme.__name__} cannot respect time, because .*{remedy}"):
        scheme(first, X, y, scoring="r2", time=time)


@pytest.mark.parametrize("measure", ["rmse", "mase", "r2"])
def test_a_complexity_curve_is_a_backtest_for_each_value(measure):
    X, y, time, shop = panel()
    options = {"time": time, "series": shop, "cv": 3, "scoring": measure}
    curve = ex.complexity_curve(Ridge(), X, y, param_name="alpha", param_range=[1, 50], **options)
    expected = [ex.evaluate(Ridge(alpha), X, y, **options).estimate(measure).estimate for alpha in (1, 50)]
    assert curve.test == pytest.approx(expected) and curve.best == 1
    assert np.isfinite([curve.train, curve.standard_error]).all()
