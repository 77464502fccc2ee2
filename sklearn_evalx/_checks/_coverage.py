"""Prediction intervals that hold less than they claim."""

from collections.abc import Iterator

from .._analysis._estimates import estimate
from .._measures._measure import find_measure
from .._record._findings import Finding
from .._utils import _text
from .._utils._typing import Array
from ._check import Case, Check

_SURE = 0.99  # the level of the confidence interval that must lie below the nominal coverage
_LEAST_EXCESS = 1.25  # the intervals must also miss this many times as often as they claim


def _remedy(bounds: Array) -> str:
    if (bounds[:, 0] > bounds[:, 1]).mean() > 0.5:
        return "In most rows the lower bound is above the upper one. Check that each level has its own column."
    return (
        "Widen them by the errors on rows that the model did not learn from, as conformal prediction does, or "
        "regularise the model more."
    )


class NarrowIntervals(Check):
    """A prediction interval, such as that from the 0.05 to the 0.95 quantile, holds clearly fewer true values than it
    claims."""

    code, needs, order = "narrow_intervals", ("predictions",), 71

    def find(self, case: Case) -> Iterator[Finding]:
        for name, held in case.predictions.items():
            for nominal in getattr(case.record.target, "nominals", ()) if "quantiles" in held.predictions else ():
                measure = find_measure("interval_coverage", nominal=nominal)
                actual = estimate(held, "", measure, _SURE)
                if actual.high < nominal and 1 - actual.estimate > _LEAST_EXCESS * (1 - nominal):
                    yield self.finding(
                        f"The {_text.percent(nominal)} intervals of {name} hold only {actual.estimate:.0%} of the "
                        "true values.",
                        _remedy(held.sample(measure).prediction),
                    )
                    break
