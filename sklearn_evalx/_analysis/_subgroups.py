"""`by` becomes the members of each subgroup."""

from typing import Any

import numpy as np

from .._inputs import Encoded, index_digests, plain, read_groups
from .._record._record import Record
from .._typing import BoolArray, Data, IntArray

_MOST_SUBGROUPS = 1000


def _check_rows(record: Record, by: Data, n_given: int, n_rows: int) -> None:
    if n_given != n_rows:
        or_groups = ", or a Series whose index holds the groups" if record.merged else ""
        raise ValueError(
            f"by has shape ({n_given},), and the data have {n_rows:,} rows. "
            f"Pass one label for each row, in the order of the data{or_groups}."
        )
    index = index_digests(by)
    if index and record.index and index[0] != record.index[0] and index[1] == record.index[1]:
        raise ValueError(
            "by has the same pandas index as the data, in a different order, and rows are paired by position. "
            "Pass by.loc[X.index] to pair them by index, or by.to_numpy() to keep their present order."
        )


def _of_groups(record: Record, groups: Encoded, by: Data, codes: IntArray) -> IntArray:
    """Each group's subgroup, from labels by row or by group."""
    first = np.unique(groups.codes, return_index=True)[1]
    if len(codes) == len(first):
        # An unnamed index of numbers is only the rows' numbers.
        if hasattr(by, "iloc") and (by.index.name is not None or by.index.dtype.kind not in "iu"):
            named = dict(zip(map(plain, by.index), codes, strict=True))
            if named.keys() == set(groups.labels):
                return np.array([named[label] for label in groups.labels])
        if len(first) < len(groups.codes) and (np.diff(first) > 0).all():  # sorted or as they appear: it is the same
            return codes
    _check_rows(record, by, len(codes), len(groups.codes))
    if (mixed := codes[first][groups.codes] != codes).any():
        raise ValueError(
            f"by must be the same throughout a group, and varies in {groups.labels[groups.codes[mixed][0]]!r}. "
            "Break down the results by row instead, without per_group."
        )
    return codes[first]


def subgroups(record: Record, by: Data) -> list[tuple[Any, BoolArray]]:
    encoded = read_groups(by, "by")
    assert encoded is not None
    labels, codes = encoded.labels, encoded.codes
    if record.merged is None:
        _check_rows(record, by, len(codes), record.n_rows)
    else:
        codes = _of_groups(record, record.merged, by, codes)
    if len(labels) > _MOST_SUBGROUPS:
        raise ValueError(
            f"by holds {len(labels):,} different values, and the limit is {_MOST_SUBGROUPS:,} subgroups. "
            "If it is continuous, cut it into bands."
        )
    categories = getattr(getattr(by, "dtype", None), "categories", ())
    place = {plain(category): index for index, category in enumerate(categories)}
    return [(labels[code], codes == code) for code in sorted(range(len(labels)), key=lambda c: place.get(labels[c], 0))]
