"""The difference between two models, under the test that fits the design."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import deviations, is_plain_test_set, pairable_deviations, pooled, scheme_of
from .._inference._method import Method, Methods, merged
from .._inference._paired import default_test
from .._inference._pooling import weighted_by_rows
from .._inference._results import Comparison
from .._inference._tests import no_test, rescaled, t_test, test_after, with_unseen_row, within_span
from .._inference._units import censoring_methods
from .._inference.intervals._student import smoothing_methods
from .._inference.variance._deviations import Deviations, weighted_sum
from .._inference.variance._folds import BetweenFolds, fold_deviations
from .._inference.variance._stored import deviations_from
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from ._estimates import NOT_AVAILABLE, scored
from ._named_methods import published_test
from ._stored_scores import as_fixed, check_definitions

NO_TEST = "none"


@dataclass(frozen=True, eq=False)
class Score:
    """One model's estimate, negated for a 'neg_' measure, with the deviations that its variance is computed from.

    There is a deviation for each sampling unit, resample or fold. Subtracting two models' gives a paired variance.
    """

    value: float
    deviations: Deviations | None = None
    methods: Methods = ()  # of pooling and units


@dataclass(frozen=True, eq=False)
class Difference:
    """A test of two models, with their paired deviations where those were computed."""

    test: Comparison
    deviations: Deviations | None = None


def on_shared_folds(held_out: Mapping[str, HeldOut]) -> dict[str, HeldOut]:
    """The same models, without the folds in which any of them failed."""
    first = next(iter(held_out.values()))
    if all(held.model.failures.keys() == first.model.failures.keys() for held in held_out.values()):
        return dict(held_out)

    keep = np.logical_and.reduce([held.keep for held in held_out.values() if held.keep is not None])
    return {name: HeldOut(held.record, held.name, keep, subgroup=held.subgroup) for name, held in held_out.items()}


def _methods_of_estimate(held: HeldOut, measure: Measure) -> Methods:
    """The methods to cite for the point estimate: its pooling, censoring, smoothing and sampling units."""
    units = units_of(held, measure)
    of_measure = (*censoring_methods(measure, units.sample), *smoothing_methods(measure))
    return (*pooled(held, measure).methods, *of_measure, *units.methods)


def score_of(held: HeldOut, name: str, measure: Measure, *, by_folds: bool = False) -> Score:
    """One model's estimate and deviations.

    For stored scores, `by_folds` asks for deviations between folds even if finer ones were kept.
    """
    if not len(held.used):
        return Score(math.nan)
    if (fixed := as_fixed(held, measure)) is None:
        if not math.isfinite(value := measure.sign * pooled(held, measure).value):
            return Score(math.nan)
        return Score(value, deviations(held, measure).times(measure.sign), _methods_of_estimate(held, measure))
    same_folds = not measure.is_stored or len(held.used) + len(held.model.failures) == held.record.design.n_splits
    if same_folds and fixed.deviations is not None and not by_folds:
        methods = tuple(
            Method.from_document(method) for method in fixed.methods if method["step"] in ("pooling", "units")
        )
        return Score(fixed.estimate, deviations_from(fixed.deviations), methods)
    point = weighted_by_rows(held, fixed.scores[held.used])
    value = fixed.estimate if same_folds else point.value
    return Score(value, fold_deviations(held, point, credit_repeats=False), (point.method,))


def paired_scores(held_out: Mapping[str, HeldOut], name: str, measure: Measure) -> dict[str, Score]:
    """The scores of models on the same folds, with deviations of one kind, so that they can be subtracted."""
    if measure.is_stored:
        check_definitions(held_out, measure.name)
    scores = {model: score_of(held, name, measure) for model, held in held_out.items()}
    known = [score.deviations for score in scores.values() if score.deviations is not None]
    if all(known[0].pairs_with(other) for other in known):
        return scores
    if measure.is_stored:
        return {model: score_of(held, name, measure, by_folds=True) for model, held in held_out.items()}
    for model, held in held_out.items():
        if scores[model].deviations is not None:
            scores[model] = replace(scores[model], deviations=pairable_deviations(held, measure).times(measure.sign))
    return scores


def weighted_score(members: Sequence[HeldOut], weights: Sequence[float], name: str, measure: Measure) -> Score:
    """A weighted sum of the estimates of several sets of predictions for the same rows."""
    held_out = on_shared_folds({str(place): held for place, held in enumerate(members)})
    scores = list(paired_scores(held_out, name, measure).values())
    known = [score.deviations for score in scores if score.deviations is not None]
    if len(known) < len(scores):
        return Score(math.nan)
    value = math.fsum(weight * score.value for weight, score in zip(weights, scores, strict=True))
    is_rounding = abs(value) <= 1e-14 * max(abs(score.value) for score in scores)
    return Score(0.0 if is_rounding else value, weighted_sum(known, weights), merged(*(s.methods for s in scores)))


def _test_name(held: HeldOut, difference: Deviations) -> str:
    if isinstance(difference, BetweenFolds):
        return "corrected_t" if difference.is_published else "fold_t"
    return scheme_of(held.record).test_name(held)


def _on_one_split(first: HeldOut, second: HeldOut, measure: Measure, level: float) -> Comparison:
    """The default paired test of two models on a single test set."""
    if not len(first.used) or not math.isfinite(pooled(first, measure).value - pooled(second, measure).value):
        return no_test(NO_TEST, level)
    test = default_test(units_of(first, measure), units_of(second, measure), level, first.record.design.inflation)
    methods = merged(_methods_of_estimate(first, measure), _methods_of_estimate(second, measure))
    return _guarded(test_after(methods, rescaled(test, measure.sign)), first, second, measure)


def _cost_of_a_miss(held: HeldOut, measure: Measure) -> float:
    """How far a measure of two classes moves for each row of the rarer that is predicted as a typical other row is.

    It is the mean over the best-predicted half, since in the top rows another may take the place of one.
    """
    target = held.record.target
    if not (target.two_classes and measure.direction) or measure.reading.raw or measure.structure.additive:
        return 0.0
    given, truth = target.pick(measure.reading_for(target), held.predictions), target.values[held.rows]
    if given is None or not np.ptp(truth):
        return 0.0
    rare = int(np.bincount(truth).argmin()) if 2 * truth.sum() != len(truth) else target.two_classes.positive
    order = np.argsort(given == rare if given.ndim == 1 else given[:, rare], kind="stable")
    own, others = order[truth[order] == rare], order[truth[order] != rare]
    missed, best = given.copy(), own[len(own) // 2 :]
    missed[best] = given[others[len(others) // 2]]
    before, after = (measure.value_of(target, held.rows, each, held.weight) for each in (given, missed))
    n_missed = len(best) * len(held.tested_rows) / len(held.rows)
    return abs(after - before) / n_missed if np.isfinite([before, after]).all() else 0.0


def _effect_of_one_row(first: HeldOut, second: HeldOut, measure: Measure) -> float:
    """How far one more row on which the models disagree could move their difference. 0 if that has no bound.

    Models that agree on nearly all of a few events may yet differ much. Until their predictions differ somewhere,
    a whole group may stand in for that row.
    """
    low, high = measure.range
    if measure.is_stored or not first.record.target.supervised:
        return 1 / len(first.tested_rows) if math.isfinite(high - low) else 0.0
    a, b = (units_of(held, measure) for held in (first, second))
    n_rows, n_units = (max(min(counts), 1.0) for counts in ((a.n_rows, b.n_rows), (a.n_units, b.n_units)))
    if measure.structure.kind == "marks":
        span = float(np.ptp(np.append(a.sample.prediction, b.sample.prediction))) or 1.0
    else:
        span = (
            1.0
            if math.isfinite(high - low)
            else n_rows * max(_cost_of_a_miss(held, measure) for held in (first, second))
        )
    n_differing = (
        0.0 if len(a.sample) != len(b.sample) else np.count_nonzero(a.sample.prediction != b.sample.prediction)
    )
    return span / n_rows * (n_differing + n_rows / n_units) / (n_differing + 1)


def _guarded(test: Comparison, first: HeldOut, second: HeldOut, measure: Measure) -> Comparison:
    """A default test, with an interval that is not narrow by luck, and not beyond the measure's range."""
    widened = with_unseen_row(test, _effect_of_one_row(first, second, measure))
    return within_span(widened, measure.range[1] - measure.range[0])


def difference(
    first: HeldOut,
    second: HeldOut,
    name: str,
    measure: Measure,
    level: float,
    method: str = "auto",
    lags: int | None = None,
) -> Difference:
    """Test the first model minus the second, on the folds in which neither failed.

    A 'neg_' measure keeps its sign. `method` is 'auto' or the name of a published test, to which `lags` is passed.
    """
    if first.lacks(measure) or second.lacks(measure):
        return Difference(no_test(NOT_AVAILABLE, level))
    pair = on_shared_folds({first.name: first, second.name: second})
    first, second = pair.values()
    test = None
    if method == "auto" and not (measure.is_stored or measure.reading.raw) and is_plain_test_set(first):
        test = _on_one_split(first, second, measure, level)
        if not first.subgroup:  # only a test of the subgroups' interaction would need the deviations
            return Difference(test)
    a, b = paired_scores(pair, name, measure).values()
    gap = 0.0 if math.isclose(a.value, b.value, rel_tol=1e-14) else a.value - b.value
    paired = None if a.deviations is None or b.deviations is None else a.deviations.minus(b.deviations)
    if method != "auto" and len(first.used):
        test = published_test(method, scored(first, name, measure), scored(second, name, measure), level, lags)
        return Difference(test, None if math.isnan(test.pvalue) else paired)
    if paired is None or math.isnan(gap) or math.isnan((variance := paired.variance()).value):
        return Difference(no_test(NO_TEST, level, gap))
    if test is None:
        test = test_after(merged(a.methods, b.methods), t_test(gap, variance, _test_name(first, paired), level))
        test = _guarded(test, first, second, measure)
    return Difference(test, paired)
