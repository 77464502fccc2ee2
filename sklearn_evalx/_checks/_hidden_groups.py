"""Several rows of one subject, with no groups declared.

Columns that really predict the target also form groups that share it, but then a row's nearest neighbours outside its
group share its target about as well. Groups count only where they do far better than those neighbours.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .._record._findings import Finding
from .._targets._response import Outcome
from .._utils import _text
from .._utils._typing import BoolArray, FloatArray, IntArray
from ._check import Case, _ColumnCheck
from ._columns import Columns
from ._neighbours import Neighbours, find_neighbours
from ._pairs import Differences, pairs_with_equal, z_of_excess
from ._subjects import Guess, guesses, widened
from ._time_order import splits_move_forward

# Fewer or larger groups are categories, which new rows will share:
_MIN_GROUPS = 10
_LARGEST_GROUP = 0.2
_GROUPS_PER_CLASS = 4  # with fewer, the groups may be the classes themselves
_MIN_SHARE = 0.3  # of the rows: chance coincidences touch fewer
_MAX_RATIO = 0.5  # of the target's difference within groups to that outside; sorted tables stay above it
_MIN_EXCESS = 0.1  # of the second difference over the first: less would hardly move a score
_MIN_Z = 4
_PROMISING_Z = 1.5
# A rare class needs a second, larger sample:
_MIN_PROBES = 20
_MORE_PROBES = 800
_MAX_DISTANCES = 10**7
_DESCRIPTIONS = {
    "values": "share their values in {}",
    "runs": "follow one another, with breaks in {}",
    "clusters": "lie close together",
}


def _nearest_by_key(case: Case, columns: Columns, guess: Guess, rows: IntArray) -> IntArray:
    """For each of `rows`, a row from each of the two other groups whose keys are most like its own."""
    members = np.empty(guess.groups.max() + 1, dtype=int)
    members[guess.groups[case.shuffled]] = case.shuffled
    keys = np.nan_to_num(columns.block(np.array(guess.key), members), posinf=0, neginf=0)
    keys = (keys - keys.mean(axis=0)) / np.maximum(keys.std(axis=0), 1e-300)
    return members[find_neighbours(keys.astype(np.float32), guess.groups[rows], 2).nearest]


def _outside(case: Case, columns: Columns, guess: Guess, near: Neighbours, differences: Differences) -> FloatArray:
    """How far each row's target is from that of the most similar row of another group.

    Similarity is by all columns, or by the key's columns if those predict the target better.
    """
    is_outside = guess.groups[near.nearest] != guess.groups[near.rows, None]
    nearest = near.nearest[np.arange(len(near.rows)), is_outside.argmax(axis=1)]
    random_rows = case.shuffled[-len(near.rows) :]  # for where a group fills the list of neighbours
    by_all = differences(near.rows, np.where(is_outside.any(axis=1), nearest, random_rows))
    if not guess.key:
        return by_all
    by_key = differences(near.rows[:, None], _nearest_by_key(case, columns, guess, near.rows)).mean(axis=1)
    return by_key if by_key.mean() < by_all.mean() else by_all


class _Evidence(NamedTuple):
    """The mean difference between two rows' targets, where 1 is that between random rows."""

    within: float  # between rows of the same group
    outside: float  # from the most similar rows of other groups


def _evidence(case: Case, columns: Columns, guess: Guess, differences: Differences) -> _Evidence | None:
    """How far the target differs within groups and outside them, if the first is far less."""
    sizes = np.bincount(guess.groups)
    is_member = ((sizes > 1) & (sizes <= _LARGEST_GROUP * case.n_rows))[guess.groups]
    if np.count_nonzero(sizes > 1) < _MIN_GROUPS or is_member.mean() < _MIN_SHARE:
        return None
    members = case.shuffled[is_member[case.shuffled]]
    if guess.sign == "runs":
        first: IntArray = np.flatnonzero((np.diff(guess.groups) == 0) & is_member[1:])
        second = first + 1
    else:
        first, second = pairs_with_equal(guess.groups, members)
    within = differences(first, second)
    if case.groups is not None:  # only pairs from different declared groups are evidence
        within = within[case.groups.codes[first] != case.groups.codes[second]]
    if len(within) < _MIN_GROUPS or within.mean() > _MAX_RATIO:
        return None
    near = case.neighbours[is_member[case.neighbours.rows]]
    if len(near.rows) < _MIN_PROBES:
        return None
    outside = _outside(case, columns, guess, near, differences)
    more = members[: min(_MORE_PROBES, _MAX_DISTANCES // case.n_rows)]
    if _PROMISING_Z <= z_of_excess(outside, within) < _MIN_Z and len(more) > len(near.rows):
        outside = _outside(case, columns, guess, find_neighbours(case.points, more, near.nearest.shape[1]), differences)
    inner = float(within.mean())
    outer = float(outside.mean())
    is_far_less = inner <= min(_MAX_RATIO * outer, outer - _MIN_EXCESS)
    return _Evidence(inner, outer) if is_far_less and z_of_excess(outside, within) >= _MIN_Z else None


class _Confirmed(NamedTuple):
    guess: Guess
    evidence: _Evidence
    leaked: BoolArray  # the tested rows whose group is among the training rows


def _confirmed(case: Case, columns: Columns, outcome: Outcome) -> Iterator[_Confirmed]:
    """The guesses that share the target and that the splits divide, with their evidence and the rows affected."""
    differences = Differences(outcome)
    for guess in guesses(case, columns, differences):
        if guess.groups.max() < _GROUPS_PER_CLASS * len(outcome.labels):
            continue
        evidence = _evidence(case, columns, guess, differences)
        if evidence and (wider := widened(case, columns, guess, differences)):
            leaked = case.divided(wider.groups)
            if leaked.sum() >= _MIN_SHARE * case.tested.sum():
                yield _Confirmed(wider, evidence, leaked)


class HiddenGroups(_ColumnCheck):
    """Rows come in groups that the splits divide, as a patient's visits do. They share exact values, follow one
    another or lie close together, and their targets differ at most half as much as those of similar rows in other
    groups."""

    code = "hidden_groups"
    needs = ("splits", "outcomes", "columns")
    order = 24
    unless = ("duplicate_rows", "synthetic_rows", "group_overlap")

    def examine(self, case: Case, columns: Columns, outcome: Outcome) -> Finding | None:
        found = [] if case.series else list(_confirmed(case, columns, outcome))  # a panel's series recur on purpose
        if not found or (case.time is None and splits_move_forward(case, columns)):  # as in a backtest made by hand
            return None
        # The coarsest grouping is the least likely to leave a subject divided.
        guess, (within, outside), leaked = min(found, key=lambda one: one.guess.groups.max())
        labels = [columns.label(column) for column in guess.key]
        named = f"{'column' if len(labels) == 1 else 'columns'} {_text.listing(labels)}"
        return self.finding(
            f"The rows seem to come from about {guess.groups.max() + 1:,} subjects, whose rows "
            f"{_DESCRIPTIONS[guess.sign].format(named)}. Within one, {outcome.name} differs {within:.0%} as "
            f"much as between random rows, against {outside:.0%} for the most similar rows of others. "
            f"{leaked.sum():,} of {case.tested.sum():,} tested rows have their subject among the training rows.",
            "If the model is for new subjects, pass their IDs as groups=, or else groups=finding.groups."
            + ("" if case.time is None else " If it is to forecast these same ones, pass their IDs as series=."),
            rows=np.flatnonzero(leaked),
            columns=labels or None,
            groups=case.with_declared(guess.groups),
            _spares_other_rows=True,
        )
