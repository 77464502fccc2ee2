"""The variance on one set of test rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..._samples._samples import Sample, ScoreSample
from ..._samples._summaries import Ranking
from ..._utils._typing import FloatArray
from ...metrics._areas import auc, placements
from .._method import Method, Methods, cited
from .._units import Units
from ._deviations import INFLUENCE, SOURCES, Deviations
from ._variance import Variance, larger_of

DELONG_VARIANCE = Method("delong_variance", "variance", "The variance is DeLong's ({}).", cited("delong_1988"))
BOOTSTRAP_VARIANCE = Method(
    "bootstrap_variance",
    "variance",
    "The variance is that of bootstrap resamples of the units ({}), times u / (u − 1) for u effective units.",
    cited("efron_1993"),
)
_MOST_RESAMPLED = 5000  # rows; beyond them, the influence function gives a bootstrap's variance in one pass


def _hold_out(inflation: float) -> Methods:
    """The method that tells of the factor `inflation` for refitting after a hold-out split. Empty if it is 1."""
    text = (
        f"To allow for refitting on all the rows, we multiply the variance by {inflation:.3g}. That is our own use, "
        "on the tested rows, of the correction for overlapping training sets ({})."
    )
    return (Method("hold_out", "variance", text, cited("nadeau_2003")),) if inflation > 1 else ()


def delong_variance(ranking: Ranking) -> float:
    """DeLong's variance of the AUC. NaN unless each class has more than one row."""
    m, n = float(ranking.n_positive), float(ranking.n_negative)
    if min(m, n) <= 1 + 1e-9:
        return math.nan
    area = auc(ranking)
    steps, gaps, ties = (np.square(placement - area) for placement in placements(ranking))
    of_negatives = ranking.gaps @ gaps + ranking.ties @ ties
    return float(ranking.positives @ steps / (m * (m - 1)) + of_negatives / (n * (n - 1)))


def _of_draws(draws: FloatArray) -> float:
    draws = draws[np.isfinite(draws)]
    return float(draws.var(ddof=1)) if len(draws) > 1 else math.nan


def _from_units(units: Units, value: float, method: Method, inflation: float) -> Variance:
    """A bootstrap or influence variance, `value`, corrected for a small sample and multiplied by `inflation`."""
    # Deviations from the sample's own value fall short by (n − 1) / n. Estimating the censoring curve lowers a
    # variance, so with censoring it is trusted even where it is below that of independent rows.
    value *= (1 + 1 / units.df) * inflation
    return Variance(value, units.df, (method, *_hold_out(inflation)), inflation, is_trusted=units.censored)


def _prefers_influence(units: Units) -> bool:
    return units.censored or units.measure.definition.derivative.slow or len(units.sample) > _MOST_RESAMPLED


def resampled_variance(units: Units, inflation: float = 1.0) -> Variance:
    """The variance from the bootstrap or, with censoring, a slow measure or many rows, from the influence function."""
    if _prefers_influence(units) and (by_unit := units.influence(units.sample)) is not None:
        return _from_units(units, float(by_unit @ by_unit), INFLUENCE, inflation)
    return _from_units(units, _of_draws(units.draws), BOOTSTRAP_VARIANCE, inflation)


def is_binary_auc(units: Units) -> bool:
    return units.measure.structure.kind == "auc" and isinstance(units.rows, ScoreSample)


def test_set_variance(units: Units, has_formula: bool, inflation: float = 1.0) -> Variance:
    """The variance on one test set: DeLong's for an unweighted binary AUC, and otherwise `resampled_variance`.

    It is 0 if the interval `has_formula` of its own and the rows are independent, unweighted and uncensored.
    """
    if is_binary_auc(units) and units.row_weight is None and not units.censored:
        span = 1 - units.measure.definition.range[0]
        value = span**2 * inflation * delong_variance(units.rows.summary)
        delong = Variance(value, units.df, (DELONG_VARIANCE, *_hold_out(inflation)), inflation)
        return larger_of(resampled_variance(units, inflation), delong) if units.grouped else delong
    if has_formula and units.are_plain_rows:
        return Variance(0.0, units.df, _hold_out(inflation), inflation)
    return resampled_variance(units, inflation)


@dataclass(frozen=True)
class PairedVariance:
    variance: Variance
    n_undefined_draws: int = 0


def paired_variance(
    units: Units, other: Sample, n_draws: int, inflation: float = 1.0, *, always_resample: bool = False
) -> PairedVariance:
    """The variance of the difference between two models on the same rows. `other` holds the second's predictions."""
    # What a PPV rests on depends on the model, so the one with fewer units counts, whichever comes first.
    fewer = min(units, replace(units, sample=other), key=lambda each: each.df)
    if not always_resample and _prefers_influence(units) and (first := units.influence(units.sample)) is not None:
        shift = first - np.asarray(units.influence(other))
        return PairedVariance(_from_units(fewer, float(shift @ shift), INFLUENCE, inflation))
    draws = units.resampler(other).bootstrap(lambda a, b: units.values(a) - units.values(b), n_draws, units.seed)
    variance = _from_units(fewer, _of_draws(draws), BOOTSTRAP_VARIANCE, inflation)
    return PairedVariance(variance, int(np.isnan(draws).sum()))


@dataclass(frozen=True, eq=False)
class OnTestSet(Deviations, kind="test set"):
    """Deviations on one test set. `inflation` multiplies the variance, to allow for refitting after a hold-out."""

    inflation: float = 1.0

    def _variance(self) -> Variance:
        methods = (*SOURCES[self.source], *_hold_out(self.inflation))
        return Variance(self.components().between_rows * self.inflation, self.df, methods, self.inflation)
