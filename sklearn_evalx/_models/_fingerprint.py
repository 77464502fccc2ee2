"""A hash of data and models that also covers the user's own code.

Pickle, and so `joblib.hash`, knows a function or a class by its name alone. Here the user's own are known by what
they hold and by all that they refer to, and installed ones by their name and their package's source.
"""

import hashlib
import sys
import uuid
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from pickle import PicklingError
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

from joblib.hashing import NumpyHasher
from sklearn.utils import check_random_state

from ._code import codes_in, globals_read, imported_by, is_installed, is_library_name, release_of
from ._structure import grids_of, is_estimator

# Python's own notes on a class. They come and go, cannot be pickled, or repeat what its methods show.
_BOOKKEEPING = {
    *("__dict__", "__weakref__", "__doc__", "__firstlineno__", "__slotnames__", "_abc_impl"),
    *("__annotate__", "__annotate_func__", "__annotations_cache__", "__static_attributes__"),
    *("__annotations__", "__orig_bases__", "__dataclass_fields__", "__dataclass_params__"),
}


class Fingerprinter(NumpyHasher):
    """joblib's hasher, with each function, class and module replaced by something that changes when its code does."""

    def __init__(self, sources: dict[str, str]) -> None:
        super().__init__(hash_name="sha1", coerce_mmap=True)
        self.sources = sources  # filled with a digest of each of the user's files that is met
        self.described: dict[int, tuple[int, Any]] = {}  # holds each object too, or its id could be used again
        self.unused_generators = {id(check_random_state(None))}  # NumPy's global one is seeded for each fit

    def save(self, value: Any) -> None:
        try:
            super().save(value if type(value) in (str, int, float, tuple, list) else self._hashable_form(value))
        except TypeError as error:  # joblib would try again, and the value would then pass as described before
            raise PicklingError(str(error)) from error

    def _hashable_form(self, value: Any) -> Any:
        """What to hash in place of the value: a name for installed code, and the contents for the user's."""
        if id(value) in self.unused_generators:
            return None
        if isinstance(value, type | FunctionType) and is_library_name(value):
            return value.__module__, value.__qualname__, self._release(value.__module__)
        if id(value) in self.described:
            return "described before", self.described[id(value)][0]
        if isinstance(value, type | FunctionType | ModuleType):
            self.described[id(value)] = len(self.described), value
        if is_estimator(value):  # a search draws from its distributions with a generator of its own
            spaces = (space for grid in grids_of(value) for space in grid.values() if hasattr(space, "rvs"))
            self.unused_generators.update(id(space.random_state) for space in spaces if hasattr(space, "random_state"))
        return self._contents(value)

    def _contents(self, value: Any) -> Any:
        """The parts of a value that determine its behaviour. Ordinary data are returned as they are."""
        match value:
            case FunctionType():
                return self._function(value)
            case type():
                members = sorted((name, member) for name, member in vars(value).items() if name not in _BOOKKEEPING)
                return value.__qualname__, value.__bases__, members, self._source(value.__module__)
            case ModuleType():
                return self._narrowed(value, None, set())
            case CodeType():  # without its file and lines, which a notebook changes at every run
                arguments = value.co_argcount, value.co_kwonlyargcount, value.co_flags, value.co_varnames
                return (
                    value.co_code,
                    value.co_consts,
                    value.co_names,
                    getattr(value, "co_exceptiontable", b""),
                    arguments,
                )
            case MethodType():
                return value.__func__, value.__self__
            case staticmethod() | classmethod():
                return type(value), value.__func__
            case property():
                return value.fget, value.fset
            case cached_property():
                return type(value), value.func
            case set() | frozenset():
                return type(value), sorted(type(self)(self.sources).hash(item) for item in value)
            case MappingProxyType() | dict() if isinstance(value, MappingProxyType) or any(map(callable, value)):
                return list(value.items())
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):  # lru_cache is pickled by name
            self.described[id(value)] = len(self.described), value
            return type(value), vars(value)
        return value

    def _function(self, function: FunctionType) -> Any:
        """A function's code, defaults and closure and, for the user's own, the globals and modules that it uses."""
        captured = []
        for cell in function.__closure__ or ():
            with suppress(ValueError):  # the variable has no value yet
                captured.append(cell.cell_contents)
        code_and_state = function.__code__, function.__defaults__, function.__kwdefaults__, vars(function), captured
        module = function.__globals__.get("__name__", "__main__")
        if is_installed(module):  # a library's wrapper, which has captured the user's function
            return code_and_state, self._source(module)
        names = {name for code in codes_in(function.__code__) for name in code.co_names}
        used = [(name, function.__globals__[name]) for name in globals_read(function)]
        used += [(module.__name__, module) for module in imported_by(function)]
        return (
            code_and_state,
            self._source(module),
            [(name, self._narrowed(value, names, set())) for name, value in used],
        )

    def _narrowed(self, value: Any, names: set[str] | None, outer: set[str]) -> Any:
        """A module as its name, its source's digest and its members in `names`.

        Any other value is returned as it is.
        """
        if not isinstance(value, ModuleType):
            return value
        return value.__name__, self._source(value.__name__), self._members(value, names, outer)

    def _members(self, module: ModuleType, names: set[str] | None, outer: set[str]) -> list[Any]:
        """The (name, member) pairs of a user's module that are in `names`; all, if that is None or has 'getattr'.

        `outer` names the modules being described already, which stops circular imports.
        """
        if is_installed(module.__name__) or module.__name__ in outer:
            return []
        everything = names is None or "getattr" in names
        return [
            (name, self._narrowed(member, names, outer | {module.__name__}))
            for name, member in sorted(vars(module).items())
            if (everything and not name.startswith("__")) or name in (names or ())
        ]

    def _release(self, module_name: str) -> str:
        return release_of(module_name.partition(".")[0])

    def _source(self, module_name: str) -> str:
        """What identifies a module's source: its package's release, or a digest of the user's file; empty if none.

        The file counts because a worker imports it afresh, and it may be newer than what this process has loaded.
        """
        if is_installed(module_name):
            return self._release(module_name)
        file = getattr(sys.modules.get(module_name), "__file__", None)
        if module_name == "__main__" or file is None or not Path(file).is_file():
            return ""
        if file not in self.sources:
            self.sources[file] = hashlib.sha256(Path(file).read_bytes()).hexdigest()
        return self.sources[file]


class _DefinitionHasher(Fingerprinter):
    """Covers what a function does, but not the rest of its file, its variables' names, or the libraries' versions."""

    def _release(self, module_name: str) -> str:
        return ""

    def _source(self, module_name: str) -> str:
        return ""

    def _contents(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        return super()._contents(value)


def unknown_definition() -> str:
    """A unique definition, for a measure whose code cannot be hashed and so matches no other run's."""
    return f"run-{uuid.uuid4().hex}:"


def definition_of(measure: Any) -> str:
    """A fingerprint of a custom measure, as `kind:digest`, to tell whether two runs used the same one.

    The kind is the Python version, since bytecode differs between versions. Only digests of one kind can be compared.
    """
    try:
        digest = _DefinitionHasher({}).hash(measure)
    except Exception:  # a user's function may hold anything, such as an open file
        return unknown_definition()
    return f"python{sys.version_info.major}.{sys.version_info.minor}:{digest}"
