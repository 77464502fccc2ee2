"""What a script tested: which model, on which rows, and with what result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.feature_selection import SelectFromModel

from .._engine._inspection import plain_setting
from .._models._structure import final_step, is_estimator, parts
from .._utils._typing import Array, Split
from ._metrics import Metric, usual_metric
from ._traces import Fit, Picked, Site, Source, Step, Trace

N_PICKED = "picked columns"
Results = Sequence[tuple[Array, Mapping[str, Array]]]  # the labels and the outputs of each trial


def template_of(estimator: Any) -> Any:
    """An unfitted copy that writes no cache. None if the estimator cannot be cloned."""
    try:
        template = clone(estimator)
    except Exception:
        return None
    for part, _ in parts(template):
        if vars(part).get("memory") is not None:
            part.memory = None
        if isinstance(part, SelectFromModel):
            part.prefit = False
    return template


def settings_of(estimator: Any) -> dict[str, Any]:
    """The parameters of an estimator and its parts, as plain values."""
    params = estimator.get_params() if is_estimator(estimator) else {}
    return {
        name: type(value).__name__ if is_estimator(value) else plain_setting(value)
        for name, value in params.items()
        if not (isinstance(value, list) and value and isinstance(value[0], tuple))  # named parts are listed singly too
    }


def classes_of(estimator: Any, y: Array) -> Array | None:
    is_for_classes = hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)
    return np.unique(y) if is_for_classes or hasattr(estimator, "classes_") else None


@dataclass(eq=False)
class Trial:
    """One fit's predictions for some rows."""

    fit: Fit
    test: Trace
    y: Array | None = None
    outputs: dict[str, Array] = field(default_factory=dict)
    value: float | None = None  # as the script computed it
    position: int = 0  # among all that the script did
    groups: Array | None = None

    @cached_property
    def is_held_out(self) -> bool:
        return not self.test.was_seen_by(self.fit.rows)


@dataclass(eq=False)
class Score:
    """The trials of one model at one place in the script, such as the folds of a cross-validation."""

    site: Site
    template: Any
    kind: type  # of the last step
    settings: dict[str, Any]
    classes: Array | None
    trials: list[Trial] = field(default_factory=list)
    metric: Metric | None = None
    is_pooled: bool = False  # the measure was taken once, on the predictions of all the trials
    is_scored: bool = False  # a measure was seen, and not only a prediction
    may_have_labels: bool = True
    is_whole: bool = True  # every trial was kept
    came_from: Fit | None = None  # the search whose own best estimator was cross-validated
    frozen: tuple[Step, ...] = ()  # the steps inside the model that were fitted beforehand
    elsewhere: tuple[Source, Sequence[Split]] | None = None  # the model's input, if it predicted in other processes

    @classmethod
    def of(cls, estimator: Any, fit: Fit, site: Site, **facts: Any) -> "Score":
        assert fit.y is not None
        settings = settings_of(estimator)
        for place, step in enumerate(fit.rows.steps):
            settings |= {f"step {place} {name}": value for name, value in settings_of(step.template).items()}
        settings[N_PICKED] = str([len(step.columns) for step in fit.rows.steps if isinstance(step, Picked)])
        kind = type(final_step(estimator))
        return cls(site, template_of(estimator), kind, settings, classes_of(estimator, fit.y), **facts)

    @property
    def name(self) -> str:
        return self.kind.__name__

    @property
    def first(self) -> Trial:
        return self.trials[0]

    @property
    def is_held_out(self) -> bool:
        return any(trial.is_held_out for trial in self.trials)

    @property
    def measure(self) -> Metric | None:
        assert self.first.fit.y is not None
        return self.metric or usual_metric(self.first.fit.y, self.classes, self.first.outputs)

    def value_of(self, results: Results) -> float:
        """The measure, from the labels and the outputs of each trial."""
        assert self.measure is not None
        if self.is_pooled or not self.is_scored:
            outputs = {method: np.concatenate([each[method] for _, each in results]) for method in results[0][1]}
            results = [(np.concatenate([y for y, _ in results]), outputs)]
        return float(np.mean([self.measure(y, outputs) for y, outputs in results]))

    @property
    def reported(self) -> float:
        """The score as the script has it. NaN if that is not known."""
        if None not in (values := [trial.value for trial in self.trials]):
            return float(np.mean(np.array(values)))
        try:
            return self.value_of([(np.asarray(trial.y), trial.outputs) for trial in self.trials])
        except Exception:  # the labels or the predictions were not seen
            return np.nan
