"""The benefit and the cost of acting on the predictions."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._inputs import Classes, check_number, match_columns, read_numbers
from .._measures._averaging import NO_POSITIVES
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Confusion, Rows, dot
from .._samples._ties import at_least
from .._samples._undefined import ratio
from .._utils._text import listing
from .._utils._typing import Data, FloatArray, Label
from ._regression import NO_WEIGHT


def _net_benefit(r: Rows, threshold: float) -> FloatArray:
    threshold = check_number(threshold, "threshold", 0, 1, ends="[)")
    gain = at_least(r.prediction, threshold) * np.where(r.truth, 1.0, -threshold / (1 - threshold))
    return ratio(r.sum(gain), r.size, undefined=NO_WEIGHT)


def _standardized_net_benefit(r: Rows, threshold: float) -> FloatArray:
    return ratio(_net_benefit(r, threshold) * r.size, r.sum(r.truth), undefined=NO_POSITIVES)


def cost_table(classes: Classes, costs: Data, labels: Any) -> FloatArray:
    """The costs in the order of the classes' codes."""
    named = costs.to_dict("split") if hasattr(costs, "iloc") and costs.ndim == 2 else costs  # as a file holds a frame
    has_names = isinstance(named, Mapping) and named.keys() == {"index", "columns", "data"}
    table = read_numbers(named["data"] if has_names else costs, "costs", matrix=True)
    k = len(classes)
    if table.shape != (k, k):
        raise ValueError(
            f"costs has shape {table.shape}, and the classes are {listing(classes.labels)}. Pass a {k} × {k} table, "
            "with the truth in rows; labels= names classes that these rows lack."
        )
    order = list(labels or classes.sorted_labels)
    rows = match_columns(named["index"] if has_names else [], order, "The rows of costs", declared=bool(labels))
    columns = match_columns(named["columns"] if has_names else [], order, "The columns of costs", declared=bool(labels))
    return table[np.ix_(np.argsort(classes.positions(rows)), np.argsort(classes.positions(columns)))]


def _expected_cost(c: Confusion, costs: Data, labels: Any) -> FloatArray:
    table = cost_table(c.classes, costs, labels)
    return ratio(dot(c.counts, table[c.true_class, c.predicted_class]), c.total, undefined=NO_WEIGHT)


def _cheapest_class(sizes: FloatArray, classes: Classes, costs: Data, labels: Any) -> Any:
    """The code of the class that costs least if it is predicted for every row, given the true classes' `sizes`."""
    return (sizes @ cost_table(classes, costs, labels)).argmin()


@register_measure(_net_benefit, "probabilities", range=(-np.inf, 1.0), row_mean=True, several_classes=False)
def net_benefit(
    y_true: Data,
    y_proba: Data,
    threshold: float,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the net benefit of treating the rows whose risk reaches a threshold.

    At the threshold t, the net benefit is (TP − FP × t / (1 − t)) / n. It ranges from minus infinity up to the
    prevalence, and is never undefined. A model is useful at t if its net benefit exceeds both that of treating all rows
    and that of treating none, which is 0.

    Parameters
    ----------
    threshold : float
        The risk t, from 0 to below 1, at which treating and not treating are equally good. Rows with a risk of t or
        more are treated. At 0.2, one true positive is worth four false positives.

    Returns
    -------
    float
        The net benefit, in true positives per row.

    See Also
    --------
    sklearn_evalx.curves.decision_curve : Compute the net benefit over a range of risk thresholds.
    expected_cost : The mean cost per row, from a table of costs.

    References
    ----------
    .. [1] Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating prediction models.
       Medical Decision Making 26(6), 565-574.

    Examples
    --------
    >>> net_benefit([1, 1, 0, 0], [0.9, 0.3, 0.3, 0.1], threshold=0.2)
    0.4375
    """
    return compute(
        net_benefit,
        y_true,
        y_proba,
        sample_weight,
        prevalence=prevalence,
        threshold=threshold,
        pos_label=pos_label,
        labels=labels,
    )


@register_measure(
    _standardized_net_benefit, "probabilities", range=(-np.inf, 1.0), fold_size=FoldSize.LARGE, several_classes=False
)
def standardized_net_benefit(
    y_true: Data,
    y_proba: Data,
    threshold: float,
    *,
    pos_label: Label = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the net benefit as a share of the most that is possible.

    This is the net benefit over the prevalence. It ranges from minus infinity up to 1, which treats every positive row
    and no other. It is 0 for treating none, and is undefined without positive rows.

    Parameters
    ----------
    threshold : float
        The risk, from 0 to below 1, at which treating and not treating are equally good. Rows with this risk or more
        are treated.

    Returns
    -------
    float
        The standardized net benefit.

    See Also
    --------
    net_benefit : The same in true positives per row.

    References
    ----------
    .. [1] Kerr KF, Brown MD, Zhu K, Janes H (2016). Assessing the clinical impact of risk prediction models with
       decision curves: guidance for correct interpretation and appropriate use. Journal of Clinical Oncology 34(21),
       2534-2540.

    Examples
    --------
    >>> standardized_net_benefit([1, 1, 0, 0], [0.9, 0.3, 0.3, 0.1], threshold=0.2)
    0.875
    """
    options = {"threshold": threshold, "pos_label": pos_label, "labels": labels}
    return compute(standardized_net_benefit, y_true, y_proba, sample_weight, prevalence=prevalence, **options)


@register_measure(
    _expected_cost,
    "labels",
    range=(-np.inf, np.inf),
    better="lower",
    symmetric=True,
    row_mean=True,
    by_cell=True,
    constant=_cheapest_class,
    kind="unbounded counts",
)
def expected_cost(
    y_true: Data,
    y_pred: Data,
    costs: Data,
    *,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
) -> float:
    """Compute the mean cost of the predictions, from a table of costs.

    This is Σ costs[true class, predicted class] / n. It ranges from the lowest cost in the table to the highest, and is
    never undefined.

    Parameters
    ----------
    costs : array-like of shape (n_classes, n_classes)
        The cost of each outcome, with the true classes in rows and the predicted classes in columns. The classes are in
        sorted order, or in that of ``labels``. A data frame may name them in its index and columns instead.

    Returns
    -------
    float
        The mean cost per row.

    See Also
    --------
    net_benefit : The net benefit at one risk threshold.
    sklearn_evalx.curves.cost_curve : Compute the lowest expected cost for all costs and prevalences.

    Examples
    --------
    >>> expected_cost([0, 0, 1, 1], [0, 1, 0, 1], costs=[[0, 1], [5, 0]])
    1.5
    """
    return compute(expected_cost, y_true, y_pred, sample_weight, prevalence=prevalence, costs=costs, labels=labels)
