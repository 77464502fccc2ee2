"""An evaluation's curves, and the figure that shows them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from .. import plot
from .._analysis._held_out import HeldOut
from .._inputs import check_choice
from .._measures._quantity import Quantity, find_quantity
from .._record._record import Record
from .._typing import Data
from ..curves import AverageRoc
from ..curves._average import average_of
from ..curves._calibration import calibration_of
from ..curves._counts import has_both_classes, positive_label
from ..curves._decision import decision_of
from ..curves._precision import lift_of, pr_of
from ..curves._roc import cost_of
from ..metrics import ConfusionMatrix
from ..metrics._confusion_matrix import tabulate
from ..plot._base import Display, literal

_OVERLAID: dict[str, tuple[str, Callable[..., Any], Callable[..., Display]]] = {
    "pr": ("scores", pr_of, plot.PrDisplay),
    "lift": ("scores", lift_of, plot.LiftDisplay),
    "gain": ("scores", lift_of, partial(plot.LiftDisplay, gain=True)),
    "cost": ("scores", cost_of, plot.CostDisplay),
    "calibration": ("probabilities", calibration_of, plot.CalibrationDisplay),
    "decision": ("probabilities", decision_of, plot.DecisionDisplay),
}
KINDS = ("roc", *_OVERLAID, "risk", "confusion", "silhouette")
_NEEDS = {"roc": "scores", "risk": "probabilities", "confusion": "labels", **{k: v[0] for k, v in _OVERLAID.items()}}


def _reader(needs: str) -> Quantity:
    return find_quantity({"scores": "roc_auc", "probabilities": "brier", "labels": "accuracy"}[needs])


def _unfit_for(held: HeldOut, kind: str) -> str | None:
    record = held.record
    if kind == "silhouette":
        return "a clusterer with two or more clusters" if held.model.silhouettes is None else None
    if record.classes is None:
        return "a classifier"
    if kind != "confusion" and record.classes.positive is None:
        return "a positive class; pass pos_label= when you evaluate"
    return held.lacks(_reader(_NEEDS[kind]))


def _require(held: HeldOut, kind: str) -> Quantity:
    if missing := _unfit_for(held, kind):
        raise ValueError(f"{kind!r} is not available for {held.name!r}: it needs {missing}.")
    return _reader(_NEEDS.get(kind, "labels"))


def confusion_of(held: HeldOut) -> ConfusionMatrix:
    sample = held.once_each(_require(held, "confusion"))
    assert sample.classes is not None
    matrix = tabulate(sample, sample.classes)
    return matrix if held.share is None else ConfusionMatrix(matrix.counts.round(9), matrix.labels)


def roc_average(held: HeldOut, method: str, at: Data, level: float) -> AverageRoc:
    """Over the folds or, where one of them lacks a class, over the pooled repeats, as the estimate is."""
    sample = held.sample(_require(held, "roc"))
    for bounds in (held.bounds, held.repeat_bounds, held.bounds[[0, -1]]):
        parts = [sample.take(slice(start, stop)) for start, stop in pairwise(bounds)]
        if all(map(has_both_classes, parts)):
            break
    return average_of(parts, method, at, level)


def _single(held: HeldOut, kind: str) -> Display:
    if kind == "confusion":
        return plot.ConfusionMatrixDisplay(confusion_of(held))
    if kind == "silhouette":
        assert held.model.silhouettes is not None and held.model.predicted is not None
        return plot.SilhouetteDisplay(held.model.silhouettes, held.model.predicted[: len(held.model.silhouettes)])
    sample, record = held.once_each(_reader("probabilities")), held.record
    assert record.classes is not None and record.truth is not None
    truth = record.classes.decode(record.truth[held.rows])
    return plot.RiskDisplay(truth, sample.prediction, pos_label=positive_label(sample), sample_weight=sample.weight)


def panels(held_out: Mapping[str, HeldOut], kinds: Sequence[str]) -> list[tuple[str, Display]]:
    """Titles and Displays. A kind shows the models that allow it, and is an error if none does."""
    result: list[tuple[str, Display]] = []
    for kind in kinds:
        check_choice(kind, "Each kind", KINDS)
        able = {name: held for name, held in held_out.items() if not _unfit_for(held, kind)}
        reader = _require(next(iter((able or held_out).values())), kind)
        if kind == "roc":
            curves = {name: roc_average(held, "vertical", None, 0.95) for name, held in able.items()}
            result.append(("", plot.RocDisplay(curves)))
        elif kind in _OVERLAID:
            _, make, display = _OVERLAID[kind]
            result.append(("", display({name: make(held.once_each(reader)) for name, held in able.items()})))
        else:
            result += [(name, _single(held, kind)) for name, held in able.items()]
    return result


def default_kinds(record: Record, held_out: Mapping[str, HeldOut]) -> list[str]:
    wanted = ["roc", "pr", "calibration", "decision", "confusion", "silhouette"]
    if record.classes is not None and len(record.classes) > 1000:
        wanted.remove("confusion")
    return [kind for kind in wanted if not all(_unfit_for(held, kind) for held in held_out.values())]


def draw(new_figure: Callable[..., Any], shown: Sequence[tuple[str, Display]]) -> Any:
    columns = 2 if len(shown) == 4 else min(len(shown), 3)
    rows = -(-len(shown) // columns)
    figure = new_figure(figsize=(4.6 * columns, 4.1 * rows), layout="constrained")
    for place, (title, display) in enumerate(shown, 1):
        ax = display.plot(figure.add_subplot(rows, columns, place)).ax_
        ax.set_title(literal(title), loc="left")
    return figure
