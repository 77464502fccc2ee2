"""The default interval for each kind of measure."""

from collections.abc import Callable

from .._results import Estimate, after_methods, without_interval
from .._units import Units, censoring_methods
from ..variance._test_set import test_set_variance
from ..variance._variance import Variance
from ._auc import ScaledNewcombe
from ._binomial import ModifiedWilson, ScaledWilson, WilsonAtCut, WilsonForShare
from ._dirichlet import Dirichlet
from ._gamma import Gamma, Poisson
from ._interval import Interval, estimate_with, reason_for_no_interval
from ._student import Distance, Student, StudentOnScale

# By a measure's `kind`. The first interval that fits the predictions is taken.
BY_MEASURE: dict[str, tuple[Interval, ...]] = {
    "counts": (ModifiedWilson(), Dirichlet(), ScaledWilson()),
    "unbounded counts": (Dirichlet(), Student()),
    "auc": (ScaledNewcombe(), ScaledWilson()),
    "marks": (ModifiedWilson(), Student()),
    "share": (WilsonForShare(),),
    "ranking": (ScaledWilson(),),
    "top rows": (WilsonAtCut(),),
    "reweighted": (StudentOnScale(),),
    "loss": (Gamma(),),
    "count ratio": (Poisson(), Student()),
    "distance": (Distance(),),
    "other": (Student(),),
}


def interval_for(units: Units) -> Interval:
    """The first of the intervals for this kind of measure that fits these predictions."""
    return next(interval for interval in BY_MEASURE[units.measure.structure.kind] if interval.fits(units))


def with_interval(
    interval: Interval, value: float, units: Units, variance: Callable[[], Variance], level: float
) -> Estimate:
    """`value` with this interval, or with a note on why it has none. `variance` is called only if there is one."""
    if (reason := reason_for_no_interval(interval, value, units)) is not None:
        result = without_interval(units.measure.name, value, interval.method.name, level, reason)
    else:
        result = estimate_with(interval, value, variance(), units, level)
    return after_methods(censoring_methods(units.measure, units.sample), result)


def test_set_estimate(value: float, units: Units, level: float) -> Estimate:
    """`value` with the default interval for a fixed model on a test set, in the measure's natural sign."""
    interval = interval_for(units)
    return with_interval(interval, value, units, lambda: test_set_variance(units, interval.has_formula), level)
