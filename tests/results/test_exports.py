import json
import re
import shutil
import subprocess

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import sklearn_evalx as ex

Y = np.arange(40) % 2
RISKS = 0.3 * Y + 0.7 * np.random.default_rng(0).random(40)


@pytest.fixture(scope="module")
def result():
    return ex.Evaluation.from_predictions(Y, y_proba={"forest": RISKS, "never": np.full(40, 0.1)})


def test_metrics_are_flat_and_finite(result):
    metrics, auc = result.to_metrics(), result.estimate("roc_auc", "forest")
    assert [metrics[f"forest/roc_auc{end}"] for end in ("", "_low", "_high")] == [auc.estimate, auc.low, auc.high]
    assert all(type(value) is float and np.isfinite(value) for value in metrics.values())
    assert "never/ppv" not in metrics


def test_keys_suit_a_tracker_and_stay_different():
    names = ["svm (C=1)", "svm [C=1", "../up", ".."]
    metrics = ex.Evaluation.from_predictions(Y, y_pred=dict.fromkeys(names, 1 - Y)).to_metrics()
    assert all(re.fullmatch(r"[\w\-. /]+", key) and ".." not in key for key in metrics)
    assert len({key.split("/")[0] for key in metrics}) == len(names)


def test_json_is_strict_and_exact(result, tmp_path):
    table = result.summary(["brier", "ppv"])
    text = table.to_json(tmp_path / "table.json")
    records = json.loads(text, parse_constant=pytest.fail)
    assert [row["estimate"] for row in records] == [*table["estimate"][:3], None]
    assert (tmp_path / "table.json").read_text(encoding="utf-8") == text and "table.json" not in text


def test_an_estimate_is_a_number(result):
    brier, expected = result.estimate("brier", "forest"), np.mean((RISKS - Y) ** 2)
    assert float(brier) == pytest.approx(expected) and f"{brier:.3f}" == f"{expected:.3f}"
    assert f"{brier}" == str(brier)


@pytest.mark.parametrize("method", ["to_markdown", "to_latex"])
def test_digits(result, method):
    write = getattr(result.summary("brier"), method)
    assert f" {np.mean((RISKS - Y) ** 2):.5f} " in write(digits=5)
    with pytest.raises(ValueError, match="digits must be"):
        write(digits=-1)


def test_a_cell_has_one_notation():
    y = np.arange(2000) == 0
    shown = ex.Evaluation.from_predictions(y, y_pred=np.zeros(2000, bool)).summary("error_rate").to_markdown()
    assert "0.000500 [" in shown and not re.search(r"\de-\d", shown)


def test_no_two_metrics_share_a_key_or_a_path():
    y = np.arange(40) % 2
    names = ["a/b", "a_b", "a_b_2", "A_b", "leaks", "a b" * 60, "a b" * 61]
    result = ex.Evaluation.from_predictions(y, y_proba={name: y / 2 + i / 20 for i, name in enumerate(names)})
    keys = [key.casefold() for key in result.to_metrics()]
    assert len(set(keys)) == np.isfinite([result.summary()[c] for c in ("estimate", "low", "high")]).sum()
    assert all(key.count("/") == 1 and len(key) <= 250 and not key.startswith("leaks/") for key in keys)
    cv = ex.evaluate(DummyClassifier(), y[:, None] * 0, y, cv=2, scoring={"auc": "roc_auc", "auc_low": "brier"})
    assert len(cv.to_metrics()) == 6


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles_and_fits_its_pages(tmp_path):
    rng = np.random.default_rng(0)
    y, bands = np.arange(2400) % 2, ["≥65", "<18 µg", "β-blocker", "北京", "Łódź ±2°", *map(str, range(7))]
    risks = {f"a_long_model_name_{i}": rng.random(2400) for i in range(4)}
    table = ex.Evaluation.from_predictions(y, y_proba=risks).summary(by=np.repeat(bands, 200))
    (tmp_path / "t.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{table.to_latex()}\end{{document}}")
    run = subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "too large" not in run.stdout and "Overfull" not in run.stdout, run.stdout
    assert table.to_latex().count(r"\tabularnewline") - table.to_latex().count(r"\begin{table}") == 12 * 11
