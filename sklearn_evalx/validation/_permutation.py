"""The permutation test of a whole procedure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._checks._custom import CustomCheck
from .._designs._reading import read_design, without_duplicates
from .._engine._assembly import point_of
from .._engine._fit import Fit, jobs_for, make_recipe
from .._engine._runner import require_success
from .._engine._scoring import read_one
from .._engine._setup import Setup, scheme
from .._engine._splits import draw_splits
from .._inputs import check_count, refuse_time
from .._record._findings import WithFindings, notes_of_findings
from .._utils import _text
from .._utils._typing import Array, Data, FloatArray, IntArray, Label, Seed
from ..exceptions import UndefinedMeasureWarning, _warn
from ..splitters import RepeatedStratifiedCV

_ROWS_AT_ONCE = 20_000_000  # row numbers held for the jobs that are waiting


@dataclass(frozen=True, eq=False, repr=False)
class PermutationResult(WithFindings):
    """The outcome of :func:`permutation_test`.

    Attributes
    ----------
    measure : str
        The name of the measure.
    statistic : float
        The cross-validated score on the real targets.
    pvalue : float
        (shuffles that score as well or better + 1) / (shuffles + 1).
    null_distribution : ndarray
        The score under each shuffle.
    shuffled : str
        What was shuffled: ``'rows'``, ``'whole groups'`` or ``'rows within groups'``.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> result = permutation_test(GaussianNB(), X, y, scoring="accuracy", n_permutations=19, cv=2, random_state=0)
    >>> len(result.null_distribution), result.shuffled
    (19, 'rows')
    """

    measure: str
    statistic: float
    pvalue: float
    null_distribution: FloatArray
    shuffled: str

    def __repr__(self) -> str:
        shuffles = _text.counted(len(self.null_distribution), "shuffle")
        test = f"{self.measure} = {_text.number(self.statistic)}, p = {self.pvalue:.3g} ({shuffles} of {self.shuffled})"
        return "\n".join([test, *notes_of_findings(self._findings)])


class Shuffler:
    """Shuffles targets among the rows.

    With groups, whole groups swap if each has one target, and else rows within them.
    """

    def __init__(self, truth: Array, groups: IntArray | None, *, whole: bool = False) -> None:
        self.n_rows = len(truth)
        self.groups = groups
        self.kind = "rows"
        if groups is not None:
            self.first = np.unique(groups, return_index=True)[1]
            # Shuffling inside a group of one label would change nothing, and a perfect model would get p = 1.
            self.kind = "whole groups" if whole or (truth[self.first][groups] == truth).all() else "rows within groups"

    def draw(self, rng: np.random.Generator) -> IntArray:
        """For each row, the row whose target it takes."""
        if self.groups is None:
            return rng.permutation(self.n_rows)
        if self.kind == "whole groups":
            donors = rng.permutation(self.first)[self.groups]
            return np.where(self.groups[donors] == self.groups, np.arange(self.n_rows), donors)
        targets = np.empty(self.n_rows, dtype=np.intp)
        targets[np.argsort(self.groups, kind="stable")] = np.lexsort((rng.random(self.n_rows), self.groups))
        return targets


@scheme
def permutation_test(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    scoring: Any,
    n_permutations: int = 999,
    cv: Any = None,
    groups: Data = None,
    pos_label: Label = None,
    sample_weight: Data = None,
    params: dict[str, Any] | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    progress: bool | str = "auto",
    memory: Any = None,
    timeout: float | None = None,
    error_score: float | str = "raise",
    horizon: float | None = None,
    cause: int | None = None,
    time: Data = None,
    series: Data = None,
    quantiles: Data = None,
    checks: Iterable[CustomCheck] = (),
    allow: str | Iterable[str] = (),
    strata: Data = None,
    origin: Data = None,
    season: int | None = None,
    task: str = "auto",
) -> PermutationResult:
    """Test whether a procedure beats chance, by splitting and refitting all of it on shuffled targets.

    With ``groups``, whole groups swap targets if each has one target; otherwise rows swap within their group. Weights
    move with the targets, from which they are often made. Where whole groups swap, their mean weights do, and each
    group keeps its own proportions among its rows.

    Parameters
    ----------
    estimator : estimator
        The unfitted model, with all of its preprocessing and tuning.
    scoring : str or callable
        One measure.
    n_permutations : int, default=999
        The number of shuffles. The smallest possible p-value is 1 / (n_permutations + 1).
    cv : splitter, int or list of (train, test), optional
        By default, 5 stratified folds.
    groups : array-like of shape (n,), optional
        The group of each row, such as its patient. Groups are kept whole in the splits.
    sample_weight : array-like of shape (n,), optional
        Weights for scoring only.
    time : None
        Times are refused, since a shuffle destroys the dependence between them. Use :func:`evaluate` for a backtest.

    Returns
    -------
    PermutationResult
        The score on the real targets, its p-value, and the scores on shuffled ones.

    See Also
    --------
    audit_leakage : Test whether an analysis beats chance even on shuffled targets.

    References
    ----------
    .. [1] Ojala M, Garriga GC (2010). Permutation tests for studying classifier performance. Journal of Machine
       Learning Research 11, 1833-1863.
    .. [2] Phipson B, Smyth GK (2010). Permutation p-values should never be zero: calculating exact p-values when
       permutations are randomly drawn. Statistical Applications in Genetics and Molecular Biology 9(1), 39.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> result = permutation_test(GaussianNB(), X, y, scoring="accuracy", n_permutations=19, cv=2, random_state=0)
    >>> result.pvalue
    0.05
    """
    refuse_time(
        time,
        "permutation_test",
        "a shuffle destroys the dependence between neighbouring times, which makes the p-value too small",
        "Pass time= to evaluate, with a DummyRegressor or DummyClassifier among the models, and compare them.",
    )
    setup = Setup.read(locals())
    models, seed, study = setup.models, setup.seed, setup.study
    n_permutations = check_count(n_permutations, "n_permutations")
    if study.crossed:
        raise ValueError(
            "No shuffle keeps what two crossed factors share. Use evaluate, and compare with a dummy model."
        )
    if study.target.values is None:
        raise ValueError("y is None, so there is nothing to shuffle. Pass y.")
    plan, study, name, direction = read_one(scoring, study, models)
    recipe = make_recipe(*next(iter(models.items())), plan, study.target)
    shuffler = Shuffler(study.target.values, study.group_codes)
    # A shuffle within groups keeps whatever a model gains by recognising them, so the p-value allows for that.
    harmless = "group_overlap" if shuffler.kind == "rows within groups" else ""
    setup = setup.split(study, RepeatedStratifiedCV(5, 1), harmless=harmless)
    if study.groups is None and setup.study.groups is not None:  # inferred groups nearly share their target
        shuffler = Shuffler(study.target.values, setup.study.group_codes, whole=True)
    study, splitter, real_splits, rng = setup.study, setup.splitter, setup.splits, np.random.default_rng([seed, 1])

    def statistic(targets: IntArray, splits: Any, fits: list[Fit]) -> float:
        if all(fit.failure for fit in fits):
            return np.nan
        weight = None if study.weight is None else study.weights_of(study.weight, np.arange(study.n_rows), targets)
        shuffled = replace(study, target=study.target.take(targets), weight=weight)
        design, is_real = read_design(splits, study), not values
        return point_of(shuffled, splits, design, fits, plan, seed, warn=is_real, is_shuffled=not is_real)[0]

    values: list[float] = []  # the statistic on the real targets, and then under each shuffle
    fit_statuses: list[Fit] = []
    block = max(1, min(_ROWS_AT_ONCE // (study.n_rows * len(real_splits)), 5000 // len(real_splits)))
    with setup.running((n_permutations + 1) * len(real_splits)) as runner:
        for start in range(0, n_permutations + 1, block):
            numbers = range(start, min(start + block, n_permutations + 1))
            orders = [shuffler.draw(rng) if number else np.arange(study.n_rows) for number in numbers]
            drawn = [
                without_duplicates(draw_splits(splitter, study, o)) if number else real_splits
                for number, o in zip(numbers, orders, strict=True)
            ]
            jobs = [job for o, s in zip(orders, drawn, strict=True) for job in jobs_for(recipe, s, seed, o)]
            done = iter(runner.run(jobs))
            for order, splits in zip(orders, drawn, strict=True):
                fits = [next(done) for _ in range(len(splits))]
                if not values:
                    require_success(recipe.name, fits)
                values.append(statistic(order, splits, fits))
                fit_statuses += [fit.status for fit in fits]
    findings = setup.findings_after({recipe.name: fit_statuses})

    observed = values[0]
    null = np.array(values[1:])
    if np.isnan(values).any():
        where = "on the real targets, so p is NaN" if np.isnan(observed) else f"in {np.isnan(null).sum():,} shuffles"
        _warn(
            f"{name} is undefined {where}. An undefined shuffle counts as one that scores as well.",
            UndefinedMeasureWarning,
        )
    # Negated, so that a tie up to rounding, or a NaN, counts as a shuffle that scores as well.
    n_as_good = np.count_nonzero(~(direction * (observed - null) > 1e-12 * abs(observed)))
    pvalue = np.nan if np.isnan(observed) else (int(n_as_good) + 1) / (n_permutations + 1)
    return PermutationResult(name, observed, pvalue, null, shuffler.kind, _findings=findings)
