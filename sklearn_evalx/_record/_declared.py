"""What the user declared about the rows, beside their features and their target."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from .._inputs import Encoded, Times, column_names, read_groups, read_times, read_weights
from .._inputs._times import read_series
from .._utils._text import counted, listing
from .._utils._typing import Data, FloatArray, IntArray

# The arguments, in every scheme and for given predictions.
BY_ROW = ("groups", "sample_weight", "time", "series", "strata", "origin")


def is_nested(inner: IntArray, outer: IntArray) -> bool:
    """Whether all the rows of each inner code share one outer code."""
    of_inner = np.empty(inner.max() + 1, dtype=outer.dtype)
    of_inner[inner] = outer
    return bool((of_inner[inner] == outer).all())


def _outermost(factors: Mapping[str, Encoded]) -> dict[str, Encoded]:
    """The factors that lie within no other, from the one with the fewest levels."""
    outer: dict[str, Encoded] = {}
    for name in sorted(factors, key=lambda name: (len(factors[name].labels), name)):
        if not any(is_nested(factors[name].codes, other.codes) for other in outer.values()):
            outer[name] = factors[name]
    return outer


@dataclass(frozen=True, eq=False, kw_only=True)
class Declared:
    """Each field has an entry for each row. Together they decide the kind of dependence."""

    weight: FloatArray | None = None
    groups: Encoded | None = None  # of several `factors`, the outermost
    factors: dict[str, Encoded] | None = None  # the columns of `groups=`, if it had several
    strata: Encoded | None = None
    time: Times | None = None  # when the target is known
    origin: Times | None = None  # when the prediction is made
    series: Encoded | None = None  # the shop or city of each row of a panel

    @property
    def declared(self) -> dict[str, Any]:
        """These fields by name, to make a study or a record of the same rows."""
        return {each.name: getattr(self, each.name) for each in fields(Declared)}

    def declared_for(self, rows: IntArray) -> dict[str, Any]:
        """The same, cut to some rows."""

        def cut(column: Any) -> Any:
            if isinstance(column, dict):
                return {name: cut(each) for name, each in column.items()}
            return replace(column, codes=column.codes[rows]) if hasattr(column, "codes") else column[rows]

        return {name: None if column is None else cut(column) for name, column in self.declared.items()}

    @property
    def group_codes(self) -> IntArray | None:
        return None if self.groups is None else self.groups.codes

    @cached_property
    def crossed(self) -> dict[str, Encoded]:
        """The two factors of which neither lies within the other, or none."""
        outer = _outermost(self.factors or {})
        return outer if len(outer) > 1 else {}

    @property
    def timeline(self) -> Times | None:
        """The times on whose order the rows depend."""
        return self.origin or self.time


def _read_factors(groups: Data) -> dict[str, Encoded] | None:
    """The columns of a table of groups. None for one column."""
    if getattr(groups, "nlevels", 1) > 1:  # pandas' MultiIndex
        groups = groups.to_frame(index=False)
    if isinstance(groups, list) and groups and isinstance(groups[0], list):
        groups = np.array(groups, dtype=object)
    if len(getattr(groups, "shape", ())) != 2 or groups.shape[1] < 2:
        return None
    columns = {name: groups[name] for name in column_names(groups)} or dict(enumerate(groups.T))
    return {str(name): cast(Encoded, read_groups(column, f"groups[{name!r}]")) for name, column in columns.items()}


def _refuse_contradictions(declared: Declared) -> None:
    time, origin, strata, crossed = declared.time, declared.origin, declared.strata, declared.crossed
    if len(crossed) > 2:
        raise ValueError(
            f"groups has the crossed columns {listing(crossed)}, and the limit is two. Keep those that matter most."
        )
    if crossed and time is not None:
        raise ValueError("Crossed groups cannot be held out in time too. Keep one column of groups, or leave time out.")
    if strata is not None and (time is not None or crossed):
        raise ValueError(
            "strata is for rows or groups that were drawn independently. Leave it out with time or crossed groups."
        )
    if strata is not None and declared.groups is not None and not is_nested(declared.groups.codes, strata.codes):
        raise ValueError("Some groups lie in several strata, so they were not drawn within them. Leave strata out.")
    if origin is None:
        return
    if time is None:
        raise ValueError(
            "origin says when a prediction is made, and needs time, when its target is known. Pass time= too."
        )
    if (origin.values.dtype.kind in "iuf") != (time.values.dtype.kind in "iuf"):
        raise ValueError(
            "Only one of origin and time holds numbers, so they cannot be compared. Give both in one form."
        )
    if (is_late := origin.by_row > time.by_row).any():
        raise ValueError(
            f"origin is later than time in {counted(int(is_late.sum()), 'row')}, the first at position "
            f"{is_late.argmax()}. origin is when the prediction is made, and time when its target is known. Are they "
            "swapped?"
        )


def read_by_row(given: Mapping[str, Data]) -> Declared:
    """Check the arguments that `BY_ROW` names."""
    factors = _read_factors(given["groups"])
    declared = Declared(
        weight=read_weights(given["sample_weight"], copy=True),
        groups=next(iter(_outermost(factors).values())) if factors else read_groups(given["groups"]),
        factors=factors,
        strata=read_groups(given["strata"], "strata"),
        time=read_times(given["time"]),
        origin=read_times(given["origin"], "origin"),
        series=read_series(given["series"], given["time"]),
    )
    _refuse_contradictions(declared)
    return declared
