"""Splits that are drawn alike, so that a tested row also trains other fits."""

from .._inference.variance._deviations import Deviations, n_repeats_of
from .._inference.variance._refitting import refitted, site_deviations
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import counted
from ._dependence import dependence_of, units_of
from ._scheme import Scheme, pooled


class Resampling(Scheme):
    kind, resamples = "sub-sampling", True

    def __str__(self) -> str:
        return counted(self.n_splits, "sub-sampling split")

    @property
    def subject(self) -> str:
        """Fits on under three quarters of the rows can fall far short of the one on all of them."""
        if (share := 1 / (1 + self.test_to_train)) > 0.74:
            return super().subject
        return (
            f"each model as it was fitted in these splits, on {share:.0%} of the rows; one fitted on all may do better"
        )

    def allowance(self, held: HeldOut, of_units: Deviations) -> Deviations:
        return super().allowance(held, of_units) if self.is_one_split else refitted(held, of_units, n_repeats_of(held))


class Bootstrap(Resampling):
    kind = "bootstrap"

    def __str__(self) -> str:
        return f"the out-of-bag rows of {counted(self.n_splits, 'bootstrap resample')}"


class CrossValidation(Resampling):
    kind, tests_every_row = "k-fold", True

    def __str__(self) -> str:
        n_repeats = self.repeats[-1] + 1
        return (
            f"{f'{n_repeats} repeats of ' if n_repeats > 1 else ''}{self.n_splits // n_repeats}-fold cross-validation"
        )


class FiveByTwo(CrossValidation):
    kind = "5x2"

    def __str__(self) -> str:
        return "5×2 cross-validation"


class LeaveOneOut(CrossValidation):
    kind, leaves_one_out = "leave-one-out", True

    def __str__(self) -> str:
        return "leave-one-out cross-validation"


class SitesLeftOut(CrossValidation):
    kind = "leave-one-group-out"

    def __str__(self) -> str:
        return "leave-one-group-out cross-validation"

    def deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        """Where rows are ranked within their site alone, only the sites' scores show how the measure varies."""
        point, is_by_site = pooled(held, measure), dependence_of(held.record).has_independent_units
        if is_by_site and measure.needs.is_an_order and len(held.used) > 1 and point.is_mean_of_folds:
            return refitted(held, site_deviations(held, point, units_of(held, measure).df), 1)
        return super().deviations(held, measure)
