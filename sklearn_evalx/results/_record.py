"""Evaluations that release 0.1.0 pickled name these classes, so they stay, to be turned into the present ones."""

from typing import Any

import numpy as np

from .._record._document import Document
from .._record._findings import Finding
from .._record._migrations import from_version_1

__all__ = ["Finding", "FixedScores", "Model", "Record"]


class FixedScores:
    def document(self: Any) -> Document:
        return {**vars(self), "numbers": np.array([self.estimate, self.variance, self.df, *self.range])}


class Model:
    def document(self: Any, name: str) -> Document:
        return {**vars(self), "name": name, "fixed": {key: fixed.document() for key, fixed in self.fixed.items()}}


class Record:
    def document(self: Any) -> Document:
        """The pickled attributes as a document of the kind that a saved file holds."""
        parts = {key: (part := getattr(self, key)) and vars(part) for key in ("classes", "groups", "merged", "design")}
        parts["models"] = [model.document(name) for name, model in self.models.items()]
        parts["shown"] = [
            [name, measure and {"measure": measure.base_name, "options": measure.options}]
            for name, measure in self.shown.items()
        ]
        parts["findings"] = [vars(finding) for finding in self.findings]
        return from_version_1({**vars(self), **parts}, lambda array: array)
