"""Files as tools write them give the result of a clean one, or a message that names the cause."""

import io
import json
import sys
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

AUC = "--y-true y --y-proba good --measure roc_auc"
MAE = "--y-true y --y-pred p --task regression --measure mae"


def estimate(evalx, line):
    (row,) = evalx.records(f"report {line}")
    return row["estimate"]


def parts(frame, name):
    Path(name).mkdir()
    for number, start in enumerate((0, 60)):
        frame[start : start + 60].to_parquet(f"{name}/part-{number}.parquet")
    Path(name, "_SUCCESS").touch()


def write_table(frame, name):
    Path(name).write_text(frame.to_csv(sep=" ", quoting=2).removeprefix('"" '))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        *((f"q.csv.{ending}", pd.DataFrame.to_csv) for ending in ("gz", "bz2", "xz", "zip")),
        ("q.parquet", parts),
        ("q.txt", write_table),
        ("q.csv", lambda frame, name: pd.concat([frame, frame.y], axis=1).to_csv(name)),
        ("q.jsonl.gz", lambda frame, name: frame.to_json(name, orient="records", lines=True)),
    ],
)
def test_ways_of_saving(evalx, table, name, save):
    save(table, name)
    assert estimate(evalx, f"{name} {AUC}") == pytest.approx(roc_auc_score(table.y, table.good))


def test_standard_input(evalx, table, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("p.csv").read_bytes())))
    assert estimate(evalx, f"- {AUC}") == pytest.approx(roc_auc_score(table.y, table.good))


@pytest.mark.parametrize("name", ["q.jsonl", "q.parquet", "q.csv"])
def test_a_column_of_probability_vectors(evalx, rng, name):
    frame = pd.DataFrame({"y": np.arange(60) % 3, "p": rng.dirichlet([1] * 3, 60).tolist()})
    frame.to_json("q.jsonl", orient="records", lines=True)
    frame.to_parquet("q.parquet")
    frame.to_csv("q.csv")
    expected = log_loss(frame.y, frame.p.tolist())
    assert estimate(evalx, f"{name} --y-true y --y-proba p --measure log_loss") == pytest.approx(expected)


def test_nested_keys(evalx):
    Path("q.jsonl").write_text("".join(json.dumps({"grade": {"ok": i % 4 > 0}}) + "\n" for i in range(20)))
    assert estimate(evalx, "q.jsonl --item-score grade.ok") == 0.75


def test_the_unnamed_index_pairs_the_rows(evalx, table):
    table.to_csv("old.csv")
    table.sample(frac=1, random_state=0).to_csv("new.csv")
    (row,) = evalx.records(f"compare old.csv new.csv {AUC} --margin 0.1 --row ''")
    assert row["difference"] == 0


def test_a_stray_quote_swallows_no_rows(evalx):
    answers = ['"quoted start', "a", "b", 'the end"', "c", "d"]
    Path("q.tsv").write_text("answer\tok\n" + "".join(f"{text}\t{i % 2}\n" for i, text in enumerate(answers)))
    (row,) = evalx.records("report q.tsv --item-score ok")
    assert (row["estimate"], row["n_rows"]) == (0.5, 6)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("y;p;day\n1.524;2.731;24.12\n987;950;25.12\n", MAE, "--decimal"),
        ("y,p,t\n1.5,2,01.2021\n2.5,2,02.2021\n3.5,2,01.2022\n", f"{MAE} --time t", "ISO"),
        ("y,p,t\n1.5,2,2021.9\n2.5,2,2021.10\n3.5,2,2021.11\n", f"{MAE} --time t", "ISO"),
        ("y,p,g\n1.5,2,1\n2.5,2,NA\n3.5,2,2\n", f"{MAE} --groups g", "missing"),
        ("y,p,g\n1.5,2,1\n2.5,2,NA\n3.5,2,2\n", f"{MAE} --fold g", "missing"),
        ("y,p,y\n1.5,2,1\n2.5,2,1\n", MAE, "'y'"),
        ("y,p,id\n" + "".join(f"{i * i}.5,2,{i}\n" for i in range(300)), f"{MAE} --run id", "ID"),
        ("y,p,id\n" + "".join(f"{i * i}.5,2,{i}\n" for i in range(300)), f"{MAE} --model id", "ID"),
    ],
    ids=range(8),
)
def test_what_has_two_readings_is_refused(evalx, text, options, message):
    Path("q.csv").write_text(text)
    assert message in evalx.error(f"report q.csv {options}")


def test_merged_cells_hold_their_value_in_every_row(evalx, table):
    table.set_index(["site", "id"]).to_excel("q.xlsx")
    by_site = [evalx.records(f"report {name} {AUC} --by site") for name in ("q.xlsx", "p.csv")]
    assert by_site[0] == by_site[1]


def test_formulas_without_stored_values_are_named(evalx):
    book = openpyxl.Workbook()
    for row in [("a", "ok"), *((i, f"=A{i + 2}>1") for i in range(5))]:
        book.active.append(row)
    book.save("q.xlsx")
    assert "formula" in evalx.error("report q.xlsx --item-score ok --missing-score 0")


def test_rows_sorted_by_class_within_folds_are_not_serial(evalx, rng):
    y = np.tile(np.repeat([0, 1], [150, 50]), 5)
    frame = pd.DataFrame({"y": y, "good": rng.beta(2 + y, 5), "fold": np.arange(1000) // 200})
    frame.to_csv("q.csv")
    assert "serial_errors" not in evalx(f"report q.csv {AUC} --fold fold").out


SALES = [(80 + i * 7 % 40, 83 + i * 11 % 40) for i in range(40)]


@pytest.mark.parametrize(
    "text",
    [
        '"y" "p" "note"\n' + "".join(f'"{i + 1}" {y} {p} ""\n' for i, (y, p) in enumerate(SALES)),
        "y\tp\tnote\n" + "".join(f"{i + 1}\t{y}\t{p}\t{'x' * (i == 20)}\n" for i, (y, p) in enumerate(SALES)),
    ],
    ids=["quoted", "unquoted"],
)
def test_row_names_beside_an_empty_last_column(evalx, text):
    Path("p.txt").write_text(text)
    (row,) = evalx.records("report p.txt --y-true y --y-pred p --measure mae")
    assert row["estimate"] == pytest.approx(np.mean([abs(y - p) for y, p in SALES]))


def test_totals_at_the_top_are_refused(evalx):
    pd.DataFrame([np.sum(SALES, axis=0), *SALES], columns=["y", "p"]).to_csv("p.csv", index=False)
    assert "totals of the rows below" in evalx.error("report p.csv --y-true y --y-pred p --measure mae")


def test_months_with_short_years_are_no_decimals(evalx):
    months = [f"{i % 12 + 1:02}.{18 + i // 12}" for i in range(40)]
    pd.DataFrame(SALES, columns=["y", "p"]).assign(t=months).to_csv("p.csv", index=False)
    assert "looks like a date" in evalx.error("report p.csv --y-true y --y-pred p --measure mae --time t")
