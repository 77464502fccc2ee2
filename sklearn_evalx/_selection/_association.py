"""How strongly each column alone goes with the target, for many shuffles and subsets of the rows at once."""

import numpy as np
from scipy.sparse import csr_array, issparse

from .._inputs import column_names, count_rows, encode, read_numbers
from .._inputs._task import infer_task
from .._samples._ties import means_by
from .._targets import kind_of
from .._targets._survival_input import as_records, is_survival, unpacked
from .._targets._tables import is_table
from .._utils._typing import BoolArray, Data, FloatArray, IntArray


def target_columns(y: Data, task: str) -> tuple[FloatArray, list[str]]:
    """The target as centred columns, and what it means for a feature to rise with each.

    They are the classes' indicators, the values, or a survival target's martingale residuals for each cause.
    """
    if is_survival(y):
        times, events = unpacked(as_records(y), "y")
        at = np.unique(times, return_inverse=True)[1]
        n_at_risk, causes = np.bincount(at)[::-1].cumsum()[::-1], np.unique(events[events > 0])
        columns = [(events == c) - (np.bincount(at, events == c) / n_at_risk).cumsum()[at] for c in causes]
        names = ["the hazard"] if len(causes) == 1 else [f"the hazard of cause {cause}" for cause in causes]
    elif is_table(y):
        columns = list(np.asarray(y.toarray() if issparse(y) else y, dtype=float).T)
        names = [f"target {name!r}" for name in column_names(y) or range(len(columns))]
    elif kind_of(y, infer_task(y, task)).usual_need.is_in_target_units:
        columns, names = [read_numbers(y, "y")], ["the target"]
    else:
        classes = encode(y, "y")
        codes = range(len(classes.labels) == 2, len(classes.labels))
        columns, names = (
            [classes.codes == code for code in codes],
            [f"class {classes.labels[code]!r}" for code in codes],
        )
    table = np.array(columns, dtype=float).reshape(len(columns), count_rows(y, "y")).T
    if not table.size or not np.ptp(table, axis=0).any():
        raise ValueError("y holds one class, one value or no event, so no column can go with it.")
    return table - table.mean(axis=0), names


def refuse_serial_target(y: Data, task: str, times: IntArray) -> None:
    """Shuffles show what chance does only if the target's neighbouring times are independent."""
    means = means_by(np.unique(times, return_inverse=True)[1], target_columns(y, task)[0])
    means -= means.mean(axis=0)
    correlation = float(((means[1:] * means[:-1]).sum(axis=0) / np.maximum(np.square(means).sum(axis=0), 1e-300)).max())
    if correlation > 3 / len(means) ** 0.5:
        raise ValueError(
            f"StabilitySelector shuffles the target, which has an autocorrelation of {correlation:.2f} in time, so any "
            "column that drifts would seem real. Predict its changes instead, or use another selector."
        )


class Association:
    """The share of each column's variance that the target explains, which orders them as F or t tests do."""

    def __init__(self, X: Data, target: FloatArray) -> None:
        if issparse(X):
            self.X = csr_array(X, dtype=float)
        else:
            X = np.asarray(X, dtype=float)
            self.X = X - X[0]  # a constant column becomes exactly 0
            self.X -= self.X.mean(axis=0)
        self.squares, self.target = self.X * self.X, target
        axes, lengths, _ = np.linalg.svd(target, full_matrices=False)
        self.basis = axes[:, lengths > 1e-9 * lengths[0]]

    def _correlations(self, subsets: FloatArray, values: FloatArray) -> FloatArray:
        """By row of `subsets`, which marks rows with 1, each column's correlation with that row of `values`."""
        sizes = subsets.sum(axis=1, keepdims=True)
        centred = subsets * (values - (subsets * values).sum(axis=1, keepdims=True) / sizes)
        used = subsets[:1] if subsets.all() else subsets
        total = used @ self.squares
        spread = total - np.square(used @ self.X) / sizes[: len(used)]
        scale = np.sqrt(np.where(spread > 1e-12 * total, spread, np.inf))
        return centred @ self.X / scale / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300)

    def strength(self, donors: IntArray, subsets: BoolArray | None = None) -> FloatArray:
        """A row for each of `donors`, which say whose target each row takes, or for each of the `subsets`."""
        marks = np.ones(donors.shape) if subsets is None else subsets.astype(float)
        return sum(np.square(self._correlations(marks, axis[donors])) for axis in self.basis.T)  # type: ignore[return-value]

    def correlations(self) -> FloatArray:
        """By column of the target, and by column of X."""
        return self._correlations(np.ones(self.target.T.shape), self.target.T)
