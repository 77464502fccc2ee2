"""Bootstrap estimates of prediction error."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from .._analysis._corrected_curve import BootstrapRisks
from .._checks._custom import CustomCheck
from .._designs._dependence import dependence_of
from .._designs._test_set import TEST_SET
from .._engine._fit import Fit, Job, make_recipe
from .._engine._runner import require_success
from .._engine._scoring import Plan, read_scoring
from .._engine._setup import Setup, scheme
from .._engine._study import Study
from .._inputs import check_level, refuse_time
from .._measures._measure import Measure
from .._measures._stored import StoredMeasure
from .._record._findings import Finding, open_leaks
from .._record._record import Model, Record
from .._record._splits import Splits
from .._report._bootstrap_page import BootstrapRun
from .._report._doubts import marked_table
from .._report._page import PageOptions
from .._table import Table
from .._utils._files import PathLike
from .._utils._typing import Data, IntArray, Label, Seed
from ..exceptions import UndefinedMeasureWarning, _warn
from ..splitters import BootstrapOOB
from ._resamples import BootstrapEstimates, estimates_of, needs_shuffles, optimism_table, write_report

_N_SHUFFLES = 50
_MOST_RISKS = 20_000_000  # risks kept for the calibration curve; with many rows, it uses fewer resamples


class BootstrapValidation(Mapping[str, BootstrapEstimates]):
    """The :class:`BootstrapEstimates` of several measures from one set of fits, by name.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_evalx import bootstrap_validate
    >>> X, y = load_iris(return_X_y=True)
    >>> result = bootstrap_validate(GaussianNB(), X, y, scoring=["accuracy", "brier"], cv=20, random_state=0)
    >>> result["accuracy"].apparent
    0.96
    """

    def __init__(self, _estimates: dict[str, BootstrapEstimates]) -> None:
        self._estimates = _estimates

    def __getitem__(self, measure: str) -> BootstrapEstimates:
        return self._estimates[measure]

    def __iter__(self) -> Iterator[str]:
        return iter(self._estimates)

    def __len__(self) -> int:
        return len(self._estimates)

    @property
    def findings(self) -> list[Finding]:
        """What the checks of the data, the splits and the fits found."""
        return next(iter(self.values())).findings

    @property
    def leaks(self) -> list[Finding]:
        """The findings that the model may have known its test rows, unless they were cured or allowed."""
        return open_leaks(self.findings)

    def summary(self, *, level: float = 0.95) -> Table:
        """Each measure's ``apparent`` value, ``optimism`` and ``corrected`` value, with ``low`` and ``high``.

        The interval is for the corrected value, and is this package's own. It is a normal interval with a standard
        error for each side, taken from the resamples and widened by a quarter. The table's ``explain()`` states it.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level.

        Returns
        -------
        Table
            One record for each measure.

        Examples
        --------
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import bootstrap_validate
        >>> X, y = load_iris(return_X_y=True)
        >>> result = bootstrap_validate(GaussianNB(), X, y, scoring=["accuracy", "brier"], cv=20, random_state=0)
        >>> result.summary()["measure"]
        ['accuracy', 'brier']
        """
        return marked_table(optimism_table(self, check_level(level)), self.findings)

    def to_html(
        self,
        path: PathLike,
        *,
        title: str = "Model evaluation",
        level: float = 0.95,
        X: Data = None,
        outcome: str | None = None,
        time_unit: str | None = None,
        checklist: str | None = None,
    ) -> None:
        """Write a report of all the measures. For the risk of an event, it has a corrected calibration curve.

        Parameters
        ----------
        path : str or path
            The file to write.
        title, level, X, outcome, time_unit, checklist : optional
            As in :meth:`Evaluation.to_html <sklearn_evalx.Evaluation.to_html>`.

        Examples
        --------
        >>> import tempfile
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> X, y = load_iris(return_X_y=True)
        >>> result = bootstrap_validate(GaussianNB(), X, y == 1, scoring=["roc_auc", "brier"], cv=20)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.to_html(f"{folder}/report.html", outcome="versicolor")
        """
        write_report(path, self, PageOptions(title, check_level(level), X, outcome, time_unit, checklist))

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def _risks(study: Study, fits: Sequence[Fit], trains: Sequence[IntArray]) -> BootstrapRisks | None:
    """The predicted risks of all the rows under each fit, for the report's corrected calibration curve.

    `trains` has each fit's training rows, and the last fit is on all the rows. None if the target has no single risk,
    or if that fit or all the others gave no probabilities.
    """
    kept = [index for index, fit in enumerate(fits) if "proba" in fit.predictions]
    if not study.target.has_one_risk or len(kept) < 2 or kept[-1] != len(fits) - 1:
        return None
    kept = kept[:-1][: max(_MOST_RISKS // study.n_rows, 10)]
    return BootstrapRisks(
        study.target.risks_in(fits[-1].predictions["proba"]),
        np.array([study.target.risks_in(fits[index].predictions["proba"]) for index in kept], dtype=np.float32),
        np.array([np.bincount(trains[index], minlength=study.n_rows) for index in kept], dtype=np.uint16),
    )


def _record(setup: Setup, plan: Plan, findings: tuple[Finding, ...]) -> Record:
    """A record without predictions, from which the report describes the data, the model and the findings."""
    study, models = setup.study, setup.models
    described = {name: Model(predictions={}, description=" ".join(repr(m).split())) for name, m in models.items()}
    # Scorers and subclasses of Measure hold users' functions, which may not pickle, so only their names are kept.
    shown = {name: item if type(item) is Measure else StoredMeasure.of(name) for name, item in plan.items.items()}
    splits = Splits.test_set(study.n_rows)  # one split that tests every row, so that the report describes them all
    return Record(
        study.target, splits, TEST_SET, described, shown, setup.seed, findings, setup.checked, **study.declared
    )


@scheme
def bootstrap_validate(
    estimator: Any,
    X: Data,
    y: Data,
    *,
    scoring: Any,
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
) -> Any:
    """The apparent, out-of-bag, .632, .632+ and optimism-corrected estimates, from one set of fits.

    For a model that can memorise its rows, such as 1-NN or a forest, only ``out_of_bag``, ``leave_one_out`` and,
    nearly, ``point632_plus`` stay honest. The optimism-corrected value is then NaN, and ``note`` says why.

    Parameters
    ----------
    estimator : estimator
        A classifier, a regressor or a survival model.
    scoring : str, callable, list or dict
        One measure, or several.
    cv : BootstrapOOB, int or list of (train, test), optional
        The resamples, or their number. By default, 200.
    time : None
        Times are refused, since a resample trains on the future. Use :func:`evaluate` for a backtest.

    Returns
    -------
    BootstrapEstimates or BootstrapValidation
        The first for one measure, and the second for a list or a dictionary of them.

    See Also
    --------
    evaluate : Cross-validation, which also suits flexible models.

    References
    ----------
    .. [1] Efron B (1983). Estimating the error rate of a prediction rule: improvement on cross-validation. Journal of
       the American Statistical Association 78(382), 316-331.
    .. [2] Efron B, Tibshirani R (1997). Improvements on cross-validation: the .632+ bootstrap method. Journal of the
       American Statistical Association 92(438), 548-560.
    .. [3] Harrell FE, Lee KL, Mark DB (1996). Multivariable prognostic models: issues in developing models, evaluating
       assumptions and adequacy, and measuring and reducing errors. Statistics in Medicine 15(4), 361-387.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> estimates = bootstrap_validate(GaussianNB(), X, y, scoring="accuracy", cv=20, random_state=0)
    >>> estimates.optimism_corrected < estimates.apparent
    True
    """
    refuse_time(
        time,
        "bootstrap_validate",
        "a resample trains on later rows than it tests",
        "For a backtest, pass time= to evaluate.",
    )
    setup = Setup.read(locals())
    models, seed, study = setup.models, setup.seed, setup.study
    if not study.target.supervised:
        raise ValueError("bootstrap_validate is for classifiers and regressors. For a clusterer, use evaluate.")
    if not dependence_of(study).has_independent_units:
        raise ValueError(
            "bootstrap_validate draws independent rows or groups, so it takes no strata or crossed groups. Use "
            "evaluate."
        )
    if scoring is None:
        raise ValueError("scoring must be one measure, such as 'roc_auc' or 'rmse', or a list of them, and is None.")
    plan, study = read_scoring(scoring, study, models)
    plan.refuse_counts_on_training_rows()
    setup = setup.split(study, BootstrapOOB(), cv=BootstrapOOB(int(cv)) if isinstance(cv, Integral) else cv)
    study, splits = setup.study, setup.splits
    if study.n_rows > 10 and all(np.bincount(train).max() == 1 for train, _ in splits):
        raise ValueError("cv must draw rows with replacement, as BootstrapOOB does. For other splitters, use evaluate.")

    everything = np.arange(study.n_rows)
    rng = np.random.default_rng(seed)
    shuffled = any(needs_shuffles(item, study) for item in plan.items.values())
    # A probe is a pair (rows of X, rows of y) on which a fit is scored. Each resample's fit has three: its out-of-bag
    # rows, its own rows, and all the rows. The last fit, on all the rows, is scored on those and then against shuffled
    # targets, which gives the no-information value of measures that have no formula for it.
    probes = [[(rows, rows) for rows in (test, train, everything)] for train, test in splits]
    shuffles = [rng.permutation(everything) for _ in range(_N_SHUFFLES if shuffled else 0)]
    probes.append([(everything, rows) for rows in (everything, *shuffles)])
    recipe = make_recipe(*next(iter(models.items())), plan, study.target)
    if study.target.has_one_risk:
        recipe = replace(recipe, responses=tuple(sorted({*(recipe.responses or ()), "proba"})))
    trains = [*(train for train, _ in splits), everything]
    jobs = [
        Job(recipe, i, train, None, everything, seed, probes[i] if plan.scorers else None)
        for i, train in enumerate(trains)
    ]
    with setup.running(len(jobs)) as runner:
        fits = runner.run(jobs)
    require_success(recipe.name, fits[-1:])  # the fit on all the rows
    require_success(recipe.name, fits[:-1])  # at least one resample's
    findings = setup.findings_after({recipe.name: fits[:-1]})
    run = BootstrapRun(_record(setup, plan, findings), _risks(study, fits, trains))
    results = {name: estimates_of(name, item, study, fits, probes, run) for name, item in plan.items.items()}
    if doubt := next((result.note for result in results.values() if result.note), None):
        _warn(doubt, UndefinedMeasureWarning)
    return (
        next(iter(results.values())) if isinstance(scoring, str) or callable(scoring) else BootstrapValidation(results)
    )
