"""Rows, their strata and their groups; and how to deal them into balanced parts."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._inputs import check_aligned, check_choice, encode, infer_task, read_classes, read_groups, read_numbers
from .._typing import Data, FloatArray, IntArray, Label

TASKS = ("auto", "classification", "regression")
_MOST_QUANTILES = 10


class Splitter(BaseCrossValidator):
    __metadata_request__split = {"groups": True}  # noqa: RUF012
    task: str


@dataclass(frozen=True, eq=False)
class Layout:
    strata: IntArray
    groups: IntArray | None
    labels: tuple[Label, ...] | None  # the strata's names, if they are classes

    @property
    def units(self) -> IntArray:
        return np.arange(len(self.strata)) if self.groups is None else self.groups

    @property
    def n_units(self) -> int:
        return len(self.strata) if self.groups is None else int(self.groups.max()) + 1

    @property
    def unit(self) -> str:
        return "row" if self.groups is None else "group"

    def counts(self) -> IntArray:
        """The rows of each unit in each stratum."""
        k = int(self.strata.max()) + 1
        return np.bincount(self.units * k + self.strata, minlength=self.n_units * k).reshape(-1, k)


def read_layout(X: Data, y: Data, groups: Data, *, stratify: bool, task: str, n_parts: int, name: str = "y") -> Layout:
    check_choice(task, "task", TASKS)
    n_rows = check_aligned({"X": X, name: y, "groups": groups})
    encoded = read_groups(groups)
    codes = None if encoded is None else encoded.codes
    if y is None or not stratify:
        return Layout(np.zeros(n_rows, dtype=np.intp), codes, None)
    if infer_task(y, task, name) == "classification":
        (strata,), classes = read_classes({name: y})
        return Layout(strata, codes, classes.labels)
    ranks = encode(read_numbers(y, name), name).codes
    below = np.append(0, np.bincount(ranks).cumsum())[ranks]  # equal targets share a quantile, whatever the row order
    n_quantiles = min(_MOST_QUANTILES, max(1, n_rows // n_parts))
    return Layout(np.unique(below * n_quantiles // n_rows, return_inverse=True)[1], codes, None)


def shuffled_within_strata(strata: IntArray, rng: np.random.Generator) -> IntArray:
    order = rng.permutation(len(strata))
    return order[np.argsort(strata[order], kind="stable")]


def deal_groups(counts: IntArray, shares: FloatArray, rng: np.random.Generator) -> IntArray:
    """Give each group to the part that most lacks what the group holds, the weightiest groups first.

    No part stays empty. The order is jittered, or groups of different sizes would fall
    the same way in every repeat.
    """
    holds = counts / np.maximum(counts.sum(axis=0), 1)
    order = np.argsort(-holds.max(axis=1) * rng.uniform(0.5, 1, len(counts)))
    filled, sizes = np.zeros((len(shares), counts.shape[1])), np.zeros(len(shares))
    part_of = np.empty(len(counts), dtype=np.intp)
    preference, group_sizes = rng.random(len(shares)) * 1e-12, counts.sum(axis=1) / counts.sum()
    for dealt, group in enumerate(order):
        cost = ((filled + holds[group] / 2) @ holds[group] / holds[group].sum() + 1e-6 * sizes) / shares + preference
        if len(order) - dealt <= np.count_nonzero(sizes == 0):
            cost[sizes > 0] = np.inf
        part = part_of[group] = cost.argmin()
        filled[part] += holds[group]
        sizes[part] += group_sizes[group]
    return part_of
