"""Single rows, over all their tests: those that a model gets most wrong, and those of low, middle and high risk."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._samples import Sample
from .._samples._smoothing import quantile_bins
from .._samples._sorting import ascending
from .._samples._ties import means_by
from .._targets._response import Predictions
from .._utils._typing import Array, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class WorstRows:
    meaning: str  # what an error is, for this kind of target
    rows: IntArray
    typical: Predictions  # of the test whose error is nearest to the row's mean
    mean_error: FloatArray
    least_error: FloatArray
    n_tests: IntArray


def _typical_tests(tested: IntArray, errors: Array, means: Array, rows: IntArray) -> tuple[IntArray, Array]:
    """For each of `rows`, the test whose error is nearest to the row's mean, and the row's least error.

    `tested` and `errors` give the row and the error of every test, and `means` each row's mean error.
    """
    is_wanted = np.zeros(len(means), dtype=bool)
    is_wanted[rows] = True
    entries = np.flatnonzero(is_wanted[tested])
    owners, distance = tested[entries], np.abs(errors[entries] - means[tested[entries]])
    nearest, least = np.full((2, len(means)), np.inf)
    np.minimum.at(nearest, owners, distance)
    np.minimum.at(least, owners, errors[entries])
    typical, is_nearest = np.full(len(means), len(tested)), distance == nearest[owners]
    np.minimum.at(typical, owners[is_nearest], entries[is_nearest])
    return typical[rows], least[rows]


def _highest(values: Array, n: int) -> IntArray:
    """The places of the n highest values that are not NaN, from the top. Equal ones keep their order."""
    known = values[~np.isnan(values)]
    least = np.partition(known, -n)[-n] if n < len(known) else -np.inf
    places = np.flatnonzero(values >= least)
    return places[ascending(-values[places], stable=True)[0][:n]]


def worst_rows(held: HeldOut, n: int) -> WorstRows:
    """The n rows with the highest mean error over their tests, from the top. Rows without weight do not count."""
    record, n_tests = held.record, np.bincount(held.rows)
    meaning, errors = record.target.errors(held.rows, held.predictions)
    means = np.bincount(held.rows, errors) / np.where(n_tests > 0, n_tests, np.nan)
    if record.weight is not None:
        means[record.weight[: len(means)] == 0] = np.nan
    rows = _highest(means, n)
    tests, least = _typical_tests(held.rows, errors, means, rows)
    typical = {name: values[tests] for name, values in held.predictions.items()}
    return WorstRows(meaning, rows, typical, means[rows], least, n_tests[rows])


def first_tests(held: HeldOut, measure: Measure) -> Sample:
    """Each tested row once, with its first prediction. A mean over repeats would be a better model than any one."""
    return held.sample(measure).take(np.unique(held.rows, return_index=True)[1])


def risk_groups(held: HeldOut, measure: Measure, n_groups: int) -> IntArray:
    """For each row of `first_tests`, which of the equally heavy groups its mean predicted risk falls in."""
    risks = held.predictions.get("proba")
    if risks is None:  # the scores of different fits need not share a scale, but their ranks do
        parts = np.split(held.sample(measure).prediction, held.bounds[1:-1] if np.diff(held.bounds).min() >= 10 else [])
        risks = np.concatenate([(rankdata(part) - 0.5) / len(part) for part in parts])
    by_row = means_by(np.unique(held.rows, return_inverse=True)[1], risks)
    return quantile_bins(by_row, first_tests(held, measure).weights, n_groups)
