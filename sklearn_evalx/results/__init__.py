"""The record of held-out predictions, and all that can be asked of it without refitting."""

from .._analysis._confounding import Confounding
from .._analysis._ranking import Best
from .._record._findings import Finding
from ._evaluation import Evaluation
from ._recalibration import Recalibration

__all__ = ["Best", "Confounding", "Evaluation", "Finding", "Recalibration"]
