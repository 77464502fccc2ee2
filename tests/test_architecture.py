import ast
import importlib
import inspect
import re
import subprocess
import sys

import pytest

import sklearn_evalx as ex
from sklearn_evalx._targets import TARGETS
from tests.helpers import ROOT

PACKAGE = ROOT / "sklearn_evalx"
LAYERS = [
    {"__init__", "__main__"},
    {"_cli"},
    {"_watch"},
    {"validation"},
    {"_engine"},
    {"results"},
    {"_report"},
    {"_checks"},
    {"_analysis"},
    {"plot"},
    {"_early_stopping"},
    {"scoring", "selection", "splitters", "_scorer", "_selection"},
    {"stats"},
    {"_designs"},
    {"_inference"},
    {"_record"},
    {"curves"},
    {"metrics"},
    {"_measures"},
    {"_targets"},
    {"_samples", "_models"},
    {"_table"},
    {"_inputs"},
    {"_utils", "exceptions", "_version"},
]
DEPTH = {name: depth for depth, layer in enumerate(LAYERS) for name in layer}
FILES = sorted(PACKAGE.rglob("*.py"))


def imports(path):
    """Every imported name in full."""
    package = ["sklearn_evalx", *path.relative_to(PACKAGE).parts[:-1]]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else []
            yield from ([*base, *filter(None, (node.module or "").split(".")), alias.name] for alias in node.names)


def test_imports_point_down():
    edges = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), name[1])
        for path in FILES
        for name in imports(path)
        if name[0] == "sklearn_evalx"
    }
    assert ("validation", "results") in edges
    assert [(source, target) for source, target in edges if DEPTH[target] < DEPTH[source]] == []


def mutual_imports(paths):
    """The pairs of modules that import each other, also inside a function or only for type checking."""
    modules = {("sklearn_evalx", *p.relative_to(PACKAGE).with_suffix("").parts): p for p in paths}
    modules = {name[:-1] if name[-1] == "__init__" else name: path for name, path in modules.items()}
    edges = {
        (source, tuple(name) if tuple(name) in modules else tuple(name[:-1]))
        for source, path in modules.items()
        for name in imports(path)
    }
    return sorted((".".join(a), ".".join(b)) for a, b in edges if a < b and (b, a) in edges)


def test_no_two_files_import_each_other():
    assert mutual_imports(FILES) == []


def test_the_search_for_mutual_imports_finds_them(tmp_path, monkeypatch):
    sources = {"a.py": "from .b import f", "b.py": "def f():\n    from . import a", "c.py": "from .a import f"}
    for name, source in sources.items():
        (tmp_path / name).write_text(source)
    monkeypatch.setitem(globals(), "PACKAGE", tmp_path)
    assert mutual_imports(tmp_path.glob("*.py")) == [("sklearn_evalx.a", "sklearn_evalx.b")]


def asks_for_the_kind_of_target(node):
    """A comparison with a task's name or with a kind's own `task`, `classes is None`, or isinstance of a kind."""
    kinds, tasks = {kind.__name__ for kind in TARGETS.values()}, {kind.task for kind in TARGETS.values()}
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("isinstance", "issubclass"):
        return any(isinstance(part, ast.Name) and part.id in kinds for part in ast.walk(node.args[1]))
    if isinstance(node, ast.MatchValue):
        return ast.unparse(node).strip("'") in tasks
    if not isinstance(node, ast.Compare):
        return False
    sides = [part for side in (node.left, *node.comparators) for part in getattr(side, "elts", [side])]
    names = {*map(repr, tasks), *kinds, *(f"{kind}.{fact}" for kind in kinds for fact in ("task", "kind"))}
    return bool(names & set(map(ast.unparse, sides)) or re.search(r"\bclasses is (not )?None", ast.unparse(node)))


@pytest.mark.parametrize(
    ("code", "asks"),
    [
        ("task == 'regression'", True),
        ("record.target.task in ('survival', 'clustering')", True),
        ("target.kind != Values.kind", True),
        ("record.classes is not None", True),
        ("isinstance(target, Survival | Values)", True),
        ("task == 'auto'", False),
    ],
)
def test_the_search_for_branches_finds_them(code, asks):
    assert asks_for_the_kind_of_target(ast.parse(code).body[0].value) == asks


def test_only_the_targets_know_which_kind_they_are():
    branches = [
        f"{path.relative_to(PACKAGE)}:{node.lineno}"
        for path in FILES
        if path.parent.name not in ("_targets", "_watch")  # the second meets a script's estimators, and no target
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if asks_for_the_kind_of_target(node)
    ]
    assert branches == []


def test_private_names_of_others_stay_in_one_file():
    def is_private(name):
        return name[0] != "sklearn_evalx" and any(part.startswith("_") for part in name)

    assert {path.name for path in FILES if any(map(is_private, imports(path)))} == {"_compat.py"}


def test_optional_packages_are_not_imported():
    # scikit-learn itself imports pandas if it can, so they are hidden rather than looked for.
    script = """
import sys
class Hidden:
    def find_spec(self, name, *_):
        if name in ("matplotlib", "pandas", "tqdm", "jinja2"):
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Hidden())
import sklearn_evalx as ex
from sklearn.naive_bayes import GaussianNB
result = ex.evaluate(GaussianNB(), [[i % 2 + i / 9] for i in range(40)], [0, 1] * 20, cv=2)
print(result)
for call in (result.plot, result.summary().to_pandas, lambda: result.to_html("never.html")):
    try:
        call()
    except ImportError as error:
        print(error)
"""
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    ).stdout
    assert "accuracy" in printed
    assert all(f"pip install {name}" in printed for name in ("matplotlib", "pandas", "jinja2"))
    assert printed.count("[full]") >= 3


@pytest.mark.parametrize(
    "name", ["", ".metrics", ".curves", ".stats", ".plot", ".splitters", ".validation", ".results"]
)
def test_public_names_are_listed_and_documented(name):
    module = importlib.import_module("sklearn_evalx" + name)
    public = {key for key, value in vars(module).items() if not key.startswith("_") and not isinstance(value, type(ex))}
    assert public <= {*module.__all__, "load_ipython_extension", "unload_ipython_extension"}  # IPython's, once used
    # In the source, because a dataclass makes up a docstring, and a measure's gets its parameters added.
    objects = [getattr(module, key) for key in module.__all__]
    definitions = [ast.parse(inspect.getsource(obj)).body[0] for obj in objects if callable(obj)]
    assert definitions and [node.name for node in definitions if not ast.get_docstring(node)] == []
