"""Run the checks of the data on the splits that a script made."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy.sparse import issparse, vstack

from .._record._findings import Finding
from .._utils._typing import Data
from ..validation import check_leakage
from ._faults import Fault
from ._in_steps import InSteps
from ._replay import NoReplay, first_line, picked_table, raw
from ._scores import Score
from ._traces import TIED, Inserted, Picked, Trace

_MOST_ROWS, _MOST_TABLES = 20_000, 8
_REMEDIES = {
    "duplicate_rows": "Drop the copies, or make them only after the split.",
    "hidden_groups": "Keep each subject on one side, with GroupKFold or GroupShuffleSplit.",
    "synthetic_rows": "Oversample only the training rows.",
    "encoded_target": "Encode inside the model, with TargetEncoder.",
    "preselected_features": "Choose the columns inside the model, in a Pipeline.",
    "time_order": "Train on earlier rows and test on later ones, as TimeSeriesSplit does.",
    "identifier_column": "Drop that column.",
    "target_in_features": "Drop that column, unless it is known when the prediction is made.",
}


def _stacked(first: Data, second: Data) -> Data:
    if issparse(first):
        return vstack([first, second]).tocsr()
    if hasattr(first, "columns"):
        return nw.concat([nw.from_native(first), nw.from_native(second)]).to_native()
    return [*first, *second] if isinstance(first, list) else np.concatenate([first, second])


def _some(trace: Trace, n_rows: int) -> Any:
    """The real rows or, of many, a sample that keeps copies together."""
    return (trace.rows >= 0) & (trace.source.keys[trace.rows] >> np.uint64(40) < 2**24 * _MOST_ROWS / n_rows)


def _findings(score: Score, *, with_dropped: bool = False) -> tuple[list[Finding], Any, Any]:
    """The findings, a mask of the tested rows, and the rows' positions in their source, if they have just one.

    `with_dropped` adds the columns that the script left out, other than the target.
    """
    fit, test = score.first.fit, score.first.test
    n_rows = len(fit.rows) + len(test)
    in_train, in_test = _some(fit.rows, n_rows), _some(test, n_rows)
    y, n_train = np.concatenate([np.asarray(fit.y)[in_train], np.asarray(score.first.y)[in_test]]), int(in_train.sum())
    task = "auto" if y.dtype.names or y.ndim > 1 else "regression" if score.classes is None else "classification"
    rows = np.append(fit.rows.rows[in_train], test.rows[in_test])
    if test.source is not fit.rows.source or len(np.unique(rows)) < len(rows):
        X, order = _stacked(picked_table(fit.rows.take(in_train)), picked_table(test.take(in_test))), None
        splits = [(np.arange(n_train), np.arange(n_train, len(y)))]
    else:
        order = np.sort(rows)  # the order of the rows is evidence of subjects and of time
        X, y = picked_table(fit.rows, order), y[np.argsort(rows)]
        if with_dropped:
            X = raw(replace(fit.rows, rows=order))
            X = X[[name for name in X.columns if name in fit.form.names or len(set(X[name])) > len(set(y))]]
        picks = [[step for step in trial.fit.rows.steps if isinstance(step, Picked)] for trial in score.trials]
        trials = [trial for trial, own in zip(score.trials, picks, strict=True) if own == picks[0]]
        sides = [[np.flatnonzero(np.isin(order, side.rows)) for side in (t.fit.rows, t.test)] for t in trials]
        splits = [(np.setdiff1d(train, tested), tested) for train, tested in sides if len(tested)]
    is_tested = np.isin(np.arange(len(y)), np.concatenate([tested for _, tested in splits]))
    return check_leakage(X, y, cv=splits, task=task), is_tested, order


def faults_in_data(steps: InSteps, checked: dict[Any, list[Fault]]) -> Iterator[Fault]:
    """`checked` holds the faults of each table and split that was looked at before."""
    for score in steps.log.held_out:
        fit, test = score.first.fit, score.first.test
        picks = tuple(step for step in fit.rows.steps if isinstance(step, Picked | Inserted))
        key = fit.rows.source, picks, len(score.trials), hash(test.rows.tobytes())
        try:
            if key not in checked:
                if score.first.y is None or TIED in (*fit.rows.steps, *test.steps):
                    raise NoReplay("no labels were seen for its rows" if score.first.y is None else TIED.name)
                if len(checked) >= _MOST_TABLES:
                    raise NoReplay(f"only the first {_MOST_TABLES} splits are")
                checked[key] = []
                checked[key] += _faults_of(score, steps)
            yield from checked[key]
        except Exception as error:
            reason = error if isinstance(error, NoReplay) else first_line(error)
            steps.log.lose(score.site, f"its data were not checked ({reason})")


def _faults_of(score: Score, steps: InSteps) -> Iterator[Fault]:
    findings, is_tested, order = _findings(score)
    explained = {fault.code for fault in steps.faults(score)}
    if not is_tested.all():  # the training rows may choose the columns
        explained.add("preselected_features")
    source, steps_taken = score.first.test.source, score.first.fit.rows.steps
    is_whole, of_dropped = order is not None and len(order) == len(source.keys), []
    if (
        is_whole
        and not findings
        and hasattr(source.data, "columns")
        and any(isinstance(s, Picked) for s in steps_taken)
    ):
        # A dropped ID names the subjects. It may also be the target in finer steps, so the cost must confirm it.
        of_dropped = [each for each in _findings(score, with_dropped=True)[0] if each.code == "hidden_groups"]
    for finding in (each for each in (*findings, *of_dropped) if each.code in _REMEDIES.keys() - explained):
        if finding.rows is not None and not is_tested[finding.rows].any():
            continue
        fault = Fault(finding.code, score.site, "the data", finding.message, _REMEDIES[finding.code], score)
        if finding.groups is not None and is_whole:
            replay = steps.replay(score, own_folds=True, groups=finding.groups)
            fault = replace(
                fault, replay=replay, honestly="in 5 folds that keep such rows together", is_minor=bool(of_dropped)
            )
        elif finding.columns and finding.code in ("encoded_target", "identifier_column", "target_in_features"):
            fault = replace(
                fault,
                replay=steps.replay(score, blanked=tuple(finding.columns)),
                honestly="without that column",
                is_minor=finding.code == "target_in_features",
            )
        yield fault
