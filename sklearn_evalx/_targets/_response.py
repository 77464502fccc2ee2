"""A kind of prediction, and how to ask a fitted model for it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from .._models._outputs import clustering_of
from .._utils._typing import Array, Data, Label


@dataclass(frozen=True, eq=False)
class Outcome:
    values: Array  # codes into `labels`, or numbers
    labels: tuple[Label, ...] = ()  # empty for numbers
    name: str = "the target"
    first_needed: int = 0  # the classes before this one may be absent, as censoring may


Predictions = dict[str, Array]  # by the name of their response


class Unavailable(ValueError):
    """This fit cannot give one kind of prediction. The message says what a measure of that kind would need."""


@dataclass(eq=False)
class Query:
    """A fitted model, and the rows that it is asked about."""

    model: Any
    rows: Callable[[], Data]  # a fresh copy for each call, because a step with copy=False changes what it is given
    shared_predict: Callable[[], Any] | None = None  # scikit-learn's scorers share one call of `predict`
    unavailable: dict[str, str] = field(default_factory=dict)  # by response, why the model could not give it

    def predict(self) -> Any:
        return self.model.predict(self.rows()) if self.shared_predict is None else self.shared_predict()

    @cached_property
    def clustering(self) -> tuple[Data, Array]:
        """The rows as the clusterer sees them, and the cluster of each."""
        return clustering_of(self.model, self.rows())


class Response:
    """One kind of prediction, such as labels or probabilities, and how to get it from a fitted model."""

    name: ClassVar[str]  # its key in a model's predictions, and in the saved file
    method: ClassVar[str] = "predict"

    def offered_by(self, estimator: Any, target: Any) -> bool:
        return hasattr(estimator, self.method)

    def ask(self, query: Query, target: Any) -> Array | None:
        """The model's predictions for the query's rows, in the target's coding. None if there are none to give."""
        raise NotImplementedError
