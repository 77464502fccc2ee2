"""`evaluate`: fit models in each split, and keep their held-out predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping

from .._checks import with_scores_on_other_rows
from .._checks._custom import CustomCheck
from .._engine._assembly import assemble
from .._engine._features import feature_names, signatures_of
from .._engine._fit import Fit, Job, final_job, jobs_for, make_recipe
from .._engine._runner import require_success
from .._engine._scoring import Plan, read_scoring
from .._engine._setup import Setup, scheme
from .._engine._splits import default_splitter
from .._engine._study import Study, check_fitted, fitted_columns, read_params
from .._inputs import check_flag, index_digests, row_names, suggestion
from .._inputs._horizons import read_horizons
from .._models._structure import resamples
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._text import listing
from .._utils._typing import Data, IntArray, Label, Seed
from ..exceptions import FitError
from ..results import Evaluation
from ..results._from_predictions import notes_on_predictions
from ..splitters._closeness import MatchedGroups


def _params_by_model(models: dict[str, Any], model_params: Any, study: Study, plan: Plan) -> dict[str, Any]:
    """For each model whose arguments for `fit` are not simply `params`, what they are."""
    if not isinstance(model_params, Mapping | None):
        raise TypeError(f"model_params must be a dictionary by model, and is a {type(model_params).__name__}.")
    by_model = {}
    for name, params in (model_params or {}).items():
        if str(name) not in models:
            raise ValueError(
                f"model_params names {name!r}, which is not among {listing(models)}.{suggestion(name, models)}"
            )
        by_model[str(name)] = {
            **study.params,
            **read_params(params, study.X, [models[str(name)]], f"model_params[{name!r}]"),
        }
    # What a scorer requests goes to `fit` only if the model requests it too.
    if for_scorers := {key for item in plan.scorers.values() for key in item.requests.values()}:
        for name, model in models.items():
            params, mapping = by_model.get(name, study.params), MethodMapping().add(caller="fit", callee="fit")
            router = MetadataRouter(owner="evaluate").add(model=model, method_mapping=mapping)
            wanted = {
                key: value for key, value in params.items() if key not in for_scorers or router.consumes("fit", [key])
            }
            by_model[name] = {**router.route_params(caller="fit", params=wanted).model.fit}
    return by_model


def _one_line(value: Any) -> str:
    return " ".join(repr(value).split())


def _at_horizon(fits: list[Fit], place: int) -> list[Fit]:
    """The fits' results for the horizon at position `place` in the user's list."""
    return [fit if fit.failure or place == 0 else fit.later_horizons[place - 1] for fit in fits]


def _final_rows(setup: Setup) -> IntArray:
    """All the rows or, where each split trains on a limited window, the latest window."""
    timeline, everything = setup.study.timeline, np.arange(setup.study.n_rows)
    if getattr(setup.splitter, "max_train_size", None) is None:
        return everything
    times = everything if timeline is None else timeline.codes
    return everything[times > times.max() - len(np.unique(times[setup.splits[len(setup.splits) - 1][0]]))]


def _with_descriptions(record: Record, estimators: dict[str, Any], finals: dict[str, Fit], X: Data) -> Record:
    """The record, with each model's repr, whether it holds a sampler, and its fit on all the rows."""
    models = {
        name: replace(model, description=_one_line(estimators[name]), resamples=resamples(estimators[name]))
        for name, model in record.models.items()
    }
    for name, fit in finals.items():
        models[name] = replace(
            models[name],
            final=fit.model,
            signatures=tuple(signatures_of(fit.model, np.array(feature_names(X), dtype=object))),
            final_choices={"chosen": fit.chosen, "selected": fit.selected},
        )
    return replace(record, models=models)


@scheme
def evaluate(
    models: Any,
    X: Data,
    y: Data = None,
    *,
    cv: Any = None,
    scoring: Any = None,
    groups: Data = None,
    pos_label: Label = None,
    sample_weight: Data = None,
    params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    progress: bool | str = "auto",
    memory: Any = None,
    timeout: float | None = None,
    error_score: float | str = "raise",
    horizon: float | Sequence[float] | None = None,
    cause: int | None = None,
    keep_models: bool = False,
    train_scores: bool = False,
    model_params: dict[str, dict[str, Any]] | None = None,
    checks: Iterable[CustomCheck] = (),
    time: Data = None,
    series: Data = None,
    quantiles: Data = None,
    allow: str | Iterable[str] = (),
    strata: Data = None,
    origin: Data = None,
    season: int | None = None,
    task: str = "auto",
    refit: bool = False,
) -> Evaluation:
    """Fit each model in each split, keep the held-out predictions, and look for leaks.

    Parameters
    ----------
    models : estimator, or a dict of them by name
        Classifiers, regressors, survival models, detectors of outliers or clusterers.
        They are copied, never changed. A search object is tuned inside each
        fold, which gives nested cross-validation.
    cv : splitter, int, list of (train, test) or 'prefit', optional
        By default, 10 repeats of 5 stratified folds. A number means what it does in scikit-learn but, with ``groups``,
        keeps them together. The splits are drawn once for all models. ``'prefit'`` tests fitted models on all the
        rows, and gives each the columns of a data frame that it was fitted on.
    scoring : str, callable, list or dict, optional
        The measures to show: names, scorers, or functions ``(y_true, y_pred)``. A function whose second parameter is
        named ``y_score`` or ``y_proba`` gets those; for two classes, the positive class's column and, unless it
        takes ``pos_label``, a truth of 0 and 1. By default, several complementary measures for the task.
    horizon : float or list of float, optional
        For a survival target, the time by which risks are predicted and judged. Without it, only their order is. With
        several, each model is still fitted once, tables gain a column ``horizon``, and :meth:`Evaluation.at_horizon`
        picks one.
    keep_models : bool
        Keep each split's model for :meth:`Evaluation.fitted`. They are never saved.
    train_scores : bool
        Score each fit on its training rows too, and show that beside the held-out estimate.
    model_params : dict, optional
        By model, arguments for its ``fit`` alone, on top of ``params``.

    refit : bool, default=False
        Also fit each model as the folds were fitted, for :meth:`Evaluation.final_model`: on all the rows or, under a
        ``max_train_size``, on the latest.

    Returns
    -------
    Evaluation
        The held-out predictions. Print it, or ask it for tables, tests, curves and a report.

    See Also
    --------
    Evaluation.from_predictions : The same for predictions that were made elsewhere.
    bootstrap_validate : Correct a model's apparent performance for optimism.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> evaluate(GaussianNB(), *load_iris(return_X_y=True), cv=5).scores("accuracy").round(2)
    array([0.93, 0.97, 0.93, 0.93, 1.  ])
    """
    arguments, horizons = locals(), read_horizons(horizon)
    setups = [Setup.read({**arguments, "horizon": each}, may_be_prefit=True) for each in horizons]
    named, seed, prefit = setups[0].models, setups[0].seed, setups[0].prefit
    check_flag(keep_models, "keep_models")
    check_flag(train_scores, "train_scores")
    check_flag(refit, "refit")
    if prefit and refit:
        raise ValueError("cv='prefit' takes models that are final already. Leave refit out.")
    if prefit and train_scores:
        raise ValueError("cv='prefit' does not know the training rows. Leave train_scores out.")
    by_horizon = [read_scoring(scoring, setup.study, named, prefit) for setup in setups]
    plan, study = by_horizon[0]
    if train_scores:
        plan.refuse_counts_on_training_rows()
    if prefit:
        requested = {key for item in plan.scorers.values() for key in item.requests.values()}
        check_fitted(named, study.params.keys() - requested or model_params)
    params_by_model, jobs, final_jobs = _params_by_model(named, model_params, study, plan), [], []
    setup = setups[0].split(
        study,
        default_splitter(study, groups.n_folds if isinstance(groups, MatchedGroups) else None),
        params=params_by_model,
    )
    splitter, splits, design = setup.splitter, setup.splits, setup.design
    # Repeats over a few groups share some of their folds, which are fitted once.
    first: dict[bytes, int] = {}
    fitted_as = [first.setdefault(splits.key(split), split) for split in range(len(splits))]
    by_horizon = [(p, replace(setup.study, target=s.target)) for p, s in by_horizon]
    for name, model in named.items():
        columns = fitted_columns(name, model, X) if prefit else None
        extras: dict[str, Any] = {"params": params_by_model.get(name), "keep": keep_models, "columns": columns}
        recipes = [
            make_recipe(
                name,
                model,
                p,
                s.target,
                keep_all=True,
                prefit=prefit,
                on_training=p.measures if train_scores else None,
                **extras,
            )
            for p, s in by_horizon
        ]
        later = tuple((s.target, recipe) for (_, s), recipe in zip(by_horizon, recipes, strict=True))[1:]
        recipe = replace(recipes[0], later_horizons=later)
        every = [Job(recipe, 0, None, None, splits.rows, seed)] if prefit else jobs_for(recipe, splits, seed)
        jobs += [job for job in every if job.split == fitted_as[job.split]]
        final_jobs += [final_job(recipe, _final_rows(setup), seed)] if refit else []
    with setup.running(len(jobs) + len(final_jobs)) as runner:
        done = {(job.recipe.name, job.split): fit for job, fit in zip(jobs, runner.run(jobs), strict=True)}
        finals = dict(zip(named, runner.run(final_jobs) if refit else (), strict=False))
    for name, final in finals.items():
        if final.failure:
            raise FitError(
                f"The model {name!r} failed on all the rows: {final.failure}\nMend that, or leave refit out."
            )
    fits = {name: [done[name, split] for split in fitted_as] for name in named}
    for name, of_model in fits.items():
        require_success(name, of_model)

    records = [
        assemble(s, splits, design, {name: _at_horizon(of_model, place) for name, of_model in fits.items()}, p, seed)
        for place, (p, s) in enumerate(by_horizon)
    ]
    held_out = {name: HeldOut(records[0], name) for name in named}
    matching = [groups.note] if isinstance(groups, MatchedGroups) and groups.note else []
    facts: dict[str, Any] = {
        "findings": tuple(with_scores_on_other_rows(setup.findings_after(fits, keeps_fits=True), held_out)),
        "checked": setup.checked,
        "allowed": setup.allowed,
        "notes": (*(() if quantiles is None else notes_on_predictions(records[0])), *matching),
        "splitter": _one_line(splitter) if hasattr(splitter, "split") else "",
        "index": index_digests(X, y),
        "row_names": row_names(X, y),
    }
    return Evaluation([replace(_with_descriptions(record, named, finals, X), **facts) for record in records])
