"""What a selector or a function chose, as a mask of the columns."""

from typing import Any

import numpy as np

from .._models._structure import is_estimator, parts, prefitted_parts
from .._utils._text import sentence
from .._utils._typing import Array, BoolArray, Data


def _pandas_positions(chosen: Any, columns: Any) -> Any:
    """A choice among a pandas frame's columns as positions or a mask, where it names them; otherwise unchanged.

    An Index holds names even if they are numbers, and a boolean Series is matched by its index. Raises for integers
    that could be names or positions, with different results.
    """
    if hasattr(chosen, "iloc") and chosen.ndim == 1 and chosen.dtype.kind == "b":
        if chosen.index.equals(columns) or not chosen.index.isin(columns).all():
            return np.asarray(chosen, dtype=bool)
        chosen = chosen.index[chosen]
    if hasattr(chosen, "get_indexer") and chosen.dtype.kind != "b" and chosen.isin(columns).all():
        return np.flatnonzero(columns.isin(chosen))
    given = np.ravel(list(chosen) if isinstance(chosen, set | range) else chosen)
    as_names = given.dtype.kind in "iu" and 0 < len(given) == np.count_nonzero(columns.isin(given))
    if as_names and given.max() < len(columns) and set(columns[given]) != set(given):
        raise ValueError(
            f"selector returned {np.array2string(given, threshold=8)}, which could be names of columns or their "
            "positions, and these differ. Return a boolean mask, or a pandas Index of names."
        )
    return np.flatnonzero(columns.isin(given)) if as_names else chosen


def as_mask(chosen: Any, X: Data, n: int, names: Array | None, *, may_be_empty: bool = False) -> BoolArray:
    """A mask of the `n` columns of X, from what a function chose: a mask, column numbers, or some of `names`."""
    if hasattr(X, "iloc"):
        chosen = _pandas_positions(chosen, X.columns)
    chosen = np.atleast_1d(np.squeeze(list(chosen) if isinstance(chosen, set | range) else np.asarray(chosen)))
    if may_be_empty and (not chosen.size or (chosen.dtype.kind == "b" and not chosen.any())):
        return np.zeros(n, dtype=bool)
    if chosen.size and chosen.dtype.kind in "OU" and names is not None and np.isin(chosen, names).all():
        return np.isin(names, chosen)
    if chosen.dtype.kind == "b" and chosen.shape == (n,) and chosen.any():
        return chosen
    # Repeats are refused because a mask of 0s and 1s would otherwise select the first two columns.
    is_numbers = chosen.dtype.kind in "iu" and chosen.ndim == 1 and chosen.size
    if is_numbers and -n <= chosen.min() <= chosen.max() < n and len(np.unique(chosen % n)) == len(chosen):
        return np.isin(np.arange(n), chosen % n)
    raise ValueError(
        f"selector must choose at least one of the {n} columns, by a boolean mask of length {n}, by different "
        f"column numbers, or by name. It returned {np.array2string(chosen, threshold=8)} of type {chosen.dtype}."
    )


def support_of(selector: Any, n_features: int) -> BoolArray:
    """A mask of the columns that a fitted selector keeps. Raises if it does not choose among its input columns."""
    if hasattr(selector, "get_support"):
        return selector.get_support()
    if hasattr(selector, "get_feature_names_out"):
        names = getattr(selector, "feature_names_in_", np.array([f"x{i}" for i in range(n_features)], dtype=object))
        kept = selector.get_feature_names_out(names)
        if set(kept) <= set(names) and any(hasattr(part, "get_support") for part, _ in parts(selector)):
            return np.isin(names, kept)
    raise TypeError(
        f"selector must choose among the columns of X, and {type(selector).__name__} does not. Put a transformer in "
        "the Pipeline itself; wrap a model in SelectFromModel."
    )


def refuse_unsafe(selector: Any) -> None:
    """Raise if `selector` is no selector or function, or would bring an earlier fit into the folds."""
    if is_estimator(selector):
        if prefitted := prefitted_parts(selector):
            raise ValueError(
                f"selector holds {sentence(prefitted)}, which was fitted beforehand and is not refitted. It "
                "would leak what it learnt from other rows, test rows included, into every fold. Pass the "
                "unfitted selector, without FrozenEstimator or prefit=True."
            )
    elif selector is not None and (not callable(selector) or isinstance(selector, type)):
        raise TypeError(
            f"selector must be a selector such as SelectKBest(k=10) or a function (X, y), and is {selector!r}."
        )
    elif is_estimator(getattr(selector, "__self__", None)):
        raise ValueError("selector is a method of an estimator, which keeps its fit. Pass the estimator itself.")
