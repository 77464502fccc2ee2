"""The variance in time, where neighbouring times depend on each other. `benchmarks/in_time.py` is the evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.fft import dct

from ..._measures._influence import influence
from ..._measures._measure import Measure
from ..._record._held_out import HeldOut
from ..._utils._typing import FloatArray
from .._constants import COSINE_BLOCKS, COSINE_CLEAR_CORRELATION, INDEPENDENT_TIMES_PER_COSINE
from .._method import Method, cited
from .._pooling import FOLDS_BY_CLASSES, FOLDS_BY_ROWS, MEAN_OF_FOLDS, Pooled
from ._deviations import SOURCES, Deviations, covariance
from ._test_set import OnTestSet
from ._variance import Variance

FEWEST_TIMES = 3
TOO_FEW_TIMES = f"There is no interval: it needs {FEWEST_TIMES} or more tested times."
COSINE_SERIES = Method(
    "cosine_series",
    "variance",
    "The variance is the equal-weighted cosine estimator over the T tested times ({}), with as many degrees of freedom "
    f"as it has terms. Their number is by our own rule: T (1 − r) / (1 + r) / {INDEPENDENT_TIMES_PER_COSINE} for an "
    "autocorrelation r, which is also looked for in means of several times, and from 3 to 0.4 T^(2/3).",
    cited("lazarus_2018"),
)

UNEVEN_TIMES = Method(
    "uneven_times",
    "variance",
    "The times differ in size, so by a rule of our own the variance and its degrees of freedom are scaled by what "
    "independent rows of these counts would give.",
)

OVERLAP = Method(
    "overlap",
    "variance",
    "The times are the origins, whose windows overlap. By a rule of our own, the terms are slower than a window is "
    "long, and their variance is raised by what they would miss if the errors overlapped as the windows do.",
)
LARGER_BY_GROUP = Method(
    "larger_by_group", "variance", "The variance by group is taken in its place where that is larger."
)


def _autocorrelation(series: FloatArray) -> float:
    centred = series - series.mean()
    return float(centred[1:] @ centred[:-1] / (centred @ centred or 1))


def n_cosines(series: FloatArray) -> int:
    """The number of cosine terms for the variance, which is smaller the more the series is autocorrelated.

    Noise can hide a slow dependence at lag 1, so the means of blocks of times are checked too.
    """
    n_times = len(series)
    n_independent = float(n_times)
    for size in COSINE_BLOCKS:
        if (n_blocks := n_times // size) >= 8:
            r = _autocorrelation(series[: n_blocks * size].reshape(n_blocks, size).mean(axis=1))
            if size == 1 or r * math.sqrt(n_blocks) > COSINE_CLEAR_CORRELATION:
                n_independent = min(n_independent, n_blocks * (1 - r) / (1 + r))
    wanted = min(n_independent / INDEPENDENT_TIMES_PER_COSINE, 0.4 * n_times ** (2 / 3))
    return min(max(int(wanted), 3), n_times - 1)


def cosine_terms(series: FloatArray) -> FloatArray:
    """√2 Σ cos(π j (t − ½) / T) × series[t], for j from 1. The square of each estimates the variance of the sum."""
    return dct(series, axis=-1)[..., 1:] / math.sqrt(2)


def cosine_covariance(sizes: FloatArray, n_terms: int) -> FloatArray:
    """The covariance of the first cosine terms, over the variance of the sum, for independent rows of these `sizes`.

    It is the identity if all times are equally large. A time that holds most rows also decides the estimate, and so
    hides its own deviation.
    """
    waves = dct(sizes / sizes.sum()) / 2  # Σ share × cos(π m (t − ½) / T), for m up to T and then mirrored
    waves = np.concatenate([waves, [0.0], -waves[:0:-1]])
    j = np.arange(1, n_terms + 1)
    return waves[np.abs(j - j[:, None])] + waves[j + j[:, None]] - 2 * np.outer(waves[j], waves[j])


def _for_uneven_times(sizes: FloatArray | None, n_terms: int) -> tuple[float, float]:
    """The factor that makes the mean square of the terms unbiased, and its degrees of freedom by Satterthwaite."""
    if sizes is None or np.ptp(sizes) == 0:
        return 1.0, n_terms
    covariance = cosine_covariance(sizes, n_terms)
    return n_terms / np.trace(covariance), float(np.trace(covariance) ** 2 / np.square(covariance).sum())


def _for_overlap(n_times: int, window: float, n_terms: int) -> float:
    """By how much the terms fall short if origins k apart share the part 1 − k / `window` of their errors."""
    lags = np.arange(1, min(math.ceil(window), n_times))
    shared = 1 - lags / window
    waves = np.cos(np.pi * np.outer(np.arange(1, n_terms + 1), np.arange(n_times) + 0.5) / n_times) * math.sqrt(2)
    waves = np.vstack([np.ones(n_times), waves])
    variances = n_times + 2 * np.array([(waves[:, lag:] * waves[:, :-lag]).sum(axis=1) for lag in lags]).T @ shared
    return float(variances[0] / variances[1:].mean())


@dataclass(frozen=True, eq=False)
class InTime(Deviations, kind="time"):
    """How far each tested time moves the estimate: `values` has one row, with a column for each time, in order.

    `by_group` holds the same for each group, if there are groups.
    """

    by_group: OnTestSet | None = None
    sizes: FloatArray | None = None  # each time's sum of squared weights
    window: float = 1.0  # how many neighbouring origins wait for some of the same events

    def times(self, factor: float) -> "InTime":
        return replace(super().times(factor), by_group=self.by_group and self.by_group.times(factor))

    def minus(self, other: "InTime") -> "InTime":
        by_group = self.by_group.minus(other.by_group) if self.by_group and other.by_group else None
        difference, sizes = super().minus(other), None
        if self.sizes is not None and other.sizes is not None:
            places = difference.ids.searchsorted(np.append(self.ids, other.ids))
            sizes = np.bincount(places, np.append(self.sizes, other.sizes)).astype(float)
        return replace(difference, by_group=by_group, sizes=sizes)

    @property
    def n_terms(self) -> int:
        """A term must be slower than the windows are long."""
        series = self.values[0]
        return min(n_cosines(series), max(int(len(series) / self.window), 3)) if np.isfinite(series).all() else 1

    def _variance(self) -> Variance:
        """The mean square of the first cosine terms, or the variance by group if that is larger.

        It may be below that of independent rows (`is_trusted`). Intervals must allow for its few terms (`design_df`).
        """
        series, methods = self.values[0], (*SOURCES[self.source], COSINE_SERIES)
        if len(series) < FEWEST_TIMES:
            return Variance(math.nan, 1, methods, obstacle=TOO_FEW_TIMES)
        n_terms = self.n_terms
        factor, df = _for_uneven_times(self.sizes, n_terms)
        if self.window > 1:
            factor, methods = factor * _for_overlap(len(series), self.window, n_terms), (*methods, OVERLAP)
        value = factor * float(np.square(cosine_terms(series)[:n_terms]).mean())
        variance = Variance(
            value, df, (*methods, UNEVEN_TIMES) if df < n_terms - 0.5 else methods, is_trusted=True, design_df=df
        )
        if self.by_group is None:
            return variance
        value = float(np.fmax(variance.value, self.by_group._variance().value))
        return replace(
            variance, value=value, df=min(df, self.by_group.df), methods=(*variance.methods, LARGER_BY_GROUP)
        )

    @classmethod
    def covariance(cls, members: Sequence["InTime"], *, of_subgroups: bool = False) -> FloatArray:  # type: ignore[override]
        """The covariance matrix of the members' estimates, which is diagonal for subgroups.

        A few cosine terms cannot estimate the covariances of many subgroups, and leaving them out is conservative.
        """
        variances = [member._variance() for member in members]
        if of_subgroups or any(variance.obstacle for variance in variances):
            return np.diag([variance.value for variance in variances])
        n_terms = min(member.n_terms for member in members)
        terms = cosine_terms(np.array([member.values[0] for member in members]))[:, :n_terms]
        by_time = _for_uneven_times(members[0].sizes, n_terms)[0] * terms @ terms.T / n_terms
        if not (groups := [member.by_group for member in members if member.by_group]):
            return by_time
        return max(by_time, covariance(groups), key=np.trace)


def fold_shares(held: HeldOut, pooled: Pooled) -> FloatArray | None:
    """Each fold's share in an estimate that is a mean of the folds' values. None if it is from all rows at once."""
    if pooled.method not in (MEAN_OF_FOLDS, FOLDS_BY_ROWS, FOLDS_BY_CLASSES):
        return None
    return np.full(len(held.used), 1 / len(held.used)) if pooled.shares is None else pooled.shares


def entry_influence(held: HeldOut, measure: Measure, pooled: Pooled) -> FloatArray | None:
    """How far each held-out prediction moves the estimate, in the measure's units. None if it has no derivative.

    A measure that is a sum over rows (`additive`) is reported for one split, so over all splits it is divided by their
    number.
    """
    sample = held.sample(measure)
    if (shares := fold_shares(held, pooled)) is None:
        by_entry = influence(measure, sample)
        return by_entry if by_entry is None or not measure.structure.additive else by_entry / held.n_splits
    by_entry = np.zeros(len(sample))
    for rows, share, score in zip(map(slice, held.bounds, held.bounds[1:]), shares, pooled.scores, strict=True):
        if share > 0:
            if (within := influence(measure, fold := sample.take(rows))) is None:
                return None
            # Within a fold the influence adds up to 0, so the fold's own distance from the estimate is added.
            by_entry[rows] = share * (
                np.nan_to_num(within) + (score - pooled.value) * fold.weights / fold.weights.sum()
            )
    return by_entry
