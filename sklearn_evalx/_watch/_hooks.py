"""Get between a script and scikit-learn without changing what either sees.

Estimators are reached through their base classes' `__getattribute__`, so no method is replaced, and classes that are
defined later are followed too. Only the outermost call is observed.
"""

import inspect
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

import scipy.stats
from sklearn import feature_selection, inspection, metrics, model_selection
from sklearn.base import BaseEstimator, TransformerMixin

from .._models._code import is_library_file
from .._utils._compat import validated_cell
from . import _observers as observers
from ._estimators import MOST_CALLS, Call
from ._log import Log
from ._metrics import PREDICTING
from ._observers import STATE
from ._rankings import RANKING_ATTRIBUTES, RANKING_METHODS
from ._traces import Site

STAND_IN = "<evalx>"
_PACKAGE = str(Path(__file__).parents[1])
_FITTING = ("fit", "fit_transform", "fit_resample")
_ATTRIBUTES = (*RANKING_ATTRIBUTES, "best_score_", "x_scores_")
_WATCHED = frozenset((*_FITTING, "transform", "score", *PREDICTING, *RANKING_METHODS, *_ATTRIBUTES))
_TESTS = ("ttest_ind", "mannwhitneyu", "ranksums", "kruskal", "f_oneway", "pearsonr", "spearmanr", "pointbiserialr")
_LOGS: list[Log] = []  # the last one is written
_LOCK = threading.RLock()
_get = object.__getattribute__


@cache
def is_users(file: str) -> bool:
    return not (file.startswith(("<frozen", _PACKAGE)) or is_library_file(file))


def _relay(function: Any, args: Any, kwargs: Any) -> Any: return function(*args, **kwargs)  # fmt: skip


def _called_from(frame: FrameType, function: Any) -> Callable[..., Any]:
    """The function, called from a frame that looks like the given one, so that its warnings name the same line."""
    code = _relay.__code__.replace(
        co_filename=frame.f_code.co_filename, co_firstlineno=frame.f_lineno or 1, co_name=STAND_IN
    )
    relay = FunctionType(code, frame.f_globals)
    return lambda *args, **kwargs: relay(function, args, kwargs)


def _call_at(frame: Any, *, must_be_direct: bool) -> Call | None:
    """The script's line behind a frame. None if the call is a library's own business, as in a learning curve."""
    frames, is_direct = [], True
    while frame is not None:
        module = frame.f_globals.get("__name__") or ""
        if is_users(frame.f_code.co_filename):
            frames.append(frame)
        elif module == "sklearn_evalx._watch._runner":
            break
        elif module.startswith("sklearn_evalx.") or (frames and module.startswith("sklearn.")):
            return None
        elif not frames and frame.f_code.co_name not in ("wrapper", "cross_val_score", STAND_IN):
            is_direct = False
        frame = frame.f_back
    if not frames or (must_be_direct and not is_direct):
        return None
    here, *callers = ((each.f_code.co_filename, each.f_lineno) for each in frames)
    scopes = [frames[0].f_globals, *frames[:4]]
    return Call(
        Site(*here, tuple(callers)),
        lambda: [value for scope in scopes for value in list(getattr(scope, "f_locals", scope).values())],
    )


def _observed(observer: Any, frame: FrameType, function: Any, args: Any, kwargs: Any, *, must_be_direct: bool) -> Any:
    """Call the function, and let `observer` see it. An observer is a generator, which yields the arguments to use.

    A fault in it costs the trail, and never the script.
    """
    run = _called_from(frame, function)
    if STATE.is_busy or not _LOGS or (call := _call_at(frame, must_be_direct=must_be_direct)) is None:
        return run(*args, **kwargs)
    log, STATE.is_busy = _LOGS[-1], True
    try:
        key = (*call.site[:2], getattr(function, "__name__", ""))
        log.n_calls[key] += 1
        if log.n_calls[key] > MOST_CALLS and observer is not observers.of_test:  # which may run once for each column
            log.lose(call.site, f"only the first {MOST_CALLS} calls from one line are followed")
            log.forget(getattr(function, "__self__", None) if key[2] in _FITTING else None)
            return run(*args, **kwargs)
        steps, changed = observer(log, call, function, args, kwargs), None
        with _following(log, call):
            changed = next(steps)
        args, kwargs = changed or (args, kwargs)
        results = [run(*args, **kwargs)]
        with _following(log, call):
            steps.send(results)
        return results[0]
    finally:
        STATE.is_busy, STATE.captured = False, None


@contextmanager
def _following(log: Log, call: Call) -> Iterator[None]:
    try:
        with _LOCK, observers.quiet_numbers(), suppress(StopIteration):
            yield
    except Exception as error:
        log.lose(call.site, f"the call could not be followed ({type(error).__name__}: {error})")


class _Method:
    """Stands in for a bound method: it has the same attributes and signature, and pickles as the method does."""

    def __init__(self, estimator: Any, name: str, method: Any) -> None:
        vars(self).update(_estimator=estimator, _name=name, __wrapped__=method, __doc__=method.__doc__)

    def __call__(*args: Any, **kwargs: Any) -> Any:
        self, frame = args[0], sys._getframe(1)
        if STATE.captured is not None:
            return observers.capture(
                self._estimator, self._name, _called_from(frame, self.__wrapped__), args[1:], kwargs
            )
        observer = partial(observers.of_method, self._estimator, self._name)
        return _observed(observer, frame, self.__wrapped__, args[1:], kwargs, must_be_direct=self._name in _FITTING)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:  # type: ignore[override]
        return type(self.__wrapped__)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return getattr, (self._estimator, self._name)

    def __eq__(self, other: object) -> bool:
        return self.__wrapped__ == (other.__wrapped__ if type(other) is _Method else other)

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


def _getattribute(self: Any, name: str) -> Any:
    if name not in _WATCHED:
        return _get(self, name)
    if STATE.is_busy:
        is_wanted = STATE.captured is not None and name in PREDICTING
        return _Method(self, name, _get(self, name)) if is_wanted else _get(self, name)
    frame = sys._getframe(1)
    if not is_users(frame.f_code.co_filename):  # a display or a scorer may test a model that the script fitted
        is_wanted = name in PREDICTING and any(log.fit_of(self) for log in _LOGS[-1:])
        return _Method(self, name, _get(self, name)) if is_wanted else _get(self, name)
    if name in _ATTRIBUTES:
        return _observed(observers.of_attribute, frame, _get, (self, name), {}, must_be_direct=True)
    return _Method(self, name, value) if callable(value := _get(self, name)) else value


def _hooked(function: Any, observer: Any, *, must_be_direct: bool = True) -> Any:
    @wraps(function)
    def hook(*args: Any, **kwargs: Any) -> Any:
        if STATE.is_busy and STATE.captured is None:
            return _called_from(sys._getframe(1), function)(*args, **kwargs)
        if STATE.is_busy and observer is observers.of_metric:
            return observers.capture(None, hook, _called_from(sys._getframe(1), function), args, kwargs)
        return _observed(observer, sys._getframe(1), function, args, kwargs, must_be_direct=must_be_direct)

    return hook


def _functions() -> Iterator[tuple[Any, Any]]:
    """scikit-learn's functions that are observed, each with its observer."""
    yield model_selection.train_test_split, observers.of_split
    yield model_selection.cross_validate, observers.of_cross_validate
    yield model_selection.cross_val_predict, observers.of_cross_val_predict
    yield inspection.permutation_importance, observers.of_ranking
    for name in ("f_classif", "chi2", "f_regression", "r_regression", "mutual_info_classif", "mutual_info_regression"):
        yield getattr(feature_selection, name), observers.of_ranking
    for function in filter(validated_cell, vars(metrics).values()):
        if next(iter(inspect.signature(function).parameters), "") in ("y_true", "y1"):
            yield function, observers.of_metric


def _install(undo: ExitStack) -> None:
    for base in (BaseEstimator, TransformerMixin):
        base.__getattribute__ = _getattribute
        undo.callback(delattr, base, "__getattribute__")
    for function, observer in dict(_functions()).items():
        if cell := validated_cell(function):
            undo.callback(setattr, cell, "cell_contents", cell.cell_contents)
            cell.cell_contents = _hooked(
                cell.cell_contents, observer, must_be_direct=observer is not observers.of_metric
            )
    for name in _TESTS:
        test = getattr(scipy.stats, name)
        hook = _hooked(test, observers.of_test)
        for module in (scipy.stats, sys.modules[test.__module__]):  # pickle looks for it where it was defined
            undo.callback(setattr, module, name, test)
            setattr(module, name, hook)
    with suppress(ImportError):
        from pandas import DataFrame

        for name in ("corr", "corrwith"):
            undo.callback(setattr, DataFrame, name, getattr(DataFrame, name))
            setattr(DataFrame, name, _hooked(getattr(DataFrame, name), observers.of_correlation))


_UNDO = ExitStack()


@contextmanager
def writing(log: Log) -> Iterator[None]:
    """Write to `log` what the user's code does. A block inside it hands over what it saw when it ends."""
    with _LOCK:
        _LOGS.append(log)
        log.clock = _LOGS[0].clock
        if len(_LOGS) == 1:
            _install(_UNDO)
    try:
        yield
    finally:
        with _LOCK:
            _LOGS.remove(log)
            if _LOGS:
                _LOGS[-1].absorb(log)
            else:
                _UNDO.close()


@contextmanager
def unobserved() -> Iterator[None]:
    was_busy, STATE.is_busy = STATE.is_busy, True
    try:
        yield
    finally:
        STATE.is_busy = was_busy
