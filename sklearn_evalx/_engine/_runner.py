"""The fold runner: jobs in, fits out, with the cache and the handling of failures."""

import math
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, NoReturn

import joblib
import sklearn

from .._inputs import draw_seed
from .._models._fingerprint import Fingerprinter
from .._record._record import current_versions
from .._utils._typing import Seed
from ..exceptions import EvalxWarning, FitError, _warn
from ._fit import Fit, Job, Recipe, fit_and_predict
from ._parallel import Caught, Failure, Workers, with_warnings
from ._seeding import restored_globals, seeded_globals
from ._study import Study

_MAX_FAILURES = 3  # in a row, before a model is taken to fail in every fold


@dataclass(frozen=True)
class RunOptions:
    n_jobs: int | None
    random_state: Seed
    progress: Any
    memory: Any
    timeout: float | None
    error_score: Any

    def __post_init__(self) -> None:
        if not (self.error_score == "raise" or (isinstance(self.error_score, float) and math.isnan(self.error_score))):
            raise ValueError(
                f"error_score must be 'raise' or np.nan, and is {self.error_score!r}. A failed fit has no score, and a "
                "number in its place would bias the mean."
            )
        if not isinstance(self.memory, str | os.PathLike | joblib.Memory | None):
            raise TypeError(f"memory must be a folder's path or a joblib.Memory, and is {self.memory!r}.")

    def seed(self) -> int:
        """The run's integer seed. Unless `random_state` is an integer or memory is on, each call may draw another."""
        # A fresh seed would give new splits, and a rerun could never resume.
        return 0 if self.random_state is None and self.memory is not None else draw_seed(self.random_state)


def _keyed_fit(key: str, study: Study, job: Job) -> tuple[Fit, list[Caught]]:
    """One fit and its warnings. `key` is unused here: it is the only argument that joblib's cache looks at."""
    with seeded_globals(job.seed, job.split):
        return with_warnings(fit_and_predict, study, job)


def _work(cached: Any, study: Study, task: tuple[Job, str | None]) -> tuple[Fit, list[Caught]]:
    """Run one (job, cache key) in a worker, through the cache unless the key is None."""
    job, key = task
    return _keyed_fit("", study, job) if key is None else cached(key, study, job)


class Runner:
    """Runs jobs on the workers, reuses cached fits, and raises or records failures as `error_score` says."""

    def __init__(self, study: Study, options: RunOptions, workers: Workers) -> None:
        self.options = options
        self.workers = workers
        self.target = study.target
        self.cached: Any = None
        self.digests: dict[Recipe, str | None] = {}
        self.sources: dict[str, str] = {}
        self.succeeded: set[Recipe] = set()
        self.failures: list[tuple[Job, Failure]] = []
        self.n_left: Counter[Recipe] = Counter()
        if (memory := options.memory) is not None:
            if not isinstance(memory, joblib.Memory):
                memory = joblib.Memory(os.path.abspath(os.path.expanduser(memory)), verbose=0)
            self.cached = memory.cache(_keyed_fit, ignore=["study", "job"])
            self.study_digest = self._digest((study, current_versions(), sklearn.get_config()), "The data or params")

    def _digest(self, value: Any, what: str) -> str | None:
        """A hash of the value for the cache. If it cannot be hashed, None, with a warning that names it as `what`."""
        try:
            return Fingerprinter(self.sources).hash(value)
        except Exception as error:
            cause = error.args[0] if error.args else type(error).__name__  # joblib appends the whole value
            _warn(
                f"{what} cannot be hashed ({cause}), so memory= keeps none of those fits. Open "
                "files, locks and connections inside the function that uses them, not in a global or a parameter.",
                EvalxWarning,
            )
            return None

    def _key(self, job: Job) -> str | None:
        """The job's key in the cache. None if there is no cache, or the job cannot be hashed."""
        if self.cached is None or self.study_digest is None:
            return None
        recipe = job.recipe
        if recipe not in self.digests:  # its name, and what is checked after a fit, change no fit
            contents = {field: value for field, value in vars(recipe).items() if field not in ("name", "required")}
            self.digests[recipe] = self._digest(contents, f"The model {recipe.name!r} or its scorers")
        if self.digests[recipe] is None:
            return None
        return joblib.hash((self.study_digest, {**vars(job), "recipe": self.digests[recipe]}), hash_name="sha1")

    def _raise_first_failure(self) -> NoReturn:
        job, failure = self.failures[0]
        where = "" if job.train is None and job.held_back is None else f" in fold {job.split}"
        remedy = "It failed wherever it was tried, so check the model and the data."
        if job.recipe in self.succeeded:
            remedy = "Other folds work. To leave out those that fail and go on, pass error_score=np.nan."
        raise FitError(f"The model {job.recipe.name!r} failed{where}: {failure.summary}\n{remedy}") from failure.cause

    def _checked(self, task: tuple[Job, str | None], fit: Fit | Failure) -> Fit:
        """The fit to keep. Raises `FitError` for a failure, unless `error_score` is NaN."""
        job = task[0]
        if isinstance(fit, Fit):
            fit = self._lacking_response(job.recipe, fit) or fit
        if isinstance(fit, Fit):
            self.succeeded.add(job.recipe)
        elif self.options.error_score == "raise":
            self.failures.append((job, fit))
        self.n_left[job.recipe] -= 1
        # The error waits for a few more fits, because the right advice depends on whether any fold works.
        if self.failures:
            failed = self.failures[0][0].recipe
            if failed in self.succeeded or not self.n_left[failed] or len(self.failures) >= _MAX_FAILURES:
                self._raise_first_failure()
        return Fit(failure=fit.summary) if isinstance(fit, Failure) else fit

    def _lacking_response(self, recipe: Recipe, fit: Fit) -> Failure | None:
        """A failure if the fitted model gave none of the predictions that a measure needs, as can follow a search."""
        if not (fit.predictions or recipe.scorers) and (reason := fit.unavailable.get("predicted")):
            return Failure(text := f"The measures need {reason}.", "", ValueError(text))
        for needs, responses in recipe.required.items():
            if not (fit.predictions.keys() | fit.unavailable.keys()) & set(responses):
                lacking = self.target.wanting.get(needs, "predict")
                text = f"scoring needs {lacking}, which the fitted model lacks. Search only models that have it."
                return Failure(text, "", ValueError(text))
        return None

    def run(self, jobs: Sequence[Job]) -> list[Fit]:
        tasks = [(job, self._key(job)) for job in jobs]
        self.n_left = Counter(job.recipe for job in jobs)
        self.workers.reload(self.sources)
        with restored_globals():
            return self.workers.map(partial(_work, self.cached), tasks, self._checked)


@contextmanager
def running(study: Study, options: RunOptions, n_fits: int) -> Iterator[Runner]:
    """A Runner whose workers last as long as the block. `n_fits` is the total for the progress bar."""
    with Workers(study, n_fits, options.n_jobs, options.progress, options.timeout) as workers:
        yield Runner(study, options, workers)


def require_success(name: str, fits: Sequence[Fit]) -> None:
    """Raise FitError if all of these fits failed."""
    if all(fit.failure for fit in fits):
        raise FitError(f"The model {name!r} failed in all {len(fits):,} folds. The first: {fits[0].failure}")
