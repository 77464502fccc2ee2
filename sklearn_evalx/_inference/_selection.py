"""Choosing among estimates whose errors are correlated: which could be the best, and what the choice costs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr, stdtrit

from .._utils._typing import FloatArray
from ._constants import SELECTION_NOISE
from ._method import Method, cited

COULD_BE_BEST = Method(
    "could_be_best",
    "test",
    "A model could be the best unless a rival leads it by more than chance allows. This is a multiple comparison with "
    "the best ({}), with critical values from normal draws of the estimates' errors.",
    cited("hsu_1984"),
)
SELECTION_CORRECTION = Method(
    "selection_correction",
    "other",
    "The winner's estimate is corrected for its selection by a method of our own, built on Gaussian randomisation "
    f"({{}}). For normal draws e of the estimates' errors, the model is chosen on the estimates plus {SELECTION_NOISE} "
    f"e, and scored on the estimates minus e / {SELECTION_NOISE}, which are independent of those. The corrected value "
    "is the mean of these scores, but no better than the estimate. The winner's interval moves with it, and widens "
    f"by {SELECTION_NOISE} times the scores' standard deviation over its standard error, if that is above 1.",
    cited("rasines_2023"),
)
_N_DRAWS = 2000


@dataclass(frozen=True)
class SelectionBias:
    bias: float  # by how much the winner's estimate is too high
    widening: float  # the factor on its interval, since it is not known which model is the best


@dataclass(frozen=True, eq=False)
class Rivals:
    """Several models' estimates of one measure, with their covariance matrix and its degrees of freedom."""

    values: FloatArray  # with the sign that makes higher better
    covariance: FloatArray
    df: float
    unseen_variance: float  # added to that of each difference, for disagreements that these rows did not show
    seed: int

    @cached_property
    def errors(self) -> FloatArray:
        """Normal draws of the estimates' joint errors, (n_draws, n_models), in pairs of opposite sign."""
        variances, axes = np.linalg.eigh(self.covariance)
        normal = np.random.default_rng(self.seed).standard_normal((_N_DRAWS // 2, len(self.values)))
        return np.vstack([normal, -normal]) @ (axes * np.sqrt(variances.clip(0))) @ axes.T

    def could_be_best(self, index: int, level: float) -> bool:
        """Whether no rival's studentized lead over model `index` exceeds the `level` quantile of chance leads."""
        variances = np.diag(self.covariance)
        of_leads = np.maximum(variances + variances[index] - 2 * self.covariance[index], 0) + self.unseen_variance
        standard_errors = np.sqrt(of_leads + 1e-24)
        chance_leads = (self.errors - self.errors[:, [index]]) / standard_errors
        critical = stdtrit(self.df, ndtr(np.quantile(chance_leads.max(axis=1), level)))
        return bool(((self.values - self.values[index]) / standard_errors).max() <= critical + 1e-9)

    def selection_bias(self) -> SelectionBias:
        """The winner's bias, from choosing on the estimates plus noise and scoring on an independent version."""
        winner = int(self.values.argmax())
        chosen = (self.values + SELECTION_NOISE * self.errors).argmax(axis=1)
        scores = (self.values - self.errors / SELECTION_NOISE)[np.arange(len(chosen)), chosen]
        widening = SELECTION_NOISE * scores.std() / (self.errors[:, winner].std() or np.inf)
        return SelectionBias(max(float(self.values[winner] - scores.mean()), 0.0), max(float(widening), 1.0))
