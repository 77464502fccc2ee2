"""Which field is the time, which cause is meant, and what cannot be a risk."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import sklearn_evalx as ex
from sklearn_evalx import metrics
from tests.helpers import followed

given = ex.Evaluation.from_predictions
TIME, EVENT, RISK = np.arange(1, 7), np.array([1, 0, 1, 0, 1, 0]), np.array([0.1, 0.2, 0.1, 0.3, 0.2, 0.1])
# G is 4/5 after time 2 and 8/15 after time 4.
BRIER = (0.9**2 + 0.9**2 * 5 / 4 + (0.2**2 + 0.1**2) * 15 / 8) / 6


@pytest.mark.parametrize(
    ("time", "event"),
    [("time", "event"), ("T", "E"), ("OS_MONTHS", "OS_STATUS"), ("survTime", "isDead"), ("fu", "died_in_5_years")],
)
@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("dtype", [int, float])
def test_records_in_either_order(time, event, step, dtype):
    y = np.rec.fromarrays([TIME.astype(dtype), EVENT][::step], names=[time, event][::step])
    assert metrics.time_brier(y, RISK, horizon=4.5) == pytest.approx(BRIER)


def test_records_without_telling_names_have_the_event_first():
    y = np.rec.fromarrays([[1, 0, 2, 0], [5, 5, 7, 7]], names=["a", "b"])
    assert metrics.harrell_c(y, [4, 3, 2, 1], cause=1) == 1


@pytest.mark.parametrize("status", [EVENT, RISK])
def test_two_outputs_may_be_called_time_and_status(status):
    y = pd.DataFrame({"time": TIME, "status": status})
    assert given(y, y_pred=y + 1).estimate("rmse").estimate == pytest.approx(1)


def test_a_field_that_is_called_censored_gets_a_warning():
    with pytest.raises(ValueError, match="censored=1"):
        metrics.harrell_c(np.rec.fromarrays([EVENT == 0, TIME], names=["censored", "time"]), RISK)


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_a_frame_of_events_and_durations(library):
    y = library.DataFrame({"event": EVENT, "duration": TIME})
    assert metrics.time_brier(y, RISK, horizon=4.5) == pytest.approx(BRIER)
    assert given(y, y_proba=RISK, horizon=4.5).estimate("time_brier").estimate == pytest.approx(BRIER)
    with pytest.raises(ValueError, match=r"survival_target\(time, event\)"):
        given(library.DataFrame({"a": EVENT, "b": TIME}), y_proba=RISK, horizon=4.5)


@pytest.mark.parametrize(
    "copy", [lambda y: y, lambda y: y[np.arange(6)], lambda y: y[:6].copy(), lambda y: pickle.loads(pickle.dumps(y))]
)
def test_a_single_cause_keeps_its_code(copy):
    y = copy(ex.survival_target(TIME, 2 * EVENT))
    for cause in (None, 2):
        assert metrics.time_brier(y, RISK, horizon=4.5, cause=cause) == pytest.approx(0.319375)
    with pytest.raises(ValueError, match="cause=1 is not among"):
        metrics.time_brier(y, RISK, horizon=4.5, cause=1)


def test_a_slice_that_lacks_a_cause_does_not_take_the_other_for_it():
    y = ex.survival_target([*TIME, 9], [*2 * EVENT, 1])[:6]
    assert metrics.time_brier(y, RISK, horizon=4.5, cause=2) == pytest.approx(BRIER)
    with pytest.raises(ValueError, match="cause=1 is not among"):
        metrics.time_brier(y, RISK, horizon=4.5, cause=1)


@pytest.mark.parametrize("how", ["mean", "max"])
@pytest.mark.parametrize("with_risks", [True, False])
def test_per_group_keeps_given_labels(how, with_risks):
    X, y = followed()
    risk = 1 - np.exp(-0.4 * np.exp(X[:, 0]))
    result = given(y, y_proba=risk if with_risks else None, y_pred=risk > 0.15, horizon=4, groups=np.arange(len(y)))
    expected = result.estimate("sensitivity").estimate
    assert result.per_group(how).estimate("sensitivity").estimate == pytest.approx(expected)
    assert expected > given(y, y_proba=risk, horizon=4).estimate("sensitivity").estimate + 0.2


def test_what_cannot_be_a_risk_is_named():
    X, y = followed()
    surviving = np.exp(-np.outer(np.exp(X[:, 0]) / 10, [2, 4, 6]))
    with pytest.raises(ValueError, match="falls with time"):
        metrics.integrated_brier(y, surviving, times=[2, 4, 6])
    with pytest.raises(ValueError, match="times must be rising"):
        metrics.integrated_brier(y, 1 - surviving[:, ::-1], times=[6, 4, 2])
    for curves in (surviving, np.array([np.exp] * len(y))):
        for call in (metrics.time_brier, metrics.time_auc, metrics.uno_c, ex.curves.calibration_curve):
            with pytest.raises(ValueError, match="1 minus the survival probability"):
                call(y, curves, horizon=4)
    assert given(y, y_proba=surviving[:, 1], horizon=4).findings[0].code == "reversed_risks"


def test_a_missing_horizon_is_named():
    with pytest.raises(ValueError, match=r"^time_brier needs a horizon"):
        metrics.time_brier(ex.survival_target(TIME, EVENT), RISK)
