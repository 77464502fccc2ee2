"""The variance of an AUC: DeLong's, and Newcombe's."""

import math

import numpy as np
from scipy.optimize import brentq

from .._samples._samples import ClassSample, Sample, ScoreSample
from .._samples._summaries import Ranking
from .._typing import FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ..metrics._areas import auc, placements
from ._binomial import effective_rows, needs_plain_rows
from ._evidence import Evidence
from ._method import Bounds, IntervalMethod
from ._results import critical_value

_REFITTING_AT_CHANCE = 0.15  # more variance for one split or a time series; set by the coverage study


def delong_variance(r: Ranking) -> float:
    m, n = float(r.n_positive), float(r.n_negative)
    if min(m, n) <= 1 + 1e-9:
        return math.nan
    area = auc(r)
    steps, gaps, ties = (np.square(placement - area) for placement in placements(r))
    return float(r.positives @ steps / (m * (m - 1)) + (r.gaps @ gaps + r.ties @ ties) / (n * (n - 1)))


def row_placements(sample: Sample) -> FloatArray:
    cells, n_cells = sample.cells
    return np.concatenate(placements(sample.summarize(np.bincount(cells, minlength=n_cells).astype(float))))[cells]


def newcombe_variance(area: float, n_positive: float, n_negative: float) -> float:
    """Hanley and McNeil's variance, made symmetric in the classes."""
    shape = (1 - area) / (2 - area) + area / (1 + area)
    return area * (1 - area) * (1 + max((n_positive + n_negative) / 2 - 1, 0) * shape) / (n_positive * n_negative)


def newcombe(area: float, n_positive: float, n_negative: float, scale: float, level: float) -> tuple[float, float]:
    """The AUCs from which `area` lies within z standard errors, with their variance multiplied by `scale`."""
    factor = critical_value(level) ** 2 * scale

    def excess(candidate: float) -> float:
        return (candidate - area) ** 2 - factor * newcombe_variance(candidate, n_positive, n_negative)

    inside = min(max(area, 1e-14), 1 - 1e-14)  # at 0 and 1 the estimate itself is a root
    return brentq(excess, 0, inside) if area > 1e-14 else 0.0, brentq(excess, inside, 1) if area < 1 - 1e-14 else 1.0


class NewcombeDelong(IntervalMethod):
    name, source = "newcombe_delong", "Newcombe, 2006; DeLong, DeLong and Clarke-Pearson, 1988"
    description = "Newcombe's score interval with DeLong's variance"

    def obstacle(self, evidence: Evidence) -> str | None:
        return None if isinstance(evidence.rows, ClassSample) else "it is for one target of classes"

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        e, low = evidence, evidence.quantity.measure.range[0]
        span, ranking, binary = 1 - low, e.rows.summary, isinstance(e.rows, ScoreSample)
        area = (estimate - low) / span
        observed = e.observed_variance(always=not binary and e.fold_variance is None) / span**2
        m = n = effective_rows(e) / 2
        if binary:
            m, n = (float(size) * e.per_weight for size in (ranking.n_positive, ranking.n_negative))
        if binary and e.row_weight is None and not e.trusts_variance:
            observed = float(np.fmax(observed, e.inflation * delong_variance(ranking)))
        independent = newcombe_variance(area, m, n)
        scale = e.design_effect(observed, independent, 2 * area * (1 - area) * min(m, n), level)
        # Near chance, a few rows cannot show that their class is the more spread out, and refitting matters most.
        refitting = _REFITTING_AT_CHANCE if e.inflation > 1 and e.known_variance is None else 0.0
        scale *= 1 + (4 * area * (1 - area)) ** 2 * (1 / max(min(m, n, e.n_units), 1) + refitting)
        bounds = newcombe(area, m, n, scale, level)
        return low + span * bounds[0], low + span * bounds[1], span * math.sqrt(scale * independent)


class Delong(IntervalMethod):
    name, description, offered = "delong", "DeLong's interval", True
    source = "DeLong, DeLong and Clarke-Pearson, 1988"

    def obstacle(self, evidence: Evidence) -> str | None:
        fits = evidence.quantity.measure.paired_test == "delong" and isinstance(evidence.rows, ScoreSample)
        other = f"is for roc_auc and gini with two classes, not for this {evidence.quantity.name}"
        return needs_plain_rows(evidence) or (None if fits else other)

    def bounds(self, evidence: Evidence, estimate: float, level: float) -> Bounds:
        floor = evidence.quantity.measure.range[0]
        error = (1 - floor) * math.sqrt(delong_variance(evidence.sample.summary))
        if math.isnan(error):
            _warn("DeLong's variance is undefined: a class has only one row. Use 'auto'.", UndefinedMeasureWarning)
        low, high = np.clip(estimate + critical_value(level) * error * np.array([-1, 1]), floor, 1).tolist()
        return low, high, error
