"""Neither rounding nor the names of classes decide a result."""

import itertools

import numpy as np
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier

import sklearn_evalx as ex
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import patients, predictions_for

given = ex.Evaluation.from_predictions
ILL = np.arange(60) % 2
PATIENT = np.arange(60).repeat(np.where(ILL, 10, 3))
FLOATS = [np.float64, np.float32, np.float16]


def value(result, measure, **options):
    return result.estimate(measure, **options).estimate


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("risk", [0.1, 1 / 3])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_mean_of_a_constant_is_that_constant(dtype, risk, weighted, rng):
    weight = rng.random(len(PATIENT)) if weighted else None
    risks = np.full(len(PATIENT), risk, dtype)
    assert value(given(ILL[PATIENT], y_proba=risks, groups=PATIENT, sample_weight=weight).per_group(), "roc_auc") == 0.5
    y = ex.survival_target(10 - 5 * ILL[PATIENT], ILL[PATIENT])
    assert value(given(y, y_score=risks, groups=PATIENT, sample_weight=weight).per_group(), "harrell_c") == 0.5


def test_a_dummy_has_no_skill_by_group():
    result = ex.evaluate(DummyClassifier(), np.zeros((len(PATIENT), 1)), ILL[PATIENT], groups=PATIENT, cv=3)
    assert result.per_group().scores("roc_auc").tolist() == [0.5] * 3


@pytest.mark.parametrize("dtype", FLOATS[:2])
def test_equal_means_of_different_rows_are_tied(dtype):
    risks = np.array([0.1, 0.2, 0.3, 0.3, 0.2, 0.1, 0.2, 0.15, 0.25], dtype)
    groups = np.array([0, 0, 0, 1, 1, 1, 2, 3, 3])
    result = given(groups % 2, y_proba=risks, groups=groups).per_group()
    assert value(result, "roc_auc") == 0.5
    assert value(result.at_threshold(0.2), "sensitivity") == 1 and value(result.at_threshold(0.2), "specificity") == 0


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("threshold", [0.1, 0.3, 0.7, 0.9])
@pytest.mark.parametrize("positive", [0, 1])
def test_a_risk_at_the_threshold_is_positive(dtype, threshold, positive):
    risks = np.array([threshold, threshold, threshold, 0.05], dtype)
    y = np.where([True, True, False, False], positive, 1 - positive)
    result = given(y, y_proba=risks, pos_label=positive).at_threshold(threshold)
    assert (value(result, "sensitivity"), value(result, "specificity")) == (1, 0.5)
    expected = 2 / 4 - 1 / 4 * threshold / (1 - threshold)
    assert ex.metrics.net_benefit(y, risks, threshold=threshold, pos_label=positive) == pytest.approx(expected)
    curve = ex.curves.decision_curve(y, risks, thresholds=[threshold], pos_label=positive)
    assert curve.net_benefit == pytest.approx([expected])


@pytest.mark.parametrize(("ill", "well"), [("a", "b"), ("b", "a")])
def test_tied_votes_go_by_probability_and_then_to_the_positive_class(ill, well):
    truth, votes, groups = [ill] * 6 + [well] * 2, [ill, well] * 3 + [well] * 2, np.arange(8) // 2
    risks = [0.9, 0.4, 0.6, 0.1, 0.75, 0.25, 0.1, 0.1]
    result = given(truth, y_pred=votes, y_proba=risks, groups=groups, pos_label=ill).per_group("vote")
    assert result.predictions()["y_pred"] == [ill, well, ill, well]
    assert "3 ties" in " ".join(repr(result).split())
    assert value(given(truth, y_pred=votes, groups=groups, pos_label=ill).per_group("vote"), "sensitivity") == 1


def test_a_tie_that_nothing_decides_is_undefined():
    result = given(list("aabbcc"), y_pred=list("abbbcc"), groups=np.arange(6) // 2).per_group("vote")
    assert result.predictions()["y_pred"] == [None, "b", "c"]
    with pytest.warns(UndefinedMeasureWarning):
        assert np.isnan(value(result, "accuracy"))


def test_top_k_is_the_mean_over_all_ways_to_break_ties(rng):
    y, scores = np.arange(60) % 4, rng.integers(3, size=(60, 4)).astype(float)
    broken = [sk.top_k_accuracy_score(y, scores + np.array(order) / 10) for order in itertools.permutations(range(4))]
    assert ex.metrics.top_k_accuracy(y, scores) == pytest.approx(np.mean(broken))
    assert ex.metrics.top_k_accuracy([2] * 9 + [0], np.ones((10, 3)), k=1, labels=[0, 1, 2]) == pytest.approx(1 / 3)
    with pytest.raises(ValueError, match="k=4 reaches the number of classes"):
        ex.metrics.top_k_accuracy(y, scores, k=4)


@pytest.mark.parametrize("measure", ["f1", "mcc", "sensitivity", "roc_auc", "brier", "average_precision"])
@pytest.mark.parametrize("grouped", [False, True])
def test_the_scale_of_weights_leaves_intervals_alone(measure, grouped, rng):
    _, y, groups = patients()
    risks, weight = 0.3 * y + 0.7 * predictions_for("probabilities", rng, len(y))[1], rng.random(len(y)) + 0.5
    results = [given(y, y_proba=risks, groups=groups if grouped else None, sample_weight=k * weight) for k in (1, 1e-6)]
    plain, scaled = (result.estimate(measure) for result in results)
    assert (scaled.low, scaled.high) == pytest.approx((plain.low, plain.high), rel=1e-6)


def test_a_row_without_weight_is_not_its_groups_highest():
    result = ex.Evaluation.from_predictions(
        [0, 0, 1, 1], y_proba=[0.1, 0.9, 0.6, 0.7], groups=[0, 0, 1, 1], sample_weight=[2, 0, 1, 1]
    )
    assert result.per_group("max").estimate("brier").estimate == pytest.approx((0.1**2 + 0.3**2) / 2)
