"""The confidence interval of a fixed model on a test set."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import check_aligned, check_choice, check_count, check_level, draw_seed, read_groups
from .._measures._own import quantity_or_function
from .._measures._quantity import Quantity
from .._samples._samples import ScoreSample
from .._typing import Data, Seed
from ..exceptions import EvalxWarning, UndefinedMeasureWarning, _warn
from ._auc import delong_variance
from ._binomial import clopper_pearson, wilson
from ._default import default_interval, signed
from ._evidence import Evidence
from ._resampling import bca, percentile
from ._results import Estimate, critical_value

_METHODS = ("auto", "wilson", "clopper_pearson", "delong", "percentile", "bca")


def read_evidence(
    quantity: Quantity, y_true: Data, prediction: Data, groups: Data, sample_weight: Data, name: str | None = None
) -> Evidence:
    if quantity.measure.formula is None:
        raise ValueError(
            f"{quantity.name} does not compare predictions with truth, so there is no interval for it here."
        )
    if sample_weight is not None and "sample_weight" not in quantity.measure.keywords:
        raise ValueError(f"{quantity.name} takes no weights. Leave sample_weight out.")
    quantity.check_single_number()
    sample = quantity.read(y_true, prediction, sample_weight, name=name)
    check_aligned({"y_true": y_true, "groups": groups})
    units = read_groups(groups)
    if units is not None and len(units.labels) < 2:
        raise ValueError("groups holds one group, and an interval needs to draw from several. Check the column.")
    return Evidence(quantity, sample, None if units is None else units.codes, units is not None, sample.weight)


def textbook_interval(evidence: Evidence, method: str, estimate: float, level: float) -> tuple[float, float, float]:
    if evidence.grouped or evidence.row_weight is not None:
        raise ValueError(
            f"method={method!r} assumes independent rows of equal weight, so it takes neither groups nor "
            "sample_weight. Use method='auto'."
        )
    name = evidence.quantity.name
    if method == "delong":
        if evidence.quantity.measure.name not in ("roc_auc", "gini") or not isinstance(evidence.sample, ScoreSample):
            raise ValueError(
                f"method='delong' is for roc_auc and gini with two classes, not for this {name}. Use 'auto'."
            )
        floor = evidence.quantity.measure.range[0]
        error = (1 - floor) * math.sqrt(delong_variance(evidence.sample.summary))
        if math.isnan(error) and not math.isnan(estimate):
            _warn("DeLong's variance is undefined: a class has only one row. Use 'auto'.", UndefinedMeasureWarning)
        low, high = np.clip(estimate + critical_value(level) * error * np.array([-1, 1]), floor, 1).tolist()
        return low, high, error
    if evidence.fraction is None:
        raise ValueError(f"method={method!r} is for a count out of a count, and {name} is not one. Use method='auto'.")
    trials = float(evidence.fraction[1])
    if not trials:
        return math.nan, math.nan, math.nan
    interval = wilson if method == "wilson" else clopper_pearson
    return *interval(estimate, trials, level), math.sqrt(estimate * (1 - estimate) / trials)


def _bootstrap(evidence: Evidence, result: Estimate, n_resamples: int, seed: int) -> Estimate:
    def statistic(summary: Any) -> Any:
        return evidence.quantity.quietly(summary)[0]

    resampler = evidence.resampler()
    draws = resampler.bootstrap(statistic, n_resamples, seed)
    draws = draws[~np.isnan(draws)]
    result = replace(result, n_undefined=n_resamples - len(draws))
    if len(draws) < 2:
        return result
    if result.method == "percentile":
        low, high = percentile(draws, result.level)
    else:
        low, high = bca(result.estimate, draws, resampler.jackknife(statistic, seed), result.level)
    return replace(result, low=low, high=high, standard_error=float(draws.std(ddof=1)))


def undefined_resamples(name: str, n_undefined: int, n_resamples: int) -> str:
    """The note on resamples without a value. More than the interval's own tail is worth a warning."""
    note = f"{name} was undefined in {n_undefined:,} of {n_resamples:,} resamples, which were left out."
    if n_undefined > 0.025 * n_resamples:
        _warn(f"{note} There are too few events or groups to trust this interval.", UndefinedMeasureWarning)
    return note if n_undefined else ""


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
    method : {'auto', 'wilson', 'clopper_pearson', 'delong', 'percentile', 'bca'}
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
        The measure's options, such as ``pos_label``. A ``sample_weight`` says how much a row matters; it is not a
        count of rows, so doubling every weight does not narrow the interval.

    Returns
    -------
    Estimate

    Examples
    --------
    >>> confidence_interval("accuracy", [0, 1] * 10, [0, 1] * 10)
    accuracy = 1.000 [0.839, 1.000] (95%, modified_wilson)
    """
    check_choice(method, "method", _METHODS)
    level, n_resamples, seed = check_level(level), check_count(n_resamples, "n_resamples", 2), draw_seed(random_state)
    sample_weight = options.pop("sample_weight", None)
    quantity = quantity_or_function(measure, options)
    evidence = read_evidence(quantity, y_true, prediction, groups, sample_weight)
    estimate = quantity.value(evidence.sample)
    result = Estimate(quantity.name, estimate, math.nan, math.nan, math.nan, method, level)
    if method == "auto":
        result = default_interval(evidence, estimate, level, n_resamples, seed, n_resamples)
    elif method not in ("percentile", "bca"):
        low, high, error = textbook_interval(evidence, method, estimate, level)
        result = replace(result, low=low, high=high, standard_error=error)
    elif not math.isnan(estimate):
        result = _bootstrap(evidence, result, n_resamples, seed)
    if result.note:
        _warn(f"{quantity.name}: {result.note}", EvalxWarning)
    note = result.note or undefined_resamples(quantity.name, result.n_undefined, n_resamples)
    return signed(replace(result, note=note), quantity.sign)
