"""Fits become a record."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._analysis._held_out import HeldOut
from .._measures._quantity import Quantity
from .._record._design import Design
from .._record._record import FixedScores, Model, Record
from .._samples._samples import Sample
from .._typing import Array, Split
from ..exceptions import EvalxWarning, _warn
from ..stats._evidence import Evidence
from ..stats._results import critical_value
from ._fit import Fit
from ._scoring import BesideModel, Item, OwnFunction, Plan
from ._study import Study

_N_RESAMPLES = 200


def _joined(fits: Sequence[Fit], splits: Sequence[Split], kind: str) -> Array | None:
    """A failed fold is filled with zeros, which nothing reads."""
    arrays = [getattr(fit, kind) for fit in fits]
    if kind == "scores" and any(array is not None for array in arrays):  # a search may pick different kinds of model
        arrays = [fit.proba if fit.scores is None else fit.scores for fit in fits]
    made = [array for array, fit in zip(arrays, fits, strict=True) if not fit.failure]
    if not made or any(array is None for array in made):
        return None
    gaps = (np.zeros((len(test), *made[0].shape[1:]), made[0].dtype) for _, test in splits)
    return np.concatenate(
        made if len(made) == len(fits) else [g if a is None else a for a, g in zip(arrays, gaps, strict=True)]
    )


def model_of(fits: Sequence[Fit], splits: Sequence[Split]) -> Model:
    return Model(
        predicted=_joined(fits, splits, "predicted"),
        scores=_joined(fits, splits, "scores"),
        proba=_joined(fits, splits, "proba"),
        silhouettes=fits[0].silhouettes,
        failures={split: fit.failure for split, fit in enumerate(fits) if fit.failure},
        chosen=[fit.chosen for fit in fits],
        selected=[fit.selected for fit in fits],
        cuts=[fit.cut for fit in fits],
        n_candidates=max(fit.n_candidates for fit in fits),
    )


def own_sample(item: OwnFunction, truth: Array, response: Array, study: Study, weight: Any) -> Sample:
    """Labels as written. Of two classes, the positive one's column: against 0 and 1, unless `pos_label` says which."""
    classes = study.classes
    if classes is None:
        return Sample(truth, response, weight)
    if item.needs == "labels":
        return Sample(classes.decode(truth), classes.decode(response), weight)
    if len(classes) == 2:
        labels = classes.decode(truth) if item.told else (truth == item.positive).astype(int)
        return Sample(labels, response[:, item.positive], weight)
    return Sample(
        classes.decode(truth), response[:, sorted(range(len(classes)), key=classes.labels.__getitem__)], weight
    )


def _squared_margin(spread: tuple[float, float]) -> float:
    return spread[0] * critical_value(0.95, spread[1]) ** 2


def _own_scores(held: HeldOut, item: OwnFunction, study: Study) -> FixedScores:
    record, response = held.record, held.model.response(item.needs)
    assert record.truth is not None and response is not None
    sample = own_sample(item, record.truth[held.rows], response[held.entries], study, held.weight)

    def by_part(bounds: Any) -> Any:
        return np.concatenate([item.quantity.of(summary) for summary in sample.summaries(bounds)])

    # Nothing says whether a user's function makes sense on one row or one class, so such folds are pooled.
    poolable = len(held.used) > 1 and study.task != "clustering"
    scores = np.full(len(held.used), np.nan)
    for index in np.flatnonzero(~(held.small_folds & poolable)):
        scores[index] = by_part(held.bounds[index : index + 2])[0]
    pooled = poolable and bool(np.isnan(scores).any())
    estimate = float((by_part(held.repeat_bounds) if pooled else scores).mean())
    variance, df, draws = held.fold_variance(scores), held.df, None
    first, by_fold = slice(0, held.repeat_bounds[1]), not pooled and len(held.used) > 1
    # A few folds can agree by luck, so the rows have their say too, unless the function grows with their number.
    if not math.isnan(estimate) and (
        not by_fold or (poolable and scores.min() <= by_part(held.repeat_bounds[:2])[0] <= scores.max())
    ):
        units = held.rows[first] if record.groups is None else record.groups.codes[held.rows[first]]
        evidence = Evidence(item.quantity, sample.take(first), units, True, None, record.design.inflation)
        drawn = evidence.resampler().bootstrap(item.quantity.of, _N_RESAMPLES, record.seed)
        by_rows = evidence.variance_of(drawn), evidence.df
        variance, df = max((variance, df), by_rows, key=_squared_margin) if by_fold else by_rows
        draws = None if by_fold else drawn
    return FixedScores(held.by_split(scores), estimate, variance, df, pooled=pooled, draws=draws)


def _fixed_scores(held: HeldOut, name: str, item: Item, fits: Sequence[Fit], study: Study) -> FixedScores:
    if isinstance(item, OwnFunction):
        return _own_scores(held, item, study)
    assert isinstance(item, BesideModel)
    scores = np.array([fits[split].scored[name][0] for split in held.used.tolist()])
    variance, note = held.fold_variance(scores), ""
    if study.task != "clustering" and len(scores) > 1 and (n_small := int(held.small_folds.sum())):
        note = (
            f"{n_small:,} of {len(scores):,} folds hold {'one class' if study.classes else 'under three rows'}, and a "
            f"scorer cannot be pooled. Unless {name} is a mean over rows, this misleads: pass its function, or name a "
            "measure of sklearn_evalx."
        )
    return FixedScores(held.by_split(scores), float(scores.mean()), variance, held.df, item.range, note=note)


def assemble(
    study: Study, splits: Sequence[Split], design: Design, fits: Mapping[str, Sequence[Fit]], plan: Plan, seed: int
) -> Record:
    record = Record(
        study.task,
        study.n_rows,
        study.truth,
        study.classes,
        study.groups,
        study.weight,
        design,
        np.concatenate([test for _, test in splits]),
        np.cumsum([0, *(len(test) for _, test in splits)]),
        {name: model_of(own, splits) for name, own in fits.items()},
        {name: item if isinstance(item, Quantity) else None for name, item in plan.items.items()},
        seed,
    )
    if fixed := {name: item for name, item in plan.items.items() if not isinstance(item, Quantity)}:
        for model, own in fits.items():
            held = HeldOut(record, model)
            scores = {name: _fixed_scores(held, name, item, own, study) for name, item in fixed.items()}
            record.models[model] = replace(record.models[model], fixed=scores)
    return record


def point_of(record: Record, name: str, *, warn: bool = True) -> tuple[float, float]:
    """The only model's estimate, signed as its name says, and the plain standard error between its folds."""
    held, quantity = HeldOut(record, record.model_name(None)), record.shown[name]
    if quantity is None:
        fixed = held.model.fixed[name]
        value, scores = fixed.estimate, fixed.scores[held.used]
        if fixed.note and warn:
            _warn(fixed.note, EvalxWarning)
    else:
        point = held.point(quantity)
        value, scores = quantity.sign * point.value, point.scores
        if point.pooled or len(scores) == 1:
            return value, math.nan
    # Repeats are not new rows, so the error is that of one repeat's folds.
    return value, float(scores.std(ddof=1) / math.sqrt(held.folds_per_pass)) if len(scores) > 1 else math.nan
