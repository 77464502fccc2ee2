"""The predictions for one group in one split become one prediction."""

import numpy as np

from .._samples._summaries import sum_by
from .._typing import Array, FloatArray, IntArray
from ._response import Predictions

Cuts = list[tuple[str, float] | None]


class Merger:
    def __init__(self, groups: IntArray, weight: FloatArray | None, rows: IntArray, bounds: IntArray) -> None:
        n_groups, split_of = int(groups.max()) + 1, np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        keys, self.codes = np.unique(split_of * n_groups + groups[rows], return_inverse=True)
        self.splits, self.groups = np.divmod(keys, n_groups)
        self.sizes, self.bounds = np.bincount(self.codes), bounds
        # A group with no weight counts for nothing, but still gets a prediction.
        weight = np.ones(len(groups)) if weight is None else weight + (np.bincount(groups, weight) == 0)[groups]
        self.row_shares = weight / np.bincount(groups, weight)[groups]
        self.shares = self.row_shares[rows]

    def mean(self, values: Array) -> FloatArray:
        return sum_by(self.codes, values.T * self.shares, len(self.sizes)).T

    def max(self, values: Array) -> Array:
        counted = np.where(self.shares > 0, values.T, -np.inf).T
        return np.maximum.reduceat(counted[np.argsort(self.codes)], self.sizes.cumsum() - self.sizes)


def _inferred_cut(scores: FloatArray, called: Array, usual: float) -> float | None:
    """The threshold on the second class's score that gave these labels: the usual one, or else one in the gap."""
    below, above = scores[~called].max(initial=-np.inf), scores[called].min(initial=np.inf)
    if below <= usual <= above:
        return usual
    if below >= above:
        return None
    return float((below + above) / 2 if np.isfinite(below + above) else -np.inf if np.isinf(below) else np.inf)


def vote(predictions: Predictions, merger: Merger, votes: FloatArray) -> IntArray:
    """A tie goes to the higher mean score, or else to the first class."""
    scores = predictions.get("scores", predictions.get("proba"))
    leading = votes >= votes.max(axis=1, keepdims=True) - 1e-9
    return np.where(leading, 0.0 if scores is None else merger.mean(scores), -np.inf).argmax(axis=1)


def labels_from_mean(predictions: Predictions, merger: Merger, votes: FloatArray, cuts: Cuts) -> IntArray:
    """Apply the model's own decision rule to the mean score. Where no threshold explains its labels, they vote."""
    labels = vote(predictions, merger, votes)
    for kind, usual in (("scores", 0.0), ("proba", 0.5)):
        if (values := predictions.get(kind)) is None:
            continue
        means = merger.mean(values)
        for split, (start, stop) in enumerate(zip(merger.bounds, merger.bounds[1:], strict=False)):
            own, predicted, here = values[start:stop], predictions["predicted"][start:stop], merger.splits == split
            if values.shape[1] > 2:
                if (own.argmax(axis=1) == predicted).all():
                    labels[here] = means[here].argmax(axis=1)
                continue
            if cuts and (known := cuts[split]):
                cut = known[1] if known[0] == kind else None
            else:
                cut = _inferred_cut(own[:, 1], predicted == 1, usual)
            if cut is not None:
                tied = np.isclose(means[here, 1], cut, rtol=1e-12, atol=0)
                labels[here] = np.where(tied, labels[here], means[here, 1] > cut)
    return labels
