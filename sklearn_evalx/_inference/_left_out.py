"""The bias of folds that hold one class, as under leave-one-out (Parker et al., 2007).

Leaving a positive out makes positives rarer in the training rows, so the fit that tests it leans towards the negatives.
A model that knows nothing else is then wrong about every row. How much that matters shows when the lean is undone.
"""

import math

import numpy as np
from scipy.special import softmax

from .._measures._measure import Measure
from .._measures._no_skill import no_information
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._typing import FloatArray

_MORE_THAN_UNDONE, _TIE_BREAK = 1 + 1e-6, 1e-8


def _leans(record: Record) -> FloatArray | None:
    """By split and class, the log of its share of all the rows over its share of the training rows.

    None unless there are classes, and most rows are tested in a fold of one class.
    """
    classes, splits = record.target.fitted_classes, record.splits
    if not classes or splits.trains != {}:
        return None
    cells = splits.split_of * len(classes) + record.target.values[splits.rows]
    tested = np.bincount(cells, minlength=len(splits) * len(classes)).reshape(len(splits), -1)
    if 2 * tested[np.count_nonzero(tested, axis=1) == 1].sum() < len(splits.rows):
        return None
    overall = np.bincount(record.target.values, minlength=len(classes)) + 1e-9
    trained = overall - tested
    return np.log(overall / overall.sum()) - np.log(trained / trained.sum(axis=1, keepdims=True))


def has_folds_of_one_class(record: Record) -> bool:
    if "leans" not in record.cache:
        record.cache["leans"] = _leans(record)
    return record.cache["leans"] is not None


def _value_with(held: HeldOut, measure: Measure, leans: FloatArray) -> float:
    """The measure of the pooled predictions, once each split's `leans` are added to their log odds."""
    target, predictions = held.record.target, held.predictions
    with np.errstate(divide="ignore"):
        logs = np.log(predictions["proba"]) if "proba" in predictions else predictions["scores"] / 2
    logs = logs + leans[held.splits]
    prediction = logs.argmax(axis=1) if measure.needs.depends_on_threshold else softmax(logs, axis=1)
    return float(measure.value(measure.sample(target, held.rows, prediction, held.weight).summary))


def shifted_by_leaving_out(held: HeldOut, measure: Measure, value: float) -> str:
    """Why `value` says more of the splits than of the model, or '' if it does not.

    That is so if undoing the lean would move it by more than the standard error of a share of so many rows, or if it is
    worse than chance by twice that.
    """
    record, needs, (low, high) = held.record, measure.needs, measure.definition.range
    if not (needs.is_an_order or needs.depends_on_threshold) or not measure.direction or math.isnan(value):
        return ""
    if not has_folds_of_one_class(record):
        return ""
    leans = record.cache["leans"]
    error = (high - low if math.isfinite(high - low) else 1) * 0.5 / math.sqrt(len(held.tested_rows))
    direction, gain = measure.direction * measure.sign, 0.0
    if held.predictions.keys() & {"proba", "scores"} and not (held.model.threshold or any(held.model.cuts)):
        gain = _value_with(held, measure, leans * _MORE_THAN_UNDONE) - _value_with(held, measure, leans * _TIE_BREAK)
    chance = math.nan if measure.reading.raw else no_information(measure, held.sample_by_row(measure))
    if not (direction * gain > error or direction * (chance - value) > 2 * error):
        return ""
    return (
        f"There is no {measure.name}: each fold holds one class, which is then rarer in the rows that train its fit, "
        "and here that alone would make the value far too poor. Use stratified folds, as when cv is left out."
    )
