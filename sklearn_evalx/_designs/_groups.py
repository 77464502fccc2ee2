"""Rows of one patient or site."""

from typing import Any

import numpy as np

from .._inference._units import GROUPS
from .._record._declared import Declared
from .._utils._text import counted
from .._utils._typing import BoolArray, IntArray
from ._dependence import Dependence


class Groups(Dependence):
    unit, links_subgroups = GROUPS, True

    @classmethod
    def applies(cls, declared: Declared) -> bool:
        return declared.groups is not None

    @property
    def codes(self) -> IntArray:
        assert self.declared.groups is not None
        return self.declared.groups.codes

    def permitted(self, train: IntArray, test: IntArray) -> IntArray:
        return train[~np.isin(self.codes[train], self.codes[test])]

    def within(self, member: BoolArray) -> dict[str, Any]:
        """Within a single group, the units are the next column of groups that varies, or else the rows."""
        if np.ptp(self.codes[member]):
            return {}
        varying = [each for each in (self.declared.factors or {}).values() if np.ptp(each.codes[member])]
        groups = min(varying, key=lambda each: len(each.labels), default=None)
        return {"groups": groups, "factors": None, "series": self.declared.series or self.declared.groups}

    def in_words(self, rows: IntArray) -> list[str]:
        return [counted(len(np.unique(self.codes[rows])), "group")]
