"""How the predictions were made, and so how they become an estimate with a variance.

An estimate's *deviations* say how far each unit, bootstrap resample or fold moves it. They give its variance, and those
of two models can be subtracted for a paired test. A measure's *natural sign* is the one without 'neg_'.
"""

from dataclasses import replace
from functools import partial
from typing import ClassVar

from .._inference._pooling import Pooled, pool_clusters, pool_folds
from .._inference._results import Estimate, after_methods, notes_of, with_notes
from .._inference.intervals._defaults import interval_for, with_interval
from .._inference.variance._deviations import Deviations, unit_deviations
from .._inference.variance._folds import fold_deviations
from .._inference.variance._test_set import OnTestSet, test_set_variance
from .._inference.variance._variance import Variance
from .._measures._measure import Measure
from .._record._design import Design
from .._record._held_out import HeldOut
from .._record._history import flat_series_note
from .._record._record import Record
from ._dependence import dependence_of, units_of


class Scheme(Design):
    """The questions that each way of validating answers. `str` gives its name in a caption."""

    test: ClassVar[str] = "repeated_influence"  # the name of its t test between two models
    resamples: ClassVar[bool] = False  # several splits are drawn alike, as the published corrections assume
    tests_every_row: ClassVar[bool] = False  # once in each repeat
    note_on_comparing: ClassVar[str] = ""
    # The replicates' part of the variance: as a column, after an interval, and in a sentence.
    share: ClassVar[tuple[str, ...]] = ()

    @property
    def is_one_split(self) -> bool:
        return self.n_different == 1

    @property
    def subject(self) -> str:
        """The fit whose true performance the interval is for."""
        return "each model fitted on all the rows"

    def pool(self, held: HeldOut, measure: Measure) -> Pooled:
        """The point estimate."""
        return pool_folds(held, measure)

    def allowance(self, held: HeldOut, of_units: Deviations) -> Deviations:
        """The deviations, with what refitting adds to their variance."""
        return OnTestSet(**vars(of_units), inflation=self.inflation)

    def pairable_deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        """Deviations that can be combined with those of any other model or subgroup of the same record."""
        return held.cached(
            "by unit",
            measure,
            lambda: dependence_of(held.record).deviations(held, measure, partial(self.allowance, held)),
        )

    def deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        return self.pairable_deviations(held, measure)

    def with_interval(self, held: HeldOut, measure: Measure, level: float) -> Estimate:
        units = units_of(held, measure)
        interval = dependence_of(held.record).interval(units)
        return with_interval(interval, pooled(held, measure).value, units, lambda: variance(held, measure), level)

    def interval_name(self, name: str, held: HeldOut) -> str:
        """The interval's name as users see it, with a prefix that says which variance the design gave it.

        A t interval that allows for refitting is 'refitting_t', because 'corrected_t' names Nadeau and Bengio's method.
        """
        if prefix := dependence_of(held.record).name:
            return f"{prefix}_{name}"
        if not self.refits:
            return name
        return "refitting_t" if name == "t" else f"corrected_{name}"

    def test_name(self, held: HeldOut) -> str:
        prefix = dependence_of(held.record).name
        return f"{prefix}_t" if prefix else "paired_bootstrap" if self.is_one_split else self.test


class Clusterings(Scheme):
    """Several splits of a clusterer, whose folds cannot be pooled, since each names its clusters as it likes."""

    resamples, is_one_split = True, False

    def pool(self, held: HeldOut, measure: Measure) -> Pooled:
        return pool_clusters(held, measure)

    def pairable_deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        return self.allowance(held, unit_deviations(held, units_of(held, measure)))

    def deviations(self, held: HeldOut, measure: Measure) -> Deviations:
        if len(held.used) > 1 and pooled(held, measure).is_mean_of_folds:
            return fold_deviations(held, pooled(held, measure), credit_repeats=False)
        return self.pairable_deviations(held, measure)

    def test_name(self, held: HeldOut) -> str:
        return "paired_bootstrap"


def scheme_of(record: Record) -> Scheme:
    design = record.design
    assert isinstance(design, Scheme)
    is_of_clusters = not (record.target.supervised or design.replicates) and design.n_splits > 1
    return Clusterings(**design.facts) if is_of_clusters else design


def is_plain_test_set(held: HeldOut) -> bool:
    """Whether one fit was tested on independent rows or groups."""
    return scheme_of(held.record).is_one_split and dependence_of(held.record).has_independent_units


def pooled(held: HeldOut, measure: Measure) -> Pooled:
    if measure.is_stored:
        held.require(measure)
        fixed = held.model.fixed[measure.name]
        return Pooled(fixed.estimate, fixed.scores[held.used], note=fixed.note)
    return held.cached("pooled", measure, lambda: scheme_of(held.record).pool(held, measure))


def deviations(held: HeldOut, measure: Measure) -> Deviations:
    return held.cached("deviations", measure, lambda: scheme_of(held.record).deviations(held, measure))


def pairable_deviations(held: HeldOut, measure: Measure) -> Deviations:
    return scheme_of(held.record).pairable_deviations(held, measure)


def variance(held: HeldOut, measure: Measure) -> Variance:
    """The default variance of the pooled estimate."""
    if not is_plain_test_set(held):
        return deviations(held, measure).variance()
    units = units_of(held, measure)
    return test_set_variance(units, interval_for(units).has_formula, held.record.design.inflation)


def estimate_of(held: HeldOut, measure: Measure, level: float) -> Estimate:
    """The pooled estimate with its default interval and notes, in the measure's natural sign."""
    point, units, scheme = pooled(held, measure), units_of(held, measure), scheme_of(held.record)
    result = scheme.with_interval(held, measure, level)
    flat = flat_series_note(held.record, measure.reading.season) if measure.reading.season else ""
    result = with_notes(result, point.note, flat, *notes_of(result), units.note if result.high > result.low else "")
    name = scheme.interval_name(result.method, held)
    return replace(after_methods(point.methods, result), method=name, n_undefined=point.n_undefined)
