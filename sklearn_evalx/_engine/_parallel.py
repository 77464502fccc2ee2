"""Run tasks here, on other cores or on a cluster. Warnings and failures come back as data."""

import multiprocessing
import pickle
import sys
import threading
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any, NamedTuple

import joblib
from joblib.externals.loky import get_reusable_executor
from joblib.externals.loky.process_executor import TerminatedWorkerError
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.utils.parallel import Parallel, delayed

from .._inputs import check_number
from .._utils._progress import progress_bar


class Caught(NamedTuple):
    """A warning, in a form that can be sent from a worker and shown again."""

    category: type[Warning]
    message: str
    filename: str
    line: int


@dataclass(frozen=True)
class Failure:
    """A task's exception: a one-line `summary`, the traceback as `details`, and the `error` if it could be kept."""

    summary: str
    details: str
    error: BaseException | None

    def __reduce__(self) -> tuple[Any, ...]:
        # An exception that cannot be unpickled would break the whole pool.
        return Failure, (self.summary, self.details, self.error if _can_be_pickled(self.error) else None)

    @property
    def cause(self) -> BaseException:
        """The exception to raise from, with the worker's traceback attached if pickling lost it."""
        if self.error is not None and self.error.__traceback__ is None:
            self.error.__cause__ = RuntimeError(f"in a worker:\n{self.details}")
        return self.error or RuntimeError(f"in a worker:\n{self.details}")


def _can_be_pickled(value: Any) -> bool:
    try:
        pickle.loads(pickle.dumps(value))
    except Exception:
        return False
    return True


def with_warnings(function: Callable[..., Any], *arguments: Any) -> tuple[Any, list[Caught]]:
    """Call the function, and return its value with the distinct warnings that it gave."""
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        value = function(*arguments)
    caught = dict.fromkeys(Caught(w.category, str(w.message), w.filename, w.lineno) for w in seen)
    return value, [w if _can_be_pickled(w.category) else w._replace(category=UserWarning) for w in caught]


class Attempt(NamedTuple):
    value: Any  # or a `Failure`
    warnings: list[Caught]
    seconds: float


def attempt(function: Callable[..., Any], shared: Any, task: Any, alone: bool = False) -> Attempt:
    """Run `function(shared, task)`, which returns (value, warnings). An exception becomes a `Failure`.

    With `alone`, the task's own joblib parallelism is switched off.
    """
    start = time.perf_counter()
    try:
        with joblib.parallel_config(backend="sequential") if alone else nullcontext():
            value, caught = function(shared, task)
    except Exception as error:
        value = Failure(f"{type(error).__name__}: {error}", traceback.format_exc(), error)
        caught = []
    return Attempt(value, caught, time.perf_counter() - start)


_loaded_sources: dict[str, str] = {}  # the digests of the user's files when joblib's workers were last stopped


def _configured(config: dict[str, Any], function: Callable[..., Any], task: Any, shared: Any) -> Any:
    """Run one task on a Dask worker, under the caller's scikit-learn configuration."""
    with config_context(**config):
        return attempt(function, shared, task, alone=True)


def _can_start_processes() -> bool:
    """False inside another pool's worker. A thread then runs the fit, which a timeout cannot stop."""
    return not multiprocessing.current_process().daemon and threading.current_thread() is threading.main_thread()


def _identity(value: Any) -> Any:
    return value


class Workers:
    """Calls `function(shared, task) -> (value, warnings)` for each task. Each distinct warning is shown once."""

    def __init__(self, shared: Any, total: int, n_jobs: int | None, progress: Any, timeout: float | None) -> None:
        if n_jobs is not None and (isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(f"n_jobs must be None, a number of workers, or -1 for all cores, and is {n_jobs!r}.")
        if not isinstance(progress, bool) and progress != "auto":
            raise ValueError(f"progress must be 'auto', True or False, and is {progress!r}.")
        self.timeout = None if timeout is None else check_number(timeout, "timeout", 0)
        self.shared = shared
        self.total = total
        self.n_jobs = n_jobs
        self.progress = progress
        self.caught: dict[tuple[type[Warning], str], Caught] = {}

    def __enter__(self) -> "Workers":
        self.backend, configured = get_active_backend()
        self.n_workers = self.backend.effective_n_jobs(
            self.n_jobs or configured or getattr(self.backend, "default_n_jobs", 1)
        )
        self.client: Any = getattr(self.backend, "client", None)
        self.bar = progress_bar(self.progress, self.total)
        self._exit = ExitStack()
        # Threads interleave their own catch_warnings. This outer one restores the caller's state whatever they do.
        self._local_warnings = self._exit.enter_context(warnings.catch_warnings(record=True))
        if self.client is not None:
            # As a task's result, the data reach each worker once, and can be made again if a worker is lost.
            # Scattered data would be gone with it.
            warnings.filterwarnings("ignore", "Sending large graph")
            self.shared = self.client.submit(partial(_identity, self.shared), pure=False)
            self._exit.callback(self.shared.release)
        return self

    def __exit__(self, kind: Any, *_: object) -> None:
        self._exit.close()
        if self.bar is not None:
            self.bar.close()
        for warning in self._local_warnings:
            caught = Caught(warning.category, str(warning.message), warning.filename, warning.lineno)
            self.caught.setdefault((caught.category, caught.message), caught)
        for category, message, filename, line in self.caught.values() if kind is None else ():
            warnings.warn_explicit(message, category, filename, line)

    def reload(self, sources: dict[str, str]) -> None:
        """Restart joblib's workers if a user's module was edited, since they keep what they imported.

        `sources` has a digest of each of the user's files, by its path.
        """
        uses_pool = self.client is None and (self.n_workers > 1 or self.timeout is not None)
        if uses_pool and _can_start_processes() and not sources.items() <= _loaded_sources.items():
            get_reusable_executor(reuse=True).shutdown(wait=True)
            _loaded_sources.update(sources)

    def _on_cluster(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Iterator[Any]:
        """Submit to Dask directly: joblib would run tasks here if one worker is left, and hang if they keep dying."""
        distributed = sys.modules["distributed"]
        config = get_config()
        futures = [
            self.client.submit(partial(_configured, config, function, t), self.shared, pure=False) for t in tasks
        ]
        try:
            for future in futures:
                try:
                    yield future.result(self.timeout)
                except distributed.KilledWorker as error:
                    failure = Failure("KilledWorker: each worker that took this fit died", str(error), None)
                    yield Attempt(failure, warnings=[], seconds=0.0)
                except distributed.TimeoutError:
                    raise TimeoutError from None
        finally:
            self.client.cancel(futures)

    def _results(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Any:
        """An `Attempt` for each task, in order: from Dask, from this process, or from joblib."""
        if self.client is not None:
            return self._on_cluster(function, tasks)
        if self.n_workers == 1 and self.timeout is None:
            return (attempt(function, self.shared, task) for task in tasks)
        return self._surviving(function, tasks)

    def _surviving(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Iterator[Any]:
        """A dead worker takes the whole pool with it. The next tasks then run one by one, to find which it was."""
        n_done = n_alone = 0
        while n_done < len(tasks):
            results: Any = ()
            try:
                for result in (results := self._in_pool(function, tasks[n_done : n_done + 1 if n_alone else None])):
                    n_done, n_alone = n_done + 1, max(n_alone - 1, 0)
                    yield result
            except TerminatedWorkerError as error:
                if n_alone:
                    summary = "its worker was killed, as happens when memory runs out or compiled code crashes"
                    yield Attempt(Failure(summary, str(error), None), warnings=[], seconds=0.0)
                n_done, n_alone = (n_done + 1, 0) if n_alone else (n_done, 4 * self.n_workers)
            finally:
                getattr(results, "close", lambda: None)()

    def _in_pool(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Any:
        options: dict[str, Any] = {"n_jobs": self.n_workers, "timeout": self.timeout}
        if self.timeout is not None:
            options["batch_size"] = 1
            if self.n_workers == 1:  # only another process can be stopped; it takes one task at a time
                options.update(n_jobs=2, pre_dispatch=1, backend="loky" if _can_start_processes() else "threading")
        if getattr(self.backend, "supports_return_generator", False):
            options["return_as"] = "generator"
        # With every core taken, a model's own n_jobs would only fight for them.
        alone = self.n_workers >= joblib.cpu_count()
        return Parallel(**options)(delayed(attempt)(function, self.shared, task, alone) for task in tasks)

    def map(self, function: Callable[..., Any], tasks: Sequence[Any], check: Callable[[Any, Any], Any]) -> list[Any]:
        """Run all the tasks, and return `check(task, value)` for each, in order.

        The value is a `Failure` if the task raised. `check` may raise to end the run.
        """
        values: list[Any] = []
        results: Iterator[Any] = iter(())
        try:
            results = iter(self._results(function, tasks))
            for value, caught, seconds in results:
                # joblib's clock starts only when it turns to a task, which may have run for long by then.
                if self.timeout is not None and seconds > self.timeout:
                    raise TimeoutError
                values.append(check(tasks[len(values)], value))
                for warning in caught:
                    self.caught.setdefault((warning.category, warning.message), warning)
                if self.bar is not None:
                    self.bar.update()
        except (TimeoutError, multiprocessing.TimeoutError):
            if self.timeout is None:
                raise
            raise TimeoutError(
                f"A fit gave no result within timeout={self.timeout:g} seconds, after {len(values):,} had finished. "
                "Raise timeout if fits are that slow. With memory=, a rerun keeps the finished ones."
            ) from None
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # joblib warns of the tasks that a failure cancels
                getattr(results, "close", lambda: None)()
        return values
