"""Random-effects meta-analysis."""

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import brentq

from .. import _text
from .._inputs import check_aligned, check_level, read_numbers
from .._table import Table
from .._typing import Data, FloatArray
from ._results import critical_value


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
    level : float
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

    def _table(self) -> Table:
        next_site = f"[{_text.number(self.prediction_low)}, {_text.number(self.prediction_high)}]"
        header, *rows = self.sites._grid()
        totals = {"Mean": _text.with_interval(self.estimate, self.low, self.high), "Next site": next_site}
        rows += [[name, *[""] * (len(header) - 3), text, ""] for name, text in totals.items()]
        how = (
            f"Random effects by REML on the {self.scale} scale, with {_text.percent(self.level)} Hartung-Knapp "
            f"intervals: tau² = {_text.number(self.tau2)}, I² = {self.i2:.0%}."
        )
        return Table([], _caption=self.sites._caption, _notes=[*self.sites._notes, how], _layout=[header, *rows])

    def __repr__(self) -> str:
        return repr(self._table())

    def _repr_html_(self) -> str:
        return self._table()._repr_html_()


def _reml(y: FloatArray, variances: FloatArray) -> float:
    """The restricted likelihood can have two peaks, so each place where its slope turns down is a candidate."""

    def parts(tau2: float) -> tuple[FloatArray, FloatArray]:
        w = 1 / (variances + tau2)
        return w, np.square(y - w @ y / w.sum())

    def slope(tau2: float) -> float:
        w, squares = parts(tau2)
        return float(w**2 @ squares - w.sum() + w @ w / w.sum())

    def likelihood(tau2: float) -> float:
        w, squares = parts(tau2)
        return float(np.log(w).sum() - math.log(w.sum()) - w @ squares)

    grid = np.append(0, np.geomspace(variances.min() * 1e-6, 10 * (np.ptp(y) ** 2 + variances.max()), 200))
    slopes = np.array([slope(tau2) for tau2 in grid])
    turns = np.flatnonzero((slopes[:-1] > 0) & (slopes[1:] <= 0))
    return max([0.0, *(brentq(slope, grid[i], grid[i + 1], xtol=1e-14 * grid[i + 1]) for i in turns)], key=likelihood)


def meta_analysis(estimates: Data, standard_errors: Data, *, level: float = 0.95) -> MetaAnalysis:
    """Pool the estimates of several sites or studies, allowing their true values to differ.

    The variance between them is by REML. The interval is Hartung and Knapp's (2001), but never narrower than the usual
    one. It and the prediction interval have k − 1 degrees of freedom.

    Parameters
    ----------
    estimates, standard_errors : array-like of shape (k,)
        On a scale where they are near normal, such as the logit of an AUC.
    level : float

    Returns
    -------
    MetaAnalysis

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
    tau2, fixed = _reml(y, errors**2), errors**-2.0
    w = 1 / (errors**2 + tau2)
    mean = float(w @ y / w.sum())
    variance = max(float(w @ np.square(y - mean)) / (k - 1), 1) / float(w.sum())
    margin, reach = (critical_value(level, k - 1) * math.sqrt(v) for v in (variance, variance + tau2))
    typical = (k - 1) * fixed.sum() / (fixed.sum() ** 2 - fixed @ fixed)  # Higgins and Thompson (2002)
    z, names = critical_value(level), list(estimates.index) if hasattr(estimates, "iloc") else range(k)
    sites = [
        {"site": name, "estimate": value, "low": value - z * error, "high": value + z * error, "weight": share}
        for name, value, error, share in zip(names, y.tolist(), errors.tolist(), (w / w.sum()).tolist(), strict=True)
    ]
    layout = [[s["site"], _text.with_interval(s["estimate"], s["low"], s["high"]), f"{s['weight']:.0%}"] for s in sites]
    table = Table(sites, _layout=[["site", "estimate", "weight"], *layout])
    bounds = mean - margin, mean + margin, mean - reach, mean + reach
    return MetaAnalysis(mean, *bounds, tau2, float(tau2 / (tau2 + typical)), sites=table, level=level)
