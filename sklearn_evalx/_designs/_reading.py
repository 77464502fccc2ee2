"""Which scheme some splits are, as inferred from the splits themselves."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from .._inputs import Times
from .._record._declared import Declared
from .._record._design import run_forward
from .._record._splits import Splits
from .._utils._typing import IntArray
from ._backtest import Backtest
from ._resampling import Bootstrap, CrossValidation, FiveByTwo, LeaveOneOut, Resampling, SitesLeftOut
from ._scheme import Scheme
from ._test_set import HoldOut


def _repeats(tests: Sequence[IntArray], n_rows: int) -> list[int] | None:
    """Each split's repeat, where a repeat is a run of splits that tests every row once.

    None unless all the splits fall into such runs.
    """
    repeats, repeat, seen, n_seen = [], 0, np.zeros(n_rows, dtype=bool), 0
    for test in tests:
        if seen[test].any():
            return None
        seen[test], n_seen = True, n_seen + len(test)
        repeats.append(repeat)
        if n_seen == n_rows:
            seen[:], n_seen, repeat = False, 0, repeat + 1
    return None if n_seen else repeats


def _roll_forward(splits: Splits) -> bool:
    """Whether the splits look like a backtest, whatever the order of the rows.

    No row is tested twice, no split trains on rows that it or a later one tests, and some split trains on rows that an
    earlier one tested.
    """
    tested_in = np.full(splits.n_rows, -1)
    tested_in[splits.rows] = splits.split_of
    if np.count_nonzero(tested_in >= 0) < len(splits.rows):
        return False
    latest = np.array([tested_in[train].max() for train, _ in splits])
    return bool((latest < np.arange(len(splits))).all() and latest.max() >= 0)


def _are_in_time(splits: Splits, time: Times | None) -> bool:
    """A row's position stands for its time only if the training rows move forward, which two cohorts' do not."""
    if time is not None and run_forward(splits, time.codes):
        return True
    return (run_forward(splits) and len({train.max() for train, _ in splits}) > 1) or _roll_forward(splits)


def without_duplicates(splits: Splits) -> Splits:
    """The splits with each listed once, since a second listing would count as new evidence.

    Repeats stay whole, and a bootstrap keeps the draws that chance gave it.
    """
    trains, repeats = splits.trains or {}, _repeats(splits.tests, splits.n_rows) or range(len(splits))
    by_repeat = defaultdict[int, dict[int, Any]](dict)
    for split, repeat in enumerate(repeats):
        by_repeat[repeat][split] = splits.key(split)
    different = {frozenset(keys.values()): list(keys) for keys in reversed(by_repeat.values())}
    if len(different) == len(by_repeat) or any(len(np.unique(train)) < len(train) for train in trains.values()):
        return splits
    return Splits.of((splits[split] for split in sorted(chain(*different.values()))), splits.n_rows)


def read_design(splits: Splits, declared: Declared = Declared()) -> Scheme:  # noqa: B008
    """Infer the scheme, its repeats and its variance inflation."""
    tests, n_rows, trains, groups = splits.tests, splits.n_rows, splits.trains or {}, declared.group_codes
    n_trained = [len(np.unique(trains[i])) if i in trains else n_rows - len(t) for i, t in enumerate(tests)]
    n_test = len(splits.rows) / len(splits)  # the mean size of a test set
    repeats = _repeats(tests, n_rows)
    n_different = len({hash(np.sort(test).tobytes()) for test in tests})
    kind: type[Scheme] = CrossValidation
    if len(splits) == 1:
        kind = HoldOut
    elif repeats is None and any(n_trained[i] < len(train) for i, train in trains.items()):
        kind = Bootstrap
    elif repeats is None:
        kind = Backtest if _are_in_time(splits, declared.origin or declared.time) else Resampling
    elif n_test == 1:
        kind = LeaveOneOut
    elif groups is not None and all(np.ptp(groups[test]) == 0 for test in tests):
        kind = SitesLeftOut
    elif repeats == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4] and n_different == 10:
        kind = FiveByTwo
    test_to_train = n_test / float(np.mean(n_trained))
    n_tested = n_rows if repeats else np.count_nonzero(np.bincount(splits.rows))
    inflation = float((1 / n_different + test_to_train) * n_tested / n_test)
    return kind(tuple(repeats or [0] * len(splits)), n_different, test_to_train, max(inflation, 1.0))
