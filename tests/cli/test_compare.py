import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

import sklearn_evalx as ex

COLUMNS = "--y-true y --y-proba p --row id"


@pytest.fixture
def files(table):
    frames = {name: table[["id", "y"]].assign(p=table[name]).sample(frac=1) for name in ("good", "poor")}
    for name, frame in frames.items():
        frame.to_csv(f"{name}.csv", index=False)
    return frames


@pytest.mark.parametrize("measure", ["roc_auc", "brier"])
@pytest.mark.parametrize(
    ("old", "new", "verdict", "status"),
    [("poor", "good", "better", 0), ("good", "poor", "worse", 1), ("good", "good", "equivalent", 0)],
)
def test_the_gate_knows_which_way_is_better(evalx, files, measure, old, new, verdict, status):
    outcome = evalx(f"compare {old}.csv {new}.csv {COLUMNS} --measure {measure} --margin 0.05 --format json")
    assert (outcome.status, json.loads(outcome.out)[0]["verdict"]) == (status, verdict)


def test_the_margin_parts_not_worse_from_inconclusive(evalx, table):
    passes = np.arange(120) < 60
    table.assign(a=passes, b=np.roll(passes, 8) | (np.arange(120) < 4)).to_csv("p.csv")
    line = "compare p.csv p.csv --item-score old=a --item-score new=b"
    (row,) = evalx.records(f"{line} --margin 0")
    assert row["difference"] == pytest.approx(4 / 120) and row["low"] < 0
    for factor, verdict, status in [(0.99, "inconclusive", 1), (1.01, "not worse", 0)]:
        outcome = evalx(f"{line} --margin {-factor * row['low']}")
        assert outcome.status == status and f"  {verdict}  " in outcome.out


def test_an_undefined_comparison_does_not_pass(evalx, table):
    table.assign(never=0.1).to_csv("p.csv")
    outcome = evalx("compare p.csv p.csv --y-true y --y-proba old=good --y-proba new=never --measure ppv --margin 0.4")
    assert outcome.status == 1 and "does not pass" in outcome.err


@pytest.mark.parametrize("id_type", [str, int])
@pytest.mark.parametrize("new", ["new.parquet", "new.xlsx", "new.jsonl", "new.evalx"])
def test_ids_and_labels_pair_between_kinds_of_file(evalx, table, files, new, id_type):
    frame = files["good"].astype({"id": id_type, "y": bool})
    writers = {
        "new.parquet": frame.set_index("id").to_parquet,
        "new.xlsx": frame.to_excel,
        "new.jsonl": lambda path: frame.to_json(path, orient="records", lines=True),
        "new.evalx": ex.Evaluation.from_frame(frame, y_true="y", y_proba="p", row="id").save,
    }
    writers[new](new)
    (row,) = evalx.records(f"compare poor.csv {new} {COLUMNS} --measure roc_auc --margin 0.01")
    expected = ex.Evaluation.from_predictions(table.y, y_proba={"new": table.good, "old": table.poor})
    for key in ("difference", "low", "pvalue"):
        assert row[key] == pytest.approx(expected.compare("roc_auc")[key][0])


def test_ids_that_do_not_pair_are_named(evalx, files):
    files["good"].query("id != '007'").to_csv("good.csv")
    assert "'new' lacks the ID '007'" in evalx.error(f"compare poor.csv good.csv {COLUMNS} --margin 0")


def test_whole_ids_that_were_saved_as_floats_pair(evalx, files):
    line = f"compare poor.csv good.csv {COLUMNS} --measure roc_auc --margin 0.01"
    expected = evalx.records(line)
    for name, dtype in (("poor", int), ("good", float)):
        files[name].astype({"id": dtype}).to_csv(f"{name}.csv", index=False)
    assert evalx.records(line)[0]["low"] == pytest.approx(expected[0]["low"])


def test_pairing_by_order_is_announced(evalx, table):
    table.to_csv("q.csv")
    assert "--row" in evalx("compare p.csv q.csv --y-true y --y-proba good --measure roc_auc --margin 0.1").err


def test_saved_evaluations_with_several_models(evalx, table):
    ex.Evaluation.from_predictions(table.y, y_proba={"a": table.poor, "b": table.good}).save("both.evalx")
    assert "--old-model with one of 'a' or 'b'" in evalx.error("compare both.evalx both.evalx --margin 0")
    (row,) = evalx.records("compare both.evalx both.evalx --measure roc_auc --margin 0 --old-model a --new-model b")
    assert row["difference"] == pytest.approx(roc_auc_score(table.y, table.good) - roc_auc_score(table.y, table.poor))


def test_runs_whose_numbers_differ(evalx):
    rng = np.random.default_rng(0)
    runs = [("a", 1), ("a", 2), ("a", 3), ("b", 1), ("b", 2)]
    long = pd.concat(pd.DataFrame({"id": range(40), "m": m, "seed": s, "mark": rng.random(40)}) for m, s in runs)
    result = ex.Evaluation.from_frame(long, item_score="mark", model="m", run="seed", row="id")
    result.save("all.evalx")
    long.to_csv("all.csv")
    for name, part in long.groupby("m"):
        part.to_csv(f"{name}.csv")
    columns, models = "--item-score mark --run seed --row id", "--old-model a --new-model b"
    (expected,) = result.compare("mean_score", reference="a")
    for line in (
        f"a.csv b.csv {columns}",
        f"all.csv all.csv {columns} --model m {models}",
        f"all.evalx all.evalx {models}",
    ):
        (row,) = evalx.records(f"compare {line} --margin 0.1")
        assert (row["test"], row["low"]) == ("runs_t", pytest.approx(expected["low"]))


def test_columns_of_classes_with_other_names_and_order(evalx, table):
    table.assign(a_0=1 - table.poor, a_1=table.poor, b_0=1 - table.good, b_1=table.good).to_csv("p.csv")
    columns = "--y-proba old=a_0 --y-proba old=a_1 --y-proba new=b_1 --y-proba new=b_0"
    (row,) = evalx.records(f"compare p.csv p.csv --y-true y {columns} --row id --measure log_loss --margin 0")
    assert row["difference"] == pytest.approx(log_loss(table.y, table.good) - log_loss(table.y, table.poor))


def test_a_label_that_only_one_model_gives(evalx, table):
    answers = np.where(np.arange(120) < 30, "unsure", table.y.astype(str))
    table.assign(answer=answers).to_csv("old.csv")
    table.assign(answer=table.y).to_parquet("new.parquet")
    (row,) = evalx.records("compare old.csv new.parquet --y-true y --y-pred answer --measure accuracy --margin 0")
    assert row["difference"] == pytest.approx(1 - accuracy_score(table.y.astype(str), answers))


def test_the_gate_must_be_passed_at_every_horizon(evalx):
    rng = np.random.default_rng(0)
    risk, noise = rng.random((2, 400))
    frame = pd.DataFrame({"time": rng.exponential(np.exp(3 - 4 * risk)), "event": rng.random(400) < 0.9})
    frame.assign(r3=risk / 2, r5=risk).to_csv("old.csv", index=False)
    frame.assign(r3=risk / 2, r5=0.5 + noise / 2).to_csv("new.csv", index=False)
    options = "--y-true time --y-true event --y-proba r3 --y-proba r5 --horizon 3 --horizon 5 --measure time_auc"
    assert evalx(f"compare old.csv old.csv {options} --margin 0.05").status == 0
    assert evalx(f"compare old.csv new.csv {options} --margin 0.05").status == 1
    verdicts = [row["verdict"] for row in evalx.records(f"compare old.csv new.csv {options} --margin 0.05")]
    assert verdicts == ["equivalent", "worse"]


def test_the_page_shows_the_measure_and_the_outcome_of_the_gate(evalx, files, tmp_path):
    assert evalx(f"compare good.csv poor.csv {COLUMNS} --measure log_loss --margin 0.01 --html o.html").status == 1
    page = (tmp_path / "o.html").read_text(encoding="utf-8")
    assert "<h1>The new model does not pass, at a margin of 0.01</h1>" in page and "Differences in log loss" in page


def test_two_files_may_write_the_same_dates_in_two_ways(evalx, table):
    frame = table.assign(p=table.good, day=pd.date_range("2021-01-01", periods=120))
    frame.to_csv("old.csv", index=False)
    frame.to_json("new.jsonl", orient="records", lines=True, date_format="iso")
    assert evalx(f"compare old.csv new.jsonl {COLUMNS} --time day --measure brier --margin 0.05").status == 0
