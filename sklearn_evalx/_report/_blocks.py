"""What a page is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

from .._inference._method import Explanation
from .._record._findings import Finding
from .._table import Table


@dataclass(frozen=True)
class Titled:
    """A table with its title."""

    title: str
    table: Table

    @property
    def explanation(self) -> Explanation:
        return self.table._explanation or Explanation()


@dataclass(frozen=True)
class Figure:
    title: str
    svg: bytes
    alt: str
    explanation: Explanation


Block = str | Finding | Titled | Figure | Explanation  # an explanation is that of a paragraph, for the methods


@dataclass(frozen=True)
class Chapter:
    """A heading of the page, with what stands under it."""

    title: str
    blocks: Sequence[Block]
    tripod_items: tuple[str, ...] = ()  # those of the checklist that it shows

    @property
    def anchor(self) -> str:
        return "-".join(self.title.lower().replace(",", "").split())
