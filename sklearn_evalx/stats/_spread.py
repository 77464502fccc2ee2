"""The variance of a cross-validated estimate, or of a difference between two. It is made here and nowhere else.

A row's influence on the estimate has a part that it keeps in every repeat, and a part that changes with the split.
The first is the variance that a test set would have (Bayle et al., 2020). Repeats average the second away, but it
shows how much the fit depends on its training rows, and so how much the rows sway each other's predictions: a
covariance that no repeat removes (Bengio and Grandvalet, 2004).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._measures._influence import influence
from .._measures._quantity import Quantity
from .._progress import watched
from .._samples._samples import Sample
from .._samples._summaries import sum_by
from .._typing import FloatArray, IntArray

# The variance that refitting adds: so many times the part that changes with the split, but at most so many times what
# the rows show. These were set on the tuning half of `benchmarks/populations.py`, and on pure noise.
_USUAL = 2.5, 1.25
_STRONG_SWAY = 3.0, 2.5  # every row has a say in which of many columns are selected
# Fits on far fewer rows, as in 5×2, change more with the split. They also fall short of the final model, which matters
# to an interval, and hardly to a difference.
_SMALL_FITS, _SMALL_FITS_PAIRED = (2.5, 3.0), (1.0, 1.1)
# On the rows' variance, where each is tested once and the two parts cannot be told apart.
ONE_PASS, _ONE_PASS_PAIRED, _ONE_PASS_STRONG_SWAY = 1.4, 1.7, 2.25

_N_DRAWS, _MOST_DRAWN_PASSES, _BATCH_CELLS = 200, 2, 2**18


@dataclass(frozen=True, eq=False)
class Spread:
    """Deviations whose squares add up to a variance. Those of two models on the same rows subtract."""

    by_pass: FloatArray  # for each pass through the rows: by unit, by draw of a bootstrap, or by fold
    depth: float = 1.0  # how often a pass tests a row
    n_passes: int = 1  # behind the estimate; a bootstrap looks at the first few only
    factor: float | None = None  # on the plain variance, where the design gives one
    small_fits: bool = False  # the fits see much less than all the rows
    strong_sway: bool = False  # the fits select their columns, or leave out a single row
    paired: bool = False

    def __sub__(self, other: "Spread") -> "Spread":
        return replace(
            self, by_pass=self.by_pass - other.by_pass, paired=True, strong_sway=self.strong_sway or other.strong_sway
        )

    def pairs_with(self, other: "Spread") -> bool:
        return self.by_pass.shape == other.by_pass.shape and self.factor == other.factor

    def components(self) -> tuple[float, float]:
        """The variance that lasts through all repeats, and that of one test which changes with the split."""
        mean, n = self.by_pass.mean(axis=0), len(self.by_pass)
        changing = float(np.square(self.by_pass - mean).sum()) / (n - 1) if n > 1 else 0.0
        return max(float(mean @ mean) - changing / n, 0.0), changing * self.depth

    def variance(self) -> float:
        lasting, changing = self.components()
        if self.factor is not None or min(len(self.by_pass), self.n_passes) == 1:  # or one pass, given again
            usual = _ONE_PASS_STRONG_SWAY if self.strong_sway else _ONE_PASS_PAIRED if self.paired else ONE_PASS
            return lasting * (usual if self.factor is None else self.factor)
        seen = lasting + changing / (self.depth * self.n_passes)
        times, most = (_SMALL_FITS_PAIRED if self.paired else _SMALL_FITS) if self.small_fits else _USUAL
        if self.strong_sway:
            times, most = max(times, _STRONG_SWAY[0]), max(most, _STRONG_SWAY[1])
        return seen + min(times * changing, most * seen)

    def df(self) -> float:
        """Satterthwaite's degrees of freedom, which are few if a few units make most of the variance."""
        squares = np.square(self.by_pass.mean(axis=0))
        squares = squares[squares > 0]
        unevenness = float(np.square(squares - squares.mean()).sum()) if len(squares) else 0.0
        return 2 * float(squares.sum()) ** 2 / unevenness if unevenness else math.inf

    def terms(self) -> FloatArray:
        """One vector whose squares add up to the variance, and whose products give covariances between models."""
        mean = self.by_pass.mean(axis=0)
        within, variance, of_mean = (self.by_pass - mean).ravel(), self.variance(), float(mean @ mean)
        if variance <= of_mean or not within.any():
            return np.append(mean * math.sqrt(variance / (of_mean or 1)), within * 0 if len(self.by_pass) > 1 else [])
        return np.append(mean, within * math.sqrt((variance - of_mean) / (within @ within)))


def between_folds(scores: FloatArray, shares: FloatArray | None, factor: float) -> Spread:
    """`factor` times the scores' variance. Nadeau and Bengio's (2003) is 1 / splits + test rows / training rows."""
    shares = np.full(len(scores), 1 / len(scores)) if shares is None else shares
    deviations = np.where(shares > 0, scores - np.nansum(shares * scores), 0.0) * shares
    n = 1 / float(shares @ shares)
    deviations = np.where(np.abs(deviations) > 1e-16, deviations, 0.0)
    return Spread(deviations[None] * (n / math.sqrt(n - 1) if n > 1.5 else math.nan), factor=factor)


def _drawn(
    quantity: Quantity, passes: Sequence[Sample], units: Sequence[IntArray], n_units: int, seed: int
) -> FloatArray:
    """A bootstrap of the units, the same for every pass and every model."""
    rng, batch = np.random.default_rng(seed), max(1, _BATCH_CELLS // max(map(len, passes)))
    present = np.flatnonzero(np.bincount(np.concatenate(units), minlength=n_units))
    draws = np.empty((len(passes), _N_DRAWS))
    for start in watched(range(0, _N_DRAWS, batch), "batch"):
        picks = present[rng.integers(len(present), size=(min(batch, _N_DRAWS - start), len(present)))]
        times = np.array([np.bincount(picked, minlength=n_units) for picked in picks], dtype=float)
        for index, (sample, own) in enumerate(zip(passes, units, strict=True)):
            draws[index, start : start + batch] = quantity.quietly(
                sample.summarize_rows(times[:, own] * sample.weights)
            )[0]
    known = np.isfinite(draws).all(axis=0)
    if known.sum() < 2:
        return np.full(draws.shape, np.nan)
    return np.where(known, draws - draws[:, known].mean(axis=1, keepdims=True), 0.0) / math.sqrt(known.sum() - 1)


def between_rows(
    quantity: Quantity, passes: Sequence[Sample], units: Sequence[IntArray], n_units: int, seed: int
) -> Spread:
    """From each pass's pooled predictions: by their influence or, for a measure that has none, by a bootstrap."""
    by_pass = []
    for sample, own in zip(passes, units, strict=True):
        if (each := influence(quantity, sample)) is None:
            most = _MOST_DRAWN_PASSES
            return Spread(_drawn(quantity, passes[:most], units[:most], n_units, seed), n_passes=len(passes))
        by_pass.append(sum_by(own, each, n_units))
    known = ~np.isnan(table := np.array(by_pass)).any(axis=1)
    if known.any() and not known.all():  # a pass without a value stands in as the mean of the others
        table[~known] = table[known].mean(axis=0)
    return Spread(table, n_passes=len(passes))
