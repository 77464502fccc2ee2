"""What the user declared about the rows, beside their features and their target."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

from .._inputs import Encoded, Times, read_groups, read_series, read_times, read_weights
from .._utils._typing import Data, FloatArray, IntArray

BY_ROW = ("groups", "sample_weight", "time", "series")  # the arguments, in every scheme and for given predictions


@dataclass(frozen=True, eq=False, kw_only=True)
class Declared:
    """Each field has an entry for each row. Together they decide the kind of dependence."""

    weight: FloatArray | None = None
    groups: Encoded | None = None
    time: Times | None = None
    series: Encoded | None = None  # the shop or city of each row of a panel

    @property
    def declared(self) -> dict[str, Any]:
        """These fields by name, to make a study or a record of the same rows."""
        return {each.name: getattr(self, each.name) for each in fields(Declared)}

    def declared_for(self, rows: IntArray) -> dict[str, Any]:
        """The same, cut to some rows."""

        def cut(column: Any) -> Any:
            return replace(column, codes=column.codes[rows]) if hasattr(column, "codes") else column[rows]

        return {name: None if column is None else cut(column) for name, column in self.declared.items()}

    @property
    def group_codes(self) -> IntArray | None:
        return None if self.groups is None else self.groups.codes

    @property
    def timeline(self) -> Times | None:
        """The times on whose order the rows depend."""
        return self.time


def read_by_row(given: Mapping[str, Data]) -> Declared:
    """Check the arguments that `BY_ROW` names."""
    return Declared(
        weight=read_weights(given["sample_weight"], copy=True),
        groups=read_groups(given["groups"]),
        time=read_times(given["time"]),
        series=read_series(given["series"], given["time"]),
    )
