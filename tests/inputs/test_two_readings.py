"""Input that could be read in two ways is read rightly, or refused."""

from datetime import datetime, timedelta, timezone
from functools import partial
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold, cross_val_predict

import sklearn_evalx as ex
from sklearn_evalx import metrics as m

RNG = np.random.default_rng(0)
X = RNG.normal(size=(120, 3))
Y = (X[:, 0] + RNG.normal(size=120) > 0).astype(int)
AMOUNT = RNG.lognormal(size=120) * (1 + 5 * (X[:, 1] > 0))
GUESS = (X[:, 0] > 0).astype(int)


def test_series_of_other_rows_are_refused_and_a_fresh_index_is_not():
    ids = pd.Index([f"p{i}" for i in range(120)])
    truth, expected = pd.Series(Y, ids), sk.roc_auc_score(Y, X[:, 0])
    for index in (ids + "x", [f"p{i + 7}" for i in range(120)], range(1000, 1120)):
        with pytest.raises(ValueError, match="different pandas indexes"):
            m.roc_auc(truth, pd.Series(X[:, 0], index))
    for index in (None, ids, pd.MultiIndex.from_arrays([Y, ids])):
        assert m.roc_auc(truth, pd.Series(X[:, 0], index)) == pytest.approx(expected)
    with pytest.raises(ValueError, match="different pandas indexes"):
        ex.Evaluation.from_predictions(truth, y_score=X[:, 0]).summary(by=pd.Series(GUESS, ids + "x"))


def test_a_column_that_may_mark_censoring_needs_its_code():
    days = np.exp(-X[:, 0]).round(2) + 0.01
    frame = pd.DataFrame({"days": days, "censored": 1 - Y, "state": np.where(Y, "Dead", "Alive"), "risk": X[:, 1]})
    expected = m.harrell_c(ex.survival_target(days, Y), X[:, 1])
    for column, code in (("censored", 1), ("state", "Alive")):
        read = partial(ex.Evaluation.from_frame, frame, y_true=["days", column], y_score="risk")
        with pytest.raises(ValueError, match="censored="):
            read()
        assert read(censored=code).estimate("harrell_c").estimate == pytest.approx(expected)


def test_the_repeated_hour_of_autumn_is_two_hours():
    start = datetime(2021, 10, 30, 20, tzinfo=timezone.utc)
    times = [(start + timedelta(minutes=30 * i)).astimezone(ZoneInfo("Europe/Berlin")) for i in range(14)]
    splits = ex.RollingOriginCV(8, test_size=1).split(np.zeros((14, 1)), groups=times)
    assert [(train.max(), *test) for train, test in splits] == [(i - 1, i) for i in range(6, 14)]


@pytest.mark.parametrize("gap", ["P2M3D", "1m", "1M"])
def test_a_month_is_no_minute(gap):
    with pytest.raises(ValueError, match="gap must be"):
        ex.RollingOriginCV(gap=gap)


def test_small_integers_as_times_do_not_overflow():
    time, errors = 2 * np.arange(120) - 120, np.arange(120) / 50 + RNG.random(120)
    wide, narrow = (
        ex.Evaluation.from_predictions(X[:, 0], y_pred=X[:, 0] + errors, time=t) for t in (time, time.astype("int8"))
    )
    assert narrow.trend("mae").estimate == wide.trend("mae").estimate > 2


def lost(y_true, y_pred, amount):
    return np.mean(np.asarray(amount) * (y_true != y_pred))


def lost_by_row(y_true, y_pred, amount):
    return np.asarray(amount) * (y_true != y_pred)


LOST = [
    partial(lost, amount=AMOUNT),
    sk.make_scorer(lost, amount=pd.Series(AMOUNT)),
    ex.make_measure(partial(lost_by_row, amount=AMOUNT), needs="labels", better="lower", range=(0, None), per_row=True),
]


@pytest.mark.parametrize("measure", LOST)
def test_an_option_with_a_value_for_each_row_follows_its_rows(measure):
    cv = KFold(4, shuffle=True, random_state=0)
    costs = lost_by_row(Y, cross_val_predict(LogisticRegression(), X, Y, cv=cv), AMOUNT)
    result = ex.evaluate(LogisticRegression(), X, Y, cv=cv, scoring={"lost": measure})
    assert result.estimate("lost").estimate == pytest.approx(costs.mean())
    by = X[:, 1] > 0
    assert result.summary([measure], by=by)["estimate"] == pytest.approx([costs[~by].mean(), costs[by].mean()])

    costs = lost_by_row(Y, GUESS, AMOUNT)
    frame = pd.DataFrame({"id": RNG.permutation(120), "y": Y, "guess": GUESS})
    estimate = ex.Evaluation.from_frame(frame, y_true="y", y_pred="guess", row="id").estimate(measure)
    assert estimate.estimate == pytest.approx(costs.mean())
    assert estimate.standard_error == pytest.approx(costs.std() / np.sqrt(120), rel=0.15)


def test_an_array_that_a_function_has_captured_is_refused():
    with pytest.raises(ValueError, match="pairs the rows with 'AMOUNT' by position"):
        ex.Evaluation.from_predictions(Y, y_pred=GUESS).estimate(lambda y_true, y_pred: lost(y_true, y_pred, AMOUNT))


def test_an_array_inside_an_option_or_an_object_is_refused():
    class Cost:
        def __init__(self):
            self.amount = AMOUNT

        def __call__(self, y_true, y_pred):
            return np.mean(lost_by_row(y_true, y_pred, self.amount))

    def by_dict(y_true, y_pred, *, columns):
        return np.mean(lost_by_row(y_true, y_pred, columns["amount"]))

    for measure in (Cost(), partial(by_dict, columns={"amount": AMOUNT})):
        with pytest.raises(ValueError, match="pairs the rows with 'amount' by position"):
            ex.Evaluation.from_predictions(Y, y_pred=GUESS).estimate(measure)


def test_a_third_parameter_that_is_given_makes_no_scorer():
    def cost(y_true, y_pred, amount):
        return np.mean(lost_by_row(y_true, y_pred, amount))

    estimate = ex.Evaluation.from_predictions(Y, y_pred=GUESS).estimate(cost, amount=AMOUNT)
    assert estimate.estimate == pytest.approx(cost(Y, GUESS, AMOUNT))


def test_a_lone_column_of_the_negative_class_is_refused_with_float_labels():
    with pytest.raises(ValueError, match=r"proba_0\.0"):
        ex.Evaluation.from_frame(
            pd.DataFrame({"y": Y * 1.0, "proba_0.0": 0.9 - Y / 2}), y_true="y", y_proba="proba_0.0"
        )


def test_a_custom_ratio_is_pooled_as_ours_are():
    def rpd(y_true, y_pred):
        return y_true.std() / np.sqrt(np.mean((y_true - y_pred) ** 2))

    y, cv = X[:20, 0] + 0.3 * RNG.normal(size=20), KFold(5, shuffle=True, random_state=0)
    expected = rpd(y, cross_val_predict(Ridge(), X[:20], y, cv=cv))
    assert ex.evaluate(Ridge(), X[:20], y, cv=cv, scoring=rpd).estimate("rpd").estimate == pytest.approx(expected)


@pytest.mark.parametrize("key", ["base_margin", "init_score", "ridge__base_margin"])
def test_an_offset_that_predict_would_lack_is_refused(key):
    with pytest.raises(ValueError, match="would reach fit alone"):
        ex.evaluate(Ridge(), X, AMOUNT, params={key: X[:, 0]})


@pytest.mark.parametrize("name", ["class_0", "P(y=0)", ".pred_0", "y_0_PROBABILITY", "proba_False", "prob_negative"])
def test_other_names_for_the_column_of_class_0(name):
    with pytest.raises(ValueError, match="names the class 0"):
        ex.metrics.roc_auc(Y, pd.Series(0.9 - Y / 2, name=name))


def test_minus_one_beside_zero_is_another_coding():
    y = np.arange(100) % 2
    with pytest.raises(ValueError, match="coded differently"):
        ex.metrics.accuracy(2 * y - 1, y)


def test_a_survival_target_keeps_the_order_of_its_index():
    rows = pd.DataFrame({"time": np.arange(1.0, 21), "risk": -np.arange(20.0)}, index=np.arange(20) + 100)
    y = ex.survival_target(rows["time"], np.ones(20, dtype=bool))
    assert ex.metrics.harrell_c(y, rows["risk"]) == ex.metrics.harrell_c(y[::-1], rows["risk"][::-1]) == 1
    with pytest.raises(ValueError, match="in a different order"):
        ex.metrics.harrell_c(y, rows["risk"][::-1])


def test_counts_with_a_missing_rating_or_an_id_are_no_labels():
    counts = np.random.default_rng(0).multinomial(5, [0.6, 0.3, 0.1], 40)
    with pytest.raises(ValueError, match="as an ID does"):
        ex.metrics.fleiss_kappa(np.column_stack([np.arange(40), counts]))
    counts[0, counts[0].argmax()] -= 1
    with pytest.raises(ValueError, match="Nearly every row"):
        ex.metrics.fleiss_kappa(counts)
