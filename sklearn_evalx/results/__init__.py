"""The record of held-out predictions, and all that can be asked of it without refitting."""

from .._record._record import Finding
from ._evaluation import Evaluation

__all__ = ["Evaluation", "Finding"]
