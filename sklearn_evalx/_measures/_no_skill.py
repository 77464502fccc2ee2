"""What a measure gives for predictions that know nothing of the rows."""

import math
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from .._samples._columns import ColumnSample
from .._samples._samples import ClassSample, LabelSample, Sample
from .._samples._summaries import Confusion
from .._targets import Reading, Target
from .._targets._needs import Need
from .._utils._typing import Array, FloatArray
from ._measure import Measure
from ._prevalence import reweighted

# With fewer rows, shuffles are noisy and the pairs are few:
_N_SHUFFLES = 50
_MAX_ROWS_TO_PAIR = 300


def _value(measure: Measure, sample: Sample) -> float:
    return float(measure.value(sample.summary))


def _at_prevalence(measure: Measure, target: Target, rows: Any, weight: FloatArray | None) -> FloatArray | None:
    """The weights under which the classes have the shares that the measure is for. No skill would know those."""
    prevalence, classes = measure.options.get("prevalence"), target.two_classes
    if prevalence is None or not classes or target.is_censored:
        return weight
    classes = classes.with_positive(measure.options["pos_label"]) if "pos_label" in measure.options else classes
    is_positive = target.values[rows] == classes.require_positive("prevalence")
    moved = reweighted(np.ones(len(is_positive)) if weight is None else weight, is_positive, prevalence)
    return moved if np.isfinite(moved).all() else weight


def best_constant(
    measure: Measure, target: Target, rows: Any, weight: FloatArray | None, threshold: float | None = None
) -> Array:
    """The one prediction that scores best on these rows or, with a `threshold`, the label of their observed risk."""
    weight = _at_prevalence(measure, target, rows, weight)
    if threshold is not None:
        risk = target.constant(Reading(Need.PROBABILITIES), rows, weight, None)
        return target.labelled({"proba": np.asarray(risk)[None]}, threshold)["predicted"][0]
    rule = measure.definition.no_skill.constant
    best = None if rule is None else partial(rule, **measure.settings)
    return np.asarray(target.constant(measure.reading_for(target), rows, weight, best))


class Baseline(NamedTuple):
    value: float
    is_guessing: bool  # it is the value of random predictions, and not that of a constant


def baseline(
    measure: Measure, target: Target, rows: Any, weight: FloatArray | None, threshold: float | None = None
) -> Baseline:
    """The measure of the best constant for these rows or, where that is undefined, of random guessing."""
    definition = measure.definition
    if definition.no_skill.chance is not None:
        return Baseline(definition.no_skill.chance, is_guessing=not definition.no_skill.skill)
    if definition.needs.has_arbitrary_labels:
        return Baseline(math.nan, is_guessing=True)
    weight = _at_prevalence(measure, target, rows, weight)
    constant = best_constant(measure, target, rows, weight, threshold)
    sample = measure.sample(
        target, rows, np.broadcast_to(constant, (len(target.values[rows]), *constant.shape)), weight
    )
    if definition.needs.depends_on_threshold and _undefined_for_a_true_class(
        measure, known_outcomes := sample.with_known_outcomes()
    ):
        value = no_information(measure, replace(known_outcomes, prediction=known_outcomes.truth))
        return Baseline(value, is_guessing=True)
    return Baseline(_value(measure, sample), is_guessing=False)


def _undefined_for_a_true_class(measure: Measure, sample: Sample) -> bool:
    """Whether the measure is undefined as a whole, or for a class that the truth holds."""
    values, causes = measure.value_and_causes(sample.summary, penalty=0.0)
    return bool(np.isnan(values)) or causes.penalised


def no_information(measure: Measure, sample: Sample) -> float:
    """The measure over every pairing of a row's truth with any row's prediction.

    Where that has no closed form and the pairs are too many or cannot be weighted, it is the mean over random shuffles.
    """
    sample = sample.with_known_outcomes()
    name = measure.definition.name
    if isinstance(sample, LabelSample):
        c = sample.summary
        true, predicted = (a.ravel() for a in np.meshgrid(np.flatnonzero(c.actual), np.flatnonzero(c.predicted)))
        crossed = Confusion(true, predicted, c.actual[true] * c.predicted[predicted] / c.total, c.classes)
        return float(measure.value(crossed))
    if isinstance(sample, ClassSample):
        shares = np.bincount(sample.truth, sample.weights) / sample.weights.sum()
        present = np.flatnonzero(shares)
        if measure.structure.row_mean:
            each = [_value(measure, replace(sample, truth=np.full_like(sample.truth, label))) for label in present]
            return float(shares[present] @ each)
        every_row = sample.take(np.tile(np.arange(len(sample)), len(present)))
        truth = present.repeat(len(sample)).astype(sample.truth.dtype)
        weight = np.outer(shares[present], sample.weights)
        return _value(measure, replace(every_row, truth=truth, weight=weight.ravel()))
    if name in ("mae", "sae", "mse", "sse", "rmse", "r2") and not isinstance(sample, ColumnSample):
        errors = _typical_errors(sample, absolute=name in ("mae", "sae"))
        return _value(measure, replace(sample, prediction=sample.truth - errors))
    if len(sample) <= _MAX_ROWS_TO_PAIR and measure.takes_weights:  # the rest have no closed form
        first, second = np.divmod(np.arange(len(sample) ** 2), len(sample))
        weight = sample.weights[first] * sample.weights[second] / sample.weights.sum()
        return _value(measure, replace(sample.take(first), prediction=sample.prediction[second], weight=weight))
    rng = np.random.default_rng(0)
    mass = sample.weights.cumsum()
    steps = np.arange(len(sample))
    # Systematic resampling draws each prediction in proportion to its weight: once, if the weights are equal.
    resampled = (
        mass.searchsorted((steps + start) / len(mass) * mass[-1])
        for start in (np.arange(_N_SHUFFLES) + 0.5) / _N_SHUFFLES
    )
    shuffled = (replace(sample, prediction=sample.prediction[rng.permutation(rows)]) for rows in resampled)
    return float(np.mean([_value(measure, other) for other in shuffled]))


def _typical_errors(sample: Sample, absolute: bool) -> FloatArray:
    """For each row, the one error whose loss equals the row's mean loss against all predictions."""
    share = sample.weights / sample.weights.sum()
    centre = share @ sample.prediction
    truth = sample.truth - centre
    prediction = sample.prediction - centre
    if not absolute:
        return np.sqrt(np.square(truth) + share @ np.square(prediction))
    order = np.argsort(prediction)
    below = prediction[order].searchsorted(truth)
    mass, moment = (np.append(0.0, values[order].cumsum())[below] for values in (share, share * prediction))
    return truth * (2 * mass - 1) - 2 * moment
