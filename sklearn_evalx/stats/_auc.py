"""The variance of an AUC: DeLong's, and Newcombe's."""

import math

import numpy as np
from scipy.optimize import brentq

from .._samples._samples import Sample
from .._samples._summaries import Ranking
from .._typing import FloatArray
from ..metrics._ranking import auc
from ._results import critical_value


def _placements(r: Ranking) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The share of the other class that each cell's rows are rightly ordered against: steps, gaps, ties."""
    tp = r.tp
    of_positives = 1 - (r.above + r.ties / 2) / r.n_negative
    return of_positives, np.append(0.0, tp) / r.n_positive, (tp - r.positives / 2) / r.n_positive


def delong_variance(r: Ranking) -> float:
    m, n = float(r.n_positive), float(r.n_negative)
    if min(m, n) <= 1 + 1e-9:
        return math.nan
    area = auc(r)
    steps, gaps, ties = (np.square(placement - area) for placement in _placements(r))
    return float(r.positives @ steps / (m * (m - 1)) + (r.gaps @ gaps + r.ties @ ties) / (n * (n - 1)))


def row_placements(sample: Sample) -> FloatArray:
    cells, n_cells = sample.cells
    return np.concatenate(_placements(sample.summarize(np.bincount(cells, minlength=n_cells).astype(float))))[cells]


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
