"""Which class each column of probabilities is about, and targets that are not what they seem."""

import datetime as dt
import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import metrics as m
from tests.helpers import predictions_for

CODES, PROBA = predictions_for("probabilities", np.random.default_rng(0), k=3)
LOG_LOSS = sk.log_loss(CODES, PROBA)
BINS, DAYS = pd.cut(np.array([2, 7, 30])[CODES], [0, 5, 10, 100]), np.array([2, 7, 30], dtype="m8[D]")[CODES]
NOT_TEXT = {
    "cut": BINS,
    "intervals": list(BINS),
    "days": DAYS,
    "pandas durations": pd.Series(DAYS),
    "polars durations": pl.Series([dt.timedelta(days=int(n)) for n in DAYS.astype(int)]),
}
from_predictions = ex.Evaluation.from_predictions


@pytest.mark.parametrize("y", NOT_TEXT.values(), ids=NOT_TEXT)
def test_unnamed_columns_follow_the_values_and_not_their_text(y, tmp_path):
    assert m.log_loss(y, PROBA) == pytest.approx(LOG_LOSS)
    from_predictions(y, y_proba=PROBA).save(tmp_path / "saved")
    loaded, costs = ex.Evaluation.load(tmp_path / "saved"), np.arange(9).reshape(3, 3)
    assert loaded.estimate("log_loss").estimate == pytest.approx(LOG_LOSS)
    assert loaded.estimate("expected_cost", costs=costs).estimate == pytest.approx(costs[CODES, PROBA.argmax(1)].mean())
    named = pd.DataFrame(PROBA, columns=pd.Index(sorted(set(y)))).iloc[:, [2, 0, 1]]
    assert m.log_loss(y, named) == pytest.approx(LOG_LOSS)
    scores = [ex.evaluate(GaussianNB(), PROBA, form, cv=2).scores("log_loss") for form in (y, pd.Series(y), CODES)]
    np.testing.assert_allclose(scores[:2], [scores[2]] * 2)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_every_frame_keeps_the_names_of_its_columns(frame):
    grades = ["low", "mid", "high"]
    named = frame({grades[code]: PROBA[:, code] for code in (1, 2, 0)})
    for y in (np.array(grades)[CODES], pd.Categorical.from_codes(CODES, grades, ordered=True)):
        assert m.log_loss(y, named) == pytest.approx(LOG_LOSS)
    numbered = frame({str(place): PROBA[:, code] for place, code in enumerate((1, 2, 0))})
    assert m.log_loss(CODES, numbered, labels=[1, 2, 0]) == pytest.approx(LOG_LOSS)


def saved_with_commas(truth, predicted):
    text = pd.DataFrame({"y": truth, "p": predicted}).to_csv(sep=";", decimal=",", index=False)
    return pd.read_csv(io.StringIO(text), sep=";"), pd.read_csv(io.StringIO(text), sep=";", decimal=",")


@pytest.mark.parametrize("step", [0.1, 2.5], ids=["scattered truth", "repeated truth"])
def test_numbers_read_as_text_are_no_classes(step, rng):
    truth = (rng.normal(12, 3, 120) / step).round() * step
    predicted = (truth + rng.normal(size=120)).round(2)
    text, numbers = saved_with_commas(truth.round(1), predicted)
    for task in ("auto", "regression"):
        with pytest.raises(ValueError, match="decimal"):
            from_predictions(text.y, y_pred=text.p, task=task)
    mae = from_predictions(numbers.y, y_pred=numbers.p).estimate("mae").estimate
    assert mae == pytest.approx(np.abs(truth - predicted).mean())


def test_the_cell_that_made_a_column_text_is_named(rng):
    truth = ["mg/dl", *map(str, rng.normal(size=30).round(3))]
    with pytest.raises(ValueError, match="written as text.*beside 'mg/dl'"):
        from_predictions(truth, y_pred=truth)


@pytest.mark.filterwarnings("ignore::sklearn_evalx.exceptions.UndefinedMeasureWarning")
def test_codes_that_look_like_numbers_stay_classes(rng):
    stages, products = np.array(["1.1", "1.2", "2.1"])[CODES], rng.zipf(1.5, 500).astype(str)
    diagnoses = np.array([f"250.{i}" for i in range(30)])
    for y, task in ((stages, "auto"), (products, "auto"), (diagnoses, "classification")):
        assert from_predictions(y, y_pred=y, task=task).scores("accuracy") == [1]


def test_fractional_predictions_of_whole_numbers_point_to_the_task():
    with pytest.raises(ValueError, match='y_pred must hold class labels.*task="regression"'):
        from_predictions(CODES, y_pred=CODES + 0.25)
    assert from_predictions(CODES, y_pred=CODES + 0.25, task="regression").estimate("mae").estimate == 0.25


class NeverFitted(DummyClassifier):
    def fit(self, X, y):
        raise AssertionError("the refusal came too late")


@pytest.mark.parametrize(
    ("n_values", "kind", "message"),
    [(500_000, int, "ID column"), (500_000, float, "ID column"), (500_000, str, "ID column"), (4000, int, "astype")],
)
def test_prices_or_ids_as_classes_are_refused_before_any_fit(n_values, kind, message, rng):
    y = rng.integers(n_values, size=10_000).astype(kind)
    with pytest.raises(ValueError, match=f"different labels in 10,000 rows.*{message}"):
        ex.evaluate(NeverFitted(), np.zeros((10_000, 1)), y)


def test_two_rows_for_each_of_many_classes_are_accepted():
    y = np.arange(100) // 2
    assert ex.evaluate(DummyClassifier(), y[:, None], y, cv=2, scoring="accuracy").scores("accuracy")[0] == 1 / 50
