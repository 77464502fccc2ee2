"""A record from one table of predictions, wide or long.

A *line* is a row of that table, a *row* is an observation, and an *entry* is one row in one fold. A *mark* is a score
that was given to an item directly, as `item_score`.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import narwhals.stable.v2 as nw
import numpy as np

from .._checks import Case, findings_to_store, leaks_looked_for
from .._designs._backtest import Backtest
from .._designs._dependence import dependence_of
from .._designs._reading import read_design
from .._inputs import (
    as_array,
    check_number,
    encode,
    index_digests,
    model_names,
    read_numbers,
    read_times,
    refuse_any_missing,
    row_names,
)
from .._inputs._arrays import is_missing
from .._inputs._options import suggestion
from .._record._declared import Declared
from .._record._history import refuse_contradicting, refuse_gaps
from .._record._record import History, Model, Record
from .._record._replicates import stack
from .._record._splits import Splits, the_rest
from .._targets import Hints
from .._targets._survival_input import as_records
from .._utils._text import counted, listing, sentence
from .._utils._typing import Array, Data, IntArray, Label
from ._from_predictions import record_of_predictions
from ._long_table import Lines, check_same_for_each_row, order_of_folds, pair_lines

_MOST_MODELS = 10  # or runs, where each has fewer than three lines

_LOSSES = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}  # to fail is no loss of 0
WORDS_FOR_MARKS = {
    "item_score": _LOSSES | {"pass": 1.0, "correct": 1.0, "fail": 0.0, "incorrect": 0.0},
    "item_loss": _LOSSES,
}


class NamedArrays(dict[str, Array]):
    """Columns of one length, which stand in for a table where no library of data frames need be installed."""


class _Frame:
    """A pandas, polars or pyarrow table, whose columns are read by name. `argument` is for error messages."""

    def __init__(self, frame: Data, name: str = "frame") -> None:
        self.table: Any = nw.from_native(frame, eager_only=True, pass_through=True)
        if isinstance(frame, NamedArrays):
            self.columns, self.n_lines = list(frame), len(next(iter(frame.values())))
        elif isinstance(self.table, nw.DataFrame):
            self.columns, self.n_lines = self.table.columns, len(self.table)
        else:
            raise TypeError(f"{name} must be a pandas, polars or pyarrow table, and is a {type(frame).__name__}.")
        if not self.n_lines:
            raise ValueError(f"{name} has no rows. Pass at least one.")

    def names(self, given: Any, argument: str) -> list[Any]:
        """One column name or several as a list, each checked to be in the table."""
        names = list(given) if isinstance(given, list | tuple) else [given]
        for name in names:
            if not isinstance(name, str | int | float):
                raise TypeError(f"{argument} must name a column of the frame, and is a {type(name).__name__}.")
            if name not in (known := self.columns):
                raise ValueError(
                    f"{argument}={name!r} is not among the columns, {listing(known, most=30)}.{suggestion(name, known)}"
                )
        return names

    def take(self, given: Any, argument: str, lines: IntArray | None = None) -> Data:
        """One column, or a table of several, in its library's own type, which may declare an order of the classes."""
        if given is None:
            return None
        names = self.names(given, argument)
        if isinstance(self.table, NamedArrays):
            return self.table[given][slice(None) if lines is None else lines]
        columns = nw.from_dict({name: self.table[:, self.table.columns.index(name)] for name in names})
        columns = nw.maybe_reset_index(columns if lines is None else columns[lines])
        if len(names) == 1 and argument in ("y_score", "y_proba") and np.ndim(columns[:, 0].head(1).to_list()[0]):
            return as_array(columns[:, 0].to_list(), argument)  # a vector in each cell
        return (columns if len(names) > 1 else columns[:, 0]).to_native()

    def values(self, name: Any, argument: str) -> Array:
        return as_array(self.take(name, argument), argument)


def _read_marks(
    values: Array, name: str, words: Mapping[str, float], lines: Lines, missing_score: float | None
) -> tuple[Array, int]:
    """The marks, with words such as 'pass' and 'fail' as 1 and 0; and how many were missing.

    A missing one is `missing_score`, or an error.
    """
    if values.dtype.kind not in "biuf":
        texts = [
            words.get(value.strip().casefold(), value) if isinstance(value, str) else value for value in values.tolist()
        ]
        values = np.array([np.nan if is_missing(value) else value for value in texts], dtype=object)
    if not (is_absent := values != values).any():
        return values, 0
    if missing_score is None:
        raise ValueError(
            f"{name} has {counted(int(is_absent.sum()), 'missing mark')}, the first for "
            f"{lines.name(lines.rows[is_absent.argmax()])}. "
            "Leaving them out would flatter the model. To count them as failures, pass "
            + ("the loss of one as missing_score=." if name.startswith("item_loss") else "missing_score=0.")
        )
    return np.where(is_absent, check_number(missing_score, "missing_score", -np.inf), values), int(is_absent.sum())


def _columns_by_model(argument: str, given: Any, lines: Lines) -> dict[str, Any]:
    """For each model, the columns that hold this argument. In a long table, all models have the same."""
    is_by_model = isinstance(given, Mapping) and (
        argument != "y_quantiles" or all(isinstance(v, Mapping) for v in given.values())
    )
    if None in lines.by_run:
        return dict(zip(model_names(given, argument), given.values(), strict=True)) if is_by_model else {"model": given}
    if is_by_model:
        raise ValueError(
            f"{argument} names a column for each model, and model= names a column of models. Give only one."
        )
    return dict.fromkeys(map(str, lines.by_run), given)


class _Predictions(NamedTuple):
    arguments: dict[str, Any]  # for `record_of_predictions`, in which each run is a model
    runs: dict[str, list[str]]  # by model, the names that its runs have there
    notes: tuple[str, ...]


def _named_by_level(names: list[Any]) -> dict[float, Any]:
    if not all(isinstance(name, float) for name in names):
        raise ValueError(f"y_quantiles must give each column its level, as in {{0.1: {names[0]!r}}}.")
    return {name: name for name in names}


def _predictions(frame: _Frame, lines: Lines, columns: Mapping[str, Any], missing_score: Any) -> _Predictions:
    """Take each model's and each run's predictions out of the table."""
    arguments: dict[str, Any] = {}
    runs: dict[str, list[str]] = {}
    n_filled = Counter[str]()
    for argument, given in columns.items():
        for model, names in _columns_by_model(argument, given, lines).items():
            by_run = lines.by_run.get(model) or lines.by_run[None]
            runs[model] = [model] if len(by_run) == 1 else [f"{model}, run {index + 1}" for index in range(len(by_run))]
            for key, entries in zip(runs[model], by_run, strict=True):
                if argument == "y_quantiles":
                    by_level = names if isinstance(names, Mapping) else _named_by_level(frame.names(names, argument))
                    values: Any = {level: frame.take(name, argument, entries) for level, name in by_level.items()}
                else:
                    values = frame.take(names, argument, entries)
                if argument in WORDS_FOR_MARKS:
                    name = f"{argument} of {key!r}"
                    values, n_missing = _read_marks(
                        as_array(values, argument), name, WORDS_FOR_MARKS[argument], lines, missing_score
                    )
                    n_filled[model] += n_missing
                arguments.setdefault(argument, {})[key] = values
    filled = [f"{count:,} of {model}" for model, count in n_filled.items() if count]
    notes = (f"Missing marks count as {missing_score:g}: {sentence(filled)}.",) if filled else ()
    return _Predictions(arguments, runs, notes)


def _backtest_order(record: Record, tests: list[IntArray]) -> list[int] | None:
    """The folds' numbers from the earliest, if they are windows of time that move forward. Otherwise None.

    Windows may overlap, as long as each has rows of its own at every time within it.
    """
    if record.timeline is None:
        return None
    times = [np.unique(record.timeline.codes[test]) for test in tests]
    order = sorted(range(len(tests)), key=lambda fold: times[fold][0])
    move_on = all(times[a][0] < times[b][0] and times[a][-1] <= times[b][-1] for a, b in pairwise(order))
    are_apart = all(times[a][-1] < times[b][0] for a, b in pairwise(order))
    are_whole = all(np.ptp(each) == len(each) - 1 for each in times)
    return order if are_apart or (move_on and are_whole) else None


def _training_rows(record: Record, tests: list[IntArray]) -> dict[int, IntArray]:
    """Cross-validation trained on the other rows, or on those that the dependence permits if its folds were used."""
    dependence = dependence_of(record)
    if not dependence.contradiction:
        return {}
    trains = {fold: dependence.permitted(the_rest(test, record.n_rows), test) for fold, test in enumerate(tests)}
    return trains if all(2 * len(tests) * len(trains[fold]) > record.n_rows for fold in trains) else {}


def _with_folds(record: Record, lines: Lines) -> Record:
    """Turn a record that treats all entries as one test set into one with the table's folds as its splits."""
    entries = np.split(np.arange(len(lines.rows)), np.flatnonzero(np.diff(lines.folds)) + 1)
    first_entries = np.unique(lines.rows, return_index=True)[1]
    record = replace(record, target=record.target.take(first_entries), **record.declared_for(first_entries))
    n_rows = int(lines.rows.max()) + 1
    tests = [lines.rows[each] for each in entries]
    if max(map(len, tests)) == n_rows:
        raise ValueError(
            "A fold holds every row, which leaves none to train on. Leave fold out for one test set, and name several "
            "fits that were tested on the same rows with run=."
        )
    in_time = _backtest_order(record, tests)
    order = in_time or order_of_folds(tests, n_rows)
    places = np.concatenate([entries[fold] for fold in order])
    tests, record = [tests[fold] for fold in order], replace(record, splits=Splits.test_set(n_rows))
    splits = Splits(
        n_rows, lines.rows[places], np.cumsum([0, *map(len, tests)]), None if in_time else _training_rows(record, tests)
    )
    design = (
        Backtest((0,) * len(tests), len(tests), 0.0, 1.0)
        if in_time
        else read_design(splits, Declared(groups=record.groups))
    )
    known = () if in_time else splits  # a backtest's training rows are not known
    case = Case(n_rows, record.target.outcomes(), splits=known, has_given_folds=True, **record.declared)
    models = {
        name: Model({key: v[places] for key, v in model.predictions.items()}) for name, model in record.models.items()
    }
    findings = tuple(findings_to_store(case))
    checked = leaks_looked_for(case, findings)
    return replace(record, splits=splits, design=design, models=models, findings=findings, checked=checked)


def _by_origin(record: Record) -> Record:
    """A test set of forecasts as the backtest that it is, with a split for each origin."""
    assert record.origin is not None
    rows, sizes = np.argsort(record.origin.codes, kind="stable"), np.bincount(record.origin.codes)
    models = {
        name: Model({key: v[rows] for key, v in model.predictions.items()}) for name, model in record.models.items()
    }
    splits = Splits(record.n_rows, rows, np.append(0, sizes.cumsum()), None)
    return replace(record, splits=splits, design=Backtest((0,) * len(sizes), len(sizes), 0.0, 1.0), models=models)


def with_history(record: Record, table: Data, y_true: Any, time: Any, series: Any) -> Record:
    """The record with the earlier values of its series. The other arguments name the columns of `table`."""
    if record.time is None or not record.target.usual_need.is_in_target_units or record.target.values.ndim > 1:
        raise ValueError("history holds earlier values of one numeric target. It needs such a y_true, and time=.")
    frame = _Frame(table, "history")
    values = read_numbers(frame.take(y_true, "history's y_true"), "history's y_true")
    times, codes = (
        read_times(frame.take(time, "history's time"), "history's time"),
        np.zeros(len(values), dtype=np.intp),
    )
    assert times is not None
    if (times.values.dtype.kind in "iuf") != (record.time.values.dtype.kind in "iuf"):
        raise ValueError("Only one of history and frame has its time as numbers. Give both in one form.")
    if record.series is not None:
        named, place = (
            encode(frame.take(series, "history's series"), "series"),
            {label: i for i, label in enumerate(record.series.labels)},
        )
        codes = np.array([place.get(label, -1) for label in named.labels])[named.codes]
        if missing := sorted(place.keys() - set(named.labels)):
            raise ValueError(
                f"history lacks the series {listing(missing, most=4)}. Add their earlier rows, or drop them."
            )
    is_known = codes >= 0
    history = History(codes[is_known], times.by_row[is_known], values[is_known])
    refuse_contradicting(history, record)
    refuse_gaps(history, record)
    return replace(record, history=history)


def _check_arguments(y_true: Any, predictions: Mapping[str, Any], missing_score: Any) -> None:
    if marks := next((argument for argument in WORDS_FOR_MARKS if argument in predictions), None):
        if y_true is not None or len(predictions) > 1:
            raise ValueError(
                f"{marks} is a mark that needs no truth. Leave out y_true and the predictions, or {marks}."
            )
    elif y_true is None or not predictions:
        raise ValueError(
            "Name the truth with y_true= and the predictions with y_pred=, y_score= or y_proba=; or marks with "
            "item_score=."
        )
    elif missing_score is not None:
        raise ValueError("missing_score fills in the marks of item_score, and there are none. Leave it out.")


def _is_time_and_event(y_true: Any, predictions: Mapping[str, Any], hints: Hints) -> bool:
    """Whether two columns of `y_true` are a survival time and an event, and not two labels or outputs.

    They are if each model predicts one column of risks, or if a horizon or a cause is given.
    """
    if not (isinstance(y_true, list | tuple) and len(y_true) == 2):
        return False
    risk = predictions.get("y_score", predictions.get("y_proba"))
    by_model = risk.values() if isinstance(risk, Mapping) else [risk]
    is_one_column = all(isinstance(columns, str | int) for columns in by_model)
    return is_one_column or hints.horizon is not None or hints.cause is not None


def _places_in_time(frame: _Frame, facts: Mapping[str, Any]) -> IntArray | None:
    """A code for each line's series, time and origin, in the order in which they first appear. None without times."""
    columns = [read_times(frame.take(facts[key], key), key) for key in ("time", "origin")]
    if columns[0] is None:
        return None
    series = None if facts["series"] is None else encode(frame.take(facts["series"], "series"), "series")
    keys = np.zeros(frame.n_lines, dtype=np.intp)
    for codes in (each.codes for each in (*columns, series) if each is not None):
        _, first, keys = np.unique(keys * (codes.max() + 1) + codes, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[keys]


def record_of_frame(
    table: Data,
    y_true: Any,
    predictions: Mapping[str, Any],
    keys: Mapping[str, Any],
    facts: Mapping[str, Any],
    hints: Hints,
    task: str,
    missing_score: Any,
    censored: Label,
) -> Record:
    """The record that `Evaluation.from_frame` makes for one horizon.

    `predictions` names the columns of each kind of prediction, `keys` those of the model, run, row and fold, and
    `facts` those of the groups, weights, time and series.
    """
    frame, predictions = _Frame(table), {key: value for key, value in predictions.items() if value is not None}
    _check_arguments(y_true, predictions, missing_score)
    encoded = {key: None if name is None else encode(frame.take(name, key), key) for key, name in keys.items()}
    # Without IDs, a column with ten times as many values as each has lines is one.
    most = frame.n_lines / 3 if keys["row"] is not None else min(frame.n_lines / 3, (10 * frame.n_lines) ** 0.5)
    for key in ("model", "run"):
        if (column := encoded[key]) is not None and len(column.labels) > max(_MOST_MODELS, most):
            raise ValueError(
                f"{key}={keys[key]!r} has {len(column.labels):,} different values in {frame.n_lines:,} lines, so it "
                "looks like an ID. Pass it as row=."
            )
    needs_pairing = keys["row"] is None and (keys["model"] is not None or keys["run"] is not None)
    lines = pair_lines(frame.n_lines, **encoded, places=_places_in_time(frame, facts) if needs_pairing else None)
    has_several_lines_a_row = len(lines.row_of_line) > lines.rows.max() + 1
    for argument, given in {"y_true": y_true, **facts}.items():
        if given is None or not has_several_lines_a_row:
            continue
        for name in frame.names(given, argument):
            check_same_for_each_row(refuse_any_missing(frame.values(name, argument), argument), lines, name)

    truth = np.zeros(len(lines.rows)) if y_true is None else frame.take(y_true, "y_true", lines.first)
    if censored is not None and not (isinstance(y_true, list | tuple) and len(y_true) == 2):
        raise ValueError("censored is for a survival target. Name its time and its event in y_true, or leave it out.")
    if censored is not None or _is_time_and_event(y_true, predictions, hints):
        truth = as_records(truth, censored)
    arguments, runs, notes = _predictions(frame, lines, predictions, missing_score)
    by_row = {argument: frame.take(name, argument, lines.first) for argument, name in facts.items()}
    record = record_of_predictions(truth, arguments, hints, task, by_row)
    if keys["fold"] is not None:
        record = _with_folds(record, lines)
    elif record.origin is not None and len(record.origin.values) > 1 and record.target.usual_need.is_in_target_units:
        record = _by_origin(record)
    is_one_line_a_row = lines.ids is None and len(lines.row_of_line) == record.n_rows
    record = replace(
        record,
        notes=(*record.notes, *notes),
        index=index_digests(table),
        row_names=row_names(table) if is_one_line_a_row else _as_names(lines.ids),
        frame_rows=None if is_one_line_a_row else lines.row_of_line,
    )
    by_run = [
        replace(
            record, models={model: record.models[names[index]] for model, names in runs.items() if index < len(names)}
        )
        for index in range(max(map(len, runs.values())))
    ]
    return stack(by_run, "run")


def _as_names(ids: list[Any] | None) -> Array | None:
    return None if ids is None else np.array(ids, dtype=object if isinstance(ids[0], str) else None)
