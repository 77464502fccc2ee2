"""An ID or a row number that predicts the target, because of how the rows were gathered."""

import numpy as np
from scipy.special import fdtrc
from scipy.stats import rankdata

from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils._typing import Array
from ._check import Case, _ColumnCheck
from ._columns import Columns

_N_STRETCHES = (2, 8, 64)  # few find a drift or two waves; many find batches
_MIN_ROWS = 5  # in a stretch
_MIN_EXPLAINED = 0.05  # of the target's variance: for two even classes, an AUC of about 0.62
_ALPHA = 1e-4  # a harmless ID is common, and must almost never be reported


def _explained(in_order: Array, has_classes: bool, n_stretches: int) -> float:
    """The adjusted R² of a one-way ANOVA of the target on `n_stretches` equal runs of rows; 0 if not significant.

    `in_order` is the target, as class codes or ranks, sorted by the suspected ID.
    """
    n_rows = len(in_order)
    stretch = np.arange(n_rows) * n_stretches // n_rows
    sizes = np.bincount(stretch)
    if has_classes:  # the variance of each class's indicator, summed
        n_classes = in_order.max() + 1
        sums = np.bincount(stretch * n_classes + in_order, minlength=n_stretches * n_classes).reshape(n_stretches, -1)
        squares = float(n_rows)
    else:
        sums = np.bincount(stretch, in_order)[:, None]
        squares = float(in_order @ in_order)
    total = squares - np.square(sums.sum(axis=0)).sum() / n_rows
    within = max(squares - (np.square(sums).sum(axis=1) / sizes).sum(), 1e-12 * total)
    df = n_stretches - 1
    residual_df = n_rows - n_stretches
    if fdtrc(df, residual_df, (total - within) / df / (within / residual_df)) > _ALPHA:
        return 0.0
    return float(1 - (within / residual_df) / (total / (n_rows - 1)))


class IdentifierColumn(_ColumnCheck):
    """A column differs in every row, counts upwards or is named as an ID, and stretches of it explain 5% or more of
    the target's variance. New rows will not follow the order in which these were gathered."""

    code = "identifier_column"
    needs = ("splits", "outcomes", "identifiers")
    order = 30
    unless = ("trains_on_future", "time_order")

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        target = outcome.values if outcome.labels else rankdata(outcome.values)
        for column in case.identifiers:
            values = columns.column(column)
            if all(values[train].max() < values[test].min() for train, test in case.splits):
                continue  # a trend, tested on later rows
            rows = case.some_rows(case.n_rows, one_per_group=True)
            in_order = target[rows[np.argsort(values[rows])]]
            counts = [count for count in _N_STRETCHES if count * _MIN_ROWS <= len(rows)]
            if in_order.min() == in_order.max() or not counts:
                continue
            share, count = max((_explained(in_order, bool(outcome.labels), count), count) for count in counts)
            if share >= _MIN_EXPLAINED:
                return self.finding(
                    f"Column {columns.name(column)} looks like an ID or a row number, and yet predicts {outcome.name}: "
                    f"cut into {count} stretches, it explains {share:.0%} of the variance.",
                    "Drop it. If it stands for time or for a batch, pass it as time= or groups=.",
                    columns=[columns.label(column)],
                )
        return None
