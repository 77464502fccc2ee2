"""Whose code a function is, the user's or an installed package's, and what it refers to."""

import dis
import hashlib
import importlib
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, reduce
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

_KNOWN_BY_VERSION = {"numpy", "scipy", "sklearn", "joblib", "pandas", "polars", "pyarrow"}
_LIBRARY_FOLDERS = [
    Path(folder).resolve()
    for folder in (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
]


@cache
def is_library_file(file: str) -> bool:
    return any(Path(file).resolve().is_relative_to(folder) for folder in _LIBRARY_FOLDERS)


def is_installed(module_name: str) -> bool:
    """Whether a module belongs to Python or to an installed package, and is not the user's own code."""
    top = module_name.partition(".")[0]
    file = getattr(sys.modules.get(module_name), "__file__", None)
    if top in _KNOWN_BY_VERSION or top in ("sklearn_evalx", *sys.builtin_module_names):
        return True
    return top != "__main__" and (top in sys.stdlib_module_names if file is None else is_library_file(file))


@cache
def release_of(package: str) -> str:
    """What identifies an installed package: its version if it is well known, or else a digest of its source."""
    module = sys.modules.get(package)
    if package in _KNOWN_BY_VERSION or package in sys.stdlib_module_names or module is None:
        return str(getattr(module, "__version__", ""))
    folders = getattr(module, "__path__", ())
    files = sorted(file for folder in folders for file in Path(folder).rglob("*.py"))
    sources = hashlib.sha256(str(vars(module).get("__version__")).encode())
    for file in filter(Path.is_file, files or [Path(vars(module).get("__file__") or "")]):
        sources.update(file.read_bytes())
    return sources.hexdigest()


def is_library_name(value: type | FunctionType) -> bool:
    """Whether an installed module holds this class or function under its name, which then identifies it."""
    module = str(value.__module__)
    if module == "builtins" and isinstance(value, type):
        return True
    found = reduce(
        lambda owner, name: getattr(owner, name, None), value.__qualname__.split("."), sys.modules.get(module)
    )
    return found is value and is_installed(module)


def codes_in(code: CodeType) -> Iterator[CodeType]:
    """The code object, and those of the lambdas, comprehensions and functions inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes_in(constant)


def imported_by(function: FunctionType) -> Iterator[ModuleType]:
    """The modules that the function imports in its body."""
    for code in codes_in(function.__code__):
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, members, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with suppress(ImportError):  # the function may do without it
                    module = importlib.__import__(step.argval, function.__globals__, None, members.argval, level.argval)
                    yield module


def globals_read(function: FunctionType) -> list[str]:
    """The names of the module's globals that the function, or any code nested in it, reads."""
    steps = (step for code in codes_in(function.__code__) for step in dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
    return sorted(names & function.__globals__.keys())
