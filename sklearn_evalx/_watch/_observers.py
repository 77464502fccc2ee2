"""Turn each observed call into entries of the log.

An observer is a generator. It looks at the arguments, yields those that the call should get (None for the same), and
is then sent a list that holds the result.
"""

import inspect
import threading
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.model_selection import check_cv

from .._inputs import count_rows
from .._utils._compat import calls_own_score
from .._utils._typing import Array, Split
from ._estimators import MOST_CALLS, Call
from ._fingerprints import fingerprint, is_array, shape_of
from ._log import Log
from ._metrics import PREDICTING, Metric, match, metric_of_scorer
from ._rankings import RANKING_METHODS, Tested, unordered_keys
from ._scores import Score

Observer = Generator[Any, list[Any], None]
_MOST_TESTED = 300_000
quiet_numbers = partial(np.errstate, all="ignore")


class Captured(NamedTuple):
    """A prediction or, without a `model`, a measure that an observed call made on its way."""

    model: Any
    method: Any
    arguments: Any
    result: Any


class _State(threading.local):
    is_busy = False  # inside an observed call
    captured: dict[Any, Captured] | None = None  # the latest of each kind, if that call wants them


STATE = _State()


def capture(model: Any, method: Any, function: Any, args: Any, kwargs: Any) -> Any:
    captured, STATE.captured = STATE.captured, None  # a forest's trees are of no interest
    try:
        result = function(*args, **kwargs)
    finally:
        STATE.captured = captured
    if captured is not None:
        key = method, getattr(result, "shape", ())[:1]
        captured.pop(key, None)
        captured[key] = Captured(model, method, None if model is not None else (args, kwargs), result)
    return result


def _outputs_in(captured: Mapping[Any, Captured], n_rows: int) -> dict[str, Array]:
    """What the last model to predict gave for this many rows. Earlier ones are steps, or the candidates of a search."""
    made = [each for each in captured.values() if each.model is not None and np.shape(each.result)[:1] == (n_rows,)]
    return {each.method: np.array(each.result) for each in made if each.model is made[-1].model}


def _named(function: Any, args: Any, kwargs: Any) -> dict[str, Any]:
    return dict(inspect.signature(function).bind(*args, **kwargs).arguments)


def _measure_in(captured: Mapping[Any, Captured], outputs: Mapping[str, Array]) -> tuple[Metric | None, Any]:
    """The measure that `score` took of these outputs, and its value."""
    for each in (each for each in captured.values() if each.model is None):
        _, (_, given), *options = _named(each.method, *each.arguments).items()
        if isinstance(each.result, float) and (found := match(np.asarray(given), outputs)):
            return Metric(inspect.unwrap(each.method), *found, {k: v for k, v in options if v is not None}), each.result
    return None, None


def _X_and_y(args: Any, kwargs: Any) -> tuple[Any, Any, dict[str, Any]]:
    options = dict(kwargs)
    X = args[0] if args else options.pop("X", options.pop("raw_documents", None))
    return X, args[1] if len(args) > 1 else options.pop("y", None), options


def of_method(estimator: Any, name: str, log: Log, call: Call, _: Any, args: Any, kwargs: Any) -> Observer:
    X, y, options = _X_and_y(args, kwargs)
    if name.startswith("fit"):
        log.forget(estimator)
    is_for_labels = type(estimator).__name__ in ("LabelEncoder", "LabelBinarizer", "MultiLabelBinarizer")
    given = None if name in RANKING_METHODS or is_for_labels else log.read(X, call)
    captured: dict[Any, Captured] = {}
    STATE.captured = captured if name == "score" else None
    started = perf_counter()
    (result,) = yield None
    STATE.captured = None
    if name in RANKING_METHODS and hasattr(estimator, "get_support"):
        log.ranked(estimator, name, result, call)
    if given is None:
        return
    if name.startswith("fit"):
        log.fitted(estimator, given, y, options, call, perf_counter() - started)
    if name.endswith("transform"):
        log.transformed(estimator, given, result, call)
    elif name == "fit_resample":
        log.resampled(estimator, given, result)
    elif name != "fit" and log.fit_of(estimator) is None:
        log.lose(call.site, f"{type(estimator).__name__} was fitted where it could not be seen")
    elif name in PREDICTING:
        log.predicted(estimator, given.trace, {name: result[0] if isinstance(result, tuple) else result}, call)
    elif name == "score" and (
        kept := log.predicted(estimator, given.trace, _outputs_in(captured, len(given.trace)), call)
    ):
        log.scored(*kept, y, *_measure_in(captured, kept[1].outputs))


def of_attribute(log: Log, call: Call, _: Any, args: Any, kwargs: Any) -> Observer:
    (value,) = yield None
    estimator, name = args
    if name == "best_score_" and hasattr(estimator, "scorer_"):
        log.read_best_score(estimator, value, call)
    elif name == "x_scores_":
        log.projected(estimator, value, call)
    elif name != "best_score_" and (is_array(value) or isinstance(value, tuple)):
        log.ranked(estimator, name, value, call)


def of_metric(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Observer:
    (value,) = yield None
    (_, first), (_, second), *options = _named(function, args, kwargs).items()
    log.measured(function, (np.asarray(first), np.asarray(second)), dict(options), value, call)


def of_ranking(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Observer:
    options = _named(function, args, kwargs)
    given, y = log.read(options.pop("X"), call), options.pop("y")
    (output,) = yield None
    if given:
        again = None if "estimator" in options else partial(function, **options)
        log.ranked_by(function.__name__, again, given, y, output, call)


def of_correlation(log: Log, call: Call, _: Any, args: Any, kwargs: Any) -> Observer:
    yield None
    log.correlations.append((next(log.clock), call.site, len(args[0])))


def of_test(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Observer:
    """Its samples are a column's rows by class, or else a column and the target."""
    (result,) = yield None
    samples = [np.asarray(sample, dtype=float) for sample in args if np.ndim(sample)]
    pvalues = np.ravel(result[1]).tolist()
    keys = [unordered_keys(sample.T if kwargs.get("axis") in (1, -1) else sample) for sample in samples]
    keys = [each for each in keys if len(each) == len(pvalues)]
    for each in (*keys, np.sum(keys, axis=0)) if keys else ():
        if len(log.tested) < _MOST_TESTED:
            log.tested |= {
                key: Tested(p, function.__name__, call.site) for key, p in zip(each.tolist(), pvalues, strict=True)
            }


def of_split(log: Log, call: Call, _: Any, args: Any, kwargs: Any) -> Observer:
    """The positions are split along with the data, which draws no more random numbers."""
    (outputs,) = yield (*args, np.arange(count_rows(args[0], "X"))), kwargs
    test, train = outputs.pop(), outputs.pop()
    log.split(args, outputs, (train, test), call)


@dataclass
class _Spy:
    """A splitter that notes each split as it is drawn, and what was predicted before the next is asked for."""

    splitter: Any
    splits: list[Split]
    outputs: list[dict[str, Array]]

    def split(self, *args: Any, **kwargs: Any) -> Iterator[Split]:
        for train, test in self.splitter.split(*args, **kwargs):
            if is_kept := len(self.splits) < 10 * MOST_CALLS:
                self.splits.append((np.asarray(train), np.asarray(test)))
            yield train, test
            if is_kept and STATE.captured is not None:
                self.outputs.append(_outputs_in(STATE.captured, len(test)))
                STATE.captured.clear()

    def __getattr__(self, name: str) -> Any:
        return (
            getattr(vars(self)["splitter"], name) if "splitter" in vars(self) else object.__getattribute__(self, name)
        )


def _cross_validation(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Generator[Any, list[Any], Any]:
    """The arguments by name, the splits, the score if it could be followed, and the call's result."""
    named = _named(function, args, kwargs)
    model, given = named["estimator"], log.read(named["X"], call)
    cv = named.get("cv")
    if cv is None or isinstance(cv, int) or not hasattr(cv, "split"):
        cv = check_cv(cv, named.get("y"), classifier=is_classifier(model))
    spy, started = _Spy(cv, [], []), perf_counter()
    STATE.captured = {} if named.get("n_jobs") in (None, 1) else None
    (result,) = yield args, {**kwargs, "cv": spy}
    STATE.captured = None
    spy.splits = [(np.flatnonzero(a), np.flatnonzero(b)) if a.dtype == bool else (a, b) for a, b in spy.splits]
    score = given and log.cross_validated(model, given, named, spy.splits, call, perf_counter() - started)
    return named, spy, score, result


def _first_scorer(model: Any, scoring: Any) -> tuple[str, Any]:
    """The key of cross_validate's first score, and its scorer. That is None for the model's usual `score`."""
    if isinstance(scoring, dict):
        name, scoring = next(iter(scoring.items()))
    elif isinstance(scoring, list | tuple | set):
        name = scoring = min(scoring) if isinstance(scoring, set) else scoring[0]
    else:
        name = "score"
    is_own = scoring is None or calls_own_score(scoring)
    return f"test_{name}", getattr(model, "scoring", None) if is_own else scoring


def of_cross_validate(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Observer:
    score: Score | None
    named, spy, score, result = yield from _cross_validation(log, call, function, args, kwargs)
    if score is None:
        return
    key, scorer = _first_scorer(named["estimator"], named.get("scoring"))
    score.is_scored, score.metric = True, metric_of_scorer(scorer, score.classes)
    is_known = key in result and (score.metric or scorer is None)
    for place, trial in enumerate(score.trials):
        if is_known:
            trial.value = result[key][place] * (score.metric.direction if score.metric else 1)
        if place < len(spy.outputs) and not (
            named.get("return_train_score") and len(trial.test) == len(trial.fit.rows)
        ):
            trial.outputs = spy.outputs[place]
    if not score.first.outputs:
        score.elsewhere = log.tracer.source_of(named["X"], fingerprint(named["X"]), call.site), spy.splits


def of_cross_val_predict(log: Log, call: Call, function: Any, args: Any, kwargs: Any) -> Observer:
    named, spy, score, result = yield from _cross_validation(log, call, function, args, kwargs)
    if score is not None and (shape_of(result) or isinstance(result, np.ndarray)):
        for trial, (_, test) in zip(score.trials, spy.splits, strict=False):
            trial.outputs = {named.get("method", "predict"): result[test]}
