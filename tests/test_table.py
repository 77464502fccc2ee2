import csv
import io

import pytest

from sklearn_evalx import Table
from sklearn_evalx._utils._text import number

HOSTILE = ["=SUM(A1)", "+1", "-x", "@cmd", " =1", "<b>&x</b>", "a|b\nc", "50% $x_1$ #{}~^\\", "[x](http://e.org) *y*"]


@pytest.fixture
def table():
    return Table([{"name": text, "value": -1.5} for text in HOSTILE], _caption="<i>cap</i>", _notes=["a_b & c"])


def test_csv_keeps_numbers_and_disarms_formulas(table, tmp_path):
    rows = list(csv.reader(io.StringIO(table.to_csv(tmp_path / "t.csv"))))[1:]
    assert [row[0] for row in rows] == ["'" + text for text in HOSTILE[:5]] + HOSTILE[5:]
    assert {row[1] for row in rows} == {"-1.5"}
    assert (tmp_path / "t.csv").read_bytes().decode() == table.to_csv()


def test_markdown_has_no_live_markup(table):
    text = table.to_markdown()
    assert "&lt;b&gt;&amp;x&lt;/b&gt;" in text and r"a\|b c" in text and r"[x\](http\://e.org) \*y\*" in text
    assert "<i>" not in text and "a_b &amp; c" in text


def test_latex_escapes_every_special(table):
    text = table.to_latex()
    assert r"50\% \$x\_1\$ \#\{\}\textasciitilde{}\textasciicircum{}\textbackslash{}" in text
    assert r"a\_b \& c" in text and "\n{[}x{]}" in text


def test_html_is_escaped(table):
    assert "<b>" not in table._repr_html_() and "&lt;i&gt;cap" in table._repr_html_()


def test_records(table):
    assert table["name"] == HOSTILE == list(table.to_pandas()["name"]) == [row["name"] for row in table]
    with pytest.raises(KeyError, match="'name' and 'value'"):
        table["nme"]


def test_long_tables_print_short_and_export_whole():
    table = Table([{"i": i} for i in range(500)])
    assert "440 more" in repr(table)
    assert table.to_markdown().count("\n") == 502


@pytest.mark.parametrize(
    ("value", "text"), [(0.12345, "0.123"), (58.321, "58.32"), (2e-5, "2.00e-05"), (2e-8, "2.00e-08"), (-0.0, "0.000")]
)
def test_numbers(value, text):
    assert number(value) == text
