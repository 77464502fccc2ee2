"""Run a script or a notebook as Python would."""

import ast
import json
import linecache
import os
import re
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import zip_longest
from types import ModuleType
from typing import Any

from ._hooks import STAND_IN

_TIMED = re.compile(r"^(\s*)%time +", re.MULTILINE)
_MAGIC = re.compile(r"^(\s*)(\w+ *= *)?[%!](?![= ]).*$|^(\s*)[\w.]+\?\??\s*$", re.MULTILINE)
_ACTS = re.compile(r"\s*(\w+ *= *)?(!|%%?(?!%|time|capture|prun|matplotlib|config|load_ext|autoreload))")
_CELL_MAGICS_OF_PYTHON = ("%%time", "%%capture", "%%prun")


def _as_python(cell: str) -> str:
    """The cell without IPython's magics and shell commands, with every line in its place."""
    try:
        ast.parse(cell)
    except SyntaxError:
        if cell.lstrip().startswith("%%") and cell.split()[0] not in _CELL_MAGICS_OF_PYTHON:
            return ""
        return _MAGIC.sub(lambda match: f"{match[1] or match[3] or ''}pass", _TIMED.sub(r"\1", cell))
    return cell


def _cells(path: str, source: bytes) -> Iterator[tuple[str, str]]:
    try:
        cells = json.loads(source)["cells"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(f"{path} is no notebook. Save it from Jupyter, or pass a .py file.") from None
    for number, cell in enumerate(cells, 1):
        if cell["cell_type"] == "code":
            name, text = f"{path}, cell {number}", "".join(cell["source"])
            linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
            code = _as_python(text)
            for line, kept in zip_longest(text.splitlines(), code.splitlines(), fillvalue=""):
                if line != kept and _ACTS.match(line):
                    print(f"evalx: warning: cell {number}: skipped {line.strip()}", file=sys.stderr)
            yield name, code


def _print_traceback(error: BaseException) -> None:
    report = traceback.TracebackException.from_exception(error)
    ours = os.path.dirname(__file__)
    report.stack[:] = [each for each in report.stack if each.name != STAND_IN and not each.filename.startswith(ours)]
    print("".join(report.format()), end="", file=sys.stderr)


def run_file(script: str, source: bytes, arguments: Sequence[str]) -> bool:
    """Run the code as the main module, and say whether it succeeded. A notebook runs in its own folder."""
    path, main = os.path.abspath(script), ModuleType("__main__")
    is_notebook = path.endswith(".ipynb")
    parts: list[tuple[str, Any]] = list(_cells(path, source)) if is_notebook else [(path, source)]
    vars(main).update({"display": print} if is_notebook else {"__file__": path, "__cached__": None})
    with ExitStack() as undo:
        undo.callback(sys.modules.__setitem__, "__main__", sys.modules["__main__"])
        undo.callback(vars(sys).update, argv=sys.argv, path=sys.path)
        undo.callback(os.chdir, os.getcwd())
        sys.modules["__main__"], sys.argv = main, [script, *arguments]
        sys.path = [os.path.dirname(os.path.realpath(path)), *sys.path[1:]]
        if is_notebook:
            os.chdir(sys.path[0])
            os.environ.setdefault("MPLBACKEND", "agg")  # a figure must not wait for its window to be closed
        try:
            for name, code in parts:
                exec(compile(code, name, "exec", dont_inherit=True), vars(main))
        except SystemExit as stop:
            if not isinstance(stop.code, int | None):
                print(stop.code, file=sys.stderr)
            return not stop.code
        except Exception as error:
            _print_traceback(error)
            return False
    return True
