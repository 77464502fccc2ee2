"""The confusion matrix."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .._measures._docstrings import documented
from .._samples._samples import ClassSample
from .._table import Table
from .._targets import Reading
from .._targets._needs import Need
from .._targets._reading import read_sample
from .._utils._typing import Array, Data, Label

_MAX_CLASSES = 10_000
_MAX_PRINTED = 30


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix:
    """A confusion matrix, with the true classes in rows and the predicted classes in columns.

    It is returned by :func:`confusion_matrix`. It prints with its labels, and can be indexed, compared and passed to
    NumPy like an array.

    Attributes
    ----------
    counts : ndarray of shape (n_classes, n_classes)
        The number of rows in each cell. These are whole numbers, unless rows were weighted or repeats were averaged.
    labels : tuple
        The class of each row and column.
    note : str
        What the checks found that bears on the counts, such as an open leak.

    See Also
    --------
    sklearn_evalx.plot.ConfusionMatrixDisplay : Draw a confusion matrix.

    Examples
    --------
    >>> matrix = confusion_matrix(["ill", "ill", "well", "well"], ["ill", "well", "well", "well"])
    >>> matrix.labels
    ('ill', 'well')
    >>> matrix.counts
    array([[1, 1],
           [0, 2]])
    """

    counts: Array
    labels: tuple[Label, ...]
    note: str = field(default="", kw_only=True)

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
        """Count the outcomes of each class against the rest.

        Returns
        -------
        Table
            One row per class, with the columns:

            - ``label``: the class.
            - ``tp``, ``fp``: its true and false positives.
            - ``fn``, ``tn``: its false and true negatives.

        Examples
        --------
        >>> confusion_matrix(["a", "a", "b", "c"], ["a", "b", "b", "b"]).one_vs_all()
        label  tp  fp  fn  tn
        -----  --  --  --  --
        a      1   0   1   2
        b      1   2   0   1
        c      0   0   1   3
        """
        tp = self.counts.diagonal()
        fp = self.counts.sum(axis=0) - tp
        fn = self.counts.sum(axis=1) - tp
        columns = np.array([tp, fp, fn, np.maximum(self.counts.sum() - tp - fp - fn, 0)]).T.tolist()
        names = ("label", "tp", "fp", "fn", "tn")
        return Table([dict(zip(names, (c, *row), strict=True)) for c, row in zip(self.labels, columns, strict=True)])

    def _table(self) -> Table:
        labels = [str(label) for label in self.labels[:_MAX_PRINTED]]
        rows = self.counts[:_MAX_PRINTED, :_MAX_PRINTED].tolist()
        body = [
            [label, *(f"{count:.10g}" if count % 1 == 0 else f"{count:.4g}" for count in row)]
            for label, row in zip(labels, rows, strict=True)
        ]
        notes = [f"The first {_MAX_PRINTED} of {len(self):,} classes."] if len(self) > _MAX_PRINTED else []
        return Table([], _layout=[["true \\ predicted", *labels], *body], _notes=[*notes, *filter(None, [self.note])])

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()


def tabulate(sample: ClassSample) -> ConfusionMatrix:
    """The confusion matrix of a sample whose truth and prediction are class codes."""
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
    """Count the rows by their true and their predicted class.

    Cell (i, j) holds the number of rows of class i that were predicted as class j, or the sum of their weights.

    Returns
    -------
    ConfusionMatrix
        The ``counts``, with the true classes in rows and the predicted classes in columns, and their ``labels``.

    See Also
    --------
    sklearn_evalx.plot.ConfusionMatrixDisplay : Draw a confusion matrix.

    Examples
    --------
    >>> confusion_matrix(["ill", "ill", "well", "well"], ["ill", "well", "well", "well"])
    true \\ predicted  ill  well
    ----------------  ---  ----
    ill               1    1
    well              0    2
    """
    sample = read_sample(Reading(Need.LABELS, "confusion_matrix", labels=labels), y_true, y_pred, sample_weight)
    assert isinstance(sample, ClassSample)
    return tabulate(sample)
