"""The mean of items' marks. It has no public function, since it compares nothing with a truth."""

from dataclasses import replace

from .._measures._definition import UNLISTED, Definition, FoldSize
from .._samples._summaries import Confusion, Rows
from .._samples._undefined import ratio
from .._utils._typing import Data, FloatArray
from ._regression import NO_WEIGHT

_INFINITY = float("inf")


def _passes(table: Confusion, better: str | None = None) -> tuple[FloatArray, FloatArray]:
    """The (passes, items) of pass-or-fail marks, which are held as right and wrong labels."""
    return table.one_vs_all.tp.sum(axis=-1), table.total


def _mean(summary: Rows | Confusion, better: str | None) -> FloatArray:
    total, size = (
        _passes(summary) if isinstance(summary, Confusion) else (summary.sum(summary.prediction), summary.size)
    )
    return ratio(total, size, undefined=NO_WEIGHT)


def _signature(y_true: Data, item_score: Data, *, better: str | None = None, sample_weight: Data = None) -> None:
    """Stand in for a public function, from whose signature a definition reads the measure's options."""


UNLISTED["mean_score"] = Definition.of(
    "mean_score",
    _signature,
    _mean,
    "marks",
    range=(-_INFINITY, _INFINITY),
    kind="marks",
    row_mean=True,
    fold_size=FoldSize.ANY,
    fraction=_passes,
)


UNLISTED["mean_loss"] = replace(UNLISTED["mean_score"], name="mean_loss", better="lower")
