"""Baselines without skill: a constant prediction and, for time series, the last value seen in training."""

import math
import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np

from .._designs._scheme import pooled
from .._inference._pooling import is_ranking
from .._measures._measure import Measure
from .._measures._no_skill import baseline, best_constant
from .._record._held_out import HeldOut
from .._record._history import Past, has_history
from .._record._record import Model, Record
from .._utils._typing import Array, BoolArray, IntArray

_MOST_CELLS = 50_000_000  # rows × splits; with so many splits, each training set is nearly all the rows


def chosen_threshold(record: Record, model: Model) -> float | None:
    """The threshold on the positive class's probability that the user chose for the model's labels.

    None if none was chosen, or if it differs between the splits.
    """
    cuts, classes = set(model.cuts), record.target.two_classes
    if len(cuts) == 1 and (cut := cuts.pop()) and cut[0] == "proba" and classes and classes.positive is not None:
        return cut[1] if classes.positive else round(1 - cut[1], 12)  # cuts refer to the second class
    return model.risk_threshold


def constant_of_rows(record: Record, measure: Measure, rows: IntArray, threshold: float | None) -> Array:
    """The best constant prediction. Rows that all have a weight of 0 count equally."""
    weight = None if record.weight is None or not record.weight[rows].any() else record.weight[rows]
    return best_constant(measure, record.target, rows, weight, threshold)


def _constant_model(record: Record, measure: Measure, threshold: float | None) -> HeldOut:
    """The held-out predictions of a model that predicts the best constant for each split's training rows."""
    target, reading = record.target, measure.reading_for(record.target)
    is_own = measure.definition.no_skill.constant or "prevalence" in measure.options
    key = ("constant", reading, threshold, measure.identity if is_own else None)
    if key not in record.cache:
        if constant_is_trained(record):
            trains = map(record.training_rows, range(len(record.splits)))
            constants = [constant_of_rows(record, measure, rows, threshold) for rows in trains]
        else:
            constants = [constant_of_rows(record, measure, record.tested, threshold)] * len(record.splits)
        model = Model({target.serving(reading)[0]: np.array(constants)[record.splits.split_of]})
        record.cache[key] = HeldOut(replace(record, models={"": model}), "")
    return record.cache[key]


def stored_no_skill(record: Record, name: str) -> float:
    """The baseline that was saved with a custom measure, or NaN if there is none."""
    return next((model.fixed[name].no_skill for model in record.models.values() if name in model.fixed), math.nan)


def constant_is_trained(record: Record) -> bool:
    """With origins it comes from the tested rows, so that a backtest and a file of its forecasts agree."""
    return record.knows_training_rows and record.origin is None


def no_skill(record: Record, measure: Measure, member: BoolArray | None = None, model: str | None = None) -> float:
    """The measure's value for a model without skill, or NaN if it has no such baseline.

    `member` is a mask of the data's rows that picks a subgroup. A measure of labels uses the threshold of `model` or,
    if none is named, the one that all models share.
    """
    if not measure.is_declared or record.target.values is None or measure.definition.formula is None:
        return math.nan
    if not record.target.no_skill:
        return math.nan
    thresholds = {chosen_threshold(record, m) for name, m in record.models.items() if model in (None, name)}
    threshold = thresholds.pop() if len(thresholds) == 1 and measure.needs.depends_on_threshold else None
    if not measure.reading.raw:
        return _no_skill(record, measure, member, threshold)
    # A custom function need not cope with a constant prediction, which its user never asked it about.
    with suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return _no_skill(record, measure, member, threshold)
    return math.nan


def _no_skill(record: Record, measure: Measure, member: BoolArray | None, threshold: float | None) -> float:
    """Score a constant fitted on each split's training rows or, where that is unsuitable, on the tested rows."""
    rows = record.tested if member is None else record.tested[member[record.tested]]
    weight = None if record.weight is None else record.weight[rows]
    if not len(rows) or (weight is not None and not (weight.any() and measure.takes_weights)):
        return math.nan
    design, (value, guessed) = record.design, baseline(measure, record.target, rows, weight, threshold)
    # Constants by split would be biased: leaving rows out moves the constant away from them, which can take it across
    # a threshold, and which ranks the rows worse than chance when the splits are pooled.
    tipped = "threshold" in measure.settings or (design.leaves_one_out and measure.needs.depends_on_threshold)
    unfair = is_ranking(measure) or tipped
    if (
        (record.knows_training_rows or has_history(record))
        and not (guessed or unfair)
        and design.n_splits * record.n_rows <= _MOST_CELLS
    ):
        held = _constant_model(record, measure, threshold)
        value = pooled(held if member is None else held.within(member), measure).value
    elif measure.structure.additive:  # a sum is reported for a test fold of average size
        value *= np.bincount(record.rows)[rows].sum() / design.n_splits / len(rows)
    return measure.sign * value + 0.0


def naive_forecasts(record: Record) -> dict[str, HeldOut]:
    """By their titles, the models that repeat each series' last known value, and that of its last season."""
    if not has_history(record) or not record.target.usual_need.is_in_target_units:
        return {}
    if "naive forecasts" not in record.cache:
        seasons = {"last value": 1} | ({"last season": record.season} if record.season and record.season > 1 else {})
        models = {title: Model({"predicted": Past.of(record).forecast(season)}) for title, season in seasons.items()}
        record.cache["naive forecasts"] = {title: HeldOut(replace(record, models=models), title) for title in models}
    return record.cache["naive forecasts"]
