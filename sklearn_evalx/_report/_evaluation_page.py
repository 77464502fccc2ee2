"""The report of an evaluation: every section that has something to show, at each horizon."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from .._analysis._breakdown import Part
from .._inference._method import Explanation
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._discovery import subclasses_in
from .._utils._files import PathLike
from .._utils._optional import require
from .._utils._progress import watched
from .._utils._typing import Data
from ._blocks import Block, Chapter, Figure
from ._page import PageOptions, write_page
from .sections._section import Report, Section


def _for_readers(whole: Part, options: PageOptions) -> tuple[Record, dict[str, HeldOut]]:
    """The record in the readers' words, and its models' predictions, with the answers that are already computed."""
    record = options.for_readers(whole.record)
    held_out = {name: HeldOut(record, name) for name in record.models}
    if not record.target.is_censored:  # whose samples carry the name of the event
        record.cache.update(whole.record.cache)
        for name, held in held_out.items():
            held.share_answers(whole.held_out[name])
    return record, held_out


def _arranged(blocks: list[Block]) -> list[Block]:
    """Each paragraph once, though every horizon yields it; and the figures last, so that they stand side by side."""
    once = [block for place, block in enumerate(blocks) if not (isinstance(block, str) and block in blocks[:place])]
    return sorted(once, key=lambda block: isinstance(block, Figure))


def write_evaluation_page(
    path: PathLike, wholes: Sequence[Part], findings: Sequence[Finding], options: PageOptions, by: Data, method: Any
) -> None:
    """Write the page. `wholes` holds the evaluation at each horizon, or just one if there are no horizons."""
    require("jinja2", "to_html")  # before the long work
    reports = [Report(*_for_readers(whole, options), findings, options, by, method) for whole in wholes]
    reports = [replace(report, at_each_horizon=tuple(reports)) for report in reports]
    sections = [kind() for kind in subclasses_in(f"{__package__}.sections", Section)]
    chapters, explanation = [], Explanation()
    for section in watched(sorted(sections, key=lambda section: section.order), "section"):
        shown = reports if section.depends_on_horizon else reports[:1]
        if blocks := [block for report in shown for block in section.blocks(report)]:
            chapters.append(Chapter(section.title, _arranged(blocks), section.tripod_items(reports[0])))
            explanation += section.explanation(reports[0])
    record = reports[0].record
    was_fitted = any(model.description for model in record.models.values()) and bool(record.splitter)
    write_page(path, record, chapters, explanation, options, findings, is_validated=record.design.refits and was_fitted)
