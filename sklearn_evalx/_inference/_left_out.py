"""The bias of pooling the predictions of small folds, as under leave-one-out (Parker et al., 2007).

Leaving a positive out makes positives rarer in the training rows, so the fit that tests it leans towards the negatives.
Leaving out a high value lowers the training mean in the same way. A model that knows nothing else is then wrong about
every row. How much that matters shows when the lean is undone.
"""

import math

import numpy as np
from scipy.special import softmax

from .._measures._measure import Measure
from .._measures._no_skill import no_information
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._typing import Array, FloatArray, IntArray

_MORE_THAN_UNDONE, _TIE_BREAK = 1 + 1e-6, 1e-8


def _tested_by_class(record: Record) -> IntArray:
    """By split and class, the number of tested rows."""
    if "tested by class" not in record.cache:
        n_classes, splits = len(record.target.fitted_classes or ()), record.splits
        cells = splits.split_of * n_classes + record.target.values[splits.rows]
        record.cache["tested by class"] = np.bincount(cells, minlength=len(splits) * n_classes).reshape(len(splits), -1)
    return record.cache["tested by class"]


def share_in_folds_of_one_class(record: Record) -> float:
    """The share of the tests that are made in a fold of one class, where each split trains on all the other rows."""
    if not record.target.fitted_classes or not record.splits.train_on_the_rest:
        return 0.0
    tested = _tested_by_class(record)
    return float(tested[np.count_nonzero(tested, axis=1) == 1].sum() / tested.sum())


def _value_of(held: HeldOut, measure: Measure, prediction: Array) -> float:
    return measure.value_of(held.record.target, held.rows, prediction, held.weight)


def _gain_for_classes(held: HeldOut, measure: Measure) -> float:
    """How the measure changes once each split's log odds are moved from its training rows' shares to all rows'."""
    predictions, tested = held.predictions, _tested_by_class(held.record)
    if not predictions.keys() & {"proba", "scores"} or held.model.threshold or any(held.model.cuts):
        return 0.0
    overall = np.bincount(held.record.target.values, minlength=tested.shape[1]) + 1e-9
    trained = overall - tested
    leans = (np.log(overall / overall.sum()) - np.log(trained / trained.sum(axis=1, keepdims=True)))[held.splits]
    with np.errstate(divide="ignore"):
        logs = np.log(predictions["proba"]) if "proba" in predictions else predictions["scores"] / 2
    undone, as_given = (
        _value_of(held, measure, moved.argmax(axis=1) if measure.needs.depends_on_threshold else softmax(moved, axis=1))
        for moved in (logs + leans * _MORE_THAN_UNDONE, logs + leans * _TIE_BREAK)
    )
    return undone - as_given


def _gain_for_values(held: HeldOut, measure: Measure) -> float:
    """How the measure changes once each split's predictions are moved from its training rows' mean to all rows'."""
    record, predicted = held.record, held.predictions["predicted"]
    values = record.target.values
    means = [
        np.average(values[rows], 0, None if record.weight is None else record.weight[rows] + 1e-300)
        for rows in map(record.training_rows, range(len(record.splits)))
    ]
    leans: FloatArray = (np.mean(means, axis=0) - np.array(means))[held.splits]
    return _value_of(held, measure, predicted + leans * (1 + 1e-3)) - _value_of(held, measure, predicted)


def shifted_by_leaving_out(held: HeldOut, measure: Measure, value: float, *, is_pooled: bool) -> str:
    """Why `value` says more of the splits than of the model, or '' if it does not.

    That is so if it is worse than chance, and undoing the lean would move it by more than the standard error of a share
    of so many rows. Where most folds hold one class, such a move is enough, and so is twice that error below chance.
    """
    record, needs, (low, high) = held.record, measure.needs, measure.definition.range
    if not measure.direction or math.isnan(value) or not record.splits.train_on_the_rest:
        return ""
    error = (high - low if math.isfinite(high - low) else 1) * 0.5 / math.sqrt(len(held.tested_rows))
    direction = measure.direction * measure.sign
    if is_pooled and measure.structure.ignores_shift and value < 0 and _gain_for_values(held, measure) > error:
        return (
            f"There is no {measure.name}: a fit that leaves out high values predicts lower ones, and here that alone "
            "would make the value far too poor. Use fewer folds, or a measure of error such as r2."
        )
    share = share_in_folds_of_one_class(record) if needs.is_an_order or needs.depends_on_threshold else 0.0
    if share < 0.5 and not (share and is_pooled):
        return ""
    chance = math.nan if measure.reading.raw else no_information(measure, held.sample_by_row(measure))
    shortfall, is_moved = direction * (chance - value), direction * _gain_for_classes(held, measure) > error
    if not ((is_moved and shortfall > 0) if share < 0.5 else (is_moved or shortfall > 2 * error)):
        return ""
    return (
        f"There is no {measure.name}: {'each fold holds' if share == 1 else 'some folds hold'} one class, which is "
        "then rarer in the rows that train its fit, and here that alone would make the value far too poor. Use "
        "stratified folds, as when cv is left out."
    )
