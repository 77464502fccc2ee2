import sys
from pathlib import Path

import pandas as pd
import pytest

CLEAN = "id,truth,guess\n007,1.5,2.25\n7,3.5,3.0\n008,4.0,6.5\n009,1200.5,1201.5\n"
MAE = (0.75 + 0.5 + 2.5 + 1) / 4
OPTIONS = "--y-true truth --y-pred guess --row id --measure mae"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def write(text, name="p.csv", encoding="utf-8"):
    Path(name).write_bytes(text.encode(encoding))


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "semicolons and points": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "quoted decimal commas": "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines()),
    "BOM": "\ufeff" + CLEAN,
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "declared delimiter": "sep=;\n" + GERMAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n \n\n"),
    "title": "Truth, and more, by me, today\ntruth\n\n" + GERMAN,
    "names": CLEAN.replace("id,truth,guess", " ID,Truth\u00a0,GUESS"),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "empty columns below the header": CLEAN.replace("5\n", "5,,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "header again": CLEAN.replace("008", "id,truth,guess\n008"),
    "cell of two lines": CLEAN.replace("008", '"0\n8"'),
}


@pytest.mark.parametrize("kind", SAME)
def test_files_as_people_save_them(evalx, kind):
    write(SAME[kind])
    (row,) = evalx.records(f"report p.csv {OPTIONS}")
    assert (row["estimate"], row["n_rows"]) == (MAE, 4)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("1200.5", '"1,200"'), "line 5: the column 'truth' holds '1,200', which may have a thousands"),
        (GERMAN.replace("1200,5", "1.200"), "--decimal"),
        ("id;truth;guess\n1;1.200;1.300\n2;987;950\n", "thousands"),
        ("id\ttruth\tguess\n1\t1.200\t1.300\n2\t987\t950\n", "thousands"),
        (CLEAN.replace("1200.5", "1,200.5"), "line 5: there are 4 cells"),
        (CLEAN.replace("4.0", '"4,5"'), "one mark"),
        (CLEAN + "Total,1209.5,1213.25\n", "line 6: this last row holds the means or the totals"),
        ("id,truth,guess\n" + "".join(f"{i},2.5,2\n" for i in range(6)) + "all,15,12\n", "totals of the rows above"),
        (CLEAN.replace("009", "Somme,9.0,11.75\n009") + "1,1,1\n2,2,2\n", "line 5: this row"),
        (CLEAN + "Moyenne,302.375,303.3125\n", "last row holds the means"),
        ("id,truth,guess\n" + "".join(f"{i},{i}.5,2\n" for i in range(30)) + "30,1,(2.5)\n", "holds '(2.5)'"),
        (CLEAN + "Exported in May\n", "line 6: 'Exported in May' looks like a note"),
        (CLEAN.replace("id,", "Truth,").replace("truth", "TRUTH"), "fits several columns"),
        (CLEAN.replace("4.0", ""), "line 4: the column 'truth' is empty"),
        (CLEAN.replace("4.0", "NA"), "line 4: the column 'truth' holds 'NA', a missing value"),
        (CLEAN.replace("008", '"0,08'), "line 4"),
        (GERMAN.replace("id;truth;guess", "a;b;c"), "'a', 'b' and 'c'"),
        ("id,truth,guess\n", "no rows"),
        ("\n", "is empty"),
    ],
)
def test_what_is_ambiguous_or_broken_is_named(evalx, text, message):
    write(text)
    assert message in evalx.error(f"report p.csv {OPTIONS}")


def test_a_declared_decimal_mark_allows_thousands(evalx):
    write(GERMAN.replace("120", "1.20"))
    assert evalx.records(f"report p.csv {OPTIONS} --decimal comma")[0]["estimate"] == MAE


def test_an_encoding_is_never_guessed(evalx):
    write(CLEAN.replace("008", "é"), encoding="cp1252")
    assert "--encoding cp1252" in evalx.error(f"report p.csv {OPTIONS}")
    assert "not known" in evalx.error(f"report p.csv {OPTIONS} --encoding typo")
    assert evalx.records(f"report p.csv {OPTIONS} --encoding cp1252")[0]["estimate"] == MAE


def test_words_for_missing_can_be_labels(evalx):
    write("y,answer\nNA,NA\nNone,NA\nEU,EU\nNone,None\n")
    line = "report p.csv --y-true y --y-pred answer --measure accuracy"
    assert evalx.records(f"{line} --labels NA --labels None --labels EU")[0]["estimate"] == 0.75
    assert "the column 'y' holds 'NA'" in evalx(line).err


def test_marks_as_words_and_missing(evalx):
    write("id,mark\na,Pass\nb,fail\nc,\nd,1\n")
    assert "pass --missing-score 0." in evalx.error("report p.csv --item-score mark --row id")
    assert evalx.records("report p.csv --item-score mark --missing-score 0")[0]["estimate"] == 0.5


def test_an_empty_line_in_a_single_column_of_marks_is_not_dropped_silently(evalx):
    write("mark\n1\n\n0\n1\n\n")
    assert "missing mark" in evalx.error("report p.csv --item-score mark")
    assert evalx.records("report p.csv --item-score mark --missing-score 0")[0]["estimate"] == 0.5


def test_a_workbook_with_notes_and_a_title(evalx):
    write(CLEAN)
    frame = pd.read_csv("p.csv", dtype={"id": str})
    with pd.ExcelWriter("p.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="about")
        frame.to_excel(book, sheet_name="May", startrow=3, startcol=2)
        frame.assign(guess=frame.truth).to_excel(book, sheet_name="June")
    assert "'May' and 'June'" in evalx.error(f"report p.xlsx {OPTIONS}")
    assert evalx.records(f"report p.xlsx {OPTIONS} --sheet may")[0]["estimate"] == MAE


@pytest.mark.parametrize("ending", ["parquet", "xlsx", "jsonl", "evalx", "xls"])
def test_a_damaged_file(evalx, ending):
    write(CLEAN, f"p.{ending}")
    assert f"p.{ending}" in evalx.error(f"report p.{ending}")


@pytest.mark.parametrize(
    ("ending", "module"), [("parquet", "pyarrow.parquet"), ("xlsx", "openpyxl"), ("csv", "pandas")]
)
def test_a_missing_reader(evalx, monkeypatch, ending, module):
    write(CLEAN, f"p.{ending}")
    monkeypatch.setitem(sys.modules, module, None)
    assert f"pip install {module.split('.')[0]}" in evalx.error(f"report p.{ending} {OPTIONS}")


def test_a_list_in_another_column_does_not_make_thousands_decimals(evalx):
    write("truth\tguess\ttags\n4,512\t4,600\t1,2\n7,250\t7,100\t1,3\n")
    options = "report p.csv --y-true truth --y-pred guess --task regression --measure mae"
    assert "may have a thousands separator" in evalx.error(options)
    assert evalx.records(f"{options} --decimal point")[0]["estimate"] == (88 + 150) / 2


def test_an_empty_row_among_marks_without_ids_is_mentioned(evalx):
    write("a,b\n1,0\n,\n0,1\n1,1\n,\n")
    assert "Skipped 1 empty row" in evalx("report p.csv --item-score a --missing-score 0").err
    write("a,b\n1,0\nNA,NA\n0,1\n1,1\n,\n")
    assert not evalx("report p.csv --item-score a --missing-score 0").err
    assert evalx.records("report p.csv --item-score a --missing-score 0")[0]["estimate"] == 0.5


def test_a_quantile_has_one_column(evalx):
    write(CLEAN)
    error = evalx.error("report p.csv --y-true truth --y-quantiles 0.1=guess --y-quantiles 0.10=id")
    assert "gives the level 0.1 two columns" in error


@pytest.mark.parametrize(
    "statistics", [["count", "mean", "std", "min", "25%", "50%", "75%", "max"], ["min", "max", "mean"]]
)
def test_a_footer_of_several_statistics_is_refused(evalx, rng, statistics):
    rows = pd.DataFrame(rng.normal(size=(50, 2)), columns=["truth", "guess"])
    pd.concat([rows, rows.describe().loc[statistics]]).round(4).to_csv("p.csv", index_label="id")
    assert "other statistics from line 52 on" in evalx.error(f"report p.csv {OPTIONS}")


@pytest.mark.parametrize(
    "text",
    [
        "# truth guess other\n1.5 2.5 9\n4.5 4.5 7\n",
        'truth guess folder\n1.5 2.5 "C:\\run 1\\"\n4.5 4.5 "C:\\run 2\\"\n',
        '"truth" "guess" "note"\n"1" 1.5 2.5 "a 5\\" nail"\n"2" 4.5 4.5 "b c"\n',
    ],
    ids=["savetxt", "a final backslash", "write.table with a quote"],
)
def test_no_column_is_shifted(evalx, text):
    write(text)
    assert evalx.records("report p.csv --y-true truth --y-pred guess --measure mae")[0]["estimate"] == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("site truth guess other\na 1.5 2.5 9\n 4.5 4.5 7\n", "line 3: there are 3 cells"),
        ("# truth guess\n1.5 2.5\n# 90 4.5\n4.5 4.5\n", "line 3: there are 3 cells"),
        ('"age"\t"truth"\t"guess"\t"note"\n"1"\t30\t1.5\t2.5\t\n"2"\t41\t4.5\t4.5\t\n', "may be R's row names"),
    ],
)
def test_columns_that_may_be_shifted_are_refused(evalx, text, message):
    write(text)
    assert message in evalx.error("report p.csv --y-true truth --y-pred guess")


@pytest.mark.parametrize(("place", "n_rows", "line"), [(0, 60, 2), (10, 10, 12)])
def test_a_row_of_means_at_the_top_or_below_a_block(evalx, rng, place, n_rows, line):
    rows = pd.DataFrame(rng.normal(50, 10, size=(60, 2)).round(1), columns=["truth", "guess"])
    pd.concat([rows[:place], rows[:n_rows].mean().to_frame().T, rows[place:]]).to_csv("p.csv", index=False)
    assert f"line {line}: this row holds the means" in evalx.error("report p.csv --y-true truth --y-pred guess")


def test_weeks_after_a_point_are_no_decimals(evalx):
    write("week,truth,guess\n" + "".join(f"2019.{week},{week}.5,2\n" for week in range(1, 53)))
    assert "looks like a date" in evalx.error("report p.csv --y-true truth --y-pred guess --time week")


def test_infinite_bounds_and_lists_of_numpy_s_floats(evalx):
    write('truth,low,high,class,p\n1.5,-inf,inf,0,"[np.float64(0.8), np.float64(0.2)]"\n2.5,0,1,1,"[0.4, 0.6]"\n')
    line = "report p.csv --y-true truth --y-quantiles 0.05=low --y-quantiles 0.95=high --measure interval_coverage"
    assert evalx.records(line)[0]["estimate"] == 0.5
    assert evalx.records("report p.csv --y-true class --y-proba p --measure brier")[0]["estimate"] == pytest.approx(0.1)


def test_an_id_with_a_few_lines_is_no_run(evalx):
    write("id,mark\n" + "".join(f"{line % 100},{line % 7}\n" for line in range(300)))
    assert "looks like an ID" in evalx.error("report p.csv --item-score mark --run id")
