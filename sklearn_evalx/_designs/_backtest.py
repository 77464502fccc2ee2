"""Splits that train on the past and test on the future."""

from .._inference._pooling import (
    Pooled,
    fold_scores,
    is_ranking,
    mean_or_pool,
    pool_predictions,
    smallest_fold,
    weighted_by_rows,
    without_choice,
)
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._utils._text import counted
from ._scheme import Scheme

_FEWEST_ROWS = 3


def _is_error(measure: Measure) -> bool:
    """Whether the measure judges each prediction as it stands, and not against the spread of the tested targets."""
    definition = measure.definition
    if is_ranking(measure) or definition.no_skill.chance is not None:
        return False
    return measure.structure.row_mean or definition.better == "lower" or measure.needs.depends_on_threshold


class Backtest(Scheme):
    kind, in_time, subject = "time series", True, "each model as it was refitted through these times"

    def __str__(self) -> str:
        return counted(self.n_splits, "time-series split")

    def pool(self, held: HeldOut, measure: Measure) -> Pooled:
        """Errors are pooled whatever the size of the folds.

        R² is averaged over the folds where they allow it, since pooling would credit a model with the target's drift.
        """
        if point := without_choice(held, measure):
            return point
        folds = fold_scores(held, measure)
        if _is_error(measure):
            return pool_predictions(held, measure, folds.values, folds.undefined)
        are_large = not folds.undefined and smallest_fold(held, measure, folds.values) >= _FEWEST_ROWS
        if measure.needs.is_in_target_units and are_large:
            return weighted_by_rows(held, folds.values)
        return mean_or_pool(held, measure)
