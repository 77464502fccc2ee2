"""What a selection would show by chance: shuffles of the target, q-values, and the agreement between halves."""

import math

import numpy as np

from .._inference._constants import Q_VALUE_MARGIN
from .._inference._method import Method
from .._inference._results import Estimate, critical_value, without_interval
from .._samples._ties import means_by
from .._utils._typing import BoolArray, FloatArray, IntArray

STABILITY_SELECTION = Method(
    "stability_selection",
    "other",
    "Columns are selected by a method of our own. Each has a statistic: its association with the target or, under a "
    "given selector, how often it is chosen in disjoint halves of the rows. The same on shuffled targets shows how "
    "many columns reach any value by chance, which gives the q-values.",
)
AGREEMENT = Method(
    "agreement_of_halves",
    "interval",
    "By a measure of our own, stability is the overlap of the selections in two disjoint halves, beyond that on "
    "shuffled targets, as a share of the most that it could be. Its variance is that on shuffled targets, "
    "plus that between pairs of halves, plus that of one column more or less.",
)


def shuffles(target: FloatArray, groups: IntArray | None, n_shuffles: int, rng: np.random.Generator) -> IntArray:
    """For each shuffle and row, the row whose target it takes.

    Whole groups swap if the target varies more between them than within them, and otherwise rows swap within groups.
    """
    n_rows = len(target)
    if groups is None or groups.max() == n_rows - 1:
        return rng.random((n_shuffles, n_rows)).argsort(axis=1)
    sizes, order = np.bincount(groups), np.argsort(groups, kind="stable")
    within = np.square(target - means_by(groups, target)[groups]).sum() / (n_rows - len(sizes))
    donors = np.empty((n_shuffles, n_rows), dtype=np.intp)
    if len(sizes) == 1 or within > np.square(target).sum() / (n_rows - 1) / 2:
        donors[:, order] = (groups + rng.random((n_shuffles, n_rows))).argsort(axis=1)
        return donors
    first, swapped = sizes.cumsum() - sizes, rng.random((n_shuffles, len(sizes))).argsort(axis=1)[:, groups]
    return order[first[swapped] + (np.argsort(order) - first[groups]) % sizes[swapped]]


def q_values(observed: FloatArray, shuffled: FloatArray) -> FloatArray:
    """For each column, the lowest estimated share of false discoveries in any list that holds it.

    `shuffled` has a row of the same statistics for each shuffle. One more chance hit is assumed than was seen.
    """
    order, by_chance = np.argsort(-observed, kind="stable"), np.sort(shuffled, axis=None)
    cuts = observed[order] - 1e-12
    n_false = (1 + Q_VALUE_MARGIN * (len(by_chance) - by_chance.searchsorted(cuts))) / (len(shuffled) + 1)
    n_listed = (-observed[order]).searchsorted(-cuts, "right")
    return np.minimum.accumulate((n_false / n_listed)[::-1])[::-1].clip(max=1)[np.argsort(order)]


def agreement(chosen: BoolArray) -> Estimate:
    """From masks of shape (1 + n_shuffles, n_pairs, 2, n_columns), of which the first are for the real target."""
    sizes, overlaps = chosen.sum(axis=3).astype(float), (chosen[:, :, 0] & chosen[:, :, 1]).sum(axis=2)
    products, most = sizes.prod(axis=2), sizes.mean(axis=2)
    # A selector may favour some columns whatever the target. Without evidence of that, all are equally likely.
    by_chance = products * (overlaps[1:].sum() + 1) / (products[1:].sum() + max(chosen.shape[3], 1))
    gains, room = overlaps - by_chance, (most - by_chance).mean(axis=1)
    if not room[0] > 1e-9:
        return without_interval("stability", math.nan, "halves", 0.95, "The halves select no column, or all of them.")
    value = float(gains[0].mean() / room[0])
    under_shuffles = np.square(gains[1:].mean(axis=1) / np.maximum(room[1:], room[0])).mean()
    error = math.sqrt(under_shuffles + (gains[0].var() + value**2 + 1 / gains.shape[1] ** 2) / room[0] ** 2)
    margin = critical_value(0.95, len(chosen) - 1) * error
    return Estimate(
        "stability",
        value,
        max(value - margin, -1.0),
        min(value + margin, 1.0),
        error,
        "halves",
        0.95,
        _methods=(AGREEMENT,),
    )
