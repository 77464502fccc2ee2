"""One column that gives the target away."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.sparse import issparse
from scipy.special import bdtr, gammaln
from scipy.stats import rankdata

from .._record._record import Finding
from .._targets._outcome import Outcome
from .._typing import Array, FloatArray, IntArray
from ._check import Case, Check
from ._columns import Columns

_MOST_ROWS, _MOST_COLUMNS = 2000, 2000
_MOST_ERRORS, _GOOD_HONEST_ERRORS, _LEAST_CORRELATION = 0.025, 0.04, 0.995


def _candidates(columns: Columns, rows: IntArray, truth: Array) -> IntArray:
    """Every column or, among very many, those that correlate best with the target."""
    if columns.n_columns <= _MOST_COLUMNS:
        return np.arange(columns.n_columns)
    X = columns.values[rows].astype(float)
    X = X if issparse(X) else np.nan_to_num(X, copy=False, posinf=0, neginf=0)
    spread = (X * X).sum(axis=0) - X.sum(axis=0) ** 2 / len(rows)
    strength = np.square((truth - truth.mean()) @ X) / np.maximum(spread, 1e-300)
    return np.argsort(-strength)[: _MOST_COLUMNS // 10]


def _errors_by_value(codes: IntArray, truth: IntArray, k: int) -> int:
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
    """On few rows a good honest feature may make no error, but its classes still lie close together."""
    values = np.nan_to_num(values, posinf=1e300, neginf=-1e300)
    quartiles = [np.quantile(values[truth == label], [0.25, 0.5, 0.75]) for label in np.unique(truth)]
    low, middle, high = np.transpose(sorted(quartiles, key=lambda q: q[1]))
    return bool((np.diff(middle) > 2 * ((high - low)[1:] + (high - low)[:-1])).all())


def _class_giveaway(values: FloatArray, truth: IntArray, is_text: bool, n_columns: int) -> float | None:
    """The share of rows that the column gets right, if that is beyond both luck and a good honest feature."""
    n, sizes = len(truth), np.bincount(truth)
    codes = np.unique(values, return_inverse=True)[1]
    k, n_values = len(sizes), int(codes.max()) + 1
    rules = [] if is_text else [(_errors_by_cuts(codes, truth), (k - 1) * math.log(n_values) + gammaln(k + 1))]
    if n_values <= n / 5:
        rules.append((_errors_by_value(codes, truth, k), n_values * math.log(k)))
    for errors, log_rules in rules:
        ways_to_err = gammaln(n + 1) - gammaln(errors + 1) - gammaln(n - errors + 1) + errors * math.log(k)
        log_luck = math.log(n_columns) + log_rules + ways_to_err - (gammaln(n + 1) - gammaln(sizes + 1).sum())
        exact = errors <= min(_MOST_ERRORS * n, 0.25 * (n - sizes.max()))
        beyond_honest = n_values <= k + 1 or bdtr(errors, n, _GOOD_HONEST_ERRORS) < 0.05 or _far_apart(values, truth)
        if exact and beyond_honest and log_luck < math.log(0.01):
            return 1 - errors / n
    return None


def _evidence(
    block: FloatArray, truth: Array, is_text: Array, outcome: Outcome, n_columns: int
) -> tuple[int, str] | None:
    block = np.where(np.isnan(block), np.inf, block)  # a gap is one more value, and can give the target away too
    if outcome.labels:
        # Sorted by a telling column, the classes come in long runs. Only such columns get the exact count.
        in_order = truth[np.argsort(block, axis=0)]
        changes = np.count_nonzero(in_order[1:] != in_order[:-1], axis=0)
        for column in np.argsort(changes)[
            : min(10, np.count_nonzero(changes <= 2 * _MOST_ERRORS * len(truth) + len(outcome.labels) + 5))
        ].tolist():
            if share := _class_giveaway(block[:, column], truth, is_text[column], n_columns):
                return column, f"gives the class of {share:.1%} of the {len(truth):,} rows checked"
        return None
    ranks, target = rankdata(block, axis=0), rankdata(truth)
    ranks, target = ranks - ranks.mean(axis=0), target - target.mean()
    correlation = np.abs(target @ ranks) / np.maximum(np.linalg.norm(ranks, axis=0) * np.linalg.norm(target), 1e-300)
    best = int(np.where(is_text, 0, correlation).argmax())
    if correlation[best] >= _LEAST_CORRELATION and len(truth) >= 15 and not is_text[best]:
        return best, f"has a rank correlation of {correlation[best]:.4f} with the target"
    return None


def _target_in_features(columns: Columns, case: Case, outcome: Outcome) -> Finding | None:
    # Within a group of one class, any fixed trait would seem to give the class away.
    groups = None if case.groups is None else case.groups.codes
    one_target_each = (
        groups is not None and (outcome.values[np.unique(groups, return_index=True)[1]][groups] == outcome.values).all()
    )
    rows = case.some_rows(_MOST_ROWS, one_per_group=bool(one_target_each))
    truth = outcome.values[rows]
    if truth.min() == truth.max():
        return None
    for some, block in columns.blocks(_candidates(columns, rows, truth), rows):
        if found := _evidence(block, truth, columns.is_text[some], outcome, columns.n_columns):
            return Finding(
                "target_in_features",
                f"Column {columns.name(int(some[found[0]]))} alone {found[1]}.",
                "Check that it is known before the outcome and not derived from it. If not, drop it.",
            )
    return None


class TargetInFeatures(Check):
    """One column gives the target away."""

    code, needs, order = "target_in_features", ("outcomes", "columns"), 31

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.columns is not None
        for outcome in case.outcomes:
            if found := _target_in_features(case.columns, case, outcome):
                yield found
                return
