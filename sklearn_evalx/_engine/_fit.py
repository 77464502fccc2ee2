"""One fit and its predictions: what a worker does."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sklearn.base import clone

from .._estimators import is_pairwise
from .._inputs import encode, read_numbers
from .._responses import class_columns, clustering_of, proximity_options, score_method
from .._targets._reading import read_clusters
from .._typing import Array, Data, FloatArray, IntArray
from ..metrics import silhouette_samples
from ._features import selected_features, selects
from ._inner import splitting_parts
from ._inspection import chosen_params, decision_cut, tuned_blindly
from ._scoring import Plan
from ._study import Study
from ._training import fit_copy

_ALL_RESPONSES = frozenset({"labels", "scores", "probabilities", "values", "partition"})


@dataclass(frozen=True, eq=False)
class Recipe:
    """A model, and what is the same for all its fits."""

    name: str
    estimator: Any
    needs: frozenset[str]
    required: frozenset[str]  # a fit that cannot give one of these has failed
    scorers: Mapping[str, Callable[..., float]]
    pairwise: bool
    splits_inside: bool
    selects: bool


def make_recipe(name: str, estimator: Any, plan: Plan, *, keep_all: bool = False, prefit: bool = False) -> Recipe:
    """With `keep_all`, fits give every kind of prediction that they can, for questions that are asked later."""
    needs = plan.needs | _ALL_RESPONSES if keep_all else plan.needs - {"clusters"}
    outputs = needs, plan.needs if plan.asked else frozenset[str](), plan.scorers
    if prefit:
        return Recipe(name, estimator, *outputs, False, False, False)
    template = clone(estimator)  # the caller's may hold a large fit
    splits_inside = bool(splitting_parts(template))
    return Recipe(name, template, *outputs, is_pairwise(template), splits_inside, selects(template))


@dataclass(frozen=True, eq=False)
class Job:
    recipe: Recipe
    split: int
    train: IntArray | None  # None for a model that is fitted already
    test: IntArray
    seed: int
    probes: Sequence[tuple[IntArray, IntArray]] | None = None  # rows of X and y for the scorers, if not the test rows
    targets: IntArray | None = None  # whose target each row has, after a shuffle

    def donors(self, rows: IntArray) -> IntArray:
        return rows if self.targets is None else self.targets[rows]


@dataclass
class Fit:
    predicted: Array | None = None
    scores: FloatArray | None = None
    proba: FloatArray | None = None
    silhouettes: FloatArray | None = None
    scored: dict[str, list[float]] = field(default_factory=dict)
    cut: tuple[str, float] | None = None
    chosen: dict[str, Any] = field(default_factory=dict)
    blind: bool = False  # a search had no score to go by
    selected: list[str] | None = None
    n_candidates: int = 0
    dividing: list[str] = field(default_factory=list)  # inner splitters that put a unit on both sides
    failure: str | None = None


def _fit(study: Study, job: Job, train: IntArray, result: Fit) -> Any:
    donors = job.donors(train)
    model, result.dividing = fit_copy(
        job.recipe.estimator,
        study.features(train, train if job.recipe.pairwise else None),
        None if study.task == "clustering" else study.target(train, donors),
        study.fit_params(train, donors),
        rows=train,
        groups=study.group_codes,
        task=study.task,
        seed=job.seed,
        split=job.split,
    )
    return model


def _column_names(X: Data) -> list[str]:
    if hasattr(X, "columns"):
        return [str(column) for column in X.columns]
    shape = (len(X), len(X[0])) if isinstance(X, list) and isinstance(X[0], list | tuple) else getattr(X, "shape", [])
    return [f"x{i}" for i in range(shape[1])] if len(shape) > 1 else []


def _respond(study: Study, job: Job, model: Any, rows: Callable[[], Data], result: Fit) -> None:
    needs, classes = job.recipe.needs, study.classes
    if study.task == "clustering":
        if "partition" in needs:
            space, clusters = clustering_of(model, rows())
            result.predicted = (
                np.asarray(clusters) if np.asarray(clusters).dtype.kind == "i" else read_clusters(clusters, "predict")
            )
            if job.split == 0 and "clusters" in needs and 1 < len(np.unique(clusters)) < len(clusters):
                result.silhouettes = silhouette_samples(space, clusters, **proximity_options(model))
    elif classes is None:
        result.predicted = read_numbers(model.predict(rows()), "the output of predict")
    else:
        result.cut = decision_cut(model, classes) if len(classes) == 2 else None
        if "labels" in needs:
            predicted = encode(model.predict(rows()), "the output of predict")
            result.predicted = classes.positions(predicted.labels)[predicted.codes]
        method = score_method(model, len(classes)) if "scores" in needs else None
        if method == "decision_function":
            result.scores = class_columns(model, method, rows(), classes)
        if method == "predict_proba" or ("probabilities" in needs and hasattr(model, "predict_proba")):
            result.proba = class_columns(model, "predict_proba", rows(), classes)
    for output in (result.predicted, result.scores, result.proba):
        if output is not None and len(output) != len(job.test):
            raise ValueError(f"The model gave {len(output)} predictions for {len(job.test)} rows.")


def fit_and_predict(study: Study, job: Job) -> Fit:
    recipe, result = job.recipe, Fit()
    model = recipe.estimator if job.train is None else _fit(study, job, job.train, result)

    # A clusterer has no use for the distances to its training rows: it clusters the test rows afresh.
    def features(rows: IntArray) -> Data:
        columns = rows if study.task == "clustering" else job.train
        return study.features(rows, columns if recipe.pairwise else None)

    # Each call gets its own copy of the rows, because a step with copy=False changes what it is given.
    _respond(study, job, model, lambda: features(job.test), result)
    for name, scorer in recipe.scorers.items():
        result.scored[name] = [
            float(
                scorer(
                    model,
                    features(x_rows),
                    study.target(x_rows, job.donors(y_rows)),
                    **_weights(study, job.donors(y_rows)),
                )
            )
            for x_rows, y_rows in ([(job.test, job.test)] if job.probes is None else job.probes)
        ]
    if recipe.splits_inside:
        result.chosen, result.blind = chosen_params(model), tuned_blindly(model)
    if recipe.selects:
        result.selected, result.n_candidates = selected_features(model, _column_names(study.X))
    return result


def _weights(study: Study, rows: IntArray) -> dict[str, FloatArray]:
    return {} if study.weight is None else {"sample_weight": study.weight[rows]}
