"""Pictures of the rows themselves: values, clusters and times."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from ... import plot
from ..._analysis._baseline import naive_forecasts
from ..._analysis._breakdown import class_parts
from ..._analysis._description import limits_of_agreement
from ..._analysis._estimates import estimate_or_reason
from ..._analysis._rows import first_tests, risk_groups
from ..._designs._scheme import pooled
from ..._record._held_out import HeldOut
from ..._record._replicates import unstack
from ..._samples._censoring import COMPETING, Timeline
from ..._samples._smoothing import bin_means, quantile_bins
from ..._samples._ties import means_by
from ..._utils import _text
from ..._utils._optional import require
from ..._utils._text import number
from ..._utils._typing import FloatArray
from ...plot._base import CHANCE, COLORS, Display, line, literal, style
from ._picture import Drawing, Panel, Picture, Request

_MOST_DOTS = 3000  # more would hide each other, so they become a map of density
_MOST_OUTPUTS, _N_MEANS = 4, 12
_RISK_GROUPS = ("Lowest risk", "Middle", "Highest risk")


class Predicted(Picture):
    """The true values against the predictions, with the mean of each bin of similar predictions."""

    kind, reads = "predicted", "mae"

    def height(self, truth: FloatArray, predicted: FloatArray) -> tuple[str, FloatArray, float]:
        """The label and the values of the vertical axis, and the slope of a perfect model's line."""
        return "True value", truth, 1.0

    def panels(self, held_out: Mapping[str, HeldOut], request: Request) -> list[Panel]:
        record = next(iter(held_out.values())).record
        if record.target.values.ndim == 1:
            return super().panels(held_out, request)
        return [
            (f"{name}: {part.label}", self.panel(HeldOut(part.record, name, held.keep), request))
            for part in islice(class_parts(record), _MOST_OUTPUTS)
            for name, held in held_out.items()
        ]

    def panel(self, held: HeldOut, request: Request) -> Display:
        def paint(ax: Any) -> None:
            if len(x) <= _MOST_DOTS:
                ax.scatter(x, y, s=12, color=COLORS[0], alpha=min(0.7, 10 / len(x) ** 0.5), linewidth=0)
            else:
                density = ax.hexbin(x, y, gridsize=55, bins="log", mincnt=1, cmap="viridis_r", linewidths=0.1)
                ax.figure.colorbar(density, ax=ax, label="Rows", pad=0.01)
            middle, means, _ = bin_means(quantile_bins(x, weight, min(_N_MEANS, max(len(x) // 15, 1))), x, y, weight)
            ax.plot(middle, means, "o-", color=COLORS[1], markersize=4, label="Mean of similar predictions")
            ends = np.array([x.min(), x.max()])
            ax.plot(ends, slope * ends, label="Perfect", **CHANCE)
            ax.set(xlabel="Held-out prediction", ylabel=label)
            ax.legend()

        sample = first_tests(held, self.measure)
        x, weight, (label, y, slope) = sample.prediction, sample.weights, self.height(sample.truth, sample.prediction)
        return Drawing(paint)


class Residuals(Predicted):
    """The same, with the errors on the vertical axis."""

    kind = "residuals"

    def height(self, truth: FloatArray, predicted: FloatArray) -> tuple[str, FloatArray, float]:
        return "True value minus prediction", truth - predicted, 0.0


class Agreement(Predicted):
    """Bland and Altman's picture: each prediction less the true value, against the mean of the two. The limits of
    agreement lie 1.96 standard deviations from the mean difference."""

    kind = "agreement"

    def panel(self, held: HeldOut, request: Request) -> Display:
        def paint(ax: Any) -> None:
            shown = np.random.default_rng(0).permutation(len(differences))[:_MOST_DOTS]
            means = (sample.truth + sample.prediction) / 2
            ax.scatter(
                means[shown],
                differences[shown],
                s=12,
                color=COLORS[0],
                alpha=min(0.7, 10 / len(shown) ** 0.5),
                linewidth=0,
            )
            ax.axhline(bias, color=COLORS[1], label=f"Mean difference: {number(bias)}")
            ax.axhline(low, label=f"Limits of agreement: {number(low)} to {number(high)}", **CHANCE)
            ax.axhline(high, **CHANCE)
            ax.set(xlabel="Mean of the prediction and the true value", ylabel="Prediction minus true value")
            ax.legend()

        sample = first_tests(held, self.measure)
        differences = sample.prediction - sample.truth
        bias, low, high = limits_of_agreement(differences, sample.weights, request.level)
        return Drawing(paint)


def _look(model: str, index: int, is_naive: bool) -> dict[str, Any]:
    """The style and the label of a model's line. Naive forecasts look like chance."""
    look = {**CHANCE, "linestyle": "--" if model == "last value" else ":"} if is_naive else style(index)
    return {**look, "marker": "o", "markersize": 4, "label": literal(model.capitalize() if is_naive else model)}


class BySplit(Picture):
    """One measure in each test period of a backtest, for the models and for the last value."""

    kind, any_target = "splits", True

    def obstacle(self, held: HeldOut) -> str | None:
        scored = not all(map(held.lacks, held.record.computable.values()))
        return (
            None if held.record.design.in_time and scored else "several splits in time, as evaluate(..., time=) makes"
        )

    def panels(self, held_out: Mapping[str, HeldOut], request: Request) -> list[Panel]:
        def paint(ax: Any) -> None:
            for index, (model, held) in enumerate(able.items()):
                # Runs and imputations repeat the periods, and each period shows their mean.
                periods, codes = np.unique(starts[held.used], return_inverse=True)
                scores = means_by(codes, measure.sign * pooled(held, measure).scores)
                ax.plot(periods, scores, **_look(model, index, model in naive))
            ax.set(
                xlabel="Start of the test period" if record.time else "Split, from the earliest",
                ylabel=literal(record.label(name, measure)),
            )
            if starts.dtype.kind == "M":
                dates = require("matplotlib.dates", "Plotting")
                ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ax.xaxis.get_major_locator()))
            elif starts.dtype.kind in "iu":
                ax.xaxis.get_major_locator().set_params(integer=True)
            ax.legend()

        record = next(iter(held_out.values())).record
        # The measure that was asked for, or else the evaluation's first that can be computed again.
        is_usable = request.measure and not request.measure[1].is_stored
        name, measure = request.measure if request.measure and is_usable else next(iter(record.computable.items()))
        naive = _naive_within(held_out)
        starts = np.concatenate([np.arange(1, len(part.splits) + 1) for part in unstack(record)])
        if (time := record.origin or record.time) is not None:
            starts = time.values[np.minimum.reduceat(time.codes[record.rows], record.splits.bounds[:-1])]
        able = {m: held for m, held in {**held_out, **naive}.items() if not held.lacks(measure)}
        return [("", Drawing(paint))]


class ByLead(Picture):
    kind, any_target = "lead", True

    def obstacle(self, held: HeldOut) -> str | None:
        return None if held.record.origin is not None and held.record.computable else "origins, as origin= gives"

    def panels(self, held_out: Mapping[str, HeldOut], request: Request) -> list[Panel]:
        def paint(ax: Any) -> None:
            for index, (model, held) in enumerate({**held_out, **naive}.items()):
                if held.lacks(measure):
                    continue
                leads = np.unique(record.leads[held.rows])
                found = [
                    estimate_or_reason(held.within(record.leads == lead), name, measure, request.level)
                    for lead in leads
                ]
                look = _look(model, index, model in naive)
                ax.plot(leads, [each.estimate for each in found], **look)
                if model not in naive:
                    ax.fill_between(
                        leads, [e.low for e in found], [e.high for e in found], alpha=0.15, color=look["color"]
                    )
            ax.set(xlabel="Lead", ylabel=literal(record.label(name, measure)))
            ax.xaxis.get_major_locator().set_params(integer=True)
            ax.legend()

        record, naive = next(iter(held_out.values())).record, _naive_within(held_out)
        name, measure = request.measure or next(iter(record.computable.items()))
        return [("", Drawing(paint))]


def _naive_within(held_out: Mapping[str, HeldOut]) -> dict[str, HeldOut]:
    """The naive forecasts that are known for all the rows of these models, which may be those of a subgroup."""
    first = next(iter(held_out.values()))
    keep = first.keep if first.subgroup else None
    cut = {
        title: HeldOut(h.record, title, keep, subgroup=first.subgroup)
        for title, h in naive_forecasts(first.record).items()
    }
    return {title: held for title, held in cut.items() if not np.isnan(held.predictions["predicted"]).any()}


class Silhouette(Picture):
    kind, by_subgroup = "silhouette", False

    def obstacle(self, held: HeldOut) -> str | None:
        return "a clusterer with two or more clusters" if held.model.silhouettes is None else None

    def panel(self, held: HeldOut, request: Request) -> Display:
        assert held.model.silhouettes is not None
        return plot.SilhouetteDisplay(
            held.model.silhouettes, held.model.predictions["predicted"][: len(held.model.silhouettes)]
        )


class Survival(Picture):
    """The observed course of the rows with low, middle and high predicted risk, and the numbers at risk."""

    kind, reads, legend_gap = "survival", "harrell_c", 1.1

    def panel(self, held: HeldOut, request: Request) -> Display:
        def paint(ax: Any) -> None:
            ax.set(xlim=(0, truth["time"].max()), xlabel=f"Time ({literal(unit)})" if unit else "Time")
            ticks = [tick for tick in ax.get_xticks() if tick <= truth["time"].max()]
            beneath = {
                "xycoords": ax.get_xaxis_transform(),
                "textcoords": "offset points",
                "fontsize": "small",
                "ha": "center",
            }
            for index in np.unique(group).tolist():
                follow_up, weights = truth[group == index], weight[group == index]
                timeline = Timeline(follow_up)
                risk = np.append(0.0, timeline.incidence(weights))
                label = f"{_RISK_GROUPS[index]} ({_text.counted(len(follow_up), 'row')})"
                line(
                    ax,
                    np.append(0.0, timeline.times),
                    risk if competing else 1 - risk,
                    drawstyle="steps-post",
                    label=label,
                    **style(index),
                )
                for tick in ticks:
                    at_risk = f"{int((follow_up['time'] >= tick).sum()):,}"
                    ax.annotate(
                        at_risk, (tick, 0), (0, -52 - 12 * index), color=COLORS[index], annotation_clip=False, **beneath
                    )
            ax.annotate("Number at risk", (0, 0), (-12, -40), **{**beneath, "ha": "left"}, annotation_clip=False)
            if horizon := held.record.target.at_horizon(held.tested_rows):
                ax.axvline(horizon[0], label="Horizon", **CHANCE)
            ax.set(ylabel="Observed risk (Aalen-Johansen)" if competing else "Free of the event (Kaplan-Meier)")
            ax.set_ylim(0, None if competing else 1.02)
            ax.legend()

        once, unit = first_tests(held, self.measure), getattr(held.record.target, "time_unit", None)
        truth, weight, competing = once.truth, once.weights, bool((once.truth["status"] == COMPETING).any())
        group = risk_groups(held, self.measure, len(_RISK_GROUPS))
        return Drawing(paint)
