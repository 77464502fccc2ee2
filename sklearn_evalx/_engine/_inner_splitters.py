"""A splitter for use inside a model, which keeps each group, or the copies of each row, on one side."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator, check_cv
from sklearn.utils.metadata_routing import get_routing_for_object

from .._designs._dependence import dependence_of
from .._inputs import Times, check_number
from .._models._obstacles import Obstacle
from .._record._declared import Declared
from .._utils._typing import Data, IntArray, Split
from ..exceptions import EvalxWarning, _warn
from ..splitters import RepeatedStratifiedCV, RollingOriginCV
from ..splitters._holdout import HoldOut
from ..splitters._layout import Splitter
from ._splits import permitted_splits, seeded, split_ignoring_groups

DEFAULT_FOLDS = 5  # what cv=None means in scikit-learn


def takes_groups(cv: Any) -> bool:
    return "Group" in type(cv).__name__ or bool(get_routing_for_object(cv).consumes("split", ["groups"]))


class Together(BaseCrossValidator):
    """The user's inner `cv`, applied to units: groups if `grouped`, and otherwise a bootstrap's copies of one row."""

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    if_ignored = Obstacle.IGNORED  # what to report if the user's splitter divides units all the same

    def __init__(self, cv: Any, task: Any, grouped: bool, seed: int) -> None:
        self.cv, self.task, self.grouped, self.seed = cv, task, grouped, seed

    @property
    def obeys_groups(self) -> bool:
        return isinstance(self.cv, Real | None) or takes_groups(self.cv)

    @property
    def needs_groups(self) -> bool:
        """Whether `cv` cannot split without them, so that there is no other way to fit the model."""
        return takes_groups(self.cv) and not isinstance(self.cv, Splitter)

    def _splitter(self, units: IntArray | None = None) -> Any:
        """`cv` as a seeded splitter: a number becomes that many stratified folds, and a share becomes one hold-out."""
        cv = self.cv
        if isinstance(cv, Integral | None):  # with fewer units than folds, each unit is a fold
            n_folds = DEFAULT_FOLDS if cv is None else int(cv)
            cv = RepeatedStratifiedCV(n_folds if units is None else min(n_folds, max(len(np.unique(units)), 2)), 1)
        elif isinstance(cv, Real):  # the share of one validation set
            cv = HoldOut(float(cv), self.task, None)
        return seeded(cv, self.seed, self.task)

    def of_units(self, y: Data, units: IntArray) -> list[Split]:
        """The splits of the rows at hand, as positions among them. `units` has each row's unit."""
        rows, splitter = np.arange(len(units)), self._splitter(units)
        y = None if y is None else np.asarray(y)
        if self.grouped or self.obeys_groups:
            return split_ignoring_groups(splitter, rows, y, units)
        # Any splitter can keep copies together, by splitting the different rows.
        _, first, unit = np.unique(units, return_index=True, return_inverse=True)
        pairs = splitter.split(first, None if y is None else y[first])
        return [(np.flatnonzero(np.isin(unit, train)), np.flatnonzero(np.isin(unit, test))) for train, test in pairs]

    def divides(self, splits: list[Split], units: IntArray) -> bool:
        """Whether some split has a unit on both sides."""
        return any(np.isin(units[test], units[train]).any() for train, test in splits)

    def will_divide(self, y: Data, units: IntArray) -> bool:
        """Whether units are expected on both sides, judged before the fit, when the splits are not yet drawn."""
        return self.grouped and not self.obeys_groups

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Split by the routed `groups`, which are the units. If none arrive or that fails, split the rows and warn."""
        cause = "the model around it does not pass them on"
        if groups is not None:
            try:
                return iter(self.of_units(y, np.asarray(groups)))
            except ValueError as error:
                if self.needs_groups:
                    raise
                cause = str(error).rstrip(".")
        if isinstance(self.cv, Real | None | Splitter):
            splits = self.of_units(y, np.arange(X.shape[0] if hasattr(X, "shape") else len(X)))
        else:
            splits = list(check_cv(self.cv).split(X, y))
        _warn(
            f"Groups, or copies of a row, could not be kept together in an inner split: {cause}. It split the rows "
            "instead, so tuning may favour models that memorise.",
            EvalxWarning,
        )
        return iter(splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self._splitter().get_n_splits() if groups is None else len(list(self.split(X, y, groups)))


def needs_every_row_tested(part: Any) -> bool:
    """Whether it learns from cross-validated predictions of all its rows, which splits in time cannot give."""
    name = type(part).__name__
    return (
        "final_estimator" in vars(part)
        or name == "TargetEncoder"
        or (name == "CalibratedClassifierCV" and not part.ensemble)
    )


class InOrderOfTime(Together):
    """Splits by time inside a model. Its `units` are row numbers of the data, which give their times and groups.

    `tests_every_row` is for a part that needs a prediction for every row, which splits that run forward cannot give.
    """

    if_ignored = Obstacle.TIME_IGNORED

    def __init__(self, cv: Any, task: Any, seed: int, declared: Declared, tests_every_row: bool) -> None:
        super().__init__(cv, task, declared.groups is not None, seed)
        self.declared, self.tests_every_row = Declared(**declared.declared), tests_every_row

    @property
    def obeys_groups(self) -> bool:
        """Whether `cv` is of a kind that this class turns into splits by time, and not a user's own splitter."""
        return isinstance(self.cv, Real | HoldOut | RollingOriginCV | None)

    def _rolling_origin(self, times: Times) -> RollingOriginCV:
        """`cv` as forward splits.

        A number gives up to that many; a share gives one, whose test rows come closest to it.
        """
        cv = self.cv.size if isinstance(self.cv, HoldOut) else self.cv
        if isinstance(cv, RollingOriginCV):
            return cv
        if isinstance(cv, Integral | None) and not isinstance(self.cv, HoldOut):
            return RollingOriginCV(max(min(int(cv or DEFAULT_FOLDS), len(times.values) - 1), 1))
        later_rows = np.bincount(times.codes)[::-1].cumsum()[:-1]
        distance = np.abs(later_rows - check_number(cv, "size", 0, 1) * len(times.codes))
        return RollingOriginCV(1, test_size=1 + int(distance.argmin()) if len(distance) else 1)

    def _blocks(self, times: Times) -> Iterator[Split]:
        """K-fold splits whose folds are blocks of consecutive times."""
        n_blocks = min(int(self.cv or DEFAULT_FOLDS), len(times.values))
        block = times.codes * n_blocks // len(times.values)
        return ((np.flatnonzero(block != index), np.flatnonzero(block == index)) for index in range(n_blocks))

    def of_units(self, y: Data, units: IntArray) -> list[Split]:
        declared = Declared(**self.declared.declared_for(units))
        assert declared.timeline is not None
        times, groups = Times.of(declared.timeline.by_row), declared.group_codes
        if not self.obeys_groups:  # the user's own splitter, which gets the groups or else the times
            return Together(self.cv, self.task, True, self.seed).of_units(y, times.codes if groups is None else groups)
        if self.tests_every_row and isinstance(self.cv, Integral | None):
            return list(self._blocks(times) if groups is None else super().of_units(y, groups))
        splits = list(self._rolling_origin(times)._split_times(times))
        # A long lead can leave the earliest splits nothing to learn from.
        usable = [pair for pair in splits if len(dependence_of(replace(declared, groups=None)).permitted(*pair))]
        return list(permitted_splits(usable or splits, declared))

    def divides(self, splits: list[Split], units: IntArray) -> bool:
        """Whether some split trains on a time at or after one that it tests. Allowed if every row must be tested."""
        in_time = dependence_of(replace(self.declared, groups=None))
        return not self.tests_every_row and any(len(in_time.permitted(units[a], units[b])) < len(a) for a, b in splits)

    def will_divide(self, y: Data, units: IntArray) -> bool:
        try:
            return not self.obeys_groups and self.divides(self.of_units(y, units), units)
        except ValueError:  # the fit will report it
            return False


class InOwnFolds(Together):
    """Inner splits for a kind of dependence with folds of its own. Its `units` are row numbers of the data."""

    def __init__(self, cv: Any, task: Any, seed: int, declared: Declared) -> None:
        super().__init__(cv, task, True, seed)
        self.declared = Declared(**declared.declared)

    def of_units(self, y: Data, units: IntArray) -> list[Split]:
        declared, cv = Declared(**self.declared.declared_for(units)), self._splitter()
        if not self.obeys_groups:
            return super().of_units(y, units)
        # One validation set is one test set of about that share.
        n_folds = max(round(cv.size**-0.5), 2) if isinstance(cv, HoldOut) else getattr(cv, "n_splits", DEFAULT_FOLDS)
        folds = dependence_of(declared).folds(np.arange(len(units)), n_folds, np.random.default_rng(self.seed)) or []
        return folds[:1] if isinstance(cv, HoldOut) else folds

    def divides(self, splits: list[Split], units: IntArray) -> bool:
        dependence = dependence_of(self.declared)
        return any(len(dependence.permitted(units[train], units[test])) < len(train) for train, test in splits)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return len(list(self.split(X, y, groups)))


class HalvesOfGroups(Together):
    """Tells a StabilitySelector its rows' groups, in the place of its `n_pairs`. It draws the halves itself.

    `codes` has a group for each row of the data, if the `units` are row numbers and not the groups themselves.
    """

    def __init__(self, cv: Any, codes: IntArray | None, units: IntArray | None = None) -> None:
        super().__init__(cv, "auto", True, 0)
        self.codes, self.units = codes, units

    def of_units(self, y: Data, units: IntArray) -> Any:
        return HalvesOfGroups(self.cv, self.codes, units)

    def divides(self, splits: list[Split], units: IntArray) -> bool:
        return False

    def pairs_and_groups(self, routed: Data) -> tuple[int, Data]:
        units = routed if self.units is None else self.units
        return self.cv, units if self.codes is None or units is None else self.codes[units]
