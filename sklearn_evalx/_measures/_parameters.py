"""Descriptions of the parameters that measures and curves share."""

import inspect
import textwrap
from functools import cache

from .._typing import Function

_SHARED = {
    "y_true": ("array-like of shape (n,)", "The true labels or values."),
    "y_pred": ("array-like of shape (n,)", "The predicted labels or values."),
    "y_score": (
        "array-like of shape (n,) or (n, n_classes)",
        "Scores that are higher for the positive class, or one column per class.",
    ),
    "y_proba": (
        "array-like of shape (n,) or (n, n_classes)",
        "The probability of the positive class, or one column per class.",
    ),
    "pos_label": (
        "label, optional",
        "The positive class. Needed unless the labels are {0, 1}, {-1, 1} or booleans. Among more than two classes, "
        "it is scored against the rest.",
    ),
    "average": (
        "str or None",
        "How the classes' one-against-all results combine: ``'macro'`` is their mean, ``'weighted'`` their mean by "
        "class size, ``'micro'`` pools them first, and ``None`` gives one value per class. ``'binary'`` gives the "
        "positive class's. For a table of several labels a row, ``'samples'`` is the mean over the rows. "
        "A class with no value is left out of a mean, with a warning.",
    ),
    "labels": (
        "array-like, optional",
        "The classes, in the order of the columns or of per-class results. By default, sorted.",
    ),
    "sample_weight": ("array-like of shape (n,), optional", "A weight of 0 or more for each row."),
    "zero_division": ("'warn' or float", "What an undefined value becomes. The default is NaN, with a warning."),
    "y": ("structured array", "Times and events, from :func:`~sklearn_evalx.survival_target`."),
    "horizon": ("float, optional", "For a survival target, the time by which the event counts."),
    "cause": ("int, optional", "Among competing events, the code of the one of interest."),
    "labels_true": ("array-like of shape (n,)", "The true class of each row."),
    "labels_pred": ("array-like of shape (n,)", "The cluster of each row. The names need not match the classes'."),
    "X": ("array-like of shape (n, n_features)", "The points, or an (n, n) matrix if ``metric='precomputed'``."),
    "metric": (
        "str or callable",
        "A name that :func:`sklearn.metrics.pairwise_distances` knows, a function of two points, or "
        "``'precomputed'``. The similarities are ``'cosine_similarity'``, ``'linear'``, ``'rbf'`` and ``'laplacian'``.",
    ),
}
_OWN_SECTION = "Parameters\n----------\n"
_EXAMPLES = "Examples\n--------\n"


def documented(function: Function) -> Function:
    """Complete the docstring's Parameters section. The function describes only those that are its own."""
    if function.__doc__ is None:  # python -OO
        return function
    head, heading, examples = inspect.cleandoc(function.__doc__).partition(_EXAMPLES)
    head, _, own_text = head.partition(_OWN_SECTION)
    own: dict[str, str] = {}
    for line in own_text.strip().splitlines():
        name = next(reversed(own)) if line.startswith(" ") else line.split(" :")[0]
        own[name] = own.get(name, "") + line + "\n"
    entries = [own.get(name) or _entry(name) for name in inspect.signature(function).parameters]
    function.__doc__ = f"{head.rstrip()}\n\n{_OWN_SECTION}{''.join(entries)}\n{heading}{examples}"
    return function


@cache
def _entry(name: str) -> str:
    kind, text = _SHARED[name]
    return f"{name} : {kind}\n{textwrap.indent(textwrap.fill(text, 100), '    ')}\n"
