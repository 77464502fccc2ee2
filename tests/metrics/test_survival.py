"""Measures of the time to an event, against loops over rows and pairs, and against scikit-survival and lifelines."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression

import sklearn_evalx as ex
from sklearn_evalx import metrics as m
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import followed

HORIZON = 6


def uncensored(y, weight, time, *, before):
    """The reverse Kaplan-Meier curve, in which events leave before the censorings of their time."""
    curve = 1.0
    for t in np.unique(y["time"][y["time"] < time if before else y["time"] <= time]):
        leaving = weight[(y["time"] == t) & (y["event"] == 0)].sum()
        curve *= 1 - leaving / (leaving + weight[y["time"] > t].sum())
    return curve


def censoring_weights(y, weight, horizon):
    return weight * [
        1 / uncensored(y, weight, horizon, before=False)
        if time > horizon
        else bool(event) / uncensored(y, weight, time, before=True)
        for event, time in y.tolist()
    ]


def concordance(y, risk, weight, cause, horizon=None):
    G = [1.0 if horizon is None else uncensored(y, weight, time, before=True) for time in y["time"]]
    rows, concordant, total = y.tolist(), 0.0, 0.0
    for i, (event, time) in enumerate(rows):
        for j, (other, later) in enumerate(rows if event == cause and time <= (horizon or np.inf) else []):
            if later > time or (later == time and not other):
                pair = 1 / G[i] ** 2
            else:
                pair = 1 / (G[i] * G[j]) if other not in (0, cause) else 0
            total += pair * weight[i] * weight[j]
            concordant += pair * weight[i] * weight[j] * (np.sign(risk[i] - risk[j]) + 1) / 2
    return concordant / total


@pytest.fixture(params=[(1, 1, False), (1, 1, True), (2, 1, False), (2, 2, True)], ids=str)
def case(request, rng):
    causes, cause, weighted = request.param
    X, y = followed(90, causes)
    weight = rng.uniform(0.2, 3, 90) if weighted else np.ones(90)
    options = {"cause": cause if causes > 1 else None, "sample_weight": weight if weighted else None}
    return y, expit(X[:, 0].round(1)), weight, cause, options


def test_concordance_by_a_loop_over_pairs(case):
    y, risk, weight, cause, options = case
    assert m.harrell_c(y, risk, **options) == pytest.approx(concordance(y, risk, weight, cause))
    assert m.uno_c(y, risk, horizon=HORIZON, **options) == pytest.approx(concordance(y, risk, weight, cause, HORIZON))


def test_binary_measures_are_scikit_learns_under_censoring_weights(case):
    y, risk, weight, cause, options = case
    event, w = (y["event"] == cause) & (y["time"] <= HORIZON), censoring_weights(y, weight, HORIZON)
    brier, observed = sk.brier_score_loss(event, risk, sample_weight=w), np.average(event, weights=w)
    expected = {
        "time_auc": sk.roc_auc_score(event, risk, sample_weight=w),
        "roc_auc": sk.roc_auc_score(event, risk, sample_weight=w),
        "average_precision": sk.average_precision_score(event, risk, sample_weight=w),
        "time_brier": brier,
        "scaled_brier": 1 - brier / (observed * (1 - observed)),
        "observed_expected_ratio": observed / np.average(risk, weights=weight),
        "calibration_slope": LogisticRegression(C=1e12, tol=1e-10).fit(logit(risk)[:, None], event, w).coef_[0, 0],
        "sensitivity": sk.recall_score(event, risk >= 0.3, sample_weight=w),
        "ppv": sk.precision_score(event, risk >= 0.3, sample_weight=w),
    }
    result = ex.Evaluation.from_predictions(y, y_proba=risk, horizon=HORIZON, **options).at_threshold(0.3)
    assert {name: result.estimate(name).estimate for name in expected} == pytest.approx(expected, rel=1e-5)
    benefit = np.average((risk >= 0.2) * np.where(event, 1, -0.25), weights=w)
    assert result.estimate("net_benefit", threshold=0.2).estimate == pytest.approx(benefit)
    assert result.summary("time_brier")["no_skill"] == pytest.approx([observed * (1 - observed)])
    interval = ex.stats.confidence_interval("time_auc", y, risk, horizon=HORIZON, **options)
    assert interval.low < interval.estimate == pytest.approx(m.time_auc(y, risk, horizon=HORIZON, **options))


def test_the_observed_risk_is_aalen_and_johansens():
    y, free, incidence = followed(200, causes=2)[1], 1.0, 0.0
    for t in range(1, HORIZON + 1):
        at_risk, ending = (y["time"] >= t).sum(), y["event"][y["time"] == t]
        incidence += free * (ending == 2).sum() / at_risk
        free *= 1 - (ending > 0).sum() / at_risk
    result = ex.Evaluation.from_predictions(y, y_proba=np.full(200, 0.5), horizon=HORIZON, cause=2)
    assert result.estimate("observed_expected_ratio").estimate == pytest.approx(incidence / 0.5)


def test_without_tied_times_scikit_survival_agrees(rng):
    theirs, (X, y) = pytest.importorskip("sksurv.metrics"), followed()
    y["time"] += rng.random(150)
    times = np.array([2.0, 4.0, 9.0])
    risks = 1 - np.exp(-np.outer(np.exp(X[:, 0].round(1)), times / 10))
    risk = risks[:, 1]
    assert m.harrell_c(y, risk) == pytest.approx(theirs.concordance_index_censored(y["event"], y["time"], risk)[0])
    assert m.uno_c(y, risk, horizon=4) == pytest.approx(theirs.concordance_index_ipcw(y, y, risk, tau=4)[0])
    assert m.time_auc(y, risk, horizon=4) == pytest.approx(theirs.cumulative_dynamic_auc(y, y, risk, 4)[0][0])
    assert m.time_brier(y, risk, horizon=4) == pytest.approx(theirs.brier_score(y, y, 1 - risk, 4)[1][0])
    assert m.integrated_brier(y, risks, times) == pytest.approx(theirs.integrated_brier_score(y, y, 1 - risks, times))


def test_a_lifelines_model_through_its_predictions():
    lifelines, pd, (X, y) = pytest.importorskip("lifelines"), pytest.importorskip("pandas"), followed()
    frame = pd.DataFrame({"x": X[:, 0], "time": y["time"], "event": y["event"]})
    cox = lifelines.CoxPHFitter().fit(frame, "time", "event")
    risk = 1 - cox.predict_survival_function(frame, times=[HORIZON]).iloc[0]
    result = ex.Evaluation.from_predictions(y, y_proba=risk, horizon=HORIZON)
    assert result.estimate("harrell_c").estimate == pytest.approx(cox.concordance_index_)
    observed = 1 - lifelines.KaplanMeierFitter().fit(y["time"], y["event"]).predict(HORIZON)
    assert result.estimate("observed_expected_ratio").estimate == pytest.approx(observed / risk.mean())


def test_constant_risks_are_at_chance_and_no_pair_is_undefined():
    y = followed()[1]
    assert m.harrell_c(y, np.zeros(150)) == m.time_auc(y, np.zeros(150), horizon=5) == pytest.approx(0.5)
    with pytest.warns(UndefinedMeasureWarning, match="no event has a row"):
        assert np.isnan(m.harrell_c(ex.survival_target([1, 2, 3], [0, 0, 1]), [1, 2, 3]))
    with pytest.warns(UndefinedMeasureWarning, match="no positive rows"):
        assert np.isnan(m.time_auc(y, np.arange(150), horizon=0.5))


def test_a_subgroup_has_its_own_censoring_curve_and_may_end_early():
    X, y = followed(300)
    site = np.where((y["time"] < HORIZON) & (np.arange(300) < 60), "short", np.where(X[:, 1] > 0, "a", "b"))
    risk = expit(X[:, 0])
    table = ex.Evaluation.from_predictions(y, y_proba=risk, horizon=HORIZON).summary("time_brier", by=site)
    expected = [m.time_brier(y[site == name], risk[site == name], horizon=HORIZON) for name in "ab"]
    assert table["estimate"] == pytest.approx([*expected, np.nan], nan_ok=True)
