"""The variance from the splits' scores alone."""

import math
from dataclasses import dataclass

import numpy as np

from ..._record._held_out import HeldOut
from ..._utils._typing import FloatArray
from .._method import Method, cited
from .._pooling import Pooled
from .._units import unit_codes
from ._deviations import Deviations
from ._variance import Variance

NADEAU_BENGIO = Method(
    "nadeau_bengio",
    "variance",
    "The variance is Nadeau and Bengio's ({}): (1 / J + n_test / n_train) s², for J splits whose values have the "
    "variance s².",
    cited("nadeau_2003"),
)


def nadeau_bengio(scores: FloatArray, test_to_train: float) -> Variance:
    """The variance of a mean of overlapping splits' scores: (1 / J + n_test / n_train) s²."""
    n_splits = len(scores)
    return Variance((1 / n_splits + test_to_train) * float(scores.var(ddof=1)), n_splits - 1, (NADEAU_BENGIO,))


@dataclass(frozen=True, eq=False)
class BetweenFolds(Deviations, kind="folds"):
    """Deviations with a column for each fold, whose variance is `factor` times that of the folds' scores."""

    factor: float = math.nan  # on the variance of the scores
    is_published: bool = False  # the folds count alike, and all of them count

    def _variance(self) -> Variance:
        text = (
            f"The variance is {self.factor:.3g} times that of the splits' values. This is our own variant of the "
            "correction for overlapping training sets ({}), which counts unequal folds by their rows and, in a test, "
            "gives no credit for repeats."
        )
        method = NADEAU_BENGIO if self.is_published else Method("between_folds", "variance", text, cited("nadeau_2003"))
        return Variance(self.components().between_rows * self.factor, self.df, (method,))


def score_deviations(pooled: Pooled) -> FloatArray:
    """Deviations whose squares add up to the variance of the folds' scores."""
    shares = np.full(len(pooled.scores), 1 / len(pooled.scores)) if pooled.shares is None else pooled.shares
    deviations = np.where(shares > 0, pooled.scores - np.nansum(shares * pooled.scores), 0.0) * shares
    n_folds = 1 / float(shares @ shares)
    if n_folds <= 1.5:
        return np.full((1, len(shares)), np.nan)
    return np.where(np.abs(deviations) > 1e-16, deviations, 0.0)[None] * n_folds / math.sqrt(n_folds - 1)


def fold_deviations(held: HeldOut, pooled: Pooled, *, credit_repeats: bool) -> BetweenFolds:
    """The folds' deviations, with Nadeau and Bengio's factor 1 / J + n_test / n_train.

    J counts all the different splits with `credit_repeats`, and otherwise those of one repeat. A test must not credit
    repeats, or it finds too many differences.
    """
    n_folds = held.n_different if credit_repeats else held.folds_per_repeat
    if pooled.shares is not None:
        n_folds /= float(pooled.shares @ pooled.shares) * len(pooled.shares)
    factor = 1 / n_folds + held.record.design.test_to_train if held.n_different > 1.5 else math.nan
    df = max(min(held.n_different, float(len(np.unique(unit_codes(held))))) - 1, 1.0)
    is_published = pooled.shares is None and math.isclose(n_folds, len(held.used)) and df == len(held.used) - 1
    return BetweenFolds(score_deviations(pooled), held.used, "folds", df, factor=factor, is_published=is_published)
