"""One column that gives the target away."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import issparse
from scipy.special import bdtr, gammaln
from scipy.stats import rankdata

from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils._typing import Array, FloatArray, IntArray
from ._check import Case, _ColumnCheck
from ._columns import Columns
from ._markers import is_pure, likely_markers
from ._time_order import timelines

# These bound the time:
_MAX_ROWS = 2000
_MAX_COLUMNS = 2000
_MAX_STEPS = 20_000
# Images have so many columns that fewer rows must do:
_MAX_CELLS = 10**7
_MIN_SCREENED = 100
_MAX_ERRORS = 0.025  # a column made from the target may hold a few slips
_ERROR_OF_A_GOOD_FEATURE = 0.04  # of petal width, on the iris data
# Chance does not reach that correlation on so many rows:
_MIN_CORRELATION = 0.995
_MIN_ROWS = 15
_MIN_REUSED = 0.9  # a lagged copy takes all its values from the target, but for the first few
_SLOW_SERIES = 0.1  # the variance of a step over that of the series: an autocorrelation of 0.95
_MIN_STEP_CORRELATION = 0.8  # a moving average that holds today's value stays below this


def _candidates(columns: Columns, rows: IntArray, truth: Array) -> IntArray:
    """Every column or, among very many, those that correlate best with the target."""
    if columns.n_columns <= _MAX_COLUMNS:
        return np.arange(columns.n_columns)
    if not issparse(columns.values):
        rows = rows[: max(_MIN_SCREENED, _MAX_CELLS // columns.n_columns)]
    X = columns.values[rows].astype(float)
    truth = truth[: len(rows)]
    X = X if issparse(X) else np.nan_to_num(X, copy=False, posinf=0, neginf=0)
    spread = (X * X).sum(axis=0) - X.sum(axis=0) ** 2 / len(rows)
    strength = np.square((truth - truth.mean()) @ X) / np.maximum(spread, 1e-300)
    return np.argsort(-strength)[: _MAX_COLUMNS // 10]


def _errors_by_value(codes: IntArray, truth: IntArray, k: int) -> int:
    """The number of errors when each of the column's values (`codes`) predicts its commonest of the `k` classes."""
    return int(
        len(truth) - np.bincount(codes * k + truth, minlength=(codes.max() + 1) * k).reshape(-1, k).max(axis=1).sum()
    )


def _errors_by_cuts(codes: IntArray, truth: IntArray) -> int:
    """The fewest errors when the values are cut into one stretch for each class, in the order of their medians."""
    right = np.zeros(codes.max() + 2)  # right[i]: the best score for the first i values
    for label in sorted(np.unique(truth), key=lambda label: np.median(codes[truth == label])):
        seen = np.append(0, np.bincount(codes[truth == label], minlength=codes.max() + 1).cumsum())
        right = seen + np.maximum.accumulate(right - seen)
    return int(len(truth) - right[-1])


def _far_apart(values: FloatArray, truth: IntArray) -> bool:
    """Whether the medians of adjacent classes differ by more than twice the sum of their interquartile ranges.

    On few rows a real feature may make no error, but its classes seldom lie that far apart.
    """
    values = np.nan_to_num(values, posinf=1e300, neginf=-1e300)
    quartiles = [np.quantile(values[truth == label], [0.25, 0.5, 0.75]) for label in np.unique(truth)]
    low, middle, high = np.transpose(sorted(quartiles, key=lambda of_class: of_class[1]))
    return bool((np.diff(middle) > 2 * ((high - low)[1:] + (high - low)[:-1])).all())


def _class_giveaway(values: FloatArray, truth: IntArray, is_text: bool, n_columns: int) -> float | None:
    """The share of rows that the column gets right, if that is beyond both chance and a good real feature."""
    n = len(truth)
    sizes = np.bincount(truth)
    codes = np.unique(values, return_inverse=True)[1]
    k = len(sizes)
    n_values = int(codes.max()) + 1
    rules = [] if is_text else [(_errors_by_cuts(codes, truth), (k - 1) * math.log(n_values) + gammaln(k + 1))]
    if n_values <= n / 5:
        rules.append((_errors_by_value(codes, truth, k), n_values * math.log(k)))
    for errors, log_rules in rules:
        # A union bound over columns, rules and sets of errors, on the chance of so good a fit to permuted labels.
        ways_to_err = gammaln(n + 1) - gammaln(errors + 1) - gammaln(n - errors + 1) + errors * math.log(k)
        log_pvalue = math.log(n_columns) + log_rules + ways_to_err - (gammaln(n + 1) - gammaln(sizes + 1).sum())
        exact = errors <= min(_MAX_ERRORS * n, 0.25 * (n - sizes.max()))
        is_too_good = n_values <= k + 1 or bdtr(errors, n, _ERROR_OF_A_GOOD_FEATURE) < 0.05 or _far_apart(values, truth)
        if exact and is_too_good and log_pvalue < math.log(0.01):
            return 1 - errors / n
    return None


class _Giveaway(NamedTuple):
    column: int  # within the block
    accuracy: float


def _whole_class(block: FloatArray, truth: IntArray, is_text: Array, n_columns: int) -> _Giveaway | None:
    """The first column of the block that predicts the class of nearly every row."""
    # Sorted by a leaking column, the classes come in long runs. Only such columns get the exact count.
    in_order = truth[np.argsort(block, axis=0)]
    changes = np.count_nonzero(in_order[1:] != in_order[:-1], axis=0)
    n_candidates = np.count_nonzero(changes <= 2 * _MAX_ERRORS * len(truth) + truth.max() + 6)
    for column in np.argsort(changes)[: min(10, n_candidates)].tolist():
        if share := _class_giveaway(block[:, column], truth, is_text[column], n_columns):
            return _Giveaway(column, share)
    return None


def _correlations(block: FloatArray, truth: Array) -> FloatArray:
    """The absolute Spearman correlation of each column with the target."""
    ranks = rankdata(block, axis=0)
    target = rankdata(truth)
    ranks = ranks - ranks.mean(axis=0)
    target = target - target.mean()
    return np.abs(target @ ranks) / np.maximum(np.linalg.norm(ranks, axis=0) * np.linalg.norm(target), 1e-300)


def _is_earlier_value(case: Case, columns: Columns, column: int, target: Array) -> bool:
    """Whether the column looks like a lag of the target, such as yesterday's value, which is no leak.

    Either it reuses other rows' targets, or the target is a slow series whose steps the column's steps do not follow.
    """
    values = columns.column(column)
    if np.mean(values == target) < 0.5 and np.isin(values, target).mean() > _MIN_REUSED:
        return len(np.unique(target)) > len(target) / 4  # other rows' targets, whatever the order of the rows
    for order, *_ in timelines(case, columns):
        steps = np.diff(target[order][:_MAX_STEPS])
        column_steps = np.diff(values[order][:_MAX_STEPS])
        is_series = steps.var() < _SLOW_SERIES * target.var() and steps.min() < 0 < steps.max()
        if is_series and _correlations(np.nan_to_num(column_steps)[:, None], steps)[0] < _MIN_STEP_CORRELATION:
            return True
    return False


def _sample(case: Case, outcome: Outcome) -> IntArray:
    """The rows to examine, in random order: one for each group if groups have one target each."""
    # Within a group of one class, any fixed trait would seem to give the class away.
    groups = None if case.groups is None else case.groups.codes
    one_target_each = (
        groups is not None and (outcome.values[np.unique(groups, return_index=True)[1]][groups] == outcome.values).all()
    )
    return case.some_rows(case.n_rows, one_per_group=bool(one_target_each))


class TargetInFeatures(_ColumnCheck):
    """One column gives the target away. It gives the class of 97.5% of the rows, beyond chance; or one of its values,
    or its being missing, marks most of one class and next to nothing else; or it has a rank correlation of 0.995 with
    the target, and is not an earlier value of a series. On few rows a good feature can be as exact, so the classes
    must then lie far apart."""

    code = "target_in_features"
    needs = ("outcomes", "columns")
    order = 31

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        pool = _sample(case, outcome)
        rows = pool[:_MAX_ROWS]
        truth = outcome.values[rows]
        if truth.min() == truth.max():
            return None
        candidates = _candidates(columns, rows, truth)
        if case.splits:  # an ID has a finding of its own
            candidates = np.setdiff1d(candidates, case.identifiers)
        for some, block in columns.blocks(candidates, rows):
            block = np.where(np.isnan(block), np.inf, block)  # missing counts as one more value
            if outcome.labels:
                if found := _whole_class(block, truth, columns.is_text[some], columns.n_columns):
                    evidence = f"alone gives the class of {found.accuracy:.1%} of the {len(truth):,} rows checked."
                    return self._report(columns, int(some[found.column]), evidence)
            elif len(rows) >= _MIN_ROWS:
                correlations = np.where(columns.is_text[some], 0, _correlations(block, truth))
                for j in np.argsort(-correlations)[: np.count_nonzero(correlations >= _MIN_CORRELATION)]:
                    if not _is_earlier_value(case, columns, some[j], outcome.values):
                        evidence = f"alone has a rank correlation of {correlations[j]:.4f} with {outcome.name}."
                        return self._report(columns, int(some[j]), evidence)
        return self._part_of_a_class(case, columns, outcome, pool, candidates) if outcome.labels else None

    def _part_of_a_class(
        self, case: Case, columns: Columns, outcome: Outcome, pool: IntArray, candidates: IntArray
    ) -> Finding | None:
        """Report a value that occurs in most rows of one class and in almost no others.

        `pool` is the rows to sample from, in random order, and `candidates` is the columns to search.
        """
        classes = outcome.values[pool]
        sizes = np.bincount(classes)
        most = max(_MAX_ROWS // len(sizes), 1)
        is_taken = np.arange(len(pool)) < (len(pool) * most / np.maximum(sizes, 1))[classes]  # a rare class in full
        rows = pool[is_taken]
        truth = classes[is_taken]
        weights = sizes / np.maximum(np.bincount(truth, minlength=len(sizes)), 1)
        for some, block in columns.blocks(candidates, rows):
            block = np.where(np.isnan(block), np.inf, block)
            for marker in likely_markers(block, truth, weights[: truth.max() + 1], columns.is_text[some]):
                column = int(some[marker.column])
                marked = marker.marks(columns.column(column))
                inside = outcome.values == marker.label
                if not is_pure(np.sum(marked & ~inside), np.sum(marked & inside), np.sum(~inside)):
                    continue
                return self._report(
                    columns,
                    column,
                    f"{marker.wording(columns.kinds[column] == 'number')} in {np.sum(marked & inside):,} of the "
                    f"{inside.sum():,} rows of class {outcome.labels[marker.label]!r}, and in "
                    f"{np.sum(marked & ~inside):,} of the {np.sum(~inside):,} others.",
                    np.flatnonzero(marked),
                )
        return None

    def _report(self, columns: Columns, column: int, evidence: str, rows: IntArray | None = None) -> Finding:
        return self.finding(
            f"Column {columns.name(column)} {evidence}",
            "Check that it is known before the outcome and not derived from it. If not, drop it.",
            rows=rows,
            columns=[columns.label(column)],
            _spares_other_rows=rows is not None,
        )
