"""Seed the random parts of a model that have no seed."""

import random
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial, update_wrapper
from inspect import isfunction, signature
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder
from sklearn.utils.multiclass import type_of_target

from .._models._structure import grids_of, parts
from .._selection._stability import StabilitySelector
from .._utils._typing import Data, Split
from ._splits import seeded

_WILL_BE_RESTORED = ContextVar("will_be_restored", default=False)


class _SeededFunction:
    """A function such as `mutual_info_classif`, with a seed for the calls that give none."""

    def __init__(self, function: Callable[..., Any], seed: int) -> None:
        update_wrapper(self, function)
        self.function = function
        self.seed = seed

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        call = signature(self.function).bind(*args, **kwargs)
        call.apply_defaults()
        if call.arguments["random_state"] is None:
            call.arguments["random_state"] = self.seed
        return self.function(*call.args, **call.kwargs)

    def __repr__(self) -> str:
        return repr(self.function)


class EncoderFolds:
    """The shuffled folds that a number means to TargetEncoder, which from scikit-learn 1.9 has no seed of its own."""

    def __init__(self, n_splits: int, target_type: str, seed: int) -> None:
        self.n_splits = n_splits
        self.target_type = target_type
        self.seed = seed

    def split(self, X: Data, y: Data, groups: Data = None) -> Iterator[Split]:
        stratified = self.target_type != "continuous" and type_of_target(y) in ("binary", "multiclass")
        splitter = StratifiedKFold if stratified else KFold
        return splitter(self.n_splits, shuffle=True, random_state=self.seed).split(X, y)

    def get_n_splits(self, X: Data = None, y: Data = None, groups: Data = None) -> int:
        return self.n_splits


def _with_seed(value: Any, draw: Callable[[], int], task: Any) -> Any:
    """A parameter's value, seeded if it is a splitter or a function that takes a seed."""
    if hasattr(value, "get_n_splits") and not isinstance(value, type):
        return seeded(value, draw(), task)
    if isfunction(value.func if isinstance(value, partial) else value):
        parameter = signature(value).parameters.get("random_state")
        if parameter is not None and parameter.default is None:
            return _SeededFunction(value, draw())
    return value


def _seeds(seed: int, split: int) -> Iterator[int]:
    rng = np.random.default_rng([seed, split])
    while True:
        yield int(rng.integers(2**31))


def seeded_copy(estimator: Any, seed: int, split: int, task: Any) -> Any:
    """A clone in which each unseeded part has a different seed, so that two forests in a vote are not identical."""
    model = clone(estimator)
    draw = _seeds(seed, split).__next__

    for part, _ in parts(model):
        if isinstance(part, FrozenEstimator):
            continue
        state = vars(part)
        if state.get("random_state", 0) is None:
            part.random_state = draw()
        if any(callable(value) or hasattr(value, "get_n_splits") for value in state.values()):  # get_params is slow
            for name in filter(state.__contains__, part.get_params(deep=False)):
                state[name] = _with_seed(state[name], draw, task)
        for grid in grids_of(part):
            for name, values in grid.items():
                if isinstance(values, list | tuple):
                    grid[name] = [_with_seed(value, draw, task) for value in values]
        if isinstance(part, StabilitySelector) and part.task == "auto":
            part.task = task
        if isinstance(part, TargetEncoder) and isinstance(part.cv, Integral):
            _seed_encoder(part, draw)
    return model


def _seed_encoder(encoder: Any, draw: Callable[[], int]) -> None:
    """Give a TargetEncoder that shuffles, and has no `random_state` in use, seeded folds as its `cv`."""
    if getattr(encoder, "random_state", "deprecated") == "deprecated" and getattr(encoder, "shuffle", True):
        encoder.cv = EncoderFolds(encoder.cv, encoder.target_type, draw())


def _is_main_thread() -> bool:
    """Other threads leave the global streams alone, because they share them and would race."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def restored_globals() -> Iterator[None]:
    """Put the states of `np.random` and `random` back afterwards.

    That takes a tenth of the time of a quick fit, so a block inside another leaves it to the outer one.
    """
    if _WILL_BE_RESTORED.get() or not _is_main_thread():
        yield
        return
    numpy_state, python_state = np.random.get_state(), random.getstate()  # noqa: NPY002
    token = _WILL_BE_RESTORED.set(True)
    try:
        yield
    finally:
        _WILL_BE_RESTORED.reset(token)
        np.random.set_state(numpy_state)  # noqa: NPY002
        random.setstate(python_state)


@contextmanager
def seeded_globals(seed: int, split: int) -> Iterator[None]:
    """Seed `np.random` and `random` for code that draws from them, and restore their states afterwards."""
    with restored_globals():
        if _is_main_thread():
            np.random.seed([seed, split])  # noqa: NPY002
            random.seed(f"{seed} {split}")
        yield
