"""Bootstrap estimates of prediction error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from .. import _text
from .._analysis._held_out import recoded
from .._engine._assembly import model_of, own_sample
from .._engine._fit import Fit, Job, make_recipe
from .._engine._runner import RunOptions, require_success, running, warn_of
from .._engine._scoring import BesideModel, Item, OwnFunction, Plan, needs_of, read_one
from .._engine._splits import draw_splits, splitter_for
from .._engine._study import Study, read_estimator, read_study
from .._measures._no_skill import no_information
from .._measures._quantity import Quantity
from .._samples._samples import Sample
from .._table import Table
from .._typing import Data, IntArray, Label, Seed, Split
from ..exceptions import UndefinedMeasureWarning, _warn
from ..splitters import BootstrapOOB
from ._leaks import warn_of_leaks

_N_SHUFFLES = 50


@dataclass(frozen=True, repr=False)
class BootstrapEstimates:
    """Estimates of one measure from one set of bootstrap fits.

    Attributes
    ----------
    measure : str
    apparent : float
        Of the model fitted on all rows, on those same rows. It is optimistic.
    out_of_bag : float
        The mean, over the resamples, of the score on the rows that each left out.
    leave_one_out : float
        Efron's: each row's loss is averaged over the resamples that left it out, and then over the rows.
    point632, point632_plus : float
        0.368 × apparent + 0.632 × leave-one-out, and Efron and Tibshirani's correction of that for overfitting.
    optimism_corrected : float
        Harrell's: the apparent score, less the mean gap between a fit's score on its resample and on all rows.
    no_information : float
        The apparent model's score over every pairing of a row's truth with any row's prediction.
    leave_one_out_method : str
        What ``leave_one_out`` is, which for a measure with no loss per row is a stand-in.
    n_resamples, n_undefined : int
        The resamples that were fitted, and those among them in which the measure was undefined.
    """

    measure: str
    apparent: float
    out_of_bag: float
    leave_one_out: float
    point632: float
    point632_plus: float
    optimism_corrected: float
    no_information: float
    leave_one_out_method: str
    n_resamples: int
    n_undefined: int

    def __repr__(self) -> str:
        rows = [[field.name, getattr(self, field.name)] for field in fields(self)[1:8]]
        undefined = f", undefined in {self.n_undefined:,} of them" if self.n_undefined else ""
        caption = f"{_text.counted(self.n_resamples, 'bootstrap resample')}{undefined}."
        notes = [f"leave_one_out: {self.leave_one_out_method}."]
        return repr(Table([], _caption=caption, _notes=notes, _layout=[["estimate", self.measure], *rows]))


def point632_plus(apparent: float, left_out: float, no_skill: float, direction: int) -> float:
    """Efron and Tibshirani's formula is for an error, so a score is turned over and back."""
    apparent, left_out, no_skill = (-direction * value for value in (apparent, left_out, no_skill))
    excess, room = float(np.minimum(left_out, no_skill)) - apparent, no_skill - apparent
    overfit = min(max(excess / room, 0), 1) if room > 0 else 0.0
    return -direction * (0.368 * apparent + 0.632 * left_out + excess * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit))


class _Scores:
    """The measure of any fit on any rows, from its predictions for all the rows."""

    def __init__(self, name: str, item: Item, study: Study) -> None:
        self.name, self.item, self.study = name, item, study

    def sample(self, fits: Sequence[Fit], probes: Sequence[Split]) -> Sample:
        study, item = self.study, self.item
        assert study.truth is not None
        responses: Any = [model_of([fit], [probes[0]]).response(str(needs_of(item))) for fit in fits]
        prediction = np.concatenate([response[x_rows] for response, (x_rows, _) in zip(responses, probes, strict=True)])
        rows = np.concatenate([y_rows for _, y_rows in probes])
        weight = None if study.weight is None else study.weight[rows]
        if isinstance(item, OwnFunction):
            return own_sample(item, study.truth[rows], prediction, study, weight)
        assert isinstance(item, Quantity)
        return recoded(item, study.truth[rows], prediction, weight, study.classes)

    def of(self, fit: Fit, probes: Sequence[Split]) -> list[float]:
        item = self.item
        if isinstance(item, BesideModel):
            return fit.scored[self.name]
        quantity = item.quantity if isinstance(item, OwnFunction) else item
        values = [float(quantity.quietly(self.sample([fit], [probe]).summary)[0]) for probe in probes]
        if quantity.measure.additive:  # sums over different numbers of rows are put on the scale of all rows
            weight = np.ones(self.study.n_rows) if self.study.weight is None else self.study.weight
            values = [v * weight.sum() / weight[rows].sum() for v, (_, rows) in zip(values, probes, strict=True)]
        return [quantity.sign * value for value in values]

    def leave_one_out(self, fits: Sequence[Fit], tests: Sequence[IntArray], out_of_bag: float) -> tuple[float, str]:
        item = self.item
        if not isinstance(item, Quantity) or not (item.measure.needs in ("labels", "values") or item.measure.row_mean):
            return out_of_bag, "the mean out-of-bag score stands in, as the measure has no loss per row"
        rows = np.concatenate(tests)
        sample, times = self.sample(fits, [(test, test) for test in tests]), np.bincount(rows)
        sample = sample.weighted(sample.weights / times[rows])
        value = item.sign * item.value(sample)
        if item.measure.additive:
            value *= (
                self.study.n_rows if self.study.weight is None else self.study.weight.sum()
            ) / sample.weights.sum()
        if item.measure.row_mean or item.measure.loss is not None:
            return value, "each row's mean loss over the resamples that left it out"
        return value, "the pooled out-of-bag predictions stand in, with each row weighted once in all"


def _defined_mean(values: Any) -> float:
    return float(values[~np.isnan(values)].mean()) if not np.isnan(values).all() else math.nan


def bootstrap_validate(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    scoring: Any,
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
) -> BootstrapEstimates:
    """The apparent, out-of-bag, .632, .632+ and optimism-corrected estimates, from one set of fits.

    For a model that can memorise its rows, such as 1-NN or a forest, only ``out_of_bag``, ``leave_one_out`` and,
    nearly, ``point632_plus`` stay honest.

    Parameters
    ----------
    estimator : estimator
        A classifier or a regressor.
    X, y : array-like
    scoring : str or callable
        One measure.
    cv : BootstrapOOB, int or list of (train, test), optional
        The resamples, or their number. By default, 200.
    groups, pos_label, sample_weight, params, n_jobs, random_state, progress, memory, timeout, error_score
        As in :func:`evaluate`.

    Returns
    -------
    BootstrapEstimates
    """
    options = RunOptions(n_jobs, random_state, progress, memory, timeout, error_score)
    models, seed = read_estimator(estimator), options.seed()
    study = read_study(models, X, y, groups, pos_label, sample_weight, params)
    if study.task == "clustering":
        raise ValueError("bootstrap_validate is for classifiers and regressors. For a clusterer, use evaluate.")
    name, item, direction = read_one(scoring, study, models, directed=False)
    cv = BootstrapOOB(200 if cv is None else int(cv)) if isinstance(cv, int | np.integer | None) else cv
    splits = draw_splits(splitter_for(cv, study, seed), study)
    if study.n_rows > 10 and all(np.bincount(train).max() == 1 for train, _ in splits):
        raise ValueError("cv must draw rows with replacement, as BootstrapOOB does. For other splitters, use evaluate.")

    everything, rng, plan = np.arange(study.n_rows), np.random.default_rng(seed), Plan({name: item})
    shuffles = [] if isinstance(item, Quantity) else [rng.permutation(everything) for _ in range(_N_SHUFFLES)]
    probes = [[(rows, rows) for rows in (test, train, everything)] for train, test in splits]
    probes.append([(everything, rows) for rows in (everything, *shuffles)])
    recipe = make_recipe(*next(iter(models.items())), plan)
    trains = [*(train for train, _ in splits), everything]
    jobs = [
        Job(recipe, i, train, everything, seed, probes[i] if plan.scorers else None) for i, train in enumerate(trains)
    ]
    with running(study, options, len(jobs)) as runner:
        *fits, whole = runner.run(jobs)
    require_success(recipe.name, [whole])
    require_success(recipe.name, fits)
    warn_of(recipe.name, fits)
    warn_of_leaks(study, splits, models)

    scores, kept = _Scores(name, item, study), [i for i, fit in enumerate(fits) if not fit.failure]
    by_resample = np.array([scores.of(fits[i], probes[i]) for i in kept])
    apparent, *shuffled = scores.of(whole, probes[-1])
    if isinstance(item, Quantity):
        no_skill = item.sign * no_information(item, scores.sample([whole], probes[-1]))
        no_skill = (
            item.sign * item.measure.chance if math.isnan(no_skill) and item.measure.chance is not None else no_skill
        )
    else:
        no_skill = float(np.mean(shuffled))
    if n_undefined := int(np.isnan(by_resample).any(axis=1).sum()):
        _warn(
            f"{name} is undefined in {n_undefined:,} of {len(kept):,} resamples, which are left out of the means that "
            "they cannot enter. BootstrapOOB(stratify=True) makes that rarer.",
            UndefinedMeasureWarning,
        )
    out_of_bag = _defined_mean(by_resample[:, 0])
    left_out, method = scores.leave_one_out([fits[i] for i in kept], [splits[i][1] for i in kept], out_of_bag)
    plus = point632_plus(apparent, left_out, no_skill, direction or (1 if apparent > no_skill else -1))
    corrected = apparent - _defined_mean(by_resample[:, 1] - by_resample[:, 2])
    values = [apparent, out_of_bag, left_out, 0.368 * apparent + 0.632 * left_out, plus, corrected, no_skill]
    if isinstance(item, Quantity):
        values = np.clip(values, *item.range).tolist()
    return BootstrapEstimates(name, *values, method, len(kept), n_undefined)  # type: ignore[call-arg,arg-type]
