"""A measure at each site, pooled by random effects (Debray et al., 2017)."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit, logit

from .. import _text
from .._measures._quantity import Quantity
from .._record._record import Record
from .._table import Table
from .._typing import Data
from ..stats._meta import MetaAnalysis, meta_analysis
from ..stats._results import Estimate, critical_value
from ._captions import Footnotes, caption, counts, threshold_notes
from ._estimates import estimate
from ._held_out import HeldOut
from ._summary import subgroup_parts

_FEWEST_EVENTS = 10  # with fewer, a site's own rows understate its variance, so its interval's is used if larger


@dataclass(frozen=True)
class _Scale:
    name: str
    to: Callable[[float], Any]
    back: Callable[[float], Any]
    slope: Callable[[float], float]


def _scale(low: float, high: float) -> _Scale:
    if math.isfinite(span := high - low):
        to, back = (lambda x: logit((x - low) / span)), (lambda z: low + span * expit(z))
        return _Scale("logit", to, back, lambda x: span / ((x - low) * (high - x)))
    if low == 0:
        return _Scale("log", math.log, np.exp, lambda x: 1 / x)
    return _Scale("identity", float, float, lambda _: 1.0)


def _on_scale(held: HeldOut, quantity: Quantity, own: Estimate, scale: _Scale) -> tuple[float, float, str]:
    """The site's value and standard error for pooling, and what was done to get them."""
    low, high = quantity.measure.range
    if math.isnan(own.estimate):
        return math.nan, math.nan, f"Left out of the mean. {own.note}"
    spread, evidence = held.spread(quantity), held.evidence(quantity)
    error = math.sqrt(spread.variance() if len(held.used) > 1 else spread.components()[0])
    if evidence.n_rows < _FEWEST_EVENTS or not error > 1e-12:
        error = float(np.fmax(error, own.standard_error))
    inside = scale.name == "identity" or low + 1e-9 < own.estimate < high - 1e-9
    if inside and error > 1e-12:
        return float(scale.to(own.estimate)), error * scale.slope(own.estimate), ""
    if quantity.measure.name == "observed_expected_ratio" and not inside:
        expected = float(evidence.sample.weights @ evidence.sample.prediction) * evidence.worth()
        return math.log(0.5 / expected), math.sqrt(2), "No events: it is pooled as if it had half of one."
    middle, far = (own.low + own.high) / 2, own.high if own.estimate - low < high - own.estimate else own.low
    if not (low < far < high and middle != far):
        return math.nan, math.nan, "Left out of the mean: its rows show no variation from which to weigh it."
    error = abs(scale.to(far) - scale.to(middle)) / critical_value(own.level)
    note = "Its score is at the end of the range, so it is pooled at the middle of its interval."
    return float(scale.to(middle)), max(float(error), 1.0 if scale.name == "logit" else 0.0), note


def site_analysis(held: HeldOut, name: str, quantity: Quantity | None, by: Data, level: float) -> MetaAnalysis:
    record: Record = held.record
    if quantity is None:
        raise ValueError(
            f"{name} was scored during the run, on all rows, so it has no value by site. Pass its function."
        )
    if quantity.measure.additive or quantity.sign < 0:
        raise ValueError(
            f"meta_analysis needs a measure in its natural sign that does not grow with a site, not {name}."
        )
    if by is None and record.groups is None:
        raise ValueError("meta_analysis needs sites. Pass groups= when you evaluate, or by= here.")
    held.sample(quantity)  # raises if the model lacks these predictions
    if by is None and record.groups is not None:
        by = np.array(record.groups.labels, dtype=object)[record.groups.codes]
    scale, sites, pooled = _scale(*quantity.measure.range), [], []
    shared = False
    for part in subgroup_parts(record, {held.name: held}, by):
        site = part.held_out[held.name]
        if record.design.refits and len(site.used) and part.member is not None:
            shared |= bool(part.member[record.splits[site.used[0]][0]].any())
        if len(site.used) == 1:  # one fitted model, on rows that it never saw
            design = replace(record.design, inflation=1.0, n_different=1)
            site = HeldOut(replace(site.record, design=design), site.name, site.keep, subgroup=True)
        own = Estimate(name, math.nan, math.nan, math.nan, math.nan, "", level, note="It was never tested.")
        own = estimate(site, name, quantity, level) if len(site.rows) else own
        value, error, note = _on_scale(site, quantity, own, scale)
        facts, numbers = counts(part.record, part.rows), {key: getattr(own, key) for key in ("estimate", "low", "high")}
        sites.append({"site": part.label, "n_rows": facts["n_rows"], "n_events": facts["n_events"], **numbers})
        sites[-1].update(weight=0.0, note=note)
        pooled.append((value, error))
    usable = np.flatnonzero(np.isfinite(pooled).all(axis=1))
    if len(usable) < 2:
        raise ValueError(
            f"{name} has a value at {len(usable):,} of {_text.counted(len(sites), 'site')}, and a meta-analysis needs "
            "two or more. If the groups are patients, pass their sites as by=."
        )
    result = meta_analysis(*np.array(pooled)[usable].T, level=level)
    for index, weight in zip(usable, result.sites["weight"], strict=True):
        sites[index]["weight"] = weight
    keys = ("estimate", "low", "high", "prediction_low", "prediction_high")
    numbers = {key: float(np.clip(scale.back(getattr(result, key)), *quantity.measure.range)) for key in keys}
    return replace(result, **numbers, sites=_table(held, sites, quantity, shared), scale=scale.name, measure=name)


def _table(held: HeldOut, sites: list[dict[str, Any]], quantity: Quantity, shared: bool) -> Table:
    footnotes, sizes = Footnotes(), ["n_rows"] if sites[0]["n_events"] is None else ["n_rows", "n_events"]
    layout = [["site", *(key.removeprefix("n_") for key in sizes), quantity.title, "weight"]]
    for site in sites:
        text = footnotes.marked(_text.with_interval(site["estimate"], site["low"], site["high"]), site["note"])
        layout.append([str(site["site"]), *(f"{site[key]:,}" for key in sizes), text, f"{site['weight']:.0%}"])
    notes = [*footnotes.notes(), *threshold_notes(held.record, [quantity])]
    if shared:
        notes.append("Each site also helped to fit the models that it tested, so a new site may do worse.")
    return Table(sites, _caption=f"{held.name} at each site. {caption(held.record)}", _notes=notes, _layout=layout)
