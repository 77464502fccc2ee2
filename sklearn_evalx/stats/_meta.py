"""Random-effects meta-analysis."""

from dataclasses import dataclass, field

from .._inference._method import Explanation
from .._inference._random_effects import hartung_knapp
from .._inference._results import critical_value
from .._inputs import check_aligned, check_level, read_numbers
from .._table import Table, Value
from .._utils import _text
from .._utils._typing import Data


@dataclass(frozen=True, eq=False, repr=False)
class MetaAnalysis:
    """How a measure varies between sites, and what to expect at the next.

    Attributes
    ----------
    estimate, low, high : float
        The mean over sites, with its confidence interval.
    prediction_low, prediction_high : float
        The interval for the true value at a new site.
    tau2 : float
        The variance between the sites' true values, on ``scale``.
    i2 : float
        The share of the variation that is not sampling error, from 0 to 1.
    sites : Table
        Each site's estimate and interval, and its weight in the mean.
    scale : str
        The scale on which the sites were pooled: ``'logit'``, ``'log'`` or ``'identity'``.
    measure : str
        The name of the measure.
    level : float
        The level of both intervals.

    See Also
    --------
    meta_analysis : Pool estimates that have standard errors.

    Examples
    --------
    >>> from sklearn_evalx.stats import meta_analysis
    >>> pooled = meta_analysis([0.9, 1.4, 0.5], [0.1, 0.2, 0.2])
    >>> pooled.prediction_low < pooled.low < pooled.estimate
    True
    """

    estimate: float
    low: float
    high: float
    prediction_low: float
    prediction_high: float
    tau2: float
    i2: float
    sites: Table = field(kw_only=True)
    scale: str = "identity"
    measure: str = "estimate"
    level: float = 0.95

    def explain(self) -> str:
        """Say how the sites were pooled, and whom to cite.

        Returns
        -------
        str
            A few sentences on the methods that ran, and then their references.

        Examples
        --------
        >>> from sklearn_evalx.stats import meta_analysis
        >>> pooled = meta_analysis([0.9, 1.4, 0.5], [0.1, 0.2, 0.2])
        >>> print(pooled.explain())
        The sites are pooled by a normal random-effects model, with τ² by REML...
        """
        return self.sites.explain()

    def _table(self) -> Table:
        """The sites' table for printing, with rows added for the mean and for the next site."""
        next_site = f"[{_text.number(self.prediction_low)}, {_text.number(self.prediction_high)}]"
        header, *rows = self.sites._grid()
        totals = {"Mean": _text.with_interval(self.estimate, self.low, self.high), "Next site": next_site}
        rows += [[name, *[""] * (len(header) - 3), text, ""] for name, text in totals.items()]
        how = (
            f"Random effects on the {self.scale} scale, with {_text.percent(self.level)} intervals: "
            f"tau² = {_text.number(self.tau2)}, I² = {self.i2:.0%}."
        )
        return Table(
            [],
            _caption=self.sites._caption,
            _notes=[*self.sites._notes, how],
            _layout=[header, *rows],
            _explanation=self.sites._explanation,
        )

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()


def meta_analysis(estimates: Data, standard_errors: Data, *, level: float = 0.95) -> MetaAnalysis:
    """Pool the estimates of several sites or studies, allowing their true values to differ.

    The variance between them is by REML. The interval is the modified Hartung-Knapp interval, which is never narrower
    than the usual one. It and the prediction interval have k − 1 degrees of freedom.

    Parameters
    ----------
    estimates, standard_errors : array-like of shape (k,)
        On a scale where they are near normal, such as the logit of an AUC.
    level : float, default=0.95
        The level of both intervals.

    Returns
    -------
    MetaAnalysis
        The mean with its interval, the interval for a new site, and each site's weight.

    See Also
    --------
    sklearn_evalx.Evaluation.meta_analysis : Pool the sites of an evaluation, by a model that suits the measure.

    References
    ----------
    .. [1] Hartung J, Knapp G (2001). A refined method for the meta-analysis of controlled clinical trials with binary
       outcome. Statistics in Medicine 20(24), 3875-3889.
    .. [2] Röver C, Knapp G, Friede T (2015). Hartung-Knapp-Sidik-Jonkman approach and its modification for
       random-effects meta-analysis with few studies. BMC Medical Research Methodology 15, 99.
    .. [3] Higgins JPT, Thompson SG (2002). Quantifying heterogeneity in a meta-analysis. Statistics in Medicine 21(11),
       1539-1558.

    Examples
    --------
    >>> round(meta_analysis([0.9, 1.4, 0.5], [0.1, 0.2, 0.2]).estimate, 3)
    0.931
    """
    k, level = check_aligned({"estimates": estimates, "standard_errors": standard_errors}), check_level(level)
    y, errors = read_numbers(estimates, "estimates"), read_numbers(standard_errors, "standard_errors")
    if k < 2:
        raise ValueError("estimates holds one value, and a meta-analysis needs two or more. Pass one for each site.")
    if errors.min() <= 0:
        raise ValueError(
            f"standard_errors holds {errors.min():g} at position {errors.argmin()}, which would give that site all the "
            "weight. Pass positive values; Evaluation.meta_analysis handles a site with a perfect score."
        )
    effects = hartung_knapp(y, errors**2, level)
    names = list(estimates.index) if hasattr(estimates, "iloc") else range(k)
    margins = critical_value(level) * errors
    sites = [
        {"site": name, "estimate": value, "low": value - margin, "high": value + margin, "weight": weight}
        for name, value, margin, weight in zip(
            names, y.tolist(), margins.tolist(), effects.weights.tolist(), strict=True
        )
    ]
    layout = [[s["site"], Value(s["estimate"], s["low"], s["high"]), f"{s['weight']:.0%}"] for s in sites]
    table = Table(
        sites, _layout=[["site", "estimate", "weight"], *layout], _explanation=Explanation.of(*effects.methods)
    )
    bounds = effects.mean, effects.low, effects.high, effects.next_low, effects.next_high
    return MetaAnalysis(*bounds, effects.tau2, effects.i2, sites=table, level=level)
