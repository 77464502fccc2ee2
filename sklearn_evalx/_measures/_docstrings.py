"""Descriptions of the parameters that measures and curves share."""

from .._utils._docstrings import documenting

# The entries are stored as they appear in a docstring, so that importing the package wraps no text.
_SHARED_PARAMETERS = """\
y_true : array-like of shape (n,)
    The true labels or values.
y_pred : array-like of shape (n,)
    The predicted labels or values.
y_score : array-like of shape (n,) or (n, n_classes)
    Scores that are higher for the positive class, or one column of scores per class.
y_proba : array-like of shape (n,) or (n, n_classes)
    The probability of the positive class, or one column of probabilities per class.
pos_label : label, optional
    The positive class. It is needed if the result depends on it, unless the labels are {0, 1}, {-1, 1}
    or booleans. Among more than two classes, it is scored against the rest.
average : {'binary', 'macro', 'weighted', 'micro', 'samples'} or None, default='binary'
    How the results of the classes, each scored against the rest, are combined.

    - ``'binary'``: the result of the positive class only.
    - ``'macro'``: the mean over the classes.
    - ``'weighted'``: the mean over the classes, weighted by their sizes in ``y_true``.
    - ``'micro'``: the result of the counts summed over the classes.
    - ``'samples'``: the mean over the rows, for multilabel data only.
    - ``None``: one value per class.

    A class whose value is undefined is left out of a mean, with a warning.
labels : array-like, optional
    The classes, in the order of the columns or of per-class results. By default, they are sorted.
sample_weight : array-like of shape (n,), optional
    A weight of 0 or more for each row. By default, all rows count equally.
prevalence : float, optional
    The share of positives where the model will be used. The two classes are weighted to it. Give it for case-control
    data, whose share of positives was set by the design.
k : int or float
    How many rows are acted on, from the highest score down: a count, or a share below 1. Rows that tie at the cut
    share the places that are left.
zero_division : 'warn' or float, default='warn'
    The value to return where the measure is undefined. ``'warn'`` returns NaN and gives a warning.
y : structured array of shape (n,)
    The times and events, from :func:`~sklearn_evalx.survival_target`.
horizon : float, optional
    For a survival target, the time by which the event must occur to count.
cause : int, optional
    For a survival target with competing events, the code of the event of interest.
labels_true : array-like of shape (n,)
    The true class of each row.
labels_pred : array-like of shape (n,)
    The cluster of each row. The names of the clusters need not match those of the classes.
X : array-like of shape (n, n_features) or (n, n)
    The points or, with ``metric='precomputed'``, the proximity of each pair of points.
metric : str or callable, default='euclidean'
    A name that :func:`sklearn.metrics.pairwise_distances` knows, a function of two points, or
    ``'precomputed'``. The names ``'cosine_similarity'``, ``'linear'``, ``'rbf'`` and ``'laplacian'``
    give similarities instead of distances.
"""
documented = documenting(_SHARED_PARAMETERS)
