"""The confidence interval of a fixed model on a test set."""

import math
from dataclasses import replace
from typing import Any

from .._inputs import check_aligned, check_choice, check_count, check_level, draw_seed, read_groups
from .._measures._own import quantity_or_function
from .._measures._quantity import Quantity
from .._typing import Data, Seed
from ..exceptions import EvalxWarning, UndefinedMeasureWarning, _warn
from ._evidence import Evidence
from ._method import default_interval, interval_methods, signed
from ._results import Estimate


def read_evidence(
    quantity: Quantity, y_true: Data, prediction: Data, groups: Data, sample_weight: Data, name: str | None = None
) -> Evidence:
    if quantity.measure.formula is None:
        raise ValueError(
            f"{quantity.name} does not compare predictions with truth, so there is no interval for it here."
        )
    if sample_weight is not None and not quantity.takes_weights:
        raise ValueError(f"{quantity.name} takes no weights. Leave sample_weight out.")
    quantity.check_single_number()
    sample = quantity.read(y_true, prediction, sample_weight, name=name)
    check_aligned({"y_true": y_true, "groups": groups})
    units = read_groups(groups)
    if units is not None and len(units.labels) < 2:
        raise ValueError("groups holds one group, and an interval needs to draw from several. Check the column.")
    return Evidence(quantity, sample, None if units is None else units.codes, units is not None, sample.weight)


def undefined_resamples(name: str, n_undefined: int, n_resamples: int) -> str:
    """The note on resamples without a value. More than the interval's own tail is worth a warning."""
    note = f"{name} was undefined in {n_undefined:,} of {n_resamples:,} resamples, which were left out."
    if n_undefined > 0.025 * n_resamples:
        _warn(f"{note} There are too few events or groups to trust this interval.", UndefinedMeasureWarning)
    return note if n_undefined else ""


def _named(name: str, evidence: Evidence, estimate: float, level: float) -> Estimate:
    method = interval_methods()[name]
    if obstacle := method.obstacle(evidence):
        raise ValueError(f"method={name!r} {obstacle}. Use method='auto'.")
    bounds = (math.nan,) * 3 if math.isnan(estimate) else method.bounds(evidence, estimate, level)
    result = Estimate(evidence.quantity.name, estimate, bounds[0], bounds[1], bounds[2], name, level)
    if result.high - result.low <= 1e-12 * abs(estimate):
        note = f"method={name!r} sees no variation, as with a perfect score. That is no certainty: use method='auto'."
        return replace(result, high=result.low, note=note)
    return result


def confidence_interval(
    measure: Any,
    y_true: Data,
    prediction: Data,
    *,
    method: str = "auto",
    level: float = 0.95,
    groups: Data = None,
    n_resamples: int = 2000,
    random_state: Seed = None,
    **options: Any,
) -> Estimate:
    """A measure of a fixed model on a test set, with its confidence interval.

    Parameters
    ----------
    measure : str or callable
        A measure's name or function, or your own function ``(y_true, prediction) -> float``.
    y_true, prediction : array-like
        As the measure's function takes them: labels, scores, probabilities or values.
    method : {'auto', 'wilson', 'clopper_pearson', 'delong', 'influence', 'percentile', 'bca'}
        ``'auto'`` picks the method that holds its coverage for this measure. The others are the textbook methods.
        The bootstraps draw within classes where the measure does not depend on the class balance.
    level : float
        The confidence level.
    groups : array-like, optional
        The patient or site of each row. Whole groups are drawn.
    n_resamples : int
        The number of draws, for the methods that draw.
    random_state : int, optional
        The seed of the draws.
    **options
        The measure's options, such as ``pos_label``, or ``horizon`` and ``cause`` for a survival target. A
        ``sample_weight`` says how much a row matters; it is not a
        count of rows, so doubling every weight does not narrow the interval.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> confidence_interval("accuracy", [0, 1] * 10, [0, 1] * 10)
    accuracy = 1.000 [0.839, 1.000] (95%, modified_wilson)
    """
    check_choice(method, "method", ["auto", *(name for name, own in interval_methods().items() if own.offered)])
    level, n_resamples, seed = check_level(level), check_count(n_resamples, "n_resamples", 2), draw_seed(random_state)
    sample_weight = options.pop("sample_weight", None)
    quantity = quantity_or_function(measure, options)
    evidence = read_evidence(quantity, y_true, prediction, groups, sample_weight)
    evidence = replace(evidence, seed=seed, n_resamples=n_resamples, n_for_variance=n_resamples)
    estimate = quantity.value(evidence.sample)
    result = (
        default_interval(evidence, estimate, level) if method == "auto" else _named(method, evidence, estimate, level)
    )
    if result.note and not result.high > result.low:
        _warn(f"{quantity.name}: {result.note}", EvalxWarning)
    note = result.note or undefined_resamples(quantity.name, evidence.n_undefined, n_resamples)
    return signed(replace(result, n_undefined=evidence.n_undefined, note=note), quantity.sign)
