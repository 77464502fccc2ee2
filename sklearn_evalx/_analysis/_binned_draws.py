"""The variance of a curve at each point, from one bootstrap of the units over coarse bins of the predictions."""

import math
from dataclasses import dataclass

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import is_plain_test_set, pairable_deviations
from .._inference._method import Method, cited
from .._inference._resampling import Resampler
from .._inference._results import critical_value
from .._inference.intervals._binomial import modified_wilson
from .._inference.variance._deviations import unit_deviations
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._samples._summaries import Incomplete
from .._utils._typing import Array, FloatArray, IntArray

N_DRAWS = 300
_MOST_UNITS = 2000  # more units are merged into this many random blocks, which keeps the expected variance
BANDS = Method(
    "bands",
    "interval",
    f"The bands around curves are pointwise, and our own. Their variance is from {N_DRAWS} bootstrap resamples of the "
    "units, raised by as much as the design raises that of the measure which sums the curve up.",
)
BANDS_OF_SHARES = Method(
    "bands_of_shares", "interval", "The band around a share is the modified Wilson interval ({}).", cited("brown_2001")
)
BAND_OF_NET_BENEFIT = Method("band_of_net_benefit", "interval", "The band around net benefit is a normal interval.")


@dataclass(frozen=True, eq=False)
class Band:
    """A curve's points (x, y), with the pointwise confidence bounds of y."""

    x: FloatArray
    y: FloatArray
    low: FloatArray
    high: FloatArray


def share(part: Array, whole: FloatArray) -> FloatArray:
    """`part / whole`, or NaN where `whole` is not positive."""
    return part / np.where(whole > 0, whole, np.nan)


def _design_factor(held: HeldOut, measure: Measure) -> float:
    """The variance of the measure under this design, over that on a test set of as many units."""
    if is_plain_test_set(held):
        return held.record.design.inflation
    on_test_set = float(np.square(unit_deviations(held, units_of(held, measure)).values.mean(axis=0)).sum())
    variance = pairable_deviations(held, measure).variance()
    return variance.value / on_test_set if on_test_set > 0 else held.record.design.inflation


class BinnedDraws:
    """The weight of negatives and positives by bin: in the sample (`table`), and in each resample (`draws`).

    Their shapes are (n_bins, 2) and (N_DRAWS, n_bins, 2). `bins` gives each held-out prediction's bin. `factor` scales
    the bootstrap variance for the design, as it affects `measure`, and for a small number of units.
    """

    def __init__(self, held: HeldOut, measure: Measure, bins: IntArray, level: float) -> None:
        units, seed = units_of(held, measure), held.record.seed
        sample = units.sample.binned(bins, int(bins.max()) + 1)
        codes = np.arange(len(sample)) if units.codes is None else units.codes
        if codes.max() >= _MOST_UNITS:
            codes = np.random.default_rng(seed).integers(_MOST_UNITS, size=codes.max() + 1)[codes]
        self.table = sample.with_known_outcomes().summary
        self.draws = Resampler([sample], codes, False).bootstrap(
            lambda counts: counts.summary if isinstance(counts, Incomplete) else counts, N_DRAWS, seed
        )
        for_few_units = (1 + 1 / units.df) * (critical_value(level, units.df) / critical_value(level)) ** 2
        self.factor = _design_factor(held, measure) * for_few_units
        self.rows_per_weight = units.rows_per_weight()
        self.level = level

    def variance(self, draws: FloatArray) -> FloatArray:
        """The variance at each point of a curve, times `factor`. `draws` has a row per resample; NaN is skipped."""
        n = np.maximum((~np.isnan(draws)).sum(axis=0), 2)
        return np.nansum(np.square(draws - np.nansum(draws, axis=0) / n), axis=0) / (n - 1) * self.factor

    def band_of_shares(self, x: FloatArray, p: FloatArray, draws: FloatArray, weight: FloatArray) -> Band:
        """Modified Wilson bounds for the proportions `p`, whose values in each resample are the rows of `draws`.

        The number of trials is the one that the bootstrap variance implies, but at most the effective number of rows in
        `weight`, which is each proportion's denominator.
        """
        implied = share(p * (1 - p), self.variance(draws) * (p * (1 - p) > 1e-9))
        trials = np.fmin(implied, weight * self.rows_per_weight / self.factor)
        bounds = [
            modified_wilson(value, n, self.level) if n > 0 else (math.nan, math.nan)
            for value, n in zip(p, trials, strict=True)
        ]
        return Band(x, p, *np.array(bounds).T)
