"""The arguments of a measure become a Sample."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import (
    Classes,
    as_array,
    check_aligned,
    column_names,
    encode,
    is_unnamed,
    match_columns,
    read_classes,
    read_numbers,
    read_probabilities,
    read_weights,
)
from .._inputs._headings import class_named_by
from .._inputs._numbers import read_bounds
from .._samples._samples import ClassSample, ClassScoreSample, LabelSample, Sample, ScoreSample
from .._utils._text import listing
from .._utils._typing import Array, Data, FloatArray, IntArray, Label
from ..exceptions import _warn
from ._roles import Reading

ARGUMENT_NAMES = {
    "labels": ("y_true", "y_pred"),
    "scores": ("y_true", "y_score"),
    "probabilities": ("y_true", "y_proba"),
    "values": ("y_true", "y_pred"),
    "intervals": ("y_true", "y_interval"),
    "quantiles": ("y_true", "y_quantiles"),
    "partition": ("labels_true", "labels_pred"),
}


def read_sample(
    reading: Reading,
    truth: Data,
    prediction: Data,
    sample_weight: Data,
    *,
    name: str | None = None,
    known: Sequence[Label] | None = None,
) -> Sample:
    """Check a measure's arguments and return a Sample, for a target of one class or one value in each row.

    `name` is the prediction's name in errors. `known` are a fitted model's classes, which these rows may lack.
    """
    needs, labels, pos_label = reading.needs, reading.labels, reading.pos_label
    truth_name, name = ARGUMENT_NAMES[needs][0], name or ARGUMENT_NAMES[needs][1]
    check_aligned({truth_name: truth, name: prediction, "sample_weight": sample_weight})
    if needs in ("labels", "values", "partition") and len(shape := getattr(prediction, "shape", ())) > 1:
        _refuse_columns(truth_name, len(truth), name, shape)
    weight = read_weights(sample_weight)
    if needs == "values":
        return Sample(read_numbers(truth, truth_name), read_numbers(prediction, name), weight)
    if needs == "quantiles":
        return Sample(read_numbers(truth, truth_name), read_bounds(prediction, name), weight)
    if needs == "intervals":
        bounds = read_bounds(prediction, name)
        if bounds.shape[1:] != (2,):
            raise ValueError(f"{name} has shape {bounds.shape}. Pass two columns: the lower and the upper bound.")
        if (bounds[:, 0] > bounds[:, 1]).all():
            raise ValueError(f"In every row of {name}, the first bound is above the second. Put the lower bound first.")
        return Sample(read_numbers(truth, truth_name), bounds, weight)
    if needs == "partition":
        return Sample(read_clusters(truth, truth_name), read_clusters(prediction, name))
    if needs == "labels":
        (true, predicted), classes = read_classes(
            {truth_name: truth, name: prediction},
            labels=labels,
            pos_label=pos_label,
            known=known,
            allow_subset=reading.spans_classes,
        )
        return LabelSample(true, predicted, weight, classes=classes)
    (true,), classes = read_classes({truth_name: truth}, labels=labels, pos_label=pos_label)
    numbers = read_scores(needs, prediction, name, classes, true, declared=labels is not None)
    if numbers.ndim == 1 and classes.positive is None and not reading.takes_pos_label:
        raise ValueError(
            f"{name} has one column, and {reading.name} needs one for each of the classes {listing(classes.labels)}. "
            "Pass the whole output of predict_proba."
        )
    if numbers.ndim == 1 and len(classes) > 2 and classes.positive is None:
        raise ValueError(
            f"{name} has one column, and y_true holds {len(classes):,} classes: {listing(classes.labels)}. Pass one "
            f"column per class, or name the class that {name} is about with pos_label=."
        )
    return sample_of_scores(needs, true, numbers, weight, classes, reading.name, reading.symmetric)


def _refuse_columns(truth_name: str, n_rows: int, name: str, shape: tuple[int, ...]) -> None:
    """Raise unless a prediction of this `shape` is a single column."""
    if shape[1:] != (1,):
        raise ValueError(
            f"{name} has shape {tuple(shape)}, and must have shape ({n_rows},): one value for each row of "
            f"{truth_name}. If its columns are class probabilities, pass the predicted labels."
        )


def read_clusters(values: Data, name: str) -> IntArray:
    """Cluster labels as integer codes."""
    encoded = encode(values, name)
    if any(isinstance(label, float) for label in encoded.labels):
        raise ValueError(f"{name} holds continuous values, and must hold one cluster label per row. Pass the labels.")
    return encoded.codes


def read_scores(
    needs: str, values: Data, name: str, classes: Classes, truth: IntArray, *, declared: bool
) -> FloatArray:
    """Scores or probabilities, as `needs` says: one column, or one for each class in the order of `classes`.

    `declared` says that the user passed `labels=`, which then gives the order of unnamed columns.
    """
    array = as_array(values, name)
    numbers = read_probabilities(array, name) if needs == "probabilities" else read_numbers(array, name, matrix=True)
    if numbers.ndim == 1:
        _warn_if_labels(array, name, classes)
        _refuse_if_named_for_another_class(values, name, classes)
        return numbers
    if numbers.shape[1] == 2 and not declared and set(classes.labels) == {1}:
        return numbers[:, 1]  # every row is positive, and the absent class comes first
    if numbers.shape[1] != len(classes):
        raise ValueError(
            f"{name} has shape {numbers.shape}, and y_true has shape ({len(numbers)},) with the classes "
            f"{listing(classes.labels)}. Pass one column per class, and list the model's classes in that order with "
            "labels=."
        )
    named, order = column_names(values), list(classes.labels) if declared else classes.sorted_labels
    columns = match_columns(named, order, f"The columns of {name}", declared=declared)
    if tuple(columns) == classes.labels:
        return numbers
    aligned, own = numbers[:, np.argsort(classes.positions(columns))], (np.arange(len(truth)), truth)
    # Columns without names are sorted, as from predict_proba. They may yet follow the order of an ordered Categorical.
    if is_unnamed(named) and set(map(str, named)) != set(map(str, order)) and numbers[own].sum() > aligned[own].sum():
        raise ValueError(
            f"The columns of {name} could be in sorted order, {listing(columns)}, as predict_proba gives them, or in "
            f"the categories' order, {listing(classes.labels)}. Name the columns, or pass their order as labels=."
        )
    return aligned


def read_columns(
    needs: str, name: str, values: Data, classes: Classes, truth: IntArray, *, declared: bool
) -> FloatArray:
    """As `read_scores`, but a single column is taken as the positive class's, and the other class's is added."""
    numbers = read_scores(needs, values, name, classes, truth, declared=declared)
    if numbers.ndim == 2:
        return numbers
    if len(classes) > 2:
        raise ValueError(f"{name} has one column, and the classes are {listing(classes.labels)}. Pass one for each.")
    other = 1 - numbers if needs == "probabilities" else -numbers
    return np.column_stack([other, numbers] if classes.require_positive(name) else [numbers, other])


def _refuse_if_named_for_another_class(values: Data, name: str, classes: Classes) -> None:
    """One column is about the positive class, so its heading must not name another."""
    if type(values) is np.ndarray or classes.positive is None:
        return
    heading = getattr(values, "name", None) if np.ndim(values) == 1 else next(iter(column_names(values)), None)
    named, positive = class_named_by(heading, classes.labels), classes.labels[classes.positive]
    if named is not None and named != positive:
        raise ValueError(
            f"{name} is the column {heading!r}, which names the class {named!r}, and the positive class is "
            f"{positive!r}. Pass the column of {positive!r}, or pos_label={named!r}. If it is about {positive!r}, "
            "rename it."
        )


def _warn_if_labels(array: Array, name: str, classes: Classes) -> None:
    """Warn if the scores are integers that are all class labels, as the output of `predict` would be."""
    # Floats pass: a tree's probabilities are exactly 0.0 and 1.0.
    if array.dtype.kind in "biu" and len(classes) > 1 and {array.min(), array.max()} <= set(classes.labels):
        values = np.unique(array).tolist()
        if len(values) > 1 and set(values) <= set(classes.labels):
            _warn(
                f"{name} holds only the class labels {listing(values)}. This measure needs scores or probabilities: "
                "pass those. If you have only labels, pass them as y_pred."
            )


def sample_of_scores(
    needs: str,
    truth: IntArray,
    numbers: FloatArray,
    weight: FloatArray | None,
    classes: Classes,
    needed_by: str,
    symmetric: bool,
) -> Sample:
    """The Sample for scores or probabilities. With a positive class, it is a mask of that class and its column.

    Several classes with no positive one keep all their columns. A `symmetric` measure is the same for either of two
    classes, so it needs no positive one. `needed_by` is the measure's name, for the error.
    """
    kind: Any
    if numbers.ndim == 2 and classes.positive is None:
        if len(classes) > 2:
            kind = ClassScoreSample if needs == "scores" else ClassSample
            return kind(truth, numbers, weight, classes=classes)
        if symmetric:
            classes = replace(classes, positive=1)
    positive = classes.require_positive(needed_by)
    kind = ScoreSample if needs == "scores" else ClassSample
    return kind(truth == positive, numbers if numbers.ndim == 1 else numbers[:, positive], weight, classes=classes)
