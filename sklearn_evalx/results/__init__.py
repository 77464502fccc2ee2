"""The record of held-out predictions, and all that can be asked of it without refitting."""

from .._analysis._ranking import Best
from .._record._record import Finding
from ._evaluation import Evaluation

__all__ = ["Best", "Evaluation", "Finding"]
