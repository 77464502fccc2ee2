"""Everything that an evaluation keeps. Tables, tests, curves and files are pure functions of it."""

import platform
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import scipy
import sklearn

from .._inputs import Classes, Encoded, suggestion
from .._measures._quantity import Quantity
from .._text import listing
from .._typing import Array, FloatArray, IntArray
from .._version import __version__
from ._design import Design


@dataclass(frozen=True)
class Finding:
    """A reason to doubt an evaluation.

    Attributes
    ----------
    code : str
        A stable name for the kind of finding, such as ``'duplicate_rows'``.
    message : str
        What was seen, with the evidence in numbers.
    remedy : str
        What to do about it.
    rows : ndarray or None
        The positions of the rows that are the evidence.
    columns : list or None
        The columns that are the evidence: their names, or their positions if X has no names.
    groups : ndarray or None
        A group for each row, as inferred from the data. Pass it as ``groups=`` to keep such rows together.
    """

    code: str
    message: str
    remedy: str
    rows: IntArray | None = field(default=None, compare=False, repr=False)
    columns: list[Any] | None = field(default=None, compare=False, repr=False)
    groups: IntArray | None = field(default=None, compare=False, repr=False)

    def __str__(self) -> str:
        return f"[{self.code}] {self.message} {self.remedy}"


@dataclass(frozen=True, eq=False)
class FixedScores:
    """A measure that cannot be recomputed from the predictions: a user's own, or one that needs X."""

    scores: FloatArray
    estimate: float
    variance: float
    df: float
    range: tuple[float, float] = (-np.inf, np.inf)
    pooled: bool = False
    draws: FloatArray | None = None  # a bootstrap that gave the variance; all models' are of the same rows
    note: str = ""


@dataclass(frozen=True, eq=False)
class Model:
    """One model's held-out predictions. Arrays follow `Record.rows`; scores have a column for each class."""

    description: str = ""
    predicted: Array | None = None  # class codes, values or clusters
    scores: FloatArray | None = None  # None if the probabilities serve
    proba: FloatArray | None = None
    silhouettes: FloatArray | None = None  # of the first split's rows
    failures: dict[int, str] = field(default_factory=dict)
    fixed: dict[str, FixedScores] = field(default_factory=dict)
    chosen: list[dict[str, Any]] = field(default_factory=list)  # by split
    selected: list[list[str] | None] = field(default_factory=list)  # by split
    n_candidates: int = 0
    cuts: list[tuple[str, float] | None] = field(default_factory=list)  # by split: ('proba', 0.3), of the second class

    def response(self, needs: str) -> Array | None:
        if needs == "scores" and self.scores is not None:
            return self.scores
        return self.proba if needs in ("scores", "probabilities") else self.predicted


def current_versions() -> dict[str, str]:
    libraries = {"scikit-learn": sklearn, "numpy": np, "scipy": scipy, "joblib": joblib}
    versions = {name: library.__version__ for name, library in libraries.items()}
    return {"sklearn_evalx": __version__, **versions, "Python": platform.python_version()}


@dataclass(frozen=True, eq=False)
class Record:
    task: str
    n_rows: int
    truth: Array | None  # class codes or values
    classes: Classes | None
    groups: Encoded | None
    weight: FloatArray | None
    design: Design
    rows: IntArray  # the test rows of every split, one split after another
    bounds: IntArray  # where each split starts in `rows`, and the end
    models: dict[str, Model]
    shown: dict[str, Quantity | None]  # the default measures by name; None for one in `Model.fixed`
    seed: int = 0
    findings: tuple[Finding, ...] = ()  # those that needed X or the estimators
    notes: tuple[str, ...] = ()
    splitter: str = ""
    unit: str = "row"
    merged: Encoded | None = None  # after `per_group`: the group of each of the data's rows
    index: tuple[str, str] | None = None  # `index_digests` of the data, to check a later `by=` against
    versions: dict[str, str] = field(default_factory=current_versions)

    @cached_property
    def splits(self) -> IntArray:
        """The split of each entry of `rows`."""
        return np.arange(self.design.n_splits).repeat(np.diff(self.bounds))

    def model_name(self, model: str | None) -> str:
        if model is None and len(self.models) == 1:
            return next(iter(self.models))
        if model is None:
            raise ValueError(f"There are several models, {listing(self.models)}. Pass model= to choose one.")
        if (model := str(model)) not in self.models:
            raise ValueError(f"model={model!r} is not among {listing(self.models)}.{suggestion(model, self.models)}")
        return model
