"""Predicted quantiles and the measures of their intervals, against scikit-learn and MAPIE."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.metrics import make_scorer, mean_pinball_loss

import sklearn_evalx as ex
from tests.helpers import panel

X, Y, TIME, SHOP = panel(100)
LEVELS = [0.05, 0.25, 0.5, 0.75, 0.95]
SPREAD = np.random.default_rng(1).uniform(0.9, 1.3, len(Y))
QUANTILES = {level: X[:, 0] + SPREAD * stats.norm.ppf(level) for level in LEVELS}
BAND = np.column_stack([QUANTILES[0.05], QUANTILES[0.95]])
given = partial(ex.Evaluation.from_predictions, Y, time=TIME)


class NormalQuantiles(Ridge):
    def predict(self, X):
        return super().predict(X)[:, None] + stats.norm.ppf([0.95, 0.5, 0.05])


def test_against_mapie():
    mapie, band = pytest.importorskip("mapie.metrics.regression"), BAND[:, :, None]
    assert ex.metrics.interval_coverage(Y, BAND) == pytest.approx(mapie.regression_coverage_score(Y, band)[0])
    assert ex.metrics.interval_width(Y, BAND) == pytest.approx(mapie.regression_mean_width_score(band)[0])
    assert ex.metrics.interval_score(Y, BAND, nominal=0.9) == pytest.approx(mapie.regression_mwi_score(Y, band, 0.9))


@pytest.mark.parametrize(("options", "tail"), [({}, 0.05), ({"nominal": 0.5}, 0.25)])
def test_against_pinball_losses(options, tail, rng):
    weight = rng.uniform(0.5, 2, len(Y))
    result, low, high = given(y_quantiles=QUANTILES, sample_weight=weight), QUANTILES[tail], QUANTILES[1 - tail]
    losses = [mean_pinball_loss(Y, QUANTILES[level], alpha=level, sample_weight=weight) for level in (tail, 1 - tail)]
    expected = {
        "interval_coverage": np.average((low <= Y) & (high >= Y), weights=weight),
        "interval_width": np.average(high - low, weights=weight),
        "interval_score": sum(losses) / tail,
    }
    for name, value in expected.items():
        found = result.estimate(name, **options)
        assert found.low < found.estimate < found.high and found.estimate == pytest.approx(value)
    assert result.estimate("pinball_loss", alpha=tail).estimate == pytest.approx(losses[0])


def test_a_models_columns_are_read_in_the_order_given():
    result = ex.evaluate(NormalQuantiles(), X, Y, time=TIME, series=SHOP, quantiles=[0.95, 0.5, 0.05], cv=2)
    errors = np.concatenate([Ridge().fit(X[a], Y[a]).predict(X[b]) - Y[b] for a, b in result.splits])
    assert result.estimate("interval_coverage").estimate == pytest.approx(
        np.mean(np.abs(errors) < stats.norm.ppf(0.95))
    )
    assert result.estimate("mae").estimate == pytest.approx(np.abs(errors).mean())
    assert "last value" in repr(result)


class Band(Ridge):
    def predict(self, X):
        return super().predict(X)[:, None] + [-1, 1]


def test_a_scorer_reads_a_model_that_predicts_two_bounds():
    model = Band().fit(X, Y)
    expected = ex.metrics.interval_score(Y, model.predict(X), nominal=0.7)
    assert ex.get_scorer("neg_interval_score", nominal=0.7)(model, X, Y) == pytest.approx(-expected)


def test_comparisons_subgroups_the_picture_and_the_file(tmp_path):
    narrow = {level: X[:, 0] + stats.norm.ppf(level) / 3 for level in LEVELS}
    result = given(y_quantiles={"honest": QUANTILES, "narrow": narrow})
    (row,), (finding,) = result.compare("interval_score"), result.findings
    assert row["high"] < 0 and finding.code == "narrow_intervals" and "90% intervals of narrow" in finding.message
    by_shop = [ex.metrics.interval_coverage(Y[shop == SHOP], BAND[shop == SHOP]) for shop in range(4)]
    assert result.summary("interval_coverage", by=SHOP)["estimate"][::2] == pytest.approx(by_shop)
    drawn = result.plot("coverage").axes[0].containers[0][0].get_ydata()
    assert list(drawn) == [result.estimate("interval_coverage", "honest", nominal=n).estimate for n in (0.9, 0.5)]
    result.save(tmp_path / "bands.evalx")
    assert repr(ex.Evaluation.load(tmp_path / "bands.evalx")) == repr(result)


def test_crossing_quantiles_are_counted():
    crossed = np.where(np.arange(len(Y)) < 3, QUANTILES[0.05] - 1, QUANTILES[0.95])
    assert "cross in 3 rows" in " ".join(repr(given(y_quantiles={0.05: QUANTILES[0.05], 0.95: crossed})).split())


@pytest.mark.parametrize(
    ("question", "message"),
    [
        (lambda: given(y_quantiles={5: Y, 95: Y}), "Each level"),
        (lambda: given(y_quantiles={"a": {0.1: Y}, "b": {0.2: Y}}), "Give all the same"),
        (lambda: given(y_quantiles={0.1: Y, 0.9: Y[1:]}), "y_quantiles"),
        (lambda: given(y_quantiles=QUANTILES).estimate("interval_width", nominal=0.8), "needs the 0.1 quantile"),
        (lambda: given(y_quantiles={0.9: Y}).estimate("interval_width"), "a pair of quantiles"),
        (lambda: given(y_pred=Y).estimate("interval_width"), "quantiles"),
        (lambda: ex.metrics.interval_width(Y, Y), "y_interval"),
    ],
)
def test_errors(question, message):
    with pytest.raises(ValueError, match=message):
        question()


def test_scikit_learns_pinball_loss_gets_its_own_quantile():
    scorer = make_scorer(mean_pinball_loss, alpha=0.95, greater_is_better=False)
    result, expected = given(y_quantiles=QUANTILES), mean_pinball_loss(Y, QUANTILES[0.95], alpha=0.95)
    assert result.estimate(partial(mean_pinball_loss, alpha=0.95)).estimate == pytest.approx(expected)
    assert result.estimate(scorer).estimate == pytest.approx(-expected)
    fitted = ex.evaluate(NormalQuantiles(), X, Y, time=TIME, quantiles=[0.95, 0.5, 0.05], scoring={"theirs": scorer})
    assert fitted.scores("theirs") == pytest.approx(-fitted.scores("pinball_loss", alpha=0.95))


def test_swapped_or_missing_bounds_get_advice_that_fits():
    (finding,) = given(y_quantiles={0.05: BAND[:, 1], 0.95: BAND[:, 0]}).findings
    assert "each level has its own column" in finding.remedy
    with pytest.raises(ValueError, match="Put the lower bound first"):
        ex.metrics.interval_coverage(Y, BAND[:, ::-1])
    with pytest.raises(ValueError, match="would flatter the model"):
        given(y_quantiles={0.05: np.where(Y > 0, np.nan, Y), 0.95: Y})


def test_columns_that_are_named_by_level_decide():
    y = np.random.default_rng(0).normal(size=50)
    frame = pd.DataFrame({0.1: 0 * y - 1, 0.5: 0 * y, 0.9: 0 * y + 1})
    expected = 2 * np.mean([mean_pinball_loss(y, frame[level], alpha=level) for level in frame])
    assert ex.metrics.weighted_interval_score(y, frame) == pytest.approx(expected)
    assert ex.metrics.weighted_interval_score(y, frame, quantiles=[0.5, 0.1, 0.9]) == pytest.approx(expected)
    result = ex.Evaluation.from_frame(frame.assign(y=y), y_true="y", y_quantiles=[0.1, 0.5, 0.9])
    assert result.estimate("weighted_interval_score").estimate == pytest.approx(expected)
