"""The confidence interval of a fixed model on a test set."""

from dataclasses import replace
from typing import Any

from .._inference._paired import undefined_resamples
from .._inference._published import ON_A_TEST_SET, test_set_interval
from .._inference._results import Estimate, with_notes, with_sign
from .._inference._units import Units
from .._inference.intervals._defaults import test_set_estimate
from .._inputs import check_aligned, check_choice, check_count, check_level, draw_seed, read_groups
from .._measures._declared import measure_from
from .._measures._measure import Measure
from .._utils._text import listing
from .._utils._typing import Data, Seed
from ..exceptions import EvalxWarning, _warn


def read_units(
    measure: Measure, y_true: Data, prediction: Data, groups: Data, sample_weight: Data, name: str | None = None
) -> Units:
    """Check a test set's arguments, and return its rows with their independent units: rows, or `groups`.

    `name` is what errors call the prediction.
    """
    if measure.definition.formula is None:
        raise ValueError(
            f"{measure.name} does not compare predictions with truth, so there is no interval for it here."
        )
    if sample_weight is not None and not measure.takes_weights:
        raise ValueError(f"{measure.name} takes no weights. Leave sample_weight out.")
    measure.check_single_number()
    sample = measure.read(y_true, prediction, sample_weight, name=name)
    check_aligned({"y_true": y_true, "groups": groups})
    encoded = read_groups(groups)
    if encoded is not None and len(encoded.labels) < 2:
        raise ValueError("groups holds one group, and an interval needs to draw from several. Check the column.")
    return Units(measure, sample, None if encoded is None else encoded.codes, encoded is not None, sample.weight)


def _by_name(method: str, value: float, units: Units, level: float) -> Estimate:
    """`value` with the published interval that `method` names. If that does not fit, the error lists those that do."""
    if obstacle := ON_A_TEST_SET[method].obstacle(units):
        fitting = ["auto", *(name for name, other in ON_A_TEST_SET.items() if not other.obstacle(units))]
        raise ValueError(f"method={method!r} {obstacle}. Use {listing(fitting, 'or')}.")
    return test_set_interval(method, value, units, level)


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
    method : {'auto', 'wilson', 'clopper_pearson', 'delong', 'influence', 'percentile', 'bca'}, default='auto'
        ``'auto'`` picks the method that holds its coverage for this measure. The others are the textbook methods.
        The bootstraps draw within classes where the measure does not depend on the class balance.
    level : float, default=0.95
        The confidence level.
    groups : array-like, optional
        The patient or site of each row. Whole groups are drawn.
    n_resamples : int, default=2000
        The number of draws, for the methods that draw.
    random_state : int, optional
        The seed of the draws.
    **options : dict
        The measure's options, such as ``pos_label``, or ``horizon`` and ``cause`` for a survival target. A
        ``sample_weight`` says how much a row matters; it is not a
        count of rows, so doubling every weight does not narrow the interval.

    Returns
    -------
    Estimate
        The value and its interval. Its ``explain()`` states the method that ran, with references.

    See Also
    --------
    paired_bootstrap_test : Test the difference between two models.
    sklearn_evalx.Evaluation.estimate : The interval under cross-validation.

    References
    ----------
    .. [1] Wilson EB (1927). Probable inference, the law of succession, and statistical inference. Journal of the
       American Statistical Association 22(158), 209-212.
    .. [2] Clopper CJ, Pearson ES (1934). The use of confidence or fiducial limits illustrated in the case of the
       binomial. Biometrika 26(4), 404-413.
    .. [3] Brown LD, Cai TT, DasGupta A (2001). Interval estimation for a binomial proportion. Statistical Science
       16(2), 101-133.
    .. [4] DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas under two or more correlated receiver
       operating characteristic curves: a nonparametric approach. Biometrics 44(3), 837-845.
    .. [5] Jaeckel L (1972). The infinitesimal jackknife. Bell Laboratories Memorandum MM 72-1215-11.
    .. [6] Efron B (1987). Better bootstrap confidence intervals. Journal of the American Statistical Association
       82(397), 171-185.
    .. [7] Efron B, Tibshirani RJ (1993). An Introduction to the Bootstrap. Chapman & Hall.

    Examples
    --------
    >>> confidence_interval("accuracy", [0, 1] * 10, [0, 1] * 10)
    accuracy = 1.000 [0.839, 1.000] (95%, modified_wilson)
    """
    check_choice(method, "method", ["auto", *ON_A_TEST_SET])
    level, n_resamples, seed = check_level(level), check_count(n_resamples, "n_resamples", 2), draw_seed(random_state)
    sample_weight = options.pop("sample_weight", None)
    resolved = measure_from(measure, options)
    units = read_units(resolved, y_true, prediction, groups, sample_weight)
    units = replace(units, seed=seed, n_draws=n_resamples, n_posterior_draws=n_resamples)
    value = resolved.score(units.sample)
    result = test_set_estimate(value, units, level) if method == "auto" else _by_name(method, value, units, level)
    if result.note and not result.high > result.low:
        _warn(f"{resolved.name}: {result.note}", EvalxWarning)
    result = with_notes(result, result.note or undefined_resamples(resolved.name, units.n_undefined_draws, n_resamples))
    return with_sign(replace(result, n_undefined=units.n_undefined_draws, _label=resolved.title), resolved.sign)
