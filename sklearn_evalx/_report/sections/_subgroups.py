"""The report's sections on where the models do worse: sites and subgroups."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from ..._analysis._breakdown import subgroup_parts
from ..._analysis._measures import Named
from ..._analysis._subgroups import subgroup_codes
from ..._inference._method import Explanation, Method
from ..._utils import _text
from .._blocks import Block
from ..pictures._picture import MOST_SUBGROUPS, pictures
from ..tables._gaps import gaps_table
from ..tables._sites import meta_analysis
from ..tables._summary import summary_table
from ._overview import with_bounds
from ._section import RATES_OF_A_TEST, Report, Section

_FEWEST_SITES, _MOST_SITES, _LEAST_SITE_SIZE = 3, 60, 20


def _are_named_by(report: Report) -> bool:
    """Whether `by=` gives the groups. Only then are they known to be sites, which may be named, and not patients."""
    if (groups := report.record.groups) is None or report.by is None:
        return False
    codes = subgroup_codes(report.record, report.by)[2]
    return len(np.unique(codes * len(groups.labels) + groups.codes)) == codes.max() + 1 == len(groups.labels)


class Sites(Section):
    """A meta-analysis over the groups, with each one's result, if `by=` names them."""

    title, order, shows = "Sites", 50, ("12d", "23b")
    unit, is_named = "site", True

    def blocks(self, report: Report) -> Iterator[Block]:
        groups = report.record.groups
        if not groups or not report.has_few_models or not report.record.target.supervised:
            return
        is_large = self.is_named or np.median(np.bincount(groups.codes)) >= _LEAST_SITE_SIZE
        if not (
            is_large and _FEWEST_SITES <= len(groups.labels) <= _MOST_SITES and _are_named_by(report) == self.is_named
        ):
            return
        calibration = report.available(["observed_expected_ratio"]) if report.has_risks else []
        for named in dict([report.headline_at_horizon, *calibration]).items():
            label = report.record.label(*named)
            with suppress(ValueError):  # it has no value at enough sites, or for some model
                results = {
                    model: meta_analysis(held, *named, None, report.level) for model, held in report.held_out.items()
                }
                for model, pooled in results.items():
                    yield (
                        f"For {model}{report.when}, the mean {label} over the {self.unit}s is "
                        f"{with_bounds(pooled.estimate, pooled.low, pooled.high, report.level)}. The "
                        f"{_text.percent(report.level)} prediction interval for a new {self.unit} is "
                        f"{_text.number(pooled.prediction_low)} to {_text.number(pooled.prediction_high)}, and I² is "
                        f"{pooled.i2:.0%}."
                    )
                    if self.is_named:
                        yield report.titled(f"{_text.capitalized(label)} of {model} at each site", pooled.sites)
                    else:
                        yield pooled.sites._explanation
                if self.is_named:
                    yield from report.figures("forest", measure=named, ending=f" ({label})")


class Groups(Sites):
    """The same for a few large groups that may be patients: none is listed."""

    title, unit, is_named = "Differences between groups", "group", False


class Subgroups(Section):
    """With `by=`: the measures in each subgroup, the gaps between them, and their calibration curves."""

    title, order, shows = "Subgroups", 60, ("14", "23a")

    def _measures(self, report: Report) -> list[Named]:
        """The measures for the subgroups: a few, of the kind that the page leads with."""
        of_labels = RATES_OF_A_TEST if report.thresholds or report.is_a_test else ()
        if report.leads_with_risks:
            of_order = "time_auc" if report.when else "roc_auc"
            return report.available([of_order, "observed_expected_ratio", "calibration_slope", *of_labels])
        if report.is_a_test:
            return report.available(of_labels)
        shown = list(report.record.computable.items())
        calibration = report.available(["observed_expected_ratio", "calibration_slope"]) if report.has_risks else []
        return list(dict([*(shown or [report.headline]), *calibration]).items())

    def blocks(self, report: Report) -> Iterator[Block]:
        if report.by is None:
            return
        record, measures = report.record, self._measures(report)
        parts = list(subgroup_parts(record, report.held_out, report.by))
        table = summary_table(record, parts, measures, report.level, "subgroup", report.methods_for(measures))
        yield report.titled("Performance in each subgroup", table)
        tested = {name: measure for name, measure in measures if not measure.structure.additive}
        if len(parts) > 1 and tested and report.has_few_models:
            gaps = gaps_table(record, report.held_out, list(tested.items()), parts, None, False, report.level)
            yield report.titled("Gaps from the largest subgroup", gaps)
        calibration = pictures()["calibration"]
        large = [part for part in parts if report.has_risks and calibration.can_draw_subgroup(part)]
        if 1 < len(large) <= MOST_SUBGROUPS:
            yield from report.subgroup_figures("calibration", large)

    def explanation(self, report: Report) -> Explanation:
        text = "Subgroups were scored from the same predictions. Their intervals are not adjusted for their number."
        return Explanation.of(Method("subgroups", "other", text))
