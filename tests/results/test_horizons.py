import pickle

import numpy as np
import pandas as pd
import pytest

import sklearn_evalx as ex
from tests.helpers import Incidence, followed

X, Y = followed(200)
EARLY, LATE = np.quantile(Y["time"], [0.3, 0.6]).round(1).tolist()
RISKS = 1 - np.exp(-np.outer(np.exp(X[:, 0]), [0.2, 0.5]))
given = ex.Evaluation.from_predictions


def evaluated(horizon, **options):
    return ex.evaluate({"a": Incidence(), "b": Incidence(1)}, X, Y, cv=3, horizon=horizon, random_state=0, **options)


@pytest.fixture(scope="module")
def both():
    return evaluated([EARLY, LATE])


@pytest.mark.parametrize("horizon", [EARLY, LATE])
def test_each_horizon_is_a_run_at_it_alone(both, horizon):
    alone = evaluated(horizon)
    assert repr(both.at_horizon(horizon)) == repr(alone)
    assert both.estimate("time_auc", "a", horizon=horizon).low == alone.estimate("time_auc", "a").low
    for ask in (
        lambda r: r.summary(by=X[:, 1] > 0),
        lambda r: r.compare("time_brier"),
        lambda r: r.rank("time_auc"),
        lambda r: r.gaps("time_auc", by=X[:, 1] > 0),
        lambda r: r.at_threshold(0.3).summary("sensitivity"),
        lambda r: r.predictions("a"),
        lambda r: r.worst_rows(3, "a"),
    ):
        table = ask(both).to_pandas()
        pd.testing.assert_frame_equal(
            table[table.horizon == horizon].iloc[:, 1:].reset_index(drop=True), ask(alone).to_pandas()
        )


def test_each_model_is_fitted_once(monkeypatch):
    fits, fit = [], Incidence.fit
    monkeypatch.setattr(Incidence, "fit", lambda self, X, y: fits.append(1) or fit(self, X, y))
    evaluated([EARLY, LATE])
    assert len(fits) == 2 * 3


def test_a_question_with_one_answer_needs_one_horizon(both):
    for ask in (
        lambda: both.estimate("time_auc", "a"),
        lambda: both.recalibrate(model="a"),
        lambda: both.best("uno_c"),
    ):
        with pytest.raises(ValueError, match="at_horizon"):
            ask()
    with pytest.raises(ValueError, match="not among this evaluation's"):
        both.at_horizon(0.01)
    assert 0 < given(Y, y_score=X[:, 0], horizon=[EARLY, LATE]).estimate("harrell_c").estimate < 1


def test_saving_joining_and_pooling_keep_every_horizon(both, tmp_path):
    both.save(tmp_path / "both.evalx")
    assert repr(ex.Evaluation.load(tmp_path / "both.evalx")) == repr(pickle.loads(pickle.dumps(both))) == repr(both)
    other = ex.evaluate({"c": Incidence()}, X, Y, cv=both.splits, horizon=[LATE, EARLY])
    assert both.join(other).compare("time_auc")["horizon"] == [EARLY] * 3 + [LATE] * 3
    assert ex.Evaluation.from_imputations([both, both]).summary("uno_c")["horizon"] == [EARLY] * 2 + [LATE] * 2
    assert f"a/time_auc_at_{LATE:g}_low" in both.to_metrics() and len(both.plot("roc").axes) == 2
    with pytest.raises(ValueError, match="different horizons"):
        both.join(other.at_horizon(LATE))


def test_columns_are_matched_to_horizons_by_name_and_else_by_order():
    expected = repr(given(Y, y_proba=RISKS, horizon=[EARLY, LATE]))
    names = [f"risk_{LATE:g}y", f"risk_{EARLY:g}y"]
    frame = pd.DataFrame(RISKS[:, ::-1], columns=names)
    assert repr(given(Y, y_proba=frame, horizon=[EARLY, LATE])) == expected
    frame = frame.assign(time=Y["time"], event=Y["event"])
    assert (
        repr(ex.Evaluation.from_frame(frame, y_true=["time", "event"], y_proba=names, horizon=[EARLY, LATE]))
        == expected
    )


@pytest.mark.parametrize(
    ("risks", "horizon", "message"),
    [
        (RISKS[:, 0], [EARLY, LATE], "a column for each of the 2 horizons"),
        (1 - RISKS, [EARLY, LATE], "a risk can only rise"),
        (RISKS, [EARLY, EARLY], "different times"),
        (RISKS, [EARLY, 1e6], "beyond the follow-up"),
    ],
)
def test_bad_horizons(risks, horizon, message):
    with pytest.raises(ValueError, match=message):
        given(Y, y_proba=risks, horizon=horizon)


def test_columns_that_name_other_times_are_refused(recwarn):
    given(Y, y_proba=pd.DataFrame(RISKS, columns=["risk0", "risk1"]), horizon=[EARLY, LATE])
    assert not recwarn
    with pytest.raises(ValueError, match="name none of the horizons"):
        given(Y, y_proba=pd.DataFrame(RISKS, columns=["risk_30", "risk_90"]), horizon=[EARLY, LATE])


def test_a_survival_target_is_guarded_by_the_index_of_its_risks():
    risk, site = pd.Series(RISKS[:, 0]), pd.Series(np.arange(200) % 4)
    result = given(Y, y_proba=risk, horizon=EARLY)
    with pytest.raises(ValueError, match="same pandas index"):
        result.summary("time_auc", by=site.sort_values())
    other = given(Y, y_proba={"other": risk.set_axis(np.arange(200) + 1000)}, horizon=EARLY)
    assert result.join(other).compare("time_auc")["difference"] == [0]
    assert sum(result.meta_analysis("harrell_c", by=site).sites["n_events"]) == Y["event"].sum()
