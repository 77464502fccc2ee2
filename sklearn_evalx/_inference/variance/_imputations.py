"""Rubin's rules, for estimates from several imputations of the missing values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..._utils._typing import FloatArray
from .._method import Method, Methods, cited, merged
from ._deviations import Deviations, covariance
from ._variance import Variance

RUBIN = Method(
    "rubin",
    "variance",
    "The imputations are pooled by Rubin's rules ({}): their mean variance, plus 1 + 1 / m times the variance between "
    "the m estimates, with the degrees of freedom for a small sample ({}).",
    cited("rubin_1987", "barnard_1999"),
)


def rubin(estimates: FloatArray, variances: FloatArray, complete_df: float, methods: Methods) -> Variance:
    """The total variance by Rubin's rules, from each imputation's estimate and variance.

    `complete_df` is the degrees of freedom without missing values, and `methods` are those behind the `variances`.
    """
    m = len(estimates)
    within, between = float(variances.mean()), (1 + 1 / m) * float(estimates.var(ddof=1))
    total = within + between
    due_to_missing = min(between / total, 1 - 1e-9) if total > 0 else 0.0
    observed_df = (
        complete_df * (1 - due_to_missing) * (1 if complete_df == math.inf else (complete_df + 1) / (complete_df + 3))
    )
    df = max(1 / (due_to_missing**2 / (m - 1) + 1 / observed_df + 1e-12), 1.0)
    missing_information = due_to_missing + (1 - due_to_missing) * 2 / (df + 3)
    return Variance(total, df, (*methods, RUBIN), design_df=df, replicate_share=missing_information)


@dataclass(frozen=True, eq=False)
class AcrossImputations(Deviations, kind="imputations"):
    """Each imputation's deviations and estimate. Models share their imputations, so they are subtracted in pairs."""

    by_imputation: Sequence[Deviations] = ()
    estimates: FloatArray | None = None

    def times(self, factor: float) -> "AcrossImputations":
        by_imputation = [each.times(factor) for each in self.by_imputation]
        return replace(self, by_imputation=by_imputation, estimates=factor * np.asarray(self.estimates))

    def minus(self, other: "AcrossImputations") -> "AcrossImputations":
        differences = [a.minus(b) for a, b in zip(self.by_imputation, other.by_imputation, strict=True)]
        return replace(self, by_imputation=differences, estimates=self.estimates - other.estimates)  # type: ignore[operator]

    def pairs_with(self, other: Deviations) -> bool:
        if not isinstance(other, AcrossImputations) or len(self.by_imputation) != len(other.by_imputation):
            return False
        return all(a.pairs_with(b) for a, b in zip(self.by_imputation, other.by_imputation, strict=True))

    def _variance(self) -> Variance:
        assert self.estimates is not None
        variances = [each.variance() for each in self.by_imputation]
        methods = merged(*(variance.methods for variance in variances))
        return rubin(self.estimates, np.array([v.value for v in variances]), min(v.df for v in variances), methods)

    @classmethod
    def covariance(cls, members: Sequence["AcrossImputations"], *, of_subgroups: bool = False) -> FloatArray:  # type: ignore[override]
        by_imputation = list(zip(*(member.by_imputation for member in members), strict=True))
        within = np.mean([covariance(each, of_subgroups=of_subgroups) for each in by_imputation], axis=0)
        return within + (1 + 1 / len(by_imputation)) * np.cov(np.array([member.estimates for member in members]))


def across_imputations(estimates: FloatArray, by_imputation: Sequence[Deviations]) -> AcrossImputations:
    """Combine the imputations. The inherited fields are filled from the first, and the variance does not use them."""
    first = by_imputation[0]
    shared = first.values, first.ids, "imputations", first.df, first.unseen_variance
    return AcrossImputations(*shared, by_imputation=by_imputation, estimates=estimates)
