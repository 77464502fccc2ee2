"""How good is the model, really? Measures, splitters, intervals and leak detection for scikit-learn."""

import ast as _ast
import importlib as _importlib
import importlib.resources as _resources

from ._version import __version__

# The public names stand in `__init__.pyi`, where editors see them. Each is imported when it is first used, so that a
# program pays only for the parts that it needs.
_STUB = _ast.parse(_resources.files(__name__).joinpath("__init__.pyi").read_text(encoding="utf-8"))
_HOMES = {name.name: line.module for line in _STUB.body if isinstance(line, _ast.ImportFrom) for name in line.names}
__all__ = ["__version__", *(name for name in _HOMES if not name.startswith("_") and "ipython" not in name)]


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = _importlib.import_module(f".{_HOMES[name] or name}", __name__)
    globals()[name] = getattr(module, name) if _HOMES[name] else module
    return globals()[name]


def __dir__() -> list[str]:
    return sorted(__all__)
