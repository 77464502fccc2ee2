"""The record of held-out predictions, and all that can be asked of it without refitting."""

from ._evaluation import Evaluation
from ._record import Finding

__all__ = ["Evaluation", "Finding"]
