"""Tests between two fixed models on one test set."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import bdtr

from .._inputs import check_aligned, check_count, check_level, draw_seed, read_classes
from .._measures._own import quantity_or_function
from .._measures._quantity import find_quantity
from .._samples._samples import Sample, ScoreSample
from .._typing import BoolArray, Data, Label, Seed
from ..exceptions import UndefinedMeasureWarning, _warn
from ._auc import row_placements
from ._evidence import Evidence
from ._interval import read_evidence, undefined_resamples
from ._results import Comparison, critical_value, t_test


def within_range(result: Comparison, span: float) -> Comparison:
    low, high = np.clip([result.low, result.high], -span, span).tolist()
    return replace(result, low=low, high=high)


def delong(first: Sample, second: Sample, level: float) -> Comparison:
    positive = first.truth
    if min(positive.sum(), len(positive) - positive.sum()) < 2:
        _warn("delong_test is undefined: each class needs two rows. The result is NaN.", UndefinedMeasureWarning)
        return t_test(math.nan, math.nan, math.inf, "delong", level)
    shift = row_placements(first) - row_placements(second)
    by_class = shift.compress(positive), shift.compress(~positive)
    variance = sum(float(part.var(ddof=1)) / len(part) for part in by_class)
    difference = float(by_class[0].mean())
    return within_range(t_test(difference if abs(difference) > 1e-15 else 0.0, variance, math.inf, "delong", level), 1)


def mcnemar(first_counts: BoolArray, second_counts: BoolArray, level: float) -> Comparison:
    only_first, only_second = int((first_counts & ~second_counts).sum()), int((second_counts & ~first_counts).sum())
    discordant, n = only_first + only_second, len(first_counts)
    pvalue = min(1.0, 2 * float(bdtr(min(only_first, only_second), discordant, 0.5))) if discordant else 1.0
    centre = (only_first - only_second) / (n + 2)  # Bonett and Price add a row to each discordant cell
    margin = critical_value(level) * math.sqrt(((discordant + 2) / (n + 2) - centre**2) / (n + 2))
    difference = (only_first - only_second) / n
    low, high = min(centre - margin, difference), max(centre + margin, difference)
    return within_range(Comparison(float(only_first), pvalue, difference, low, high, "mcnemar", level), 1)


def paired_bootstrap(
    evidence: Evidence, other: Sample, difference: float, level: float, n_resamples: int, seed: int
) -> Comparison:
    quantity = evidence.quantity
    if math.isnan(difference):
        return t_test(math.nan, math.nan, 1, "paired_bootstrap", level)
    span = quantity.measure.range[1] - quantity.measure.range[0]
    if evidence.prefers_influence and (first := evidence.by_unit(evidence.sample)) is not None:
        shift = first - np.asarray(evidence.by_unit(other))
        variance = float(shift @ shift) * (1 + 1 / evidence.df) * evidence.inflation
        return within_range(t_test(difference, variance, evidence.df, "paired_influence", level), span)
    draws = evidence.resampler(other).bootstrap(
        lambda a, b: quantity.quietly(a)[0] - quantity.quietly(b)[0], n_resamples, seed
    )
    undefined_resamples(quantity.name, int(np.isnan(draws).sum()), n_resamples)
    result = t_test(difference, evidence.variance_of(draws), evidence.df, "paired_bootstrap", level)
    return within_range(result, span)


def delong_test(
    y_true: Data, y_score_a: Data, y_score_b: Data, *, pos_label: Label = None, level: float = 0.95
) -> Comparison:
    """DeLong's test that two models have the same AUC on the same, independent rows.

    Parameters
    ----------
    y_true : array-like of shape (n,)
    y_score_a, y_score_b : array-like of shape (n,)
        Each model's scores for the positive class.
    pos_label : label, optional
    level : float
        The level of the interval for the difference.

    Returns
    -------
    Comparison
        Its statistic is z.
    """
    check_level(level)
    check_aligned({"y_true": y_true, "y_score_a": y_score_a, "y_score_b": y_score_b})
    auc = find_quantity("roc_auc", pos_label=pos_label)
    first, second = auc.read(y_true, y_score_a, name="y_score_a"), auc.read(y_true, y_score_b, name="y_score_b")
    if not isinstance(first, ScoreSample):
        raise ValueError("delong_test is for one target of two classes. Pass pos_label=, or use paired_bootstrap_test.")
    return delong(first, second, level)


def mcnemar_test(y_true: Data, y_pred_a: Data, y_pred_b: Data, *, level: float = 0.95) -> Comparison:
    """McNemar's exact test that two models have the same accuracy on the same, independent rows.

    Parameters
    ----------
    y_true, y_pred_a, y_pred_b : array-like of shape (n,)
        The true labels, and each model's.
    level : float
        The level of Bonett and Price's interval for the difference.

    Returns
    -------
    Comparison
        Its statistic is the number of rows that only the first model gets right.
    """
    check_level(level)
    columns = {"y_true": y_true, "y_pred_a": y_pred_a, "y_pred_b": y_pred_b}
    check_aligned(columns)
    (truth, first, second), _ = read_classes(columns)
    return mcnemar(first == truth, second == truth, level)


def paired_bootstrap_test(
    measure: Any,
    y_true: Data,
    prediction_a: Data,
    prediction_b: Data,
    *,
    level: float = 0.95,
    groups: Data = None,
    n_resamples: int = 2000,
    random_state: Seed = None,
    **options: Any,
) -> Comparison:
    """Test that two models are equal in any measure, by resampling the same rows for both.

    The difference is divided by its bootstrap standard error and referred to a t distribution, whose degrees of
    freedom count the rows or groups that the measure rests on. With censoring, or beyond 5,000 rows, the influence
    function gives that standard error without resampling.

    Parameters
    ----------
    measure : str or callable
    y_true, prediction_a, prediction_b : array-like
    level, groups, n_resamples, random_state, **options
        As in :func:`confidence_interval`.

    Returns
    -------
    Comparison
        Its statistic is t.
    """
    level, n_resamples, seed = check_level(level), check_count(n_resamples, "n_resamples", 2), draw_seed(random_state)
    check_aligned({"y_true": y_true, "prediction_a": prediction_a, "prediction_b": prediction_b})
    weight = options.pop("sample_weight", None)
    quantity = quantity_or_function(measure, options)
    evidence = read_evidence(quantity, y_true, prediction_a, groups, weight, "prediction_a")
    other = quantity.read(y_true, prediction_b, weight, name="prediction_b")
    difference = quantity.sign * (quantity.value(evidence.sample) - quantity.value(other))
    return paired_bootstrap(evidence, other, difference + 0.0, level, n_resamples, seed)
