"""Errors that are alike in neighbouring rows. `benchmarks/in_time.py` measures how often this is found, and wrongly."""

from collections.abc import Iterator

import numpy as np
from scipy.stats import rankdata

from .._designs._dependence import dependence_of
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._record._record import Record
from .._targets import Target
from .._targets._response import Predictions
from .._utils._typing import Array, IntArray
from ._check import Case, Check

_FEWEST_ROWS, _MOST_ROWS = 50, 50_000
_FAR_LAGS = (19, 23, 29)  # none is a usual season
_LEAST_LIKENESS, _LEAST_Z = 0.2, 4.0
_SORTED = 0.95  # the share of the steps that go one way
_LEAST_SINGLE_RUNS = 0.25  # of the runs of one class; in a random order, about half are of one row
_EXPLAINING = ("trains_on_future", "time_order", "hidden_groups", "duplicate_rows", "synthetic_rows")


def _is_sorted(values: Array) -> bool:
    """Whether, in any column of `values`, nearly all the changes from one row to the next go the same way."""
    steps = np.diff(values.reshape(len(values), -1).astype(float), axis=0)
    up, down = (steps > 0).sum(axis=0), (steps < 0).sum(axis=0)
    return bool((np.maximum(up, down) >= _SORTED * (up + down))[up + down > 0].any())


def _likeness(errors: Array) -> float:
    """The rank correlation of neighbouring rows, beyond that of rows some way apart.

    A table that is sorted by something has a slow drift in its errors, which rows some way apart share too.
    """
    ranks = rankdata(errors)
    far = np.mean([np.square(ranks[lag:] - ranks[:-lag]).mean() for lag in _FAR_LAGS])
    return float(1 - np.square(np.diff(ranks)).mean() / far) if far else 0.0


def _orders(record: Record) -> Iterator[IntArray]:
    """The first `_MOST_ROWS` tested rows: in the record's order and, if IDs sorted them, in that of their table."""
    yield record.tested[:_MOST_ROWS]
    if record.frame_rows is not None:
        in_table = np.argsort(np.unique(record.frame_rows, return_index=True)[1])
        if (np.diff(in_table) < 0).any():
            yield in_table[:_MOST_ROWS]


def _first_predictions(held: HeldOut, rows: IntArray) -> tuple[IntArray, Predictions]:
    """Those of `rows` that the model tested, in the same order, and the first prediction for each."""
    first_entry = np.full(held.record.n_rows, -1)
    first_entry[held.rows[::-1]] = np.arange(len(held.rows))[::-1]
    rows = rows[first_entry[rows] >= 0]
    return rows, {name: values[first_entry[rows]] for name, values in held.predictions.items()}


def _is_in_blocks(classes: Array) -> bool:
    """Whether few rows stand alone between rows of the other class, as when each fold or site is sorted by class."""
    run_lengths = np.diff(np.flatnonzero(np.diff(classes)))
    return not len(run_lengths) or bool(np.mean(run_lengths == 1) < _LEAST_SINGLE_RUNS)


def _error_series(target: Target, rows: IntArray, predictions: Predictions) -> Iterator[Array]:
    """The size of each row's error and, for the risk of an event, the outcome minus that risk."""
    errors = target.errors(rows, predictions)[1]
    if target.fitted_classes and _is_in_blocks(classes := target.values[rows]):
        # One class may simply be harder, so each row is set against the others of its class.
        ranks = rankdata(classes * (len(rows) + 1.0) + rankdata(errors))
        errors = (ranks - np.sort(classes).searchsorted(classes)) / np.bincount(classes)[classes]
    yield errors
    if target.two_classes and "proba" in predictions and not _is_in_blocks(target.values[rows]):
        yield target.values[rows] - predictions["proba"][:, 1]


def _dependent_model(case: Case, order: IntArray) -> tuple[str, float] | None:
    """The first model whose errors are alike in neighbouring rows of this order, with their correlation.

    None if there is none, or if the rows are merely sorted by the target, a prediction or the error.
    """
    target = case.record.target
    tested = {name: _first_predictions(held, order) for name, held in case.predictions.items()}
    for rows, predictions in tested.values():
        if any(map(_is_sorted, (target.values[rows], *predictions.values()))):
            return None
    for name, (rows, predictions) in tested.items():
        series = list(_error_series(target, rows, predictions))
        if len(rows) >= _FEWEST_ROWS and not any(map(_is_sorted, series)):
            likeness = max(map(_likeness, series))
            if likeness > max(_LEAST_LIKENESS, _LEAST_Z / np.sqrt(len(rows))):
                return name, likeness
    return None


class SerialErrors(Check):
    """Neighbouring rows have similar errors, as in a time series or among the rows of one patient, and neither
    ``time=`` nor ``groups=`` was given. The intervals are then too narrow."""

    code, needs, order, travels = "serial_errors", ("predictions",), 26, True

    def find(self, case: Case) -> Iterator[Finding]:
        record, target = case.record, case.record.target
        is_declared = dependence_of(record).links_subgroups or record.merged is not None
        if (
            is_declared
            or target.is_censored
            or not target.supervised
            or any(f.code in _EXPLAINING for f in record.findings)
        ):
            return
        for order in _orders(record):
            if found := _dependent_model(case, order):
                name, likeness = found
                yield self.finding(
                    f"The errors of {name} in neighbouring rows are alike, with a correlation of {likeness:.2f}. The "
                    "rows are not independent, so the intervals are too narrow and the p-values too small.",
                    "If the rows are in order of time, pass time=. If neighbouring rows share a patient, site or "
                    "batch, pass groups=.",
                )
                return
