"""`memory=` resumes while the user's code is the same, and never once it has changed."""

import importlib
import os
import subprocess
import sys
import types

import joblib
import numpy as np
import pytest
from joblib.externals.loky import get_reusable_executor
from scipy.stats import randint
from sklearn.model_selection import RandomizedSearchCV

import sklearn_evalx as ex
from sklearn_evalx._models import _code
from sklearn_evalx._models._fingerprint import Fingerprinter
from tests.helpers import ROOT, Scripted, fits_in, numbered, two_classes

X, Y = two_classes(30)
NOTEBOOK = """
import dataclasses, enum, functools
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin, TransformerMixin
from sklearn.metrics import make_scorer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

OFFSET, TABLE, NAMES = 101, np.array([102.0]), {"a", "b", "c"}

class Kind(enum.Enum):
    FIRST = 103

@dataclasses.dataclass
class Settings:
    size: int = 104

@functools.lru_cache
def remembered():
    return 105

def helper(depth, extra=106, *, more=107):
    return helper(depth - 1) if depth else extra + more + OFFSET + sum(TABLE[i] for i in [0]) + len(NAMES)

def adding(amount):
    return lambda X: X + amount

class Shift(TransformerMixin, BaseEstimator):
    def fit(self, X, y):
        return self
    def transform(self, X):
        return X + 108

class Base(RegressorMixin, BaseEstimator):
    LEVEL = 109
    @property
    def bias(self):
        return 110
    @functools.cached_property
    def scale(self):
        return 111
    @staticmethod
    def tilt():
        return 112
    def fit(self, X, y):
        self.fitted_ = True
        return self

class Model(Base):
    def fit(self, X, y):
        return super().fit(X, y)
    def predict(self, X):
        own = self.LEVEL + self.bias + self.scale + self.tilt() + 113
        return X[:, 0] + own + helper(2) + remembered() + Kind.FIRST.value + Settings().size

def cost(y_true, y_pred):
    return 114 * np.mean(y_pred)

def times(X, factor):
    return X * (factor + 115)

STEPS = {times: 116}
model = make_pipeline(
    FunctionTransformer(adding(117)),
    FunctionTransformer(lambda X: [step(X, factor) for step, factor in STEPS.items()][0]),
    FunctionTransformer(functools.partial(times, factor=118)),
    Shift(),
    Model(),
)
scorer = make_scorer(cost)
"""


def cells_of(source):
    notebook = sys.modules["notebook_cells"] = types.ModuleType("notebook_cells")
    exec(source, vars(notebook))
    return notebook


def run_cells(source, memory):
    notebook = cells_of(source)
    result = ex.evaluate(notebook.model, X, X[:, 1], cv=2, scoring={"cost": notebook.scorer}, memory=memory)
    return result.scores("cost").tolist()


def kept(folder):
    return len(list(folder.rglob("output.pkl")))


def test_every_edit_misses_and_a_rerun_hits(tmp_path):
    before = run_cells(NOTEBOOK, tmp_path)
    assert run_cells("\n# moved down\n" + NOTEBOOK, tmp_path) == before and kept(tmp_path) == 2
    for old, new in [*((str(number), "7") for number in range(101, 119)), ("np.mean", "np.max"), (', "c"', "")]:
        edited = NOTEBOOK.replace(old, new)
        assert run_cells(edited, tmp_path) == run_cells(edited, None) != before, old


def key_of_notebook():
    notebook = cells_of(NOTEBOOK)
    return Fingerprinter({}).hash((notebook.model, notebook.scorer))


def test_the_key_is_the_same_in_another_process():
    command = [sys.executable, "-c", "from tests.engine.test_cache import *; print(key_of_notebook())"]
    printed = subprocess.check_output(command, cwd=ROOT, env={**os.environ, "PYTHONHASHSEED": "1"}, text=True)
    assert printed.strip() == key_of_notebook()


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")

    def write(source):
        (tmp_path / "my_helpers.py").write_text(source)
        importlib.invalidate_caches()
        return importlib.reload(importlib.import_module("my_helpers"))

    yield write
    del sys.modules["my_helpers"]


def test_a_module_of_helpers_is_followed_however_it_is_reached(write_module):
    module = write_module("LIMIT = 1\ndef limit(): return LIMIT")

    def imports_it():
        from my_helpers import limit

        return limit()

    users = [imports_it, module.limit, lambda: module.limit()]
    users += [eval(f"lambda: {call}", {"m": module}) for call in ("m.limit()", "getattr(m, 'LIMIT', 0)")]
    keys = [Fingerprinter({}).hash(user) for user in users]
    assert keys == [Fingerprinter({}).hash(user) for user in users]
    module.LIMIT = 2
    assert not set(keys) & {Fingerprinter({}).hash(user) for user in users}


def test_an_installed_package_is_known_by_its_source(write_module, monkeypatch):
    monkeypatch.setattr(_code, "is_library_file", lambda file: True)
    keys = set()
    for number in (1, 2, 2):
        _code.release_of.cache_clear()
        keys.add(Fingerprinter({}).hash(write_module(f"def limit(): return {number}").limit))
    assert len(keys) == 2


def test_workers_do_not_keep_the_old_code(write_module, tmp_path):
    get_reusable_executor(reuse=True).shutdown()  # older workers would not find the module
    old = write_module("def score(estimator, X, y): return 1").score
    assert joblib.Parallel(2, batch_size=1)(joblib.delayed(old)(None, None, None) for _ in range(20)) == [1] * 20
    new = write_module("def score(estimator, X, y): return 2").score
    options = {
        "cv": [(range(20), range(20, 30))],
        "timeout": 99,
        "memory": tmp_path / "cache",
    }  # a timeout sends the fits to a worker
    assert ex.evaluate(Scripted(), numbered(X), Y, scoring=new, **options).scores("score").tolist() == [2]


def test_a_random_search_resumes_in_the_home_folder(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))

    def fits_after(high):
        np.random.random()  # noqa: NPY002
        search = RandomizedSearchCV(Scripted(folder=str(tmp_path)), {"row": randint(0, high)}, n_iter=1, cv=2)
        ex.evaluate(search, numbered(X), Y, cv=2, memory="~/cache")
        return fits_in(tmp_path)

    assert [fits_after(5), fits_after(5), fits_after(6)] == [6, 6, 12]
    assert (tmp_path / "home" / "cache").is_dir() and not (tmp_path / "~").exists()
