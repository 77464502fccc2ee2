"""Our own variance for cross-validation and other resampling, where each tested row also trains other fits.

A unit's influence on the estimate has a part that is the same in every repeat, and a part that changes with the split.
The first is the variance that a test set would have. Repeats average the second away, but it shows how much a fit
depends on its training rows. So it shows how much the rows affect each other's predictions, which is a covariance that
no repeat removes (Bengio and Grandvalet, 2004).
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..._record._held_out import HeldOut
from .._constants import REFITTING_LEAVING_ONE_OUT, REFITTING_LIMIT, REFITTING_PER_CHANGE, REFITTING_WITHOUT_REPEATS
from .._method import Method
from .._pooling import Pooled
from .._units import unit_codes
from ._deviations import SOURCES, Deviations
from ._folds import score_deviations
from ._variance import Variance

_COLUMNS = "w = 1 + p / (p + n) for p columns and n rows, or 1 if p is not known"
_WITH_REPEATS = (
    "We allow for refitting by a method of our own: to the variance V that the units show on average over the "
    f"repeats, it adds min({REFITTING_PER_CHANGE:g} W{{per_change}}, {REFITTING_LIMIT:g} w V{{limit}}). Here W is "
    f"the variance between repeats, {_COLUMNS}, and h = (0.8 (1 + n_test / n_train))², which is 1 for "
    "five folds."
)
REFITTING = Method("refitting", "variance", _WITH_REPEATS.format(per_change="", limit=" h"))
REFITTING_OF_DIFFERENCE = Method(
    "refitting_of_difference", "variance", _WITH_REPEATS.format(per_change=" / h", limit="")
)
MANY_FOLDS = Method("many_folds", "variance", "With more than five folds, W is multiplied by n_train / (4 n_test).")

TWO_HALVES = Method(
    "two_halves",
    "variance",
    "These splits make no repeats, so each row's tests are dealt in turn to two halves, which stand in for them. In "
    "the allowance for refitting, W is multiplied by the mean number of a row's tests in a half, if that is above 1.",
)
_WITHOUT_REPEATS = (
    "We allow for refitting by a method of our own: the variance of the units' deviations is multiplied by "
    f"1 + {{:g}} w, where {_COLUMNS}."
)
REFITTING_ONCE = Method("refitting_without_repeats", "variance", _WITHOUT_REPEATS.format(REFITTING_WITHOUT_REPEATS))
LEAVING_ONE_OUT = Method("refitting_leaving_one_out", "variance", _WITHOUT_REPEATS.format(REFITTING_LEAVING_ONE_OUT))


@dataclass(frozen=True, eq=False)
class Refitted(Deviations, kind="refitting"):
    """Deviations under resampling, whose variance has an allowance for refitting added to that of the units."""

    n_repeats: int = 1  # behind the estimate; a bootstrap looks at the first few only
    tests_per_repeat: float = 1.0  # of one row
    test_to_train: float = 0.25
    column_factor: float = 1.0  # a fit can lean on its training rows the more, the more columns it has to choose from
    leaves_one_out: bool = False
    least_for_difference: float = 0.0  # of the allowance, as a share of the rows' variance

    def minus(self, other: "Refitted") -> "Refitted":
        return replace(super().minus(other), column_factor=max(self.column_factor, other.column_factor))

    def _variance(self) -> Variance:
        parts = self.components()
        if self.leaves_one_out:
            value, method = parts.between_rows * (1 + REFITTING_LEAVING_ONE_OUT * self.column_factor), LEAVING_ONE_OUT
        elif min(len(self.values), self.n_repeats) == 1:
            value, method = parts.between_rows * (1 + REFITTING_WITHOUT_REPEATS * self.column_factor), REFITTING_ONCE
        else:
            of_mean = parts.between_rows + parts.between_repeats / self.n_repeats
            # Fits on fewer rows change more with the split. They also fall short of the final model, which matters to
            # an interval, and hardly to a difference.
            h = (0.8 * (1 + self.test_to_train)) ** 2
            # With more than five folds the fits share more rows, and the repeats show less of how they depend on them.
            hidden = 1 if self.is_difference else max(0.25 / self.test_to_train, 1)
            change = parts.between_repeats * self.tests_per_repeat / h * hidden
            allowance = min(REFITTING_PER_CHANGE * change, REFITTING_LIMIT * self.column_factor * of_mean)
            value = of_mean + allowance * (1 if self.is_difference else h)
            method = REFITTING_OF_DIFFERENCE if self.is_difference else REFITTING
        if self.is_difference:
            value = max(value, parts.between_rows * (1 + self.least_for_difference))
        halves = (TWO_HALVES,) if self.tests_per_repeat > 1 and method is not REFITTING_ONCE else ()
        methods, assumed_effect = (*SOURCES[self.source], method, *halves), 1 + REFITTING_WITHOUT_REPEATS
        methods += (MANY_FOLDS,) if method is REFITTING and self.test_to_train < 0.2499 else ()
        return Variance(value, self.df, methods, assumed_effect, is_trusted=True, tail_df=self.tail_df())


def refitted(held: HeldOut, deviations: Deviations, n_repeats: int) -> Refitted:
    """The deviations, with the facts of the design that the allowance for refitting needs."""
    design, n_columns = held.record.design, held.model.n_columns
    return Refitted(
        **vars(deviations),
        n_repeats=max(1, round(n_repeats * design.n_different / design.n_splits)),  # a split given twice counts once
        tests_per_repeat=max(len(held.rows) / n_repeats / len(held.tested_rows), 1.0),
        test_to_train=design.test_to_train,
        column_factor=1 + n_columns / (n_columns + held.record.n_rows),
        leaves_one_out=design.leaves_one_out,
    )


def site_deviations(held: HeldOut, pooled: Pooled, df: float) -> Deviations:
    """Deviations with a column for each left-out site, from its mean score, however often it was left out."""
    ids, site_of = np.unique(unit_codes(held)[held.bounds[:-1]], return_inverse=True)
    of_folds = np.full(len(held.used), 1 / len(held.used)) if pooled.shares is None else pooled.shares
    shares = np.bincount(site_of, of_folds).astype(float)
    scores = np.bincount(site_of, np.nan_to_num(pooled.scores) * of_folds) / np.where(shares > 0, shares, np.nan)
    by_site = replace(pooled, scores=scores, shares=shares)
    return Deviations(score_deviations(by_site) * math.sqrt(shares @ shares), ids, "sites", df)
