"""A measure as a scikit-learn scorer."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from ._compat import ScorerBase
from ._inputs import check_aligned, read_classes, read_weights
from ._measures._quantity import Quantity
from ._responses import class_columns, clustering_of, lacks, proximity_options, score_method
from ._samples._samples import Sample
from ._typing import Data, Label

Limits = Sequence[tuple[Quantity, float]]

_METHODS = {"scores": ("decision_function", "predict_proba"), "probabilities": ("predict_proba",)}


def _worst(quantity: Quantity) -> float:
    """The lowest signed value or, where there is none, one that no useful model falls below."""
    return max(quantity.range[0], -1e6)


def _limited(quantity: Quantity, value: float, limits: Limits, sample: Sample) -> float:
    """A prediction that misses a limit ranks below all that meet them, and lower the further it misses."""
    shortfall = 0.0
    for other, limit in limits:
        reached = float(other.quietly(sample.summary)[0])
        gap = 1.0 if math.isnan(reached) else other.direction * (limit - reached)
        shortfall += gap if gap > 1e-12 else 0.0
    return _worst(quantity) - shortfall if shortfall else value


def at_threshold(
    y_true: Data, y_pred: Data, *, quantity: Quantity, limits: Limits, pos_label: Label, sample_weight: Data = None
) -> float:
    """What `TunedThresholdClassifierCV` maximises. Its `argmax` would pick a NaN, so undefined ranks last here."""
    if quantity.measure.needs != "labels":
        raise ValueError(f"{quantity.name} does not depend on a threshold. Tune on a measure of labels, such as f1.")
    sample = quantity.read(y_true, y_pred, sample_weight)
    value = quantity.sign * float(quantity.quietly(sample.summary)[0])
    return _limited(quantity, _worst(quantity) if math.isnan(value) else value, limits, sample)


class Scorer(ScorerBase):
    def __init__(self, quantity: Quantity, limits: Limits = ()) -> None:
        self._quantity, self._limits = quantity, limits
        keywords = {"quantity": quantity, "limits": limits, "pos_label": quantity.options.get("pos_label")}
        # scikit-learn wants one of these methods to exist, and a clusterer may have only `fit`.
        super().__init__(at_threshold, keywords, (*_METHODS.get(quantity.measure.needs, ()), "predict", "fit"))

    def __repr__(self) -> str:
        options = dict(self._quantity.options)
        if self._limits:
            options["subject_to"] = {other.name: limit for other, limit in self._limits}
        return f"get_scorer({self._quantity.base_name!r}{''.join(f', {k}={v!r}' for k, v in options.items())})"

    @property
    def _takes_weights(self) -> bool:
        return "sample_weight" in self._quantity.measure.keywords

    @property
    def _lacks_positive_class(self) -> bool:
        quantities = [self._quantity, *(other for other, _ in self._limits)]
        return "pos_label" not in self._quantity.options and any(
            "pos_label" in q.measure.keywords and not (q.measure.symmetric or q.spans_classes) for q in quantities
        )

    def _value(self, estimator: Any, X: Any, y: Any, sample_weight: Any, predict: Callable[[], Any]) -> float:
        quantity, measure = self._quantity, self._quantity.measure
        if sample_weight is not None and not self._takes_weights:
            raise ValueError(f"{quantity.name} takes no weights. Leave sample_weight out of the scoring.")
        if measure.needs == "clusters":
            options = quantity.options or proximity_options(estimator)
            return float(measure.function(*clustering_of(estimator, X), **options))
        if y is None:
            raise ValueError(f"{quantity.name} compares predictions with the truth, and y is None. Pass y.")
        check_aligned({"X": X, "y": y})
        if measure.needs in _METHODS:
            sample = self._scores(estimator, X, y, sample_weight)
        elif measure.needs == "partition":
            sample = quantity.read(y, clustering_of(estimator, X)[1])
        else:
            sample = quantity.read(y, predict(), sample_weight, known=getattr(estimator, "classes_", None))
        return _limited(quantity, quantity.sign * quantity.value(sample), self._limits, sample)

    def _scores(self, estimator: Any, X: Any, y: Any, sample_weight: Any) -> Sample:
        quantity, needs = self._quantity, self._quantity.measure.needs
        known = list(getattr(estimator, "classes_", ()))
        if missing := lacks(estimator, needs, len(known)) or (None if known else "classes_"):
            raise TypeError(
                f"{quantity.name} needs a fitted classifier with {missing}; {type(estimator).__name__} has none."
            )
        check_aligned({"y": y, "sample_weight": sample_weight})
        options = quantity.options
        (truth,), classes = read_classes(
            {"y": y}, labels=options.get("labels"), pos_label=options.get("pos_label"), known=known
        )
        method = "predict_proba" if needs == "probabilities" else str(score_method(estimator, len(known)))
        return quantity.sample(
            truth, class_columns(estimator, method, X, classes), read_weights(sample_weight), classes
        )
