"""One model's held-out predictions, scored by fold, pooled, and given an interval."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._inputs import Classes, read_classes
from .._measures._quantity import CLASS_NEEDS, Quantity
from .._record._record import FixedScores, Record
from .._samples._samples import Sample
from .._text import number
from .._typing import Array, BoolArray, FloatArray, IntArray
from ..stats._default import default_interval, signed
from ..stats._evidence import Evidence
from ..stats._results import Estimate
from ._fixed import fixed_estimate

NEEDS_BY_TASK = {"classification": CLASS_NEEDS, "regression": ("values",), "clustering": ("partition", "clusters")}
_SOURCES = {"scores": "scores or probabilities", "probabilities": "probabilities (predict_proba or y_proba)"}
_FEWEST_ROWS = 3  # the RMSE of one row is its absolute error, so a mean over such folds would be the MAE
N_RESAMPLES = 2000
POOLING = 4 / 3  # on the variance of scores pooled over fits, which lean against their rows; set by the coverage study
_N_FOR_VARIANCE = 400


@dataclass(frozen=True, eq=False)
class Point:
    value: float  # in the measure's natural sign
    scores: FloatArray  # of the splits that have predictions
    pooled: bool = False
    note: str = ""

    @property
    def n_undefined(self) -> int:
        return int(np.isnan(self.scores).sum())


def check_task(quantity: Quantity, task: str) -> None:
    if quantity.measure.needs not in (*NEEDS_BY_TASK[task], "own"):
        raise ValueError(f"{quantity.name} is no measure for {task}. list_measures() shows what each one needs.")


def classes_for(quantity: Quantity, classes: Classes | None) -> tuple[Classes | None, IntArray | None]:
    """The classes as this measure's own `labels` and `pos_label` see them, and the new code of each old one."""
    labels, pos_label = quantity.options.get("labels"), quantity.options.get("pos_label")
    if classes is None or labels is None:
        return classes if classes is None or pos_label is None else classes.with_positive(pos_label), None
    if pos_label is None and classes.positive is not None:
        pos_label = classes.labels[classes.positive]
    subset = quantity.measure.needs == "labels" and quantity.spans_classes
    (codes,), own = read_classes({"y": list(classes.labels)}, labels=labels, pos_label=pos_label, allow_subset=subset)
    return own, codes


def recoded(
    quantity: Quantity, truth: Array, prediction: Array, weight: FloatArray | None, classes: Classes | None
) -> Sample:
    """The sample of stored predictions, under this measure's own classes."""
    classes, codes = classes_for(quantity, classes)
    if classes is not None and codes is not None:
        truth = codes[truth]
        if quantity.measure.needs == "labels":
            prediction = codes[prediction]
        else:
            columns = np.zeros((len(prediction), len(classes)))
            columns[:, codes] = prediction
            prediction = columns
    return quantity.sample(truth, prediction, weight, classes)


class HeldOut:
    """`keep` picks entries of the record: a subgroup, which is always pooled, or the folds that two models share."""

    def __init__(self, record: Record, name: str, keep: BoolArray | None = None, *, pool: bool = False) -> None:
        self.record, self.name, self.model, self.pool = record, name, record.models[name], pool
        if self.model.failures:
            keep = ~np.isin(record.splits, list(self.model.failures)) & (True if keep is None else keep)
        self.entries: Any = slice(None) if keep is None else np.flatnonzero(keep)
        self.rows, self.splits = record.rows[self.entries], record.splits[self.entries]
        sizes = np.bincount(self.splits, minlength=record.design.n_splits)
        self.used, self.bounds = np.flatnonzero(sizes), np.append(0, sizes[sizes > 0].cumsum())
        self.weight = None if record.weight is None else record.weight[self.rows]
        self._kept: dict[tuple[Any, ...], Any] = {}

    def _once(self, key: tuple[Any, ...], make: Any) -> Any:
        if key not in self._kept:
            self._kept[key] = make()
        return self._kept[key]

    def lacks(self, quantity: Quantity) -> str | None:
        needs = quantity.measure.needs
        check_task(quantity, self.record.task)
        if needs == "clusters":
            return "X, which is not kept; name it in scoring="
        if self.record.truth is None:
            return "the true classes; pass y"
        return _SOURCES.get(needs, "predicted labels or values") if self.model.response(needs) is None else None

    @staticmethod
    def _key(quantity: Quantity) -> tuple[Any, ...]:
        """Measures with the same key share one sample."""
        m, options = quantity.measure, quantity.options
        reading = () if m.needs == "labels" and "labels" not in options else (m.symmetric, quantity.spans_classes)
        return m.needs, repr(options.get("pos_label")), repr(list(options.get("labels", ()))), *reading

    def sample(self, quantity: Quantity) -> Sample:
        return self._once(("sample", *self._key(quantity)), lambda: self._sample(quantity))

    def _sample(self, quantity: Quantity) -> Sample:
        if missing := self.lacks(quantity):
            raise ValueError(f"{quantity.name} is not available for {self.name!r}: it needs {missing}.")
        record, needs = self.record, quantity.measure.needs
        truth, prediction = record.truth[self.rows], self.model.response(needs)[self.entries]  # type: ignore[index]
        return recoded(quantity, truth, prediction, self.weight, record.classes)

    @cached_property
    def share(self) -> FloatArray | None:
        """Weights under which a row counts once, however often it was tested."""
        times = np.bincount(self.rows)[self.rows]
        return None if times.max() == 1 else 1 / times

    def once_each(self, quantity: Quantity) -> Sample:
        sample, share = self.sample(quantity), self.share
        if share is None:
            return sample
        return self._once(("once", *self._key(quantity)), lambda: sample.weighted(share * sample.weights))

    @cached_property
    def repeat_bounds(self) -> IntArray:
        repeats = np.array(self.record.design.repeats)[self.used]
        return self.bounds[np.append(np.flatnonzero(np.diff(repeats, prepend=-1)), len(repeats))]

    def one_class_folds(self, truth: IntArray) -> BoolArray:
        starts = self.bounds[:-1]
        return np.minimum.reduceat(truth, starts) == np.maximum.reduceat(truth, starts)

    @cached_property
    def small_folds(self) -> BoolArray:
        """The folds in which a measure that is no mean over rows would mislead."""
        record = self.record
        if record.classes is None or record.truth is None:
            return np.diff(self.bounds) < _FEWEST_ROWS
        return self.one_class_folds(record.truth[self.rows])

    def point(self, quantity: Quantity) -> Point:
        key = ("point", quantity.measure.name, repr(quantity.settings), quantity.fill, *self._key(quantity))
        return self._once(key, lambda: self._point(quantity))

    def _by_part(self, quantity: Quantity, part: str, bounds: IntArray, strict: bool) -> tuple[FloatArray, Any]:
        sample = self.sample(quantity)
        summaries = self._once((part, *self._key(quantity)), lambda: list(sample.summaries(bounds)))
        results = [quantity.quietly(summary, strict=strict) for summary in summaries]
        return np.concatenate([values for values, _ in results]), next((c for _, c in results if c.found), None)

    def _point(self, quantity: Quantity) -> Point:
        measure, sample, n_used = quantity.measure, self.sample(quantity), len(self.used)
        scores, causes = self._by_part(quantity, "folds", self.bounds, strict=n_used > 1)
        if measure.additive and self.pool:  # on the scale of one fold, so that the subgroups add up to the whole
            return Point(float(scores.sum()) / (self.record.design.n_splits - len(self.model.failures)), scores, True)
        if n_used == 1:
            note = causes.describe(quantity.name) if causes and quantity.fill is None else ""
            return Point(float(scores[0]), scores, note=note)
        cause = str(causes or "")
        has_classes = sample.classes is not None or measure.needs == "partition"
        if has_classes and not (measure.row_mean or measure.within_class) and quantity.fill is None:
            # F1 or kappa in a fold of one class is 0 by arithmetic, which says nothing of the model.
            one_class = self.one_class_folds(sample.truth)
            if one_class.any():
                scores, cause = np.where(one_class, np.nan, scores), "y_true holds only one class"
        n_undefined = int(np.isnan(scores).sum())
        why = f"{quantity.name} is undefined in {n_undefined:,} of {n_used:,} folds ({cause})" if n_undefined else ""
        if measure.needs == "values" and not (measure.row_mean or why) and self.small_folds.any():
            why = f"The folds are too small for {quantity.name}"
        if measure.additive or not (why or self.pool):
            return Point(float(scores.mean()), scores, note=self._small_fold_bias(quantity, float(scores.mean())))
        if measure.needs == "partition":
            return Point(math.nan, scores, note=f"{why}. Clusters of different folds cannot be pooled." if why else "")
        values, causes = self._by_part(quantity, "repeats", self.repeat_bounds, strict=False)
        source = "each repeat's pooled predictions" if len(values) > 1 else "the pooled predictions"
        if np.isnan(values).any():
            (values, causes), source = quantity.quietly(sample.summary), "the pooled predictions of all splits"
        remark = causes.describe(quantity.name) if causes and causes.found and quantity.fill is None else ""
        pooling = "" if self.pool or np.isnan(values).any() else f"{why}, so the estimate is from {source}."
        return Point(float(np.mean(values)), scores, True, f"{pooling} {remark}".strip())

    def _small_fold_bias(self, quantity: Quantity, mean: float) -> str:
        """A ratio or a slope has a long tail in small folds, which drags their mean."""
        measure = quantity.measure
        if self.record.classes is None or measure.row_mean or measure.range[1] < math.inf:
            return ""
        whole = float(quantity.quietly(self.once_each(quantity).summary)[0])
        if not abs(mean - whole) > 0.05 * max(abs(whole), 1):
            return ""
        return f"Small folds bias the mean {quantity.name}. Over all the predictions at once, it is {number(whole)}."

    def by_split(self, scores: FloatArray) -> FloatArray:
        everywhere = np.full(self.record.design.n_splits, np.nan)
        everywhere[self.used] = scores
        return everywhere

    @property
    def n_different(self) -> float:
        return self.record.design.n_different * len(self.used) / self.record.design.n_splits

    @property
    def folds_per_pass(self) -> float:
        """How many folds it takes to test every row once."""
        return float(np.count_nonzero(np.bincount(self.rows)) * len(self.used) / len(self.rows))

    def fold_variance(self, scores: FloatArray) -> float:
        """Nadeau and Bengio's variance of the mean score."""
        if self.n_different < 1.5:
            return math.nan
        return float(scores.var(ddof=1)) * (1 / self.n_different + self.record.design.test_to_train)

    @cached_property
    def df(self) -> float:
        """The degrees of freedom of a variance between folds."""
        units = self.rows if self.record.groups is None else self.record.groups.codes[self.rows]
        return max(min(self.n_different, float(np.count_nonzero(np.bincount(units)))) - 1, 1.0)

    def evidence(self, quantity: Quantity, fold_variance: float | None = None) -> Evidence:
        groups = self.record.groups
        units = groups.codes[self.rows] if groups is not None else None if self.share is None else self.rows
        sample, inflation = self.once_each(quantity), self.record.design.inflation
        return Evidence(quantity, sample, units, groups is not None, self.weight, inflation, fold_variance)

    def estimate(self, quantity: Quantity, level: float) -> Estimate:
        point, design = self.point(quantity), self.record.design
        variance = math.nan if point.pooled else self.fold_variance(point.scores)
        if quantity.measure.needs == "partition" and len(self.used) > 1:
            fixed = FixedScores(point.scores, point.value, variance, self.df, quantity.measure.range)
            result = fixed_estimate(quantity.name, fixed, self.model, level)
        else:
            evidence = self.evidence(quantity, None if math.isnan(variance) else variance)
            if point.pooled and not self.pool and quantity.measure.needs == "scores":
                evidence = replace(evidence, inflation=evidence.inflation * POOLING)
            result = default_interval(evidence, point.value, level, N_RESAMPLES, self.record.seed, _N_FOR_VARIANCE)
            result = replace(result, method="corrected_" * design.refits + result.method)
        note = f"{point.note} {result.note}".strip()
        return signed(replace(result, n_undefined=point.n_undefined, note=note), quantity.sign)
