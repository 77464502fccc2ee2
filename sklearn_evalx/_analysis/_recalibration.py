"""Logistic recalibration of predicted risks, cross-fitted so that no row is scored by an update fitted on it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from .._designs._dependence import dependence_of
from .._designs._reading import read_design
from .._inference._method import Method, Methods, cited
from .._measures._measure import find_measure
from .._record._declared import Declared
from .._record._held_out import HeldOut
from .._record._record import Model, Record
from .._record._replicates import stack, unstack
from .._record._splits import Splits
from .._samples._samples import Sample
from .._samples._undefined import Causes
from .._targets._response import Predictions
from .._utils._typing import BoolArray, FloatArray, IntArray
from ..metrics._calibration import logistic_update
from ..splitters import RollingOriginCV
from ._baseline import chosen_threshold
from ._folds import stratified_folds
from ._thresholds import with_new_predictions

_N_FOLDS, _N_PERIODS = 10, 5


@dataclass(frozen=True)
class Update:
    """A recalibration of risks: new log odds = intercept + slope × old log odds."""

    intercept: float
    slope: float
    margin: float  # risks of exactly 0 or 1 are first moved so far inwards

    def apply(self, risks: FloatArray) -> FloatArray:
        risks = np.where((risks == 0) | (risks == 1), np.abs(risks - self.margin), risks)
        return expit(self.intercept + self.slope * logit(risks))


def update_methods(record: Record) -> Methods:
    """A description of the method, with its references, for each model that was recalibrated."""
    methods = []
    for name, model in record.models.items():
        if model.update:
            what = "the intercept and the slope" if model.update["how"] == "logistic" else "the intercept"
            weights = ", with the censoring weights at the horizon" if record.target.is_censored else ""
            others = "earlier rows only" if record.timeline is not None else "the other folds of a cross-validation"
            text = (
                f"The risks of {name.replace('{', '{{').replace('}', '}}')} were recalibrated by fitting {what} of a "
                f"logistic regression on their log odds{weights} ({{}}; {{}}). The coefficients are from all the "
                f"tested rows, but each row is scored by an update that was fitted on {others}."
            )
            methods.append(Method("recalibration", "design", text, cited("cox_1958", "steyerberg_2004")))
    return tuple(methods)


def _fit(sample: Sample, how: str, where: str = "") -> Update:
    """Fit the intercept and, if `how` is 'logistic', the slope. `where` names the rows in an error message."""
    known = sample.with_known_outcomes()
    with Causes() as causes:
        fit = logistic_update(known.truth, known.prediction, known.weights, slope=how == "logistic")
    if math.isnan(fit.intercept):
        remedy = "Try how='intercept', or use more rows." if how == "logistic" else "It needs more rows with the event."
        raise ValueError(f"recalibrate cannot be fitted{where}: {' and '.join(causes.found)}. {remedy}")
    return Update(float(fit.intercept), float(fit.value) if how == "logistic" else 1.0, fit.margin)


def _folds(held: HeldOut) -> Iterator[BoolArray]:
    """For each of up to 10 stratified folds, a mask of the held-out predictions that it tests.

    All the predictions for one row, and all the rows of one group, are in the same fold.
    """
    record, rows = held.record, held.tested_rows
    groups = None if record.groups is None else record.groups.codes[rows]
    n_events = record.target.facts(rows)["n_events"]
    n_folds = min(
        _N_FOLDS, n_events, len(rows) - n_events or _N_FOLDS, len(rows if groups is None else np.unique(groups))
    )
    if n_folds < 2:
        raise ValueError("recalibrate needs two or more groups and events, to judge the update on rows it never saw.")
    for _, test in stratified_folds(record, rows, groups, n_folds, 1):
        yield np.isin(held.rows, rows[test])


def _updated_model(held: HeldOut, risks: FloatArray, entries: IntArray, how: str, update: Update) -> Model:
    """The model with the cross-fitted `risks`, and with labels predicted from them.

    `entries` gives each risk's position among the old predictions. `update` is the one fitted on all the tested rows.
    """
    model, target = held.model, held.record.target
    predictions: Predictions = {"proba": target.with_risks(risks)}
    if update.slope > 0:  # the update keeps the order of the rows, which the folds' different updates would blur
        predictions["scores"] = model.predictions.get("scores", model.predictions["proba"])[entries]
        if target.is_censored:
            predictions["first_risks"] = model.predictions["proba"][entries]
    threshold = chosen_threshold(held.record, model)  # the model's own too, as that of a FixedThresholdClassifier
    predictions = target.labelled(predictions, 0.5 if threshold is None else threshold)
    facts = {"how": how, "intercept": update.intercept, "slope": update.slope}
    return replace(
        model, predictions=predictions, update=facts, threshold=threshold, cuts=[], fitted=None, resamples=False
    )


def _by_folds(held: HeldOut, how: str, update: Update) -> Record:
    """The record in which each fold's risks are recalibrated by an update that was fitted on the other folds."""
    sample, risks = held.sample_by_row(find_measure("brier")), np.zeros(len(held.record.rows))
    entries = np.arange(len(risks))
    for is_tested in _folds(held):
        of_others = _fit(sample.take(np.flatnonzero(~is_tested)), how, " without the rows of one fold")
        risks[entries[held.entries][is_tested]] = of_others.apply(sample.prediction[is_tested])
    return replace(held.record, models={held.name: _updated_model(held, risks, entries, how, update)})


def _gap(record: Record) -> int:
    """The fewest different times that a backtest's splits leave out between training and testing."""
    if record.time is None or not (record.design.in_time and record.knows_training_rows):
        return 0
    times = record.time.codes
    return max(min(int(times[test].min() - times[train].max()) for train, test in record.splits) - 1, 0)


def _by_periods(held: HeldOut, how: str, update: Update) -> Record:
    """The record in which each period's risks are recalibrated by an update that was fitted on earlier rows.

    It keeps the backtest's gap. A period with no rows before that gap, such as the earliest, is not scored.
    """
    record, (rows, first) = held.record, np.unique(held.rows, return_index=True)
    assert record.timeline is not None
    times, sample = record.timeline.codes[rows], held.sample(find_measure("brier")).take(first)
    if (n_periods := min(_N_PERIODS, len(np.unique(times)) - 1)) < 1:
        raise ValueError("recalibrate learns from earlier rows, and all the tested rows have the same time. Add more.")
    pairs, risks, entries, gap = [], [], [], _gap(record)
    for train, test in RollingOriginCV(n_periods).split(rows[:, None], groups=times):
        if not len(train := train[times[train] < times[test].min() - gap]):
            continue
        if not len(train := rows.searchsorted(dependence_of(record).permitted(rows[train], rows[test]))):
            raise ValueError(
                "recalibrate learns from earlier rows of other groups, and the tested groups leave none. If the "
                "groups are followed through time, evaluate with series= in place of groups=."
            )
        risks.append(_fit(sample.take(train), how, " on the earliest rows").apply(sample.prediction[test]))
        entries.append(np.arange(len(record.rows))[held.entries][first[test]])
        pairs.append((rows[train], rows[test]))
    if not pairs:
        raise ValueError("recalibrate learns from earlier tested rows, and the gap leaves none. Test more periods.")
    splits = Splits.of(pairs, record.n_rows)
    model = _updated_model(held, np.concatenate(risks), np.concatenate(entries), how, update)
    model = replace(model, failures={}, chosen=[], selected=[], timings=None)
    design = read_design(splits, Declared(time=record.timeline))
    return replace(record, splits=splits, design=design, models={held.name: model}, splitter="")


def recalibrate(held: HeldOut, how: str) -> tuple[Update, Record]:
    """The update from all the tested rows, and the record of this one model's updated risks."""
    record, target = held.record, held.record.target
    if not target.has_one_risk:
        raise ValueError(
            "recalibrate updates the risk of one event: of two classes, or of a survival target by its horizon. Pass "
            "pos_label= or horizon= when you evaluate. For more classes, evaluate a CalibratedClassifierCV."
        )
    if not find_measure("brier").suits(target):
        raise ValueError(f"recalibrate updates risks, and {target.task} gives none. Evaluate a classifier instead.")
    if missing := held.lacks(find_measure("brier")):
        raise ValueError(f"recalibrate is not available for {held.name!r}: it needs {missing}.")
    if held.model.update:
        raise ValueError(f"{held.name!r} is recalibrated already. Call recalibrate on the first evaluation.")
    update = _fit(held.sample_by_row(find_measure("brier")), how)
    parts = [HeldOut(part, held.name) for part in unstack(record) if held.name in part.models]
    if record.timeline is not None:
        updated = stack([_by_periods(part, how, update) for part in parts], record.design.replicate)
    else:
        alone = [replace(part.record, models={held.name: part.model}) for part in parts]
        updated = _by_folds(HeldOut(stack(alone, record.design.replicate), held.name), how, update)
    new = HeldOut(updated, held.name)
    shown = {name: measure for name, measure in record.shown.items() if measure.is_stored or not new.lacks(measure)}
    note = f"The risks of {held.name} are recalibrated, and no row is scored by an update that saw it."
    updated = replace(updated, shown=shown, notes=(*record.notes, note))
    return update, with_new_predictions(updated, updated.models, lambda measure: True)
