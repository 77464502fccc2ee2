"""Audit a whole analysis for leaks, by giving it targets that nothing can predict."""

import math
import sys
from collections.abc import Callable
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, replace
from numbers import Real
from types import FrameType
from typing import Any

import joblib
import numpy as np
from scipy.special import stdtr
from scipy.stats import chisquare

from .._engine._parallel import Failure, Workers, with_warnings
from .._engine._study import take
from .._inference._tests import studentized
from .._inputs import (
    check_aligned,
    check_count,
    check_number,
    draw_seed,
    read_groups,
    refuse_time,
)
from .._measures._measure import Measure, find_measure
from .._measures._no_skill import baseline, best_constant
from .._targets import Hints, Target, kind_for_user
from .._targets._needs import Need
from .._utils import _text
from .._utils._typing import Array, Data, FloatArray, IntArray, Label, Seed
from ..exceptions import FitError
from ..splitters import RepeatedStratifiedCV
from ._permutation import Shuffler

_ALPHA = 0.01
_MARGIN = 0.01  # of the way from chance to ideal: unequal folds alone move a mean of folds a little
_MAX_FOLDS = 10


@dataclass(frozen=True, eq=False, repr=False)
class LeakageAudit:
    """The outcome of :func:`audit_leakage`.

    Attributes
    ----------
    measure : str
        The name of the measure.
    leaks : bool
        Whether the analysis beats chance on shuffled targets, at p < 0.01.
    chance : float
        The best score that an analysis without skill can expect.
    null_distribution : ndarray
        The analysis's score under each shuffle.
    pvalue : float
        From a one-sided t test of their mean against ``chance``.

    Examples
    --------
    >>> audit = audit_leakage(lambda X, y: 0.9, [[0]] * 20, [0, 1] * 10, scoring="roc_auc", random_state=0)
    >>> audit.leaks, audit.chance
    (True, 0.5)
    """

    measure: str
    leaks: bool
    chance: float
    null_distribution: FloatArray
    pvalue: float

    def __repr__(self) -> str:
        verdict = "The analysis leaks" if self.leaks else "No leak found"
        return (
            f"{verdict}: on shuffled targets its mean {self.measure} is {_text.number(self.null_distribution.mean())}, "
            f"and chance is {_text.number(self.chance)} (p = {self.pvalue:.2g})."
        )


def _chance(measure: Measure, target: Target, seed: int) -> float:
    """The best score without skill: of constant and of random predictions, on all rows and in small folds."""
    definition = measure.definition
    rng = np.random.default_rng(seed)
    truth = target.values
    if definition.no_skill.chance is not None and not math.isinf(definition.range[1]):
        return definition.no_skill.chance
    sizes = (
        np.bincount(truth, minlength=len(target.fitted_classes))
        if target.fitted_classes
        else np.array([len(truth) // 3])
    )
    n_folds = max(2, min(_MAX_FOLDS, int(sizes.min())))
    n_repeats = max(1, min(100, 200_000 // len(truth)))
    splitter = RepeatedStratifiedCV(n_folds, n_repeats, task="classification", random_state=seed)
    tests = [test for _, test in splitter.split(truth, truth if len(sizes) > 1 and sizes.min() > 1 else None)]
    rows = np.concatenate(tests)
    bounds = np.cumsum([0, *map(len, tests)])
    candidates = [baseline(measure, target, slice(None), None)[0]]
    constant = best_constant(measure, target, slice(None), None)
    in_folds = [np.broadcast_to(constant, (len(rows), *constant.shape))]
    if len(sizes) > 1 and definition.needs.depends_on_threshold:
        in_folds += [*(np.full(len(rows), label) for label in np.argsort(-sizes)[:10]), rng.permutation(truth[rows])]
    if definition.needs.is_an_order:
        in_folds.append(rng.random(in_folds[0].shape))
    for prediction in in_folds:
        summaries = measure.sample(target, rows, prediction, None).summaries(bounds)
        candidates.append(float(np.concatenate([measure.value(summary) for summary in summaries]).mean()))
    best = float(np.nanmax(candidates) if definition.better == "higher" else np.nanmin(candidates))
    if (
        definition.structure.additive
        or (math.isinf(definition.range[1]) and definition.structure.loss is None)
        or abs(best - definition.ideal) < 1e-9
    ):
        raise ValueError(
            f"{measure.name} has no chance level that follows from y alone. Pass chance=, or have the procedure "
            "return another measure, such as roc_auc, balanced_accuracy or r2."
        )
    return best


def _balanced(target: Target) -> Target:
    return replace(target, values=np.resize(np.unique(target.values), len(target.values)))


def _depends_on_balance(measure: Measure, target: Target, seed: int) -> bool:
    """Whether chance would be another if the classes were of equal size."""
    sizes = np.bincount(target.values)
    return (
        sizes.max() > 1.1 * sizes.min()
        and abs(_chance(measure, target, seed) - _chance(measure, _balanced(target), seed)) > _MARGIN
    )


def _run_once(shared: tuple[Any, Data, Data], targets: IntArray) -> tuple[Any, Any]:
    """Run the procedure with each row's target taken from the row that `targets` names."""
    procedure, X, y = shared
    shuffled = take(y, targets)
    if hasattr(y, "iloc"):
        shuffled = shuffled.set_axis(y.index)  # or pandas would align the targets back to their rows
    return with_warnings(procedure, deepcopy(X), shuffled)


def _scored_labels(procedure: Any, X: Data, y: Data, targets: IntArray) -> Array | None:
    """The true labels on which one run of the procedure was scored. None if it called no measure's function.

    They are those of the last calls of a measure, as many as it takes for their mean to be the procedure's result.
    """
    calls: list[tuple[Any, float]] = []

    def note(frame: FrameType, event: str, value: Any) -> None:
        if event == "return" and isinstance(value, float) and frame.f_code.co_varnames[:1] == ("y_true",):
            truth = frame.f_locals["y_true"]
            if not calls or calls[-1][0] is not truth:
                calls.append((truth, abs(value)))

    previous = sys.getprofile()
    with joblib.parallel_config(backend="sequential"), suppress(Exception):  # the other runs report any failure
        sys.setprofile(note)
        try:
            result = abs(_run_once((procedure, X, y), targets)[0])
        finally:
            sys.setprofile(previous)
        for start in reversed(range(len(calls))):
            if math.isclose(np.mean([value for _, value in calls[start:]]), result, rel_tol=1e-9):
                return np.concatenate([np.ravel(truth) for truth, _ in calls[start:]])
    return None


def _rebalanced(target: Target, scored: Array) -> Target | None:
    """The target with the class shares of the `scored` labels, if those clearly differ from its own."""
    sizes, own = (np.sort(np.unique(labels, return_counts=True)[1]) for labels in (scored, target.values))
    if len(sizes) != len(own) or chisquare(sizes, own * sizes.sum() / own.sum()).pvalue > _ALPHA**2:
        return None
    return replace(target, values=np.repeat(np.argsort(np.bincount(target.values), kind="stable"), sizes))


def _checked(_: Any, value: Any) -> Any:
    """The value of one run of the procedure. Raises FitError if the run failed."""
    if isinstance(value, Failure):
        raise FitError(f"procedure failed on shuffled targets: {value.summary}") from value.cause
    return value


def _read_scores(values: list[Any], measure: Measure) -> FloatArray:
    """The procedure's results as an array. Raises unless each is one number in the measure's range."""
    low, high = measure.range
    for value in values:
        if not isinstance(value, Real) or not low - 1e-9 <= float(value) <= high + 1e-9:
            raise ValueError(
                f"procedure must return one number, the {measure.name} in [{low:g}, {high:g}], not {value!r}. "
                "Return the mean over folds, and name its sign in scoring, as in 'rmse' or 'neg_rmse'."
            )
    return np.array(values, dtype=float)


def audit_leakage(
    procedure: Callable[[Data, Data], float],
    X: Data,
    y: Data,
    *,
    scoring: str,
    chance: float | None = None,
    n_permutations: int = 20,
    groups: Data = None,
    pos_label: Label = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    progress: bool | str = "auto",
    timeout: float | None = None,
    time: Data = None,
) -> LeakageAudit:
    """Rerun a whole analysis on shuffled targets, and say whether it beats chance where nothing can.

    It catches selection, oversampling or target encoding before the split, and reporting the best score of a search.
    It cannot catch a leak that is already in ``X``, since shuffling cuts ``X`` off from the target.

    Parameters
    ----------
    procedure : callable
        ``(X, y) -> score``: every step from the raw data to the number that you would report. It must use the ``y``
        that it is given.
    X : array-like of shape (n, p)
        The features, before any step that learns from the data.
    y : array-like of shape (n,)
        The target.
    scoring : str
        The measure that ``procedure`` returns, in its sign: ``'rmse'`` or ``'neg_rmse'``. With unbalanced classes,
        ``'roc_auc'`` shows a leak far better than ``'accuracy'``.
    chance : float, optional
        The score without skill. By default it is worked out from ``y``, allowing for test folds as small as a tenth
        of the rows. Give it if your folds are smaller and the measure, like average precision, depends on their size.
    n_permutations : int, default=20
        How many times the analysis is run.
    groups : array-like of shape (n,), optional
        The group of each row. Groups that each have one target are shuffled whole, so a procedure that divides them is
        caught too.
    pos_label : label, optional
        The positive class.
    n_jobs : int, optional
        How many jobs run at once; -1 for all cores.
    random_state : int, optional
        The seed of everything that is drawn here.
    progress : 'auto' or bool, default='auto'
        Whether to show a progress bar, as in :func:`evaluate`.
    timeout : float, optional
        The most seconds that one job may take.
    time : None
        Times are refused, since a shuffle hides the leaks from the future. Use :func:`check_leakage` for those.

    Returns
    -------
    LeakageAudit
        The verdict, with the scores on shuffled targets and the chance level.

    See Also
    --------
    check_leakage : Look for leaks in the data and the splits, without fitting.
    permutation_test : Test whether a model beats chance on the real targets.

    References
    ----------
    .. [1] Ambroise C, McLachlan GJ (2002). Selection bias in gene extraction on the basis of microarray gene-expression
       data. Proceedings of the National Academy of Sciences 99(10), 6562-6566.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> def select_then_validate(X, y):
    ...     chosen = SelectKBest(k=10).fit_transform(X, y)
    ...     return cross_val_score(GaussianNB(), chosen, y, cv=2).mean()
    >>> X, y = np.random.default_rng(0).normal(size=(40, 500)), [0, 1] * 20
    >>> audit = audit_leakage(select_then_validate, X, y, scoring="accuracy", n_permutations=5, random_state=0)
    >>> audit.leaks
    True
    """
    refuse_time(
        time,
        "audit_leakage",
        "shuffled targets have no order in time, so an analysis that learns from the future would pass",
        "Pass time= and your splits to check_leakage. To audit for other leaks, leave time out.",
    )
    if not callable(procedure):
        raise TypeError(f"procedure must be a function (X, y) -> score, and is {procedure!r}.")
    measure = find_measure(scoring)
    seed = draw_seed(random_state)
    n_permutations = check_count(n_permutations, "n_permutations", 3)
    needs = measure.needs
    if measure.direction == 0 or not (needs.is_about_classes or needs.is_an_order or needs is Need.VALUES):
        raise ValueError(f"scoring must be a measure of classifiers or regressors that has a direction, not {scoring}.")
    check_aligned({"X": X, "y": y, "groups": groups})
    target = kind_for_user(y, "regression" if needs.is_in_target_units else "classification").read(
        y, Hints(pos_label=pos_label)
    )
    truth = target.values
    if (truth == truth[0]).all():
        raise ValueError("y is constant, so shuffling changes nothing. Pass the real target.")
    units = read_groups(groups)
    shuffler = Shuffler(truth, None if units is None else units.codes)
    rng = np.random.default_rng(seed)
    if shuffler.kind == "rows within groups":  # that would keep the differences between groups, which can be learnt
        shuffler = Shuffler(truth, None)
    orders = [shuffler.draw(rng) for _ in range(n_permutations)]
    is_unseen = False
    if chance is None and target.fitted_classes and _depends_on_balance(measure, target, seed):
        # Resampling before the split changes the classes' shares among the scored rows, and chance with them.
        scored = _scored_labels(procedure, X, y, orders[0])
        is_unseen = scored is None
        if scored is not None and (moved := _rebalanced(target, scored)):
            chance = measure.sign * _chance(measure, moved, seed)
    if chance is not None:
        chance_levels = [check_number(chance, "chance", *measure.range, ends="[]")]
    else:  # groups of unequal size change the class balance with each shuffle
        targets = orders if shuffler.kind == "whole groups" else orders[:1]
        chance_levels = [measure.sign * _chance(measure, target.take(order), seed) for order in targets]

    with Workers((procedure, X, y), n_permutations, n_jobs, progress, timeout) as workers:
        null = _read_scores(workers.map(_run_once, orders, _checked), measure)
    mean_chance = float(np.mean(chance_levels))
    distance_to_ideal = abs(measure.sign * measure.definition.ideal - mean_chance)
    gains = measure.direction * (null - chance_levels) - (
        _MARGIN * distance_to_ideal if math.isfinite(distance_to_ideal) else 0
    )
    statistic = studentized(float(gains.mean()), float(gains.std(ddof=1)) / math.sqrt(n_permutations))
    pvalue = float(stdtr(n_permutations - 1, -statistic))
    if is_unseen and pvalue >= _ALPHA:
        balanced = measure.sign * _chance(measure, _balanced(target), seed)
        if (
            measure.direction * (null.mean() - balanced) > _MARGIN
            and measure.direction * (mean_chance - null.mean()) > _MARGIN
        ):
            raise ValueError(
                f"The mean {measure.name} on shuffled targets, {_text.number(null.mean())}, is below chance for the "
                f"classes of y, and above {_text.number(balanced)}, which is chance if the procedure balances them. "
                "Return roc_auc or balanced_accuracy, or pass chance= for the rows that it scores."
            )
    return LeakageAudit(measure.name, pvalue < _ALPHA, mean_chance, null, pvalue)
