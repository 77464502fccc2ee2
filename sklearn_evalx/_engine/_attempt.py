"""One task in one worker. Its warnings, its failure and its duration come back as data."""

import pickle
import time
import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

import joblib

Caught = tuple[type[Warning], str, str, int]


@dataclass(frozen=True)
class Failure:
    summary: str
    details: str
    error: BaseException | None

    def __reduce__(self) -> tuple[Any, ...]:
        # An exception that cannot be unpickled would break the whole pool.
        return Failure, (self.summary, self.details, self.error if _survives(self.error) else None)

    @property
    def cause(self) -> BaseException:
        if self.error is not None and self.error.__traceback__ is None:
            self.error.__cause__ = RuntimeError(f"in a worker:\n{self.details}")
        return self.error or RuntimeError(f"in a worker:\n{self.details}")


def _survives(value: Any) -> bool:
    try:
        pickle.loads(pickle.dumps(value))
    except Exception:
        return False
    return True


def with_warnings(function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[Caught]]:
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        value = function(*arguments)
    caught = dict.fromkeys((w.category, str(w.message), w.filename, w.lineno) for w in seen)
    return value, [(kind if _survives(kind) else UserWarning, *rest) for kind, *rest in caught]  # type: ignore[misc]


def attempt(
    function: Callable[..., Any], shared: Any, task: Any, alone: bool = False
) -> tuple[Any, list[Caught], float]:
    """The task's value or `Failure`, its warnings, and the seconds that it took."""
    start = time.perf_counter()
    try:
        with joblib.parallel_config(backend="sequential") if alone else nullcontext():
            value, caught = function(shared, task)
    except Exception as error:
        value, caught = Failure(f"{type(error).__name__}: {error}", traceback.format_exc(), error), []
    return value, caught, time.perf_counter() - start
