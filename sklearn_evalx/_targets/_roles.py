"""What the package asks of a target, by role: its event, its predictions, and its place in tables."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, TypeVar

import numpy as np

from .._inputs import Classes
from .._models._structure import possible_forms
from .._samples._samples import Sample
from .._utils._typing import Array, FloatArray, IntArray, Label
from ._needs import Need
from ._response import Predictions, Query, Response, Unavailable

_Self = TypeVar("_Self", bound="Truth")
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


@dataclass(frozen=True, eq=False)
class Truth:
    """The true values, and the event or the classes that they hold."""

    values: Any
    task: ClassVar[str]  # its name in messages
    is_censored: ClassVar[bool] = False

    def take(self: _Self, rows: Any) -> _Self:
        return replace(self, values=self.values[rows])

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

    def seen_by(self: _Self, reading: Reading) -> _Self:
        """The target under a measure's own positive class or horizon."""
        return self

    def known_outcome_weights(self) -> FloatArray | float:
        """Each row's inverse probability of censoring weight, 0 where its outcome is unknown. 1 without censoring."""
        return 1.0


class Predicted(Truth):
    """What models are asked for, and how measures read their answers."""

    responses: ClassVar[tuple[Response, ...]]
    sources: ClassVar[Mapping[str, tuple[str, ...]]]  # for what a measure needs, the responses that serve, best first
    wanting: ClassVar[Mapping[str, str]] = {}  # by need, the methods to name in an error if a model lacks them
    usual_need: ClassVar[Need]  # what a user's own function gets, if it does not say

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


class Described(Truth):
    """The default measures, and the words and columns of tables."""

    no_skill: ClassVar[str]  # the summary table's note on how its no-skill baseline is made
    pictures: ClassVar[tuple[str, ...]] = ()  # the plots that can be drawn for it
    default_pictures: ClassVar[tuple[str, ...]] = ()
    part_measures: ClassVar[tuple[str, ...]] = ()  # the default measures of `per_class`

    def in_words(self: _Self, outcome: str | None, time_unit: str | None) -> _Self:
        """The target, with the names by which a report calls its event and its times."""
        return self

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

    def usual_labels(self, predictions: Predictions) -> str | None:
        """The rule that made the labels, in words, if it is the usual one."""
        return None

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        """The columns of a table of predictions."""
        return {"y_true": self.values[rows], "y_pred": predictions["predicted"]}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        """(What the error means, in words; the error of each row). `predictions` are already cut to `rows`."""
        raise ValueError(f"This needs an error for each row, and {self.task} has none.")

    def losses(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        """The same as `errors`, in a form whose mean is easy to read."""
        return self.errors(rows, predictions)
