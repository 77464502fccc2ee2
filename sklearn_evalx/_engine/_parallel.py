"""Run tasks here, on other cores or on a cluster. Warnings and failures come back as data."""

import multiprocessing
import pickle
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import joblib
from joblib.parallel import get_active_backend
from sklearn import config_context, get_config
from sklearn.utils.parallel import Parallel, delayed

from .._inputs import check_number
from .._optional import require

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


def _attempt(function: Callable[..., Any], shared: Any, task: Any, alone: bool = False) -> tuple[Any, list[Caught]]:
    try:
        with joblib.parallel_config(backend="sequential") if alone else nullcontext():
            return function(shared, task)
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}", traceback.format_exc(), error), []


def _configured(config: dict[str, Any], function: Callable[..., Any], task: Any, shared: Any) -> Any:
    with config_context(**config):
        return _attempt(function, shared, task, alone=True)


def _is_interactive() -> bool:
    shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    return hasattr(shell, "kernel") or bool(sys.stderr and sys.stderr.isatty())


def _progress_bar(progress: Any, total: int) -> Any:
    if progress is True:
        return require("tqdm.auto", "progress=True").tqdm(total=total, unit="fit")
    if progress == "auto" and _is_interactive():
        with suppress(ImportError), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # tqdm asks for notebook widgets, and does well without
            return require("tqdm.auto", "progress").tqdm(total=total, unit="fit", delay=2, leave=False)
    return None


def _itself(value: Any) -> Any:
    return value


class Workers:
    """Calls `function(shared, task) -> (value, warnings)` for each task. Each distinct warning is shown once."""

    def __init__(self, shared: Any, total: int, n_jobs: int | None, progress: Any, timeout: float | None) -> None:
        if n_jobs is not None and (isinstance(n_jobs, bool) or not isinstance(n_jobs, Integral) or n_jobs == 0):
            raise ValueError(f"n_jobs must be None, a number of workers, or -1 for all cores, and is {n_jobs!r}.")
        if not isinstance(progress, bool) and progress != "auto":
            raise ValueError(f"progress must be 'auto', True or False, and is {progress!r}.")
        self.timeout = None if timeout is None else check_number(timeout, "timeout", 0)
        self.shared, self.total, self.n_jobs, self.progress = shared, total, n_jobs, progress
        self.caught: dict[tuple[type[Warning], str], Caught] = {}

    def __enter__(self) -> "Workers":
        self.backend, configured = get_active_backend()
        self.n_workers = self.backend.effective_n_jobs(
            self.n_jobs or configured or getattr(self.backend, "default_n_jobs", 1)
        )
        self.client: Any = getattr(self.backend, "client", None)
        self.bar = _progress_bar(self.progress, self.total)
        self._exit = ExitStack()
        # Threads interleave their own catch_warnings. This outer one restores the caller's state whatever they do.
        self._strays = self._exit.enter_context(warnings.catch_warnings(record=True))
        if self.client is not None:
            # As a task's result, the data reach each worker once, and can be made again if a worker is lost.
            # Scattered data would be gone with it.
            warnings.filterwarnings("ignore", "Sending large graph")
            self.shared = self.client.submit(partial(_itself, self.shared), pure=False)
            self._exit.callback(self.shared.release)
        return self

    def __exit__(self, kind: Any, *_: object) -> None:
        self._exit.close()
        if self.bar is not None:
            self.bar.close()
        for stray in self._strays:
            self.caught.setdefault(
                (stray.category, str(stray.message)), (stray.category, str(stray.message), stray.filename, stray.lineno)
            )
        for category, message, filename, line in self.caught.values() if kind is None else ():
            warnings.warn_explicit(message, category, filename, line)

    def _on_cluster(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Iterator[Any]:
        """Straight to Dask: joblib would work here while one worker is left, and hang on a task that kills them."""
        distributed, config = sys.modules["distributed"], get_config()
        futures = [
            self.client.submit(partial(_configured, config, function, t), self.shared, pure=False) for t in tasks
        ]
        try:
            for future in futures:
                try:
                    yield future.result(self.timeout)
                except distributed.KilledWorker as error:
                    yield Failure("KilledWorker: each worker that took this fit died", str(error), None), []
                except distributed.TimeoutError:
                    raise TimeoutError from None
        finally:
            self.client.cancel(futures)

    def _results(self, function: Callable[..., Any], tasks: Sequence[Any]) -> Any:
        if self.client is not None:
            return self._on_cluster(function, tasks)
        if self.n_workers == 1 and self.timeout is None:
            return (_attempt(function, self.shared, task) for task in tasks)
        options: dict[str, Any] = {"n_jobs": self.n_workers, "timeout": self.timeout}
        if self.timeout is not None:
            options["batch_size"] = 1
            if self.n_workers == 1:  # only another process can be stopped; it takes one task at a time
                options.update(n_jobs=2, pre_dispatch=1, backend="loky")
        if getattr(self.backend, "supports_return_generator", False):
            options["return_as"] = "generator"
        # With every core taken, a model's own n_jobs would only fight for them.
        alone = self.n_workers >= joblib.cpu_count()
        return Parallel(**options)(delayed(_attempt)(function, self.shared, task, alone) for task in tasks)

    def map(self, function: Callable[..., Any], tasks: Sequence[Any], check: Callable[[Any, Any], Any]) -> list[Any]:
        """`check` sees each task with its value or `Failure`. It returns what to keep, or raises to end the run."""
        values: list[Any] = []
        results: Iterator[Any] = iter(())
        try:
            results = iter(self._results(function, tasks))
            for value, caught in results:
                values.append(check(tasks[len(values)], value))
                for warning in caught:
                    self.caught.setdefault(warning[:2], warning)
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
