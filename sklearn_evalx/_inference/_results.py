"""What intervals and tests return."""

import math
from dataclasses import InitVar, dataclass, replace

from scipy.special import ndtri, stdtrit

from .._table import Advice
from .._utils import _text
from ._method import Explanation, Methods


@dataclass(frozen=True, repr=False)
class Estimate:
    """A measure's value with its confidence interval.

    ``float(estimate)`` is the value, and so is a format such as ``f"{estimate:.2f}"``.

    Attributes
    ----------
    measure : str
        The name of the measure.
    estimate, low, high, standard_error : float
        The value, the bounds of its interval and its standard error. Each is NaN where there is none.
    method : str
        The name of the interval. :meth:`explain` describes it.
    level : float
        The confidence level.
    n_undefined : int
        The resamples or, in an evaluation, the folds in which the measure was undefined.
    note : str
        What a reader should know about this number, if anything.

    See Also
    --------
    Comparison : The result of a test between two models.

    Examples
    --------
    >>> from sklearn_evalx.stats import confidence_interval
    >>> estimate = confidence_interval("accuracy", [0, 1] * 10, [0, 1] * 9 + [1, 0])
    >>> float(estimate), round(estimate.low, 2)
    (0.9, 0.7)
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
    # These are no fields, so that `dataclasses.asdict` gives plain values only.
    _methods: InitVar[Methods] = ()
    _notes: InitVar[tuple[str, ...]] = ()  # the parts of `note`, which become separate footnotes
    _label: InitVar[str] = ""  # the measure as it is printed, with its options
    _replicate_share: InitVar[float] = math.nan  # as in `Variance`

    def __post_init__(self, _methods: Methods, _notes: tuple[str, ...], _label: str, _replicate_share: float) -> None:
        vars(self).update(_methods=_methods, _notes=_notes, _label=_label, _replicate_share=_replicate_share)

    def explain(self) -> str:
        """Say how the value and its interval were made, and whom to cite.

        Returns
        -------
        str
            A few sentences on the methods that ran, and then their references.

        Examples
        --------
        >>> from sklearn_evalx.stats import confidence_interval
        >>> print(confidence_interval("accuracy", [0, 1] * 10, [0, 1] * 10, method="wilson").explain())
        The rows were taken to be independent. The interval is Wilson's score interval (Wilson, 1927).
        <BLANKLINE>
        References
        - Wilson EB (1927). Probable inference, the law of succession, and statistical inference...
        """
        return str(Explanation.of(*methods_of(self))) if methods_of(self) else self.note or str(Explanation())

    def __float__(self) -> float:
        return float(self.estimate)

    def __format__(self, spec: str) -> str:
        return format(self.estimate, spec) if spec else str(self)

    def __repr__(self) -> str:
        value = _text.with_interval(self.estimate, self.low, self.high)
        how = "no interval" if math.isnan(self.low) else f"{_text.percent(self.level)}, {self.method}"
        note = " ".join(printed_notes(self))
        return f"{vars(self)['_label'] or self.measure} = {value} ({how}){'. ' + note if note else ''}"


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of a two-sided test between two models.

    Attributes
    ----------
    statistic, pvalue : float
        The test's statistic and its p-value.
    difference, low, high : float
        The first model's value minus the second's, with its interval.
    method : str
        The name of the test. :meth:`explain` describes it.
    level : float
        The confidence level.

    See Also
    --------
    Estimate : One model's value with its interval.

    Examples
    --------
    >>> from sklearn_evalx.stats import mcnemar_test
    >>> comparison = mcnemar_test([0, 1] * 5, [0, 1] * 5, [0] * 10)
    >>> comparison.difference, comparison.pvalue
    (0.5, 0.0625)
    """

    statistic: float
    pvalue: float
    difference: float
    low: float
    high: float
    method: str
    level: float
    _methods: InitVar[Methods] = ()
    _replicate_share: InitVar[float] = math.nan

    def __post_init__(self, _methods: Methods, _replicate_share: float) -> None:
        vars(self).update(_methods=_methods, _replicate_share=_replicate_share)

    def explain(self) -> str:
        """Say how the test and its interval were made, and whom to cite.

        Returns
        -------
        str
            A few sentences on the methods that ran, and then their references.

        Examples
        --------
        >>> from sklearn_evalx.stats import mcnemar_test
        >>> print(mcnemar_test([0, 1] * 5, [0, 1] * 5, [0] * 10).explain())
        The test is McNemar's exact test (McNemar, 1947), and the interval is the adjusted Wald interval...
        """
        return str(Explanation.of(*methods_of(self)))

    def __repr__(self) -> str:
        return (
            f"difference = {_text.with_interval(self.difference, self.low, self.high)}, p = {self.pvalue:.3g} "
            f"({_text.percent(self.level)}, {self.method}, statistic {_text.number(self.statistic)})"
        )


def methods_of(result: Estimate | Comparison) -> Methods:
    return vars(result)["_methods"]


def replicate_share(result: Estimate | Comparison) -> float:
    """The share of the variance that is due to the runs or imputations. NaN if there are none."""
    return vars(result)["_replicate_share"]


def notes_of(estimate: Estimate) -> tuple[str, ...]:
    """The separate notes that make up the estimate's `note`."""
    return vars(estimate)["_notes"] or ((estimate.note,) if estimate.note else ())


def printed_notes(estimate: Estimate) -> tuple[str, ...]:
    """Those that a reader needs. How the folds were pooled is left to `explain`."""
    return tuple(note for note in notes_of(estimate) if not isinstance(note, Advice))


def with_notes(estimate: Estimate, *notes: str) -> Estimate:
    """The estimate with these notes in place of its own. Empty and repeated ones are dropped."""
    kept = tuple(dict.fromkeys(filter(None, notes)))
    return replace(estimate, note=" ".join(kept), _notes=kept)


def after_methods(methods: Methods, estimate: Estimate) -> Estimate:
    """The estimate, with the methods of earlier steps before those that it has."""
    return replace(estimate, _methods=(*methods, *methods_of(estimate)))


def without_interval(name: str, value: float, method: str, level: float, note: str = "") -> Estimate:
    return Estimate(name, value, math.nan, math.nan, math.nan, method, level, note=note)


def with_sign(estimate: Estimate, sign: int) -> Estimate:
    """The estimate as it is or, if `sign` is negative, negated with its bounds."""
    if sign > 0:
        return estimate
    return replace(estimate, estimate=-estimate.estimate, low=-estimate.high, high=-estimate.low)


def critical_value(level: float, df: float = math.inf) -> float:
    """The quantile of Student's t, or of the normal distribution, for a two-sided interval."""
    return float(ndtri((1 + level) / 2) if df == math.inf else stdtrit(df, (1 + level) / 2))
