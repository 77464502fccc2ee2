"""The report's sections on how well the models did, for any target."""

import math
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..._analysis._breakdown import class_parts
from ..._analysis._description import without_names_of_groups
from ..._analysis._estimates import estimate_or_reason
from ..._analysis._measures import Named, available
from ..._analysis._stored_scores import definitions_differ
from ..._analysis._trend import trend
from ..._inference._method import Explanation, Use, merged
from ..._inference._results import methods_of
from ..._inference._selection import SELECTION_CORRECTION
from ..._record._record import Record
from ..._table import Table
from ..._utils import _text
from .._blocks import Block, Titled
from .._figures import figure_of
from ..pictures._picture import Drawing, Picture, default_kinds
from ..tables._captions import estimate_cell
from ..tables._comparison import comparison_table, rank_table
from ..tables._listings import commonest_choices_table, selected_table
from ..tables._summary import summary_table
from ._section import MOST_MODELS, OF_A_TEST, Report, Section, facts

_MOST_CLASSES, _MOST_COLUMNS = 30, 200


def _inside_folds(record: Record, what: str, models: list[str]) -> Explanation:
    """The sentence that `what` was repeated in each training set. It is left out if a step was fitted beforehand."""
    if not record.design.refits or any(finding.code == "prefitted_step" for finding in record.findings):
        return Explanation()
    return facts(f"{what} within {_text.sentence(models)} was repeated inside each training set.")


class Results(Section):
    """The evaluation's measures and usual pictures, unless the page leads with the sections on risks."""

    title, order, shows = "Results", 10, ("23a",)

    def blocks(self, report: Report) -> Iterator[Block]:
        if report.leads_with_risks:
            return
        shown = list(report.record.shown.items())
        if report.is_a_test:
            yield from report.table("Accuracy of the yes-or-no result", report.available(OF_A_TEST))
            yield from report.table("Other measures", [named for named in shown if named[0] not in OF_A_TEST])
        else:
            yield from report.table("Performance", shown)
        elsewhere = ("calibration", "decision", "splits")
        kinds = [kind for kind in default_kinds(report.record, report.held_out) if kind not in elsewhere]
        if len(report.held_out) <= 2 * MOST_MODELS:
            yield from report.figures(*kinds)

    def tripod_items(self, report: Report) -> tuple[str, ...]:
        has_threshold = any(model.threshold is not None for model in report.record.models.values())
        return (*self.shows, "15") if has_threshold and report.shown("labels") else self.shows


class OverTime(Section):
    """The trend in one measure over the tested times, and its value in each test period."""

    title, order, shows = "Over time", 15, ("23a",)

    def blocks(self, report: Report) -> Iterator[Block]:
        record = report.record
        usable = [
            (name, m) for name, m in record.shown.items() if m and not any(h.lacks(m) for h in report.held_out.values())
        ]
        if record.timeline is None or not usable or not report.has_few_models:
            return
        lead = report.headline_at_horizon
        name, measure = next((named for named in usable if report.leads_with_risks and named[0] == lead[0]), usable[0])
        label = record.label(name, measure)
        with suppress(ValueError):  # the measure has no value for each time, or the times are too few
            trends = {model: trend(held, name, measure, report.level) for model, held in report.held_out.items()}
            layout: list[list[Any]] = [["model", f"change in {label}"]]
            layout += [[model, estimate_cell(each)] for model, each in trends.items()]
            # The trend rests on the same units and weights as the measure, so the methods must not except it.
            overall = (estimate_or_reason(held, name, measure, report.level) for held in report.held_out.values())
            shared = tuple(
                method for each in overall for method in methods_of(each) if method.step in ("design", "units")
            )
            uses = tuple(Use(merged(shared, methods_of(each)), f"the change in {label}") for each in trends.values())
            table = Table([], _layout=layout, _explanation=Explanation(uses))
            yield report.titled("The trend from the first tested time to the last", table)
        yield from report.figures("splits", measure=(name, measure))


class Comparisons(Section):
    """The differences between a few models, or the ranking of many.

    A p-value for every measure would invite picking one, so it shows two: the headline and one proper score.
    """

    title, order = "Comparisons", 45

    @staticmethod
    def can_rank(report: Report) -> bool:
        """Whether the headline measure has a better direction, and an interval wherever it has a value."""
        name, measure = report.headline
        cells = [estimate_or_reason(held, name, measure, report.level) for held in report.held_out.values()]
        have_intervals = all(cell.high > cell.low for cell in cells if not math.isnan(cell.estimate))
        return bool(measure.direction) and have_intervals

    def _measures(self, report: Report) -> list[Named]:
        if report.is_a_test:
            return report.available(["sensitivity", "specificity"])
        headline = report.headline_at_horizon
        losses = [
            (name, m) for name, m in report.record.shown.items() if m and m.structure.loss and name != headline[0]
        ]
        return [headline, *losses[:1]]

    def blocks(self, report: Report) -> Iterator[Block]:
        record, held_out = report.record, report.held_out
        if not report.has_few_models:
            if self.can_rank(report):
                yield report.titled("The models in order", rank_table(record, held_out, *report.headline, report.level))
                yield from report.figures("rank")
            return
        for name, measure in self._measures(report):
            able = {model: held for model, held in held_out.items() if not held.lacks(measure)}
            if len(able) > 1 and not definitions_differ(able, name):
                reference = next(iter(able))
                method = report.test_for(name, measure, able[reference])
                table = comparison_table(record, able, name, measure, report.level, reference=reference, method=method)
                yield report.titled(f"Differences in {record.label(name, measure)}", table)

    def explanation(self, report: Report) -> Explanation:
        return Explanation() if report.has_few_models else Explanation.of(SELECTION_CORRECTION)


class Classes(Section):
    """A table by class, label or output, where there are more than two classes or several columns."""

    title, order = "Each class, label or output", 46

    def blocks(self, report: Report) -> Iterator[Block]:
        record, target = report.record, report.record.target
        if target.part_measures and not (target.two_classes or report.is_a_test) and report.has_few_models:
            parts = list(class_parts(record))
            measures = available(parts[0].record, parts[0].held_out, target.part_measures)
            methods = report.methods_for(measures, parts[0].held_out)
            table = summary_table(record, parts[:_MOST_CLASSES], measures, report.level, "label", methods)
            some = f"the first {_MOST_CLASSES} of {len(parts):,}" if len(parts) > _MOST_CLASSES else "each"
            yield report.titled(f"Performance for {some}", table)


class SelectedFeatures(Section):
    title, order, depends_on_horizon = "Selected features", 70, False

    def blocks(self, report: Report) -> Iterator[Block]:
        for name, model in report.record.models.items():
            if any(model.selected):
                yield Titled(f"How often {name} selected each feature", selected_table(report.record, name))

    def explanation(self, report: Report) -> Explanation:
        names = [name for name, model in report.record.models.items() if any(model.selected)]
        return _inside_folds(report.record, "Feature selection", names)


class TunedParameters(Section):
    title, order, depends_on_horizon = "Tuned parameters", 71, False

    def blocks(self, report: Report) -> Iterator[Block]:
        for name, model in report.record.models.items():
            if any(model.chosen):
                yield Titled(f"What {name} chose", commonest_choices_table(report.record, name))

    def explanation(self, report: Report) -> Explanation:
        names = [name for name, model in report.record.models.items() if any(model.chosen)]
        return _inside_folds(report.record, "Tuning", names)


class FinalModel(Section):
    title, order, depends_on_horizon = "The final model", 72, False

    def blocks(self, report: Report) -> Iterator[Block]:
        for name, model in report.record.models.items():
            if model.final_choices is None:
                continue
            chosen, selected = model.final_choices["chosen"], model.final_choices["selected"]
            text = f"{name} was fitted once more, on all the rows."
            if chosen:
                text += f" It chose {_text.sentence([f'{key} = {value}' for key, value in chosen.items()])}."
            if selected is not None:
                names = (
                    f": {_text.listing(without_names_of_groups(selected, report.record), most=_MOST_COLUMNS)}"
                    if selected
                    else ""
                )
                text += f" It uses {_text.counted(len(selected), 'column')}{names}."
            yield text
            for selector, names in model.signatures:
                yield Titled(
                    f"The signature of {name}, at a false discovery rate of {selector.fdr:g}",
                    selector._summary(names if names is None else without_names_of_groups(names, report.record)),
                )
                yield figure_of(
                    Picture(), (name, Drawing(selector.plot)), caption="Frequencies of selection against chance"
                )
