"""Seeds whatever a test or a doctest leaves at ``random_state=None``: it draws from NumPy's global generator."""

import gc
from importlib.util import find_spec

import numpy as np
import pytest


def pytest_addoption(parser):
    parser.addoption("--seed", type=int, default=0, help="seed for everything left at random_state=None")


def pytest_configure(config):
    # In pyproject.toml, this would import the package before coverage starts to watch.
    config.addinivalue_line("filterwarnings", "error::sklearn_evalx.exceptions.EvalxWarning")
    # Many tests use toy data in which a column is the target. Those about leaks assert the warning or the findings.
    config.addinivalue_line("filterwarnings", "ignore::sklearn_evalx.exceptions.LeakWarning")


def reseed(node):
    np.random.seed(node.config.getoption("seed"))  # noqa: NPY002


# Before a module's own code, a test's fixtures and the test, so that none depends on what ran earlier.
@pytest.hookimpl(tryfirst=True)
def pytest_collectstart(collector):
    reseed(collector)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    reseed(item)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item):
    reseed(item)


def pytest_collection_modifyitems(items):
    for item in items:
        examples = getattr(getattr(item, "dtest", None), "examples", ())
        if any("from lightgbm" in example.source for example in examples) and not find_spec("lightgbm"):
            item.add_marker(pytest.mark.skip(reason="needs lightgbm"))


def pytest_collection_finish():
    gc.freeze()  # the imported libraries stay, so the garbage collector need not walk them again and again
