"""Pairs of rows, and how far their targets differ."""

import numpy as np
from scipy.stats import rankdata

from .._targets._response import Outcome
from .._utils._typing import Array, FloatArray, IntArray


class Differences:
    """How unlike two rows' targets are, where two random rows average 1. Numbers count by rank, to tame outliers."""

    def __init__(self, outcome: Outcome) -> None:
        self._has_classes = bool(outcome.labels)
        if self._has_classes:
            self._values = outcome.values
            self._by_chance = 1 - np.square(np.bincount(outcome.values) / len(outcome.values)).sum()
        else:
            self._values = rankdata(outcome.values)
            self._by_chance = 2 * self._values.var()

    def __call__(self, first: Array, second: Array) -> FloatArray:
        """The scaled difference for each pair of rows: whether their classes differ, or their squared gap in rank."""
        steps = self._values[first] - self._values[second]
        return (steps != 0 if self._has_classes else steps**2) / self._by_chance


def pairs_with_equal(values: Array, shuffled: IntArray) -> tuple[IntArray, IntArray]:
    """Random pairs of rows with equal `values`, as two arrays of positions. `shuffled` is the rows in random order."""
    order = shuffled[np.argsort(values[shuffled])]
    in_order = values[order]
    equal = np.flatnonzero(in_order[1:] == in_order[:-1])
    return order[equal], order[equal + 1]


def z_of_excess(larger: FloatArray, smaller: FloatArray) -> float:
    """By how many standard errors the first sample's mean lies above the second's."""
    variance = larger.var() / len(larger) + smaller.var() / len(smaller)
    return float((larger.mean() - smaller.mean()) / np.sqrt(max(variance, 1e-12)))
