"""A record of predictions that were made elsewhere."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from .._analysis._measures import default_measures
from .._checks._check import Case
from .._checks._future import RepeatedTimes
from .._designs._test_set import TEST_SET
from .._inputs import (
    as_array,
    check_aligned,
    check_count,
    column_names,
    index_digests,
    model_names,
    row_names,
)
from .._inputs._horizons import columns_by_horizon
from .._record._declared import read_by_row
from .._record._record import Model, Record
from .._record._splits import Splits
from .._targets import Hints, Target, kind_for_user
from .._targets._marks import Marks
from .._targets._quantiles import Quantiles
from .._targets._tables import as_label_table
from .._targets._target import Given
from .._utils._compat import safe_indexing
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


def _kind(y_true: Data, given: Mapping[str, Given], hints: Hints, task: str, is_forecast: bool) -> type[Target]:
    """The class of target that `y_true`, the task and the kinds of prediction imply."""
    arguments = {argument for by_argument in given.values() for argument in by_argument}
    if "y_quantiles" in arguments:
        return Quantiles
    if arguments & {"item_score", "item_loss"}:
        return Marks
    about_classes = bool(arguments & {"y_score", "y_proba"}) or hints.labels is not None or hints.pos_label is not None
    predicted = [by_argument["y_pred"] for by_argument in given.values() if "y_pred" in by_argument]
    return kind_for_user(
        y_true, task, hints.name, about_classes=about_classes, predicted=predicted, is_forecast=is_forecast
    )


def notes_on_predictions(record: Record) -> tuple[str, ...]:
    return tuple(
        f"{name}: {note}" for name, m in record.models.items() for note in record.target.notes_on(m.predictions)
    )


def record_of_predictions(
    y_true: Data, arguments: dict[str, Data], hints: Hints, task: str, by_row: dict[str, Data]
) -> Record:
    """The record of one test set.

    `arguments` maps 'y_pred' and the like to arrays, or to dictionaries of them by model. `by_row` holds the
    arguments that `BY_ROW` names.
    """
    given = _by_model(arguments)
    columns = _columns(given)
    n_rows = check_aligned({hints.name: y_true, **columns, **by_row})
    target, predictions = _kind(
        y_true, given, hints, task, by_row["series"] is not None or by_row["origin"] is not None
    ).read_given(y_true, hints, given)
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


def with_forecast_facts(record: Record, season: int | None) -> Record:
    """The record with its season, and with the finding that a time recurs in a series."""
    repeated = RepeatedTimes().find(Case(record.n_rows, **record.declared)) if record.series else ()
    findings = tuple(dict.fromkeys([*record.findings, *repeated]))
    return replace(record, season=None if season is None else check_count(season, "season"), findings=findings)


Divide = Callable[[Any, list[float], str], list[Any]]


def of_arrays(values: Any, horizons: list[float], name: str) -> list[Any]:
    """Split an array of predictions into a column for each horizon. A single `y_score` serves all of them."""
    shape = as_array(values, name).shape
    if shape[1:] in ((), (1,)) and name.startswith("y_score"):
        return [values] * len(horizons)
    columns = columns_by_horizon(column_names(values), shape[1] if len(shape) == 2 else 1, horizons, name)
    table = values if hasattr(values, "iloc") else as_array(values, name)  # a pandas index is checked later
    return [safe_indexing(table, column, axis=1) for column in columns]


def of_column_names(given: Any, horizons: list[float], name: str) -> list[Any]:
    """As `of_arrays`, for the names of a data frame's columns."""
    names = list(given) if isinstance(given, list | tuple) else [given]
    if len(names) == 1 and name.startswith("y_score"):
        return names * len(horizons)
    return [names[column] for column in columns_by_horizon(names, len(names), horizons, name)]


def arguments_by_horizon(arguments: dict[str, Any], horizons: list[Any], divide: Divide) -> list[dict[str, Any]]:
    """A copy of the arguments for each horizon, with its part of the predictions, as `divide` splits them."""
    by_horizon = [dict(arguments) for _ in horizons]
    for argument in ("y_pred", "y_score", "y_proba") if len(horizons) > 1 else ():
        if isinstance(given := arguments[argument], Mapping):
            by_model = [divide(values, horizons, f"{argument}[{model!r}]") for model, values in given.items()]
            parts = [dict(zip(given, values, strict=True)) for values in zip(*by_model, strict=True)]
        else:
            parts = [None] * len(horizons) if given is None else divide(given, horizons, argument)  # type: ignore[list-item]
        for of_horizon, part in zip(by_horizon, parts, strict=False):
            of_horizon[argument] = part
    return by_horizon


def check_risks_rise(records: list[Record], horizons: list[Any]) -> None:
    """Refuse mean risks that fall with the horizon: the columns are out of order, or are survival probabilities."""
    for earlier, later in pairwise(np.argsort(horizons).tolist() if len(horizons) > 1 else ()):
        for name, model in records[earlier].models.items():
            risks = [each.predictions.get("proba") for each in (model, records[later].models[name])]
            if (
                risks[0] is not None
                and risks[1] is not None
                and (before := risks[0].mean()) > (after := risks[1].mean())
            ):
                raise ValueError(
                    f"y_proba of {name!r} falls from {before:.3g} on average by the horizon {horizons[earlier]:g} to "
                    f"{after:.3g} by {horizons[later]:g}, and a risk can only rise. Check the order of its columns. If "
                    "they are survival probabilities, pass one minus them."
                )
