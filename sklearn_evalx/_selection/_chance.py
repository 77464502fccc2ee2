"""What a selection would show by chance: shuffles of the target, q-values, and the agreement between halves."""

import math

import numpy as np

from .._inference._constants import Q_VALUE_MARGIN
from .._inference._method import Method
from .._inference._results import Estimate, critical_value, without_interval
from .._samples._ties import means_by
from .._utils._typing import BoolArray, FloatArray, IntArray

_MOST_SITES, _FEWEST_AT_A_SITE = 8, 20  # eight groups can be reversed in 128 ways, fewer than the shuffles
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


def _chance_to_keep(values: FloatArray, groups: IntArray) -> FloatArray:
    """How often each group must keep the order of its values, and not reverse it, to be uncorrelated with them."""
    up, down = np.lexsort((values, groups)), np.lexsort((-values, groups))
    own = values - means_by(groups, values)[groups]
    kept, turned = (np.bincount(groups[up], own[up] * own[order]) for order in (up, down))
    return np.divide(-turned, kept - turned, out=np.full(len(kept), 0.5), where=kept > 1e-12 * kept.max())


def _drifts(values: FloatArray, groups: IntArray) -> FloatArray:
    """Each group's mean, and its slope along its rows. A drift moves both, in the target and in the columns."""
    place = np.argsort(np.argsort(groups, kind="stable")).astype(float)
    place -= means_by(groups, place)[groups]
    return np.column_stack([means_by(groups, values), means_by(groups, values * place) / place.std()]) / values.std()


def shuffles(target: FloatArray, groups: IntArray | None, n_shuffles: int, rng: np.random.Generator) -> IntArray:
    """For each shuffle and row, the row whose target it takes.

    Each group takes the targets of another, in the order of its own or in the reverse. So the rows that went together
    within it, as the replicates of one sample or neighbouring visits do, still go together.
    """
    n_rows = len(target)
    if groups is None or len(sizes := np.bincount(groups)) == n_rows:
        return rng.random((n_shuffles, n_rows)).argsort(axis=1)
    # A few sites cannot be reversed in enough ways, so their rows are taken to be independent within them.
    are_sites = (n_groups := len(sizes)) <= _MOST_SITES and sizes.mean() >= _FEWEST_AT_A_SITE
    first, in_order = sizes.cumsum() - sizes, np.sort(groups)
    values = target @ np.sqrt(np.arange(2, 2 + target.shape[1]))  # which differ for each class
    keeps, drifts = _chance_to_keep(values, groups), _drifts(values, groups)
    varies = np.bincount(groups, ~np.isclose(values, means_by(groups, values)[groups], atol=1e-9 * values.std())) > 0
    is_apart = (sizes == 1) & varies.any()  # a pair that took the target of a lone row would lose its contrast
    donors, places = np.empty((n_shuffles, n_rows), dtype=np.intp), np.argsort(np.argsort(is_apart, kind="stable"))
    for each in donors:
        swapped = np.argsort(is_apart + rng.random(n_groups))[places]
        if target.shape[1] == 1:  # those whose donors drift the other way are the first to be reversed
            alike = (drifts * drifts[swapped]).sum(axis=1).round(9)
            ranks = np.lexsort((rng.random(n_groups), -alike, ~varies)).argsort() + rng.random(n_groups)
            is_kept = np.where(varies, ranks < keeps * varies.sum(), rng.random(n_groups) < 0.5)
            directions = np.where(is_kept, 1.0, -1.0)[:, None]
        else:
            directions = rng.normal(size=(n_groups, target.shape[1]))
        ties = rng.choice([-1, 1], n_groups)[groups] * np.arange(n_rows)
        takers = np.lexsort((ties, rng.random(n_rows) if are_sites else values, groups))
        givers = np.lexsort(((target * directions[np.argsort(swapped)[groups]]).sum(axis=1), groups))
        place = (np.arange(n_rows) - first[in_order] + rng.random(n_groups)[in_order]) / sizes[in_order]
        each[takers] = givers[first[swapped[in_order]] + (place * sizes[swapped[in_order]]).astype(np.intp)]
    return donors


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
