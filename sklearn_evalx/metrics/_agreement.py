"""Agreement beyond chance, between two raters or many."""

import numpy as np

from .._inputs import as_array, check_choice, check_flag, read_classes, read_numbers, refuse_any_missing
from .._measures._definition import FoldSize, register_measure
from .._measures._measure import compute
from .._samples._summaries import Confusion, dot
from .._samples._undefined import ratio
from .._utils._text import listing
from .._utils._typing import Array, Data, FloatArray
from ..exceptions import UndefinedMeasureWarning, _warn


def _cohen_kappa(c: Confusion, weights: str | None) -> FloatArray:
    """One minus the observed disagreement over that expected by chance, weighted by the classes' distance if asked."""
    check_choice(weights, "weights", (None, "linear", "quadratic"))
    if weights is None:
        observed = c.one_vs_all.fn.sum(axis=-1)
        expected = dot(c.actual, c.predicted.sum(axis=-1, keepdims=True) - c.predicted)
    else:
        if c.classes.scale is None:
            raise ValueError(
                f"weights={weights!r} needs the order of the classes, and {listing(c.classes.labels)} are plain text. "
                "Pass labels=[...] from the lowest class to the highest, or an ordered Categorical."
            )
        scale = np.array(c.classes.scale, dtype=float)
        power = 1 if weights == "linear" else 2
        observed = dot(c.counts, np.abs(scale[c.true_class] - scale[c.predicted_class]) ** power)
        blocks = [slice(start, start + 256) for start in range(0, len(scale), 256)]  # never a whole k×k matrix
        expected = np.sum(
            [dot(c.actual @ np.abs(scale[:, None] - scale[b]) ** power, c.predicted[..., b]) for b in blocks], axis=0
        )
    return 1 - ratio(observed * c.total, expected, undefined="y_true and y_pred hold one and the same class")


@register_measure(
    _cohen_kappa, "labels", range=(-1.0, 1.0), chance=0.0, symmetric=True, fold_size=FoldSize.SMOOTH_RATIO, by_cell=True
)
def cohen_kappa(
    y_true: Data,
    y_pred: Data,
    *,
    weights: str | None = None,
    labels: Data = None,
    sample_weight: Data = None,
    prevalence: float | None = None,
    zero_division: float | str = "warn",
) -> float:
    """Compute Cohen's kappa, the agreement of two raters beyond chance.

    Kappa is 1 − observed disagreement / disagreement expected by chance. It ranges from −1 to 1, is 0 without skill,
    and is undefined if ``y_true`` and ``y_pred`` both hold one and the same class.

    Parameters
    ----------
    y_true : array-like of shape (n,)
        The true labels, or those of the first rater.
    y_pred : array-like of shape (n,)
        The predicted labels, or those of the second rater.
    weights : {None, 'linear', 'quadratic'}, default=None
        For ordered classes, weight a disagreement by its distance on the scale, or by the square of that distance.
        Numeric labels are their own scale, gaps included. Text labels need ``labels`` or an ordered Categorical. By
        default, all disagreements count equally.
    labels : array-like, optional
        Every class, from the lowest to the highest. They count as evenly spaced.

    Returns
    -------
    float
        Cohen's kappa, weighted if ``weights`` is given.

    See Also
    --------
    fleiss_kappa : The agreement of any number of raters beyond chance.
    mcc : The correlation between the true and the predicted classes.

    References
    ----------
    .. [1] Cohen J (1960). A coefficient of agreement for nominal scales. Educational and Psychological Measurement
       20(1), 37-46.
    .. [2] Cohen J (1968). Weighted kappa: nominal scale agreement with provision for scaled disagreement or partial
       credit. Psychological Bulletin 70(4), 213-220.

    Examples
    --------
    >>> cohen_kappa([1, 2, 5, 5, 1], [2, 1, 5, 2, 1], weights="quadratic")
    0.625...
    """
    options = {"labels": labels, "zero_division": zero_division}
    return compute(cohen_kappa, y_true, y_pred, sample_weight, prevalence=prevalence, weights=weights, **options)


@register_measure(None, "ratings", range=(-1.0, 1.0), chance=0.0, better=None, best=1.0)
def fleiss_kappa(ratings: Data, *, counts: bool | None = None) -> float:
    """Compute Fleiss' kappa, the agreement of two or more raters beyond chance.

    Kappa is (P − Pe) / (1 − Pe), where P is the share of pairs of raters who agree on a subject, and Pe is the sum of
    the squared shares of the categories. It ranges from −1 to 1, is 0 for chance agreement, and is undefined if every
    rating is the same.

    Parameters
    ----------
    ratings : array-like of shape (n_subjects, n_raters) or (n_subjects, n_categories)
        The label that each rater gave each subject or, with ``counts=True``, a table of counts.
    counts : bool, optional
        Whether ``ratings`` has a column per category, with the number of raters who chose it. By default it holds
        labels, and a table whose rows all have the same sum is refused, because it looks like counts.

    Returns
    -------
    float
        Fleiss' kappa.

    See Also
    --------
    cohen_kappa : The agreement of two raters beyond chance.

    References
    ----------
    .. [1] Fleiss JL (1971). Measuring nominal scale agreement among many raters. Psychological Bulletin 76(5), 378-382.

    Examples
    --------
    >>> fleiss_kappa([["a", "a", "a"], ["b", "b", "a"], ["b", "b", "b"]])
    0.55
    >>> fleiss_kappa([[3, 0], [1, 2], [0, 3]], counts=True)
    0.55
    """
    check_flag(counts or False, "counts")
    table = as_array(ratings, "ratings")
    if table.ndim != 2 or table.shape[1] < 2:
        column = "category" if counts else "rater"
        raise ValueError(
            f"ratings has shape {table.shape}. Pass a row per subject and a column per {column}, 2 or more."
        )
    refuse_any_missing(table, "ratings")  # here, so that the position is a row and a column
    votes, totals = _given_counts(table) if counts else _counted_labels(table, is_declared=counts is not None)
    if np.count_nonzero(totals) == 1:
        _warn("fleiss_kappa is undefined: every rating is the same. The result is NaN.", UndefinedMeasureWarning)
        return np.nan
    n_raters = totals.sum() / len(table)
    agreement = (votes * (votes - 1.0)).sum() / (totals.sum() * (n_raters - 1))
    by_chance = np.square(totals / totals.sum()).sum()
    return float((agreement - by_chance) / (1 - by_chance))


def _given_counts(table: Array) -> tuple[Array, Array]:
    """The votes for each subject and category, and each category's total."""
    votes = read_numbers(table, "ratings", matrix=True)
    if votes.min() < 0 or (votes != np.rint(votes)).any():
        raise ValueError("With counts=True, ratings must hold whole numbers of 0 or more. Pass counts, not shares.")
    n_raters = votes.sum(axis=1)
    if (n_raters != n_raters[0]).any():
        row = int((n_raters != n_raters[0]).argmax())
        raise ValueError(
            f"With counts=True, every row of ratings must sum to the number of raters, but row 0 sums to "
            f"{n_raters[0]:g} and row {row} to {n_raters[row]:g}. Drop any column of IDs, and subjects with "
            "fewer ratings. If the cells are labels, leave counts out."
        )
    if n_raters[0] < 2:
        raise ValueError(f"Each row of ratings sums to {n_raters[0]:g}. Agreement needs 2 or more raters a subject.")
    return votes, votes.sum(axis=0)


def _counted_labels(table: Array, *, is_declared: bool) -> tuple[Array, Array]:
    """From each rater's labels: the nonzero votes by subject and category, flattened, and each category's total."""
    (codes,), classes = read_classes({"ratings": table.ravel()})
    if not is_declared and len(table) > 1 and not isinstance(classes.labels[0], str) and classes.labels[0] >= 0:
        cells = classes.decode(codes).reshape(table.shape)
        is_usual = (sums := cells.sum(axis=1)) == (usual := np.sort(sums)[len(sums) // 2])
        # A few ratings may be missing. Labels, too, have a usual sum if most subjects get one from all their raters.
        is_counts = is_usual.all() or np.sum(is_usual & (np.ptp(cells, axis=1) > 0)) >= max(0.7 * len(cells), 10)
        if len(classes) > 1 and usual > 1 and is_counts:
            raise ValueError(
                f"{'Every' if is_usual.all() else 'Nearly every'} row of ratings sums to {usual}, as in a table of "
                "counts. If its cells count raters, pass counts=True. If they are each rater's label, pass "
                "counts=False."
            )
    kinds = [] if is_declared else sorted(len(np.unique(column)) for column in codes.reshape(table.shape).T)
    if kinds and kinds[-1] == len(table) > max(10, 2 * kinds[0]):
        raise ValueError("A column of ratings differs in every row, as an ID does. Drop it, or pass counts=False.")
    cells = np.arange(len(table)).repeat(table.shape[1]) * len(classes) + codes
    return np.unique(cells, return_counts=True)[1], np.bincount(codes)
