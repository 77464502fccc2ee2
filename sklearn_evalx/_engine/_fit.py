"""One fit and its predictions: what a worker does."""

import time
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from sklearn.base import clone

from .._measures._measure import Measure
from .._models._obstacles import DividingSplitter
from .._models._outputs import proximity_options
from .._models._structure import is_pairwise
from .._record._splits import Splits, the_rest
from .._targets import Target
from .._targets._needs import Need
from .._targets._response import Predictions, Query
from .._utils._typing import Data, FloatArray, IntArray
from ..metrics import silhouette_samples
from ._features import feature_names, selected_features, selects
from ._inner import fit_copy, splitting_parts
from ._inspection import chosen_params, decision_cut, tuned_blindly
from ._permuted import Permutations, permuted_stacks
from ._scoring import EstimatorScorer, Plan
from ._study import Study


@dataclass(frozen=True, eq=False)
class Recipe:
    """A model, and what is the same for all its fits."""

    name: str
    estimator: Any
    responses: tuple[str, ...] | None  # None for all that it can give, for questions that are asked later
    required: Mapping[Need, tuple[str, ...]]  # by need, the responses of which a fit must give at least one
    scorers: Mapping[str, EstimatorScorer]
    silhouettes: bool  # keep the silhouette of each test row of the first split
    pairwise: bool = False  # X is a precomputed kernel or distances
    splits_inside: bool = False  # the model has an inner cv, so its tuned parameters are recorded
    selects: bool = False  # the model may drop features, so those that it keeps are recorded
    params: Mapping[str, Any] | None = None  # in place of the study's
    on_training: Mapping[str, Measure] | None = None  # measures to take on the training rows too
    keep: bool = False  # return the fitted model
    columns: tuple[Any, ...] | None = None  # those of X that a model which came fitted knows, unless it knows all
    permutations: Permutations | None = None
    later_horizons: tuple[tuple[Target, "Recipe"], ...] = ()  # the same fit is also asked about these


def make_recipe(
    name: str, estimator: Any, plan: Plan, target: Target, *, keep_all: bool = False, prefit: bool = False, **more: Any
) -> Recipe:
    """What each fit of this model must do for the measures in `plan`. `more` sets further fields of the Recipe.

    With `keep_all`, a fit gives every response that it can, and not only those that the plan needs.
    """
    readings = [measure.reading_for(target) for measure in plan.measures.values()]
    serving = {reading.needs: target.serving(reading) for reading in readings}
    twins = [item.twin.reading for item in plan.scorers.values() if item.twin]
    responses = None if keep_all else tuple(sorted({name for r in readings + twins for name in target.serving(r)}))
    silhouettes = keep_all and any(item.gives_silhouettes for item in plan.scorers.values())
    # If the user named no measures, a fit fails only for lack of the target's usual prediction.
    required = {needs: names for needs, names in serving.items() if plan.asked or needs == target.usual_need}
    outputs = responses, required, plan.scorers, silhouettes
    if prefit:
        return Recipe(name, estimator, *outputs, **more)
    template = clone(estimator)  # the caller's may hold a large fit
    return Recipe(
        name, template, *outputs, is_pairwise(template), bool(splitting_parts(template)), selects(template), **more
    )


@dataclass(frozen=True, eq=False)
class Job:
    """One fit to make, and the rows to predict with it."""

    recipe: Recipe
    split: int
    train: IntArray | None  # None for all the rows but `held_back`
    held_back: IntArray | None  # None for a model that is fitted already
    test: IntArray  # the rows to predict
    seed: int
    probes: Sequence[tuple[IntArray, IntArray]] | None = None  # rows of X and y for the scorers, if not the test rows
    targets: IntArray | None = None  # whose target each row has, after a shuffle

    def labelled_by(self, rows: IntArray) -> IntArray:
        """The rows whose targets these rows take: themselves, unless the targets are shuffled."""
        return rows if self.targets is None else self.targets[rows]


def jobs_for(recipe: Recipe, splits: Splits, seed: int, targets: IntArray | None = None) -> list[Job]:
    """A job for each split. `targets` gives, for a permutation test, the row whose target each row takes."""
    trains = splits.trains or {}
    return [Job(recipe, i, trains.get(i), test, test, seed, None, targets) for i, test in enumerate(splits.tests)]


def final_job(recipe: Recipe, rows: IntArray, seed: int) -> Job:
    """The job that fits the model on these rows, and keeps it."""
    asks_nothing: Any = {"responses": (), "required": {}, "scorers": {}, "silhouettes": False, "later_horizons": ()}
    return Job(replace(recipe, keep=True, on_training=None, **asks_nothing), 0, rows, None, rows, seed)


@dataclass
class Fit:
    """What a worker returns for one job. If the fit failed, only `failure` is set."""

    predictions: Predictions = field(default_factory=dict)
    silhouettes: FloatArray | None = None
    scored: dict[str, list[float]] = field(default_factory=dict)  # by scorer, a value for each probe
    training: dict[str, float] = field(default_factory=dict)
    seconds: tuple[float, float] = (np.nan, np.nan)  # to fit, and to predict
    model: Any = None
    cut: tuple[str, float] | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    blind: bool = False  # a search scored NaN for every candidate
    selected: list[str] | None = None
    n_candidates: int = 0
    dividing: list[DividingSplitter] = field(default_factory=list)  # inner splitters that put a unit on both sides
    unavailable: dict[str, str] = field(default_factory=dict)  # by response, why this fit could not give it
    permuted: Predictions = field(default_factory=dict)  # for the test rows of each permuted copy in turn
    later_horizons: list["Fit"] = field(default_factory=list)
    failure: str | None = None

    @property
    def status(self) -> "Fit":
        """What the checks ask of a fit, without its predictions."""
        return Fit(failure=self.failure, dividing=self.dividing, blind=self.blind)


class _Fitted:
    """Fits a job's model, unless it came fitted, and then predicts and scores with it.

    Inner splitters that divide groups are reported in `result.dividing`.
    """

    def __init__(self, study: Study, job: Job, result: Fit) -> None:
        self.study, self.job, self.recipe, self.model = study, job, job.recipe, job.recipe.estimator
        self.train = (
            job.train if job.train is not None or job.held_back is None else the_rest(job.held_back, study.n_rows)
        )
        if (train := self.train) is not None:
            labelled_by = job.labelled_by(train)
            params = study.params if self.recipe.params is None else self.recipe.params
            self.model, result.dividing = fit_copy(
                self.model,
                study.features(train, train if self.recipe.pairwise else None),
                study.target.in_form_for(self.model, study.y_of(train, labelled_by))
                if study.target.seen_by_models
                else None,
                study.cut(params, train, labelled_by),
                rows=train,
                declared=study,
                task=study.target.splitter_task,
                seed=job.seed,
                split=job.split,
                splits_inside=self.recipe.splits_inside,
            )

    def features(self, rows: IntArray) -> Data:
        """X for these rows. Of a precomputed kernel, only the columns that the model needs are kept."""
        # A clusterer has no use for the distances to its training rows: it clusters the test rows afresh.
        columns = self.train if self.study.target.supervised else rows
        return self.study.features(rows, columns if self.recipe.pairwise else None)

    def known_columns(self, X: Data) -> Data:
        """X cut to the columns that a model which came fitted was fitted on."""
        if self.recipe.columns is None:
            return X
        return nw.from_native(X, eager_only=True)[list(self.recipe.columns)].to_native()

    def predict(self, rows: IntArray) -> tuple[Predictions, Query]:
        query = Query(self.model, lambda: self.known_columns(self.features(rows)))
        predictions = self.study.target.predict(query, self.recipe.responses)
        for output in predictions.values():
            if len(output) != len(rows):
                raise ValueError(f"The model gave {len(output)} predictions for {len(rows)} rows.")
        return predictions, query

    def predict_permuted(self, rows: IntArray, permutations: Permutations, given: Predictions) -> Predictions:
        """The predictions for all the permuted copies of these rows, end to end.

        `given` are the predictions for the intact rows. Of their responses, only those that a measure reads are asked
        for.
        """
        target = self.study.target
        askable = given.keys() & {response.name for response in target.responses}
        names = {next((name for name in serving if name in askable), "") for serving in self.recipe.required.values()}
        counted = np.arange(len(rows)) if self.study.weight is None else np.flatnonzero(self.study.weight[rows])
        stacks = permuted_stacks(self.features(rows), permutations, [self.job.seed, self.job.split], counted)
        fresh: Any = copy if len(names) > 1 else lambda stack: stack  # a model may change what it is given
        parts = [target.predict(Query(self.model, partial(fresh, self.known_columns(X))), names) for X in stacks]
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def at_horizon(self, target: Target, recipe: Recipe) -> "_Fitted":
        """The same fitted model, with the target and the recipe of another horizon."""
        other = copy(self)
        other.study, other.recipe = replace(self.study, target=target), recipe
        return other

    def score(self, x_rows: IntArray, y_rows: IntArray) -> dict[str, float]:
        """Each scorer's value on X of `x_rows` and y of `y_rows`. One that returns a dictionary gives one per key."""
        study, labelled_by, values = self.study, self.job.labelled_by(y_rows), dict[str, float]()
        for name, item in self.recipe.scorers.items():
            metadata = {}
            if study.weight is not None:
                metadata["sample_weight"] = study.weights_of(study.weight, y_rows, labelled_by)
            metadata |= study.cut(
                {argument: study.params[key] for argument, key in item.requests.items()}, x_rows, labelled_by
            )
            value = item.scorer(
                self.model, self.known_columns(self.features(x_rows)), study.y_of(x_rows, labelled_by), **metadata
            )
            by_key = {str(key): v for key, v in value.items()} if isinstance(value, Mapping) else {name: value}
            values |= {
                key if key == name or key not in (*values, *self.recipe.scorers) else f"{name}_{key}": float(v)
                for key, v in by_key.items()
            }
        return values

    def training_scores(self, measures: Mapping[str, Measure], rows: IntArray) -> dict[str, float]:
        """The value of each scorer and each measure on the training `rows`."""
        target, predictions, values = self.study.target, self.predict(rows)[0], self.score(rows, rows)
        weight = None if self.study.weight is None else self.study.weight[rows]
        for name, measure in measures.items():
            if (prediction := target.pick(measure.reading_for(target), predictions)) is not None:
                values[name] = measure.sign * measure.value_of(target, rows, prediction, weight)
                if measure.structure.additive:  # a sum over rows is rescaled to the size of the test fold
                    values[name] *= len(self.job.test) / len(rows)
        return values


def fit_and_predict(study: Study, job: Job) -> Fit:
    blank, started = Fit(), time.perf_counter()
    fitted = _Fitted(study, job, blank)
    seconds = time.perf_counter() - started
    result = _examine(fitted, blank.dividing, seconds)
    result.later_horizons = [
        _examine(fitted.at_horizon(*later), blank.dividing, seconds) for later in job.recipe.later_horizons
    ]
    return result


def _examine(fitted: _Fitted, dividing: list[DividingSplitter], seconds_to_fit: float) -> Fit:
    """Collect the predictions, scores and choices of a fitted model, as its recipe asks."""
    study, job, recipe, model = fitted.study, fitted.job, fitted.recipe, fitted.model
    result, ready = Fit(dividing=dividing), time.perf_counter()
    result.predictions, query = fitted.predict(job.test)
    result.unavailable = query.unavailable
    for probe in [(job.test, job.test)] if job.probes is None else job.probes:
        for name, value in fitted.score(*probe).items():
            result.scored.setdefault(name, []).append(value)
    result.seconds = seconds_to_fit, time.perf_counter() - ready
    if recipe.permutations is not None:
        result.permuted = fitted.predict_permuted(job.test, recipe.permutations, result.predictions)
    if recipe.silhouettes and job.split == 0 and 1 < len(np.unique(query.clustering[1])) < len(job.test):
        result.silhouettes = silhouette_samples(*query.clustering, **proximity_options(model))
    if recipe.on_training is not None and fitted.train is not None:
        result.training = fitted.training_scores(recipe.on_training, fitted.train)
    if classes := study.target.two_classes:
        result.cut = decision_cut(model, classes)
    if recipe.splits_inside:
        result.chosen, result.blind = chosen_params(model), tuned_blindly(model)
    if recipe.selects:
        result.selected, result.n_candidates = selected_features(model, feature_names(study.X))
    result.model = model if recipe.keep else None
    return result
