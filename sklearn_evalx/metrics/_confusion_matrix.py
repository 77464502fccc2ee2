"""The confusion matrix."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .._measures._parameters import documented
from .._samples._samples import ClassSample
from .._table import Table
from .._targets import Reading
from .._targets._reading import read_sample
from .._typing import Array, Data, Label

_MAX_CLASSES = 10_000
_MOST_PRINTED = 30


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix:
    """Counts with the truth in rows and the prediction in columns. It works wherever an array does.

    Attributes
    ----------
    counts : ndarray of shape (k, k)
        Whole numbers, unless rows were weighted or repeats were averaged.
    labels : tuple
        The class of each row and column.
    """

    counts: Array
    labels: tuple[Label, ...]

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the counts."""
        return self.counts.shape

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.counts, dtype=dtype) if copy else np.asarray(self.counts, dtype=dtype)

    def __getitem__(self, index: Any) -> Any:
        return self.counts[index]

    def __len__(self) -> int:
        return len(self.counts)

    def __eq__(self, other: object) -> Any:
        return self.counts == np.asarray(other)

    def __getattr__(self, name: str) -> Any:
        if name in ("T", "astype", "diagonal", "dtype", "max", "min", "ndim", "ravel", "sum", "tolist", "trace"):
            return getattr(self.counts, name)
        raise AttributeError(f"ConfusionMatrix has no attribute {name!r}. Its .counts is a NumPy array.")

    def one_vs_all(self) -> Table:
        """Each class against the rest: a table with the columns label, tp, fp, fn and tn."""
        tp = self.counts.diagonal()
        fp, fn = self.counts.sum(axis=0) - tp, self.counts.sum(axis=1) - tp
        columns = np.array([tp, fp, fn, np.maximum(self.counts.sum() - tp - fp - fn, 0)]).T.tolist()
        names = ("label", "tp", "fp", "fn", "tn")
        return Table([dict(zip(names, (c, *row), strict=True)) for c, row in zip(self.labels, columns, strict=True)])

    def _table(self) -> Table:
        labels = [str(label) for label in self.labels[:_MOST_PRINTED]]
        rows = self.counts[:_MOST_PRINTED, :_MOST_PRINTED].tolist()
        body = [
            [label, *(f"{count:.10g}" if count % 1 == 0 else f"{count:.4g}" for count in row)]
            for label, row in zip(labels, rows, strict=True)
        ]
        notes = [f"The first {_MOST_PRINTED} of {len(self):,} classes."] if len(self) > _MOST_PRINTED else []
        return Table([], _layout=[["true \\ predicted", *labels], *body], _notes=notes)

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()


def tabulate(sample: ClassSample) -> ConfusionMatrix:
    classes = sample.classes
    k = classes.n_reported
    if k > _MAX_CLASSES:
        raise ValueError(
            f"y_true and y_pred hold {k:,} different labels, and a confusion matrix is limited to {_MAX_CLASSES:,} "
            "classes. Is one of them an ID column? Pass the column of classes."
        )
    cells = sample.truth * k
    cells += sample.prediction
    return ConfusionMatrix(np.bincount(cells, sample.weight, k * k).reshape(k, k), classes.labels[:k])


@documented
def confusion_matrix(y_true: Data, y_pred: Data, *, labels: Data = None, sample_weight: Data = None) -> ConfusionMatrix:
    """Count the rows by true class (rows) and predicted class (columns).

    Examples
    --------
    >>> confusion_matrix(["ill", "ill", "well", "well"], ["ill", "well", "well", "well"])
    true \\ predicted  ill  well
    ----------------  ---  ----
    ill               1    1
    well              0    2
    """
    sample = read_sample(Reading("labels", "confusion_matrix", labels=labels), y_true, y_pred, sample_weight)
    assert isinstance(sample, ClassSample)
    return tabulate(sample)
