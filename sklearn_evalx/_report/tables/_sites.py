"""The table of a measure by site, with its random-effects mean."""

from typing import Any

from ..._analysis._sites import pool_sites
from ..._inference._method import Explanation, Method, Use
from ..._inference._results import methods_of
from ..._measures._measure import Measure
from ..._record._held_out import HeldOut
from ..._table import Table, Value
from ..._utils._typing import Data
from ...stats import MetaAnalysis
from ._captions import caption, context_methods, measure_notes, threshold_notes


def meta_analysis(held: HeldOut, name: str, measure: Measure, by: Data, level: float) -> MetaAnalysis:
    """Pool one model's values over the sites, which are `by` or else the groups, and tabulate each site's."""
    pooling, record = pool_sites(held, name, measure, by, level), held.record
    effects, scale, label = pooling.effects, pooling.scale, record.label(name, measure)
    sizes = ["n_rows"] if pooling.sites[0].counts["n_events"] is None else ["n_rows", "n_events"]
    records = []
    layout: list[list[Any]] = [["site", *(key.removeprefix("n_") for key in sizes), label, "weight"]]
    for site in pooling.sites:
        numbers = {key: getattr(site.estimate, key) for key in ("estimate", "low", "high")}
        counts = {key: site.counts[key] for key in ("n_rows", "n_events")}
        records.append({"site": site.label, **counts, **numbers, "weight": site.weight, "note": site.note})
        cell = Value(numbers["estimate"], numbers["low"], numbers["high"], footnotes=(site.note,) if site.note else ())
        layout.append([str(site.label), *(f"{counts[key]:,}" for key in sizes), cell, f"{site.weight:.0%}"])
    notes = [*threshold_notes(record, [measure]), *measure_notes(record, [measure])]
    if pooling.trained_on_sites:
        notes.append("Each site also helped to fit the models that it tested, so a new site may do worse.")
    on_scale = Method("scale", "other", f"The sites' values of {label} are pooled on the {scale.name} scale.")
    uses = [
        Use((*methods_of(site.estimate), on_scale, *effects.methods), f"{label} by site")
        for site in pooling.sites
        if site.weight
    ]
    explanation = Explanation((Use(context_methods(record, [measure])), *uses))
    table = Table(
        records,
        _caption=f"{held.name} at each site. {caption(record)}",
        _notes=notes,
        _layout=layout,
        _explanation=explanation,
    )
    return MetaAnalysis(
        estimate=scale.inverse(effects.mean),
        low=scale.inverse(effects.low),
        high=scale.inverse(effects.high),
        prediction_low=scale.inverse(effects.next_low),
        prediction_high=scale.inverse(effects.next_high),
        tau2=effects.tau2,
        i2=effects.i2,
        sites=table,
        scale=scale.name,
        measure=name,
        level=level,
    )
