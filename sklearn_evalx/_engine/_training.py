"""Fit a seeded copy of a model on the training rows of one split."""

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from .._estimators import parts
from .._typing import Data, IntArray
from ._inner import groups_by_hand, keep_together, splitting_parts
from ._splits import seeded


def _seeded_copy(estimator: Any, seed: int, split: int, task: str) -> Any:
    model = clone(estimator)
    # Each part gets its own seed, or two forests in a vote would be one forest twice.
    rng = np.random.default_rng([seed, split])
    for part, _ in parts(model):
        state = {} if isinstance(part, FrozenEstimator) else vars(part)
        if state.get("random_state", 0) is None:
            part.random_state = int(rng.integers(2**31))
        if hasattr(state.get("cv"), "get_n_splits"):
            part.cv = seeded(part.cv, int(rng.integers(2**31)), task)
    return model


def fit_copy(
    estimator: Any,
    X: Data,
    y: Data,
    params: Mapping[str, Any],
    *,
    rows: IntArray,
    groups: IntArray | None,
    task: str,
    seed: int,
    split: int,
) -> tuple[Any, list[str]]:
    """The fitted copy, and those of its inner splitters that put a group, or the copies of a row, on both sides.

    `X`, `y` and `params` are already cut to the training `rows`; `groups` has a code for every row of the data.
    """

    def fitted(model: Any, **extra: Any) -> Any:
        model.fit(X, y, **params, **extra)
        return model

    has_units = groups is not None or np.bincount(rows).max() > 1
    if not (has_units and splitting_parts(estimator)) or groups_by_hand(estimator, params):
        return fitted(_seeded_copy(estimator, seed, split, task)), []
    units, cause = rows if groups is None else groups[rows], ""
    for deep in (True, False):  # not every model passes groups on; its outermost splits can still keep them together
        model = _seeded_copy(estimator, seed, split, task)
        try:
            routed, dividing = keep_together(model, y, units, groups is not None, task, seed, deep)
            dividing = [f"{part} ({cause})" if cause else part for part in dividing]
            with config_context(enable_metadata_routing=True) if routed else nullcontext():
                return fitted(model, **({"groups": units} if routed else {})), dividing
        except Exception as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[0][:160].rstrip(".")
    return fitted(_seeded_copy(estimator, seed, split, task)), [f"{type(model).__name__} ({cause})"]
