"""Columns are matched to labels and outputs by their names, and subgroups to groups by their index."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import metrics as sk
from sklearn.ensemble import RandomForestClassifier

import sklearn_evalx as ex
from tests.helpers import several_labels

given = ex.Evaluation.from_predictions
X, Y, PROBA = several_labels(shares=(0.5, 0.3))
AUC = sk.roc_auc_score(Y, PROBA)


def frame(values, names, library=pd):
    return library.DataFrame(dict(zip(names, values.T)))


@pytest.mark.parametrize(
    ("labels", "reversed_headings"),
    [
        (["cat", "dog"], ["dog", "cat"]),
        (["cat", "dog"], ["proba_dog", "proba_cat"]),
        (["cat", "dog"], ["Dog", "cat"]),
        (["cat", "dog"], ["P(dog)", "P(cat)"]),
        (["cat", "dog"], ["probDog", "probCat"]),
        (["is_cat", "is_dog"], ["dog score", "cat score"]),
        (["cat", "wild_cat"], ["p_wild_cat", "p_cat"]),
        (["x", "y"], ["y_pred_y", "y_pred_x"]),
        (["x", "y"], ["y_pred_y", "x_pred_y"]),
        ([2020, 2021], ["2021", "2020"]),
        ([2020, 2021], ["pred_2021", "pred_2020"]),
    ],
)
@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_names_decide(labels, reversed_headings, library):
    truth, proba = frame(Y, labels), frame(PROBA[:, ::-1], reversed_headings, library)
    assert ex.metrics.roc_auc(truth, proba) == pytest.approx(AUC)
    assert given(truth, y_proba=proba).estimate("roc_auc").estimate == pytest.approx(AUC)
    assert ex.metrics.mae(frame(X, labels), proba) == pytest.approx(sk.mean_absolute_error(X, PROBA))


@pytest.mark.parametrize(
    ("labels", "headings"),
    [(["cat", "dog"], ["dog", "other"]), (["cat", "dog"], ["first", "second"]), ([2020, 2021], [2021, 2022])],
)
def test_names_that_do_not_all_fit_are_refused(labels, headings):
    with pytest.raises(ValueError, match="Give each the name of what it predicts"):
        ex.metrics.roc_auc(frame(Y, labels), frame(PROBA, headings))


@pytest.mark.parametrize(
    ("truth", "proba"),
    [
        (Y, frame(PROBA, ["cat", "dog"])),
        (Y, frame(PROBA, ["p_1", "p_2"])),
        (Y, frame(PROBA, ["dose_0.1", "dose_0"])),
        (frame(Y, ["dog", "cat"]), PROBA),
        (frame(Y, ["dog", "cat"]), pd.DataFrame(PROBA)),
        (frame(Y, ["dog", "cat"]), pl.DataFrame(PROBA)),
    ],
)
def test_without_names_position_decides_quietly(truth, proba):
    assert ex.metrics.roc_auc(truth, proba) == pytest.approx(AUC)


def test_numbers_in_headings_that_are_out_of_order_are_refused():
    with pytest.raises(ValueError, match="not in the order of their numbers"):
        ex.metrics.roc_auc(Y, frame(PROBA[:, ::-1], ["proba_1", "proba_0"]))


def test_repeated_names_are_refused():
    with pytest.raises(ValueError, match="repeats a column's name"):
        ex.metrics.roc_auc(pd.DataFrame(Y, columns=["a", "a"]), frame(PROBA, "pq"))


def test_a_list_with_a_table_for_each_label():
    tables = RandomForestClassifier(5, max_depth=2, random_state=0).fit(X, Y).predict_proba(X)
    expected = sk.roc_auc_score(Y, np.column_stack([table[:, 1] for table in tables]))
    assert ex.metrics.roc_auc(Y, tables) == pytest.approx(expected)
    assert given(Y, y_proba={"forest": tables}).estimate("roc_auc").estimate == pytest.approx(expected)


@pytest.mark.parametrize("first_id", [0, 1001])
@pytest.mark.parametrize("rows_each", [1, 3])
@pytest.mark.parametrize("form", [pd.Series.copy, pd.Series.to_frame])
def test_subgroups_follow_an_index_of_group_ids(first_id, rows_each, form):
    patient = np.arange(40).repeat(rows_each)
    ill, is_reversed = patient // 2 % 2, patient % 2
    result = given(ill, y_proba=0.1 + 0.8 * (ill ^ is_reversed), groups=first_id + patient).per_group()
    by = pd.Series(np.arange(40) % 2, index=first_id + np.arange(40)).sample(frac=1, random_state=0)
    assert result.summary("roc_auc", by=form(by))["estimate"] == [1, 0]


def test_a_lone_column_that_names_another_class_is_refused(recwarn):
    truth, risk = np.array(["cat", "dog"])[Y[:, 0].astype(int)], PROBA[:, 0]
    for heading in ("proba_dog", "cat_model", None):
        ex.metrics.roc_auc(truth, pd.Series(risk, name=heading), pos_label="dog")
    for heading in ("model_0", "proba_seed_0"):
        ex.metrics.roc_auc(Y[:, 0].astype(int), pd.Series(risk, name=heading))
    assert not recwarn
    for heading in ("proba_cat", "cat", ".pred_cat", "cat_score", "probCat", "P(cat)"):
        with pytest.raises(ValueError, match="names the class 'cat', and the positive class is 'dog'"):
            given(truth, y_proba=pd.DataFrame({heading: 1 - risk}), pos_label="dog")
    with pytest.raises(ValueError, match="pos_label=0"):
        ex.metrics.brier(Y[:, 0].astype(int), pl.Series("p_0", 1 - risk))


def test_one_reversed_label_is_found():
    reversed_second = np.column_stack([PROBA[:, 0], 1 - PROBA[:, 1]])
    (finding,) = (each for each in given(Y, y_proba=reversed_second).findings if each.code == "reversed_risks")
    assert "for the label 1" in finding.message
    assert "reversed_risks" not in [each.code for each in given(Y, y_proba=PROBA).findings]
