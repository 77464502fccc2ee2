"""Everything that an evaluation keeps. Tables, tests, curves and files are pure functions of it."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import joblib
import numpy as np
import scipy
import sklearn

from .._inputs import Encoded, Times, suggestion
from .._inputs._times import calendar_steps
from .._measures._measure import Measure
from .._measures._stored import StoredMeasure
from .._measures._usual_names import usual_name
from .._record._findings import Finding
from .._targets import Target
from .._targets._response import Predictions
from .._utils._text import listing
from .._utils._typing import Array, FloatArray, IntArray
from .._version import __version__
from ._declared import Declared
from ._design import Design, run_forward
from ._findings import overruled
from ._splits import Splits


@dataclass(frozen=True, eq=False)
class FixedScores:
    """A measure that cannot be recomputed from the predictions: a user's own, or one that needs X."""

    scores: FloatArray
    estimate: float
    variance: float
    df: float
    range: tuple[float, float] = (-np.inf, np.inf)
    deviations: dict[str, Any] | None = None  # to pair with another model's
    direction: int = 0  # 1 if higher is better, -1 if lower is, and 0 if that is not known
    note: str = ""
    definition: str = ""  # `kind:digest` of its code; empty in files of the formats 1 and 2
    label: str = ""  # to print, if that is more than its name
    interval: str = "t"  # the name of its interval
    bounds: FloatArray | None = None  # rows of (level, low, high), unless the interval is a t interval
    no_skill: float = np.nan
    methods: tuple[dict[str, Any], ...] = ()  # how the estimate and the variance were made


@dataclass(frozen=True, eq=False)
class Model:
    """One model's held-out predictions, aligned with `Record.rows`, and what was recorded about its fits."""

    predictions: Predictions
    description: str = ""
    silhouettes: FloatArray | None = None  # of the first split's rows
    failures: dict[int, str] = field(default_factory=dict)  # by split, the error of a fit that failed
    absent: tuple[int, ...] = ()  # the splits of the runs that only other models have
    fixed: dict[str, FixedScores] = field(default_factory=dict)
    chosen: list[dict[str, Any]] = field(default_factory=list)  # by split, the tuned parameters
    selected: list[list[str] | None] = field(default_factory=list)  # by split, the names of the selected features
    n_candidates: int = 0  # the features that there were to select from
    n_columns: int = 0  # of X; 0 if that is not known
    cuts: list[tuple[str, float] | None] = field(default_factory=list)  # by split: ('proba', 0.3), of the second class
    resamples: bool = False  # it holds a sampler, such as SMOTE
    is_shuffled: bool = False  # its target or some of its columns were permuted; never saved
    threshold: float | None = None  # after `at_threshold`: on the probabilities or, without them, on the scores
    update: dict[str, Any] | None = None  # after `recalibrate`: how, and the intercept and slope on all the rows
    timings: FloatArray | None = None  # by split: the seconds to fit, and to predict
    training: dict[str, FloatArray] = field(default_factory=dict)  # by measure, its value on each training set
    unavailable: dict[str, str] = field(default_factory=dict)  # by response, why some fit could not give it
    fitted: list[Any] | None = None  # never saved
    final_choices: dict[str, Any] | None = None  # with `refit=True`: what the fit on all rows 'chosen' and 'selected'
    final: Any = None  # that fit; never saved
    signatures: tuple[
        tuple[Any, Any], ...
    ] = ()  # its fitted StabilitySelectors, with their columns' names; never saved

    @property
    def risk_threshold(self) -> float | None:
        """The threshold of `at_threshold`, if it is a probability."""
        return self.threshold if "proba" in self.predictions else None


def stored_measure(name: str, models: Mapping[str, Model]) -> StoredMeasure:
    """The measure whose results some of these models hold under `name`."""
    fixed = next((model.fixed[name] for model in models.values() if name in model.fixed), None)
    return StoredMeasure.of(name, *(() if fixed is None else (fixed.range, fixed.direction, fixed.label)))


_LONGEST_LEAD = 1000  # beyond it, the step is an accident, as with an origin a second before midnight


@dataclass(frozen=True, eq=False)
class History:
    """Targets from before a file's forecasts."""

    series: IntArray  # in the record's codes
    time: Array
    values: FloatArray


def current_versions() -> dict[str, str]:
    libraries = {"scikit-learn": sklearn, "numpy": np, "scipy": scipy, "joblib": joblib}
    versions = {name: library.__version__ for name, library in libraries.items()}
    return {"sklearn_evalx": __version__, **versions, "Python": platform.python_version()}


@dataclass(frozen=True, eq=False)
class Record(Declared):
    target: Target
    splits: Splits
    design: Design
    models: dict[str, Model]
    shown: dict[str, Measure]  # the default measures by name
    seed: int = 0
    findings: tuple[Finding, ...] = ()  # those that needed X or the estimators
    checked: tuple[str, ...] | None = ()  # the codes of the leaks that were looked for; None if a file does not say
    allowed: tuple[str, ...] = ()  # the codes in `allow=`
    notes: tuple[str, ...] = ()
    splitter: str = ""
    unit: str = "row"
    season: int | None = None  # of a forecast's baseline and scale
    history: History | None = None  # of predictions that were made elsewhere
    merged: Encoded | None = None  # after `per_group`: the group of each of the data's rows
    index: tuple[str, str] | None = None  # `index_digests` of the data, to check a later `by=` against
    row_names: Array | None = None  # the data frame's index, unless that only counts the rows
    frame_rows: IntArray | None = None  # after `from_frame` with IDs: the row that each line of the frame is about
    unknown: tuple[Any, ...] = ()  # saved measures that this release lacks, kept for the next save
    versions: dict[str, str] = field(default_factory=current_versions)
    for_readers: bool = False  # in a report, where measures go by their usual names; never saved

    @property
    def n_rows(self) -> int:
        return self.splits.n_rows

    @property
    def rows(self) -> IntArray:
        return self.splits.rows

    @cached_property
    def leads(self) -> IntArray:
        """How many steps each row's time lies after its origin."""
        if self.origin is None or self.time is None:
            raise ValueError("A lead is the distance from the origin to the time. Pass origin= when you evaluate.")
        earlier = [self.history.time] if self.history else []
        grid = np.unique(np.concatenate([self.time.values, self.origin.values, *earlier]))
        ends, starts = grid.searchsorted(self.time.by_row), grid.searchsorted(self.origin.by_row)
        # Steps of the calendar are right where times were skipped, and ranks where it is uneven, as with holidays.
        steps = calendar_steps(grid)
        by_calendar, by_rank = steps[ends] - steps[starts], ends - starts
        is_even = 1 in np.diff(steps) and len(np.unique(by_calendar)) <= len(np.unique(by_rank))
        return by_calendar if is_even and by_calendar.max() <= _LONGEST_LEAD else by_rank

    @cached_property
    def tested(self) -> IntArray:
        """The distinct rows that some split tests, sorted."""
        return np.flatnonzero(np.bincount(self.rows))

    @cached_property
    def is_in_time_by_position(self) -> bool:
        """Whether time was not declared, and the splits show that it follows the order of the rows."""
        return self.time is None and self.design.in_time and (self.splits.trains is None or run_forward(self.splits))

    @cached_property
    def timeline(self) -> Times | None:
        """The declared time or, under splits in time, what stands for it: each row's position, or else its split."""
        if self.time is not None or not self.design.in_time:
            return self.origin or self.time
        if self.is_in_time_by_position:
            return Times(np.arange(self.n_rows), np.arange(self.n_rows))
        tested_in = np.zeros(self.n_rows, dtype=np.intp)
        tested_in[self.rows] = self.splits.split_of + 1
        return Times.of(tested_in)

    @property
    def knows_training_rows(self) -> bool:
        """False for a fixed model, and for a backtest made elsewhere, whose training rows were not given."""
        return self.design.refits and not (self.splits.trains is None and self.time is not None)

    def allowing(self, codes: Sequence[str]) -> "Record":
        """The record in which the findings with these codes are overruled too."""
        allowed = tuple(dict.fromkeys([*self.allowed, *codes]))
        return replace(self, findings=tuple(overruled(self.findings, allowed)), allowed=allowed)

    def training_rows(self, split: int) -> IntArray:
        if self.splits.trains is None and self.is_in_time_by_position:  # a file that kept none
            return np.arange(self.splits.tests[split].min())
        return self.splits[split][0]

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """Intermediate results that all the models share."""
        return {}

    def label(self, name: str, measure: Measure) -> str:
        """A measure's name as it is printed."""
        return usual_name(measure, name) if self.for_readers and not measure.is_stored else measure.label(name)

    @property
    def computable(self) -> dict[str, Measure]:
        """Those of the default measures that can be computed from the predictions, and so for some rows too."""
        return {name: measure for name, measure in self.shown.items() if not measure.is_stored}

    def subject(self, label: str) -> str:
        """The name for a measure in a report's methods, where net benefit at all its thresholds is one subject."""
        return "net benefit" if self.for_readers and label.startswith("net benefit (") else label

    def model_name(self, model: Any, argument: str = "model") -> str:
        """Check the name of a model that the user gave as `argument`. None stands for the only model."""
        if model is None and len(self.models) == 1:
            return next(iter(self.models))
        if model is None:
            raise ValueError(f"There are several models, {listing(self.models)}. Pass model= to choose one.")
        if (model := str(model)) not in self.models:
            raise ValueError(
                f"{argument}={model!r} is not among {listing(self.models)}.{suggestion(model, self.models)}"
            )
        return model
