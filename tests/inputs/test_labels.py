"""Labels in every container: their codes, their order and their spellings."""

import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import metrics as sk
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex
from sklearn_evalx import metrics as m
from sklearn_evalx._inputs import _factorize, encode, read_classes, read_groups
from tests.helpers import predictions_for, two_classes

CODES, GUESSES = predictions_for("labels", np.random.default_rng(0), k=3)
GRADES = ["low", "mid", "high"]
DAYS, DATES = [dt.timedelta(days=n) for n in (2, 7, 30)], [dt.date(2020, month, 1) for month in (1, 2, 3)]


def dictionary(codes, values, **options):
    return pa.DictionaryArray.from_arrays(pa.array(codes, pa.int8()), values, **options)


def ordered_forms(codes):
    series, arrow = pd.Series(pd.Categorical.from_codes(codes, GRADES, True)), dictionary(codes, GRADES, ordered=True)
    polars = pl.Series([GRADES[code] for code in codes], dtype=pl.Enum(GRADES))
    yield from (series, series.array, pd.Index(series), series.to_frame(), polars, polars.to_frame())
    yield from (arrow, pa.chunked_array([arrow[:9], arrow[9:]]), pa.table({"y": arrow}), pa.record_batch({"y": arrow}))
    yield pd.Series(pd.arrays.ArrowExtensionArray(arrow))


def test_a_declared_order_survives_every_container():
    expected = sk.cohen_kappa_score(CODES, GUESSES, weights="quadratic")
    for form in ordered_forms(CODES):
        assert m.cohen_kappa(form, np.array(GRADES)[GUESSES], weights="quadratic") == pytest.approx(expected)
        assert list(m.confusion_matrix(form, form).labels) == GRADES


def test_categories_without_an_order_give_no_scale():
    text = [GRADES[code] for code in CODES]
    for form in (pd.Categorical(text, GRADES), pl.Series(text, dtype=pl.Categorical), dictionary(CODES, GRADES)):
        with pytest.raises(ValueError, match="needs the order"):
            m.cohen_kappa(form, text, weights="linear")


def test_of_two_declared_orders_neither_is_chosen():
    truth = pd.Categorical.from_codes(CODES, GRADES, ordered=True)
    predicted = pd.Categorical(np.array(GRADES)[GUESSES], ordered=True)
    with pytest.raises(ValueError, match="Declare one order for both"):
        m.cohen_kappa(truth, predicted, weights="linear")


@pytest.mark.parametrize("values", [GRADES, [4, 5, 6]])
def test_a_gap_in_an_arrow_dictionary_is_no_class(values):
    arrow = dictionary([0, 1, None, 2], values)
    wrapped = pd.Series(pd.arrays.ArrowExtensionArray(arrow))
    for form in (arrow, pa.chunked_array([arrow]), pa.table({"y": arrow}), wrapped, pl.from_arrow(arrow)):
        with pytest.raises(ValueError, match="y_true has 1 missing value .*position 2"):
            m.accuracy(form, [values[0]] * 4)
    with pytest.raises(ValueError, match=r"2 missing values.*position \(2, 0\)"):
        m.fleiss_kappa(pa.table({"a": arrow, "b": arrow}))


@pytest.mark.parametrize(
    ("values", "labels"),
    [(DAYS, [str(days) for days in DAYS]), (DATES, ["2020-01-01", "2020-02-01", "2020-03-01"])],
    ids=["durations", "dates"],
)
def test_times_get_the_same_labels_in_every_container_and_unit(values, labels):
    listed, kind = [values[code] for code in CODES], "m" if values is DAYS else "M"
    arrays = [np.array(listed, dtype=f"{kind}8[{unit}]") for unit in ("D", "s", "ns")]
    series = pd.Series(arrays[-1])
    for form in (listed, *arrays, series, series.astype(object), pl.Series(listed), pa.array(listed)):
        (codes,), classes = read_classes({"y": form}, pos_label=values[1])
        assert (codes == CODES).all() and list(classes.labels) == labels and classes.positive == 1
    with pytest.raises(ValueError, match="1 missing value .*position 1"):
        encode(series.mask(series.index == 1), "y")


def test_times_are_never_rounded_or_moved():
    assert encode(np.array([1, 2, 1], dtype="M8[ns]"), "groups").codes.tolist() == [0, 1, 0]
    local = pd.Series(pd.to_datetime(DATES).tz_localize("Europe/Paris"))
    assert m.accuracy(local, pl.from_pandas(local)) == m.accuracy(local, pa.array(local)) == 1


def test_intervals_and_durations_have_a_scale():
    bins = np.array(pd.IntervalIndex.from_breaks([0, 5, 10, 100]))
    kappa = m.cohen_kappa(bins[CODES], bins[GUESSES], weights="linear")
    assert kappa == pytest.approx(sk.cohen_kappa_score(CODES, GUESSES, weights="linear"))
    days = np.array([2, 7, 30])
    kappa = m.cohen_kappa(np.array(DAYS)[CODES], np.array(DAYS)[GUESSES], weights="linear")
    assert kappa == pytest.approx(sk.cohen_kappa_score(days[CODES], days[GUESSES], labels=range(31), weights="linear"))


def test_values_without_an_order_are_sorted_as_text():
    assert encode(pd.Series([(2, "a"), ("b", 1), (10, "a")]), "y").labels == ["('b', 1)", "(10, 'a')", "(2, 'a')"]


def test_wide_integers_and_decimals():
    ids = pl.Series([2**100, 1, 2**100 + 1], dtype=pl.Int128)
    assert encode(ids, "groups").labels == [1, 2**100, 2**100 + 1]
    assert m.mae(pl.Series([1, 2], dtype=pl.Int128), pl.Series([Decimal("1.5"), Decimal("2.0")])) == 0.25


@pytest.mark.parametrize("bits", [16, 2], ids=["few collisions", "many collisions"])
@pytest.mark.parametrize("n_labels", [1, 7, 5000])
def test_long_columns_of_text_get_the_codes_that_sorting_gives(n_labels, bits, rng, monkeypatch):
    monkeypatch.setattr(_factorize, "_HASH_BITS", bits)
    text = np.array([f"grüße {i}" for i in range(n_labels)])[rng.integers(n_labels, size=20_000)]
    text[-1] = "rare"
    for form in (text, text[::-2], np.sort(text), text.astype(">U12"), text.astype(object), pl.Series(text)):
        labels, codes = np.unique(np.asarray(form, dtype=str), return_inverse=True)
        encoded = encode(form, "y")
        assert encoded.labels == labels.tolist() and (encoded.codes == codes).all()


@pytest.mark.parametrize(
    "pair",
    [("007", "7"), ("P001", "P1"), ("s1-p02", "s1-p2"), ("1", "True"), ("0", "FALSE"), ("7", "7,0"), ("e\u0301", "é")],
)
def test_one_label_in_two_spellings_is_refused(pair):
    with pytest.raises(ValueError, match="spelled in several ways in groups.*one way"):
        assert len(read_groups(pair).labels) == 2
    with pytest.raises(ValueError, match="spelled in several ways"):
        assert m.accuracy(pair, pair[::-1]) == 0
    assert m.accuracy(pair, pair, labels=pair) == 1


def test_padded_groups_are_refused_in_evaluate():
    with pytest.raises(ValueError, match="'000' and '0'|'0' and '000'"):
        ex.evaluate(GaussianNB(), *two_classes(40), groups=[f"{i // 2:0{1 + i % 2 * 2}}" for i in range(40)], cv=2)


def test_labels_that_only_look_alike_are_quiet():
    labels = ["1.05", "1.5", "1,05", "10", "100", "101", "11", "P10", "P1", "A+", "A-", "0", "-1", "1"]
    assert len(read_groups(labels).labels) == len(labels)


def test_several_levels_of_an_index_make_one_group():
    groups = read_groups(pd.MultiIndex.from_tuples([("a", 10), ("a", 2), ("b", 2), ("a", 10)]))
    assert groups.codes.tolist() == [1, 0, 2, 1]


def test_a_list_in_each_row_is_named():
    with pytest.raises(ValueError, match="y_proba must hold numbers.*np.stack"):
        m.log_loss([0, 1], pa.array([[0.5, 0.5], [0.2, 0.8]]))


def test_a_full_stop_does_not_make_another_site_unnoticed():
    with pytest.raises(ValueError, match="'north' and 'north.'"):
        ex.Evaluation.from_predictions([0, 1, 1], y_pred=[0, 1, 1], groups=["north", "north.", "south"])
