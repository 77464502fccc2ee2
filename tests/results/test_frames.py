import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.model_selection import KFold, RepeatedKFold
from sklearn.naive_bayes import GaussianNB

import sklearn_evalx as ex

from_frame = ex.Evaluation.from_frame
LONG = {"y_true": "y", "y_proba": "p", "model": "model", "row": "id"}


@pytest.fixture
def wide():
    rng, y = np.random.default_rng(0), np.arange(80) % 2
    columns = {name: 0.3 * y + 0.7 * rng.random(80) for name in "ab"}
    return pd.DataFrame({"id": [f"{i:03}" for i in range(80)], "y": y, "passage": np.arange(80) // 4, **columns})


@pytest.fixture
def long(wide):
    return wide.melt(["id", "y", "passage"], var_name="model", value_name="p").sample(frac=1, ignore_index=True)


def numbers(table):
    return np.array([table[key] for key in (table.columns[3 if "pvalue" in table.columns else 2], "low", "high")])


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas])
def test_wide_and_shuffled_long_tables_equal_arrays(wide, long, convert):
    expected = ex.Evaluation.from_predictions(wide.y, y_proba={"a": wide.a, "b": wide.b}, groups=wide.passage)
    for result in (
        from_frame(convert(wide), y_true="y", y_proba={"a": "a", "b": "b"}, groups="passage"),
        from_frame(convert(long), **LONG, groups="passage"),
    ):
        assert result.estimate("roc_auc", "a") == expected.estimate("roc_auc", "a")
        assert result.compare("brier", reference="a").to_dicts() == expected.compare("brier", reference="a").to_dicts()


def test_an_id_that_does_not_fit_is_named(long):
    line = long.query("id == '007' and model == 'b'")
    with pytest.raises(ValueError, match="'b' lacks the ID '007'"):
        from_frame(long.drop(line.index), **LONG)
    with pytest.raises(ValueError, match="'b' has the ID '007' more than once"):
        from_frame(pd.concat([long, line]), **LONG)
    long.loc[line.index, "y"] = 0
    with pytest.raises(ValueError, match="'y' differs between the lines of the ID '007'"):
        from_frame(long, **LONG)


def test_an_unknown_column_lists_the_others(wide):
    with pytest.raises(ValueError, match="y_proba='c' is not among the columns, 'id', 'y'"):
        from_frame(wide, y_true="y", y_proba="c")


@pytest.mark.parametrize("cv", [KFold(4), RepeatedKFold(n_splits=4, n_repeats=3, random_state=0)])
def test_folds_give_what_evaluate_gives(cv):
    X, y = make_classification(160, 5, flip_y=0.2, random_state=0)
    expected = ex.evaluate(GaussianNB(), X, y, cv=cv)
    frame = expected.predictions().to_pandas().sample(frac=1)
    result = from_frame(frame, y_true="y_true", y_proba="proba_1", row="row", fold="split")
    np.testing.assert_allclose(result.scores("roc_auc"), expected.scores("roc_auc"))
    # The widths differ a little, because only `evaluate` knows the number of features.
    np.testing.assert_allclose(numbers(result.summary("accuracy")), numbers(expected.summary("accuracy")), atol=0.002)


def test_subgroups_follow_the_lines_of_the_table_after_saving(wide, long, tmp_path):
    from_frame(long, **LONG).save(tmp_path / "saved.evalx")
    rows = ex.Evaluation.load(tmp_path / "saved.evalx").summary("brier", by=long.passage < 8)
    expected = ((long.p - long.y) ** 2).groupby([long.passage < 8, long.model]).mean().to_dict()
    assert {(row["subgroup"], row["model"]): row["estimate"] for row in rows} == pytest.approx(expected)


def test_a_time_and_an_event_beside_one_risk(wide):
    wide["months"] = np.arange(1.0, 81)
    result = from_frame(wide, y_true=["months", "y"], y_score="a")
    assert result.estimate("harrell_c").estimate == ex.metrics.harrell_c(
        ex.survival_target(wide.months, wide.y), wide.a
    )


def test_marks_agree_with_the_paired_t_test(wide):
    result = from_frame(wide, item_score={"a": "a", "b": "b"})
    (row,), expected = result.compare("mean_score"), stats.ttest_rel(wide.a, wide.b)
    assert result.estimate("mean_score", "a").estimate == pytest.approx(wide.a.mean())
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected.confidence_interval()), abs=0.008)  # a bootstrap
    assert result.rank("mean_score")["model"][0] == wide[["a", "b"]].mean().idxmax()


def test_passes_get_mcnemars_test(wide):
    a, b = wide.a > 0.3, wide.b > 0.5
    frame = pd.DataFrame({"a": np.where(a, "pass", "Fail"), "b": b})
    (row,) = from_frame(frame, item_score={"a": "a", "b": "b"}).compare("mean_score")
    assert row["pvalue"] == pytest.approx(stats.binomtest((a & ~b).sum(), (a != b).sum()).pvalue)


def test_questions_on_one_passage_count_as_one(wide):
    wide["mark"] = wide.groupby("passage").a.transform("first")
    error = from_frame(wide, item_score="mark", groups="passage").estimate("mean_score").standard_error
    assert error == pytest.approx(stats.sem(wide.mark[::4]), rel=0.12)


def test_a_missing_mark(wide):
    wide.loc[7, "a"] = np.nan
    with pytest.raises(ValueError, match="ID '007'.*missing_score=0"):
        from_frame(wide, item_score="a", row="id")
    result = from_frame(wide, item_score="a", missing_score=0)
    assert result.estimate("mean_score").estimate == pytest.approx(wide.a.sum() / 80)


def test_rows_that_ids_sorted_are_not_joined_to_rows_in_the_order_of_the_table(wide):
    shuffled = wide.sample(frac=1, ignore_index=True)
    by_id, by_position = (
        from_frame(shuffled, item_score={"a": "a"}, row="id"),
        from_frame(shuffled, item_score={"b": "b"}),
    )
    for first, second in ((by_id, by_position), (by_position, by_id)):
        with pytest.raises(ValueError, match="Pass row= to both or to neither, or sort the table"):
            first.join(second)
    expected = numbers(from_frame(wide, item_score={"a": "a", "b": "b"}).compare("mean_score"))
    both = by_id.join(from_frame(shuffled, item_score={"b": "b"}, row="id"))
    in_order = from_frame(wide, item_score={"a": "a"}, row="id").join(from_frame(wide, item_score={"b": "b"}))
    for joined in (both, in_order):
        assert numbers(joined.compare("mean_score")) == pytest.approx(expected)


def test_findings_on_given_folds_ask_for_no_cv(wide):
    frame = wide.assign(fold=np.arange(80) // 2 % 4, day=np.arange(80))
    for declared, code in (({"groups": "passage"}, "group_overlap"), ({"time": "day"}, "trains_on_future")):
        findings = from_frame(frame, y_true="y", y_proba="a", fold="fold", **declared).findings
        (remedy,) = (finding.remedy for finding in findings if finding.code == code)
        assert remedy.startswith("Fit and predict again")


def test_marks_that_were_filled_in_are_counted():
    frame = pd.DataFrame({"a": [1, None, 0, None, 1], "b": [1, 1, 0, 1, 1]})
    assert "Missing marks count as 0: 2 of a." in repr(
        from_frame(frame, item_score={"a": "a", "b": "b"}, missing_score=0)
    )


def test_a_named_index_that_counts_from_zero_is_ambiguous(rng):
    y, site = np.arange(100) % 2, np.arange(100) < 50
    frame = pd.DataFrame({"id": rng.permutation(100), "y": y, "p": np.where(site, y, 1 - y) * 0.8 + 0.1, "site": site})
    result = from_frame(frame, y_true="y", y_proba="p", row="id")
    with pytest.raises(ValueError, match="The index 'id' could hold the IDs"):
        result.summary("roc_auc", by=frame.set_index("id").site.sort_index())
    assert result.summary("roc_auc", by=frame.site)["estimate"] == [0, 1]
