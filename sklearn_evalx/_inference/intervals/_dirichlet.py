"""An interval for any measure of a confusion matrix."""

import numpy as np

from ..._samples._samples import LabelSample
from ..._samples._summaries import Confusion
from ..._utils._typing import FloatArray
from .._method import Method, cited
from .._resampling import percentile
from .._results import critical_value
from .._units import Units
from ..variance._variance import Variance
from ._interval import NO_BOUNDS, Bounds, Interval

_BATCH_CELLS = 2**18
_MOST_DRAWN_CELLS, _FEWEST_DRAWS = 400_000, 100  # a table of so many cells is near normal, and needs only its spread


def _posterior(units: Units, effect: float) -> FloatArray:
    """Posterior draws of the measure, from the confusion counts divided by the design `effect`. NaN is dropped.

    Each class has a little prior weight on one right and one wrong cell.
    """
    table: Confusion = units.rows.summary
    k = len(table.classes)
    classes = np.flatnonzero(table.actual + table.predicted) if k > 2 else np.arange(k)
    true, predicted = np.tile(classes, 2), np.append(classes, np.roll(classes, 1))
    prior = np.full(len(true), 1 / len(classes))
    if units.measure.value_and_causes(table)[1].found:  # a class that the estimate leaves out must stay out
        prior *= (table.actual[true] > 0) & (table.predicted[predicted] > 0)
    cells = np.append(table.true_class * k + table.predicted_class, true * k + predicted)
    counts = np.append(table.counts * units.limiting_rows_per_weight / effect, prior)
    cells, cell_of = np.unique(cells[counts > 0], return_inverse=True)
    counts = np.bincount(cell_of, counts[counts > 0])

    n_draws = min(units.n_posterior_draws, max(_MOST_DRAWN_CELLS // len(cells), _FEWEST_DRAWS))
    rng, batch = np.random.default_rng(units.seed), max(1, _BATCH_CELLS // max(len(cells), k))
    batches = []
    for size in np.diff([*range(0, n_draws, batch), n_draws]):
        drawn = rng.standard_gamma(counts, (size, len(counts)))
        batches.append(units.values(Confusion(cells // k, cells % k, drawn, table.classes)))
    draws = np.concatenate(batches)
    return draws[~np.isnan(draws)]


class Dirichlet(Interval):
    method = Method(
        "dirichlet",
        "interval",
        "The interval is from the Dirichlet posterior of the confusion counts ({}), with our own prior of two rows.",
        cited("goutte_2005"),
    )
    has_formula = True

    def fits(self, units: Units) -> bool:
        return isinstance(units.rows, LabelSample)

    def bounds(self, estimate: float, variance: Variance, units: Units, level: float) -> Bounds:
        table, draws = units.rows.summary, _posterior(units, variance.assumed_effect)
        independent = n_errors = 0.0
        if variance.value and len(draws):
            independent = float(draws.var()) / variance.assumed_effect
            hits, misses = table.one_vs_all.tp.sum(), table.one_vs_all.fn.sum()
            n_errors = min(float(min(hits, misses)) * units.limiting_rows_per_weight, units.n_rows)
        if (effect := self.design_effect(variance, independent, n_errors, units, level)) != variance.assumed_effect:
            draws = _posterior(units, effect)
        if not len(draws):
            return NO_BOUNDS
        if len(draws) < min(units.n_posterior_draws, 5 * _FEWEST_DRAWS) and len(table.counts) > _FEWEST_DRAWS:
            error = float(draws.std(ddof=1))
            return Bounds(estimate - critical_value(level) * error, estimate + critical_value(level) * error, error)
        # The estimate may be a mean over folds or repeats, a little off the value of the whole table.
        shift = np.nan_to_num(estimate - float(units.values(table)))
        return Bounds(*percentile(draws + shift, level), float(draws.std()))
