"""Permutation importance on held-out rows."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .._analysis._importance import ColumnSets, importance
from .._analysis._stored_scores import with_sums_recognised
from .._checks._custom import CustomCheck
from .._designs._scheme import pooled
from .._engine._assembly import assemble, joined_predictions
from .._engine._fit import Fit, Job, jobs_for, make_recipe
from .._engine._permuted import Permutations
from .._engine._runner import require_success
from .._engine._scoring import Plan, read_one
from .._engine._setup import Setup, scheme
from .._engine._study import Study, check_fitted, fitted_columns
from .._inputs import check_count, check_level, suggestion
from .._inputs._features import read_features
from .._measures._measure import Measure, find_measure
from .._models._structure import is_pairwise
from .._record._held_out import HeldOut
from .._record._record import Record
from .._report._doubts import marked_table
from .._report.tables._importance import importance_table
from .._table import Table
from .._utils._progress import watched
from .._utils._text import listing
from .._utils._typing import Data, Label, Seed
from ..exceptions import UndefinedMeasureWarning, _warn
from ..splitters import RepeatedStratifiedCV

_MOST_PREDICTIONS = 200_000_000  # all are held at once


def _column_sets(features: Any, names: list[Any]) -> ColumnSets:
    """The user's `features` as {name: the positions of the columns to permute together}. `names` are X's columns."""

    def position(column: Any) -> int:
        if isinstance(column, bool | np.bool_):
            raise TypeError("features holds True or False. Pass the columns' names or positions, and not a mask.")
        if column in names:
            return names.index(column)
        if isinstance(column, Integral) and 0 <= int(column) < len(names):
            return int(column)
        raise ValueError(
            f"features names {column!r}, which is not among the columns of X, "
            f"{listing(names)}.{suggestion(column, names)}"
        )

    def positions(columns: Any) -> tuple[int, ...]:
        is_one = isinstance(columns, str) or not isinstance(columns, Iterable)
        return tuple(dict.fromkeys(map(position, [columns] if is_one else columns)))

    if len(set(names)) < len(names):
        raise ValueError("X has two columns of the same name, whose importance could not be told apart. Rename one.")
    if features is None:
        return {name: (place,) for place, name in enumerate(names)}
    if isinstance(features, Mapping):
        sets = {name: positions(columns) for name, columns in features.items()}
    else:
        sets = {names[place]: (place,) for place in positions(features)}
    if not sets or not all(sets.values()):
        raise ValueError("features must give one or more columns for each name, as in {'size': ['height', 'width']}.")
    return sets


def _read_measure(scoring: Any, study: Study, models: dict[str, Any]) -> tuple[str, Measure, Study]:
    """The one measure to use: (its name, the measure, the study with any horizon or cause that it gives)."""
    target, (model,) = study.target, models.values()
    if not target.supervised or is_pairwise(model):
        raise ValueError(
            "feature_importance needs a model that predicts a target from the columns of X. It takes no clusterer, and "
            "no precomputed kernel."
        )
    if scoring is None:
        usual = map(find_measure, [target.headline, *target.default_measures()])
        scoring = next((m.name for m in usual if m.direction and not target.will_lack(model, m.needs)), target.headline)
    plan, study, name, _ = read_one(scoring, study, models)
    item = plan.items[name]
    if (measure := item if isinstance(item, Measure) else item.twin) is None:
        raise TypeError(
            f"scoring holds the scorer {name}, which does not show each row's part in the score, so there could be no "
            "interval. Pass a measure's name, or a function from make_measure or make_scorer."
        )
    return name, measure, study


def _permuted_copy(record: Record, fits: Sequence[Fit], index: int) -> HeldOut:
    """The held-out predictions for permuted copy number `index`. Copies run by feature, and within it by repeat."""
    of_copy = [
        Fit({k: v[index * len(test) : (index + 1) * len(test)] for k, v in fit.permuted.items()}, failure=fit.failure)
        for fit, test in zip(fits, record.splits.tests, strict=True)
    ]
    ((name, model),) = record.models.items()
    model = replace(model, predictions=joined_predictions(of_copy, record.splits), is_shuffled=True)
    return HeldOut(replace(record, models={name: model}), name)


@scheme
def feature_importance(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    scoring: Any = None,
    features: Any = None,
    n_repeats: int = 5,
    level: float = 0.95,
    cv: Any = None,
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
    horizon: float | None = None,
    cause: int | None = None,
    time: Data = None,
    series: Data = None,
    quantiles: Data = None,
    checks: Iterable[CustomCheck] = (),
    allow: str | Iterable[str] = (),
    strata: Data = None,
    origin: Data = None,
    season: int | None = None,
    task: str = "auto",
) -> Table:
    """Estimate how much a model relies on each column, by permuting it among the held-out rows.

    The model is fitted once in each split. The intervals allow for the rows and for refitting, so a column whose
    interval holds 0 has not been shown to matter.

    Parameters
    ----------
    estimator : estimator
        The model, with all of its preprocessing and tuning.
    scoring : str or callable, optional
        One measure. By default, the AUC for a classifier, R² for a regressor and Harrell's C for a survival model.
    features : dict or list, optional
        ``{name: its columns}``, to permute correlated columns or the dummies of one category together; or a list of
        columns. A column is given by its name or its position. By default, each column on its own.
    n_repeats : int, default=5
        How often each feature is permuted in each split.
    level : float, default=0.95
        The confidence level.
    cv : splitter, int, list of (train, test) or 'prefit', optional
        As in :func:`evaluate`. By default, 4 repeats of 5 stratified folds.

    Returns
    -------
    Table
        From the most important down: ``feature``, ``importance``, ``low``, ``high``, ``pvalue``, ``pvalue_holm``,
        ``correlated_with``, ``measure`` and ``level``. The importance is positive where permuting does harm, whichever
        way the measure runs. ``correlated_with`` names a column whose rank correlation with it is 0.7 or more in size.

    See Also
    --------
    Evaluation.selected_features : How often a selector chose each column.

    Notes
    -----
    It takes one model, one measure, one horizon and a dense ``X``. It refuses clusterers, precomputed kernels and
    leave-one-out. A column that is constant within each split's test rows cannot be judged, and a note names it. The
    table prints the first 60 features, and holds all.

    References
    ----------
    .. [1] Breiman L (2001). Random forests. Machine Learning 45(1), 5-32.

    Examples
    --------
    >>> from sklearn.datasets import load_diabetes
    >>> from sklearn.linear_model import Ridge
    >>> X, y = load_diabetes(return_X_y=True, as_frame=True)
    >>> feature_importance(Ridge(0.1), X, y, random_state=0)["feature"][:2]
    ['bmi', 's5']
    """
    setup = Setup.read(locals(), may_be_prefit=True)
    models, seed, study, prefit = setup.models, setup.seed, setup.study, setup.prefit
    n_repeats, level = check_count(n_repeats, "n_repeats"), check_level(level)
    name, measure, study = _read_measure(scoring, study, models)
    if issparse(X):
        raise TypeError("X is sparse, and feature_importance permutes the columns of a dense table. Pass X.toarray().")
    columns = read_features(X)
    sets = _column_sets(features, [column.name for column in columns])
    if prefit:
        check_fitted(models, params)
    setup = setup.split(study, RepeatedStratifiedCV(5, 4))
    study, splits = setup.study, setup.splits
    if len(splits.rows) == len(splits):
        raise ValueError("cv tests one row at a time, which leaves nothing to permute. Use folds of several rows.")
    if (n_predictions := len(splits.rows) * len(sets) * n_repeats) > _MOST_PREDICTIONS:
        raise ValueError(
            f"This would keep {n_predictions:,} predictions, and the limit is {_MOST_PREDICTIONS:,}. Pass cv=5, a "
            "smaller n_repeats, or sets of columns in features."
        )

    plan, permutations = Plan({name: measure}), Permutations(tuple(sets.values()), n_repeats)
    ((title, model),) = models.items()
    known = fitted_columns(title, model, X) if prefit else None
    recipe = make_recipe(title, model, plan, study.target, prefit=prefit, columns=known, permutations=permutations)
    jobs = [Job(recipe, 0, None, None, splits.rows, seed)] if prefit else jobs_for(recipe, splits, seed)
    with setup.running(len(jobs)) as runner:
        fits = runner.run(jobs)
    require_success(recipe.name, fits)
    findings = setup.findings_after({recipe.name: fits})
    record = assemble(study, splits, setup.design, {recipe.name: fits}, Plan(), seed)
    intact = HeldOut(record, recipe.name)
    intact.require(measure)
    measure, tests = with_sums_recognised(intact, measure), {}
    if math.isnan((point := pooled(intact, measure)).value):
        _warn(f"No feature has an importance, because {name} has no value. {point.note}", UndefinedMeasureWarning)
    for place, feature in enumerate(watched(list(sets), "feature")):
        permuted = [_permuted_copy(record, fits, place * n_repeats + repeat) for repeat in range(n_repeats)]
        tests[feature] = importance(intact, permuted, name, measure, level)
    return marked_table(importance_table(record, (name, measure), tests, columns, sets), findings)
