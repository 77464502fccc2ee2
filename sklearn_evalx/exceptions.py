"""The warnings and errors of sklearn_evalx."""

import os as _os
import sys as _sys
import warnings as _warnings

__all__ = ["EvalxWarning", "FileFormatError", "FitError", "InputWarning", "LeakWarning", "UndefinedMeasureWarning"]


class EvalxWarning(UserWarning):
    """Base class of every warning that sklearn_evalx gives.

    Filter on this class to silence all of the package's warnings, or to turn them into errors.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_evalx.metrics import ppv
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("ignore", EvalxWarning)
    ...     ppv([0, 1], [0, 0])
    nan
    """


class UndefinedMeasureWarning(EvalxWarning):
    """Warning that a measure has no value on these data, and is NaN.

    The message names the cause. It is also given when an average leaves out a class that has no value. Where a measure
    takes ``zero_division``, a number there replaces both the NaN and the warning.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_evalx.metrics import ppv
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always", UndefinedMeasureWarning)
    ...     ppv([0, 1], [0, 0])
    nan
    >>> print(caught[0].message)
    ppv is undefined: no row is predicted positive. The result is NaN.
    """


class InputWarning(EvalxWarning):
    """Warning that the input is usable, but is probably not what was meant.

    One example is predicted labels that are passed to a measure that needs scores.

    Examples
    --------
    >>> import warnings
    >>> from sklearn_evalx.metrics import roc_auc
    >>> with warnings.catch_warnings(record=True) as caught:
    ...     warnings.simplefilter("always", InputWarning)
    ...     roc_auc([1, 1, 0, 0], [1, 0, 0, 0])
    0.75
    >>> print(caught[0].message)
    y_score holds only the class labels 0 and 1. This measure needs scores or probabilities: ...
    """


class LeakWarning(EvalxWarning):
    """Warning that a result has an open leak, so its numbers may be far too good.

    It is given once, when the result is made. The result's ``leaks`` lists the findings.

    Examples
    --------
    To stop a program at any leak:

    >>> import warnings
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", LeakWarning)
    """


class FitError(ValueError, RuntimeError):
    """Error raised when a model fails to fit or to predict in a fold.

    The original error is its ``__cause__``. It can be caught as a ``ValueError`` or as a ``RuntimeError``.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from sklearn_evalx import evaluate
    >>> X, y = load_wine(return_X_y=True)
    >>> try:
    ...     evaluate(KNeighborsClassifier(n_neighbors=500), X, y, cv=2)
    ... except FitError as error:
    ...     print(error.__cause__)
    Expected n_neighbors <= n_samples_fit, ...
    """


class FileFormatError(ValueError):
    """Error raised when a file cannot be loaded as an evaluation.

    The file is damaged, is not a saved evaluation, or has a newer format than this version can read.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from sklearn_evalx import Evaluation
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "result.evalx")
    ...     _ = path.write_text("not an evaluation")
    ...     try:
    ...         Evaluation.load(path)
    ...     except FileFormatError:
    ...         print("cannot be loaded")
    cannot be loaded
    """


_PACKAGE = _os.path.dirname(__file__) + _os.sep


def _warn(message: str, category: type[Warning] = InputWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause was seen."""
    frame, level = _sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    _warnings.warn(message, category, stacklevel=level)
