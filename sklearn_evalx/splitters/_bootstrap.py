"""The bootstrap as a splitter."""

from collections.abc import Iterator

import numpy as np

from .._inputs import check_choice, check_count, check_flag, draw_seed
from .._targets import USER_TASKS
from .._text import counted
from .._typing import Data, Seed, Split
from ._layout import Splitter, read_layout


class BootstrapOOB(Splitter):
    """Train on n draws with replacement, and test on the rows that were left out.

    A resample that leaves nothing out is drawn again. Given ``groups``, whole groups are drawn.

    Parameters
    ----------
    n_resamples : int
    stratify : bool
        Whether to draw within classes, or within quantiles of a continuous target. A group counts with its commonest.
    task, random_state
        As in :class:`RepeatedStratifiedCV`.

    Examples
    --------
    >>> train, test = next(BootstrapOOB(random_state=0).split([[0]] * 10))
    >>> len(train), set(train) & set(test)
    (10, set())
    """

    def __init__(
        self, n_resamples: int = 200, *, stratify: bool = False, task: str = "auto", random_state: Seed = None
    ) -> None:
        check_flag(stratify, "stratify")
        check_choice(task, "task", USER_TASKS)
        self.n_resamples = check_count(n_resamples, "n_resamples")
        self.stratify, self.task, self.random_state = stratify, task, random_state

    def split(self, X: Data, y: Data = None, groups: Data = None) -> Iterator[Split]:
        """Yield each resample's rows, with repeats, and the rows that it left out."""
        layout = read_layout(X, y, groups, stratify=self.stratify, task=self.task, n_parts=5)
        strata = layout.strata if layout.groups is None else layout.counts().argmax(axis=1)
        members, sizes = np.argsort(strata, kind="stable"), np.bincount(strata)
        if sizes.max() < 2:
            within = " of one class" if layout.n_units > 1 else ""
            raise ValueError(
                f"A bootstrap needs at least 2 {layout.unit}s{within} to leave one out, and the data have "
                f"{counted(layout.n_units, layout.unit)}. Pass more{', or stratify=False' if within else ''}."
            )
        first, size = (sizes.cumsum() - sizes)[strata], sizes[strata]
        rng, units = np.random.default_rng(draw_seed(self.random_state)), layout.units
        for _ in range(self.n_resamples):
            times = np.ones(1, dtype=np.intp)
            while times.all():
                times = np.bincount(members[first + rng.integers(size)], minlength=layout.n_units)[units]
            # Shuffled, so that a model's own unshuffled validation split does not follow the data's order.
            yield rng.permutation(np.arange(len(units)).repeat(times)), np.flatnonzero(times == 0)

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        """The number of resamples."""
        return self.n_resamples
