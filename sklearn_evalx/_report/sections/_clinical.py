"""The report's sections on what a reviewer of a prediction model asks for: discrimination, calibration, decisions."""

from collections.abc import Iterator

import numpy as np

from ..._analysis._estimates import mean_risks
from ..._measures._measure import find_measure
from ..._table import Table
from .._blocks import Block, Titled
from ._section import OF_CALIBRATION, RATES_OF_A_TEST, Report, Section

_ROUND_THRESHOLDS = np.array([0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9])


class Updating(Section):
    """The coefficients of a recalibration."""

    title, order, shows = "Updating", 8, ("24",)

    def blocks(self, report: Report) -> Iterator[Block]:
        updates = {name: model.update for name, model in report.record.models.items() if model.update}
        if updates:
            layout = [["model", "intercept", "slope"], *([n, u["intercept"], u["slope"]] for n, u in updates.items())]
            note = (
                "The log odds of the updated risk are the intercept, plus the slope times the log odds of the old risk."
            )
            yield Titled(f"The coefficients of the update{report.when}", Table([], _layout=layout, _notes=[note]))


class Discrimination(Section):
    """The measures and curves of how well the risks order the rows."""

    title, order, shows = "Discrimination", 10, ("23a",)

    def blocks(self, report: Report) -> Iterator[Block]:
        if report.leads_with_risks:
            yield from report.table("How well the risks put the rows in order", report.shown("scores", "risks"))
            yield from report.figures("roc", "survival" if report.record.target.is_censored else "pr")


class Calibration(Section):
    """Whether the predicted risks, or values, are of the right size."""

    title, order, shows = "Calibration", 20, ("23a",)

    def blocks(self, report: Report) -> Iterator[Block]:
        if report.has_risks:
            more = report.shown("probabilities") if report.leads_with_risks else []
            yield from report.table(
                "Whether the risks are of the right size", [*report.available(OF_CALIBRATION), *more]
            )
        elif report.has_few_models and report.record.target.usual_need.is_in_target_units:
            line = report.available(["calibration_intercept", "calibration_slope"])
            yield from report.table("Whether the predictions are of the right size", line)
        if report.has_few_models:
            yield from report.figures("calibration")


class NetBenefit(Section):
    """The net benefit at the chosen thresholds, or else at three round ones, and the decision curve."""

    title, order, shows = "Net benefit", 30, ("23a",)

    def _round_thresholds(self, report: Report) -> list[float]:
        """The round threshold that is nearest to the observed risk, and its two neighbours."""
        brier = find_measure("brier")
        held = next(held for held in report.held_out.values() if not held.lacks(brier))
        middle = np.clip(
            np.abs(_ROUND_THRESHOLDS - mean_risks(held, brier).observed).argmin(), 1, len(_ROUND_THRESHOLDS) - 2
        )
        return _ROUND_THRESHOLDS[middle - 1 : middle + 2].tolist()

    def blocks(self, report: Report) -> Iterator[Block]:
        if not report.has_risks:
            return
        yield (
            "Net benefit counts the true positives per row, less the false positives weighted by the odds of the "
            "threshold. A model is of use where it beats both treating all and treating none."
        )
        if not report.thresholds:
            is_tuned = any(any(model.cuts) for model in report.record.models.values())
            yield (
                f"{'No one threshold served every split' if is_tuned else 'No threshold was chosen'}, so the table "
                "shows round ones near the observed risk. A threshold should "
                "follow from the harms at stake: one that is picked from these results is flattered by them."
            )
        measures = [
            find_measure("net_benefit", threshold=t) for t in report.thresholds or self._round_thresholds(report)
        ]
        yield from report.table("Net benefit", [(measure.title, measure) for measure in measures])
        yield from report.figures("decision")

    def tripod_items(self, report: Report) -> tuple[str, ...]:
        return (*self.shows, "15") if report.thresholds else self.shows


class AtTheThreshold(Section):
    """The measures of the labels that come from cutting the risks."""

    title, order, shows = "At the threshold", 40, ("23a",)

    def blocks(self, report: Report) -> Iterator[Block]:
        if not report.has_risks:
            return
        rates = report.available(RATES_OF_A_TEST) if report.thresholds else []
        if report.leads_with_risks:
            measures = [*rates, *report.shown("labels")]
        else:
            measures = [named for named in rates if named[0] not in report.record.shown]
        yield from report.table("Performance of the yes-or-no result", measures)
        if measures:
            yield from report.figures("threshold")
        if measures and report.leads_with_risks and not report.record.target.has_horizon:
            yield from report.figures("confusion")
