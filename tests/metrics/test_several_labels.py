"""Tables of several labels a row, against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics as sk

from sklearn_evalx import metrics as m
from sklearn_evalx.exceptions import UndefinedMeasureWarning
from tests.helpers import several_labels

_, Y, PROBA = several_labels(40)
PREDICTED = (PROBA > 0.5).astype(int)
each_weight = pytest.mark.parametrize("weight", [None, np.linspace(0.1, 3, 40)], ids=["plain", "weighted"])


@each_weight
@pytest.mark.parametrize("average", ["micro", "macro", "weighted", "samples", None])
def test_averages(average, weight):
    options = {"average": average, "sample_weight": weight}
    for ours, theirs, own in [
        (m.f1, sk.f1_score, {}),
        (m.fbeta, sk.fbeta_score, {"beta": 2}),
        (m.ppv, sk.precision_score, {}),
        (m.sensitivity, sk.recall_score, {}),
    ]:
        expected = theirs(Y, PREDICTED, zero_division=0, **own, **options)
        for form in (np.asarray, csr_array):
            assert ours(form(Y), form(PREDICTED), zero_division=0, **own, **options) == pytest.approx(expected)
    assert m.jaccard(Y, PREDICTED, multilabel=True, **options) == pytest.approx(
        sk.jaccard_score(Y, PREDICTED, **options)
    )
    assert m.roc_auc(Y, PROBA, **options) == pytest.approx(sk.roc_auc_score(Y, PROBA, **options))
    assert m.average_precision(Y, PROBA, **options) == pytest.approx(sk.average_precision_score(Y, PROBA, **options))


@each_weight
def test_whole_rows_and_single_labels(weight):
    for ours, theirs in [
        (m.subset_accuracy, sk.accuracy_score),
        (m.error_rate, sk.zero_one_loss),
        (m.hamming_loss, sk.hamming_loss),
    ]:
        assert ours(Y, PREDICTED, sample_weight=weight) == pytest.approx(theirs(Y, PREDICTED, sample_weight=weight))
    assert m.brier(Y, PROBA, sample_weight=weight) == pytest.approx(np.average((Y - PROBA) ** 2, 0, weight).mean())


def test_a_table_that_could_be_a_mask_is_refused_until_it_is_settled():
    truth, predicted = [[1, 0, 0], [1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 1, 0], [0, 1, 0]]
    with pytest.raises(ValueError, match="multilabel=True"):
        m.jaccard(truth, predicted, average="macro")
    assert m.jaccard(truth, predicted, average="macro", multilabel=False) == pytest.approx(17 / 35)
    assert m.jaccard(truth, predicted, average="macro", multilabel=True) == pytest.approx(1 / 3)
    assert m.dice(truth, predicted, average="macro", multilabel=True) == pytest.approx(4 / 9)


def test_columns_are_matched_by_name():
    truth, proba = (pd.DataFrame(table, columns=list("abc")) for table in (Y, PROBA))
    assert m.roc_auc(truth, proba[list("cab")]) == m.roc_auc(Y, PROBA)


def test_a_label_that_no_row_has_is_named():
    with pytest.warns(UndefinedMeasureWarning, match="label 2"):
        assert m.roc_auc(Y * [1, 1, 0], PROBA) == pytest.approx(sk.roc_auc_score(Y[:, :2], PROBA[:, :2]))


def test_one_hot_classes_are_classes(rng):
    codes, proba = np.arange(30) % 3, rng.dirichlet(np.ones(3), 30)
    assert m.log_loss(np.eye(3)[codes], proba) == pytest.approx(sk.log_loss(codes, proba))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: m.f1(Y, PREDICTED), "average must be"),
        (lambda: m.f1(Y, PROBA, average="macro"), "only 0 and 1.*threshold"),
        (lambda: m.f1(Y, PREDICTED[:, :2], average="macro"), "one column for each"),
        (lambda: m.f1(2 * Y, PREDICTED, average="macro"), "only 0 and 1"),
        (lambda: m.f1(Y[:0], Y[:0], average="macro"), "empty"),
        (lambda: m.brier(Y, 2 * PROBA), "between 0 and 1"),
        (lambda: m.jaccard(Y[:, 0], Y[:, 0], multilabel=True), "needs y_true as a table"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
