"""The warnings and errors of sklearn_evalx."""

import os as _os
import sys as _sys
import warnings as _warnings

__all__ = ["EvalxWarning", "FileFormatError", "FitError", "InputWarning", "UndefinedMeasureWarning"]


class EvalxWarning(UserWarning):
    """The base of every warning that sklearn_evalx gives."""


class UndefinedMeasureWarning(EvalxWarning):
    """A measure has no value on these data, and is NaN."""


class InputWarning(EvalxWarning):
    """The input is usable, but is probably not what was meant."""


class FitError(ValueError, RuntimeError):
    """A model failed to fit or predict in one fold. The original error is its ``__cause__``."""


class FileFormatError(ValueError):
    """A saved evaluation is damaged, is no evaluation, or has a newer format."""


_PACKAGE = _os.path.dirname(__file__) + _os.sep


def _warn(message: str, category: type[Warning] = InputWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause was seen."""
    frame, level = _sys._getframe(), 1
    while frame.f_back is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    _warnings.warn(message, category, stacklevel=level)
