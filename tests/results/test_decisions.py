"""Measures for a budget, losses of items, and a score for each group."""

import itertools

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut

import sklearn_evalx as ex

given = ex.Evaluation.from_predictions
RNG = np.random.default_rng(0)
USER = np.arange(240) // 4
Y = RNG.integers(2, size=240)
SCORE = Y + RNG.normal(size=240)


@pytest.mark.parametrize("k", [1, 2, 3, 5, 0.5])
def test_ties_share_the_places_as_every_order_would(k):
    y, score, n_top = np.array([1, 0, 1, 1, 0, 0]), np.array([3, 2, 2, 2, 2, 1]), k if k >= 1 else 3
    hits = np.mean([y[np.lexsort((order, -score))[:n_top]].sum() for order in itertools.permutations(range(6))])
    found = [getattr(ex.metrics, f"{name}_at_k")(y, score, k) for name in ("precision", "recall", "lift")]
    assert found == pytest.approx([hits / n_top, hits / 3, hits / n_top * 2])


def test_a_count_is_among_all_the_tested_rows():
    result = ex.evaluate(LogisticRegression(), SCORE[:, None], Y, random_state=0)
    assert result.estimate("recall_at_k", k=100).estimate == pytest.approx(
        ex.metrics.recall_at_k(Y, SCORE, 100), abs=0.03
    )


def test_scores_by_group():
    by_hand = pd.Series({u: roc_auc_score(Y[u == USER], SCORE[u == USER]) for u in range(60) if np.ptp(Y[u == USER])})
    result = given(Y, y_score=SCORE, groups=USER).score_groups("roc_auc")
    (row,) = result.summary()
    assert (row["estimate"], row["standard_error"], row["n_rows"]) == pytest.approx(
        (by_hand.mean(), by_hand.sem(), len(by_hand)), rel=0.08
    )
    assert row["estimate"] == pytest.approx(by_hand.mean()) and f"undefined in {60 - len(by_hand)} of 60" in " ".join(
        repr(result).split()
    )
    assert result.summary(by=USER % 2)["estimate"] == pytest.approx(by_hand.groupby(by_hand.index % 2).mean().tolist())


def test_a_site_without_a_score_under_cross_validation():
    site = np.arange(240) // 40
    y = Y * (site > 0)
    result = ex.evaluate(LogisticRegression(), SCORE[:, None], y, groups=site, cv=LeaveOneGroupOut())
    expected = np.mean([roc_auc_score(y[site == s], SCORE[site == s]) for s in range(1, 6)])
    assert result.score_groups("roc_auc").summary()["estimate"] == pytest.approx([expected])


def test_lower_is_better_stays_so(tmp_path):
    by_user = given(
        SCORE, y_pred={"new": SCORE + 2 * RNG.normal(size=240), "old": SCORE + 0.1}, groups=USER
    ).score_groups("mae")
    by_user.save(tmp_path / "saved")
    assert ex.Evaluation.load(tmp_path / "saved").compare("mean_score", margin=0.1)["verdict"] == ["worse"]
    for new, old in ((2 * np.exp(SCORE), np.exp(SCORE)), (Y | (USER % 2), Y)):
        table = pd.DataFrame({"new": new, "old": old})
        (row,) = ex.Evaluation.from_frame(table, item_loss={"new": "new", "old": "old"}).compare(
            "mean_loss", margin=0.01
        )
        assert row["verdict"] == "worse" and row["difference"] == pytest.approx(np.mean(new - old))


def test_costs_are_shown_by_class():
    labels = np.array(["well", "ill"])
    table = given(labels[Y], y_pred=labels[Y[::-1]], pos_label="ill").summary(
        [ex.get_scorer("neg_expected_cost", costs=[[0, 9], [1, 0]])]
    )
    assert "'ill' taken for 'well', 9; 'well' taken for 'ill', 1" in repr(table)


def test_false_masks_on_empty_images_are_not_dropped_for_a_rival():
    image = np.arange(4000) // 100
    y = (np.arange(4000) % 3 == 0) & (image >= 20)
    result = ex.Evaluation.from_predictions(y, y_pred={"old": y, "new": y | (image < 20)}, groups=image)
    with pytest.raises(ValueError, match=r"from 0\.5 to 1\. .* zero_division="):
        result.score_groups("dice")
    assert result.score_groups("dice", zero_division=1).summary()["estimate"] == [1, 0.5]


@pytest.mark.filterwarnings("ignore:.*undefined in .* resamples")
@pytest.mark.parametrize(
    ("measure", "options", "margin"),
    [
        ("scaled_brier", {}, 0.02),
        ("log_loss", {}, 0.003),
        ("lift_at_k", {"k": 12}, 0.02),
        ("positive_likelihood_ratio", {}, 0.02),
    ],
)
def test_agreeing_on_twelve_events_passes_no_margin_of_an_unbounded_measure(measure, options, margin):
    y = np.arange(240) < 12
    risk = 1 / (1 + np.exp(2 - 4 * y - np.random.default_rng(0).normal(size=240)))
    result = ex.Evaluation.from_predictions(y, y_proba={"new": risk, "old": risk})
    assert result.compare(measure, reference="old", margin=margin, **options)["verdict"] == ["inconclusive"]
