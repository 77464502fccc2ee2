"""Intervals from a standard error."""

import math

import numpy as np

from .. import _text
from .._samples._smoothing import Smoothed
from .._typing import FloatArray
from ._evidence import Evidence
from ._method import Bounds, IntervalMethod
from ._results import critical_value


class Student(IntervalMethod):
    name, description, needs_two_rows = "t", "t interval", True

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        error = math.sqrt(evidence.observed_variance(always=True))
        margin = critical_value(level, min(evidence.df, evidence.known_df)) * error
        low, high = evidence.quantity.measure.range
        # A measure with one finite end, such as a ratio or R², is nearer to normal on the log of its distance from it.
        if math.isinf(low) != math.isinf(high):
            end = high if math.isinf(low) else low
            if distance := estimate - end:
                factor = math.exp(min(margin / abs(distance), 50))
                first, second = sorted([end + distance / factor, end + distance * factor])
                return first, second, error
        return estimate - margin, estimate + margin, error


class Influence(IntervalMethod):
    """The plain normal interval, as R's survival and riskRegression packages give it."""

    name, description, offered = "influence", "normal interval with the influence function's standard error", True
    source = "Blanche, Dartigues and Jacqmin-Gadda, 2013"

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        if (each := evidence.by_unit(evidence.sample)) is None:
            raise ValueError(
                f"method='influence' needs a derivative, which {evidence.quantity.name} lacks. Use 'auto'."
            )
        error = math.sqrt(each @ each * len(each) / max(len(each) - 1, 1))
        bounds = estimate + critical_value(level) * error * np.array([-1, 1])
        low, high = np.clip(bounds, *evidence.quantity.measure.range).tolist()
        return low, high, error


def distances_by_chance(evidence: Evidence) -> FloatArray:
    if "distances" not in evidence.kept:  # the bounds and the note both ask
        evidence.kept["distances"] = _distances(evidence)
    return evidence.kept["distances"]


def _distances(evidence: Evidence) -> FloatArray:
    rows = evidence.rows
    every = rows.columns if hasattr(rows, "columns") else [rows]
    worth = evidence.worth()
    return np.mean(
        [Smoothed(c.truth, c.prediction, rows.weights).by_chance(worth, evidence.seed) for c in every], axis=0
    )


class Distance(IntervalMethod):
    """Noise in the curve can only add to its distance from the diagonal, so the interval reaches further down."""

    name, description, needs_two_rows = "distance", "t interval, lowered by the distance that noise alone gives", True

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        error, noise = math.sqrt(evidence.observed_variance(always=True)), distances_by_chance(evidence)
        margin = critical_value(level, evidence.df) * max(error, float(noise.std()))
        return estimate - max(margin, float(np.quantile(noise, (1 + level) / 2))), estimate + margin, error

    def note(self, evidence: Evidence) -> str:
        mean = _text.number(float(distances_by_chance(evidence).mean()))
        return f"By chance, a perfectly calibrated model would show {mean} on as many rows."
