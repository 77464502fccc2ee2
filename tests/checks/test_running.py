"""What the checks take, what they hand over, and what happens when one breaks."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

import sklearn_evalx as ex
from sklearn_evalx._checks import CHECKS, _check
from tests.helpers import two_classes

X, Y = two_classes(200, shift=0.3)
COPIED = np.arange(260) % 200
NUMBERS = {f"x{j}": X[COPIED, j] for j in range(4)}


def codes(features, y, **options):
    return [finding.code for finding in ex.check_leakage(features, y, **options)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: pd.DataFrame({**NUMBERS, "embedding": list(X[COPIED])}),
        lambda: pd.DataFrame({**NUMBERS, "tags": [{"k": [i % 3]} for i in COPIED], "mixed": [1, "a"] * 130}),
        lambda: pd.DataFrame(
            {
                **NUMBERS,
                "kind": pd.Categorical(["a", None] * 130),
                "flag": pd.array([True, None] * 130),
                "when": pd.to_datetime(["2020-01-01", None] * 130, utc=True),
                "wait": pd.to_timedelta(COPIED % 5, "D"),
                "month": pd.PeriodIndex(["2020-01", "2020-02"] * 130, freq="M"),
                "thin": pd.arrays.SparseArray(COPIED % 2),
                "nothing": None,
            }
        ),
        lambda: pd.DataFrame(X[COPIED], columns=list("aabb")),
        lambda: pd.DataFrame(NUMBERS).astype("Float64").mask(X[COPIED] > 2),
        lambda: pl.DataFrame({**NUMBERS, "big": pl.Series(COPIED % 7, dtype=pl.Int128)}),
        lambda: pl.DataFrame({**NUMBERS, "embedding": X[COPIED], "day": [datetime.date(2020, 1, 1), None] * 130}),
        lambda: pa.table({**NUMBERS, "embedding": X[COPIED].tolist(), "price": [Decimal("1.5"), None] * 130}),
        lambda: pa.table(NUMBERS),
        lambda: pd.DataFrame(NUMBERS).astype(pd.SparseDtype(float, 0)),
        lambda: X[COPIED].reshape(-1, 2, 2),
        lambda: X[COPIED].tolist(),
        lambda: X[COPIED] * 1e300,
        lambda: pd.Series([f"a note of some length, number {i}" for i in COPIED]),
        lambda: pl.DataFrame({"note": [f"a note of some length, number {i}" for i in COPIED]}),
    ],
)
def test_any_table_is_read(make):
    assert codes(make(), Y[COPIED]) == ["duplicate_rows"]


def test_rows_with_different_embeddings_are_no_copies(rng):
    table = pd.DataFrame({"site": COPIED % 4, "embedding": list(rng.normal(size=(260, 3)))})
    assert not codes(table, Y[COPIED])


@pytest.mark.parametrize(
    "features",
    [
        [{"word": i} for i in COPIED],
        [np.zeros((i % 3 + 1, 2)) for i in COPIED],
        [np.zeros((2, i % 3 + 1)) for i in COPIED],
        [f"file{i}.png" for i in range(260)],
        np.zeros((260, 0)),
        np.full((260, 3), np.nan),
    ],
)
def test_input_that_is_no_table_is_left_alone(features):
    assert not codes(features, Y[COPIED])
    assert codes(features, Y[COPIED], cv=(range(200), range(190, 260))) == ["row_overlap"]


@pytest.mark.parametrize("n", [4, 7, 12, 30])
def test_tiny_tables(n):
    assert not codes(X[:n], np.arange(n) % 2, cv=2) and not codes(X[:n, 1:].round(), X[:n, 0], cv=2)


def test_a_hold_out_may_be_rows_or_masks():
    is_late = np.arange(260) >= 200
    for cv in [(~is_late, is_late), [list(range(200)), list(range(200, 260))], [(~is_late, is_late)] * 2]:
        (finding,) = ex.check_leakage(X[COPIED], Y[COPIED], cv=cv)
        assert finding.message == (
            "60 of 60 tested rows have an exact copy among the training rows, as after oversampling before the split."
        )
        assert finding.rows.tolist() == list(range(200, 260))
    assert not codes(X[COPIED], Y[COPIED], cv=(COPIED < 100, COPIED >= 100))


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (Y[:9], {}, "same rows"),
        (Y, {"cv": "prefit"}, "cv must be"),
        (Y, {"cv": ([0, 1], [999])}, "test rows"),
        (None, {}, "Pass y"),
        (Y, {"task": "ranking"}, "task must be"),
    ],
)
def test_bad_arguments(y, options, message):
    with pytest.raises(ValueError, match=message):
        ex.check_leakage(X, y, **options)


def test_a_finding_gives_the_score_on_the_other_rows():
    features, y, train, test = X[COPIED], Y[COPIED], np.arange(100), np.arange(100, 260)
    finding = ex.evaluate({"nearest": KNeighborsClassifier(1)}, features, y, cv=[(train, test)]).findings[0]
    scores = KNeighborsClassifier(1).fit(features[train], y[train]).predict(features)
    untouched, overall = (roc_auc_score(y[rows], scores[rows]) for rows in (test[:100], test))
    assert f"the roc_auc of nearest is {untouched:.3f} ({overall:.3f} on all)" in finding.message


def test_no_score_is_given_where_the_other_rows_lack_a_class():
    rows = np.append(np.arange(200), np.flatnonzero(Y).repeat(4))
    finding = ex.evaluate(GaussianNB(), X[rows], Y[rows], cv=ex.RepeatedStratifiedCV(5, 2), random_state=0).findings[0]
    assert finding.code == "duplicate_rows" and finding.message.endswith("before the split.")


def test_whole_prices_are_numbers(rng):
    price = rng.integers(30, size=200)
    features = np.column_stack([X, price + rng.random(200)])
    for y, task in [(price.astype(float), "auto"), (price, "regression")]:
        assert "rank correlation" in ex.check_leakage(features, y, task=task)[0].message


def test_a_broken_check_is_reported_and_costs_nothing(monkeypatch):
    def broken(_):
        raise OverflowError("too\nbig")

    whole = ex.evaluate(GaussianNB(), X, Y, cv=2)
    monkeypatch.setattr(_check, "read_columns", broken)
    result = ex.evaluate(GaussianNB(), X, Y, cv=2)
    (finding,) = result.findings
    assert finding.code == "failed_check" and "duplicate_rows" in finding.message
    assert "OverflowError: too big" in finding.message
    assert result.scores("accuracy").tolist() == whole.scores("accuracy").tolist()


def test_a_check_that_breaks_leaves_the_others(monkeypatch):
    monkeypatch.setattr(next(check for check in CHECKS if check.code == "synthetic_rows"), "examine", None)
    result = ex.evaluate(DummyClassifier(), X[COPIED], Y[COPIED], cv=2)
    assert {"duplicate_rows", "failed_check"} <= {finding.code for finding in result.findings}
