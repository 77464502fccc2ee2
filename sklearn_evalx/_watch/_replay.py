"""Do a script's steps again, on the training rows alone, to see what a leak was worth."""

import copy
import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from narwhals.dependencies import get_pandas
from scipy.sparse import issparse
from sklearn.base import clone
from sklearn.model_selection import GroupKFold, KFold, StratifiedKFold, train_test_split

from .._engine._seeding import seeded_globals
from .._inputs import column_names
from .._utils._compat import safe_indexing
from .._utils._typing import Array, Data, IntArray
from ._estimators import Search, stopping_arguments
from ._fingerprints import fingerprint
from ._hooks import unobserved
from ._rankings import Ranking
from ._scores import Results, Score, Trial
from ._traces import BY_HAND, TIED, Fit, Form, Inserted, Picked, Resampled, Step, Trace


class NoReplay(Exception):
    """Why the honest score cannot be had."""


@contextmanager
def quietly(seed: int = 0) -> Iterator[None]:
    """Run the user's estimators unseen: no output, no warnings, and the random streams as they were."""
    with unobserved(), seeded_globals(seed, 0), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
            yield


def raw(trace: Trace) -> Data:
    if trace.source.data is None:
        raise NoReplay("the data are too large to keep")
    X = safe_indexing(trace.source.data, trace.rows)
    if trace.source.is_shared and (fingerprint(X).rows != trace.source.keys[trace.rows]).any():
        raise NoReplay("the script has changed its data in place")
    return X


def in_form(X: Data, form: Form) -> Data:
    X = X.toarray() if issparse(X) and not form.is_sparse else X
    if isinstance(X, np.ndarray) and X.shape[1:] == (len(form.names),) and get_pandas():
        return get_pandas().DataFrame(X, columns=form.names).infer_objects()
    if hasattr(X, "iloc") and form.categorical:
        return X.astype({name: kind for name, kind in form.categorical.items() if name in X.columns})
    return np.asarray(X) if hasattr(X, "columns") and not form.names else X


def as_given(X: Data, y: Array | None, form: Form) -> tuple[Any, ...]:
    """The arguments of `fit`, in the containers that the script used."""
    X = in_form(X, form)
    if y is None:
        return (X,)
    return X, get_pandas().Series(y, index=X.index if hasattr(X, "iloc") else None) if form.has_series else y


def _with_columns(X: Data, columns: Sequence[int], values: Data) -> Data:
    values = values.toarray() if issparse(values) else np.asarray(values)
    X = X.tolil() if issparse(X) else copy.copy(X)
    if hasattr(X, "isetitem"):
        X.isetitem(list(columns), values)
    else:
        X[:, list(columns)] = values
    return X.tocsr() if issparse(X) else X


def _labels_for(fit: Fit, train: Trace, y: Array) -> Array | None:
    """A step may have had other labels than the model, such as indicators of the classes."""
    if fit.y is None or fit.rows.source is not train.source or len(train) != len(y):
        return None if fit.y is None else y
    place = np.full(len(train.source.keys) + 1, -1)
    place[fit.rows.rows] = np.arange(len(fit.rows))
    return fit.y[place[train.rows]] if (place[train.rows] >= 0).all() else y


def tables_of(
    train: Trace, test: Trace, y: Array, rankings: Mapping[Step, Ranking], blanked: Sequence[Any] = ()
) -> tuple[Data, Array, Data]:
    """The training table, its labels and the test table, with every step refitted on the training rows.

    Hand-picked columns are chosen anew by their `rankings`. The `blanked` columns of the first estimator's input get
    one value in all rows.
    """
    X, X_test = raw(train), raw(test)
    for step in (*train.steps, None):
        if blanked and not isinstance(step, Picked | Inserted):
            places = [names.index(name) for name in blanked] if (names := column_names(X)) else list(blanked)
            first = safe_indexing(X, places, axis=1)
            X, X_test = (
                _with_columns(t, places, safe_indexing(first, np.zeros(t.shape[0], dtype=int))) for t in (X, X_test)
            )
            blanked = ()
        if step is None:
            break
        if isinstance(step, Picked):
            if (ranking := rankings.get(step)) and ranking.rank is None:
                raise NoReplay(f"{ranking.name} cannot be repeated")
            pick = replace(step, columns=tuple(ranking.chosen(step, X, y).tolist())) if ranking else step
            X, X_test = pick.of(X), pick.of(X_test)
        elif isinstance(step, Inserted) and step.part is not None and train.source is test.source:
            new, _, new_test = tables_of(step.part.take(train.rows), step.part.take(test.rows), y, rankings)
            X, X_test = _with_columns(X, step.columns, new), _with_columns(X_test, step.columns, new_test)
        elif step.template is None:
            raise NoReplay(step.name if step in (BY_HAND, TIED) else f"{step.name} cannot be fitted again")
        elif step.fit is None:
            try:  # it may have nothing to learn, as a HashingVectorizer
                X, X_test = step.template.transform(X), step.template.transform(X_test)
            except (ValueError, AttributeError):
                raise NoReplay(f"{step.name} cannot be fitted again") from None
        elif isinstance(step, Resampled):
            X, y = clone(step.template).fit_resample(*as_given(X, y, step.fit.form))
            y = np.asarray(y)
        else:
            arguments = as_given(X, _labels_for(step.fit, train, y), step.fit.form)
            X, X_test = _refitted(step.template, arguments, in_form(X_test, step.fit.form))
    return X, y, X_test


def _refitted(template: Any, arguments: tuple[Any, ...], X_test: Data) -> tuple[Data, Data]:
    step = clone(template)
    output = (
        step.fit_transform(*arguments)
        if hasattr(step, "fit_transform")
        else step.fit(*arguments).transform(arguments[0])
    )
    return output[0] if isinstance(output, tuple) else output, step.transform(X_test)


@dataclass
class Replay:
    """How to do one score honestly. Every step is refitted, and the fields say what else is to change."""

    score: Score
    rankings: Mapping[Step, Ranking] = field(default_factory=dict)
    search: Search | None = None  # which stands in for the model that it tuned
    own_folds: bool = False  # the script has no honest split, so its rows are cross-validated
    groups: Array | None = None  # by row of the source, for those folds
    blanked: tuple[Any, ...] = ()

    @property
    def key(self) -> Any:
        return self.score, self.search, self.own_folds, self.groups is None, self.blanked

    @property
    def seconds(self) -> float:
        """A guess at the time, from the script's own fits."""
        fit = self.score.first.fit
        fits = [self.search.fit if self.search else fit, *(step.fit for step in fit.rows.steps)]
        fits += [ranking.fit for ranking in self.rankings.values()]
        return sum(fit.seconds for fit in fits if fit) * (5 if self.own_folds else len(self.score.trials))

    def _folds(self) -> Iterator[Trial]:
        trial = self.score.first
        rows, y = trial.fit.rows, np.asarray(trial.fit.y)
        if trial.is_held_out and trial.test.source is rows.source:
            both = np.append(rows.rows, trial.test.rows)
            both, first = (each[np.unique(both) >= 0] for each in np.unique(both, return_index=True))
            rows = Trace(rows.source, both, both >= 0, dict.fromkeys(rows.steps, both >= 0))
            y = np.concatenate([y, np.asarray(trial.y)])[first]
        groups = None if self.groups is None else self.groups[rows.rows]
        kind = KFold if self.score.classes is None or y.ndim > 1 else StratifiedKFold
        splitter = kind(5, shuffle=True, random_state=0) if groups is None else GroupKFold(5)
        for train, test in splitter.split(y, y, groups):
            options = {
                name: np.asarray(v)[train]
                for name, v in trial.fit.options.items()
                if _is_by_row(name, v) and len(v) == len(y)
            }
            yield Trial(
                replace(trial.fit, rows=rows.take(train), y=y[train], options=options), rows.take(test), y[test]
            )

    def _result(self, trial: Trial) -> tuple[Array, Mapping[str, Array]]:
        fit, template, measure = trial.fit, (self.search or self.score).template, self.score.measure
        if trial.y is None or fit.y is None or measure is None:
            raise NoReplay("the labels of the test rows, or their measure, were not seen")
        if template is None:
            raise NoReplay("the model cannot be cloned")
        is_real = trial.test.rows >= 0
        test, kept = trial.test.take(is_real), fit.rows.rows >= 0
        if fit.rows.source is test.source:
            kept &= ~(np.isin(fit.rows.rows, test.rows[test.is_sure | (not trial.is_held_out)]))
        if any(isinstance(step, Resampled) for step in fit.rows.steps):  # whose copies may stand for their originals
            kept &= np.isin(np.arange(len(kept)), np.unique(fit.rows.rows, return_index=True)[1])
            kept &= ~np.isin(fit.rows.rows, test.rows) | (fit.rows.source is not test.source)
        X, y, X_test = tables_of(fit.rows.take(kept), test, fit.y[kept], self.rankings, self.blanked)
        X, X_test = in_form(X, fit.form), in_form(X_test, fit.form)
        options = {name: np.asarray(v)[kept] if _is_by_row(name, v) else v for name, v in fit.options.items()}
        if names := stopping_arguments(options):
            X, X_val, y, y_val = train_test_split(X, y, test_size=0.2, random_state=0)
            options |= {name: [(X_val, y_val)] if name.endswith("eval_set") else X_val for name in names}
            options |= {name: y_val for name in options if name.endswith(("y_val", "eval_y"))}
        model = clone(template).fit(*as_given(X, y, fit.form), **copy.deepcopy(options))
        return trial.y[is_real], measure.outputs_of(model, X_test)

    def run(self, seed: int = 0) -> Results:
        if not self.score.is_whole:
            raise NoReplay("not every split was kept")
        try:
            with quietly(seed):
                return list(map(self._result, self._folds() if self.own_folds else self.score.trials))
        except NoReplay:
            raise
        except Exception as error:
            raise NoReplay(f"the replay failed ({first_line(error)})") from None


def _is_by_row(name: str, value: Any) -> bool:
    return name.endswith(("sample_weight", "groups")) and value is not None


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0].rstrip('.')}"


def fetch_outputs(score: Score) -> None:
    """Refit a cross-validation whose predictions stayed in other processes."""
    if score.elsewhere and score.elsewhere[0].data is not None and (measure := score.measure):
        (source, splits), score.elsewhere = score.elsewhere, None
        for trial, (train, test) in zip(score.trials, splits, strict=False):
            model = clone(score.template).fit(safe_indexing(source.data, train), trial.fit.y, **trial.fit.options)
            trial.outputs = measure.outputs_of(model, safe_indexing(source.data, test))


def picked_table(trace: Trace, rows: IntArray | None = None) -> Data:
    """The raw rows, with the columns that the first estimator was given."""
    X = raw(trace if rows is None else replace(trace, rows=rows))
    for step in trace.steps:
        if isinstance(step, Picked):
            X = step.of(X)
        elif not isinstance(step, Inserted):
            break
    return X
