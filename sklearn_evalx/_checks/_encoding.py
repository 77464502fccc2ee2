"""A column of category means of the target, computed on all the rows.

Take the rows that share one value of the column. For an honest column, their mean target scatters about any curve by
its sampling error. For an encoded one, the value was made from that very mean, and the scatter is missing. Smoothing
and scaling bend the line, but every value stays on the same side of the overall mean as its rows' mean does.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, fdtr

from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils._typing import Array, BoolArray, FloatArray, IntArray
from ._check import Case, _ColumnCheck
from ._columns import Columns, codes_of

_MIN_VALUES = 5
_MAX_CLASSES = 10
_MAX_DISTINCT = 0.9  # of the rows: a column with more values has no categories to compare
_ALPHA = 1e-4  # small, because a table may have a hundred columns to test
_MAX_SCATTER = 0.1  # of what sampling gives; unequal variances alone do not bring it so low
_MIN_INFLATION = 0.004  # categories per row, which is what the leak adds to R²
_MIN_KEPT = 0.02  # of a mean's excess: smoothing by 50 rows keeps that much of a single row
_N_TERMS = 4  # of the line of additive smoothing
_MIN_DF = 4  # with fewer degrees of freedom, that line fits by chance
_ROUNDING = 1e-9
_BALANCED = 0.1  # the spread of the categories' sizes, over their mean


@dataclass(frozen=True, eq=False)
class _Means:
    """The target among the rows of each category, in the order of the column's values."""

    values: FloatArray
    sizes: IntArray
    sums: Array
    overall: float
    variance: float  # within categories
    is_informative: BoolArray  # a few rows that all hold the commonest target, such as no event, prove nothing

    @classmethod
    def of(cls, codes: IntArray, column: FloatArray, target: FloatArray) -> "_Means":
        """Summarise `target` by the category `codes`. `column` is the suspected encoding, constant in each category."""
        sizes = np.bincount(codes)
        sums = np.bincount(codes, target)
        values = np.empty(len(sizes))
        values[codes] = column
        order = np.flatnonzero(sizes)[np.argsort(values[sizes > 0])]
        variance = np.square(target - (sums / sizes)[codes]).sum() / max(len(codes) - len(order), 1)
        usual = np.quantile(target[:: 1 + len(target) // 1000], 0.5, method="lower")
        is_informative = np.bincount(codes, target != usual) > 0
        return cls(
            values[order], sizes[order], sums[order], float(target.mean()), float(variance), is_informative[order]
        )

    @property
    def excess(self) -> FloatArray:
        """Each category's mean target minus the overall mean."""
        return self.sums / self.sizes - self.overall

    @property
    def z(self) -> FloatArray:
        """Each category's excess, in standard errors."""
        return self.excess * np.sqrt(self.sizes / self.variance)

    def has_two_sides(self) -> bool:
        """Whether all the means below the overall one come before all those above it."""
        signs = np.sign(self.z[np.abs(self.z) > 1e-6])
        return bool(np.count_nonzero(np.diff(signs)) == 1 and min(np.sum(signs < 0), np.sum(signs > 0)) >= 2)

    def scatter(self) -> float:
        """The means' variance about the line of additive smoothing, as a share of what sampling would give."""
        x = (self.values - self.values[0]) / np.ptp(self.values)
        terms = np.column_stack([np.ones_like(x), x, x / self.sizes, 1 / self.sizes]) * np.sqrt(self.sizes)[:, None]
        residuals = self.z - terms @ np.linalg.lstsq(terms, self.z, rcond=None)[0]
        return float(residuals @ residuals / max(self.is_informative.sum() - _N_TERMS, 1))

    def pvalue(self) -> float:
        """The probability that a column which was not made from the target would match its means so well."""
        n_values = self.is_informative.sum()
        n_rows = self.sizes.sum()
        is_even = np.allclose(np.diff(self.values), self.values[1] - self.values[0])
        p_of_signs = np.prod(expit(2 * self.z[self.is_informative] ** 2))
        if np.abs(self.values - self.sums / self.sizes).max() < _ROUNDING * np.sqrt(self.variance) and not is_even:
            return 0.0
        scatter = self.scatter()
        if self.sizes.std() < _BALANCED * self.sizes.mean():
            # In a balanced design other factors cancel, and honest means scatter little too. Only an exact line counts.
            return 0.0 if scatter < _ROUNDING and n_values >= _N_TERMS + _MIN_DF and not is_even else 1.0
        df = n_values - _N_TERMS
        p_of_scatter = fdtr(df, n_rows - len(self.sizes), scatter) if scatter < _MAX_SCATTER and df >= _MIN_DF else 1
        # Unscaled, a smoothed mean lies between the overall mean and the plain one. By chance, half would.
        shrunk = (self.values - self.overall) / self.excess
        is_between = ((shrunk > 0) & (shrunk < 1 + 1e-6))[np.abs(self.z) > 1e-6]
        p_of_shrinkage = 0.5**n_values if is_between.all() and np.median(shrunk) > _MIN_KEPT else 1
        return float(min(p_of_signs, p_of_scatter, p_of_shrinkage))

    def n_categories(self) -> int:
        """An upper estimate of the number of categories, since small ones often share a mean.

        The rows that share a mean of 1 in 4 come in a multiple of 4, and each 4 may be one category.
        """
        if (self.sums != self.sums.round()).any():
            return len(self.sizes)
        is_mixed = (self.sums != 0) & (self.sums != self.sizes)
        return int(np.where(is_mixed, np.gcd(self.sizes, self.sums.astype(np.int64)), 1).sum())


def _targets(outcome: Outcome) -> Iterator[FloatArray]:
    """What an encoder may have averaged: the target itself and, of several classes, each one's indicator."""
    yield outcome.values.astype(float)
    for label in range(min(len(outcome.labels), _MAX_CLASSES) if len(outcome.labels) > 2 else 0):
        yield (outcome.values == label).astype(float)


def _category(case: Case, columns: Columns, encoded: int, values: FloatArray, n_values: int) -> int | None:
    """The position of the column with the fewest values that determines the `values` of column `encoded`, or None."""
    for profile in sorted(case.profiles, key=lambda profile: profile.n_values):
        if profile.column != encoded and n_values - 1 <= profile.n_values <= _MAX_DISTINCT * case.n_rows:
            codes = codes_of(columns.column(profile.column))
            by_category = np.empty(codes.max() + 1)
            by_category[codes] = values
            if np.array_equal(by_category[codes], values, equal_nan=True):
                return profile.column
    return None


class EncodedTarget(_ColumnCheck):
    """A column holds each category's mean of the target, smoothed or not, computed on all the rows. It is reported
    where the categories are small enough for that to raise the score: 250 rows or fewer, on average."""

    code = "encoded_target"
    needs = ("outcomes", "columns")
    order = 32

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        for profile in case.profiles:
            column = profile.column
            if columns.kinds[column] != "number" or not (
                _MIN_VALUES <= profile.n_values <= _MAX_DISTINCT * profile.n_known
            ):
                continue
            values = columns.column(column)
            known = np.flatnonzero(np.isfinite(values))
            codes = codes_of(values[known])
            for target in _targets(outcome):
                means = _Means.of(codes, values[known], target[known])
                if not (means.variance > 0 and means.has_two_sides()):
                    continue
                if case.splits and self._fits_training_rows_better(case, values, target, means):
                    continue
                pvalue = means.pvalue()
                n_categories = means.n_categories()
                category = _category(case, columns, column, values, profile.n_values)
                if category is not None:
                    finer = _Means.of(codes_of(columns.column(category)[known]), values[known], target[known])
                    if finer.variance > 0 and finer.has_two_sides():
                        pvalue = min(pvalue, finer.pvalue())
                        n_categories = len(finer.sizes)
                    else:
                        category = None
                if pvalue < _ALPHA and n_categories >= _MIN_INFLATION * case.n_rows:
                    return self._report(columns, outcome, column, category, profile.n_values)
        return None

    def _fits_training_rows_better(self, case: Case, values: FloatArray, target: FloatArray, means: _Means) -> bool:
        """Whether the means seem to come from a hold-out's training rows alone, which is no leak."""
        rows = np.flatnonzero(~case.tested & np.isfinite(values))
        if len(rows) < case.n_rows / 2:
            return False
        on_training = _Means.of(codes_of(values[rows]), values[rows], target[rows])
        return on_training.has_two_sides() and on_training.scatter() <= means.scatter()

    def _report(self, columns: Columns, outcome: Outcome, column: int, category: int | None, n_values: int) -> Finding:
        of = "some category" if category is None else f"column {columns.name(category)}"
        return self.finding(
            f"Column {columns.name(column)} looks like the mean of {outcome.name} by {of}, computed on all the rows: "
            f"its {n_values:,} values follow their own rows' means more closely than sampling error allows. Each row's "
            "own target is in it.",
            "Drop it, pass the category itself, and encode inside the model: make_pipeline(TargetEncoder(), model).",
            columns=[columns.label(c) for c in (column, category) if c is not None],
        )
