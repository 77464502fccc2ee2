"""Step 1: how the splits' predictions become one estimate. `benchmarks/folds.py` is the evidence.

The mean of the folds' scores is right if the folds are as equal as the rows allow, unweighted, and large enough for
the measure. Otherwise each repeat's predictions are pooled (Forman and Scholz, 2010). Scores from different fits need
not share a scale (Parker et al., 2007), so a measure of ranking compares rows within their own fold where it can.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from .._measures._definition import FoldSize
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._table import Advice
from .._utils._text import joined
from .._utils._typing import FloatArray
from ._constants import ROWS_PER_FOLD
from ._left_out import shifted_by_leaving_out
from ._method import Method, Methods, cited, merged
from ._scales import Scale

ONE_SPLIT = Method("one_split", "pooling", "The estimate is the value on all the tested rows.")
MEAN_OF_FOLDS = Method("mean_of_folds", "pooling", "The estimate is the mean of the splits' values.")
SUM_PER_FOLD = Method("sum_per_fold", "pooling", "The estimate is the sum over the rows of one split, on average.")
FOLDS_BY_ROWS = Method(
    "folds_by_rows", "pooling", "The estimate is the mean of the splits' values, weighted by their rows."
)
FOLDS_BY_CLASSES = Method(
    "folds_by_classes",
    "pooling",
    "The estimate is the mean of the splits' values, each weighted by mn / (m + n) of its class sizes m and n, as in "
    "the stratified rank test ({}).",
    cited("van_elteren_1960"),
)
POOLED = Method(
    "pooled",
    "pooling",
    "The estimate is from the held-out predictions pooled across the splits ({}), and averaged over any repeats.",
    cited("forman_2010"),
)
POOLED_AND_RESCALED = Method(
    "pooled_and_rescaled",
    "pooling",
    "The estimate is from the held-out predictions pooled across the splits, with our own correction for differences "
    "in scale between the fitted models: its logit is raised by as much as the real folds outscore folds of the same "
    "sizes that are drawn from the pool.",
)

_FEWEST_ROWS = 3  # on fewer, a custom function may fail
_FEWEST_SHUFFLES, _MOST_SHUFFLED_ROWS = 20, 100_000
_NEGLIGIBLE = 0.01  # as a share of the value


MEAN_OF_RUNS = Method("mean_of_runs", "pooling", "That is done for each run, and the runs' values are averaged.")
WITHHELD = Method("withheld", "pooling", "No estimate is given, because the splits themselves would decide it.")


@dataclass(frozen=True, eq=False)
class Pooled:
    """A point estimate, not negated for a 'neg_' measure, with the splits' scores and how they were pooled."""

    value: float
    scores: FloatArray  # of the splits that have predictions
    method: Method = MEAN_OF_FOLDS
    note: str = ""
    shares: FloatArray | None = None  # the folds' weights, where they are not equal
    within: Methods = ()  # how the splits of each run or imputation were pooled first

    @property
    def methods(self) -> Methods:
        return (*self.within, self.method)

    @property
    def n_undefined(self) -> int:
        return int(np.isnan(self.scores).sum())

    @property
    def is_mean_of_folds(self) -> bool:
        return self.method in (ONE_SPLIT, MEAN_OF_FOLDS, SUM_PER_FOLD, FOLDS_BY_ROWS, FOLDS_BY_CLASSES)


@dataclass(frozen=True, eq=False)
class FoldScores:
    """The measure in each fold, NaN where it is undefined. `remarks` are on values that rest on a convention."""

    values: FloatArray
    undefined: str  # a sentence on the folds that have no value, if there are any
    remarks: str


def is_ranking(measure: Measure) -> bool:
    """Whether the measure compares the scores of different rows."""
    return measure.needs.is_an_order and not measure.structure.row_mean


def _inequality(held: HeldOut) -> str:
    """The start of a note that says why the folds do not count equally."""
    return "The folds differ in size" if held.has_equal_weights else "The rows have weights"


def _scores_of_large_folds(held: HeldOut, measure: Measure) -> FloatArray | None:
    """Each fold's score, with NaN for folds that have too few rows or lack a class. None if no fold is that small.

    A custom function may fail on such folds, so it is not called on them.
    """
    sample = held.sample(measure)
    sizes = sample.sizes(held.bounds)
    fewest = 1 if sizes.shape[1] > 1 else min(ROWS_PER_FOLD[measure.structure.fold_size], _FEWEST_ROWS)
    is_large = sizes.min(axis=1) >= fewest
    if is_large.all():
        return None
    scores = np.full(len(is_large), np.nan)
    for fold in np.flatnonzero(is_large):
        scores[fold] = measure.value(sample.take(slice(*held.bounds[fold : fold + 2])).summary)
    return scores


def _folds_of_one_class(held: HeldOut, measure: Measure) -> FloatArray:
    """A mask of the folds whose score is discarded because they hold only one class.

    F1 or kappa in such a fold is 0 by arithmetic, which says nothing of the model.
    """
    definition, sample = measure.definition, held.sample(measure)
    strata = sample.truth if definition.needs.has_arbitrary_labels else sample.strata
    needs_one_class_only = (
        definition.structure.row_mean or definition.structure.within_class or definition.needs.is_about_follow_up
    )
    if needs_one_class_only or measure.fill is not None or not strata.any():
        return np.zeros(len(held.used), dtype=bool)  # type: ignore[return-value]
    return np.minimum.reduceat(strata, held.bounds[:-1]) == np.maximum.reduceat(strata, held.bounds[:-1])


def fold_scores(held: HeldOut, measure: Measure) -> FoldScores:
    """Score each fold. Those of one class, or too small for a custom function, may get NaN."""
    is_custom = measure.reading.raw and held.record.target.supervised and not measure.structure.row_mean
    if is_custom and (scores := _scores_of_large_folds(held, measure)) is not None:
        cause, remarks = "too few rows or classes", ""
    else:
        scores, causes = held.values_by("fold", measure, strict=True)
        cause, remarks = str(causes), " ".join(causes.remarks)
        if not is_custom and (has_one_class := _folds_of_one_class(held, measure)).any():
            scores, cause = np.where(has_one_class, np.nan, scores), "y_true holds only one class"
    n_undefined = int(np.isnan(scores).sum())
    undefined = f"{measure.name} is undefined in {n_undefined:,} of {len(scores):,} folds ({cause})"
    return FoldScores(scores, undefined if n_undefined else "", remarks)


def weighted_by_rows(held: HeldOut, scores: FloatArray) -> Pooled:
    """For scores that cannot be pooled: their mean, in which each row counts by its weight."""
    if held.has_equal_folds or len(scores) == 1:
        return Pooled(float(scores.mean()), scores, MEAN_OF_FOLDS if len(scores) > 1 else ONE_SPLIT)
    shares = np.diff(held.bounds) if held.weight is None else np.add.reduceat(held.weight, held.bounds[:-1])
    shares = shares / shares.sum()
    note = f"{_inequality(held)}, so each fold's score counts by its rows."
    return Pooled(float(np.where(shares > 0, scores, 0.0) @ shares), scores, FOLDS_BY_ROWS, Advice(note), shares)


def _shares_by_classes(held: HeldOut, measure: Measure, scores: FloatArray) -> FloatArray | None:
    """Each fold's weight in a measure of ranking: mn / (m + n) for class sizes m and n, scaled to add up to 1.

    None unless the folds that have a score hold at least half of each class.
    """
    sample = held.sample(measure)
    sizes, has_score = sample.sizes(held.bounds, sample.weight), ~np.isnan(scores)
    if (sizes[has_score].sum(axis=0) < sizes.sum(axis=0) / 2).any():
        return None
    shares = has_score / (1 / np.maximum(sizes, 1e-300)).sum(axis=1)
    return shares / shares.sum() if shares.max() > 1e-200 else None


def _means_of_shuffled_folds(held: HeldOut, measure: Measure, shares: FloatArray) -> FloatArray:
    """For each shuffle of each repeat, the mean score of folds whose rows are drawn from all of it, within classes."""
    sample, rng = held.sample(measure), np.random.default_rng(0)
    blocks = held.repeat_of * (int(sample.strata.max()) + 1) + sample.strata
    places = np.argsort(blocks, kind="stable")
    canonical = sample.canonical_order()  # so that the draws do not depend on the order of the rows
    rank = np.argsort(canonical[np.argsort(held.repeat_of[canonical], kind="stable")])
    n_shuffles = min(math.ceil(_FEWEST_SHUFFLES / (len(held.repeat_bounds) - 1)), _MOST_SHUFFLED_ROWS // len(sample))
    repeats, means = held.repeat_of[held.bounds[:-1]], []
    for _ in range(max(1, n_shuffles)):
        order = np.empty(len(sample), dtype=np.intp)
        order[places] = np.argsort(blocks + rng.random(len(sample))[rank] / 2)
        scores = np.concatenate([measure.value(s) for s in sample.take(order).summaries(held.bounds)])
        weights = np.where(np.isnan(scores), 0.0, shares)
        totals = np.bincount(repeats, weights)
        means += (np.bincount(repeats, np.nan_to_num(scores) * weights)[totals > 0] / totals[totals > 0]).tolist()
    return np.array(means or [np.nan])


def _rescaled(held: HeldOut, measure: Measure, value: float, scores: FloatArray, shares: FloatArray) -> float:
    """The pooled `value`, corrected on the logit scale for differences in scale between the folds' models.

    The correction is the real folds' mean score minus that of shuffled folds. Both have the same small-sample bias, so
    their gap is what pooling loses.
    """
    low, high = measure.definition.range
    values = np.array([value, np.nansum(scores * shares), _means_of_shuffled_folds(held, measure, shares).mean()])
    values = (values - low) / (high - low)
    if np.isnan(values).any() or math.isclose(values[1], values[2], abs_tol=1e-12):
        return value
    pooled, real, shuffled = logit(values.clip(1e-9, 1 - 1e-9))
    return low + (high - low) * float(expit(pooled + real - shuffled))


def pool_predictions(held: HeldOut, measure: Measure, scores: FloatArray, reason: str) -> Pooled:
    """The measure on each repeat's pooled predictions, averaged; on all of them at once if a repeat has no value.

    `reason` says why the folds' scores are not averaged, and starts the note.
    """
    values, causes = held.values_by("repeat", measure, strict=False)
    source = "each repeat's pooled predictions" if len(values) > 1 else "the pooled predictions"
    if np.isnan(values).any() and len(values) > 1:
        values, causes = measure.value_and_causes(held.sample(measure).summary)
        source = "the pooled predictions of all splits"
    value = float(np.mean(values))
    note = "" if math.isnan(value) or not reason else f"{reason}, so the estimate is from {source}."
    remarks = causes.note(measure.name)
    return Pooled(value, scores, POOLED, joined(note, remarks) if remarks else Advice(note))


def smallest_fold(held: HeldOut, measure: Measure, scores: FloatArray) -> float:
    """The rows of the rarest class in the smallest fold that has a score."""
    return float(held.sample(measure).sizes(held.bounds).min(axis=1)[~np.isnan(scores)].min(initial=np.inf))


def _has_large_folds(held: HeldOut, measure: Measure, scores: FloatArray) -> bool:
    """Whether every fold that has a score is large enough for the mean of the scores to be unbiased."""
    size = measure.structure.fold_size
    # A few heavy rows can decide a fold, whatever its size: the average precision of cases and controls rose by a
    # sixth.
    rows_count = held.has_equal_weights or size is FoldSize.BOTH_CLASSES
    if size is FoldSize.ANY or (rows_count and smallest_fold(held, measure, scores) >= ROWS_PER_FOLD[size]):
        return True
    if size is not FoldSize.UNKNOWN or np.isnan(scores).any():
        return False
    # Of a user's function it is not known, so it is tried: folds that are drawn from the pool must score as that does.
    shuffled = _means_of_shuffled_folds(held, measure, np.ones(len(scores)))
    bias = abs(shuffled.mean() - held.values_by("repeat", measure, strict=False)[0].mean())
    noise = 3 * shuffled.std() / math.sqrt(len(shuffled))
    is_telling = is_ranking(measure) or noise <= _NEGLIGIBLE * abs(shuffled.mean())  # else pooling is the safer
    return bool(is_telling and bias <= noise + 1e-12 * np.abs(scores).max())


def without_choice(held: HeldOut, measure: Measure) -> Pooled | None:
    """The estimate from one split, or that of a sum over rows, which no design changes. None in other cases."""
    is_sum = measure.structure.additive and held.n_splits > 1
    if len(held.used) == 1 and not is_sum:
        scores, causes = held.values_by("fold", measure, strict=False)
        return Pooled(float(scores[0]), scores, ONE_SPLIT, causes.note(measure.name))
    if not is_sum:
        return None
    scores = fold_scores(held, measure).values
    parts = scores if np.isfinite(scores).all() else held.values_by("repeat", measure, strict=False)[0]
    return Pooled(float(parts.sum()) / held.n_splits, scores, SUM_PER_FOLD)  # so the subgroups add up to the whole


def pool_folds(held: HeldOut, measure: Measure) -> Pooled:
    """The estimate from folds in no order of time. It is withheld if leaving rows out has made it what it is.

    After a shuffle it is kept, since the splits' bias is then part of what chance gives.
    """
    point = mean_or_pool(held, measure)
    if len(held.used) < 2 or held.model.is_shuffled:
        return point
    reason = shifted_by_leaving_out(held, measure, point.value, is_pooled=point.method is POOLED)
    return Pooled(math.nan, point.scores, WITHHELD, reason) if reason else point


def mean_or_pool(held: HeldOut, measure: Measure) -> Pooled:
    """The mean of the folds' scores if the folds are equal and large, and otherwise the pooled predictions' score.

    A measure of ranking takes a weighted mean of large folds. With small ones, its pooled value is corrected for scale.
    """
    if pooled := without_choice(held, measure):
        return pooled
    folds = fold_scores(held, measure)
    scores, are_large = folds.values, _has_large_folds(held, measure, folds.values)
    if held.has_equal_folds and are_large and not folds.undefined:
        return Pooled(float(scores.mean()), scores, MEAN_OF_FOLDS, folds.remarks)
    reason = folds.undefined or "The folds are too small for the mean of their scores"
    if not (folds.undefined or held.has_equal_folds):
        reason = _inequality(held)
    shares = _shares_by_classes(held, measure, scores) if is_ranking(measure) else None
    if shares is not None and are_large:
        whose = "the other folds'" if folds.undefined else "the folds'"
        note = f"{reason}, so the estimate is the mean of {whose} scores, each weighted by its classes' sizes."
        return Pooled(
            float(np.nansum(scores * shares)),
            scores,
            FOLDS_BY_CLASSES,
            note if folds.undefined else Advice(note),
            shares,
        )
    pooled = pool_predictions(held, measure, scores, reason)
    can_rescale = np.isfinite(measure.definition.range).all() and not (measure.reading.raw and folds.undefined)
    if shares is None or not can_rescale or math.isnan(pooled.value):
        return pooled
    note = f"{pooled.note} It is corrected for differences in scale between the fitted models."
    note = Advice(note) if isinstance(pooled.note, Advice) else note
    return Pooled(_rescaled(held, measure, pooled.value, scores, shares), scores, POOLED_AND_RESCALED, note)


def pool_clusters(held: HeldOut, measure: Measure) -> Pooled:
    """The mean of the folds' scores, weighted by their rows. NaN if any fold has none."""
    if pooled := without_choice(held, measure):
        return pooled
    folds = fold_scores(held, measure)
    if folds.undefined:
        return Pooled(math.nan, folds.values, note=f"{folds.undefined}. Clusters of different folds cannot be pooled.")
    return weighted_by_rows(held, folds.values)


def _of_replicates(value: float, parts: list[Pooled], method: Method) -> Pooled:
    """`value` as the estimate over several runs or imputations, with the scores and methods of all the `parts`."""
    note = next((part.note for part in parts if math.isnan(part.value)), parts[0].note)
    return Pooled(
        value, np.concatenate([part.scores for part in parts]), method, note, within=merged(*(p.methods for p in parts))
    )


def mean_of_runs(runs: list[Pooled]) -> Pooled:
    return _of_replicates(float(np.mean([run.value for run in runs])), runs, MEAN_OF_RUNS)


def scale_for_imputations(measure: Measure, values: list[float]) -> Scale:
    """The scale on which imputations are averaged: the logit or the log, if the measure's range suggests one.

    It is the identity if a value lies at an end of the range, or if the measure is a distance, which is often near 0.
    """
    scale = Scale(*measure.definition.range)
    return scale if all(map(scale.holds, values)) and measure.structure.kind != "distance" else Scale()


def mean_of_imputations(measure: Measure, imputations: list[Pooled]) -> Pooled:
    scale = scale_for_imputations(measure, [each.value for each in imputations])
    value = scale.inverse(float(np.mean([scale.transform(each.value) for each in imputations])))
    text = f"That is done for each imputation, and their values are averaged on the {scale.name} scale."
    return _of_replicates(value, imputations, Method("mean_of_imputations", "pooling", text))
