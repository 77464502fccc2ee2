"""An evaluation that was made several times: for each run of the models, or for each imputation."""

import math
from typing import ClassVar

import numpy as np

from .._inference._method import Method, merged
from .._inference._pooling import Pooled, mean_of_imputations, mean_of_runs, scale_for_imputations
from .._inference._results import Estimate, critical_value, methods_of
from .._inference._scales import Scale
from .._inference._units import censoring_methods
from .._inference.variance._deviations import Deviations
from .._inference.variance._imputations import across_imputations, rubin
from .._inference.variance._runs import across_runs
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import counted
from .._utils._typing import FloatArray
from ._scheme import Scheme, estimate_of, pairable_deviations, pooled, variance

T_ON_THAT_SCALE = Method("t", "interval", "The interval is a t interval on the scale of the pooling, turned back.")


class Replicates(Scheme):
    prefix: ClassVar[str]  # of the names of its intervals and its test
    is_one_split = False

    def __str__(self) -> str:
        return f"{self.replicates[0]}, in {counted(len(self.replicates), self.replicate)}"

    @property
    def first(self) -> Scheme:
        assert isinstance(self.replicates[0], Scheme)
        return self.replicates[0]

    @property
    def refits(self) -> bool:
        return self.first.refits

    @property
    def in_time(self) -> bool:
        return self.first.in_time

    @property
    def has_past(self) -> bool:
        return self.first.has_past

    @property
    def leaves_one_out(self) -> bool:
        return self.first.leaves_one_out

    @property
    def subject(self) -> str:
        return self.first.subject

    def of_each(self, held: HeldOut, measure: Measure) -> tuple[FloatArray, list[Deviations]]:
        """The estimate and the deviations of each replicate."""
        estimates = np.array([pooled(replicate, measure).value for replicate in held.replicates])
        return estimates, [pairable_deviations(replicate, measure) for replicate in held.replicates]

    def interval_name(self, name: str, held: HeldOut) -> str:
        return f"{self.prefix}_{name}"

    def test_name(self, held: HeldOut) -> str:
        return f"{self.prefix}_t"


class Runs(Replicates):
    """Fits of one recipe that differ by their seed."""

    kind = replicate = "run"
    prefix, share = "runs", ("variance_from_runs", "seeds", "The seeds' share of the variance")

    @property
    def subject(self) -> str:
        return self.first.subject if self.in_time else "each recipe, on average over its seeds"

    def pool(self, held: HeldOut, measure: Measure) -> Pooled:
        return mean_of_runs([pooled(run, measure) for run in held.replicates])

    def pairable_deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        return across_runs(held.name, *self.of_each(held, measure))


class Imputations(Replicates):
    kind = replicate = "imputation"
    prefix, share = "rubin", ("fraction_missing_information", "FMI", "The fraction of missing information")

    def pool(self, held: HeldOut, measure: Measure) -> Pooled:
        return mean_of_imputations(measure, [pooled(imputation, measure) for imputation in held.replicates])

    def pairable_deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        return across_imputations(*self.of_each(held, measure))

    def with_interval(self, held: HeldOut, measure: Measure, level: float) -> Estimate:
        """Pool the imputations' estimates and standard errors by Rubin's rules, on the logit, log or identity scale."""
        if math.isnan(value := pooled(held, measure).value):
            return super().with_interval(held, measure, level)
        parts = [estimate_of(imputation, measure, level) for imputation in held.replicates]
        scale = scale_for_imputations(measure, [part.estimate for part in parts])
        errors = np.array([part.standard_error * scale.slope(part.estimate) for part in parts])
        if scale.name != Scale(*measure.definition.range).name or not (errors > 0).all():
            # At an end of the range there is no scale, and the measure's own interval takes Rubin's variance.
            return super().with_interval(held, measure, level)
        methods = tuple(m for m in merged(*map(methods_of, parts)) if m.step in ("units", "variance"))
        places = np.array([scale.transform(part.estimate) for part in parts])
        total = rubin(places, errors**2, variance(held.replicates[0], measure).df, methods)
        margin = critical_value(level, total.df) * total.standard_error
        low, high = (scale.inverse(scale.transform(value) + side * margin) for side in (-1, 1))
        error = total.standard_error / scale.slope(value)
        used = (*censoring_methods(measure, held.sample(measure)), *total.methods, T_ON_THAT_SCALE)
        return Estimate(
            measure.name, value, low, high, error, "t", level, _methods=used, _replicate_share=total.replicate_share
        )
