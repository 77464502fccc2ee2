"""Which measures an evaluation shows, and what a name or a function asked of it means."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from .._designs._scheme import pooled
from .._inputs import check_choice
from .._measures._custom import CustomMeasure, bound_to, is_scorer_function, takes
from .._measures._declared import DeclaredMeasure
from .._measures._measure import Measure, measure_for, named_measure, parse_name, registered
from .._record._held_out import HeldOut
from .._record._history import series_of
from .._record._record import Record
from .._scorer import Scorer
from .._targets import Target
from .._targets._needs import Need
from .._utils._compat import is_sklearn_scorer
from .._utils._text import listing
from .._utils._typing import BoolArray
from ..metrics._decisions import cost_table
from ._named_methods import INTERVALS
from ._stored_scores import with_sums_recognised
from ._subgroups import in_order_of_rows

_MOST_COSTS = 20
Named = tuple[str, Measure]


def default_measures(target: Target) -> dict[str, Measure]:
    """The target's default measures by name. One with several variants appears once for each, under its title."""
    measures: dict[str, Measure] = {}
    for name in target.default_measures():
        variants = [measure_for(target, name, **options) for options in target.default_variants(name)]
        measures |= {name: variants[0]} if len(variants) == 1 else {measure.title: measure for measure in variants}
    return measures


def _shown_name(record: Record, text: str) -> str:
    """The name of the shown measure whose printed label is `text`. Any other text is returned as it is."""
    if text in record.shown or parse_name(text):
        return text
    return next((name for name, measure in record.shown.items() if record.label(name, measure) == text), text)


def with_season(measure: Measure, season: int | None) -> Measure:
    """A scaled error takes the evaluation's season, unless it has its own."""
    takes_it = season and "season" in measure.definition.keywords
    return replace(measure, options={"season": season, **measure.options}) if takes_it else measure


def resolve(record: Record, measure: Any, options: Mapping[str, Any]) -> Named:
    """The (name, measure) that a user's name, function or scorer stands for, with `options` applied."""
    if isinstance(measure, Scorer):
        if measure._limits:
            raise ValueError(f"{measure!r} is a penalty wherever its limit is missed. Name the plain measures here.")
        if isinstance(measure._quantity, CustomMeasure):
            return measure._quantity.name, in_order_of_rows(record, measure._quantity)
        measure, options = measure._quantity.base_name, {**measure._quantity.options, **options}
    elif isinstance(measure, DeclaredMeasure):
        first = HeldOut(record, next(iter(record.models)))
        return measure.__name__, with_sums_recognised(
            first, in_order_of_rows(record, measure._bind(record.target, **options))
        )
    elif callable(measure) and not registered(measure):
        if not is_sklearn_scorer(measure) and is_scorer_function(
            partial(measure, **{k: v for k, v in options.items() if takes(measure, k)})
        ):
            raise TypeError(
                "A scorer (estimator, X, y) needs the models and X, which are not kept. Name it in scoring=, or pass a "
                "function (y_true, y_pred)."
            )
        custom = bound_to(record.target, measure, **options)
        return custom.name, in_order_of_rows(record, custom)
    elif isinstance(measure, str) and (measure := _shown_name(record, measure)) in record.shown:
        name, shown = measure, record.shown[measure]
        if not options:
            return name, shown
        if shown.is_stored or isinstance(shown, CustomMeasure):
            raise ValueError(f"{name} was scored during the run, so it takes no options now. Leave them out.")
        measure, options = shown.base_name, {**shown.options, **options}
    resolved = with_season(measure_for(record.target, measure, **options), record.season)
    if resolved.options.get("y_train") is not None and len(series_of(record).labels) > 1:
        raise ValueError(
            "y_train is one series, and these rows have several, each with a scale of its own. Pass the earlier rows "
            "as history= to from_frame, and leave y_train out."
        )
    resolved.check_single_number()
    return resolved.name, resolved


def _with_options(name: str, measure: Measure) -> str:
    """The name followed by the measure's options, as in 'fbeta(beta=2)'."""
    options = {key: value for key, value in measure.options.items() if value is not None}
    return f"{name}({', '.join(f'{key}={value!r}' for key, value in options.items())})" if options else name


def resolve_all(record: Record, measures: Any, options: Mapping[str, Any] | None = None) -> list[Named]:
    """Resolve one measure, a list, or a dictionary by name. In a list, equal names get their options or a number."""
    if isinstance(measures, Mapping):
        return [(str(name), resolve(record, measure, options or {})[1]) for name, measure in measures.items()]
    several = isinstance(measures, Iterable) and not isinstance(measures, str)
    named = [resolve(record, measure, options or {}) for measure in (measures if several else [measures])]
    if not named:
        raise ValueError("There are no measures to show. Pass measures=, such as ['accuracy'].")
    names = [name for name, _ in named]
    titles = [_with_options(name, measure) if names.count(name) > 1 else name for name, measure in named]
    # Large tables of options, and lambdas, print alike though they differ.
    return [
        (f"{title} ({titles[:place].count(title) + 1})" if title in titles[:place] else title, measure)
        for place, (title, (_, measure)) in enumerate(zip(titles, named, strict=True))
    ]


def available(record: Record, held_out: Mapping[str, HeldOut], measures: Iterable[Any]) -> list[Named]:
    """Those of the `measures` that suit the target, and that can be computed for at least one model."""
    return [
        (name, measure)
        for name, measure in resolve_all(record, measures)
        if measure.suits(record.target) and not all(held.lacks(measure) for held in held_out.values())
    ]


def headline_of(record: Record, held_out: Mapping[str, HeldOut]) -> Named:
    """The one measure to lead with: the target's usual one if it is shown, or else the first."""
    usable = [
        (name, measure)
        for name, measure in record.shown.items()
        if not all(held.lacks(measure) for held in held_out.values())
    ]
    chosen = min(usable, key=lambda pair: pair[0] != record.target.headline, default=None)
    return chosen or (record.target.headline, measure_for(record.target, record.target.headline))


def headline_value(held: HeldOut, member: BoolArray | None = None) -> tuple[str, float]:
    """The target's usual measure and its estimate, on all rows or on the `member` rows of the data."""
    names = [held.record.target.headline, *held.record.target.default_measures()]
    measure = next((m for name in names if not held.lacks(m := measure_for(held.record.target, name))), None)
    held = held if member is None else held.within(member)
    if measure is None or not len(held.rows):
        return names[0], math.nan
    return measure.name, pooled(held, measure).value


def read_methods(record: Record, method: Any, measures: list[Named]) -> dict[str, str]:
    """The interval method by measure's name. `method` is one name for all the measures, or a dictionary by measure."""
    names = [name for name, _ in measures]
    chosen = {}
    for key, value in method.items() if isinstance(method, Mapping) else dict.fromkeys(names, method).items():
        check_choice(value, "method", ["auto", *INTERVALS])
        name = key if key in names else resolve(record, key, {})[0]
        if name not in names:
            raise ValueError(f"method names {key!r}, which is not among the measures, {listing(names, most=20)}.")
        chosen[name] = value
    return chosen


def attainable_range(record: Record, measure: Measure) -> tuple[float, float]:
    """The measure's range or, for two classes, its values on these rows if every prediction is wrong, or right.

    Marks have the range of the measure that gave them, and scores are taken for shares if all lie between 0 and 1.
    """
    if measure.needs is Need.MARKS:
        if parse_name(name := record.target.state()["scored_by"].partition("(")[0]):
            return named_measure(name).range
        marks = np.concatenate([model.predictions["marks"] for model in record.models.values()])
        are_shares = measure.direction > 0 and 0 <= marks.min() <= marks.max() <= 1
        return (0.0, 1.0) if are_shares else measure.range
    if not (record.target.two_classes and measure.needs.is_about_classes and measure.direction) or measure.reading.raw:
        return measure.range
    rows = record.tested
    truth, weight = record.target.values[rows], None if record.weight is None else record.weight[rows]
    predictions = (each if measure.needs.depends_on_threshold else np.eye(2)[each] for each in (truth, 1 - truth))
    ends = [measure.sign * measure.value_of(record.target, rows, each, weight) for each in predictions]
    return (min(ends), max(ends)) if np.isfinite(ends).all() and ends[0] != ends[1] else measure.range


def costs_in_words(record: Record, measure: Measure) -> str:
    """The costs by class, since a matrix does not show which class each row and column is. Empty without costs."""
    if not (classes := record.target.fitted_classes) or "costs" not in measure.options:
        return ""
    table = cost_table(classes, measure.options["costs"], measure.reading.labels)
    entries = [
        f"{classes.labels[true]!r} taken for {classes.labels[called]!r}, {table[true, called]:g}"
        for true, called in np.argwhere(table).tolist()
    ]
    return f"Costs: {'; '.join(entries[:_MOST_COSTS])}{'; and more' if len(entries) > _MOST_COSTS else ''}."
