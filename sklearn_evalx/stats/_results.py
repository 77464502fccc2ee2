"""What intervals and tests return."""

import math
from dataclasses import dataclass

from scipy.special import ndtri, stdtr, stdtrit

from .. import _text


@dataclass(frozen=True, repr=False)
class Estimate:
    """A measure's value with its confidence interval.

    Attributes
    ----------
    measure : str
    estimate, low, high, standard_error : float
        NaN where there is none.
    method : str
        How the interval was made. Under resampling, the name starts with ``corrected_``.
    level : float
    n_undefined : int
        The resamples or, in an evaluation, the folds in which the measure was undefined.
    note : str
        What a reader should know about this number, if anything.
    """

    measure: str
    estimate: float
    low: float
    high: float
    standard_error: float
    method: str
    level: float
    n_undefined: int = 0
    note: str = ""

    def __repr__(self) -> str:
        value = _text.with_interval(self.estimate, self.low, self.high)
        how = "no interval" if math.isnan(self.low) else f"{_text.percent(self.level)}, {self.method}"
        return f"{self.measure} = {value} ({how}){'. ' + self.note if self.note else ''}"


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of a two-sided test between two models.

    Attributes
    ----------
    statistic, pvalue : float
    difference, low, high : float
        The first model's value minus the second's, with its interval.
    method : str
    level : float
    """

    statistic: float
    pvalue: float
    difference: float
    low: float
    high: float
    method: str
    level: float

    def __repr__(self) -> str:
        return (
            f"difference = {_text.with_interval(self.difference, self.low, self.high)}, p = {self.pvalue:.3g} "
            f"({_text.percent(self.level)}, {self.method}, statistic {_text.number(self.statistic)})"
        )


def critical_value(level: float, df: float = math.inf) -> float:
    return float(ndtri((1 + level) / 2) if df == math.inf else stdtrit(df, (1 + level) / 2))


def studentized(difference: float, standard_error: float) -> float:
    """No difference is no evidence, even without variance."""
    if difference == 0 or math.isnan(difference):
        return difference
    return difference / standard_error if standard_error else math.copysign(math.inf, difference)


def t_test(difference: float, variance: float, df: float, method: str, level: float) -> Comparison:
    error = math.sqrt(variance)
    statistic, margin = studentized(difference, error), critical_value(level, df) * error
    pvalue = math.erfc(abs(statistic) / 2**0.5) if df == math.inf else 2 * float(stdtr(df, -abs(statistic)))
    return Comparison(statistic, pvalue, difference, difference - margin, difference + margin, method, level)
