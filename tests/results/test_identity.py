"""A measure is known by its definition, and is shown as what it is."""

from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import metrics
from sklearn_evalx.exceptions import EvalxWarning, UndefinedMeasureWarning
from tests.helpers import Scripted, numbered, predictions_for, two_classes

given = ex.Evaluation.from_predictions
X, Y = two_classes(100, shift=0.6)
RISK, CV = expit(X.sum(axis=1) - 1), KFold(3, shuffle=True, random_state=0)


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist])
def test_large_tables_of_costs_that_differ_in_the_middle(form, rng):
    y, predicted = np.arange(320) % 32, rng.integers(32, size=320)
    result, first = given(y, y_pred=predicted), 1 - np.eye(32)
    second = first.copy()
    second[8:24, 8:24] *= 5
    expected = [costs[y, predicted].mean() for costs in (first, second)]
    assert [result.estimate("expected_cost", costs=form(c)).estimate for c in (first, second)] == pytest.approx(
        expected
    )
    table = result.summary([partial(metrics.expected_cost, costs=form(costs)) for costs in (first, second)])
    assert table["estimate"] == pytest.approx(expected)


def joined(first, second):
    a, b = (ex.evaluate({n: GaussianNB()}, X, Y, cv=CV, scoring={"own": s}) for n, s in (("a", first), ("b", second)))
    return a.join(b)


def errors_times(factor):
    return lambda y, y_pred: factor * np.mean(y != y_pred)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (lambda y, y_pred: np.mean(y == y_pred), lambda y, y_pred: np.mean(y != y_pred)),
        (errors_times(1), errors_times(2)),
        (sk.make_scorer(sk.fbeta_score, beta=0.5), sk.make_scorer(sk.fbeta_score, beta=2)),
        (lambda model, X, y: model.score(X, y), lambda model, X, y: 1 - model.score(X, y)),
    ],
)
def test_custom_measures_that_differ_are_not_compared(first, second, tmp_path):
    joined(first, second).save(tmp_path / "joined.evalx")
    for result in (joined(first, second), ex.Evaluation.load(tmp_path / "joined.evalx")):
        assert result.compare("accuracy")["difference"] == [0]
        with pytest.raises(ValueError, match="different definitions"):
            result.compare("own")


def test_a_measure_that_is_defined_twice_alike_is_compared():
    assert joined(errors_times(2), errors_times(2)).compare("own")["difference"] == [0]


def test_a_definition_that_cannot_be_read_gets_a_warning():
    unreadable = (number for number in range(3))

    def error(y, y_pred):
        return np.mean(y != y_pred) if unreadable else 0

    with pytest.warns(EvalxWarning, match="cannot be told"):
        assert joined(error, error).compare("own")["difference"] == [0]


def mean_of(parameter):
    return eval(f"lambda y_true, {parameter}: float(sum({parameter}) / len(y_true))")


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("y_score scores yscore decision_function", X[:, 0]),
        ("y_proba y_prob probs risk predicted_risk y_pred_proba predprob riskScore risk_at_5y prob_high", RISK),
        ("y_pred problem problem_label", RISK > 0.5),
    ],
)
def test_usual_names_of_a_parameter(parameters, expected):
    result = given(Y, y_score=X[:, 0], y_proba=RISK)
    for parameter in parameters.split():
        assert result.estimate(mean_of(parameter)).estimate == pytest.approx(expected.mean()), parameter


@pytest.mark.parametrize("parameter", ["decision", "y_decision", "high_risk", "at_risk", "risk_group", "scored"])
def test_a_name_that_could_mean_labels_is_refused(parameter):
    with pytest.raises(ValueError, match="could mean labels or numbers. Name it y_pred"):
        given(Y, y_score=X[:, 0], y_proba=RISK).estimate(mean_of(parameter))


def test_printed_labels_show_signs_and_options():
    def wape(y, y_pred):
        return np.abs(y - y_pred).sum() / np.abs(y).sum()

    scoring = [sk.make_scorer(wape, greater_is_better=False), partial(metrics.pinball_loss, alpha=0.9)]
    table = ex.evaluate(Ridge(), X, RISK, cv=CV, scoring=scoring).summary()
    assert table["measure"] == ["wape", "pinball_loss"] and table["estimate"][0] < 0
    assert "neg_wape" in repr(table) and "pinball_loss(alpha=0.9)" in repr(table)


def test_failed_fits_are_mentioned_by_best_and_rank():
    def evaluate(models):
        return ex.evaluate(models, numbered(X), Y, cv=KFold(2), error_score=np.nan)

    assert "failed in 1 of 2 folds" in repr(evaluate({"a": Scripted("fail"), "b": Scripted("fail")}).best("accuracy"))
    with pytest.raises(ValueError, match="fit of some model failed"):
        evaluate({"a": Scripted("fail", row=0), "b": Scripted("fail", row=99)}).rank("accuracy")


def test_certain_differences_that_differ_interact():
    site = np.arange(100) % 2
    result = given(Y, y_pred={"right": Y, "wrong at site 1": Y ^ site})
    table = result.compare("accuracy", by=site)
    assert table["difference"] == [0, 1] and max(table["pvalue_interaction"]) < 0.001


def test_worst_rows_shows_every_label(rng):
    y, proba = rng.integers(2, size=(30, 20)), rng.random((30, 20))
    table = given(y, y_proba=proba).worst_rows(3)
    assert table["proba_19"] == pytest.approx(proba[table["row"], 19])


def test_a_folder_is_not_saved_as_a_file(tmp_path):
    with pytest.raises(IsADirectoryError):
        given(Y, y_proba=RISK).save(f"{tmp_path}/nope/")
    assert not list(tmp_path.iterdir())


def test_dates_in_a_multi_index_survive_saving(tmp_path):
    index = pd.MultiIndex.from_product([["north", "south"], pd.date_range("2020", periods=50)])
    result = given(pd.Series(Y, index), y_proba=RISK)
    result.save(tmp_path / "result.evalx")
    table = ex.Evaluation.load(tmp_path / "result.evalx").worst_rows(3)
    assert [tuple(name) for name in table["index"]] == list(index[table["row"]])


@pytest.mark.parametrize("column", [pa.array, lambda values: pa.chunked_array([values[:40], values[40:]])])
def test_an_arrow_column_in_params(column):
    expected = cross_val_score(LogisticRegression(), X, Y, cv=CV, params={"sample_weight": RISK})
    result = ex.evaluate(LogisticRegression(), X, Y, cv=CV, params={"sample_weight": column(RISK)})
    assert result.scores("accuracy") == pytest.approx(expected)


class Bounds(LinearRegression):
    def predict(self, X):
        return super().predict(X)[:, None] + [-0.1, 0.1]


def coverage(y, y_pred):
    return np.mean((y_pred[:, 0] <= y) & (y <= y_pred[:, 1]))


@pytest.mark.parametrize("scorer", [sk.make_scorer(coverage), lambda model, X, y: coverage(y, model.predict(X))])
def test_a_custom_scorer_on_a_model_that_predicts_two_columns(scorer):
    result = ex.evaluate(Bounds(), X, RISK, cv=CV, scoring={"coverage": scorer})
    assert result.scores("coverage") == pytest.approx(cross_val_score(Bounds(), X, RISK, cv=CV, scoring=scorer))
    assert "coverage" in repr(result)


def test_top_1_accuracy(rng):
    y, proba = predictions_for("probabilities", rng, k=3)
    model = LogisticRegression().fit(proba, y)
    assert ex.get_scorer("top_k_accuracy", k=1)(model, proba, y) == pytest.approx(model.score(proba, y))
    with pytest.raises(ValueError, match="With two classes.*Use accuracy"):
        metrics.top_k_accuracy(Y, RISK, k=1)


@pytest.mark.parametrize("alpha", [0, 1])
def test_d2_pinball_at_the_ends_names_its_cause(alpha):
    with pytest.warns(UndefinedMeasureWarning, match=f"at alpha={alpha}, the best constant has no loss"):
        assert np.isnan(metrics.d2_pinball(RISK, X[:, 0], alpha=alpha))


def test_a_table_of_patients_is_read_by_its_index():
    ids = np.arange(400) * 3
    patients = pd.DataFrame({"site": np.where(ids < 300, "B", "A")}, index=ids)
    risks = np.where(ids < 300, 1 - ids % 2, ids % 2) * 0.8 + 0.1
    per_patient = given((ids % 2).repeat(2), y_proba=risks.repeat(2), groups=ids.repeat(2)).per_group()
    frame = pd.DataFrame({"id": ids, "y": ids % 2, "p": risks})
    shuffled = patients.sample(frac=1, random_state=0)
    for result in (per_patient, ex.Evaluation.from_frame(frame, y_true="y", y_proba="p", row="id")):
        slices = result.weak_slices(shuffled)
        assert slices["rule"] == ["site = B"] and slices["rows"] == [np.flatnonzero(shuffled.site == "B").tolist()]
    with pytest.raises(ValueError, match="The index of X names some of the groups"):
        per_patient.weak_slices(shuffled.rename(index={0: -1}))


def test_the_index_of_the_data_in_another_order_is_not_taken_for_ids(rng):
    frame = pd.DataFrame({"id": rng.permutation(100), "y": Y, "p": RISK, "site": np.arange(100) % 2})
    result, shuffled = ex.Evaluation.from_frame(frame, y_true="y", y_proba="p", row="id"), frame.sample(frac=1)
    for ask in (lambda: result.summary(by=shuffled.site), lambda: result.weak_slices(shuffled[["site"]])):
        with pytest.raises(ValueError, match="same pandas index as the data, in a different order"):
            ask()


def test_join_says_when_one_name_meant_two_measures():
    first = ex.evaluate({"a": GaussianNB()}, X, Y, cv=CV, scoring={"s": "accuracy"})
    second = ex.evaluate({"b": GaussianNB()}, X, Y, cv=CV, scoring={"s": "f1"})
    assert "meant different measures by 's'. That of b is now 'f1'." in " ".join(repr(first.join(second)).split())
