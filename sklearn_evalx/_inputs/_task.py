"""Classes or a continuous target, when there is only `y` to go by."""

import numpy as np

from .._typing import Data
from ._labels import encode
from ._options import check_choice

_FEW_VALUES = 20


def infer_task(y: Data, task: str, name: str = "y") -> str:
    """Fractions are continuous, and so are many different whole numbers that seldom repeat."""
    check_choice(task, "task", ("auto", "classification", "regression"))
    if task != "auto":
        return task
    encoded = encode(y, name)
    if isinstance(encoded.labels[0], str):
        return "classification"
    if any(isinstance(label, float) for label in encoded.labels):
        return "regression"
    counts = np.bincount(encoded.codes)
    scattered = (counts == 1).mean() > 0.1 if len(counts) > _FEW_VALUES else len(counts) > 5 and counts.mean() < 1.5
    return "regression" if scattered else "classification"
