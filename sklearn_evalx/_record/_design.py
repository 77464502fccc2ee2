"""What a record knows of its splits. Each way of validating is a subclass, in `_designs`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from .._utils._typing import IntArray, Split


@dataclass(frozen=True)
class Design:
    repeats: tuple[int, ...]  # each split's repeat; all 0 unless every repeat tests every row once
    n_different: int  # the number of distinct test sets
    test_to_train: float  # mean test size over mean number of distinct training rows; 0 for a fixed model
    inflation: float  # Nadeau and Bengio's variance over that of a test set of all the tested rows
    # The whole evaluation may be made several times. Their splits follow each other, and the other fields describe the
    # first.
    replicates: tuple["Design", ...] = ()

    kind: ClassVar[str]  # its name in a saved file
    replicate: ClassVar[str] = ""  # what each of the `replicates` is: a 'run' or an 'imputation'
    BY_KIND: ClassVar[dict[str, type["Design"]]] = {}

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Design.BY_KIND[cls.kind] = cls

    @property
    def facts(self) -> dict[str, Any]:
        """The fields that describe one set of splits, to make another kind of design of them."""
        return {name: value for name, value in vars(self).items() if name != "replicates"}

    @property
    def n_splits(self) -> int:
        return len(self.repeats)

    @property
    def refits(self) -> bool:
        """Whether models were fitted in the evaluation, and not fixed beforehand."""
        return True

    @property
    def in_time(self) -> bool:
        """Whether this is a backtest."""
        return False

    @property
    def has_past(self) -> bool:
        """Whether the training rows can be the history of the tested ones."""
        return self.in_time

    @property
    def leaves_one_out(self) -> bool:
        return False


def run_forward(splits: Sequence[Split], time: IntArray | None = None) -> bool:
    """Whether every split tests only later times than it trains on. Without `time`, a row's position stands for it."""
    if time is None:
        return all(train.max() < test.min() for train, test in splits)
    return all(time[train].max() < time[test].min() for train, test in splits)
