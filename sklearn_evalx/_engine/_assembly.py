"""Assemble the fits of all the splits into a record."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from .._analysis._measures import with_season
from .._analysis._scorers import reproduces, small_folds_note
from .._analysis._stored_scores import fixed_from_folds, fixed_from_rows, with_sums_recognised
from .._designs._scheme import pooled
from .._inference._pooling import weighted_by_rows
from .._measures._measure import Measure
from .._record._design import Design
from .._record._held_out import HeldOut
from .._record._record import FixedScores, Model, Record, stored_measure
from .._record._splits import Splits
from .._targets._response import Predictions
from .._utils._text import joined
from ..exceptions import EvalxWarning, _warn
from ._fit import Fit
from ._scoring import EstimatorScorer, Plan
from ._study import Study, count_columns


def joined_predictions(fits: Sequence[Fit], splits: Splits) -> Predictions:
    """The folds' predictions end to end, for the responses that every successful fit gave.

    A failed fold is filled with zeros, which nothing reads.
    """
    each = [fit.predictions for fit in fits]
    if any("scores" in responses for responses in each):  # a search may pick different kinds of model
        each = [
            {"scores": responses["proba"], **responses} if "proba" in responses else responses for responses in each
        ]
    made, joined = [responses for responses, fit in zip(each, fits, strict=True) if not fit.failure], {}
    for name, first in made[0].items():
        if all(name in responses for responses in made):
            pairs = zip(each, splits.tests, strict=True)
            joined[name] = np.concatenate(
                [
                    responses[name] if responses else np.zeros((len(t), *first.shape[1:]), first.dtype)
                    for responses, t in pairs
                ]
            )
    return joined


def _model(fits: Sequence[Fit], splits: Splits, study: Study) -> Model:
    trained = dict.fromkeys(name for fit in fits for name in fit.training)
    return Model(
        joined_predictions(fits, splits),
        unavailable={response: reason for fit in reversed(fits) for response, reason in fit.unavailable.items()},
        silhouettes=fits[0].silhouettes,
        failures={split: fit.failure for split, fit in enumerate(fits) if fit.failure},
        chosen=[fit.chosen for fit in fits],
        selected=[fit.selected for fit in fits],
        cuts=[fit.cut for fit in fits],
        n_columns=count_columns(study.X),
        n_candidates=max(fit.n_candidates for fit in fits),
        timings=np.array([fit.seconds for fit in fits]),
        training={name: np.array([fit.training.get(name, np.nan) for fit in fits]) for name in trained},
        fitted=[fit.model for fit in fits] if any(fit.model is not None for fit in fits) else None,
    )


def _of_scorer(held: HeldOut, name: str, item: EstimatorScorer | None, fits: Sequence[Fit]) -> FixedScores:
    """A scorer's estimate and variance: from the rows if its twin measure agrees with it, or else from its folds.

    `item` is None for a key of a scorer that returns a dictionary.
    """
    scores = np.array([fits[split].scored.get(name, [np.nan])[0] for split in held.used.tolist()])
    if item and item.twin and reproduces(held, item.twin, scores):
        return replace(fixed_from_rows(held, item.twin), scores=held.by_split(scores))
    point = weighted_by_rows(held, scores)
    point = replace(point, note=joined(point.note, small_folds_note(held, name)))
    return fixed_from_folds(held, point, item.range if item else (-np.inf, np.inf), 1)


def _label(name: str, item: Measure | EstimatorScorer | None) -> str:
    measure = item.twin if isinstance(item, EstimatorScorer) else item
    return name if measure is None else measure.label(name)


def _record(
    study: Study, splits: Splits, design: Design, models: dict[str, Model], shown: dict[str, Measure], seed: int
) -> Record:
    return Record(study.target, splits, design, models, shown, seed, season=study.season, **study.declared)


def assemble(
    study: Study, splits: Splits, design: Design, fits: Mapping[str, Sequence[Fit]], plan: Plan, seed: int
) -> Record:
    """The record of an evaluation, from each model's fits in the order of the splits.

    Scorers and users' functions cannot be recomputed from a saved file, so their results go into `Model.fixed` now.
    """
    scored = dict.fromkeys(name for model_fits in fits.values() for fit in model_fits for name in fit.scored)
    kept = {name: item for name, item in plan.items.items() if name in scored or isinstance(item, Measure)}
    models = {name: _model(model_fits, splits, study) for name, model_fits in fits.items()}
    record = _record(study, splits, design, models, {}, seed)
    for name in {**kept, **scored}:  # which include the keys of a scorer that returns a dictionary
        item = plan.items.get(name)
        if isinstance(item, Measure) and item.is_declared:
            record.shown[name] = with_sums_recognised(
                HeldOut(record, next(iter(models))), with_season(item, study.season)
            )
            continue
        # A key of a returned dictionary could come from any scorer, so its definition covers them all.
        definition = plan.definitions.get(name) or " ".join(plan.definitions[scorer] for scorer in plan.scorers)
        for model, model_fits in fits.items():
            held = HeldOut(record, model)
            fixed = (
                fixed_from_rows(held, item) if isinstance(item, Measure) else _of_scorer(held, name, item, model_fits)
            )
            models[model].fixed[name] = replace(fixed, definition=definition, label=_label(name, item))
        record.shown[name] = stored_measure(name, models)
    return record


def point_of(
    study: Study,
    splits: Splits,
    design: Design,
    fits: Sequence[Fit],
    plan: Plan,
    seed: int,
    *,
    warn: bool,
    is_shuffled: bool = False,
) -> tuple[float, HeldOut]:
    """The point estimate of the plan's only measure, and the held-out predictions. No variance is computed.

    A name such as 'neg_rmse' gives a negated value. `warn` allows the warning about folds too small for a scorer.
    """
    name, item = next(iter(plan.items.items()))
    models = {"": replace(_model(fits, splits, study), is_shuffled=is_shuffled)}
    held = HeldOut(_record(study, splits, design, models, {}, seed), "")
    if isinstance(item, Measure):
        return item.sign * pooled(held, with_sums_recognised(held, item)).value, held
    if not any(name in fit.scored for fit in fits):
        raise ValueError(f"scoring must give one number here, and {name} gives a dictionary. Pass one of its parts.")
    scores = np.array([fits[split].scored[name][0] for split in held.used.tolist()])
    if item.twin and reproduces(held, item.twin, scores):
        return item.twin.sign * pooled(held, with_sums_recognised(held, item.twin)).value, held
    if warn and (note := small_folds_note(held, name)):
        _warn(note, EvalxWarning)
    return weighted_by_rows(held, scores).value, held
