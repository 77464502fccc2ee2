"""What a measure gives for predictions that know nothing of the rows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .._inputs import Classes
from .._samples._samples import Sample
from .._samples._summaries import Confusion
from .._typing import Array, FloatArray
from ._quantity import Quantity


def _value(quantity: Quantity, sample: Sample) -> float:
    return float(quantity.quietly(sample.summary)[0])


def constant_predictions(quantity: Quantity, truth: Array, weight: FloatArray | None, k: int) -> Iterator[Array]:
    """Constant predictions that could be the best one, the usual baseline first."""
    if quantity.measure.needs == "values":
        order = np.argsort(truth)
        mass = np.arange(1.0, len(truth) + 1) if weight is None else weight[order].cumsum()
        median = truth[order[mass.searchsorted(mass[-1] / 2)]]
        yield np.full(
            len(truth), median if quantity.measure.name in ("mae", "sae") else np.average(truth, weights=weight)
        )
        return
    sizes = np.bincount(truth, weight, k)
    if quantity.measure.needs == "labels":
        for label in np.argsort(-sizes, kind="stable"):
            yield np.full(len(truth), label)
    else:
        yield np.broadcast_to(sizes / sizes.sum(), (len(truth), k))


def baseline(quantity: Quantity, truth: Array, weight: FloatArray | None, classes: Classes | None) -> float:
    """Always predicting the commonest class, the class shares, or the centre; where that is undefined, guessing."""
    measure = quantity.measure
    if measure.chance is not None:
        return measure.chance
    if measure.needs == "partition":
        return math.nan
    constant = next(constant_predictions(quantity, truth, weight, len(classes or ())))
    sample = quantity.sample(truth, constant, weight, classes)
    if measure.needs == "labels" and _undefined_for_a_true_class(quantity, sample):
        return no_information(quantity, quantity.sample(truth, truth, weight, classes))
    return _value(quantity, sample)


def _undefined_for_a_true_class(quantity: Quantity, sample: Sample) -> bool:
    """A class that the truth lacks drops out of an average for every model, so it is no reason to guess."""
    if quantity.settings.get("average") not in ("macro", "weighted"):
        return math.isnan(_value(quantity, sample))
    each = replace(quantity, options={**quantity.options, "average": None}).quietly(sample.summary)[0]
    return bool(np.isnan(each[sample.summary.actual[: len(each)] > 0]).any())


def no_information(quantity: Quantity, sample: Sample) -> float:
    """The measure over every pairing of a row's truth with any row's prediction, without forming the pairs."""
    needs, weight = quantity.measure.needs, sample.weights
    if needs == "values":
        return _value(quantity, replace(sample, prediction=sample.truth - _typical_errors(quantity, sample)))
    if needs == "labels":
        c = sample.summary
        true, predicted = (a.ravel() for a in np.meshgrid(np.flatnonzero(c.actual), np.flatnonzero(c.predicted)))
        crossed = Confusion(true, predicted, c.actual[true] * c.predicted[predicted] / c.total, c.classes)
        return float(quantity.quietly(crossed)[0])
    shares = np.bincount(sample.truth, weight) / weight.sum()
    present = np.flatnonzero(shares)
    if quantity.measure.row_mean:
        each = [_value(quantity, replace(sample, truth=np.full_like(sample.truth, label))) for label in present]
        return float(shares[present] @ each)
    every_row = sample.take(np.tile(np.arange(len(sample)), len(present)))
    truth = present.repeat(len(sample)).astype(sample.truth.dtype)
    return _value(quantity, replace(every_row, truth=truth, weight=np.outer(shares[present], weight).ravel()))


def _typical_errors(quantity: Quantity, sample: Sample) -> FloatArray:
    """For each row, the one error whose loss equals the row's mean loss against all predictions."""
    share = sample.weights / sample.weights.sum()
    centre = share @ sample.prediction
    truth, prediction = sample.truth - centre, sample.prediction - centre
    if quantity.measure.name not in ("mae", "sae"):
        return np.sqrt(np.square(truth) + share @ np.square(prediction))
    order = np.argsort(prediction)
    below = prediction[order].searchsorted(truth)
    mass, moment = (np.append(0.0, values[order].cumsum())[below] for values in (share, share * prediction))
    return truth * (2 * mass - 1) - 2 * moment
