"""Write down what a script does with its estimators. Nothing is judged here."""

import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from narwhals.dependencies import is_pandas_dataframe, is_pandas_series
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from .._engine._inspection import chosen_params
from .._models._structure import final_step, is_estimator, parts
from .._utils._typing import Array, Data, Split
from ._fingerprints import Fingerprint, fingerprint, is_flat, shape_of, vector_of
from ._metrics import metric_of_scorer
from ._rankings import Ranking, Tested, function_strengths, refitted_strengths, strengths_of
from ._scores import Score, Trial, template_of
from ._tracer import Tracer
from ._traces import Fit, Form, Resampled, Site, Step, Trace

MOST_CALLS = 300  # that are followed from one line: a loop shows its faults long before
_STOPPING_ARGUMENTS = ("eval_set", "eval_X", "X_val")


@dataclass(frozen=True)
class Call:
    site: Site
    variables: Callable[[], Iterable[Any]]  # the values in the script's scope


@dataclass(frozen=True)
class Input:
    """A table as it was before a call, which may change it."""

    table: Fingerprint
    trace: Trace
    categorical: dict[Any, Any]  # the types of a pandas frame's categorical columns


@dataclass(eq=False)
class Search:
    """A fit that tuned settings by cross-validation."""

    fit: Fit
    template: Any
    kind: type
    chosen: dict[str, Any]
    position: int
    best_score: Score | None = None  # if the script read it


def _tables_in(value: Any) -> list[Data]:
    """The tables of an argument such as eval_set: one, several, or pairs of a table and its labels."""
    if not isinstance(value, list | tuple):
        return [value] if shape_of(value) and not is_flat(value) else []
    return [table for item in value for table in _tables_in(item[:1] if isinstance(item, tuple) else item)]


def stopping_arguments(options: Mapping[str, Any]) -> list[str]:
    return [name for name in options if name.rpartition("__")[2] in _STOPPING_ARGUMENTS and options[name] is not None]


def _note_vector(trace: Trace, vector: Array | None) -> None:
    if vector is not None and len(trace) == len(trace.source.keys) and (np.diff(trace.rows) == 1).all():
        trace.source.vectors[:] = [vector, *trace.source.vectors[:3]]


def _keep_labelled(fit: Fit, model: Any) -> None:
    """Leave out the rows whose labels the fit did not have: those of weight 0, or marked with -1 as unlabelled."""
    assert fit.y is not None
    weight = vector_of(fit.options.get("sample_weight"), len(fit.y))
    is_kept = np.ones(len(fit.y), dtype=bool) if weight is None else weight != 0
    if type(model).__module__.startswith("sklearn.semi_supervised"):
        is_kept &= fit.y != -1
    if not is_kept.all():
        fit.rows, fit.y = fit.rows.take(is_kept), fit.y[is_kept]
        fit.options = {**fit.options, **({} if weight is None else {"sample_weight": weight[is_kept]})}


class Estimators:
    """The fits, and the tables and rankings that came of them."""

    def __init__(self) -> None:
        self.tracer, self.clock = Tracer(), count()
        self.searches: list[Search] = []
        self.rankings: list[Ranking] = []
        self.correlations: list[tuple[int, Site, int]] = []  # the position, the line and the number of rows
        self.tested: dict[int, Tested] = {}  # by the columns' unordered keys
        self.lost: dict[tuple[str, int], str] = {}  # why the trail was lost, by file and line
        self.n_calls: Counter[tuple[str, int, str]] = Counter()
        self._fits: dict[int, tuple[weakref.ref[Any], Fit]] = {}

    def lose(self, site: Site, reason: str) -> None:
        self.lost.setdefault(site[:2], reason)

    def fit_of(self, estimator: Any) -> Fit | None:
        """The fit that made this estimator or, for a slice of a Pipeline, its last step."""
        reference, fit = self._fits.get(id(estimator), (None, None))
        if reference is not None and reference() is estimator:
            return fit
        return self.fit_of(estimator.steps[-1][1]) if isinstance(estimator, Pipeline) and estimator.steps else None

    def forget(self, estimator: Any) -> None:
        self._fits.pop(id(estimator), None)

    def read(self, X: Data, call: Call) -> Input | None:
        if not shape_of(X):
            return None
        types = X.dtypes.items() if is_pandas_dataframe(X) else ()
        categorical = {name: kind for name, kind in types if hasattr(kind, "categories")}
        return Input(*self.tracer.trace(X, call.site, call.variables), categorical)

    def _register(self, estimator: Any, fit: Fit) -> None:
        key, state = id(estimator), vars(estimator)
        self._fits[key] = weakref.ref(estimator, lambda _: self._fits.pop(key, None)), fit
        named = (*(estimator.steps if isinstance(estimator, Pipeline) else ()), *state.get("transformers_", ()))
        for inner in (*(step[1] for step in named), state.get("best_estimator_"), state.get("estimator_")):
            if is_estimator(inner) and not isinstance(inner, FrozenEstimator):
                self._register(inner, fit)

    def _new_fit(self, given: Input, y: Data, call: Call, seconds: float = 0.0) -> Fit:
        form = Form(given.table.is_sparse, given.table.names, is_pandas_series(y), given.categorical)
        fit = Fit(call.site, given.trace, vector_of(y, len(given.trace)), form, seconds)
        _note_vector(given.trace, fit.y)
        return fit

    def _stopping_rows(self, options: Mapping[str, Any], call: Call) -> tuple[Trace, ...]:
        tables = [table for name in stopping_arguments(options) for table in _tables_in(options[name])]
        return tuple(given.trace for table in tables if (given := self.read(table, call)))

    def _frozen_in(self, model: Any) -> tuple[Step, ...]:
        inner = (
            [part.estimator for part, _ in parts(model) if isinstance(part, FrozenEstimator)]
            if is_estimator(model)
            else []
        )
        return tuple(Step(fit, type(each).__name__, template_of(each)) for each in inner if (fit := self.fit_of(each)))

    def fitted(
        self, estimator: Any, given: Input, y: Data, options: Mapping[str, Any], call: Call, seconds: float
    ) -> None:
        fit, model = self._new_fit(given, y, call, seconds), final_step(estimator)
        fit.options = {**options, **dict.fromkeys(stopping_arguments(options), True)}  # a replay has its own rows
        if fit.y is not None and not hasattr(estimator, "transform"):
            _keep_labelled(fit, model)
        if stopping_arguments(options) and hasattr(model, "best_iteration"):  # XGBoost heeds only the last set
            fit.stopped_on = self._stopping_rows(options, call)[-1:]
        elif stopping_arguments(options) and getattr(model, "best_iteration_", getattr(model, "do_early_stopping_", 0)):
            fit.stopped_on = self._stopping_rows(options, call)
        if getattr(model, "warm_start", False) and hasattr(model, "n_estimators"):
            self.lose(call.site, "with warm_start, the model keeps the trees of its earlier fits")
        self._register(estimator, fit)
        if fit.y is not None and "cv" in vars(model) | vars(estimator) and (chosen := chosen_params(estimator)):
            if getattr(template := template_of(estimator), "refit", True) is False:
                template.refit = True  # a replay needs the winner
            self.searches.append(Search(fit, template, type(model), chosen, next(self.clock)))

    def transformed(self, estimator: Any, given: Input, output: Any, call: Call) -> None:
        output = output[0] if isinstance(output, tuple) else output
        if not shape_of(output) or (table := fingerprint(output)).shape[0] != len(given.trace):
            return
        learner = estimator.estimator if vars(estimator).get("prefit") else estimator
        if (fit := self.fit_of(learner)) is None and hasattr(learner, "n_features_in_"):
            self.lose(call.site, f"{type(estimator).__name__} was fitted where it could not be seen")
        step = Step(fit, type(estimator).__name__, template_of(estimator))
        self.tracer.remember_output(table, given.table, given.trace.through(step))

    def projected(self, estimator: Any, output: Any, call: Call) -> None:
        """The script read the estimator's output for its training rows from an attribute, as PLS offers it."""
        fit = self.fit_of(estimator)
        for table, trace in [known for known in self.tracer.known.values() if fit and known[1] is fit.rows][:1]:
            self.transformed(estimator, Input(table, trace, {}), output, call)

    def resampled(self, sampler: Any, given: Input, output: Any) -> None:
        table, index = fingerprint(output[0]), given.table.index
        places, is_there = index.places(table.rows)
        n_kept = np.minimum(np.bincount(places[is_there], minlength=len(index.keys)), index.counts).sum()
        step = Resampled(self.fit_of(sampler), type(sampler).__name__, template_of(sampler), int(len(places) - n_kept))
        is_real = is_there & np.isin(np.arange(len(places)), table.index.first) if step.n_added else is_there
        trace = given.trace.take(index.first[places], is_real & (index.counts[places] == 1))
        steps = {**trace.steps, step: np.ones(len(trace), dtype=bool)}
        self.tracer.remember_output(
            table, given.table, replace(trace, rows=np.where(is_real, trace.rows, -1), steps=steps)
        )

    def split(self, arrays: Sequence[Data], outputs: Sequence[Data], split: Split, call: Call) -> None:
        for place, array in enumerate(arrays):
            if (place and is_flat(array)) or (given := self.read(array, call)) is None:
                continue
            for other in (other for other in arrays if other is not array and is_flat(other)):
                _note_vector(given.trace, vector_of(other, len(given.trace)))
            for side, rows in enumerate(split):
                trace = replace(given.trace.take(rows), is_test_side=bool(side))
                self.tracer.remember(given.table.of_rows(rows, outputs[2 * place + side]), trace)

    def ranked(self, estimator: Any, name: str, value: Any, call: Call) -> None:
        if (fit := self.fit_of(estimator)) is not None and fit.y is not None:
            rank = partial(refitted_strengths, template_of(estimator), name, fit)
            label, strengths = f"{type(estimator).__name__}.{name}", strengths_of(value, name, estimator)
            self.rankings.append(Ranking(label, fit, call.site, strengths, rank, next(self.clock)))

    def ranked_by(self, name: str, again: Any, given: Input, y: Data, output: Any, call: Call) -> None:
        """A function ranked the columns. `again` calls it on other rows, and is None if it cannot."""
        rank = again and (lambda X, y: function_strengths(again(X, y)))
        fit = self._new_fit(given, y, call)
        self.rankings.append(Ranking(name, fit, call.site, function_strengths(output), rank, next(self.clock)))

    def read_best_score(self, search: Any, value: float, call: Call) -> None:
        fit = self.fit_of(search)
        for each in (each for each in self.searches if each.fit is fit and each.best_score is None):
            score = each.best_score = Score.of(search, each.fit, call.site, is_scored=True)
            scoring = search.scorer_[search.refit] if isinstance(search.scorer_, dict) else search.scorer_
            score.metric = metric_of_scorer(scoring, score.classes)
            signed = value * (score.metric.direction if score.metric else 1)
            score.trials = [Trial(each.fit, each.fit.rows, each.fit.y, value=signed, position=each.position)]
