"""The report of a bootstrap validation."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .._analysis._corrected_curve import CORRECTED_CURVE, BootstrapRisks, corrected_curve
from .._inference._method import Explanation
from .._record._record import Record
from .._table import Table
from .._utils import _text
from .._utils._files import PathLike
from ..plot._base import CHANCE, style
from ._blocks import Block, Chapter, Figure, Titled
from ._figures import figure_of
from ._page import PageOptions, write_page
from .pictures._picture import Drawing, pictures
from .sections._overview import checks_and_remarks, doubts, opening, participants, with_bounds
from .sections._section import facts


@dataclass(frozen=True, eq=False)
class BootstrapRun:
    """What the report needs beyond the estimates."""

    record: Record  # with no predictions
    risks: BootstrapRisks | None


def _calibration(record: Record, risks: BootstrapRisks) -> Figure:
    """The figure of the apparent calibration curve beside the one that is corrected for optimism."""

    def paint(ax: Any) -> None:
        top = min(1.0, 1.05 * max(curve.risk.max(), curve.apparent.max()))
        ax.plot(curve.risk, curve.corrected, label="Corrected for optimism", **style(0))
        ax.plot(curve.risk, curve.apparent, label="Apparent", **style(1))
        ax.plot([0, top], [0, top], label="Perfect calibration", **CHANCE)
        ax.set(xlabel="Predicted risk", ylabel="Observed risk", xlim=(0, top), ylim=(0, top))
        ax.legend()

    curve = corrected_curve(record, risks)
    drawing = Drawing(paint, Explanation.of(CORRECTED_CURVE))
    ending = f", corrected by {_text.counted(len(risks.by_resample), 'resample')}"
    return figure_of(pictures()["calibration"], ("", drawing), ending)


def _in_short(record: Record, table: Table, design: str, options: PageOptions) -> Iterator[Block]:
    """The opening: what was evaluated, the first measure before and after correction, and what to doubt."""
    yield opening([record], options, design)
    row, findings = table.to_dicts()[0], record.findings
    label = record.label(row["measure"], record.shown[row["measure"]])
    yield from doubts(findings)
    if row["note"]:
        yield (
            f"On rows that it was not fitted on, the model's {label} was {_text.number(row['out_of_bag'])}. It "
            "memorises its training rows, so its value on those cannot be corrected for optimism."
        )
    else:
        yield (
            f"On the rows that it was fitted on, the model's {label} was {_text.number(row['apparent'])}. Corrected "
            f"for optimism, it is {with_bounds(row['corrected'], row['low'], row['high'], options.level)}."
        )
    yield from checks_and_remarks(record, findings)


def write_bootstrap_page(path: PathLike, run: BootstrapRun, table: Table, options: PageOptions) -> None:
    """Write the page around `table`, which holds the apparent and the corrected value of each measure."""
    record, resamples = options.for_readers(run.record), _text.counted(table["n_resamples"][0], "bootstrap resample")
    title = f"Apparent and corrected performance, with {_text.percent(options.level)} intervals"
    items = ("20a", "21") if record.target.has_event or record.target.is_censored else ("21",)
    chapters = [
        Chapter("In short", list(_in_short(record, table, f"an internal validation by {resamples}", options)), items),
        Chapter("Participants", list(participants(record, options)), ("20b",)),
        Chapter("Results", [Titled(title, table)], ("23a",)),
        Chapter("Calibration", [_calibration(record, run.risks)] if run.risks else [], ("23a",)),
    ]
    drawn = "rows" if record.groups is None else "whole groups"
    design = facts(f"The model was fitted on all the rows, and anew on each of {resamples} of {drawn}.")
    write_page(
        path,
        record,
        [chapter for chapter in chapters if chapter.blocks],
        design,
        options,
        record.findings,
        is_validated=True,
    )
