"""Prepare a record for saving: a file holds no code, so custom measures are replaced by their results."""

from dataclasses import replace

import numpy as np

from .._inference._results import methods_of
from .._measures._custom import CustomMeasure
from .._measures._measure import Measure
from .._models._fingerprint import definition_of
from .._record._held_out import HeldOut
from .._record._record import FixedScores, Record, stored_measure
from ._baseline import no_skill
from ._estimates import estimate
from ._stored_scores import documents_of, fixed_from_rows

_SAVED_LEVELS = (0.01, 0.5, 0.68, 0.8, 0.9, 0.95, 0.975, 0.99, 0.999, 0.999999)


def _as_numbers(held: HeldOut, name: str, measure: Measure) -> FixedScores:
    """One model's results for a custom measure, with its interval at each of `_SAVED_LEVELS` and its baseline."""
    results = [estimate(held, name, measure, level) for level in _SAVED_LEVELS]
    usual = results[_SAVED_LEVELS.index(0.95)]
    return replace(
        fixed_from_rows(held, measure),
        variance=usual.standard_error**2,
        note=usual.note,
        definition=definition_of((measure.definition.function, measure.needs, measure.options)),
        label=measure.label(name),
        interval=usual.method,
        bounds=np.array([(result.level, result.low, result.high) for result in results]),
        no_skill=no_skill(held.record, measure, model=held.name),
        methods=documents_of(methods_of(usual)),
    )


def without_functions(record: Record) -> Record:
    """The record with each measure from `make_measure` replaced by its stored results for each model."""
    custom = {name: measure for name, measure in record.shown.items() if isinstance(measure, CustomMeasure)}
    models = {}
    for model, held in ((model, HeldOut(record, model)) for model in record.models):
        fixed = {name: _as_numbers(held, name, measure) for name, measure in custom.items() if not held.lacks(measure)}
        models[model] = replace(held.model, fixed=held.model.fixed | fixed)
    return replace(record, models=models, shown=record.shown | {name: stored_measure(name, models) for name in custom})
