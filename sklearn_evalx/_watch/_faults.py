"""A fault in a script, and the phrases that its kinds share."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._utils._text import counted
from ._replay import Replay
from ._scores import Score
from ._traces import Fit, Site

CODES = ("tuned_on_test", "preprocessed_before_split", "refitted_on_test")  # beside those of the checks
CORRECTED = "after correction for the choice"
_FUNCTION = re.compile(r"<function (\w+) at \w+>")


@dataclass(frozen=True)
class Fault:
    code: str
    site: Site
    step: str
    message: str
    remedy: str
    score: Score
    replay: Replay | None = None
    honestly: str = ""  # how the honest score is made
    is_minor: bool = False  # it fails only if its cost is real
    honest: float = np.nan
    note: str = "its steps are not all known"  # why there is no honest score


def as_code(estimator: Any) -> str:
    text = _FUNCTION.sub(r"\1", " ".join(repr(estimator).split()))
    return text if len(text) <= 60 else f"{type(estimator).__name__}(...)"


def then_tests(fit: Fit, score: Score, at: Site | None = None) -> str:
    """Such as 'all 50 rows, and line 9 then tests on those rows.'"""
    is_all, line = len(fit.rows) == len(fit.rows.source.keys), score.site.seen_from(at or fit.site)
    return (
        f"{'all ' * is_all}{counted(len(fit.rows), 'row')}, and {line} then tests on "
        f"{'those rows' if is_all else 'some of them'}."
    )
