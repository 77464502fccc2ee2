"""Sphinx's settings."""

import sys
from inspect import getdoc
from pathlib import Path
from textwrap import indent

HERE = Path(__file__).parent
sys.path.insert(0, str(HERE.parent))

import sklearn_evalx as ex  # noqa: E402
from sklearn_evalx._checks import CHECKS  # noqa: E402
from sklearn_evalx._inference._method import BIBLIOGRAPHY  # noqa: E402

project, release, copyright = "sklearn_evalx", ex.__version__, "2026, the sklearn_evalx developers"
extensions = ["sphinx.ext.autodoc", "numpydoc", "sphinx_gallery.gen_gallery"]
exclude_patterns = ["_build", "generated/*.inc"]
html_theme, html_title = "furo", "sklearn_evalx"
autodoc_typehints = "none"
autodoc_default_options = {"exclude-members": "set_split_request, set_fit_request, set_score_request"}
numpydoc_show_class_members = False
toc_object_entries_show_parents = "hide"
sphinx_gallery_conf = {
    "examples_dirs": "../examples",
    "gallery_dirs": "auto_examples",
    "filename_pattern": r"\.py",
    "within_subsection_order": "FileNameSortKey",
    "download_all_examples": False,
    "capture_repr": (),
    "remove_config_comments": True,
}


def write_table_of_measures(_):
    lines = [".. list-table::", "   :header-rows: 1", ""]
    rows = [["measure", "needs", "range", "ideal", "scorer"]]
    for m in ex.list_measures():
        name = f":func:`~sklearn_evalx.metrics.{m['name']}`" + (f" ({m['aliases']})" if m["aliases"] else "")
        limits, ideal = f"{m['low']:g} to {m['high']:g}", f"{m['ideal']:g}".replace("nan", "")
        scorer = "yes" if m["scorer"] == m["name"] else "``neg_``" if m["scorer"] else "no"
        rows.append(
            [name, m["needs"], *(text.replace("inf", "∞").replace("-", "−") for text in (limits, ideal)), scorer]
        )
    for row in rows:
        lines += [f"   {'*' if i == 0 else ' '} - {cell}" for i, cell in enumerate(row)]
    (HERE / "generated").mkdir(exist_ok=True)
    (HERE / "generated" / "measures.inc").write_text("\n".join(lines) + "\n", encoding="utf-8")


def write_list_of_findings(_):
    texts = {check.code: " ".join(getdoc(each) for each in CHECKS if each.code == check.code) for check in CHECKS}
    entries = [f"``{code}``\n{indent(text, '   ')}\n" for code, text in texts.items()]
    (HERE / "generated" / "findings.inc").write_text("".join(entries), encoding="utf-8")


def write_list_of_references(_):
    works = BIBLIOGRAPHY.values()
    (HERE / "generated" / "references.inc").write_text("".join(f"- {work}\n" for work in works), encoding="utf-8")


def setup(app):
    app.connect("builder-inited", write_table_of_measures)
    app.connect("builder-inited", write_list_of_findings)
    app.connect("builder-inited", write_list_of_references)
