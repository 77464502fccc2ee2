"""What every curve starts from: a two-class sample, and its class counts at each threshold."""

from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from .._samples._samples import ClassSample, Sample
from .._samples._sorting import ascending
from .._targets import Reading, read_arguments
from .._targets._needs import Need
from .._utils import _text
from .._utils._typing import Data, FloatArray, Label
from ..exceptions import UndefinedMeasureWarning, _warn


@dataclass(frozen=True, eq=False, repr=False)
class Curve:
    """The base of the curves' result classes. Its repr gives the length of each array, and not its values."""

    pos_label: Label

    def __repr__(self) -> str:
        def brief(value: object) -> str:
            if isinstance(value, np.ndarray):
                return f"<{len(value):,} values>"
            return _text.number(value) if isinstance(value, float) else repr(value)

        values = (
            (each.name, getattr(self, each.name)) for each in fields(self) if each.name != "note" or vars(self)["note"]
        )
        return f"{type(self).__name__}({', '.join(f'{k}={brief(v)}' for k, v in values if v is not None)})"


def read_binary(
    needs: str, name: str, y_true: Data, values: Data, pos_label: Label, weight: Data, **timing: Any
) -> ClassSample:
    """Check a curve's arguments, and make a two-class sample of them, with any censoring turned into weights.

    `needs` is 'scores' or 'probabilities', `name` is the caller's for errors, and `timing` holds `horizon` and `cause`.
    """
    sample = read_arguments(
        Reading(Need(needs), name, pos_label=pos_label, **timing), y_true, values, weight
    ).with_known_outcomes()
    if not isinstance(sample, ClassSample):
        raise ValueError(f"{name} is about one label, and y_true has several columns. Pass one.")
    sample.classes.require_positive(name)
    return sample


def positive_label(sample: Any) -> Label:
    return sample.classes.labels[sample.classes.require_positive("A curve")]


def has_both_classes(sample: Sample) -> bool:
    counted = sample.truth if sample.weight is None else sample.truth[sample.weight > 0]
    return bool(counted.any() and not counted.all())


def warn_one_class(name: str) -> None:
    _warn(f"{name} is undefined: y_true holds only one class. Its rates are NaN.", UndefinedMeasureWarning)


class ThresholdCounts(NamedTuple):
    thresholds: FloatArray
    tp: FloatArray
    fp: FloatArray


def counts_by_threshold(sample: Sample) -> ThresholdCounts:
    """The distinct scores from the highest down, with the positives and negatives at or above each."""
    if sample.weight is not None:
        sample = sample.take(sample.weight > 0)
    order, scores = ascending(sample.prediction)
    order = order[::-1]
    scores = scores[::-1]
    positive = sample.truth[order]
    weight = 1.0 if sample.weight is None else sample.weight[order]
    last = np.append(scores[1:] != scores[:-1], True)
    return ThresholdCounts(scores[last], (weight * positive).cumsum()[last], (weight * ~positive).cumsum()[last])


def share_of_total(cumulative: FloatArray) -> FloatArray:
    """Cumulative counts over the last of them. NaN if that is 0."""
    return cumulative / (cumulative[-1] or np.nan)
