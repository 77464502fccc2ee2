"""Keep groups, and a bootstrap's copies of a row, on one side of the splits that a model makes inside itself.

A part that is sure to see the training rows, whole and in order, gets its splits as a list. A deeper one, such as a
search inside a calibration, sees subsets: scikit-learn's metadata routing is switched on, for that fit alone, to
carry the groups there.
"""

from collections.abc import Iterator, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from .._estimators import parts
from .._typing import Data, IntArray, Split
from ..splitters import RepeatedStratifiedCV
from ..splitters._holdout import deal_parts
from ..splitters._layout import Splitter, read_layout
from ._splits import seeded, split_quietly

_PASS_ALL_ROWS = frozenset(
    "Pipeline ColumnTransformer FeatureUnion TransformedTargetRegressor VotingClassifier VotingRegressor "  # noqa: SIM905
    "OneVsRestClassifier FixedThresholdClassifier SelectFromModel RFE PipelineSafeSelector".split()
)


def splitting_parts(estimator: Any) -> list[tuple[Any, tuple[Any, ...]]]:
    return [(p, parents) for p, parents in parts(estimator) if "cv" in vars(p) and not isinstance(p.cv, str)]


def groups_by_hand(estimator: Any, params: Mapping[str, Any]) -> bool:
    """Whether the user has sent groups to the inner splitters already."""
    sent = any(key.rpartition("__")[2] == "groups" for key in params)
    return sent and all(_takes_groups(part.cv) for part, _ in splitting_parts(estimator))


def _takes_groups(cv: Any) -> bool:
    return isinstance(cv, Splitter) or "Group" in type(cv).__name__


def _sees_all_rows(parents: tuple[Any, ...]) -> bool:
    steps = [step for parent in parents for _, step in getattr(parent, "steps", ())]
    return all(type(p).__name__ in _PASS_ALL_ROWS for p in parents) and not any(
        hasattr(s, "fit_resample") for s in steps
    )


class _Together(BaseCrossValidator):
    """The user's `cv`, applied to units: groups, or the copies of one row."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, cv: Any, task: str, grouped: bool, seed: int) -> None:
        self.cv, self.task, self.grouped, self.seed = cv, task, grouped, seed

    def _splitter(self, groups: Any = None) -> Any:
        cv = self.cv
        if isinstance(cv, Integral | None):  # with fewer groups than folds, each group is a fold
            n_folds = int(cv or 5)
            cv = RepeatedStratifiedCV(n_folds if groups is None else min(n_folds, max(len(np.unique(groups)), 2)), 1)
        return seeded(cv, self.seed, self.task)

    @property
    def obeys_groups(self) -> bool:
        return isinstance(self.cv, Real | None) or _takes_groups(self.cv)

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        if groups is None:
            raise ValueError("the groups did not reach an inner splitter")
        rows, splitter = np.arange(len(groups)), self._splitter(groups)
        y = None if y is None else np.asarray(y)
        if isinstance(splitter, Real):  # the share of one validation set
            layout = read_layout(rows, y, groups, stratify=True, task="classification", n_parts=2)
            train, test = deal_parts(layout, np.array([1 - splitter, splitter]), np.random.default_rng(self.seed))
            yield train, test
        elif self.grouped or self.obeys_groups:
            yield from split_quietly(splitter, rows, y, groups)
        else:  # any splitter can keep copies together, by splitting the different rows
            _, first, unit = np.unique(groups, return_index=True, return_inverse=True)
            for train, test in splitter.split(first, None if y is None else y[first]):
                yield np.flatnonzero(np.isin(unit, train)), np.flatnonzero(np.isin(unit, test))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        if isinstance(self._splitter(), Real):
            return 1
        return self._splitter().get_n_splits() if groups is None else len(list(self.split(X, y, groups)))


def keep_together(
    estimator: Any, y: Data, units: IntArray, grouped: bool, task: str, seed: int, deep: bool
) -> tuple[bool, list[str]]:
    """Rewrite the inner splitters. Returns whether `fit` needs routed groups, and the parts that divide units."""
    needs_routing, dividing = False, []
    for part, parents in splitting_parts(estimator):
        name = type(part).__name__
        # A list of splits is the user's to answer for, and TargetEncoder's `cv` is only a number in some releases.
        fixed = name == "TargetEncoder" or not (isinstance(part.cv, Real | None) or hasattr(part.cv, "split"))
        if fixed or not (deep or _sees_all_rows(parents)):
            dividing.append(name)
            continue
        together = _Together(part.cv, task, grouped, seed)
        if _sees_all_rows(parents):
            part.cv = list(together.split(None, y, units))
            divides = any(np.isin(units[test], units[train]).any() for train, test in part.cv)
        else:
            part.cv, needs_routing, divides = together, True, grouped and not together.obeys_groups
        if divides:
            dividing.append(f"{name}(cv={type(together.cv).__name__})")
    return needs_routing, dividing
