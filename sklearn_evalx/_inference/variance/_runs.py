"""The variance over runs: fits of one recipe that differ by their seed. `benchmarks/runs.py` is the evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..._utils._typing import FloatArray
from .._method import Method
from ._deviations import Composite, Deviations, covariance
from ._variance import Variance

ACROSS_RUNS = Method(
    "across_runs",
    "variance",
    "To that variance of the runs' mean, we add a part for the seeds by a method of our own: max(s² − W, 0) / R for "
    "each model, where s² is the variance of its R runs' values, and W what the rows alone would give between runs. "
    "The degrees of freedom are Satterthwaite's.",
)


@dataclass(frozen=True, eq=False)
class RunValues(Deviations, kind="run values"):
    """`values` has a row for each run of one model: its deviations, less their mean over the runs."""

    model: str = ""
    estimates: FloatArray | None = None  # of the runs

    @property
    def variance_of_mean(self) -> float:
        assert self.estimates is not None
        return float(self.estimates.var(ddof=1)) / len(self.estimates)

    @property
    def unseen_by_rows(self) -> float:
        """The seeds' part of `variance_of_mean`: what is left after the part that sampling the rows explains."""
        return max(self.variance_of_mean - self.components().between_repeats / len(self.values), 0.0)

    def times(self, factor: float) -> "RunValues":
        return replace(super().times(factor), estimates=factor * np.asarray(self.estimates))

    def minus(self, other: "RunValues") -> "RunValues":
        return replace(super().minus(other), estimates=self.estimates - other.estimates)  # type: ignore[operator]


@dataclass(frozen=True, eq=False)
class AcrossRuns(Deviations, kind="runs"):
    """The deviations of a mean over runs, whose variance is that of the rows plus a part for the seeds.

    Runs of different models are not paired. Those of one model in two subgroups are.
    """

    of_mean: Deviations | None = None  # of the mean over the runs, on the same rows
    runs: Sequence[RunValues] = ()  # for each model that has several

    @property
    def _rows(self) -> Deviations:
        assert self.of_mean is not None
        return self.of_mean

    def times(self, factor: float) -> "AcrossRuns":
        return replace(self, of_mean=self._rows.times(factor), runs=[run.times(factor) for run in self.runs])

    def minus(self, other: "AcrossRuns") -> "AcrossRuns":
        runs = {run.model: run for run in self.runs}
        for run in other.runs:
            runs[run.model] = runs[run.model].minus(run) if run.model in runs else run.times(-1)
        return replace(self, of_mean=self._rows.minus(other._rows), runs=list(runs.values()))

    def pairs_with(self, other: Deviations) -> bool:
        return isinstance(other, AcrossRuns) and self._rows.pairs_with(other._rows)

    def _variance(self) -> Variance:
        rows = self._rows.variance()
        value = rows.value + sum(run.unseen_by_rows for run in self.runs)
        if not self.runs or not value > 0:
            return replace(rows, replicate_share=0.0 if self.runs else math.nan)  # one run cannot show it
        # Where it counts, the seeds' part is as uncertain as the variance that it was taken from.
        of_runs = sum(run.variance_of_mean**2 / (len(run.values) - 1) for run in self.runs if run.unseen_by_rows > 0)
        df = value**2 / (of_runs + rows.value**2 / rows.df)
        design_df = value**2 / (of_runs + rows.value**2 / rows.design_df + 1e-9 * value**2)
        share = min(sum(run.variance_of_mean for run in self.runs) / value, 1.0)
        methods = (*rows.methods, ACROSS_RUNS)
        return replace(
            rows, value=value, df=df, methods=methods, is_trusted=True, design_df=design_df, replicate_share=share
        )

    @classmethod
    def covariance(cls, members: Sequence["AcrossRuns"], *, of_subgroups: bool = False) -> FloatArray:  # type: ignore[override]
        of_runs = np.diag([sum(run.unseen_by_rows for run in member.runs) for member in members])
        return covariance([member._rows for member in members], of_subgroups=of_subgroups) + of_runs


def _mean_over_runs(by_run: Sequence[Deviations]) -> Deviations:
    """The mean of the runs' deviations. Nested ones, such as `InTime.by_group`, are averaged too."""
    first = by_run[0]
    nested: dict[str, Any] = {
        key: _mean_over_runs([vars(run)[key] for run in by_run])
        for key, v in vars(first).items()
        if isinstance(v, Deviations)
    }
    if isinstance(first, Composite):
        nested["parts"] = list(map(_mean_over_runs, zip(*(vars(run)["parts"] for run in by_run), strict=True)))
    return replace(first, values=np.mean([run.values for run in by_run], axis=0), **nested)


def across_runs(model: str, estimates: FloatArray, by_run: Sequence[Deviations]) -> AcrossRuns:
    """Combine one model's runs, from the estimate and the deviations of each."""
    of_mean = _mean_over_runs(by_run)
    residuals = np.array([(run.values - of_mean.values).mean(axis=0) for run in by_run])
    runs = [RunValues(residuals, of_mean.ids, of_mean.source, of_mean.df, model=model, estimates=estimates)]
    shared = of_mean.values, of_mean.ids, "runs", of_mean.df, of_mean.unseen_variance
    return AcrossRuns(*shared, of_mean=of_mean, runs=runs if len(by_run) > 1 else [])
