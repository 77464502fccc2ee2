"""A record of predictions that were made elsewhere."""

from collections.abc import Mapping
from dataclasses import replace

from .._analysis._measures import default_measures
from .._designs._test_set import TEST_SET
from .._inputs import (
    check_aligned,
    index_digests,
    model_names,
    row_names,
)
from .._record._declared import read_by_row
from .._record._record import Model, Record
from .._record._splits import Splits
from .._targets import Hints, Target, kind_for_user
from .._targets._marks import Marks
from .._targets._quantiles import Quantiles
from .._targets._tables import as_label_table
from .._targets._target import Given
from .._utils._text import listing
from .._utils._typing import Data


def _is_by_model(argument: str, values: Data) -> bool:
    """Whether the argument is a dictionary by model. One model's `y_quantiles` is already a dictionary by level."""
    if argument != "y_quantiles":
        return isinstance(values, Mapping)
    if not isinstance(values, Mapping) or not values:
        raise TypeError(
            "y_quantiles must be a dictionary such as {0.05: low, 0.95: high}, or one of those for each model."
        )
    return all(isinstance(columns, Mapping) for columns in values.values())


def _by_model(arguments: dict[str, Data]) -> dict[str, Given]:
    """For each model, its arguments with the names by which an error should call them."""
    given = {argument: values for argument, values in arguments.items() if values is not None}
    if not given:
        raise ValueError("There are no predictions. Pass y_pred, y_score or y_proba.")
    if len({_is_by_model(*pair) for pair in given.items()}) > 1:
        raise ValueError(f"Only some of {listing(given)} are dictionaries. Give them all by model, or none.")
    models: dict[str, dict[str, tuple[str, Data]]] = {}
    for argument, values in given.items():
        if _is_by_model(argument, values):
            for name, array in zip(model_names(values, argument), values.values(), strict=True):
                models.setdefault(name, {})[argument] = f"{argument}[{name!r}]", as_label_table(array, argument)
        else:
            models.setdefault("model", {})[argument] = argument, as_label_table(values, argument)
    return dict(models)


def _columns(given: Mapping[str, Given]) -> dict[str, Data]:
    """Every array of predictions, by the name that an error should call it."""
    columns: dict[str, Data] = {}
    for name, values in (pair for arguments in given.values() for pair in arguments.values()):
        columns |= (
            {f"{name}[{level}]": v for level, v in values.items()} if isinstance(values, Mapping) else {name: values}
        )
    return columns


def _kind(y_true: Data, given: Mapping[str, Given], hints: Hints, task: str) -> type[Target]:
    """The class of target that `y_true`, the task and the kinds of prediction imply."""
    arguments = {argument for by_argument in given.values() for argument in by_argument}
    if "y_quantiles" in arguments:
        return Quantiles
    if "item_score" in arguments:
        return Marks
    about_classes = bool(arguments & {"y_score", "y_proba"}) or hints.labels is not None or hints.pos_label is not None
    predicted = [by_argument["y_pred"] for by_argument in given.values() if "y_pred" in by_argument]
    return kind_for_user(y_true, task, hints.name, about_classes=about_classes, predicted=predicted)


def notes_on_predictions(record: Record) -> tuple[str, ...]:
    return tuple(
        f"{name}: {note}" for name, m in record.models.items() for note in record.target.notes_on(m.predictions)
    )


def record_of_predictions(
    y_true: Data, arguments: dict[str, Data], hints: Hints, task: str, by_row: dict[str, Data]
) -> Record:
    """The record of one test set.

    `arguments` maps 'y_pred' and the like to arrays, or to dictionaries of them by model. `by_row` holds the groups,
    sample_weight, time and series.
    """
    given = _by_model(arguments)
    columns = _columns(given)
    n_rows = check_aligned({hints.name: y_true, **columns, **by_row})
    target, predictions = _kind(y_true, given, hints, task).read_given(y_true, hints, given)
    record = Record(
        target,
        Splits.test_set(n_rows),
        TEST_SET,
        {name: Model(responses) for name, responses in predictions.items()},
        {
            name: measure
            for name, measure in default_measures(target).items()
            if any(target.pick(measure.reading, responses) is not None for responses in predictions.values())
        },
        **read_by_row(by_row).declared,
        # A target from `survival_target` has no index of its own.
        index=index_digests(y_true, *(columns.values() if target.is_censored else ())),
        row_names=row_names(y_true, *columns.values()),
    )
    return replace(record, notes=notes_on_predictions(record))
