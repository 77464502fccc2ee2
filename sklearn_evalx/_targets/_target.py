"""The base class of all kinds of target, so that the rest of the package need not ask which kind it has."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from .._inputs import Classes, Encoded
from .._models._structure import possible_forms
from .._samples._samples import Sample
from .._utils._text import sentence
from .._utils._typing import Array, Data, FloatArray, IntArray, Label
from ._merging import Merged, Merger
from ._needs import Need
from ._outcome import Outcome
from ._response import Predictions, Query, Response, Unavailable

_Self = TypeVar("_Self", bound="Target")
Given = Mapping[str, tuple[str, Data]]  # a user's y_pred, y_score and y_proba, each with its name for errors
BestConstant = Callable[..., Any] | None  # a measure's rule for its best constant prediction, such as the median


@dataclass(frozen=True)
class Reading:
    """How a measure reads predictions. Measures with equal readings share one sample."""

    needs: Need
    name: str = field(default="", compare=False)
    symmetric: bool = False  # with two classes, either may be called positive
    spans_classes: bool = False  # asked for over all classes, so that a positive class does not apply
    pos_label: Label = None
    labels: tuple[Label, ...] | None = None
    horizon: float | None = None
    cause: int | None = None
    times: tuple[float, ...] | None = None
    quantile: float | None = None  # the level that the prediction is meant to be
    nominal: float | None = None  # the coverage that the interval is meant to have
    season: int | None = None  # the measure is scaled by the training rows' change over so many steps
    timed: bool = False  # the measure is defined only at a horizon
    whole_rows: bool = False  # of several labels, a row is right only if all are
    margins: bool = False  # of several classes, decision values come before probabilities
    raw: bool = False  # for a user's own function: labels as they were written
    takes_pos_label: bool = True
    array_options: Any = None  # a digest of those of a user's function, since its sample may carry them


@dataclass(frozen=True)
class Hints:
    """What the caller says about a target."""

    name: str = "y"
    pos_label: Label = None
    labels: Data = None
    known: Sequence[Label] | None = None  # a fitted model's classes
    horizon: float | None = None
    cause: int | None = None
    times: tuple[float, ...] | None = None
    quantiles: Data = None  # the levels of the columns that models predict
    to_fit: bool = False  # models are to learn from it
    one_fold: bool = False  # y is one test fold, so it may lack a cause or end before the horizon without an error

    def refuse(self, task: str, *options: str) -> None:
        """Raise if any of these options is set, since they do not apply to `task`."""
        for option in options:
            if getattr(self, option) is not None:
                kind = "a survival target, from survival_target" if option in ("horizon", "cause") else "classifiers"
                raise ValueError(f"{option} is for {kind}, and the task is {task}. Leave it out.")


@dataclass(frozen=True, eq=False)
class Target:
    """The true outcomes, with a row of `values` for each row of the data, and all that depends on their kind.

    Subclasses in any file of this folder are registered automatically, for reading, saving and loading.
    """

    values: Any

    kind: ClassVar[str]  # its name in the saved file
    task: ClassVar[str]  # its name in messages
    responses: ClassVar[tuple[Response, ...]]
    sources: ClassVar[Mapping[str, tuple[str, ...]]]  # for what a measure needs, the responses that serve, best first
    wanting: ClassVar[Mapping[str, str]] = {}  # by need, the methods to name in an error if a model lacks them
    usual_need: ClassVar[Need]  # what a user's own function gets, if it does not say
    no_skill: ClassVar[str]  # the summary table's note on how its no-skill baseline is made
    pictures: ClassVar[tuple[str, ...]] = ()  # the plots that can be drawn for it
    default_pictures: ClassVar[tuple[str, ...]] = ()
    splitter_task: ClassVar[str] = "auto"  # the `task` that this package's splitters are given
    supervised: ClassVar[bool] = True  # models predict the target itself, so folds' predictions can be pooled
    seen_by_models: ClassVar[bool] = True  # whether `fit` is given y
    is_censored: ClassVar[bool] = False
    rank: ClassVar[int] = 1  # the order in which `claims` is tried; lower for kinds that the form of y shows
    part_measures: ClassVar[tuple[str, ...]] = ()  # the default measures of `per_class`

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        """Whether y is of this kind. `task` is the models' or the user's, if they state one."""
        return task == cls.task

    @classmethod
    def read(cls: type[_Self], y: Data, hints: Hints) -> _Self:
        """Check a user's y, and make a target of it."""
        raise NotImplementedError

    @classmethod
    def classes_of(cls, fitted: Any) -> list[Label]:
        """The classes that a fitted model knows, and that the rows at hand may lack."""
        return []

    @classmethod
    def read_given(cls, y: Data, hints: Hints, given: Mapping[str, Given]) -> tuple["Target", dict[str, Predictions]]:
        """The target and each model's predictions, from predictions that were made elsewhere. `given` is by model."""
        target = cls.read(y, hints)
        return target, {model: target.read_predictions(arguments) for model, arguments in given.items()}

    def read_predictions(self, given: Given) -> Predictions:
        """Check one model's y_pred, y_score and y_proba, and return them by the name of their response."""
        raise NotImplementedError

    def for_fitting(self) -> Any:
        """The target as models are given it."""
        return self.values

    def in_form_for(self, estimator: Any, y: Data) -> Data:
        """Some rows of `for_fitting`, as this estimator's library wants them."""
        return y

    def for_splitting(self) -> Any:
        """The target as y for a splitter from another library."""
        return self.for_fitting()

    def take(self: _Self, rows: Any) -> _Self:
        return replace(self, values=self.values[rows])

    def strata(self, n_parts: int) -> tuple[Array, tuple[Label, ...] | None]:
        """(A code for each row, or a table of flags, that splits should balance; their names, or None).

        `n_parts` is the number of folds, which limits how finely a numeric target is cut.
        """
        raise NotImplementedError

    def outcomes(self) -> list[Outcome]:
        """The target as plain columns of classes or numbers, for the checks."""
        return []

    @property
    def two_classes(self) -> Classes | None:
        """The classes, if one threshold on a classifier's score decides between them."""
        return None

    @property
    def fitted_classes(self) -> Classes | None:
        """The classes that a classifier learns, and that a plain number of folds is stratified by."""
        return None

    def at_horizon(self, rows: IntArray) -> tuple[float, FloatArray, float] | None:
        """The horizon, the rows' times, and the probability of being still uncensored then."""
        return None

    @property
    def horizon_in_time(self) -> float:
        """The time by which the event counts. NaN if there is none."""
        return math.nan

    @property
    def has_horizon(self) -> bool:
        return not math.isnan(self.horizon_in_time)

    def in_words(self: _Self, outcome: str | None, time_unit: str | None) -> _Self:
        """The target, with the names by which a report calls its event and its times."""
        return self

    def without_horizon(self: _Self) -> _Self:
        return self

    @property
    def has_event(self) -> bool:
        """Whether there is one event whose risk can be predicted: a positive class, or an event by a horizon."""
        if self.is_censored:
            return self.has_horizon
        return self.values is not None and self.facts(np.arange(1))["pos_label"] is not None

    @property
    def has_one_risk(self) -> bool:
        """Whether one number is a row's whole predicted probability: for two classes, or an event by a horizon."""
        return self.has_event and (self.is_censored or self.two_classes is not None)

    def risks_in(self, proba: FloatArray) -> FloatArray:
        """The risks of the event, from the response 'proba'."""
        return proba

    def with_risks(self, risks: FloatArray) -> FloatArray:
        """The risks of the event, in the form of the response 'proba'."""
        return risks

    def facts(self, rows: IntArray) -> dict[str, Any]:
        """`n_events` among these rows and `pos_label`, the event's name. Both are None if there is no single event."""
        return {"n_events": None, "pos_label": None}

    def describe(self, rows: IntArray) -> list[str]:
        """Phrases about these rows for a caption, such as their number of events."""
        return []

    def default_measures(self) -> list[str]:
        raise NotImplementedError

    def default_variants(self, name: str) -> list[dict[str, Any]]:
        """The options of each row that a default measure gets in the table."""
        return [{}]

    def implied_options(self, needs: Need) -> dict[str, Any]:
        """The options that a measure takes from the target, unless it is given them."""
        return {}

    @property
    def headline(self) -> str:
        """The one measure to quote."""
        return self.default_measures()[0]

    @property
    def usual_error(self) -> str:
        """The default measure of `complexity_curve`."""
        return "error_rate" if self.fitted_classes else self.default_measures()[0]

    def notes_on(self, predictions: Predictions) -> list[str]:
        """What a reader should know of one model's predictions, such as ties or crossing quantiles."""
        return []

    def notes(self) -> list[str]:
        """Notes for the summary table that hold for this target whatever the model."""
        return []

    def seen_by(self: _Self, reading: Reading) -> _Self:
        """The target under a measure's own positive class or horizon."""
        return self

    def prepared_for(self: _Self, readings: Iterable[Reading]) -> _Self:
        """The target, ready to ask models for what these measures need."""
        return self

    def serving(self, reading: Reading) -> tuple[str, ...]:
        """The names of the responses that a measure can be computed from, best first."""
        return self.sources[reading.needs]

    def pick(self, reading: Reading, predictions: Predictions) -> Array | None:
        """The best of these predictions for a measure, or None if none serves."""
        return next((predictions[name] for name in self.serving(reading) if name in predictions), None)

    def will_lack(self, estimator: Any, needs: str) -> str | None:
        """What the estimator lacks for a measure with these `needs`, in words. None if it may serve once fitted."""
        wanted = [response for response in self.responses if response.name in self.sources.get(needs, ())]
        if not wanted or any(r.offered_by(form, self) for form in possible_forms(estimator) for r in wanted):
            return None
        return self.wanting.get(needs, "predict")

    def predict(self, query: Query, names: Iterable[str] | None = None) -> Predictions:
        """Ask the model for the responses in `names`, or for all, leaving out those that it does not offer.

        If a response raises Unavailable, the reason goes into `query.unavailable`.
        """
        wanted = [r for r in self.responses if (names is None or r.name in names) and r.offered_by(query.model, self)]
        predictions = {}
        for response in wanted:
            try:
                if (answer := response.ask(query, self)) is not None:
                    predictions[response.name] = answer
            except Unavailable as reason:
                query.unavailable[response.name] = str(reason)
        return predictions

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        """The truth of these rows with their predictions, in the form that the measure reads.

        `prediction` and `weight` are already cut to `rows`.
        """
        return Sample(self.values[rows], prediction, weight)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        """What a model without skill learns from these rows, as one row's prediction. `best` is the measure's rule."""
        raise NotImplementedError

    def labelled(self, predictions: Predictions, threshold: float) -> Predictions:
        """The predictions, with labels that are positive where the probability, or else the score, is ≥ `threshold`."""
        raise ValueError(f"at_threshold cuts probabilities, and the task is {self.task}.")

    def usual_labels(self, predictions: Predictions) -> str | None:
        """The rule that made the labels, in words, if it is the usual one."""
        return None

    def parts(self, predictions: Predictions) -> Iterator[tuple[Label, "Target", Predictions]]:
        """For each class, label or output: its name, a target for it alone, and its predictions."""
        raise ValueError(f"per_class needs classes, or several labels or outputs a row, and the task is {self.task}.")

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        """The columns of a table of predictions."""
        return {"y_true": self.values[rows], "y_pred": predictions["predicted"]}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        """(What the error means, in words; the error of each row). `predictions` are already cut to `rows`."""
        raise ValueError(f"This needs an error for each row, and {self.task} has none.")

    def losses(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        """The same as `errors`, in a form whose mean is easy to read."""
        return self.errors(rows, predictions)

    def known_outcome_weights(self) -> FloatArray | float:
        """Each row's inverse probability of censoring weight, 0 where its outcome is unknown. 1 without censoring."""
        return 1.0

    def merged(self: _Self, merger: Merger, groups: Encoded, how: str) -> tuple[_Self, str]:
        """The target with one value for each group, and a note if the groups' rows differed."""
        first = np.unique(groups.codes, return_index=True)[1]
        if (
            mixed := (self.values[first][groups.codes] != self.values).reshape(len(groups.codes), -1).any(axis=1)
        ).any():
            raise ValueError(
                f"per_group needs one true class or outcome per group, and group "
                f"{groups.labels[groups.codes[mixed][0]]!r} has several. Label each row with its group's outcome, or "
                "keep the results by row."
            )
        return self.take(first), ""

    def merged_predictions(self, predictions: Predictions, merger: Merger, how: str, cuts: Any) -> Merged:
        """One prediction for each group in each split. `how` is 'mean', 'max' or 'vote'.

        `cuts` has each split's decision threshold where the model states one, as ('proba' or 'scores', threshold).
        """
        if how == "vote":
            raise ValueError(f"how must be 'mean' or 'max' for {self.task}, and is 'vote'.")
        combine = merger.mean if how == "mean" else merger.max
        return Merged({name: combine(values) for name, values in predictions.items()})

    def state(self) -> dict[str, Any]:
        """What is saved beside `values`, as JSON."""
        return {}

    @classmethod
    def from_state(cls: type[_Self], values: Any, state: dict[str, Any]) -> _Self:
        return cls(values, **{key: tuple(v) if isinstance(v, list) else v for key, v in state.items()})

    def check_stored(self, predictions: Predictions) -> None:
        """Raise ValueError if these arrays, from a file, cannot belong to this target."""


def only_y_pred(given: Given, task: str) -> tuple[str, Data]:
    """The (name, values) of y_pred. Raises if any other kind of prediction is given."""
    if others := [argument for argument in given if argument != "y_pred"]:
        raise ValueError(f"task={task!r} takes y_pred only. Leave out {sentence(others)}.")
    return given["y_pred"]


def weighted_quantile(values: FloatArray, weight: FloatArray | None, share: float = 0.5) -> float:
    """The smallest value at which the cumulative weight reaches `share` of the total."""
    order = np.argsort(values)
    mass = np.arange(1.0, len(values) + 1) if weight is None else weight[order].cumsum()
    return float(values[order[mass.searchsorted(mass[-1] * share)]])
