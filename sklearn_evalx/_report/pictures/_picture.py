"""What a picture of an evaluation is, and the figure that shows several."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, ClassVar

from ..._analysis._breakdown import Part, subgroup_parts
from ..._analysis._estimates import FEWEST_ROWS
from ..._analysis._measures import Named
from ..._designs._scheme import pooled
from ..._inference._left_out import share_in_folds_of_one_class
from ..._inference._method import Explanation
from ..._inference._pooling import WITHHELD
from ..._inputs import check_choice
from ..._measures._measure import Measure, find_measure
from ..._record._held_out import HeldOut
from ..._record._record import Record
from ..._utils._discovery import subclasses_in
from ..._utils._optional import require
from ..._utils._text import listing
from ..._utils._typing import Data
from ...exceptions import _warn
from ...plot._base import Display, literal

Panel = tuple[str, Display]  # with its title
_MOST_IN_LEGEND = 14
MOST_SUBGROUPS = 12


@dataclass(frozen=True, eq=False)
class Drawing(Display):
    """A Display that is one function of the axes."""

    paint: Callable[[Any], None]
    explanation: Explanation = field(default_factory=Explanation)
    height: float = 0.0  # in inches, if not the usual

    def plot(self, ax: Any = None) -> "Drawing":
        self.paint(ax)
        vars(self).update(ax_=ax, figure_=ax.figure)
        return self


@dataclass(frozen=True)
class Request:
    """What the caller asked of a picture: the measure, the level of its intervals, and the subgroups."""

    measure: Named | None = None
    level: float = 0.95
    by: Data = None


class Picture:
    """A subclass in any file of this folder is a kind for `Evaluation.plot`."""

    kind: ClassVar[str]
    reads: ClassVar[str] = ""  # a measure that needs the same predictions
    any_target: ClassVar[bool] = False  # otherwise the target lists it
    by_subgroup: ClassVar[bool] = True
    legend_gap: ClassVar[float] = 0.5  # below the axes, in inches

    @property
    def measure(self) -> Measure:
        return find_measure(self.reads)

    def obstacle(self, held: HeldOut) -> str | None:
        """What the picture needs and this model lacks, in words; or None if it can be drawn."""
        target = held.record.target
        if not (self.any_target or self.kind in target.pictures):
            return f"another kind of model or target than {target.task}"
        if not self.reads or (missing := held.lacks(self.measure)):
            return missing if self.reads else None
        if (
            share_in_folds_of_one_class(held.record)
            and self.measure.needs.is_an_order
            and pooled(held, self.measure).method is WITHHELD
        ):
            return "stratified folds, since folds of one class would alone decide the curve"
        return None

    def has_enough_rows(self, subgroup: HeldOut) -> bool:
        return len(subgroup.tested_rows) >= FEWEST_ROWS

    def able(self, held_out: Mapping[str, HeldOut]) -> dict[str, HeldOut]:
        """The models for which it can be drawn."""
        return {name: held for name, held in held_out.items() if not self.obstacle(held)}

    def can_draw_subgroup(self, part: Part) -> bool:
        return all(map(self.has_enough_rows, self.able(part.held_out).values()))

    def require(self, held: HeldOut) -> None:
        if missing := self.obstacle(held):
            raise ValueError(f"{self.kind!r} is not available for {held.name!r}: it needs {missing}.")

    def panels(self, held_out: Mapping[str, HeldOut], request: Request) -> list[Panel]:
        """The titled panels of these models. By default each model has one."""
        return [(name, self.panel(held, request)) for name, held in held_out.items()]

    def panels_by_subgroup(self, parts: Sequence[Part], request: Request) -> list[Panel]:
        return [
            (": ".join(filter(None, [title, part.title])), display)
            for part in parts
            for title, display in self.panels(part.held_out, request)
        ]

    def panel(self, held: HeldOut, request: Request) -> Display:
        raise NotImplementedError


@cache
def pictures() -> dict[str, Picture]:
    return {kind.kind: kind() for kind in subclasses_in(__package__, Picture)}


def _drawable_subgroups(picture: Picture, held_out: Mapping[str, HeldOut], by: Data) -> list[Part]:
    """The subgroups that have enough rows to draw. A warning names the others."""
    if not picture.by_subgroup:
        raise ValueError(f"{picture.kind!r} cannot be drawn by subgroup. Leave by out, or choose another kind.")
    parts = list(subgroup_parts(next(iter(held_out.values())).record, held_out, by))
    kept = [part for part in parts if picture.can_draw_subgroup(part)]
    if not 0 < len(kept) <= MOST_SUBGROUPS:
        raise ValueError(
            f"by gives {len(kept):,} subgroups with enough rows to draw, and a picture takes 1 to {MOST_SUBGROUPS}. "
            "Merge some of them, or use summary(by=)."
        )
    if left_out := [part.title for part in parts if part not in kept]:
        _warn(f"Not drawn, for having too few rows or events: {listing(left_out)}.")
    return kept


def panels(held_out: Mapping[str, HeldOut], kinds: Sequence[str], request: Request) -> list[tuple[Picture, Panel]]:
    """The panels of each kind of picture. A kind shows the models that allow it, and is an error if none does."""
    result = []
    for kind in kinds:
        check_choice(kind, "Each kind", sorted(pictures()))
        picture = pictures()[kind]
        able = picture.able(held_out)
        picture.require(next(iter((able or held_out).values())))
        if request.by is None:
            drawn = picture.panels(able, request)
        else:
            drawn = picture.panels_by_subgroup(_drawable_subgroups(picture, able, request.by), request)
        result += [(picture, panel) for panel in drawn]
    return result


def default_kinds(record: Record, held_out: Mapping[str, HeldOut]) -> list[str]:
    """The target's usual pictures and the one by split, as far as some model allows them."""
    wanted = [*record.target.default_pictures, "splits"]
    return [kind for kind in wanted if not all(pictures()[kind].obstacle(held) for held in held_out.values())]


def draw(new_figure: Callable[..., Any], shown: Sequence[tuple[Picture, Panel]]) -> Any:
    """One figure, made by `new_figure`, with a grid of the panels. Legends go beneath their axes, to cover nothing."""
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    rows = math.ceil(len(shown) / columns)
    height = max(getattr(display, "height", 0) or 4.9 for _, (_, display) in shown)
    figure = new_figure(figsize=(4.6 * columns, height * rows), layout="constrained")
    for place, (picture, (title, display)) in enumerate(shown, 1):
        ax = display.plot(figure.add_subplot(rows, columns, place)).ax_
        ax.set_title(literal(title), loc="left")
        if ax.get_legend() is not None:
            handles, labels = (items[-_MOST_IN_LEGEND:] for items in ax.get_legend_handles_labels())
            lowered = require("matplotlib.transforms", "Plotting").offset_copy(
                ax.transAxes, figure, y=-picture.legend_gap
            )
            below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": lowered, "frameon": False}
            ax.legend(handles, labels, ncols=2 if max(map(len, labels)) <= 26 else 1, fontsize="small", **below)
    return figure
