"""Describe once the parameters that many functions share."""

import inspect
import re
from collections.abc import Callable

from ._typing import Function

_PARAMETERS_HEADING = "Parameters\n----------\n"
_SECTION_START = re.compile(r"\n\n(?=[A-Z][A-Za-z ]+\n---)")
_ENTRY_START = re.compile(r"\n(?=\S)")


def _entries_by_name(section: str) -> dict[str, str]:
    """Split the body of a Parameters section. An entry is an unindented line and the indented lines below it."""
    return {entry.partition(" :")[0]: entry.rstrip() for entry in _ENTRY_START.split(section)}


def documenting(shared_parameters: str) -> Callable[[Function], Function]:
    """A decorator that adds the shared entries to a function's Parameters section, in the order of its signature.

    An entry in the function's own docstring replaces the shared entry of the same name.
    """
    shared = _entries_by_name(shared_parameters)

    def documented(function: Function) -> Function:
        if function.__doc__ is None:  # python -OO
            return function
        description, *sections = _SECTION_START.split(inspect.cleandoc(function.__doc__))
        entries = dict(shared)
        if sections and sections[0].startswith(_PARAMETERS_HEADING):
            entries.update(_entries_by_name(sections.pop(0).removeprefix(_PARAMETERS_HEADING)))
        parameters = "\n".join(entries[name] for name in inspect.signature(function).parameters)
        function.__doc__ = "\n\n".join([description, _PARAMETERS_HEADING + parameters, *sections]) + "\n"
        return function

    return documented
