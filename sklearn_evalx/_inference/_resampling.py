"""The bootstrap and the jackknife, in batches of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr, ndtri

from .._samples._samples import LabelSample, Sample
from .._utils._progress import watched
from .._utils._typing import FloatArray, IntArray

_BATCH_CELLS = 2**16  # small enough to stay in the processor's cache
EXACT_JACKKNIFE, JACKKNIFE_BLOCKS = 1000, 100


class Resampler:
    """Draws units (rows, or the groups in `units`) once for all `samples`, which must hold the same rows.

    With `stratify`, units are drawn within each true class. A *cell* is a set of rows that a measure cannot tell apart,
    such as one cell of a confusion matrix, so a resample needs only each cell's total weight.
    """

    def __init__(self, samples: Sequence[Sample], units: IntArray | None, stratify: bool) -> None:
        self.samples, first = samples, samples[0]
        self.plain, has_groups = units is None and first.weight is None, units is not None
        units = np.arange(len(first)) if units is None else ((np.bincount(units) > 0).cumsum() - 1)[units]
        self.n_units = int(units.max()) + 1
        strata = np.zeros(self.n_units, dtype=np.intp)
        if stratify:
            strata[units] = first.truth
            if (strata[units] != first.truth).any():  # a group with both classes belongs to neither
                strata[:] = 0
        # Units are renumbered so that each stratum is a range, and a draw is one random integer. Groups go by what
        # they hold, so that their names change no draw.
        sizes = np.bincount(strata)
        prints = (sum(np.sin(1 + s.cells[0]) for s in samples), sum(map(_fingerprints, samples))) if has_groups else ()
        contents = [np.bincount(units, each).round(9) for each in prints]
        order = np.lexsort((*contents, strata, sizes[strata]))
        position = np.empty_like(order)
        position[order] = np.arange(self.n_units)
        self.units, self.sizes = position[units], np.sort(sizes[sizes > 0])
        self.unit_cells = [sample.cells[0][order] for sample in samples] if self.plain else []
        self.batch = max(1, _BATCH_CELLS // max(self.n_units, *(sample.cells[1] for sample in samples)))

    def _tallies(self, blocks: IntArray, n_blocks: int) -> list[Any]:
        """For each sample, an (n_cells, n_blocks) table of weights. `blocks` gives each row's block."""
        if all(s.cells[1] * n_blocks <= 4 * len(s) for s in self.samples):  # dense enough to count directly
            flat = (np.bincount(s.cells[0] * n_blocks + blocks, s.weights, s.cells[1] * n_blocks) for s in self.samples)
            return [counts.reshape(-1, n_blocks) for counts in flat]
        return [csr_array((s.weights, (s.cells[0], blocks)), shape=(s.cells[1], n_blocks)) for s in self.samples]

    def _draws(self, n_resamples: int, seed: int) -> Iterator[IntArray]:
        """Yield batches of drawn unit numbers, each of shape (resamples in the batch, n_units).

        Strata of one size share a random stream of their own, so that the batch size changes no draw.
        """
        first = np.repeat(self.sizes.cumsum() - self.sizes, self.sizes)
        sizes, n_strata = np.unique(self.sizes, return_counts=True)
        edges = np.append(0, (sizes * n_strata).cumsum()).tolist()
        streams = [np.random.default_rng([seed, size]) for size in sizes.tolist()]
        for start in watched(range(0, n_resamples, self.batch), "batch"):
            drawn = np.empty((min(self.batch, n_resamples - start), self.n_units), dtype=np.intp)
            for rng, size, low, high in zip(streams, sizes.tolist(), edges, edges[1:], strict=False):
                np.add(rng.integers(size, size=(len(drawn), high - low)), first[low:high], out=drawn[:, low:high])
            yield drawn

    def bootstrap(self, statistic: Callable[..., FloatArray], n_resamples: int, seed: int) -> FloatArray:
        """The statistic in each resample. It is called with one batched summary for each sample."""
        tallies = [] if self.plain else self._tallies(self.units, self.n_units)
        values = []
        for drawn in self._draws(n_resamples, seed):
            if self.plain:
                codes = (cells.take(drawn, mode="clip") for cells in self.unit_cells)  # "clip" skips a bounds check
                counts = [_count(c, s.cells[1]) for c, s in zip(codes, self.samples, strict=True)]
            else:
                times = _count(drawn, self.n_units)
                counts = [(tally @ times.T).T for tally in tallies]
            values.append(statistic(*(s.summarize(c) for s, c in zip(self.samples, counts, strict=True))))
        return np.concatenate(values)

    def jackknife(self, statistic: Callable[..., FloatArray], seed: int) -> FloatArray:
        """The statistic with each unit left out in turn.

        Beyond `EXACT_JACKKNIFE` units, random blocks of them are left out, which estimates the same BCa acceleration.
        """
        n_blocks = self.n_units if self.n_units <= EXACT_JACKKNIFE else JACKKNIFE_BLOCKS
        tallies = self._tallies(
            (np.random.default_rng(seed).permutation(self.n_units) % n_blocks)[self.units], n_blocks
        )
        values = []
        for start in range(0, n_blocks, self.batch):
            kept = (np.arange(n_blocks)[:, None] != np.arange(start, min(start + self.batch, n_blocks))).astype(float)
            values.append(statistic(*(s.summarize((t @ kept).T) for s, t in zip(self.samples, tallies, strict=True))))
        return np.concatenate(values)


def _fingerprints(sample: Sample) -> FloatArray:
    """A number for each row that depends on its weight and on how it was predicted, and not on the classes' names."""
    weights = sample.weights / sample.weights.mean()
    if isinstance(sample, LabelSample):
        shares = np.bincount(sample.truth)[sample.truth] / len(sample)
        return np.sin(shares + (sample.truth == sample.prediction) + 3 * weights)
    table = sample.prediction.reshape(len(sample), -1)
    if table.dtype.kind not in "biuf":
        return weights
    return np.sin(np.nan_to_num(table, posinf=0, neginf=0).sum(axis=1) + weights)


def _count(codes: IntArray, size: int) -> FloatArray:
    """`bincount` of each row. The codes are overwritten."""
    codes += size * np.arange(len(codes))[:, None]
    return np.bincount(codes.ravel(), minlength=size * len(codes)).reshape(-1, size).astype(float)


def percentile(draws: FloatArray, level: float) -> tuple[float, float]:
    low, high = np.quantile(draws, [(1 - level) / 2, (1 + level) / 2])
    return float(low), float(high)


def bca(estimate: float, draws: FloatArray, left_out: FloatArray, level: float) -> tuple[float, float]:
    """Efron's bias-corrected and accelerated bounds, from bootstrap `draws` and jackknife values, `left_out`.

    Draws that tie with the estimate count half.
    """
    tied = np.isclose(draws, estimate, rtol=1e-12, atol=0)
    below = np.clip(np.mean((draws < estimate) & ~tied) + tied.mean() / 2, 0.5 / len(draws), 1 - 0.5 / len(draws))
    left_out = left_out[np.isfinite(left_out)]
    acceleration = 0.0
    if len(left_out) and np.ptp(left_out) > 0:
        influence = left_out.mean() - left_out
        influence /= np.abs(influence).max()
        acceleration = (influence**3).sum() / (6 * (influence**2).sum() ** 1.5)
    bias = ndtri(below)
    shifted = bias + ndtri(np.array([1 - level, 1 + level]) / 2)
    low, high = np.quantile(draws, ndtr(bias + shifted / np.maximum(1 - acceleration * shifted, 1e-9)))
    return float(low), float(high)
