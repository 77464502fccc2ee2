"""Input as users have it: the right value, or a message that names the cause."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import curves, stats
from sklearn_evalx import metrics as m
from sklearn_evalx.exceptions import InputWarning, UndefinedMeasureWarning
from tests.helpers import COMPARING, arguments_for, is_timed, predictions_for, two_classes

SCORES = [0.9, 0.7, 0.2, 0.1]
each_measure = pytest.mark.parametrize("measure", COMPARING, ids=lambda measure: measure.name)


@pytest.mark.parametrize(("truth", "positive"), [(["ill", "ill", "well", "well"], "ill"), ([1, 1, 2, 2], 1)])
def test_the_positive_class_is_never_guessed(truth, positive):
    assert m.roc_auc(truth, SCORES, pos_label=positive) == 1.0
    for function in (m.roc_auc, m.brier, curves.roc_curve, lambda y, _: m.sensitivity(y, y)):
        with pytest.raises(ValueError, match=f"pos_label={truth[0]!r} or pos_label={truth[2]!r}"):
            function(truth, SCORES)


def test_right_values():
    assert m.roc_auc([0, 0, 0, 1, 1, 1], [6, 5, 4, 3, 2, 1]) == 0.0
    assert m.roc_auc([0, 0, 1, 1], np.float32([40, 41, 42, 43])) == 1.0
    assert m.mse(np.uint8([10, 200]), np.uint8([30, 100])) == 5200
    truth, predicted = (np.int8(v).repeat([90000, 10000, 10000, 90000]) for v in ([0, 0, 1, 1], [0, 1, 0, 1]))
    assert m.mcc(truth, predicted) == pytest.approx(0.8)
    assert m.cohen_kappa([1, 2, 5, 5, 1], [2, 1, 5, 2, 1], weights="quadratic") == pytest.approx(0.6259, abs=5e-5)
    assert m.accuracy(np.int8([-128, 127, 0]), np.int8([-128, 127, 127])) == pytest.approx(2 / 3)
    assert m.accuracy([10**15, 3, 3], [10**15, 3, 10**15 + 1]) == pytest.approx(2 / 3)
    assert m.sensitivity([-1, 1, 1], [-1, 1, -1]) == m.sensitivity([False, True, True], [0, 1, 0]) == 0.5
    assert m.accuracy([0.5, 1.0], [0.5, 0.5], labels=[0.5, 1]) == m.accuracy([b"a", b"b"], ["a", "a"]) == 0.5


def test_a_class_without_rows_is_named():
    with pytest.warns(UndefinedMeasureWarning, match="class 2"):
        np.testing.assert_equal(m.dice([0, 0, 1, 1], [0, 0, 1, 1], labels=[0, 1, 2], average=None), [1, 1, np.nan])
    with pytest.warns(UndefinedMeasureWarning, match="class 2") as seen:
        assert m.dice([0, 0, 1, 1], [0, 0, 1, 1], labels=[0, 1, 2], average="macro") == 1.0
    assert len(seen) == 1 and seen[0].filename == __file__


def containers(values):
    polars, _ = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
    series = pd.Series(values)
    yield from (values.tolist(), tuple(values.tolist()), values[:, None], series.to_frame(), series.astype(object))
    yield from (series.convert_dtypes(), series.convert_dtypes(dtype_backend="pyarrow"), series.astype("category"))
    yield from (polars.Series(values.tolist()), polars.DataFrame({"a": values.tolist()}))
    if values.dtype.kind == "i" and values.max() < 2:
        yield from (values.astype(float), values.astype(bool), series.astype("boolean"), values.astype(np.uint8))


@each_measure
def test_every_container_gives_the_clean_result(measure, rng):
    truth, prediction, options = arguments_for(measure, rng)
    truths = containers(truth)
    if is_timed(measure):
        truths = [ex.survival_target(time, truth["event"]) for time in containers(truth["time"])]
        truths += [ex.survival_target(truth["time"], event) for event in containers(truth["event"].astype(int))]
    forms = containers(prediction) if prediction.ndim == 1 else [prediction.tolist(), pd.DataFrame(prediction)]
    clean = measure.function(truth, prediction, **options)
    assert all(measure.function(form, prediction, **options) == clean for form in truths)
    assert all(measure.function(truth, form, **options) == clean for form in forms)


def test_text_in_every_container(rng):
    truth, predicted = (np.array(["well", "ill"])[codes] for codes in predictions_for("labels", rng))
    assert {m.f1(form, predicted, pos_label="ill") for form in containers(truth)} == {
        m.f1(truth == "ill", predicted == "ill")
    }


@each_measure
@pytest.mark.parametrize("gap", [None, np.nan, pd.NA, " "])
def test_missing_values_are_counted_and_placed(measure, gap, rng):
    truth, prediction, options = arguments_for(measure, rng)
    columns = [truth["time"], truth["event"], prediction] if is_timed(measure) else [truth, prediction]
    for i in range(len(columns)):
        spoilt = [values.astype(object) for values in columns]
        for row in (3, 7):
            spoilt[i][(row, 0)[: spoilt[i].ndim]] = gap
        *given, predicted = (values.tolist() for values in spoilt)
        with pytest.raises(ValueError, match=r"2 missing values.*position \(?3"):
            measure.function(ex.survival_target(*given) if is_timed(measure) else given[0], predicted, **options)


X, Y = two_classes(20)
GAPPY = [1, 2, None, *range(17)]
SERIES = pd.Series(Y)
BAD = [
    (lambda: m.brier([0, 0, 1, 1], np.float32([40, 41, 42, 43])), "y_proba.*between 0 and 1.*40 to 43"),
    (lambda: m.brier([0, 1], [[0.5, 0.9], [0.5, 0.5]]), "row 0 sums to 1.4"),
    (lambda: m.mae([1, 2, 3], [1, 2]), r"\(3,\).*\(2,\)"),
    (lambda: m.mae([1, 2, 3], np.ones((3, 2))), r"\(3, 2\).*\(3,\)"),
    (lambda: m.mae([[1, 2], [3, 4]], [1, 2]), r"y_pred has shape \(2,\), and the truth has 2 columns"),
    (lambda: m.mae([[1, 2], [3]], [1, 2]), "y_true has rows of different lengths"),
    (lambda: m.mae([1, 2], [1, np.inf]), "y_pred holds an infinite value"),
    (lambda: m.mae([1, 2], [1j, 2]), "y_pred has type complex"),
    (lambda: m.roc_auc([0, 1], [2**60, 2**60 + 1]), "y_score holds integers"),
    (lambda: m.mae(np.ma.masked_equal([1, 2], 2), [1, 2]), "y_true has 1 missing value "),
    (lambda: m.accuracy(["a", np.nan], ["a", "a"]), "y_true has 1 missing"),
    (lambda: m.accuracy(SERIES, SERIES[::-1]), "same pandas index in a different order"),
    (lambda: ex.evaluate(GaussianNB(), pd.DataFrame(X), SERIES[::-1]), "same pandas index"),
    (lambda: list(ex.FiveByTwoCV().split(X, SERIES, SERIES[::-1])), "same pandas index"),
    (lambda: ex.Evaluation.from_predictions(SERIES, y_pred=Y).summary(by=SERIES[::-1]), "same pandas index"),
    (lambda: m.accuracy(["1", "0"], [1, 0]), "y_true holds '0' and '1'; y_pred holds 0 and 1"),
    (lambda: m.accuracy(["1", 0], ["1", "0"]), "mix text and numbers"),
    (lambda: m.accuracy(["Yes", "no"], ["yes ", "no"]), "'Yes' and 'yes '"),
    (lambda: m.accuracy([0, 1], [0.2, 0.9]), "y_pred must hold class labels.*probabilities"),
    (lambda: m.roc_auc([0.2, 0.9], [0, 1]), "y_true must hold class labels"),
    (lambda: m.rand_index([0, 1], [0.2, 0.9]), "labels_pred holds continuous"),
    (lambda: m.roc_auc([0, 1], ["well", "ill"]), "y_score must hold numbers.*'well' at position 0"),
    (lambda: m.roc_auc([0, 1, 2], [0.1, 0.2, 0.3]), "one column.*3 classes"),
    (lambda: m.roc_auc([0, 1, 1], np.ones((3, 3))), "model's classes in that order"),
    (lambda: m.h_measure([0, 1, 2], np.eye(3)), "two classes"),
    (lambda: m.f1([0, 1, 2], [0, 1, 2]), "average='macro'"),
    (lambda: m.f1(["a", "b"], ["a", "b"], pos_label="A"), "pos_label='A' is not among"),
    (lambda: m.f1(["a", "a"], ["a", "a"], pos_label="A"), "pos_label='A' is not among"),
    (lambda: m.confusion_matrix([0, 1, 2], [0, 1, 2], labels=[0, 1]), "labels lacks 2"),
    (lambda: m.confusion_matrix([0, 1], [0, 1], labels=[0, 1, 1]), "labels names a class twice"),
    (lambda: m.accuracy([], []), "y_true is empty"),
    (lambda: m.accuracy("ab", "ab"), "y_true must hold one value per row"),
    (lambda: m.accuracy([0, 1], None), "y_pred must hold one value per row"),
    (lambda: m.accuracy(csr_array([[0], [1]]), [0, 1]), "y_true is a sparse matrix"),
    (lambda: m.accuracy(pd.Series([[0], [1, 2]]), [0, 1]), "y_true holds lists"),
    (lambda: m.accuracy([0, 1], [0, 1], sample_weight=[1, -1]), "sample_weight holds a negative"),
    (lambda: m.accuracy([0, 1], [0, 1], sample_weight=[0, 0]), "sample_weight is 0"),
    (lambda: m.accuracy(Y, Y, sample_weight=GAPPY), "sample_weight has 1 missing.*position 2"),
    (lambda: ex.evaluate(GaussianNB(), X, Y, groups=GAPPY), "groups has 1 missing.*position 2"),
    (lambda: list(ex.BootstrapOOB().split(X, Y, GAPPY)), "groups has 1 missing"),
    (lambda: stats.confidence_interval("f1", Y, Y, groups=GAPPY), "groups has 1 missing"),
    (lambda: m.f1(Y, Y, average="marco"), "average must be.*Did you mean 'macro'"),
    (lambda: m.f1(Y, Y, zero_division="zero"), "zero_division must be"),
    (lambda: m.partial_auc(Y, X[:, 0], max_fpr=20), "max_fpr.*pass 0.2"),
    (lambda: m.partial_auc(Y, X[:, 0], standardize="no"), "standardize must be True or False"),
    (lambda: m.accuracy(np.arange(30_000), np.arange(30_000)), "limit is 25,000 classes.*ID column"),
    (lambda: m.confusion_matrix(np.arange(20_000), np.arange(20_000)), "limited to 10,000"),
    (lambda: m.separation(np.zeros((20_000, 1)), np.arange(20_000)), "limit is 10,000"),
    (lambda: ex.evaluate(GaussianNB(), X, np.arange(20)), "ID column"),
]


@pytest.mark.parametrize(("call", "message"), BAD, ids=[message for _, message in BAD])
def test_bad_input_names_its_cause(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


@pytest.mark.parametrize(
    ("truth", "predicted", "message"),
    [
        (["Yes", "no"], ["yes", "no"], "'Yes' and 'yes'"),
        (["1", "0"], ["1.0", "0"], "'1' and '1.0'"),
        (["a", "?"], ["a", "a"], "looks like a missing value"),
        (["no", "yes"], ["neg", "pos"], "coded differently"),
        (["no", "yes"], ["neg", "neg"], "coded differently"),
        ([0, 1] * 10, [1, 2] * 10, "coded differently"),
    ],
)
def test_doubtful_labels_are_refused_until_they_are_listed(truth, predicted, message):
    with pytest.raises(ValueError, match=message):
        m.accuracy(truth, predicted)
    listed = m.confusion_matrix(truth, predicted, labels=sorted({*truth, *predicted}))
    assert np.trace(listed.counts) == sum(a == b for a, b in zip(truth, predicted))


def test_labels_in_place_of_scores_warn():
    for measure, prediction in ((m.roc_auc, [0, 1, 0]), (m.brier, [False, True, False])):
        with pytest.warns(InputWarning, match="holds only the class labels"):
            measure([0, 1, 1], prediction)


def test_declared_spellings_and_unrelated_indexes_are_accepted():
    assert m.accuracy(["Aa", "aa"], ["aa", "aa"], labels=["Aa", "aa"]) == 0.5
    assert m.accuracy(pd.Series([0, 1], index=[7, 3]), pd.Series([0, 1])) == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("y;p\nill;0,9\nwell;0,2\n", "'0,9' at position 0.*decimal=','"),
        ("y;p\nill;0.9\nwell;\n", "y_proba has 1 missing"),
        ("y;p\nill;90%\nwell;20%\n", "'90%' at position 0"),
        ("y;p\nill;90\nwell;20\n", "divide percentages by 100"),
        ("y;p\nill;0.9\nill ;0.8\nwell;0.2\n", "'ill' and 'ill '"),
        ("y;p\nill;0.9\n;0.8\nwell;0.2\n", "y_true has 1 missing"),
    ],
)
def test_tables_as_people_save_them(text, message):
    table = pd.read_csv(io.StringIO(text), sep=";")
    with pytest.raises(ValueError, match=message):
        ex.Evaluation.from_predictions(table.y, y_proba=table.p, pos_label="ill")


def test_columns_of_probabilities_are_found_by_name_and_never_by_category_order(rng):
    codes, proba = predictions_for("probabilities", rng, k=3)
    truth, expected = np.array(list("abc"))[codes], m.log_loss(codes, proba)
    assert m.log_loss(truth, pd.DataFrame(proba, columns=list("abc"))[list("cab")]) == expected
    assert m.log_loss(truth, proba[:, [2, 0, 1]], labels=list("cab")) == expected
    ordered, telling = pd.Categorical(truth, list("cab"), ordered=True), (proba + np.eye(3)[codes]) / 2
    assert m.log_loss(ordered, telling) == m.log_loss(codes, telling)
    with pytest.raises(ValueError, match="could be in sorted order, 'a', 'b' and 'c'.*'c', 'a' and 'b'"):
        m.log_loss(ordered, telling[:, [2, 0, 1]])
    assert m.brier([1, 1], [[0.5, 0.5], [0.0, 1.0]]) == 0.125
