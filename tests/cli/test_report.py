import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import fbeta_score, log_loss, recall_score, roc_auc_score

import sklearn_evalx as ex
from sklearn_evalx._cli._messages import with_options
from tests.helpers import ROOT

GOOD = "report p.csv --y-true y --y-proba good"


def test_help_has_an_example_and_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "sklearn_evalx", "--help"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "evalx report predictions.csv" in done.stdout
    assert "argparse" in done.stderr and "numpy" not in done.stderr


def test_every_argument_of_from_frame_is_an_option(evalx):
    for command in ("report", "compare"):
        shown = evalx(f"{command} --help")
        assert shown.status == 0 and "example" in shown.out
        assert all(f"--{name.replace('_', '-')} " in shown.out for name in ex.Evaluation.from_frame.__kwdefaults__)


def test_the_table_is_the_librarys(evalx, table):
    result = ex.Evaluation.from_predictions(table.y, y_proba=table.good)
    assert evalx(GOOD).out == f"{result!r}\n"
    result.save("saved.evalx")
    assert evalx.records("report saved.evalx") == json.loads(result.summary().to_json())
    assert "saved evaluation" in evalx.error("report saved.evalx --by site")


@pytest.mark.parametrize("kind", ["json", "csv", "markdown", "latex"])
def test_standard_output_holds_only_the_table(evalx, table, kind):
    table.assign(good=1 - table.good).to_csv("p.csv")
    outcome = evalx(f"{GOOD} --measure roc_auc --format {kind}")
    expected = ex.Evaluation.from_predictions(table.y, y_proba=1 - table.good).summary("roc_auc")
    assert outcome.out.splitlines() == getattr(expected, f"to_{kind}")().splitlines()
    assert "[reversed_risks]" in outcome.err and "--pos-label" in outcome.err


def test_subgroups_at_a_threshold(evalx, table):
    table.sample(frac=1).to_csv("p.csv")
    rows = evalx.records(f"{GOOD} --row id --measure sensitivity --by site --threshold 0.8 --html page.html")
    expected = {site: recall_score(part.y, part.good >= 0.8) for site, part in table.groupby("site")}
    assert {row["subgroup"]: row["estimate"] for row in rows} == pytest.approx(expected)
    assert "site=north" in Path("page.html").read_text(encoding="utf-8")


def test_models_side_by_side_and_one_below_the_other(evalx, table):
    table.melt(["id", "y"], ["good", "poor"]).sample(frac=1).to_csv("long.csv")
    expected = {name: roc_auc_score(table.y, table[name]) for name in ("good", "poor")}
    for line in ("p.csv --y-proba good=good --y-proba poor=poor", "long.csv --y-proba value --model variable --row id"):
        rows = evalx.records(f"report {line} --y-true y --measure roc_auc")
        assert {row["model"]: row["estimate"] for row in rows} == pytest.approx(expected)


def test_a_column_for_each_class_is_known_by_its_name(evalx):
    proba, y = np.random.default_rng(0).dirichlet([1, 1, 1], 30), ["a", "b", "c"] * 10
    pd.DataFrame(proba, columns=["P(y=a)", "P(y=b)", "P(y=c)"]).assign(y=y).to_csv("p.csv")
    columns = "--y-proba P(y=c) --y-proba P(y=a) --y-proba P(y=b)"
    (row,) = evalx.records(f"report p.csv --y-true y {columns} --measure log_loss")
    assert row["estimate"] == pytest.approx(log_loss(y, proba))


def test_a_measure_with_options(evalx, table):
    (row,) = evalx.records(f"{GOOD} --measure fbeta(beta=2)")
    assert row["estimate"] == pytest.approx(fbeta_score(table.y, table.good > 0.5, beta=2))


def test_survival_and_quantiles(evalx, table):
    table.assign(days=np.arange(1, 121), low=0, high=90).to_csv("p.csv")
    (row,) = evalx.records("report p.csv --y-true days --y-true y --y-score good --measure harrell_c")
    assert row["estimate"] == ex.metrics.harrell_c(ex.survival_target(np.arange(1, 121), table.y), table.good)
    quantiles = "--y-quantiles 0.1=low --y-quantiles 0.9=high"
    assert evalx.records(f"report p.csv --y-true days {quantiles} --measure interval_coverage")[0]["estimate"] == 0.75


@pytest.mark.parametrize(
    "labels", [(0, 1), (2.0, 1.0), (False, True), ("FALSE", "TRUE"), ("other", "1"), ("no", "yes")]
)
@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_pos_label_takes_the_type_of_the_labels(evalx, table, labels, ending):
    getattr(table.assign(y=np.array(labels)[table.y]), f"to_{ending}")(f"p.{ending}")
    (row,) = evalx.records(f"report p.{ending} --y-true y --y-proba poor --pos-label 1 --measure roc_auc")
    assert row["estimate"] == pytest.approx(roc_auc_score(table.y, table.poor))


def test_users_text_is_no_formula(evalx, table):
    table.assign(site="=1+1").to_csv("p.csv")
    assert evalx(f"{GOOD} --by site --measure accuracy --format csv").out.splitlines()[1].startswith("'=1+1,")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "required"),
        ("report absent.csv", "absent.csv: No such file"),
        ("report p.csv", "The columns of p.csv are 'id', 'site'"),
        ("report p.csv --y-true y --y-proba god", "'id', 'site', 'y', 'good' and 'poor'. Did you mean 'good'?"),
        ("report p.csv --y-true site --y-proba good", "Pass --pos-label 'north' or --pos-label 'south'."),
        (f"{GOOD} --row site", "name it with --model, --run or --fold."),
        (f"{GOOD} --row id --row site", "given twice"),
        (f"{GOOD} --y-proba poor", "each a name"),
        (f"{GOOD} --y-proba b=poor", "but not 'good'"),
        (f"{GOOD} --level 95", "--level must be"),
        (f"{GOOD} --digits 2", "markdown and latex"),
        (f"{GOOD} --measure net_benefit", "'net_benefit(threshold=VALUE)'"),
        (f"{GOOD} --measure fbeta(2)", "Name each"),
        (f"{GOOD} --html p.csv", "would overwrite"),
    ],
)
def test_bad_input_gives_one_message(evalx, table, line, message):
    assert message in evalx.error(line)


def test_rewording_leaves_the_users_own_names():
    message = "The model's y_proba['a'] is not in 'y_true', so pass missing_score=0 or row=."
    assert (
        with_options(message) == "The model's --y-proba of 'a' is not in 'y_true', so pass --missing-score 0 or --row."
    )
