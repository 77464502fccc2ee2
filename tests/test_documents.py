"""The README and the leakage demo. The manual's snippets run as doctests."""

import re
import runpy
from textwrap import dedent

import pytest

from tests.helpers import ROOT

NUMBER = r"\d+\.\d+"


def test_the_readme_shows_real_output(capsys):
    readme = (ROOT / "README.rst").read_text(encoding="utf-8")
    code, shown = (
        dedent(re.search(rf"code-block:: {kind}\n((?:\n|   .*\n)+)", readme)[1]) for kind in ("python", "text")
    )
    exec(code, {})
    printed = capsys.readouterr().out
    assert re.sub(NUMBER, "", printed).split() == re.sub(NUMBER, "", shown).split()
    numbers = [list(map(float, re.findall(NUMBER, text))) for text in (printed, shown)]
    assert numbers[0] == pytest.approx(numbers[1], abs=0.002)


@pytest.mark.simulation
def test_the_leakage_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo = runpy.run_path(str(ROOT / "examples" / "leakage_demo.py"))
    wrong, right = (sum(demo["errors"][way]) / 50 for way in ("wrong", "right"))
    assert 0.005 <= wrong <= 0.026 and 0.46 <= right <= 0.55
    assert "preselected_features" in repr(demo["results"]["wrong"]) and not demo["results"]["right"].findings
    assert (tmp_path / "leakage_demo.png").exists()
