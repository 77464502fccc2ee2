"""Every public function, class and method has a complete numpydoc docstring."""

import dataclasses
import doctest
import importlib
import inspect
import pkgutil
import re
from functools import cached_property

import pytest

import sklearn_evalx as ex
from sklearn_evalx._inference._method import BIBLIOGRAPHY
from sklearn_evalx._measures._docstrings import documented

validate = pytest.importorskip("numpydoc.validate").validate
NumpyDocString = pytest.importorskip("numpydoc.docscrape").NumpyDocString

IGNORED_CHECKS = {
    "GL01",  # the summary stands on the line of the opening quotes, as in scikit-learn
    "ES01",  # a summary that says everything needs no extended description
    "SA01",  # See Also is only for where there is a choice to make
    "SS05",  # it takes any first word that ends in "s" for a verb in the third person
}
# A property reads as an attribute: its summary describes the value, and it needs no example.
IGNORED_FOR_PROPERTIES = {"EX01"}
# Users receive the result classes and do not build them, so their fields stand under Attributes, not Parameters.
IGNORED_FOR_RESULTS = {"PR01"}
ONLY_PRIVATE_PARAMETERS = re.compile(r"PR01: Parameters \{('_\w+'(, )?)+\} not documented")


def is_ours(obj):
    return getattr(obj, "__module__", "").startswith("sklearn_evalx")


def is_property(obj):
    return isinstance(obj, property | cached_property)


def public_members(cls):
    """The methods and properties that a class defines, or inherits from another class of this package."""
    names = {name for base in cls.__mro__ if is_ours(base) for name in vars(base)}
    for name in sorted(names):
        if name.startswith("_") or re.fullmatch(r"set_\w+_request", name):  # scikit-learn generates the latter
            continue
        member = getattr(cls, name)
        if inspect.isroutine(member) or is_property(member):
            yield name, member


def public_objects():
    """Each public function, class, method and property, by one of its import paths."""
    submodules = [info.name for info in pkgutil.iter_modules(ex.__path__) if not info.name.startswith("_")]
    objects = {}
    for module in [ex, *(importlib.import_module(f"sklearn_evalx.{name}") for name in submodules)]:
        for name in module.__all__:
            obj = getattr(module, name)
            if not callable(obj) or obj in objects.values():
                continue
            path = f"{module.__name__}.{name}"
            objects[path] = obj
            if inspect.isclass(obj):
                objects.update({f"{path}.{member_name}": member for member_name, member in public_members(obj)})
    return objects


OBJECTS = public_objects()
CALLABLES = [path for path, obj in OBJECTS.items() if not is_property(obj)]
ROUTINES = [path for path in CALLABLES if not inspect.isclass(OBJECTS[path])]


def sections(path):
    return NumpyDocString(inspect.getdoc(OBJECTS[path]) or "")


def names_in(entries):
    return [name.strip().lstrip("*") for entry in entries for name in entry.name.split(",")]


def test_the_walk_finds_every_kind_of_object():
    expected = [
        "evaluate",
        "metrics.roc_auc",
        "exceptions.FitError",
        "curves.RocCurve.operating_point",
        "plot.RocDisplay.from_predictions",
        "PipelineSafeSelector.fit",
        "PipelineSafeSelector.classes_",
    ]
    assert {f"sklearn_evalx.{name}" for name in expected} <= OBJECTS.keys()
    assert "sklearn_evalx.PipelineSafeSelector.get_params" not in OBJECTS


@pytest.mark.parametrize("path", OBJECTS)
def test_numpydoc_validation(path):
    ignored = set(IGNORED_CHECKS)
    if is_property(OBJECTS[path]):
        ignored |= IGNORED_FOR_PROPERTIES
    if dataclasses.is_dataclass(OBJECTS[path]):
        ignored |= IGNORED_FOR_RESULTS
    errors = [f"{code}: {message}" for code, message in validate(path)["errors"] if code not in ignored]
    assert [error for error in errors if not ONLY_PRIVATE_PARAMETERS.fullmatch(error)] == []


@pytest.mark.parametrize("path", CALLABLES)
def test_parameters_are_described(path):
    obj, doc = OBJECTS[path], sections(path)
    if dataclasses.is_dataclass(obj):
        names, entries = [field.name for field in dataclasses.fields(obj)], doc["Attributes"]
    elif inspect.isclass(obj) and not is_ours(obj.__init__):  # warnings and errors take Python's own arguments
        names, entries = [], []
    else:
        names, entries = list(inspect.signature(obj).parameters), doc["Parameters"]
    described = names_in(entry for entry in entries if entry.desc)
    assert [name for name in names if name != "self" and not name.startswith("_") and name not in described] == []


@pytest.mark.parametrize("path", ROUTINES)
def test_the_returned_value_is_described(path):
    if inspect.signature(OBJECTS[path]).return_annotation not in (None, "None"):
        doc = sections(path)
        assert doc["Returns"] or doc["Yields"]


@pytest.mark.parametrize("path", CALLABLES)
def test_there_is_an_example(path):
    assert any(line.startswith(">>> ") for line in sections(path)["Examples"])


@pytest.mark.parametrize("path", CALLABLES)
def test_references_stand_in_the_bibliography(path):
    works = BIBLIOGRAPHY.values()
    known = [f"({work.year}). {work.title}" for work in works]
    text = " ".join(" ".join(sections(path)["References"]).split())
    references = [reference for reference in re.split(r"\.\. \[\d+\] ", text) if reference]
    assert [reference for reference in references if not any(title in reference for title in known)] == []


@pytest.mark.parametrize("name", ["fit", "score"])
def test_examples_that_doctest_does_not_collect(name):
    # These methods are wrapped in a descriptor from another module, so doctest skips them.
    docstring = getattr(ex.PipelineSafeSelector, name).__doc__
    example = doctest.DocTestParser().get_doctest(docstring, dict(vars(ex.selection)), name, None, None)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert result.attempted and not result.failed


def test_shared_parameters_are_inserted_in_signature_order():
    @documented
    def function(y_true, beta, labels, sample_weight):
        """Summary.

        Parameters
        ----------
        labels : list
            Replaces the shared entry.

            It has a second paragraph.
        beta : float
            Particular to this function.

        Returns
        -------
        float
            The value.

        Examples
        --------
        >>> 1
        1
        """

    doc = NumpyDocString(function.__doc__)
    assert names_in(doc["Parameters"]) == ["y_true", "beta", "labels", "sample_weight"]
    assert doc["Parameters"][2].desc == ["Replaces the shared entry.", "", "It has a second paragraph."]
    assert re.findall(r"(\w+)\n---", function.__doc__) == ["Parameters", "Returns", "Examples"]


@pytest.mark.parametrize("path", [path for path in ROUTINES if path.startswith("sklearn_evalx.metrics.")])
def test_documented_defaults_are_those_of_the_signature(path):
    parameters = inspect.signature(OBJECTS[path]).parameters
    for entry in sections(path)["Parameters"]:
        if "default=" in entry.type:
            assert entry.type.endswith(f"default={parameters[entry.name].default!r}"), entry.name
