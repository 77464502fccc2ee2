import numpy as np
import pytest
from scipy import stats
from scipy.integrate import trapezoid
from sklearn import calibration
from sklearn import metrics as sk

from sklearn_evalx import curves
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import predictions_for


@pytest.fixture
def data(rng):
    y, p = predictions_for("scores", rng, 200)
    return y[20:] * (np.arange(180) % 4 > 0), p[20:]


def test_roc_and_pr_equal_scikit_learn(data, rng):
    weight = rng.uniform(0.1, 2, 180)
    roc, pr = curves.roc_curve(*data, sample_weight=weight), curves.pr_curve(*data, sample_weight=weight)
    np.testing.assert_allclose(
        [roc.fpr, roc.tpr, roc.thresholds], sk.roc_curve(*data, sample_weight=weight, drop_intermediate=False)
    )
    precision, recall, _ = sk.precision_recall_curve(*data, sample_weight=weight)
    np.testing.assert_allclose([pr.precision, pr.recall], [precision[-2::-1], recall[-2::-1]])
    assert roc.auc == pytest.approx(trapezoid(roc.tpr, roc.fpr)) and f"auc={roc.auc:.3f}" in repr(roc)


def test_lift_cost_and_net_benefit_by_brute_force(data):
    y, p = data
    lift, cost, decision = curves.lift_curve(y, p), curves.cost_curve(y, p), curves.decision_curve(y, p)
    np.testing.assert_allclose(lift.lift, [y[p >= t].mean() / y.mean() for t in lift.thresholds])
    np.testing.assert_allclose(lift.gain, [y[p >= t].sum() / y.sum() for t in lift.thresholds])
    fpr, tpr, _ = sk.roc_curve(y, p)
    at = np.linspace(0, 1, 101)
    np.testing.assert_allclose(
        np.interp(at, cost.probability_cost, cost.expected_cost),
        [min(c * (1 - tpr) + (1 - c) * fpr) for c in at],
        atol=1e-12,
    )
    np.testing.assert_allclose(
        decision.net_benefit, [np.mean((p >= t) * (y - (1 - y) * t / (1 - t))) for t in decision.thresholds], atol=1e-12
    )
    np.testing.assert_allclose(decision.treat_all, curves.decision_curve(y, np.ones(180)).net_benefit)


def test_operating_points(data):
    y, p = data
    curve = curves.roc_curve(y, p)
    rates = np.array([[(p[y == 1] >= t).mean(), (p[y == 0] < t).mean()] for t in curve.thresholds])

    def reached(**rule):
        point = curve.operating_point(**rule)
        assert (point.sensitivity, point.specificity) == pytest.approx(
            rates[list(curve.thresholds).index(point.threshold)]
        )
        return np.array([point.sensitivity, point.specificity])

    assert reached().sum() == pytest.approx(rates.sum(axis=1).max())
    assert reached(specificity=0.9)[0] == pytest.approx(rates[rates[:, 1] >= 0.9, 0].max())
    assert reached(sensitivity=0.9)[1] == pytest.approx(rates[rates[:, 0] >= 0.9, 1].max())
    assert reached(cost_ratio=5, prevalence=0.1) @ [0.5, 0.9] == pytest.approx((rates @ [0.5, 0.9]).max())
    for rule, message in [({"sensitivity": 0.9, "specificity": 0.9}, "only one"), ({"prevalence": 0.1}, "cost_ratio")]:
        with pytest.raises(ValueError, match=message):
            curve.operating_point(**rule)


@pytest.mark.parametrize("strategy", ["uniform", "quantile"])
def test_calibration(strategy, rng):
    p = rng.random(50_000)
    y = rng.random(50_000) < p**2
    curve = curves.calibration_curve(y, p, strategy=strategy)
    np.testing.assert_allclose(
        [curve.observed, curve.predicted], calibration.calibration_curve(y, p, n_bins=10, strategy=strategy)
    )
    np.testing.assert_allclose(curve.smooth_observed, curve.smooth_predicted**2, atol=0.04)
    assert curves.calibration_curve([0, 1, 1, 1], [0.5] * 4).smooth_observed == pytest.approx([0.75])


@pytest.mark.parametrize("name", ["roc_curve", "pr_curve", "lift_curve", "cost_curve"])
def test_one_class(name):
    with pytest.warns(UndefinedMeasureWarning, match="one class"):
        curve = getattr(curves, name)([0, 0], [0.1, 0.2])
    assert any(np.isnan(value).all() for value in vars(curve).values())


def test_averages(rng):
    ys, scores = zip(*(predictions_for("scores", rng, n) for n in (20, 23, 31, 40)))
    mean_auc = np.mean([sk.roc_auc_score(y, s) for y, s in zip(ys, scores)])
    vertical = curves.average_roc(ys, scores)
    assert trapezoid(vertical.tpr, vertical.fpr) == pytest.approx(mean_auc) == vertical.auc
    assert curves.average_roc(ys, scores, method="merge").auc == pytest.approx(
        sk.roc_auc_score(np.hstack(ys), np.hstack(scores))
    )
    by_cut = curves.average_roc(ys, scores, method="threshold", at=[0.5], level=0.8)
    for label, found in enumerate([(by_cut.fpr_low, by_cut.fpr_high), (by_cut.tpr_low, by_cut.tpr_high)]):
        rates = [(s[y == label] >= 0.5).mean() for y, s in zip(ys, scores)]
        np.testing.assert_allclose(np.ravel(found), stats.t.interval(0.8, 3, np.mean(rates), stats.sem(rates)))
    assert curves.average_roc([[1, 0, 1, 0]], [[4, 3, 2, 1]], at=[0, 0.25, 0.5]).tpr.tolist() == [0.5, 0.5, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: curves.average_roc([0, 1], [0.1, 0.2]), "per fold"),
        (lambda: curves.average_roc([[0, 1], [1, 1]], [[0.1, 0.2]] * 2), "first in fold 1"),
        (lambda: curves.average_roc([[0, 1]], [[0.1, 0.2]], at=[2]), "at must hold"),
        (lambda: curves.average_roc([[0, 1]], [[0.1, 0.2]], at=[0.5], method="merge"), "at has no meaning"),
        (lambda: curves.decision_curve([0, 1], [0.1, 0.2], thresholds=[1]), "thresholds must be"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
