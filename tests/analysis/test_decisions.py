"""Thresholds, classes, subgroups and the worst rows."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import Ridge
from sklearn.model_selection import FixedThresholdClassifier, LeaveOneGroupOut
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import metrics as m
from sklearn_evalx._engine._inspection import decision_cut
from sklearn_evalx._inputs._classes import BINARY
from sklearn_evalx.exceptions import EvalxWarning
from tests.helpers import followed, predictions_for, several_labels, two_classes

given = ex.Evaluation.from_predictions
Y, P = predictions_for("probabilities", np.random.default_rng(0), 200)
NAMES = np.array(["well", "ill"])[Y]


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_a_threshold_cuts_the_positive_class_and_includes_itself(positive):
    risk, cut = P if positive == "ill" else 1 - P, float(np.sort(P if positive == "ill" else 1 - P)[60])
    result = given(NAMES, y_proba={"a": risk, "b": risk}, pos_label=positive)
    table = result.at_threshold({"a": cut}).summary("sensitivity")
    assert table["estimate"] == pytest.approx(
        [np.mean(risk[positive == NAMES] >= cut), result.estimate("recall", "b").estimate]
    )
    assert f"{cut:g} or more" in repr(table) and "above 0.5" in repr(table)
    assert result.at_threshold(0).estimate("specificity", "b").estimate == 0
    assert result.at_threshold(cut).estimate("roc_auc", "a") == result.estimate("roc_auc", "a")


def test_what_was_scored_at_the_old_threshold_is_left_out():
    result = ex.evaluate(GaussianNB(), *two_classes(), cv=2, scoring=sk.f1_score, train_scores=True).at_threshold(0.1)
    assert "Left out" in repr(result) and "f1_score" not in result.summary()["measure"]
    assert result.estimate(sk.f1_score).estimate == pytest.approx(result.estimate("f1").estimate)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: given(Y, y_proba=P).at_threshold(20), "pass 0.2"),
        (lambda: given(Y, y_proba=P).at_threshold({"modl": 0.2}), "Did you mean 'model'"),
        (lambda: given(Y, y_pred=Y).at_threshold(0.2), "has only labels"),
        (lambda: given(Y, y_score={"a": P}, y_proba={"b": P}).at_threshold(0.2), "a threshold for each model"),
        (lambda: given(P, y_pred=P).at_threshold(0.2), "the task is regression"),
        (lambda: given(P, y_pred=P).per_class(), "the task is regression"),
        (lambda: given(Y, y_proba=P).summary("net_benefit"), "threshold=VALUE"),
        (lambda: given(Y, y_proba=P).worst_rows(0), "n must be"),
        (lambda: given(followed()[1], y_score=P[:150]).worst_rows(), "Pass horizon="),
        (lambda: m.net_benefit(Y, P, 1), "threshold must be"),
        (lambda: m.expected_cost(Y, Y, np.eye(3)), "2 × 2"),
        (lambda: m.ppv(Y, Y, prevalence=5), "prevalence must be"),
    ],
)
def test_bad_questions(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_costs_and_predictive_values_by_hand():
    truth, called = np.repeat(["ill", "well"], [40, 60]), np.repeat(["ill", "well", "ill", "well"], [30, 10, 6, 54])
    costs = pd.DataFrame([[0, 1], [5, 0]], index=["well", "ill"], columns=["well", "ill"])
    assert (
        m.expected_cost(truth, called, costs) == m.expected_cost(truth, called, [[0, 5], [1, 0]]) == pytest.approx(0.56)
    )
    assert m.expected_cost(truth, called, costs.to_numpy(), labels=["well", "ill"]) == pytest.approx(0.56)
    assert m.ppv(truth, called, pos_label="ill", prevalence=0.01) == pytest.approx(0.0075 / (0.0075 + 0.099))
    assert m.npv(truth, called, pos_label="ill", prevalence=0.01) == pytest.approx(0.891 / (0.891 + 0.0025))
    table = given(truth, y_pred=called, pos_label="ill").summary([partial(m.expected_cost, costs=costs)])
    assert (table["estimate"], table["no_skill"]) == (pytest.approx([0.56]), pytest.approx([0.6]))


def test_certain_risks_in_calibration():
    y, p = [0, 0, 1, 0, 1, 1], [0, 0.2, 0.4, 0.6, 0.7, 0.8]
    assert m.calibration_slope(y, p) == pytest.approx(1.4009, abs=1e-4)
    assert m.calibration_intercept(y, p) == pytest.approx(m.calibration_intercept(y[1:], p[1:]))
    with pytest.warns(EvalxWarning, match="half as far"):
        assert m.calibration_slope([1, *y[1:]], p) == pytest.approx(m.calibration_slope([1, *y[1:]], [0.1, *p[1:]]))


@pytest.mark.parametrize("weighted", [False, True])
def test_each_class_against_the_rest(weighted, rng):
    (codes, proba), weight = (
        predictions_for("probabilities", rng, 90, k=3),
        rng.uniform(0.5, 2, 90) if weighted else None,
    )
    table = given(np.array(list("abc"))[codes], y_proba=proba, sample_weight=weight).per_class().to_pandas()
    for code, (label, rows) in enumerate(table.groupby("label")):
        truth, called = codes == code, proba.argmax(axis=1) == code
        pairs = [
            (sk.recall_score, truth, called),
            (sk.recall_score, ~truth, ~called),
            (sk.precision_score, truth, called),
        ]
        pairs += [(sk.f1_score, truth, called), (sk.roc_auc_score, truth, proba[:, code])]
        assert list(rows.estimate) == pytest.approx([f(a, b, sample_weight=weight) for f, a, b in pairs])
        assert label == "abc"[code] and set(rows.n_events) == {30} and (rows.low < rows.estimate).all()


def test_each_label_and_each_output(rng):
    _, y, proba = several_labels()
    result = given(pd.DataFrame(y, columns=list("abc")), y_proba=proba)
    assert result.per_class("roc_auc")["estimate"] == pytest.approx(sk.roc_auc_score(y, proba, average=None))
    cut = result.at_threshold(0.3).per_class("f1")
    assert cut["estimate"] == pytest.approx(sk.f1_score(y, proba >= 0.3, average=None)) and cut["label"] == list("abc")
    values = rng.normal(size=y.shape)
    expected = sk.mean_absolute_error(values, proba, multioutput="raw_values")
    assert given(values, y_pred=proba).per_class("mae")["estimate"] == pytest.approx(expected)


def test_subgroups_with_gaps_and_of_two_columns():
    frame = pd.DataFrame({"sex": np.resize(["f", "f", "m", None, "m"], 200), "old": np.arange(200) >= 100})
    right, result = pd.Series((P > 0.5) == Y), given(Y, y_pred=P > 0.5)
    table = result.summary("accuracy", by=frame.sex)
    assert table["subgroup"] == ["f", "m", "(missing)"]
    assert table["estimate"] == pytest.approx(list(right.groupby(frame.sex, dropna=False).mean()))
    for by in (frame, [frame.sex, frame.old], frame.to_numpy()):
        expected = right.groupby([frame.sex, frame.old], dropna=False).mean()
        assert result.summary("accuracy", by=by)["estimate"] == pytest.approx(list(expected))


def test_subgroups_may_be_the_groups_that_were_left_out():
    sites = np.arange(120) % 3
    result = ex.evaluate(GaussianNB(), *two_classes(120, shift=0.5), groups=sites, cv=LeaveOneGroupOut())
    table = result.summary("roc_auc", by=sites)
    assert table["estimate"] == pytest.approx(result.scores("roc_auc")) and np.less(table["low"], table["high"]).all()


def test_the_worst_rows_go_by_the_frames_index_and_their_mean_error():
    X, y = two_classes(60, shift=2)
    y[7] = 1 - y[7]
    frame = pd.DataFrame(X, index=[f"p{i}" for i in range(60)])
    result = ex.evaluate(GaussianNB(), frame, y, cv=ex.RepeatedStratifiedCV(3, 3), random_state=0)
    rows = result.predictions().to_pandas()
    errors = (rows.y_true - rows.proba_1).abs().groupby(rows.row).mean().nlargest(3)
    table = result.worst_rows(3)
    assert table["index"] == [f"p{i}" for i in errors.index] and table["error"] == pytest.approx(list(errors))
    assert (table["row"][0], table["n_tests"][0]) == (7, 3) and len(result.worst_rows(999)) == 60


def test_the_worst_rows_of_other_predictions():
    X, _ = two_classes(60)
    y, weight = X[:, 0] + 9 * (np.arange(60) == 4) + 20 * (np.arange(60) == 5), np.arange(60) != 5
    assert ex.evaluate(Ridge(), X, y, cv=3, sample_weight=weight).worst_rows(1)["row"] == [4]
    assert given(Y, y_score=P).worst_rows(1)["error"] == pytest.approx([2 * P[Y == 0].max()])
    _, labels, proba = several_labels()
    scores = np.where(np.arange(120)[:, None] == 9, 5 - 10 * labels, proba - 0.5)
    assert given(labels, y_score=scores).worst_rows(1)["row"] == [9]
    y = ex.survival_target([1, 2, 6, 7], [1, 0, 0, 1])
    assert given(y, y_proba=[0.8, 0.9, 0.7, 0.1], horizon=5).worst_rows()["row"] == [2, 0, 3]


def test_a_threshold_on_the_first_class_is_turned_into_one_on_the_second():
    model = FixedThresholdClassifier(GaussianNB(), threshold=0.2, pos_label=0).fit(*two_classes())
    assert decision_cut(model, BINARY) == ("proba", pytest.approx(0.8))
