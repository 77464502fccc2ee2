"""The calibration curve of a model on its own training rows, corrected for optimism by the bootstrap."""

from dataclasses import dataclass

import numpy as np

from .._inference._method import Method, cited
from .._measures._measure import find_measure
from .._record._record import Record
from .._samples._smoothing import Smoothed
from .._utils._progress import watched
from .._utils._typing import Array, FloatArray

CORRECTED_CURVE = Method(
    "corrected_calibration",
    "other",
    "The calibration curves are local linear smooths ({}). The corrected one is the apparent one less the optimism at "
    "each risk, which is the mean gap between a fit's curve on its own resample and on all the rows ({}).",
    cited("cleveland_1979", "harrell_1996"),
)


@dataclass(frozen=True, eq=False)
class BootstrapRisks:
    """The risks that fits gave to all the rows."""

    apparent: FloatArray  # of the fit on all the rows
    by_resample: Array  # by resample and row, of the fit on that resample
    times_drawn: Array  # by resample and row


@dataclass(frozen=True, eq=False)
class CorrectedCurve:
    """The observed event rate at each predicted `risk`, before and after correction for optimism."""

    risk: FloatArray
    apparent: FloatArray
    corrected: FloatArray  # NaN at a risk that fewer than half of the fits reach


def _smoothed(record: Record, risks: Array, times: Array | float) -> Smoothed:
    """The smoothed calibration curve of `risks`, in which each row counts `times` times."""
    weight = np.ones(record.n_rows) * times * (1.0 if record.weight is None else record.weight)
    rows, proba = np.flatnonzero(weight), record.target.with_risks(risks.astype(float))
    known = find_measure("brier").sample(record.target, rows, proba[rows], weight[rows]).with_known_outcomes()
    return Smoothed(known.truth, known.prediction, known.weights)


def corrected_curve(record: Record, risks: BootstrapRisks) -> CorrectedCurve:
    """Subtract the optimism: the mean gap between each fit's curve on its own resample and its curve on all rows."""
    apparent, gaps = _smoothed(record, risks.apparent, 1.0), []
    for index in watched(range(len(risks.by_resample)), "resample"):
        curves = (_smoothed(record, risks.by_resample[index], times) for times in (risks.times_drawn[index], 1.0))
        on_resample, on_all = (np.interp(apparent.grid, c.grid, c.observed, np.nan, np.nan) for c in curves)
        gaps.append(on_resample - on_all)
    n_known = np.count_nonzero(~np.isnan(gaps), axis=0)
    optimism = np.nansum(gaps, axis=0) / np.where(2 * n_known >= len(gaps), n_known, np.nan)
    return CorrectedCurve(apparent.grid, apparent.observed, np.clip(apparent.observed - optimism, 0, 1))
