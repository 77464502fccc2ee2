"""The base class of all kinds of target, so that the rest of the package need not ask which kind it has."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import numpy as np

from .._inputs import Encoded
from .._utils._text import sentence
from .._utils._typing import Array, Data, FloatArray, Label
from ._merging import Merged, Merger
from ._response import Outcome, Predictions
from ._roles import Described, Predicted

_Self = TypeVar("_Self", bound="Target")
Given = Mapping[str, tuple[str, Data]]  # a user's y_pred, y_score and y_proba, each with its name for errors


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
class Target(Predicted, Described):
    """The true outcomes, with a row of `values` for each row of the data, and how they are read, split and saved.

    Subclasses in any file of this folder are registered automatically, for reading, saving and loading.
    """

    kind: ClassVar[str]  # its name in the saved file
    splitter_task: ClassVar[str] = "auto"  # the `task` that this package's splitters are given
    supervised: ClassVar[bool] = True  # models predict the target itself, so folds' predictions can be pooled
    seen_by_models: ClassVar[bool] = True  # whether `fit` is given y
    rank: ClassVar[int] = 1  # the order in which `claims` is tried; lower for kinds that the form of y shows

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

    def strata(self, n_parts: int) -> tuple[Array, tuple[Label, ...] | None]:
        """(A code for each row, or a table of flags, that splits should balance; their names, or None).

        `n_parts` is the number of folds, which limits how finely a numeric target is cut.
        """
        raise NotImplementedError

    def outcomes(self) -> list[Outcome]:
        """The target as plain columns of classes or numbers, for the checks."""
        return []

    def parts(self, predictions: Predictions) -> Iterator[tuple[Label, "Target", Predictions]]:
        """For each class, label or output: its name, a target for it alone, and its predictions."""
        raise ValueError(f"per_class needs classes, or several labels or outputs a row, and the task is {self.task}.")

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
