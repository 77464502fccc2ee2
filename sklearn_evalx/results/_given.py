"""A record of predictions that were made elsewhere."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from .._analysis._measures import default_measures
from .._inputs import (
    Classes,
    check_aligned,
    index_digests,
    infer_task,
    model_names,
    read_classes,
    read_groups,
    read_numbers,
    read_weights,
)
from .._record._design import TEST_SET
from .._record._record import Model, Record
from .._targets._reading import read_scores
from .._text import listing
from .._typing import Data, FloatArray, Label


def _by_model(arguments: dict[str, Data]) -> dict[str, dict[str, tuple[str, Data]]]:
    """For each model, its arguments with the names by which an error should call them."""
    given = {argument: values for argument, values in arguments.items() if values is not None}
    if not given:
        raise ValueError("There are no predictions. Pass y_pred, y_score or y_proba.")
    if len({isinstance(values, Mapping) for values in given.values()}) > 1:
        raise ValueError(f"Only some of {listing(given)} are dictionaries. Give them all by model, or none.")
    models: dict[str, dict[str, tuple[str, Data]]] = {}
    for argument, values in given.items():
        if isinstance(values, Mapping):
            for name, array in zip(model_names(values, argument), values.values(), strict=True):
                models.setdefault(name, {})[argument] = f"{argument}[{name!r}]", array
        else:
            models.setdefault("model", {})[argument] = argument, values
    return models


def _with_both_classes(classes: Classes) -> Classes:
    """Rows of one class still need a column for the other."""
    if len(classes) == 1:
        only = classes.labels[0]
        other = f"not {only}" if isinstance(only, str) else type(only)(not only)
        classes = replace(classes, labels=(only, other), scale=(1, 0))
    return classes


def _columns(needs: str, given: tuple[str, Data] | None, classes: Classes, declared: bool) -> FloatArray | None:
    if given is None:
        return None
    name, values = given
    numbers = read_scores(needs, values, name, classes, declared=declared)
    if numbers.ndim == 2:
        return numbers
    if len(classes) > 2:
        raise ValueError(f"{name} has one column, and the classes are {listing(classes.labels)}. Pass one for each.")
    other = 1 - numbers if needs == "probabilities" else -numbers
    return np.column_stack([other, numbers] if classes.require_positive(name) else [numbers, other])


def record_of_predictions(
    y_true: Data, arguments: dict[str, Data], labels: Data, groups: Data, pos_label: Label, task: str, weight: Data
) -> Record:
    given = _by_model(arguments)
    named = dict(pair for kinds in given.values() for pair in kinds.values())
    n_rows = check_aligned({"y_true": y_true, **named, "groups": groups, "sample_weight": weight})
    for_classes = [arguments["y_score"], arguments["y_proba"], labels, pos_label]
    about_classes = any(value is not None for value in for_classes)
    task = "classification" if task == "auto" and about_classes else infer_task(y_true, task, "y_true")
    predicted = dict(kinds["y_pred"] for kinds in given.values() if "y_pred" in kinds)
    classes, notes, models = None, [], {}
    truth: Any
    if task == "regression":
        if about_classes:
            raise ValueError("task='regression' takes y_pred only. Leave out y_score, y_proba, labels and pos_label.")
        truth = read_numbers(y_true, "y_true")
        models = {name: Model(predicted=read_numbers(*kinds["y_pred"][::-1]).copy()) for name, kinds in given.items()}
    else:
        (truth, *codes), classes = read_classes({"y_true": y_true, **predicted}, labels=labels, pos_label=pos_label)
        classes, coded = _with_both_classes(classes), dict(zip(predicted, codes, strict=True))
        for name, kinds in given.items():
            scores = _columns("scores", kinds.get("y_score"), classes, labels is not None)
            proba = _columns("probabilities", kinds.get("y_proba"), classes, labels is not None)
            guess = coded[kinds["y_pred"][0]] if "y_pred" in kinds else None
            if guess is None and proba is not None:
                guess = proba.argmax(axis=1)
                notes = ["Where no y_pred was given, the predicted label is the most probable class."]
            models[name] = deepcopy(Model(predicted=guess, scores=scores, proba=proba))  # not the caller's arrays
    shown = {
        name: quantity
        for name, quantity in default_measures(task, classes).items()
        if any(model.response(quantity.measure.needs) is not None for model in models.values())
    }
    if classes is not None and len(classes) == 2:
        classes.require_positive("The table's sensitivity")
    return Record(
        task,
        n_rows,
        truth.copy(),
        classes,
        read_groups(groups),
        read_weights(weight, copy=True),
        TEST_SET,
        np.arange(n_rows),
        np.array([0, n_rows]),
        models,
        dict(shown),
        notes=tuple(notes),
        index=index_digests(y_true),
    )
