"""Kinds of target and of response."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils import get_tags

from .._inputs import (
    check_aligned,
    check_choice,
    encode,
    infer_task,
    read_weights,
    refuse_numbers_as_text,
)
from .._models._structure import task_of
from .._samples._samples import Sample
from .._utils._discovery import subclasses_in
from .._utils._text import sentence
from .._utils._typing import Data
from ._classification import Classification
from ._clusters import Clusters
from ._needs import Need
from ._outliers import Outliers
from ._quantiles import Quantiles
from ._reading import ARGUMENT_NAMES, read_sample
from ._roles import Reading
from ._survival import Survival, require_horizon
from ._survival_input import is_survival, read_risk_curves
from ._tables import MultiLabel, MultiOutput, as_label_table, is_table
from ._target import Hints, Target
from ._values import Values

TARGETS: dict[str, type[Target]] = {t.kind: t for t in sorted(subclasses_in(__name__, Target), key=lambda t: t.rank)}
__all__ = ["Classification", "Hints", "Reading", "Target"]

_MOST_CODED_CLASSES = 5  # as in `infer_task`
USER_TASKS = ("auto", Classification.task, Values.task)


def stated_task(estimator: Any) -> str | None:
    """The task that the estimator declares, such as 'classification' or 'outlier detection'; None if it has none."""
    detects = hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).estimator_type == "outlier_detector"
    return Outliers.task if detects else task_of(estimator)


def kind_of(y: Data, task: str | None, name: str = "y") -> type[Target]:
    """The Target subclass for y. If `task` is None, it is inferred from y. `name` is y's name in errors."""
    if y is None:
        if task not in (None, Clusters.task):
            raise ValueError(f"{name} is None, and {task} needs a target. Pass {name}.")
        return Clusters
    claiming = next((kind for kind in TARGETS.values() if kind.claims(y, task)), None)
    return claiming or kind_of(y, infer_task(y, "auto", name))


def kind_for_models(models: Mapping[str, Any], y: Data, hints: Hints) -> type[Target]:
    """The Target subclass for y under these models. They must share one task, unless y is a survival target."""
    tasks = {name: stated_task(model) for name, model in models.items()}
    stated = {task for task in tasks.values() if task is not None}
    if len(stated) > 1 and not is_survival(y):
        listed = sentence([f"{name!r} is for {task}" for name, task in tasks.items() if task])
        raise ValueError(f"models must share one task, but {listed}. Evaluate them apart.")
    if hints.quantiles is None:
        return kind_of(y, stated.pop() if stated else None)
    if (kind := kind_of(y, stated.pop() if stated else Values.task)) is not Values:
        raise ValueError(f"quantiles is for a regression with one output, and the task is {kind.task}. Leave it out.")
    return Quantiles


def kind_for_scorer(fitted: Any, y: Data, needs: Need) -> type[Target] | None:
    """The Target subclass by which a scorer asks a fitted model for predictions.

    None if the output of `predict` is all that is needed, and can be read like the `y_pred` of a measure's function.
    """
    task = stated_task(fitted)
    if is_survival(y) or task == Outliers.task:
        return kind_of(y, task)
    if not needs.is_by_class:
        return Classification if needs == "values" and task == Classification.task and not is_table(y) else None
    if not hasattr(fitted, "classes_"):
        raise TypeError(
            f"A measure of {needs} needs a fitted classifier with classes_; {type(fitted).__name__} has none."
        )
    return kind_of(y, Classification.task)


def kind_for_user(
    y: Data,
    task: str,
    name: str = "y",
    *,
    about_classes: bool = False,
    predicted: Sequence[tuple[str, Data]] = (),
    is_forecast: bool = False,
) -> type[Target]:
    """The Target subclass for a user's `task=`. With `about_classes`, 'auto' means classification.

    `predicted` holds (argument's name, predicted labels). Where y alone suggests classes, they must not contradict it.
    In a forecast, whole numbers are counts if they have many values or are predicted by fractions.
    """
    check_choice(task, "task", USER_TASKS)
    if task != "auto" or about_classes:
        return kind_of(y, Classification.task if task == "auto" else task, name)
    kind = kind_of(y, None, name)
    if kind is Survival and any(is_table(labels) for _, labels in predicted):
        return kind_of(y, Values.task, name)  # two outputs, which happen to be called 'time' and 'status'
    for argument, labels in predicted if kind is Classification else ():
        refuse_numbers_as_text(encoded := encode(labels, argument), argument)
        true = encode(y, name).labels
        has_fractions = any(isinstance(label, float) for label in encoded.labels)
        is_count = has_fractions if len(true) <= _MOST_CODED_CLASSES else True
        if is_forecast and is_count and len(true) > 2 and not isinstance(true[0], str):
            return kind_of(y, Values.task, name)
    return kind


def _is_one_hot(truth: Data, proba: Data) -> bool:
    """Whether `proba` is a table and every row of both sums to 1, so that the columns are exclusive classes."""
    rows = (
        np.asarray(table.sum(axis=1) if hasattr(table, "nnz") else np.sum(table, axis=1)) for table in (truth, proba)
    )
    return is_table(proba) and all(np.allclose(sums, 1) for sums in rows)


def read_arguments(
    reading: Reading, truth: Data, prediction: Data, weight: Data, *, name: str | None = None, known: Any = None
) -> Sample:
    """Check the arguments of a measure's function, for any kind of target, and return them as a Sample.

    `name` is the prediction's name in errors. `known` are a fitted model's classes, which these rows may lack.
    """
    needs = reading.needs
    if (reading.timed or needs.is_about_follow_up) and not is_survival(truth):
        raise TypeError(f"{reading.name} needs a survival target as y. Make one with survival_target(time, event).")
    kind: Any = None
    if Survival.claims(truth, Values.task if needs == "values" else None):
        kind = Survival
    elif is_table(truth) and needs != "partition":
        kind = MultiOutput if needs == "values" else MultiLabel
    if kind is None:
        if reading.horizon is not None or reading.cause is not None:
            Hints(horizon=reading.horizon, cause=reading.cause).refuse("not survival", "horizon", "cause")
        return read_sample(reading, truth, prediction, weight, name=name, known=known)
    name = name or ("risk" if kind is Survival else ARGUMENT_NAMES[needs][1])
    prediction = as_label_table(prediction, name)
    check_aligned({"y_true": truth, name: prediction, "sample_weight": weight})
    hints = Hints("y_true", reading.pos_label, reading.labels, None, reading.horizon, reading.cause, reading.times)
    target = kind.read(truth, hints)
    if needs not in target.sources:
        raise ValueError(f"{reading.name} is no measure for {target.task}. list_measures() shows what each one needs.")
    if needs == "probabilities" and kind is MultiLabel and _is_one_hot(target.values, prediction):
        classes = replace(reading, labels=tuple(range(len(target.names))))
        return read_sample(classes, target.values.argmax(axis=1), target.read_like(prediction, name), weight, name=name)
    if needs == "probabilities" and kind is Survival:
        require_horizon(reading.horizon, reading.name)
    if needs == "curves":
        for time in reading.times or ():
            target.check_horizon(time, "times")
        predicted = read_risk_curves(prediction, name)
    else:
        argument = needs.argument
        predicted = target.pick(reading, target.read_predictions({argument: (name, prediction)}))
    return target.sample(reading, slice(None), predicted, read_weights(weight))


def is_continuous(y: Data) -> bool:
    """Whether y, judged by its values alone, is a regression target of one or several outputs."""
    return not is_survival(y) and kind_of(y, None, "y_true").splitter_task == Values.task
