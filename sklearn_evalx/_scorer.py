"""A measure as a scikit-learn scorer."""

import math
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ._inputs import check_aligned, read_weights
from ._measures._measure import Measure
from ._models._outputs import clustering_of, proximity_options
from ._samples._samples import ClassSample, LabelSample, Sample
from ._samples._summaries import Confusion
from ._targets import Hints, kind_for_scorer
from ._targets._response import Query, Unavailable
from ._utils._compat import ScorerBase
from ._utils._typing import Data, Label
from .exceptions import UndefinedMeasureWarning, _warn

Limits = Sequence[tuple[Measure, float]]
_HUGE = 1e100  # unlike infinity, it has a mean and a variance over the folds


def _worst(measure: Measure) -> float:
    """The lowest signed value or, where there is none, one that no useful model falls below."""
    highest_cost = float(np.max(np.asarray(measure.options.get("costs", 0))))
    return max(measure.range[0], -max(1e6 if measure.needs.depends_on_threshold else _HUGE, highest_cost))


def _limited(measure: Measure, value: float, limits: Limits, sample: Sample) -> float:
    """`value` if the sample meets every limit, and otherwise the worst value minus the total shortfall.

    So a prediction that misses a limit ranks below all that meet them, and lower the further it misses.
    """
    shortfall = 0.0
    for other, limit in limits:
        reached = float(other.value(sample.summary))
        gap = 1.0 if math.isnan(reached) else other.direction * (limit - reached)
        shortfall += gap if gap > 1e-12 else 0.0
    return _worst(measure) - shortfall if shortfall else value


def at_threshold(
    y_true: Data, y_pred: Data, *, quantity: Measure, limits: Limits, pos_label: Label, sample_weight: Data = None
) -> float:
    """The signed measure of these labels, which `TunedThresholdClassifierCV` maximises over the thresholds.

    An undefined value becomes the worst one, because its `argmax` would pick a NaN.
    """
    measure = quantity  # fitted searches pickle this keyword, and the scorer's `_quantity`
    if not measure.needs.depends_on_threshold:
        raise ValueError(f"{measure.name} does not depend on a threshold. Tune on a measure of labels, such as f1.")
    sample = measure.read(y_true, y_pred, sample_weight)
    value = measure.sign * float(measure.value(sample.summary))
    return _limited(measure, _worst(measure) if math.isnan(value) else value, limits, sample)


def cluster_score(measure: Measure, estimator: Any, X: Data, y: Data = None) -> float:
    """A measure that needs X, such as the silhouette, in the space that the clusterer saw."""
    options = measure.options or proximity_options(estimator)
    return float(measure.definition.function(*clustering_of(estimator, X), **options))


def _is_undefined_by_the_truth(measure: Measure, sample: Sample) -> bool:
    """Whether these rows leave the measure undefined for a reasonable model too: one that is mostly right."""
    truth, prediction = sample.truth, sample.prediction
    if truth.dtype.names or (truth.shape != prediction.shape and not isinstance(sample, ClassSample)):
        return True
    rows = np.tile(np.arange(len(sample)), 4)
    guesses = np.concatenate([truth, truth, np.roll(truth, 1, axis=0), truth[::-1]])
    guesses = guesses if guesses.ndim == prediction.ndim else np.eye(prediction.shape[1])[guesses]
    return bool(
        np.isnan(measure.value(replace(sample.take(rows), prediction=guesses.astype(prediction.dtype)).summary))
    )


def _stand_in(measure: Measure, sample: Sample | None) -> float:
    """The signed score of a candidate whose own predictions leave the measure undefined. A NaN would win `argmax`."""
    if isinstance(sample, LabelSample) and len(sample.classes) == 2 and np.ptp(sample.prediction):
        # A ratio is infinite for want of one kind of error, so it gets Haldane's half a row in each cell.
        cells = np.bincount(2 * sample.truth + sample.prediction, sample.weights / sample.weights.mean(), 4) + 0.5
        return measure.sign * float(measure.value(Confusion(*np.divmod(np.arange(4), 2), cells, sample.classes)))
    if sample is not None and np.array_equal(sample.prediction, sample.truth):  # a ratio to no error at all
        return min(measure.range[1], _HUGE)
    chance = measure.definition.no_skill.chance
    is_constant = sample is not None and (sample.prediction == sample.prediction[0]).all()
    return measure.sign * chance if chance is not None and is_constant else _worst(measure)


def _with_stand_in(measure: Measure, sample: Sample | None, cause: str) -> float:
    value = _stand_in(measure, sample)
    _warn(f"{measure.name} is undefined: {cause}. In a scorer that counts as {value:g}.", UndefinedMeasureWarning)
    return value


class Scorer(ScorerBase):
    """What `get_scorer` returns. `limits` holds the (measure, limit) pairs of `subject_to`."""

    def __init__(self, measure: Measure, limits: Limits = ()) -> None:
        self._quantity, self._limits = measure, limits
        keywords = {"quantity": measure, "limits": limits, "pos_label": measure.options.get("pos_label")}
        # scikit-learn wants one of these methods to exist, and a clusterer may have only `fit`.
        super().__init__(at_threshold, keywords, (*measure.needs.model_methods, "predict", "fit"))

    def __repr__(self) -> str:
        options = dict(self._quantity.options)
        if self._limits:
            options["subject_to"] = {other.name: limit for other, limit in self._limits}
        return f"get_scorer({self._quantity.base_name!r}{''.join(f', {k}={v!r}' for k, v in options.items())})"

    @property
    def _takes_weights(self) -> bool:
        return self._quantity.takes_weights

    @property
    def _lacks_positive_class(self) -> bool:
        """Whether the measure or a limit depends on the positive class, and no `pos_label` was given."""
        quantities = [self._quantity, *(other for other, _ in self._limits)]
        return "pos_label" not in self._quantity.options and any(
            "pos_label" in measure.definition.keywords
            and not (measure.definition.inputs.symmetric or measure.spans_classes)
            for measure in quantities
        )

    def _value(self, estimator: Any, X: Any, y: Any, sample_weight: Any, predict: Callable[[], Any]) -> float:
        """The signed score of a fitted estimator on X and y. `predict()` gives its predictions for X."""
        measure, definition = self._quantity, self._quantity.definition
        if sample_weight is not None and not self._takes_weights:
            raise ValueError(f"{measure.name} takes no weights. Leave sample_weight out of the scoring.")
        if definition.needs.includes_features:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", UndefinedMeasureWarning)
                value = cluster_score(measure, estimator, X)
            return _with_stand_in(measure, None, "the clusters are too few or too many") if math.isnan(value) else value
        if y is None:
            raise ValueError(f"{measure.name} compares predictions with the truth, and y is None. Pass y.")
        check_aligned({"X": X, "y": y, "sample_weight": sample_weight})
        try:
            sample = self._sample(Query(estimator, lambda: X, predict), y, sample_weight)
        except Unavailable as reason:
            _warn(f"{measure.name} needs {reason}. The result is NaN.", UndefinedMeasureWarning)
            return math.nan
        # A class that is never predicted must not drop out of a mean, or a search would learn to avoid hard classes.
        penalty = definition.range[definition.better == "lower"] if np.isfinite(definition.range).all() else None
        values, causes = measure.value_and_causes(sample.summary, penalty=penalty)
        if np.isnan(values) and measure.fill is None and not _is_undefined_by_the_truth(measure, sample):
            value = _with_stand_in(measure, sample, str(causes))
        else:
            value = measure.sign * measure.reported(values, causes)
        return _limited(measure, value, self._limits, sample)

    def _sample(self, query: Query, y: Any, sample_weight: Any) -> Sample:
        """Ask the model for the kind of prediction that the measure needs, and pair it with the checked `y`."""
        measure, reading, model = self._quantity, self._quantity.reading, query.model
        kind = kind_for_scorer(model, y, reading.needs)
        if kind is None:
            found = query.clustering[1] if reading.needs.has_arbitrary_labels else query.predict()
            return measure.read(y, found, sample_weight, known=getattr(model, "classes_", None))
        timing: Any = {"horizon": reading.horizon, "cause": reading.cause, "times": reading.times}
        target = kind.read(
            y, Hints("y", reading.pos_label, reading.labels, kind.classes_of(model), one_fold=True, **timing)
        )
        reading, prediction = measure.reading_for(target), None
        for response in target.serving(reading):
            prediction = target.pick(reading, target.predict(query, [response])) if prediction is None else prediction
        if prediction is None and query.unavailable:
            raise Unavailable(next(iter(query.unavailable.values())))
        if prediction is None:
            if not target.will_lack(model, reading.needs):
                target.sample(reading, slice(0), np.empty(0), None)  # raises, if it is a horizon that is lacking
            raise TypeError(
                f"{measure.name} needs a fitted model with {target.wanting.get(reading.needs, 'predict')}; "
                f"{type(model).__name__} has none."
            )
        return target.sample(reading, slice(None), prediction, read_weights(sample_weight))
