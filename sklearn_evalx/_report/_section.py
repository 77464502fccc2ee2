"""What a section of the report is, and what it may use."""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from .._analysis._held_out import HeldOut
from .._analysis._measures import Named, headline_of, resolve_all
from .._analysis._summary import Part, summary_table
from .._optional import require
from .._record._record import Finding, Record
from .._table import Table
from .._typing import Data
from ._picture import Request, draw, panels, pictures


@dataclass(frozen=True)
class Images:
    sources: list[dict[str, str]]


@dataclass(frozen=True)
class Folded:
    """A table that opens on a click."""

    title: str
    table: Table


Block = str | Table | Finding | Images | Folded


@dataclass(frozen=True, eq=False)
class Report:
    record: Record
    held_out: Mapping[str, HeldOut]
    findings: Sequence[Finding]
    level: float
    by: Data = None

    @cached_property
    def headline(self) -> Named:
        return headline_of(self.record, self.held_out)

    def available(self, measures: Sequence[Any]) -> list[Named]:
        """Those that suit the target, and that some model allows."""
        named = resolve_all(self.record, measures)
        return [
            (n, q)
            for n, q in named
            if q and q.suits(self.record.target) and any(not h.lacks(q) for h in self.held_out.values())
        ]

    def table(self, measures: Sequence[Named]) -> Table:
        return summary_table(self.record, [Part(None, self.record, self.held_out)], measures, self.level, None)

    def can_draw(self, kind: str) -> bool:
        return not all(pictures()[kind].obstacle(held) for held in self.held_out.values())

    def images(self, *kinds: str, measure: Named | None = None) -> Iterator[Images]:
        """Of the kinds that apply."""
        sources, new_figure = [], require("matplotlib.figure", "Evaluation.to_html").Figure
        for panel in panels(self.held_out, list(filter(self.can_draw, kinds)), Request(measure, self.level)):
            buffer, (title, display) = io.BytesIO(), panel[1]
            draw(new_figure, [panel]).savefig(buffer, dpi=130, format="png", metadata={"Software": None})
            axes = f"{display.ax_.get_ylabel() or 'Estimates'} against {display.ax_.get_xlabel().lower()}"
            sources.append(
                {"data": base64.b64encode(buffer.getvalue()).decode(), "alt": f"{title}: {axes}" if title else axes}
            )
        if sources:
            yield Images(sources)


class Section:
    """A subclass in any file of this folder is part of the report wherever it yields something."""

    title: ClassVar[str]
    order: ClassVar[int]

    def blocks(self, report: Report) -> Iterator[Block]:
        raise NotImplementedError

    def methods(self, report: Report, blocks: Sequence[Block]) -> Iterator[str]:
        """Its sentences for the methods paragraph, given what it showed."""
        yield from ()
