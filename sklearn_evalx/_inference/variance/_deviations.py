"""How far each unit moves an estimate. Differences between models or subgroups start from these deviations.

A *unit* is a row or, if there are groups, a group. An *entry* is one held-out prediction of a row.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, ClassVar, TypeVar

import numpy as np
from scipy.sparse import csr_array

from ..._measures._influence import influence
from ..._measures._measure import Measure
from ..._record._held_out import HeldOut
from ..._samples._samples import Sample
from ..._samples._summaries import sum_by
from ..._utils._progress import watched
from ..._utils._typing import FloatArray, IntArray
from .._method import Method, Methods, cited
from .._units import Units, unit_codes
from ._variance import Variance

_Self = TypeVar("_Self", bound="Deviations")
_N_DRAWS, _MOST_DRAWN_REPEATS, _BATCH_CELLS = 200, 2, 2**18

INFLUENCE = Method(
    "influence_function",
    "variance",
    "The variance starts from each unit's influence on the measure, which is the derivative by its weight ({}).",
    cited("jaeckel_1972"),
)
SOURCES: dict[str, Methods] = {
    "influence": (INFLUENCE,),
    "bootstrap": (Method("unit_bootstrap", "variance", f"The variance starts from {_N_DRAWS} bootstrap resamples."),),
    "folds": (),
    "blocks": (Method("block_jackknife", "variance", "The variance starts from leaving out blocks of times in turn."),),
    "sites": (Method("site_scores", "variance", "The variance starts from the spread of the sites' own values."),),
}


@dataclass(frozen=True)
class VarianceComponents:
    between_rows: float  # the part of the units' deviations that is the same in every repeat
    between_repeats: float  # the part that changes with the split


@dataclass(frozen=True, eq=False)
class Terms:
    """Numbers whose squares add up to a variance. Products of those with the same id add up to a covariance."""

    ids: IntArray
    values: FloatArray


@dataclass(frozen=True, eq=False)
class Deviations:
    """How far each unit moves an estimate, scaled so that the squares add up to a variance.

    `values` has a row for each repeat, and a column for each unit, bootstrap resample or fold.
    """

    values: FloatArray
    ids: IntArray  # which unit each column is
    source: str  # a key of SOURCES
    df: float
    # Labels that never differ here could differ in the next rows, so a difference assumes one such row more.
    unseen_variance: float = 0.0
    is_difference: bool = False

    kind: ClassVar[str]  # its name in a saved file
    BY_KIND: ClassVar[dict[str, type["Deviations"]]] = {}

    def __init_subclass__(cls, kind: str) -> None:
        cls.kind, Deviations.BY_KIND[kind] = kind, cls

    def times(self: _Self, factor: float) -> _Self:
        """The deviations of `factor` times the estimate."""
        return replace(self, values=factor * self.values)

    def _at(self, ids: IntArray) -> FloatArray:
        """`values` with a column for each of the sorted `ids`, which include its own. New columns are 0."""
        values = np.zeros((len(self.values), len(ids)))
        values[:, ids.searchsorted(self.ids)] = self.values
        return values

    def minus(self: _Self, other: _Self) -> _Self:
        """The deviations of this estimate minus the other, with columns matched by their ids."""
        if np.array_equal(self.ids, other.ids):
            ids, values = self.ids, self.values - other.values
        else:
            ids = np.union1d(self.ids, other.ids)
            values = self._at(ids) - other._at(ids)
        unseen = max(self.unseen_variance, other.unseen_variance)
        return replace(
            self, values=values, ids=ids, df=min(self.df, other.df), unseen_variance=unseen, is_difference=True
        )

    def pairs_with(self, other: "Deviations") -> bool:
        """Whether the two were made in the same way, so that they can be subtracted."""
        return type(self) is type(other) and self.source == other.source and len(self.values) == len(other.values)

    def components(self) -> VarianceComponents:
        mean, n_repeats = self.values.mean(axis=0), len(self.values)
        between_repeats = float(np.square(self.values - mean).sum()) / max(n_repeats - 1, 1)
        return VarianceComponents(max(float(mean @ mean) - between_repeats / n_repeats, 0.0), between_repeats)

    def tail_df(self) -> float:
        """Satterthwaite's degrees of freedom, which are few if a few units make most of the variance."""
        squares = np.square(self.values.mean(axis=0))
        squares = squares[squares > 0]
        unevenness = float(np.square(squares - squares.mean()).sum()) if len(squares) else 0.0
        return 2 * float(squares.sum()) ** 2 / unevenness if unevenness else math.inf

    def _variance(self) -> Variance:
        """The variance by the subclass's rule for its design, without `unseen_variance`."""
        raise NotImplementedError

    def variance(self) -> Variance:
        """The estimate's variance. That of a difference includes `unseen_variance`."""
        variance = self._variance()
        if not (self.is_difference and self.unseen_variance):
            return variance
        methods = (*variance.methods, UNSEEN_DISAGREEMENT)
        return replace(variance, value=variance.value + self.unseen_variance, methods=methods)

    def terms(self) -> Terms:
        """The deviations, rescaled so that their squares add up to the design's variance.

        The means over the repeats are used first, and are never scaled up unless the repeats agree. The differences
        between repeats make up the rest.
        """
        mean, variance = self.values.mean(axis=0), self._variance().value
        changes, of_mean = (self.values - mean).ravel(), float(mean @ mean)
        step = len(self.values) + 1
        if variance <= of_mean or not changes.any():
            return Terms(self.ids * step, mean * math.sqrt(variance / (of_mean or 1)))
        ids = (self.ids * step + np.arange(step)[:, None]).ravel()
        return Terms(ids, np.append(mean, changes * math.sqrt((variance - of_mean) / (changes @ changes))))

    @classmethod
    def covariance(cls, members: Sequence["Deviations"], *, of_subgroups: bool = False) -> FloatArray:
        """The covariance matrix of the members' estimates. Only some subclasses need `of_subgroups`."""
        terms = [member.terms() for member in members]
        if all(np.array_equal(each.ids, terms[0].ids) for each in terms):
            table = np.array([each.values for each in terms])
            return table @ table.T
        _, columns = np.unique(np.concatenate([each.ids for each in terms]), return_inverse=True)
        starts = np.cumsum([0, *(len(each.ids) for each in terms)])
        sparse = csr_array((np.concatenate([each.values for each in terms]), columns, starts))
        return (sparse @ sparse.T).toarray()


UNSEEN_DISAGREEMENT = Method(
    "unseen_disagreement",
    "variance",
    "We add 1 / n² to the variance of a difference, which allows for one row in n on which the labels disagree unseen.",
)


def covariance(deviations: Sequence[Deviations], *, of_subgroups: bool = False) -> FloatArray:
    """The covariance matrix of several estimates: of models on the same rows, or of subgroups that may share units."""
    return type(deviations[0]).covariance(deviations, of_subgroups=of_subgroups)


def _repeats(held: HeldOut) -> list[Any]:
    """The entries of each repeat. Where the splits make no repeats, a row's tests are dealt to two in turn."""
    if len(held.repeat_bounds) > 2 or held.entry_shares is None:
        return [slice(*edges) for edges in pairwise(held.repeat_bounds.tolist())]
    order = np.argsort(held.rows, kind="stable")
    return [np.sort(order[first::2]) for first in (0, 1)]


def _by_bootstrap(
    measure: Measure, samples: Sequence[Sample], codes: Sequence[IntArray], strata: IntArray, seed: int
) -> FloatArray:
    """Deviations of shape (n_repeats, n_draws), from resamples of the units that all repeats and models share.

    `samples` and `codes` hold each repeat's predictions and their units, which are drawn within their `strata`. A draw
    that is undefined counts as 0.
    """
    n_units, order, sizes = len(strata), np.argsort(strata, kind="stable"), np.bincount(strata)
    first = (sizes.cumsum() - sizes)[strata]
    rng, batch = np.random.default_rng(seed), max(1, _BATCH_CELLS // max(n_units, *map(len, samples)))
    draws = np.empty((len(samples), _N_DRAWS))
    for start in watched(range(0, _N_DRAWS, batch), "batch"):
        among = sizes[strata] if len(sizes) > 1 else n_units
        picks = order[first + rng.integers(among, size=(min(batch, _N_DRAWS - start), n_units))]
        times = np.array([np.bincount(picked, minlength=n_units) for picked in picks], dtype=float)
        for index, (sample, units) in enumerate(zip(samples, codes, strict=True)):
            summary = sample.summarize_rows(times[:, units] * sample.weights)
            draws[index, start : start + batch] = measure.value(summary)
    is_defined = np.isfinite(draws).all(axis=0)
    if is_defined.sum() < 2:
        return np.full(draws.shape, np.nan)
    centred = draws - draws[:, is_defined].mean(axis=1, keepdims=True)
    return np.where(is_defined, centred, 0.0) / math.sqrt(is_defined.sum() - 1)


def _by_influence(
    measure: Measure, samples: Sequence[Sample], codes: Sequence[IntArray], n_units: int
) -> FloatArray | None:
    """Each unit's influence in each repeat, with shape (n_repeats, n_units). None if the measure has no derivative."""
    by_repeat = []
    for sample, units in zip(samples, codes, strict=True):
        if (by_entry := influence(measure, sample)) is None:
            return None
        by_repeat.append(sum_by(units, by_entry, n_units))
    table = np.array(by_repeat)
    is_defined = ~np.isnan(table).any(axis=1)
    if is_defined.any() and not is_defined.all():  # a repeat without a value stands in as the mean of the others
        table[~is_defined] = table[is_defined].mean(axis=0)
    return table


def unseen_variance(units: Units) -> float:
    """1 / n² for a bounded, built-in measure of labels on n effective rows, and otherwise 0."""
    measure = units.measure
    is_bounded = math.isfinite(measure.range[1] - measure.range[0])
    if measure.reading.raw or not measure.needs.depends_on_threshold or not is_bounded:
        return 0.0
    return 1 / max(units.n_rows, 1) ** 2


def _renumbered(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The different codes, and each entry's place among them. Counting is quicker than sorting, unless they are few."""
    if len(codes) < codes.max(initial=0):
        return np.unique(codes, return_inverse=True)
    is_present = np.bincount(codes) > 0
    return np.flatnonzero(is_present), (is_present.cumsum() - 1)[codes]


def _within_strata(
    values: FloatArray, ids: IntArray, stratum_of: IntArray, drawn: IntArray
) -> tuple[FloatArray, IntArray]:
    """The influences less their stratum's mean, times √(n / (n − 1)), for all the `drawn` units.

    Those outside a subgroup count with 0, since its size was not fixed. A stratum of one unit keeps its influence.
    """
    table = np.zeros((len(values), len(drawn)))
    table[:, drawn.searchsorted(ids)] = values
    strata = stratum_of[drawn]
    sizes = np.bincount(strata)[strata]
    means = sum_by(strata, table, strata.max() + 1)[:, strata] / sizes
    return np.where(sizes > 1, (table - means) * np.sqrt(sizes / np.maximum(sizes - 1, 1)), table), drawn


def unit_deviations(
    held: HeldOut, units: Units, by: IntArray | None = None, strata: IntArray | None = None
) -> Deviations:
    """The deviations of each repeat's pooled predictions: by their influence or, lacking that, by a bootstrap.

    `by` gives each row's unit, if that is not its group or itself, and `strata` its stratum.
    """

    def split_into_repeats() -> tuple[IntArray, list[Sample], list[IntArray]]:
        ids, codes = _renumbered(unit_codes(held) if by is None else by[held.rows])
        repeats = _repeats(held)
        return ids, [held.sample(measure).take(entries) for entries in repeats], [codes[e] for e in repeats]

    record, measure, df = held.record, units.measure, units.df
    ids, samples, codes = (
        held.cached("repeats", measure, split_into_repeats, shared=True) if by is None else split_into_repeats()
    )
    of_rows = record.group_codes if by is None else by
    stratum_of = np.zeros(record.n_rows if of_rows is None else of_rows.max() + 1, dtype=np.intp)
    if strata is not None:
        stratum_of[slice(None) if of_rows is None else of_rows] = strata
    source, values = "influence", _by_influence(measure, samples, codes, len(ids))
    if values is None:
        # The draws of a custom function are stored, and must pair with those of any run that is joined later.
        seed = 0 if measure.reading.raw else record.seed
        drawn, draw_ids = stratum_of[ids], np.arange(_N_DRAWS)
        if held.subgroup and of_rows is not None:  # subgroups share groups, so all must be drawn together
            drawn, codes = stratum_of, [ids[each] for each in codes]
        elif held.subgroup:
            draw_ids += _N_DRAWS * ids[0]
        most = _MOST_DRAWN_REPEATS
        source, values, ids = "bootstrap", _by_bootstrap(measure, samples[:most], codes[:most], drawn, seed), draw_ids
    elif strata is not None:
        values, ids = _within_strata(
            values, ids, stratum_of, np.unique(record.tested if of_rows is None else of_rows[record.tested])
        )
    scale = (
        math.sqrt(1 + 1 / df) if strata is None else 1.0
    )  # deviations from the sample's own value fall short by (n − 1) / n
    if measure.structure.additive:
        scale *= len(samples) / held.n_splits
    return Deviations(values * scale, ids, source, df, unseen_variance(units))


def n_repeats_of(held: HeldOut) -> int:
    """The number of repeats, which is 2 where rows are tested several times in splits that make no repeats."""
    return len(_repeats(held))


@dataclass(frozen=True, eq=False)
class Composite(Deviations, kind="composite"):
    """Deviations that are made of others. A subclass says how the variances of its `parts` add up."""

    parts: Sequence[Deviations] = ()

    @classmethod
    def of(cls: type[_Self], *parts: Deviations) -> _Self:
        first, more = parts[0], {"parts": parts}
        return cls(first.values, first.ids, first.source, min(part.df for part in parts), first.unseen_variance, **more)  # type: ignore[arg-type]

    def times(self, factor: float) -> "Composite":
        return replace(super().times(factor), parts=[part.times(factor) for part in self.parts])

    def minus(self, other: "Composite") -> "Composite":
        return replace(super().minus(other), parts=[a.minus(b) for a, b in zip(self.parts, other.parts, strict=True)])


def weighted_sum(parts: Sequence[Deviations], weights: Sequence[float]) -> Deviations:
    if len(parts) == 1:
        return parts[0].times(float(weights[0]))
    half = len(parts) // 2  # by halves, so that the time does not grow with the square of their number
    return weighted_sum(parts[:half], weights[:half]).minus(weighted_sum(parts[half:], weights[half:]).times(-1))
