"""Early stopping that watches the test rows."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from .._inputs._frames import to_numpy
from .._models._structure import parts
from .._record._findings import Finding
from .._utils._typing import BoolArray, Data
from ._check import Case, Check
from ._columns import Columns, mixed_bits, read_columns

_MIN_SHARED = 0.9  # of the validation rows; other rows of the same population repeat far fewer of X's
_MIN_DISTINCT = 0.5  # of the rows of X; among fewer, any new row may be a repeat
_FEWEST_TO_ORDER, _ROWS_TO_ORDER = 20, 200  # two unrelated columns of 20 values never agree in their order


def _validation_sets(params: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield (key in `params`, X) for each validation set, as XGBoost, LightGBM, CatBoost and Keras wrappers take it."""
    for key, value in params.items():
        argument = key.rpartition("__")[2]
        if argument in ("eval_set", "validation_data") and isinstance(value, list | tuple) and value:
            pairs = value if isinstance(value[0], tuple | list) else [value]
            yield from ((key, pair[0]) for pair in pairs)
        elif argument in ("eval_X", "X_val") and value is not None:
            yield from ((key, table) for table in (value if isinstance(value, tuple) else [value]))


def _stops_early(model: Any, params: Mapping[str, Any]) -> bool:
    """Whether early stopping is switched on. Without it, a validation set is only logged."""
    settings = [params, *(part.get_params(deep=False) for part, _ in parts(model))]
    return any(
        bool(value)
        for each in settings
        for key, value in each.items()
        if key.rpartition("__")[2].startswith(("early_stopping", "callbacks", "use_best_model"))
    )


def _row_hashes(X: Data, columns: Columns) -> Any:
    """A hash of each row's first 200 numeric columns or, if X has none, of its text."""
    numeric = np.flatnonzero(columns.kinds == "number")[:200]
    if not len(numeric):  # `columns` has only codes of the text, which differ from table to table
        return np.array([hash(tuple(map(str, np.ravel(row)))) for row in to_numpy(X)]).astype(np.uint64)
    with np.errstate(over="ignore"):  # either table may have been cast to single precision
        values = np.nan_to_num(columns.block(numeric, np.arange(columns.values.shape[0])).astype(np.float32))
    return mixed_bits(values, 2 * numeric.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)).sum(axis=1)


def _orders(columns: Columns) -> dict[bytes, bool]:
    """How each of the first 200 numeric columns orders the rows, and whether no other table would by chance."""
    orders = {}
    for column in np.flatnonzero(columns.kinds == "number")[:200]:
        values, ranks = np.unique(columns.column(column)[:_ROWS_TO_ORDER], return_inverse=True)
        steps = np.diff(ranks)
        orders[ranks.tobytes()] = len(values) >= _FEWEST_TO_ORDER and steps.min() < 0 < steps.max()
    return orders


def _is_rescaled_copy(columns: Columns, other: Columns) -> bool:
    """Whether the tables have the same rows, as shown by every column of one ordering them as one of the other's does.

    A Pipeline does not transform a validation set, so its users pass one that they have scaled themselves.
    """
    if columns.values.shape[0] != other.values.shape[0]:
        return False
    fewer, more = sorted((_orders(columns), _orders(other)), key=len)
    return fewer.keys() <= more.keys() and any(fewer.values())


def _watched_rows(X: Data, columns: Columns, validation: Any) -> BoolArray | None:
    """The rows of X that are in the validation set, if that was taken from X."""
    other = read_columns(validation)
    if other is not None and _is_rescaled_copy(columns, other):
        return np.ones(columns.values.shape[0], dtype=bool)
    if other is None or other.n_columns != columns.n_columns:
        return None
    rows = _row_hashes(X, columns)
    watched = _row_hashes(validation, other)
    is_taken_from_X = len(np.unique(rows)) >= _MIN_DISTINCT * len(rows) and np.isin(watched, rows).mean() >= _MIN_SHARED
    return np.isin(rows, watched) if is_taken_from_X or np.array_equal(rows, watched) else None


class EarlyStoppingLeak(Check):
    """A model stops early on a validation set, passed in ``params``, that holds tested rows."""

    code = "early_stopping_leak"
    needs = ("splits", "estimators", "columns")
    order = 13

    def find(self, case: Case) -> Iterator[Finding]:
        assert case.columns is not None
        for name, params in case.params.items():
            for key, validation in _validation_sets(params):
                watched = _watched_rows(case.X, case.columns, validation)
                if (
                    watched is not None
                    and (watched & case.tested).any()
                    and _stops_early(case.estimators[name], params)
                ):
                    yield self.finding(
                        f"{name} stops early on params[{key!r}], which holds {np.sum(watched & case.tested):,} of the "
                        f"{case.tested.sum():,} tested rows. So the test rows also decide when it stops.",
                        f"Leave {key} out of params, and evaluate WithValidationSet(model), which holds out part of "
                        "each training set.",
                        rows=np.flatnonzero(watched & case.tested),
                    )
                    break
