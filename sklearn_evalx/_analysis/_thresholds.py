"""A record with other predictions, such as the labels at another threshold."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import check_number
from .._measures._measure import Measure
from .._record._record import Model, Record
from .._utils._text import sentence
from ._measures import default_measures


def _read_threshold(record: Record, name: str, value: Any, is_for_all: bool) -> float:
    """Check a threshold for the model `name`: from 0 to 1 for probabilities, or any number for scores.

    `is_for_all` says that the user gave one threshold for all the models.
    """
    predictions = record.models[name].predictions
    if "proba" in predictions or "probabilities" not in record.target.sources:
        return check_number(value, "threshold", 0, 1, ends="[]")
    if "scores" not in predictions:
        raise ValueError(
            f"threshold cuts probabilities or scores, and {name!r} has only labels. Give it y_proba, or set thresholds "
            "for the other models alone."
        )
    if is_for_all and any("proba" in model.predictions for model in record.models.values()):
        raise ValueError(
            f"at_threshold got one threshold, and {name!r} has scores where other models have probabilities. Pass a "
            "dictionary with a threshold for each model."
        )
    return check_number(value, "threshold", -np.inf)


def with_new_predictions(record: Record, models: Mapping[str, Model], changed: Callable[[Measure], bool]) -> Record:
    """The record with these `models`, and without the stored scores that may rest on the old predictions.

    Measures that were scored only during the run are dropped, as are the training scores of those that have `changed`.
    """
    shown = record.computable
    kept = {name for name, measure in shown.items() if not changed(measure)}
    models = {
        name: replace(model, fixed={}, training={key: v for key, v in model.training.items() if key in kept})
        for name, model in models.items()
    }
    notes = record.notes
    if dropped := [name for name in record.shown if name not in shown]:
        notes += (f"Left out, because they were scored during the run, before this change: {sentence(dropped)}.",)
    return replace(record, models=models, shown={**(shown or default_measures(record.target))}, notes=notes)


def at_threshold(record: Record, threshold: Any) -> Record:
    """The record with labels predicted at `threshold`, which is one number or a dictionary by model."""
    is_for_all = not isinstance(threshold, Mapping)
    models = dict(record.models)
    for key, value in (dict.fromkeys(record.models, threshold) if is_for_all else threshold).items():
        name = record.model_name(key, "threshold's key")
        cut = _read_threshold(record, name, value, is_for_all)
        predictions = record.target.labelled(models[name].predictions, cut)
        models[name] = replace(models[name], predictions=predictions, threshold=cut, cuts=[])
    if not any("predicted" in model.predictions for model in record.models.values()):  # these are the first labels
        of_labels = {name: m for name, m in default_measures(record.target).items() if m.needs.depends_on_threshold}
        record = replace(record, shown={**of_labels, **record.shown})
    return with_new_predictions(record, models, lambda measure: measure.needs.depends_on_threshold)
