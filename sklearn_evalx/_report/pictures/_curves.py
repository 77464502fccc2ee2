"""Pictures of scores and risks for an event."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise
from typing import Any, ClassVar

import numpy as np

from ... import plot
from ..._analysis._bands import (
    BAND_OF_NET_BENEFIT,
    BANDS,
    BANDS_OF_SHARES,
    Band,
    calibration_band,
    roc_band,
    threshold_bands,
)
from ..._analysis._breakdown import Part, class_parts
from ..._analysis._estimates import is_too_small
from ..._designs._scheme import pooled
from ..._inference._method import Explanation, Method, Methods, cited
from ..._inference._pooling import MEAN_OF_FOLDS
from ..._measures._measure import find_measure
from ..._record._held_out import HeldOut
from ..._samples._samples import UndecidedSample
from ..._utils import _text
from ..._utils._typing import Data
from ...curves import AverageRoc
from ...curves._average import average_of
from ...curves._calibration import calibration_of
from ...curves._counts import has_both_classes, positive_label
from ...curves._decision import decision_of
from ...curves._precision import lift_of, pr_of
from ...curves._roc import cost_of, roc_of
from ...metrics import ConfusionMatrix
from ...metrics._confusion_matrix import tabulate
from ...plot._base import Display, literal, style
from ._picture import Drawing, Panel, Picture, Request

_MOST_CURVES, _MOST_BANDS = 12, 4  # in one panel
_RATES = np.unique(np.append(np.linspace(0, 1, 101), np.linspace(0, 0.1, 21)))


_SMOOTHING = Method("smoothing", "other", "Calibration curves are local linear smooths ({}).", cited("cleveland_1979"))
_DECISION_CURVE = Method(
    "decision_curve", "other", "Net benefit is by decision curve analysis ({}).", cited("vickers_2006")
)


def shade(ax: Any, bands: list[Band], level: float) -> None:
    """Draw the bands. Several are outlined in their curves' colours, since overlapping tints make a new colour."""
    for index, band in enumerate(bands):
        color = style(index)["color"]
        ax.fill_between(band.x, band.low, band.high, color=color, alpha=0.17 if len(bands) == 1 else 0.04, linewidth=0)
        for bound in (band.low, band.high) if len(bands) > 1 else ():
            ax.plot(band.x, bound, color=color, alpha=0.75, linewidth=0.6, zorder=1)
    label = f"Pointwise {_text.percent(level)} band"
    if len(bands) == 1:
        ax.plot([], [], "s", color="0.3", alpha=0.3, markersize=9, label=label)
    elif bands:
        ax.plot([], [], color="0.3", linewidth=0.6, label=label)


def _has_positive(held: HeldOut) -> bool:
    return held.record.target.facts(np.arange(1))["pos_label"] is not None


class _OneClass(Picture):
    """A picture of the scores or risks for one class, or for the event by the horizon."""

    def obstacle(self, held: HeldOut) -> str | None:
        if missing := super().obstacle(held):
            return missing
        if held.record.target.is_censored and held.record.target.at_horizon(held.rows[:1]) is None:
            return "a horizon; pass horizon= when you evaluate"
        several = self.kind in ("roc", "pr", "calibration") and not held.record.target.two_classes
        return None if several or _has_positive(held) else "a positive class; pass pos_label= when you evaluate"

    def has_enough_rows(self, subgroup: HeldOut) -> bool:
        if not super().has_enough_rows(subgroup):
            return False
        return not _has_positive(subgroup) or not is_too_small(subgroup, find_measure("roc_auc"))

    def rows(self, held: HeldOut) -> Any:
        """The model's predictions for the rows whose outcome is known."""
        return held.sample_by_row(self.measure).with_known_outcomes()


class _Overlaid(_OneClass):
    """The models' curves share a panel. With no positive class, each model has a panel with a curve for each class."""

    display: ClassVar[Callable[..., Display]]
    make: ClassVar[Callable[..., Any]]
    methods: ClassVar[Methods] = ()
    band_methods: ClassVar[Methods] = (BANDS, BANDS_OF_SHARES)

    def curve(self, held: HeldOut) -> Any:
        return type(self).make(self.rows(held))

    def band(self, held: HeldOut, curve: Any, level: float) -> Band | None:
        return None

    def finish(self, ax: Any, held_out: Mapping[str, HeldOut], curves: Mapping[str, Any]) -> None:
        """Draw what else belongs to the panel."""

    def _overlay(self, held_out: Mapping[str, HeldOut], level: float, by_class: bool) -> Drawing:
        """One panel with a curve for each entry of `held_out`, which are models, subgroups or classes."""

        def paint(ax: Any) -> None:
            type(self).display(curves).plot(ax)
            shade(ax, [band for band in bands if band], level)
            self.finish(ax, held_out, curves)
            if by_class:
                ax.set_title("Each class against the rest", loc="right", fontsize="small", color="0.35")

        curves = {name: self.curve(held) for name, held in held_out.items()}
        few = len(curves) <= _MOST_BANDS and all(has_both_classes(self.rows(held)) for held in held_out.values())
        bands = [self.band(held, curves[name], level) for name, held in held_out.items() if few]
        return Drawing(paint, Explanation.of(*self.methods, *(self.band_methods if any(bands) else ())))

    def panels(self, held_out: Mapping[str, HeldOut], request: Request) -> list[Panel]:
        first = next(iter(held_out.values()))
        if _has_positive(first):
            return [("", self._overlay(held_out, request.level, False))]
        parts = list(islice(class_parts(first.record), _MOST_CURVES))
        classes_by_model = {
            name: {str(p.label): p.held_out[name] for p in parts if has_both_classes(self.rows(p.held_out[name]))}
            for name in held_out
        }
        return [
            (name, self._overlay(classes, request.level, True)) for name, classes in classes_by_model.items() if classes
        ]

    def panels_by_subgroup(self, parts: Sequence[Part], request: Request) -> list[Panel]:
        """A panel for each model, with a curve for each subgroup."""
        if not _has_positive(next(iter(parts[0].held_out.values()))):
            return super().panels_by_subgroup(parts, request)
        return [
            (model, self._overlay({part.title: part.held_out[model] for part in parts}, request.level, False))
            for model in parts[0].held_out
        ]


def roc_average(held: HeldOut, method: str, at: Data, level: float) -> AverageRoc:
    """The ROC curve averaged over the folds or, if one of them lacks a class, over the pooled repeats."""
    Roc().require(held)
    if not _has_positive(held):
        raise ValueError(
            f"'roc' is not available for {held.name!r}: it needs a positive class; pass pos_label= when you evaluate."
        )
    sample = held.sample(Roc().measure)
    for bounds in (held.bounds, held.repeat_bounds, held.bounds[[0, -1]]):
        parts = [sample.take(slice(start, stop)).with_known_outcomes() for start, stop in pairwise(bounds)]
        if all(map(has_both_classes, parts)):
            break
    return average_of(parts, method, at, level)


class Roc(_Overlaid):
    kind, reads, display = "roc", "roc_auc", plot.RocDisplay

    def curve(self, held: HeldOut) -> Any:
        """The mean of the folds' curves if the table's AUC is the mean of the folds, and else the pooled curve."""
        point = pooled(held, self.measure)
        if point.method is not MEAN_OF_FOLDS:
            return replace(roc_of(self.rows(held)), auc=point.value)
        at = None if len(held.rows) < 100_000 else np.linspace(0, 1, 1001)
        return replace(roc_average(held, "vertical", at, 0.95), auc=point.value, tpr_low=None, tpr_high=None)

    def band(self, held: HeldOut, curve: Any, level: float) -> Band:
        return roc_band(held, self.measure, _RATES, np.interp(_RATES + 1e-12, curve.fpr, curve.tpr), level)


class PrecisionRecall(_Overlaid):
    kind, reads, display = "pr", "average_precision", plot.PrDisplay

    def curve(self, held: HeldOut) -> Any:
        return replace(pr_of(self.rows(held)), average_precision=pooled(held, self.measure).value)


class Lift(_Overlaid):
    kind, reads, display, make = "lift", "roc_auc", plot.LiftDisplay, lift_of


class Gain(Lift):
    kind, display = "gain", partial(plot.LiftDisplay, gain=True)  # type: ignore[assignment]


class Cost(_Overlaid):
    kind, reads, display, make = "cost", "roc_auc", plot.CostDisplay, cost_of


class Calibration(_Overlaid):
    kind, reads, display, make = "calibration", "brier", plot.CalibrationDisplay, calibration_of
    methods = (_SMOOTHING,)

    def band(self, held: HeldOut, curve: Any, level: float) -> Band:
        return calibration_band(held, self.measure, curve.smooth_predicted, curve.smooth_observed, level)

    def finish(self, ax: Any, held_out: Mapping[str, HeldOut], curves: Mapping[str, Any]) -> None:
        """The axes end where the risks do, and the risks' distribution stands beneath the curves."""
        top = max(
            max(curve.smooth_predicted.max(), curve.smooth_observed.max(), curve.observed.max())
            for curve in curves.values()
        )
        top = min(1.0, float(np.ceil(top * 11) / 10) or 0.1)
        for index, held in enumerate(held_out.values()):
            sample = held.sample_by_row(self.measure)
            counts, edges = np.histogram(sample.prediction, 40, (0, top), weights=sample.weights)
            heights, color = top * (0.13 * counts / (counts.max() or 1) - 0.17), style(index)["color"]
            is_alone = len(held_out) == 1
            ax.stairs(heights, edges, baseline=-0.17 * top, fill=is_alone, color=color, alpha=0.4 if is_alone else 0.9)
        ax.text(top, -0.03 * top, "Distribution of risks", ha="right", va="top", fontsize="x-small", color="0.35")
        ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.17 * top, 1.02 * top))
        ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top + 1e-9])


class Decision(_Overlaid):
    kind, reads, display, make = "decision", "brier", plot.DecisionDisplay, decision_of
    methods = (_DECISION_CURVE,)
    band_methods = (BANDS, BAND_OF_NET_BENEFIT)

    def band(self, held: HeldOut, curve: Any, level: float) -> Band:
        return threshold_bands(held, self.measure, level)["net_benefit"]

    def finish(self, ax: Any, held_out: Mapping[str, HeldOut], curves: Mapping[str, Any]) -> None:
        highest = max(float(self.rows(held).prediction.max()) for held in held_out.values())
        ax.set_xlim(0, min(1.0, highest + 0.05))


class Threshold(_OneClass):
    """Sensitivity, specificity and the predictive values against the threshold."""

    kind, reads = "threshold", "brier"

    def panel(self, held: HeldOut, request: Request) -> Display:
        def paint(ax: Any) -> None:
            for index, (name, band) in enumerate(bands.items()):
                ax.plot(band.x, band.y, label=name.upper() if len(name) == 3 else name.capitalize(), **style(index))
            shade(ax, list(bands.values()), request.level)
            if held.model.risk_threshold is not None:
                ax.axvline(
                    held.model.threshold, color="0.3", linestyle=":", label=f"Threshold {held.model.threshold:g}"
                )
            ax.set(xlabel=f"Threshold on the risk of {literal(positive_label(self.rows(held)))}", ylabel="Share")
            ax.set(xlim=(0, min(1.0, float(self.rows(held).prediction.max()) + 0.05)), ylim=(-0.02, 1.02))
            ax.legend()

        bands = threshold_bands(held, self.measure, request.level)
        del bands["net_benefit"]
        return Drawing(paint, Explanation.of(BANDS, BANDS_OF_SHARES))


class Risk(_OneClass):
    """The distribution of the predicted risks, with and without the event."""

    kind, reads = "risk", "brier"

    def panel(self, held: HeldOut, request: Request) -> Display:
        rows = self.rows(held)
        others = [label for label in rows.classes.labels if label != positive_label(rows)]
        names = np.array(
            [others[0] if len(others) == 1 else f"not {positive_label(rows)}", positive_label(rows)]
        ).astype(str)
        return plot.RiskDisplay(names[rows.strata], rows.prediction, pos_label=names[1], sample_weight=rows.weight)


def confusion_of(held: HeldOut) -> ConfusionMatrix:
    """The confusion matrix of the held-out labels, in which a row that was tested several times counts once."""
    Confusion().require(held)
    matrix = tabulate(held.sample_by_row(find_measure("accuracy")).with_known_outcomes())  # type: ignore[arg-type]
    return matrix if held.entry_shares is None else ConfusionMatrix(matrix.counts.round(9), matrix.labels)


class Confusion(Picture):
    kind, reads = "confusion", "accuracy"

    def obstacle(self, held: HeldOut) -> str | None:
        missing = super().obstacle(held)
        is_tied = not missing and isinstance(held.sample(self.measure), UndecidedSample)
        return "a label for each row, and some are tied between classes" if is_tied else missing

    def panel(self, held: HeldOut, request: Request) -> Display:
        return plot.ConfusionMatrixDisplay(confusion_of(held))
