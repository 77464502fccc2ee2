import json
import re
from pathlib import Path

import pytest

from tests.helpers import ROOT

OPENING = """import sys
import numpy as np
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
X, y = np.random.default_rng(0).normal(size=(40, 500)), np.arange(40) % 2
"""
SELECTS, SCORES = "X = SelectKBest().fit_transform(X, y)\n", "cross_val_score(GaussianNB(), X, y)\n"


@pytest.mark.parametrize(
    ("code", "options", "status"),
    [
        (SCORES, "", 0),
        (SELECTS + SCORES, "", 1),
        (SELECTS + SCORES + "sys.exit(0)", "", 1),
        (SELECTS + SCORES, "--allow preselected_features", 0),
        (SCORES + "sys.exit(1)", "", 2),
        ("def broken(:", "", 2),
    ],
)
def test_the_exit_status(evalx, code, options, status):
    Path("train.py").write_text(OPENING + code)
    assert evalx(f"watch {options} train.py").status == status


def test_a_script_that_fails_shows_its_traceback_and_the_findings_so_far(evalx):
    Path("train.py").write_text(f"{OPENING}{SELECTS}{SCORES}GaussianNB().fit(X, y[:3])")
    outcome = evalx("watch train.py")
    assert outcome.status == 2 and "train.py:7  SelectKBest chose its columns on all 40 rows, and line 8" in outcome.out
    assert 'train.py", line 9' in outcome.err and "inconsistent" in outcome.err and "_watch" not in outcome.err


def test_arguments_modules_and_json(evalx):
    Path("own_helper.py").write_text(f"{OPENING}def select(X):\n    return SelectKBest().fit_transform(X, y)")
    Path("train.py").write_text(
        f"{OPENING}import own_helper\nprint(__name__, sys.argv)\nX = own_helper.select(X)\n{SCORES}"
    )
    outcome = evalx("watch --format json train.py --format 'a b'")
    (leak,) = json.loads(outcome.out)
    assert (leak["file"], leak["line"]) == (
        "own_helper.py",
        8,
    ) and "__main__ ['train.py', '--format', 'a b']" in outcome.err


def test_a_notebook(evalx):
    sources = [
        ("code", f"%matplotlib inline\n!ls\n{OPENING}"),
        ("markdown", "# Title"),
        ("code", f"%%time\n{SELECTS}"),
        ("code", SCORES),
    ]
    cells = [{"cell_type": kind, "source": text.splitlines(keepends=True)} for kind, text in sources]
    Path("a.ipynb").write_text(json.dumps({"cells": cells}))
    (leak,) = json.loads(evalx("watch --format json a.ipynb").out)
    assert (leak["file"], leak["cell"], leak["line"]) == ("a.ipynb", 3, 2)


def test_skipped_magics_are_named(evalx):
    Path("a.ipynb").write_text(
        json.dumps({"cells": [{"cell_type": "code", "source": "%matplotlib inline\n%run b.py"}]})
    )
    assert evalx("watch a.ipynb").err == "evalx: warning: cell 1: skipped %run b.py\n"


def test_what_cannot_be_run(evalx):
    Path("a.ipynb").write_text("print(1)")
    assert "No such file" in evalx.error("watch absent.py") and "is no notebook" in evalx.error("watch a.ipynb")


def test_ipython_reports_once_after_the_cell_that_leaks(capsys):
    shell = pytest.importorskip("IPython").InteractiveShell.instance()
    printed = []
    for cell in ("%load_ext sklearn_evalx", OPENING, SELECTS, SCORES, "X = 1", "%unload_ext sklearn_evalx"):
        shell.run_cell(cell, store_history=True).raise_error()
        printed.append("SelectKBest chose" in capsys.readouterr().out)
    shell.restore_sys_module_state()
    shell.clear_instance()
    assert printed == [False, False, False, True, False, False]


@pytest.mark.parametrize("page", ["README.rst", "doc/leakage.rst"])
def test_the_manual_shows_the_real_report(evalx, monkeypatch, page):
    monkeypatch.chdir(ROOT)
    line, shown = re.search(
        r"\$ evalx (watch .*)\n((?:\n|   .*\n)+)", (ROOT / page).read_text(encoding="utf-8")
    ).groups()
    assert evalx(line).out.split()[: len(shown.split())] == shown.split()
