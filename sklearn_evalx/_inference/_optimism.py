"""The interval of a value that the bootstrap has corrected for optimism."""

import numpy as np

from .._utils._typing import FloatArray
from ._constants import OPTIMISM_WIDENING
from ._method import Method, cited

OPTIMISM_METHODS = (
    Method(
        "optimism_correction",
        "pooling",
        "The corrected value is the apparent one less the optimism, which is the mean gap between a fit's value on its "
        "own bootstrap resample and on all the rows ({}; {}). The out-of-bag value is the mean of the fits' values on "
        "the rows that they left out.",
        cited("efron_1983", "harrell_1996"),
    ),
    Method(
        "optimism_interval",
        "interval",
        "The interval is our own, and is not the location-shifted bootstrap ({}) that it starts from. On each side of "
        f"the corrected value it reaches {OPTIMISM_WIDENING:g} z times the larger of two one-sided standard deviations "
        "over the resamples: that of the fits' values on their own resamples, and that of the negated optimism.",
        cited("noma_2021"),
    ),
)


def _one_sided_deviations(values: FloatArray) -> FloatArray:
    """The root mean square distances from the mean, of the values below it and of those above."""
    values = values[~np.isnan(values)]
    if len(values) < 2:
        return np.full(2, np.nan)
    off = values - values.mean()
    return np.sqrt([np.mean(np.square(side)) if len(side) else 0.0 for side in (off[off < 0], off[off > 0])])


def optimism_errors(on_resamples: FloatArray, optimism: FloatArray) -> tuple[float, float]:
    """The standard errors below and above the corrected value, from each resample's apparent value and optimism.

    Noma et al. shift the apparent value's bootstrap interval. That has no width where fitting fixes the apparent value,
    as it does a calibration slope, so the standard deviation of the optimism is used where it is larger.
    """
    below, above = OPTIMISM_WIDENING * np.fmax(_one_sided_deviations(on_resamples), _one_sided_deviations(-optimism))
    return float(below), float(above)
