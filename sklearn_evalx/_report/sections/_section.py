"""What a section of the report is, and what it may use."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from ..._analysis._baseline import chosen_threshold
from ..._analysis._breakdown import Part
from ..._analysis._estimates import scored
from ..._analysis._measures import Named, available, default_measures, headline_of, read_methods
from ..._analysis._named_methods import TESTS, interval_obstacle, test_obstacle
from ..._inference._method import Explanation, Method
from ..._measures._measure import Measure
from ..._record._findings import Finding
from ..._record._held_out import HeldOut
from ..._record._record import Record
from ..._table import Table
from ..._utils import _text
from ..._utils._typing import Data
from .._blocks import Block, Figure, Titled
from .._figures import figure_of
from .._page import PageOptions
from ..pictures._picture import Panel, Picture, Request, panels, pictures
from ..tables._summary import summary_table

MOST_MODELS = 4  # more are ranked instead
RATES_OF_A_TEST = ("sensitivity", "specificity", "ppv", "npv")
OF_A_TEST = (*RATES_OF_A_TEST, "positive_likelihood_ratio", "negative_likelihood_ratio", "diagnostic_odds_ratio")
OF_CALIBRATION = ("observed_expected_ratio", "calibration_intercept", "calibration_slope", "calibration_error")


def facts(*sentences: str) -> Explanation:
    """Plain statements about the design, as sentences for the methods."""
    return Explanation.of(*(Method("design", "design", sentence) for sentence in sentences))


@dataclass(frozen=True, eq=False)
class Report:
    """An evaluation at one horizon, with what its page was asked to show."""

    record: Record
    held_out: Mapping[str, HeldOut]
    findings: Sequence[Finding]
    options: PageOptions
    by: Data = None
    method: Any = "auto"  # a name, or a dictionary of names by measure
    at_each_horizon: Sequence["Report"] = ()

    @property
    def level(self) -> float:
        return self.options.level

    @cached_property
    def headline(self) -> Named:
        return headline_of(self.record, self.held_out)

    @property
    def headline_at_horizon(self) -> Named:
        """A survival target's headline is over the whole follow-up, so the time-dependent AUC takes its place."""
        if self.record.target.has_horizon and "time_auc" in self.record.shown:
            return self.available(["time_auc"])[0]
        return self.headline

    @property
    def has_few_models(self) -> bool:
        return len(self.held_out) <= MOST_MODELS

    @cached_property
    def has_risks(self) -> bool:
        """Whether there are probabilities of one event, from few enough models to draw."""
        return self.has_few_models and self.can_draw("decision")

    @cached_property
    def _has_default_measures(self) -> bool:
        return self.record.shown.keys() <= default_measures(self.record.target).keys()

    @cached_property
    def leads_with_risks(self) -> bool:
        """Whether the page opens with discrimination, calibration and net benefit: not if measures were chosen."""
        target = self.record.target
        return (
            self.has_risks
            and target.has_one_risk
            and self._has_default_measures
            and target.headline in self.record.shown
        )

    @cached_property
    def is_a_test(self) -> bool:
        """Whether the models say yes or no, and give no probabilities."""
        target, models = self.record.target, self.record.models.values()
        if not (target.fitted_classes and target.has_event) or any("proba" in model.predictions for model in models):
            return False
        has_two_classes = np.count_nonzero(np.bincount(target.values)) == 2
        return has_two_classes and self._has_default_measures and "sensitivity" in self.record.shown

    @cached_property
    def thresholds(self) -> list[float]:
        """The thresholds on the risk that were chosen for the models, in order."""
        chosen = {chosen_threshold(self.record, model) for model in self.record.models.values()}
        return sorted(threshold for threshold in chosen if threshold and threshold < 1)

    @property
    def when(self) -> str:
        """The ending of a title, for what depends on the horizon."""
        target = self.record.target
        if not target.has_horizon:
            return ""
        unit = self.options.time_unit
        return f", at {'' if unit else 'time '}{_text.duration(target.horizon_in_time, unit)}"

    def available(self, measures: Sequence[Any]) -> list[Named]:
        return available(self.record, self.held_out, measures)

    def shown(self, *needs: str) -> list[Named]:
        """The evaluation's measures of these kinds of prediction."""
        return [(name, measure) for name, measure in self.record.shown.items() if measure.needs in needs]

    def methods_for(self, measures: Sequence[Named], held_out: Mapping[str, HeldOut] | None = None) -> dict[str, str]:
        """The name of the interval for each of the measures that does not take the default.

        A method that the user named must fit the evaluation's own measures. Other measures, and a part's `held_out`
        predictions, take it only where it fits.
        """
        on_page = list(self.record.shown.items())
        if isinstance(self.method, Mapping):
            on_page += self.available([*OF_CALIBRATION, *OF_A_TEST])
        named = read_methods(self.record, self.method, on_page)
        chosen = {}
        for name, measure in measures:
            method = self.method if isinstance(self.method, str) else named.get(name, "auto")
            able = [held for held in (held_out or self.held_out).values() if not held.lacks(measure)]
            is_required = name in named and held_out is None
            if (
                method != "auto"
                and able
                and (is_required or not interval_obstacle(method, scored(able[0], name, measure)))
            ):
                chosen[name] = method
        return chosen

    def test_for(self, name: str, measure: Measure, held: HeldOut) -> str:
        """The test that goes by the same name as the measure's interval, if there is one and it fits."""
        method = self.methods_for([(name, measure)]).get(name, "auto")
        return method if method in TESTS and not test_obstacle(method, scored(held, name, measure)) else "auto"

    def titled(self, title: str, table: Table) -> Titled:
        return Titled(f"{title}{self.when}, with {_text.percent(self.level)} intervals", table)

    def table(self, title: str, measures: Sequence[Named]) -> Iterator[Titled]:
        """The table of these measures, each shown once; or nothing, if there are none."""
        if measures := list(dict(measures).items()):
            whole, methods = [Part(None, self.record, self.held_out)], self.methods_for(measures)
            yield self.titled(title, summary_table(self.record, whole, measures, self.level, methods=methods))

    def can_draw(self, kind: str) -> bool:
        return not all(pictures()[kind].obstacle(held) for held in self.held_out.values())

    def _figure(self, picture: Picture, panel: Panel, ending: str) -> Figure:
        is_unnamed = list(self.held_out) == ["model"] == [panel[0]]
        return figure_of(picture, ("", panel[1]) if is_unnamed else panel, self.when + ending)

    def figures(self, *kinds: str, measure: Named | None = None, ending: str = "") -> Iterator[Figure]:
        """The figures of those kinds that can be drawn for these models. `ending` is added to their titles."""
        for picture, panel in panels(self.held_out, list(filter(self.can_draw, kinds)), Request(measure, self.level)):
            yield self._figure(picture, panel, ending)

    def subgroup_figures(self, kind: str, parts: Sequence[Part]) -> Iterator[Figure]:
        """The figures of one kind for the subgroups in `parts`."""
        picture = pictures()[kind]
        able = [replace(part, held_out=picture.able(part.held_out)) for part in parts]
        for panel in picture.panels_by_subgroup(able, Request(None, self.level)):
            yield self._figure(picture, panel, ", by subgroup")


class Section:
    """A subclass in any file of this folder is part of the report wherever it yields something."""

    title: ClassVar[str]
    order: ClassVar[int]
    depends_on_horizon: ClassVar[bool] = True
    shows: ClassVar[tuple[str, ...]] = ()  # items of the TRIPOD+AI checklist

    def blocks(self, report: Report) -> Iterator[Block]:
        """The section's paragraphs, findings, tables and figures. It is left out if there are none."""
        raise NotImplementedError

    def explanation(self, report: Report) -> Explanation:
        """What the methods must say beyond what its tables and pictures know of themselves."""
        return Explanation()

    def tripod_items(self, report: Report) -> tuple[str, ...]:
        """The numbers of the checklist's items that the section answers on this page."""
        return self.shows
