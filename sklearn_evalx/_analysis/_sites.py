"""A measure at each site, pooled by random effects."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._designs._dependence import units_of
from .._designs._scheme import deviations, variance
from .._inference._constants import FEWEST_EVENTS_AT_A_SITE
from .._inference._random_effects import RandomEffects, hartung_knapp
from .._inference._results import Estimate, critical_value, without_interval
from .._inference._scales import Scale
from .._inference._site_posterior import pool_by_size, pool_proportions
from .._inference.intervals._binomial import ModifiedWilson
from .._inference.intervals._gamma import expected_events
from .._inference.variance._test_set import is_binary_auc
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils import _text
from .._utils._typing import Data
from ._breakdown import Part, counts, subgroup_parts
from ._estimates import estimate


@dataclass(frozen=True, eq=False)
class Site:
    label: Any
    counts: dict[str, Any]
    held: HeldOut
    estimate: Estimate
    note: str = ""
    weight: float = 0.0  # in the mean


@dataclass(frozen=True, eq=False)
class _OnScale:
    """A site's estimate and variance on the scale of the pooling, such as the logit. NaN if it is left out."""

    value: float
    variance: float
    note: str = ""


@dataclass(frozen=True, eq=False)
class SitePooling:
    sites: list[Site]
    effects: RandomEffects
    scale: Scale
    trained_on_sites: bool  # a site's rows also trained the models that it tested


def _site(part: Part, model: str, name: str, measure: Measure, level: float) -> Site:
    """The model's estimate at one site, with its counts of rows and events."""
    held, sizes = part.held_out[model], part.counts()
    if measure.needs.is_about_follow_up and not measure.reading.timed:  # it also counts events after the horizon
        sizes = counts(replace(part.record, target=part.record.target.without_horizon()), part.rows)
    if not len(held.rows):
        return Site(part.label, sizes, held, without_interval(name, math.nan, "", level, "It was never tested."))
    if len(held.used) == 1 and held.record.timeline is None and not held.record.design.replicates:
        # One fitted model scored the whole site, so it gets the variance of a plain test set.
        design = replace(held.record.design, inflation=1.0, n_different=1)
        held = HeldOut(replace(held.record, design=design), model, held.keep, subgroup=True)
    return Site(part.label, sizes, held, estimate(held, name, measure, level))


def _on_scale(site: Site, measure: Measure, scale: Scale) -> _OnScale:
    """The site's value and variance for a normal model, with a note on what was done to get them."""
    (low, high), result = measure.definition.range, site.estimate
    units, error = units_of(site.held, measure), deviations(site.held, measure).variance().standard_error
    if units.n_rows < FEWEST_EVENTS_AT_A_SITE or not error > 1e-12:
        error = float(np.fmax(error, result.standard_error))
    if scale.holds(result.estimate) and error > 1e-12:
        return _OnScale(scale.transform(result.estimate), (error * scale.slope(result.estimate)) ** 2)
    if measure.structure.kind == "count ratio" and not scale.holds(result.estimate):
        return _OnScale(
            math.log(0.5 / expected_events(units)), 2.0, "No events: it is pooled as if it had half of one."
        )
    middle = (result.low + result.high) / 2
    inner_bound = result.high if result.estimate - low < high - result.estimate else result.low
    if not (low < inner_bound < high and middle != inner_bound):
        return _OnScale(math.nan, math.nan, "Left out of the mean: its rows show no variation from which to weigh it.")
    error = abs(scale.transform(inner_bound) - scale.transform(middle)) / critical_value(result.level)
    note = "Its score is at the end of the range, so it is pooled at the middle of its interval."
    return _OnScale(scale.transform(middle), max(error**2, float(scale.name == "logit")), note)


def _pool_counts(sites: list[Site], measure: Measure, level: float) -> RandomEffects:
    """Pool a proportion by a binomial random-effects model, using each site's effective number of trials."""
    shares, trials = np.array([site.estimate.estimate for site in sites]), []
    for site, share in zip(sites, shares.tolist(), strict=True):
        units = units_of(site.held, measure)
        trials.append(
            ModifiedWilson().effective_trials(share, 1.0, units.n_rows, variance(site.held, measure), units, level)
        )
    return pool_proportions(shares * trials, np.array(trials), level)


def _size(site: Site, measure: Measure) -> float:
    """For an AUC, mn / (m + n) of its classes. Otherwise the rows that limit the measure's precision."""
    units = units_of(site.held, measure)
    if not is_binary_auc(units):
        return units.n_rows
    ranking = units.rows.summary
    return units.limiting_rows_per_weight / float(1 / ranking.n_positive + 1 / ranking.n_negative)


def _pool_bounded(sites: list[Site], measure: Measure, level: float) -> RandomEffects:
    """Pool a bounded measure, such as an AUC, taking each site's variance as inversely proportional to its size."""
    low, high = measure.definition.range
    values = (np.array([site.estimate.estimate for site in sites]) - low) / (high - low)
    variances = np.nan_to_num([deviations(site.held, measure).variance().value for site in sites]) / (high - low) ** 2
    effects = pool_by_size(values, variances, np.array([_size(site, measure) for site in sites]), level)
    bounds = {
        key: low + (high - low) * getattr(effects, key) for key in ("mean", "low", "high", "next_low", "next_high")
    }
    return replace(effects, **bounds, tau2=effects.tau2 * (high - low) ** 2)


def _require_two(usable: list[Site], sites: list[Site], name: str) -> None:
    if len(usable) < 2:
        raise ValueError(
            f"{name} has a value at {len(usable):,} of {_text.counted(len(sites), 'site')}, and a meta-analysis needs "
            "two or more. If the groups are patients, pass their sites as by=."
        )


def _check(held: HeldOut, name: str, measure: Measure, by: Data) -> Measure:
    """Return the measure, or raise if it cannot be pooled over sites or if there are no sites."""
    if measure.is_stored:
        raise ValueError(
            f"{name} was scored during the run, on all rows, so it has no value by site. Pass its function."
        )
    if measure.structure.additive or measure.sign < 0:
        raise ValueError(
            f"meta_analysis needs a measure in its natural sign that does not grow with a site, not {name}."
        )
    if by is None and held.record.groups is None:
        raise ValueError("meta_analysis needs sites. Pass groups= when you evaluate, or by= here.")
    held.require(measure)
    return measure


def _trained_on_itself(part: Part, held: HeldOut) -> bool:
    """Whether the first split that tests this site also trains on some of its rows."""
    if not held.record.design.refits or not len(held.used) or part.member is None:
        return False
    train, _ = held.record.splits[held.used[0]]
    return bool(part.member[train].any())


def pool_sites(held: HeldOut, name: str, measure: Measure, by: Data, level: float) -> SitePooling:
    """A random-effects meta-analysis of one model over the sites in `by` or, if that is None, over the groups.

    Proportions and other bounded measures of counts or ranks have models of their own; the rest use Hartung-Knapp.
    """
    record, measure = held.record, _check(held, name, measure, by)
    if by is None and record.groups is not None:
        by = np.array(record.groups.labels, dtype=object)[record.groups.codes]
    parts, scale = list(subgroup_parts(record, {held.name: held}, by)), Scale(*measure.definition.range)
    sites = [_site(part, held.name, name, measure, level) for part in parts]
    usable = [site for site in sites if not math.isnan(site.estimate.estimate) and units_of(site.held, measure).n_rows]
    notes = {site: f"Left out of the mean. {site.estimate.note}" for site in sites if site not in usable}
    _require_two(usable, sites, name)
    if all(units_of(site.held, measure).fraction is not None for site in usable):
        effects, scale = _pool_counts(usable, measure, level), Scale(0.0, 1.0)
    elif measure.structure.kind in ("counts", "auc", "ranking"):
        effects, scale = _pool_bounded(usable, measure, level), Scale()
    else:
        on_scale = {site: _on_scale(site, measure, scale) for site in usable}
        notes |= {site: point.note for site, point in on_scale.items()}
        usable = [site for site, point in on_scale.items() if math.isfinite(point.value + point.variance)]
        _require_two(usable, sites, name)
        values, variances = np.array([(on_scale[site].value, on_scale[site].variance) for site in usable]).T
        effects = hartung_knapp(values, variances, level)
    weights = dict(zip(usable, effects.weights.tolist(), strict=True))
    sites = [replace(site, note=notes.get(site, ""), weight=weights.get(site, 0.0)) for site in sites]
    return SitePooling(sites, effects, scale, any(_trained_on_itself(p, p.held_out[held.name]) for p in parts))
