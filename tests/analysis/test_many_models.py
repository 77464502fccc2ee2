"""Ranks, the winner, verdicts and joined runs."""

import pickle
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx._analysis._comparison import PairInPart, verdict
from sklearn_evalx.stats import Comparison
from tests.helpers import two_classes

given = ex.Evaluation.from_predictions
X, Y = two_classes(300, shift=1)
NOISE = np.random.default_rng(1).normal(size=(300, 3))
RISKS = {
    "weak": expit(0.3 * Y + NOISE[:, 0]),
    "good": expit(X.sum(axis=1) - 2),
    "twin": expit(X.sum(axis=1) - 2 + NOISE[:, 1] / 10),
}
RESULT = given(Y, y_proba=RISKS)


@pytest.mark.parametrize(("name", "loss"), [("roc_auc", False), ("brier", True), ("neg_brier", True)])
def test_ranks_follow_the_direction_of_the_measure(name, loss):
    order = sorted(RISKS, key=lambda m: sk.brier_score_loss(Y, RISKS[m]) if loss else -sk.roc_auc_score(Y, RISKS[m]))
    table = RESULT.rank(name)
    assert (table["model"], table["rank"], table["could_be_best"]) == (order, [1, 2, 3], [True, True, False])
    best = RESULT.best(name)
    assert (best.model, best.naive) == (order[0], table["estimate"][0]) and best.low < best.estimate < best.high
    assert 0 < (best.estimate - best.naive) * (1 if name == "brier" else -1) < 0.01


def test_ties_share_a_rank_and_a_model_without_scores_has_none():
    result = given(Y, y_score={"a": X[:, 0], "b": 2 * X[:, 0]}, y_pred={"labels": Y})
    assert result.rank("roc_auc")["rank"] == [1, 1, None] and result.rank("roc_auc")["could_be_best"] == [
        True,
        True,
        None,
    ]
    assert result.best("roc_auc").estimate == pytest.approx(sk.roc_auc_score(Y, X[:, 0]))
    with pytest.raises(ValueError, match="whether higher is better"):
        RESULT.rank("calibration_slope")
    with pytest.raises(ValueError, match="undefined for every model"):
        given(np.ones(300), y_score=RISKS).best("roc_auc")


def test_the_winner_on_noise_is_corrected_to_chance(rng):
    results = [given(Y[:100], y_score=dict(enumerate(rng.normal(size=(50, 100))))) for _ in range(25)]
    winners = [result.best("roc_auc") for result in results]
    assert np.mean([best.naive for best in winners]) > 0.6
    assert np.mean([best.estimate for best in winners]) == pytest.approx(0.5, abs=0.025)
    assert np.mean([best.low < 0.5 < best.high for best in winners]) > 0.9
    assert np.mean([np.mean(result.rank("roc_auc")["could_be_best"]) for result in results[:5]]) > 0.85
    assert "winners_curse" in repr(results[0]) and max(map(len, repr(results[0]).splitlines())) <= 120


def test_a_clear_winner_loses_nothing(rng):
    result = given(Y, y_score={**dict(enumerate(rng.normal(size=(20, 300)))), "good": RISKS["good"]})
    best, alone = result.best("roc_auc"), result.estimate("roc_auc", "good")
    assert (best.estimate, best.low, best.high) == pytest.approx((alone.estimate, alone.low, alone.high), abs=1e-3)
    assert sum(result.rank("roc_auc")["could_be_best"]) == 1 and not result.findings


def test_with_two_models_could_be_best_is_a_one_sided_test():
    result = given(Y, y_score={"a": X[:, 0], "b": X[:, 0] + NOISE[:, 0] / 2})
    p = result.compare("roc_auc")["pvalue"][0] / 2
    assert 0.005 < p < 0.2
    assert [result.rank("roc_auc", level=1 - p * f)["could_be_best"][1] for f in (0.6, 1.5)] == [True, False]


def test_each_against_a_reference_is_adjusted_for_that_many_tests():
    table = RESULT.compare("roc_auc", reference="good")
    tests = [ex.stats.delong_test(Y, RISKS[name], RISKS["good"]) for name in ("weak", "twin")]
    assert (table["model_a"], table["model_b"]) == (["weak", "twin"], ["good"] * 2)
    assert table["difference"] == pytest.approx([test.difference for test in tests])
    assert table["pvalue_holm"] == pytest.approx([2 * tests[0].pvalue, tests[1].pvalue], rel=1e-6, abs=0)
    assert "does not show that two models are the same" in repr(table)


@pytest.mark.parametrize(
    ("low", "high", "word"),
    [
        (-0.5, 0.5, "equivalent"),
        (0.2, 0.8, "equivalent"),
        (0.2, 1.5, "better"),
        (-1.5, -0.2, "worse"),
        (-0.5, 1.5, "not worse"),
        (-1.5, 0.5, "inconclusive"),
        (np.nan, np.nan, "inconclusive"),
    ],
)
def test_verdicts(low, high, word):
    for direction, bounds in [(1, (low, high)), (-1, (-high, -low))]:
        row = PairInPart(None, "", ("a", "b"), Comparison(0, 1, 0, *bounds, "", 0.95), 0.01, 0.5, {})
        assert verdict(row, direction, margin=1) == word


@pytest.mark.parametrize("name", ["roc_auc", "brier", "neg_brier"])
def test_verdicts_are_turned_so_that_more_is_better(name):
    assert RESULT.compare(name, reference="good", margin=0.02)["verdict"] == ["worse", "equivalent"]
    assert RESULT.compare(name, reference="weak", margin=0.02)["verdict"] == ["better", "better"]


def test_by_subgroup_with_a_test_of_interaction():
    by = np.arange(300) % 2 == 0
    mixed = np.where(by, RISKS["twin"], expit(X[:, :2].sum(axis=1) - 1))
    table = given(Y, y_score={"mixed": mixed, "good": RISKS["good"]}).compare("roc_auc", by=by)
    tests = [ex.stats.delong_test(Y[rows], mixed[rows], RISKS["good"][rows]) for rows in (~by, by)]
    assert table["subgroup"] == [False, True] and table["pvalue"] == pytest.approx([test.pvalue for test in tests])
    z = (tests[0].difference - tests[1].difference) / np.hypot(*(test.difference / test.statistic for test in tests))
    assert stats.norm.isf(table["pvalue_interaction"][0] / 2) == pytest.approx(abs(z), rel=0.1)
    tiny = RESULT.compare("roc_auc", by=np.arange(300) < 4, reference="good")
    assert np.isnan(tiny["pvalue"][2:]).all() and np.isnan(tiny["pvalue_interaction"]).all()


def test_a_tiny_difference_keeps_its_digits():
    errors = NOISE[:, 0]
    result = given(np.zeros(300), y_pred={"a": errors, "b": abs(errors[::-1]) + 2e-4}, task="regression")
    assert "-0.0002 [-0." in repr(result.compare("mae"))


def agreement(y_true, y_pred):
    return np.mean(y_true == y_pred)


FRAME = pd.DataFrame(X[:90], index=np.arange(90) + 500)
OLD = ex.evaluate({"old": GaussianNB()}, FRAME, Y[:90], cv=ex.RepeatedStratifiedCV(3, 2), random_state=0)


@pytest.mark.parametrize("cv", [ex.RepeatedStratifiedCV(3, 2), ex.BootstrapOOB(4)], ids=repr)
def test_a_saved_run_joined_with_a_new_one_answers_as_one_run(cv, tmp_path):
    models, options = {"old": GaussianNB(), "new": LogisticRegression()}, {"scoring": ["roc_auc", agreement]}
    both = ex.evaluate(models, X, Y, cv=cv, random_state=0, **options)
    ex.evaluate({"old": models["old"]}, X, Y, cv=cv, random_state=0, **options).save(tmp_path / "old")
    old = ex.Evaluation.load(tmp_path / "old")
    joined = old.join(ex.evaluate({"new": models["new"]}, X[:, ::-1], Y, cv=old.splits, random_state=1, **options))
    for name in ("roc_auc", "agreement"):
        assert joined.compare(name)["low"] == pytest.approx(both.compare(name)["low"])
    assert cross_val_score(GaussianNB(), X, Y, cv=old.splits) == pytest.approx(old.scores("accuracy"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"y": 1 - Y[:90]}, "different targets"),
        ({"pos_label": 0}, "positive classes"),
        ({"X": FRAME.set_axis(np.arange(90)[::-1] + 500)}, "indexes"),
        ({"groups": np.arange(90)}, "different groups"),
        ({"sample_weight": 1 + Y[:90]}, "different weights"),
        ({"cv": ex.RepeatedStratifiedCV(3, 2, random_state=5)}, "cv=old.splits"),
        ({"cv": [(train[1:], test) for train, test in OLD.splits]}, "different splits"),
        ({"models": {"old": GaussianNB()}}, "'old' is used twice"),
        ({"X": X, "y": Y, "cv": 2}, "numbers of rows"),
        ({"X": X, "y": Y}, "splits of 90 rows"),
    ],
)
def test_what_cannot_be_joined(changes, message):
    with pytest.raises(ValueError, match=message):
        OLD.join(ex.evaluate(**{"models": GaussianNB(), "X": FRAME, "y": Y[:90], "cv": OLD.splits, **changes}))


def test_a_measure_that_only_one_run_scored_is_a_gap():
    joined = OLD.join(ex.evaluate(GaussianNB(), FRAME, Y[:90], cv=OLD.splits, scoring=agreement))
    assert joined.summary("agreement")["method"][0] == "not available" and joined.compare(agreement)["difference"] == [
        0
    ]
    with pytest.raises(TypeError, match="Evaluation.load"):
        OLD.join("old.evalx")
    with pytest.raises(ValueError, match="no splits"):
        _ = RESULT.splits


def test_the_winner_says_how_it_was_corrected():
    best = RESULT.best("roc_auc")
    text, references = best.explain().split("\n\nReferences\n")
    assert text.startswith(RESULT.estimate("roc_auc", best.model).explain().split(". ")[0])
    assert "corrected for its selection by a method of our own" in text and "Rasines" in references
    assert set(map(type, asdict(best).values())) == {str, float}
    assert pickle.loads(pickle.dumps(best)).explain() == best.explain()
