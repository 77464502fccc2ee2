"""Which published methods fit a design and a measure, and their results. Those that do not fit are refused."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from .._designs._dependence import dependence_of, units_of
from .._designs._resampling import FiveByTwo
from .._designs._scheme import deviations, is_plain_test_set, pooled, scheme_of
from .._inference import _paired, _published, _tests
from .._inference._pooling import MEAN_OF_FOLDS, ONE_SPLIT
from .._inference._published_in_time import diebold_mariano, newey_west
from .._inference._results import Comparison, Estimate, after_methods, with_notes, with_sign, without_interval
from .._inference.intervals._student import T_INTERVAL, smoothing_methods
from .._inference.variance._deviations import INFLUENCE
from .._inference.variance._folds import nadeau_bengio
from .._inference.variance._time import FEWEST_TIMES
from .._inputs import check_choice
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import listing
from .._utils._typing import FloatArray

INTERVALS = (*_published.ON_A_TEST_SET, "nadeau_bengio", "newey_west")
IN_TIME = ("newey_west", "diebold_mariano")
TESTS = (*IN_TIME, "mcnemar", "delong", "bootstrap", "nadeau_bengio", "influence", "paired_t_5x2", "combined_f_5x2")
Obstacles = Mapping[str, str | None]  # for each method, why it does not fit; None if it does


@dataclass(frozen=True, eq=False)
class Scored:
    """One model's results for one measure, in the sign that it was asked for."""

    held: HeldOut
    name: str
    measure: Measure
    scores: FloatArray  # of the splits that have predictions


def _obstacle_under_resampling(method: str, scored: Scored) -> str | None:
    """Why 'nadeau_bengio', 'influence' or a 5×2 test does not fit these splits, or None if it does."""
    held, design = scored.held, scored.held.record.design
    scheme = scheme_of(held.record)
    if scheme.is_one_split or not (scheme.resamples and dependence_of(held.record).has_independent_units):
        return "is for several splits that are drawn alike, as in cross-validation"
    if method.endswith("5x2"):
        return None if isinstance(design, FiveByTwo) else "needs five repeats of two folds, as FiveByTwoCV gives"
    if method == "influence":
        if scored.measure.is_stored:
            return f"needs each row's loss, and {scored.name} was scored by split during the run"
        if not scheme.tests_every_row:
            return "needs cross-validation in which each repeat tests every row once"
        return _published.obstacle_to_cross_validated_influence(held, units_of(held, scored.measure))
    return None


def _obstacle_to_one_test_set(scored: Scored) -> str | None:
    if not is_plain_test_set(scored.held):
        return "is for one test set of rows in no order"
    if scored.measure.is_stored:
        return f"needs the measure's function, and {scored.name} was scored during the run; pass the function"
    return None


def _obstacle_in_time(method: str, scored: Scored) -> str | None:
    held, measure = scored.held, scored.measure
    if held.record.timeline is None or not held.record.target.supervised:
        return "needs the rows' times; pass time="
    if held.record.groups is not None:
        return "allows for time alone, and there are groups; declare them as series= if they are not held out"
    if measure.is_stored or (by_time := deviations(held, measure)).source != "influence":
        return f"needs each time's influence on the measure, which {scored.name} does not give"
    if method == "diebold_mariano" and not (measure.structure.row_mean or measure.structure.loss):
        return f"compares mean losses, and {scored.name} is not one"
    return f"needs {FEWEST_TIMES} or more tested times" if len(by_time.ids) < FEWEST_TIMES else None


def check_lags(lags: int | None, method: str) -> None:
    if lags is not None and method not in IN_TIME:
        raise ValueError(f"lags is for method={listing(IN_TIME, 'or')}, and method is {method!r}. Leave it out.")


def interval_obstacle(method: str, scored: Scored) -> str | None:
    """Why the interval does not fit, as the rest of a sentence that starts with its name. None if it fits."""
    if replicate := scored.held.record.design.replicate:
        return f"does not allow for the differences between {replicate}s"
    if method in IN_TIME:
        return _obstacle_in_time(method, scored)
    if method == "nadeau_bengio" or (method == "influence" and not is_plain_test_set(scored.held)):
        return _obstacle_under_resampling(method, scored)
    if obstacle := _obstacle_to_one_test_set(scored):
        return obstacle
    return _published.ON_A_TEST_SET[method].obstacle(units_of(scored.held, scored.measure))


def test_obstacle(method: str, scored: Scored) -> str | None:
    """Why the test does not fit, as the rest of a sentence that starts with its name. None if it fits."""
    if scored.held.record.design.replicate:
        return interval_obstacle(method, scored)
    if method in IN_TIME:
        return _obstacle_in_time(method, scored)
    if method not in ("mcnemar", "delong", "bootstrap"):
        return _obstacle_under_resampling(method, scored)
    if (obstacle := _obstacle_to_one_test_set(scored)) or method == "bootstrap":
        return obstacle
    units = units_of(scored.held, scored.measure)
    if method == "delong":
        return _published.obstacle_to_delong(units)
    if units.are_plain_rows and not _paired.is_paired_proportion(units):
        return f"is for accuracy, sensitivity, specificity and their complements, not for this {scored.name}"
    return _published.obstacle_to_proportion(units)


def _refuse_unless_fitting(method: str, scored: Scored, obstacles: Obstacles) -> None:
    """Raise a ValueError if `method` has an obstacle, and name the methods that have none."""
    if obstacle := obstacles[method]:
        fitting = listing(["auto", *(name for name, other in obstacles.items() if other is None)], "or", 20)
        raise ValueError(
            f"method={method!r} {obstacle}. For {scored.name} in {scored.held.record.design}, use {fitting}."
        )


def _undefined_folds(method: str, scored: Scored) -> str:
    """The note that says why there is no interval when some folds have no score."""
    return (
        f"method={method!r} needs a value in every fold, and {scored.name} has none in "
        f"{np.isnan(scored.scores).sum():,} of {len(scored.scores):,}. Use method='auto'."
    )


def _influence(scored: Scored) -> _published.CrossValidatedInfluence:
    """The cross-validated estimate and each prediction's influence on it, negated for a 'neg_' measure."""
    sign = scored.measure.sign
    natural = _published.cross_validated_influence(scored.held, scored.measure, sign * scored.scores)
    return replace(natural, value=sign * natural.value, influence=sign * natural.influence)


def published_interval(method: str, scored: Scored, level: float, lags: int | None = None) -> Estimate:
    """The estimate with the interval that `method` names. Raises a ValueError if that method does not fit.

    `lags` is for 'newey_west'.
    """
    check_choice(method, "method", ["auto", *INTERVALS])
    if interval_obstacle(method, scored):
        _refuse_unless_fitting(method, scored, {name: interval_obstacle(name, scored) for name in INTERVALS})
    held, measure = scored.held, scored.measure
    if is_plain_test_set(held):
        point = pooled(held, measure)
        units = replace(units_of(held, measure), n_draws=_paired.N_RESAMPLES)
        result = after_methods((ONE_SPLIT,), _published.test_set_interval(method, point.value, units, level))
        return with_sign(with_notes(result, point.note, result.note), measure.sign)
    if method in IN_TIME:
        point, variance = pooled(held, measure), newey_west(deviations(held, measure).values[0], lags)
        bounds = _published.symmetric_bounds(measure.sign * point.value, variance, measure.range, level)
        used = (
            point.method,
            *units_of(held, measure).methods[:1],
            INFLUENCE,
            *variance.methods,
            _published.NORMAL_INTERVAL,
        )
        return _published.published_estimate(method, scored.name, measure.sign * point.value, bounds, used, level)
    if np.isnan(scored.scores).any() or len(scored.scores) < 2:
        return without_interval(scored.name, math.nan, method, level, _undefined_folds(method, scored))
    if method == "influence":
        influence = _influence(scored)
        value, variance = influence.value, influence.variance(held)
        methods = (*variance.methods, _published.NORMAL_INTERVAL)
    else:
        value, variance = float(scored.scores.mean()), nadeau_bengio(scored.scores, held.record.design.test_to_train)
        methods = (MEAN_OF_FOLDS, *variance.methods, T_INTERVAL)
    bounds = _published.symmetric_bounds(value, variance, measure.range, level)
    if not measure.is_stored:
        methods += (*units_of(held, measure).methods[:1], *smoothing_methods(measure))
    return _published.published_estimate(method, scored.name, value, bounds, methods, level)


def _test_on_one_split(method: str, first: HeldOut, second: HeldOut, measure: Measure, level: float) -> Comparison:
    """The paired bootstrap, DeLong's or McNemar's test of two models on one test set."""
    a, b = units_of(first, measure), units_of(second, measure)
    if method == "bootstrap":
        result = _paired.bootstrap_test(a, b.sample, level, _paired.N_RESAMPLES, always_resample=True)
    else:
        result = (_paired.delong_test if method == "delong" else _paired.mcnemar_test)(a, b, level)
    return _tests.test_after((ONE_SPLIT,), _tests.rescaled(result, measure.sign))


def _test_under_resampling(method: str, first: Scored, second: Scored, level: float) -> Comparison:
    """The influence test, Nadeau and Bengio's or a 5×2 test. The result is NaN if a split has no score."""
    differences = first.scores - second.scores
    if np.isnan(differences).any() or len(differences) < (10 if method.endswith("5x2") else 2):
        return _tests.no_test("none", level)
    if method == "influence":
        difference = _influence(first).minus(_influence(second))
        return _tests.t_test(difference.value, difference.variance(first.held), method, level)
    if method == "nadeau_bengio":
        result = _tests.corrected_t(differences, first.held.record.design.test_to_train, level)
    else:
        test = _tests.paired_t_5x2 if method == "paired_t_5x2" else _tests.combined_f_5x2
        result = test(differences.reshape(5, 2), level)
    return _tests.test_after((MEAN_OF_FOLDS,), result)


def _test_in_time(
    method: str, first: HeldOut, second: HeldOut, measure: Measure, level: float, lags: int | None
) -> Comparison:
    """The Newey-West or Diebold-Mariano test, from each time's influence on the two estimates."""
    a, b = pooled(first, measure), pooled(second, measure)
    of_a, of_b = deviations(first, measure).values[0], deviations(second, measure).values[0]
    if method == "newey_west":
        result = _tests.test_after(
            (INFLUENCE,), _tests.t_test(a.value - b.value, newey_west(of_a - of_b, lags), method, level)
        )
    else:
        if measure.structure.power != 1:  # for a root such as RMSE, a − b = (a² − b²) / (a + b)
            of_a, of_b = (2 * x.value * of_x / (a.value + b.value or 1) for x, of_x in ((a, of_a), (b, of_b)))
        result = diebold_mariano(a.value - b.value, of_a - of_b, lags, level)
    return _tests.test_after((a.method, *units_of(first, measure).methods[:1]), _tests.rescaled(result, measure.sign))


def published_test(method: str, first: Scored, second: Scored, level: float, lags: int | None = None) -> Comparison:
    """Test the first model minus the second by `method`, on the splits that they share. Raises if it does not fit."""

    if test_obstacle(method, first):
        _refuse_unless_fitting(method, first, {name: test_obstacle(name, first) for name in TESTS})
    if method in IN_TIME:
        result = _test_in_time(method, first.held, second.held, first.measure, level, lags)
    elif is_plain_test_set(first.held):
        result = _test_on_one_split(method, first.held, second.held, first.measure, level)
    else:
        result = _test_under_resampling(method, first, second, level)
    return result if math.isnan(result.pvalue) else replace(result, method=method)
