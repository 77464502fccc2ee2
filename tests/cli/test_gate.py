"""What must stop a release, and what must not."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from tests.helpers import ROOT

BOTH = "compare p.csv p.csv --y-true y --y-proba old={} --y-proba new={}"
BETTER, WORSE = BOTH.format("poor", "good"), BOTH.format("good", "poor")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("--margin 0.5", "--measure"),
        ("", "--measure"),
        ("--measure roc_auc --measure brier --margin 0.01", "its own --margin"),
        ("--measure roc_auc --margin 1", "one point is 0.01"),
        ("--measure roc_auc --margin 0.5", "without any skill"),
        ("--measure brier --margin 1", "can lose only 1."),
        ("--measure 'recall_at_k(k=6)' --margin 0.2", "can lose only 0.1."),
        ("--measure 'expected_cost(costs=[[0,1],[5,0]])' --margin 10", "can lose only 3."),
        ("--require brier<=1", "holds for any model"),
        ("--measure roc_auc --margin 0.01 --threshold 0.3", "does not use"),
        ("--require sensitivity", "is no rule"),
        ("--require sensitivity>=0", "holds for any model"),
    ],
)
def test_a_gate_that_could_not_fail_is_refused(evalx, table, rules, message):
    assert message in evalx.error(f"{BETTER} {rules}")


def test_every_rule_has_a_row_and_all_must_pass(evalx, table):
    rules = "--measure roc_auc --margin 0.01 --measure brier --margin 0.02 --require sensitivity>={}"
    rows = evalx.records(f"{BETTER} {rules.format(0.8)}")
    assert [row["rule"] for row in rows] == [
        "roc_auc falls by less than 0.01",
        "brier rises by less than 0.02",
        "sensitivity ≥ 0.8",
    ]
    assert evalx(f"{BETTER} {rules.format(0.8)}").status == 0 and evalx(f"{WORSE} {rules.format(0.1)}").status == 1
    between = (rows[2]["low"] + rows[2]["estimate"]) / 2
    outcome = evalx(f"{BETTER} {rules.format(between)} --format markdown")
    assert outcome.status == 1 and "inconclusive" in outcome.out and "does not pass" in outcome.out


def test_a_subgroup_that_is_clearly_worse_fails(evalx):
    rng, y = np.random.default_rng(0), np.arange(3004) % 2
    region = np.repeat(["large", "harmed", "tiny"], [2700, 300, 4])
    noise = rng.normal(size=3004)
    old, new = expit(y + noise), expit(np.where(region == "harmed", 0, 2) * y + noise)
    pd.DataFrame({"y": y, "a": old, "b": new, "region": region}).to_csv("p.csv")
    line = f"{BOTH.format('a', 'b')} --measure roc_auc --margin 0.01"
    assert (evalx(line).status, evalx(f"{line} --by region").status) == (0, 1)
    verdicts = {row["rule"].split("=")[-1]: row["verdict"] for row in evalx.records(f"{line} --by region")[1:]}
    assert verdicts == {"harmed": "worse", "large": "not clearly worse", "tiny": "too small to judge"}


def test_reversed_risks_stop_the_new_model_alone(evalx, table):
    table.assign(reversed=1 - table.good).to_csv("p.csv")
    line = f"{BOTH.format('reversed', 'reversed')} --measure brier --margin 0.2"
    assert (evalx(line).status, evalx(f"{line} --allow reversed_risks").status) == (1, 0)
    assert evalx(f"{BOTH.format('reversed', 'good')} --measure brier --margin 0.2").status == 0


def test_an_open_leak_stops_the_release(evalx, table):
    table.assign(fold=np.arange(120) % 3, patient=np.arange(120) // 4).to_csv("p.csv")
    line = f"{BETTER} --measure roc_auc --margin 0.01 --fold fold --groups patient"
    assert evalx(line).status in (1, 2) and evalx(f"{line} --allow group_overlap").status == 0


def test_a_loss_that_doubles_fails(evalx):
    seconds = np.random.default_rng(0).gamma(5, size=80)
    pd.DataFrame({"fast": seconds, "slow": 2 * seconds}).to_csv("p.csv")
    line = "compare p.csv p.csv --item-loss old={} --item-loss new={} --margin 0.5"
    (row,) = evalx.records(line.format("fast", "slow"))
    assert (row["verdict"], row["better"]) == ("worse", "lower") and evalx(line.format("slow", "fast")).status == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
@pytest.mark.parametrize("redirect", ["2>&-", "2>/dev/full >/dev/null"])
def test_a_broken_stream_is_no_verdict(evalx, table, redirect):
    line = f"PYTHONPATH={ROOT} {sys.executable} -m sklearn_evalx {BETTER} --measure roc_auc --margin 0.01 --format json"
    assert subprocess.run(f"{line} {redirect}", shell=True, stdout=subprocess.DEVNULL, check=False).returncode == 0


def test_a_floor_holds_in_every_subgroup(evalx, table):
    table.assign(new=np.where(np.arange(120) < 30, 0.1, table.good), young=np.arange(120) < 30).to_csv("p.csv")
    line = f"{BOTH.format('good', 'new')} --require sensitivity>=0.5"
    assert (evalx(line).status, evalx(f"{line} --by young").status) == (0, 1)


def test_subgroups_that_differ_between_the_files(evalx, table):
    table.sample(frac=1, random_state=0).to_csv("same.csv")
    table.assign(site=table.site.to_numpy()[::-1]).to_csv("other.csv")
    options = "--row id --y-true y --y-proba good --measure roc_auc --margin 0.2 --by site"
    assert evalx(f"compare p.csv same.csv {options}").status == 0
    assert "differs between the files" in evalx.error(f"compare p.csv other.csv {options}")


@pytest.mark.parametrize("rule", ["--measure mcc --margin 0.9", "--measure ppv --margin 0.3", "--require ppv>=0.5"])
def test_a_model_that_finds_nobody_in_a_subgroup_fails(evalx, table, rule):
    table.assign(dead=np.where(table.site == "north", 0, table.good)).to_csv("p.csv")
    rows = evalx.records(f"{BOTH.format('good', 'dead')} {rule} --by site")
    assert [(row["verdict"], "north" in row["rule"]) for row in rows if not row["passes"]] == [
        ("undefined for the new model", True)
    ]


def test_the_gate_shows_the_costs_by_class(evalx, table):
    assert "1 taken for 0, 5" in evalx(f"{BETTER} --measure 'expected_cost(costs=[[0,1],[5,0]])' --margin 0.1").out


def test_forecasts_are_paired_by_their_series_and_times(evalx):
    rng = np.random.default_rng(0)
    values = rng.normal(size=70).cumsum()
    frame = pd.DataFrame([("a", t + lead, t, values[t + lead]) for t in range(60) for lead in (1, 2)])
    frame = frame.set_axis(["unique_id", "ds", "cutoff", "y"], axis=1)
    old, new = (frame.assign(p=frame.y + rng.normal(size=120) * noise) for noise in (2, 1))
    old.to_csv("old.csv")
    new.sample(frac=1, random_state=0).to_csv("new.csv")
    line = (
        "compare old.csv new.csv --y-true y --y-pred p --time ds --origin cutoff --series unique_id --measure mae "
        "--margin 0.1"
    )
    assert "paired by their order" not in evalx(line).err
    expected = (new.p - new.y).abs().mean() - (old.p - old.y).abs().mean()
    assert evalx.records(line)[0]["difference"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("--item-score s --margin 1", "can lose only 1"),
        ("--item-score s --require mean_score>=0", "any model"),
        ("--item-loss s --margin 0.01", "'pass', which is no number"),
    ],
)
def test_marks_cannot_pass_by_accident(evalx, rule, message):
    for name, mark in (("old", "pass"), ("new", "fail")):
        pd.DataFrame({"id": range(50), "s": mark}).to_csv(f"{name}.csv", index=False)
    assert message in evalx.error(f"compare old.csv new.csv --row id {rule}")


def test_a_subgroup_without_any_positive_call_fails_a_ratio(evalx, rng):
    y, site = np.arange(900) % 2, np.arange(900) % 3
    old = y ^ (rng.random(900) < 0.1)
    pd.DataFrame({"y": y, "site": site, "old": old, "new": old * (site > 0)}).to_csv("p.csv", index=False)
    line = "compare p.csv p.csv --y-true y --y-pred old=old --y-pred new=new --require positive_likelihood_ratio>=3"
    assert [evalx(line + by).status for by in ("", " --by site")] == [0, 1]


def test_leads_are_crossed_with_a_column_and_flat_series_are_named(evalx):
    rows = [(s, t + lead, t, s * np.sin(t + lead) + 0.5) for s in (0, 1) for t in range(40) for lead in (1, 2)]
    frame = pd.DataFrame(rows, columns=["shop", "ds", "cutoff", "y"]).assign(old=0.2, new=0.3)
    frame[frame.cutoff >= 10].to_csv("p.csv", index=False)
    frame.drop_duplicates(["shop", "ds"]).to_csv("history.csv", index=False)
    out = evalx(
        "compare p.csv p.csv --y-true y --y-pred old=old --y-pred new=new --time ds --origin cutoff --series shop "
        "--history history.csv --measure mase --margin 0.5 --by lead --by shop"
    ).out
    assert "mase in lead=2, shop=1" in out and "leave out 60 forecasts of 0" in out
