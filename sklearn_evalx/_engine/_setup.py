"""The opening that all the validation schemes share: read the arguments, draw the splits, and deal with leaks."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._checks import findings_to_store, leaks_looked_for, read_allowed
from .._checks._check import Case
from .._checks._custom import custom_findings, read_checks
from .._designs._reading import read_design, without_duplicates
from .._designs._test_set import TEST_SET
from .._inputs import Encoded, check_count
from .._record._declared import BY_ROW, is_nested
from .._record._design import Design
from .._record._findings import Finding, open_leaks, overruled, refusal, refuse_repeated_times, warn_of_leaks
from .._record._splits import Splits
from .._targets import Hints
from .._utils._docstrings import documenting
from .._utils._typing import IntArray
from ..exceptions import EvalxWarning, _warn
from ._fit import Fit
from ._runner import Runner, RunOptions, running
from ._splits import draw_splits, splitter_for
from ._study import Study, for_task, read_estimator, read_models, read_study

_CONTRADICTIONS = {
    "row_overlap": "To score the training rows",
    "group_overlap": "To predict for groups that the model knows",
    "trains_on_future": "To fill in gaps, and not to forecast",
}
_CURABLE = ("duplicate_rows", "hidden_groups")
_MOST_CURES = 3  # copies, the subjects that they hid, and what a guess at those has missed

scheme = documenting(
    """\
X : array-like
    Whatever the models take: an array, a data frame, a sparse matrix, a list of documents or a precomputed kernel.
y : array-like of shape (n,) or (n, n_columns), optional
    The target: classes, numbers, a table of several labels or outputs, or a :func:`survival_target`. Clusterers
    and detectors of outliers never see it, and clusterers need none.
groups : array-like of shape (n,) or (n, n_columns), optional
    The patient or site of each row. A group stays on one side of every split, inner splits included. A ``cv`` that
    divides a group is refused. With two crossed columns, such as drug and cell line, a tested row shares neither with
    a training row. Of nested columns, the outer one is the unit.
strata : array-like of shape (n,), optional
    The stratum of each row, if rows were drawn within strata in fixed numbers, as cases and controls are. It changes
    only the intervals. Pass the sampling weights as ``sample_weight``.
origin : array-like of shape (n,), optional
    When each prediction is made, if its target is known only later, at ``time``. Splits then go by origin, and a row
    trains only if its target was known by then.
season : int, optional
    The steps in a season, such as 12 for months. It adds the last season's value as a baseline, and sets the scale of
    MASE and RMSSE.
task : {'auto', 'classification', 'regression'}, default='auto'
    With ``'classification'``, a regressor is fitted on two classes as 0 and 1, and its output is taken as scores, as in
    PLS-DA.
pos_label : label, optional
    The positive class. Needed unless the labels are {0, 1}, {-1, 1} or booleans. It reaches each function and
    scorer in ``scoring`` that takes it and has none of its own.
sample_weight : array-like of shape (n,), optional
    Weights for scoring only.
params : dict, optional
    Arguments for ``fit``, such as weights for fitting. Those with a value per row are cut to each fold. Under
    metadata routing, a scorer gets those that it requests.
n_jobs : int, optional
    How many fits run at once; -1 for all cores. ``joblib.parallel_config`` chooses the back end.
random_state : int, optional
    Seeds the splitter and the models wherever their own ``random_state`` is None, and the intervals' draws. The
    result is then the same for every ``n_jobs`` and back end.
progress : 'auto' or bool
    ``'auto'`` shows a bar after two seconds, on a terminal or in a notebook, if tqdm is installed.
memory : path or joblib.Memory, optional
    A folder that keeps finished fits, so that a run which was killed resumes. With it, ``random_state=None`` means
    0. Other data, parameters or splits never reuse a fit, nor does an edit to your own functions and classes, or
    to the helpers and globals that they use.
timeout : float, optional
    The seconds that any one fit and its predictions may take, before ``TimeoutError``. Allow a few for the start of
    a worker.
error_score : 'raise' or np.nan
    With NaN, a fold whose fit fails is left out and reported.
cause : int, optional
    Among competing events, the code of the one of interest.
checks : list of callable, default=()
    Your own checks. Each is called as ``check(X, y, splits)`` and gives any number of :class:`Finding` objects,
    which are printed, reported and saved with ours. One that raises becomes a ``failed_check`` finding.
time : array-like of shape (n,), optional
    The time of each row: numbers, dates, datetimes, periods or ISO text. With it, the default ``cv``, or a number,
    is :class:`RollingOriginCV`, inner searches split by time too, and intervals allow for the dependence between
    neighbouring times. With ``groups`` too, a tested group's earlier rows leave the training set. A ``cv`` that trains
    on the future is refused.
series : array-like of shape (n,), optional
    The shop or city of each row of a panel. It serves the last-value baseline and MASE, and is not held out.
quantiles : list of float, optional
    For models whose ``predict`` gives a column for each of several quantiles: their levels, in the same order.
horizon : float, optional
    For a survival target, the time by which risks are predicted and judged. Without it, only their order is.
allow : str or list of str, default=()
    The codes of :ref:`findings <findings>` that you accept, such as ``'group_overlap'``. They are then neither refused,
    cured nor counted as open leaks, and the result says that you allowed them.
"""
)


def _joined_groups(codes: IntArray, declared: Encoded | None) -> Encoded:
    """Inferred groups, named after the declared ones that they hold."""
    codes = np.unique(codes, return_inverse=True)[1]
    if declared is None:
        return Encoded(codes, list(range(codes.max() + 1)))
    names: list[list[str]] = [[] for _ in range(codes.max() + 1)]
    for label, first in zip(declared.labels, np.unique(declared.codes, return_index=True)[1], strict=True):
        names[codes[first]].append(str(label))
    return Encoded(codes, [" + ".join(each) for each in names])


def _failure_findings(name: str, fits: Sequence[Fit]) -> Iterator[Finding]:
    if failures := [fit.failure for fit in fits if fit.failure]:
        yield Finding(
            "failed_fits",
            f"{len(failures):,} of {len(fits):,} fits of {name} failed and are left out. The first: {failures[0]}",
            "Mend the cause and rerun: those that fail are often the hard ones.",
        )


@dataclass(frozen=True, eq=False)
class Setup:
    """The checked arguments of one call of a scheme and, after `split`, its splits and what the checks found."""

    models: dict[str, Any]
    study: Study
    options: RunOptions
    seed: int
    arguments: Mapping[str, Any]  # as the user gave them
    allowed: tuple[str, ...]
    splitter: Any = None
    splits: Any = None
    findings: tuple[Finding, ...] = ()
    checked: tuple[str, ...] = ()

    @classmethod
    def read(cls, arguments: Mapping[str, Any], *, may_be_prefit: bool = False) -> "Setup":
        """From a scheme's `locals()`. Every scheme calls its shared arguments by the same names."""
        given = dict(arguments)
        options = RunOptions(**{each.name: given[each.name] for each in fields(RunOptions)})
        models = read_models(given["models"]) if "models" in given else read_estimator(given["estimator"])
        given["checks"] = read_checks(given["checks"])
        allowed = read_allowed(given["allow"], has_own_checks=bool(given["checks"]))
        hints = Hints(**{name: given[name] for name in ("pos_label", "horizon", "cause", "quantiles")})
        given["prefit"] = may_be_prefit and isinstance(given["cv"], str) and given["cv"] == "prefit"
        models, by_row = for_task(models, given["task"], prefit=given["prefit"]), {name: given[name] for name in BY_ROW}
        study = read_study(models, given["X"], given["y"], hints, by_row, given["params"], prefit=given["prefit"])
        if given["season"] is not None:
            study = replace(study, season=check_count(given["season"], "season"))
        return cls(models, study, options, options.seed(), given, allowed)

    @property
    def prefit(self) -> bool:
        return self.arguments["prefit"]

    @cached_property
    def design(self) -> Design:
        return TEST_SET if self.prefit else read_design(self.splits, self.study)

    def _drawn(self, study: Study, cv: Any, params: Mapping[str, Any] | None) -> "Setup":
        """The setup with the splits of `cv`, and with the findings of all the checks that need no fit."""
        splitter = None if self.prefit else splitter_for(cv, study, self.seed)
        splits = Splits.test_set(study.n_rows) if self.prefit else without_duplicates(draw_splits(splitter, study))
        case = study.case(() if self.prefit else splits, self.models, params, prefit=self.prefit)
        found = findings_to_store(case)
        findings = (*(each for each in self.findings if each.status == "cured"), *overruled(found, self.allowed))
        checked = leaks_looked_for(case, found)
        return replace(self, study=study, splitter=splitter, splits=splits, findings=findings, checked=checked)

    def _with_cure(self, finding: Finding) -> "Setup":
        """The setup in which the rows that the finding relates are groups. The splits are still the old ones."""
        assert finding.groups is not None
        study = replace(self.study, groups=_joined_groups(finding.groups, self.study.groups))
        return replace(self, study=study, findings=(*self.findings, finding))

    def _cured(self, cv: Any, params: Mapping[str, Any] | None) -> "Setup | None":
        """The setup with new splits that keep together the rows of the first curable leak. None if there is none."""
        leak = next((each for each in open_leaks(self.findings) if each.code in _CURABLE), None)
        if leak is None or leak.groups is None or self.study.factors:
            return None
        if self.study.strata and not is_nested(leak.groups, self.study.strata.codes):
            return None
        message = (
            f"Under splits by row: {leak.message} So the splits keep these rows together instead, and each set of "
            "them counts as one unit."
        )
        remedy = f"If you have their IDs, pass those as groups=. To split by row, pass allow=[{leak.code!r}]."
        setup = self._with_cure(replace(leak, message=message, remedy=remedy, status="cured", _spares_other_rows=False))
        try:
            setup = setup._drawn(setup.study, cv, params)
        except ValueError:  # too few units are left, so the leak stays open
            return None
        # Subjects that recur through time are a panel, whose past cannot be taken from the training rows.
        return setup if 2 * len(setup.splits[-1][0]) >= len(self.splits[-1][0]) else None

    def split(
        self, study: Study, default: Any, *, params: Mapping[str, Any] | None = None, harmless: str = "", cv: Any = None
    ) -> "Setup":
        """Draw the splits and look for leaks. Cure those that we can, and refuse what contradicts the arguments.

        `default` is the scheme's splitter for rows in no order of time, and `cv` stands in for the user's. `params`
        are the arguments for `fit` by model. `harmless` is the code of a finding that the scheme allows for.
        """
        cv, setup = self.arguments["cv"] if cv is None else cv, replace(self, study=study)
        for cure in cv.cures if isinstance(cv, Splits) and cv.n_rows == study.n_rows else ():
            assert cure.groups is not None
            setup = setup._with_cure(replace(cure, groups=study.case((), {}).with_declared(cure.groups)))
        is_default = cv is None
        cv = default if is_default and study.time is None else cv
        setup = setup._drawn(setup.study, cv, params)
        for _ in range(_MOST_CURES if is_default else 0):
            if (cured := setup._cured(cv, params)) is None:
                break
            setup = cured
        ignored = (harmless, "" if study.target.supervised else "row_overlap")  # clusters describe their own rows
        findings = [finding for finding in setup.findings if finding.code not in ignored]
        refuse_repeated_times(findings)
        for leak in () if self.prefit else open_leaks(findings):
            if leak.code in _CONTRADICTIONS and (leak.code != "trains_on_future" or study.time is not None):
                raise refusal(leak, _CONTRADICTIONS[leak.code])
            if leak.code == "time_order" and is_default and leak.columns is not None:  # the rows have dates
                raise refusal(leak, _CONTRADICTIONS["trains_on_future"])
        X, y, checks = (self.arguments[name] for name in ("X", "y", "checks"))
        findings += overruled(custom_findings(checks, X, y, [] if self.prefit else setup.splits), self.allowed)
        return replace(setup, findings=tuple(findings))

    def running(self, n_fits: int) -> AbstractContextManager[Runner]:
        return running(self.study, self.options, n_fits)

    def findings_after(self, fits: Mapping[str, Sequence[Fit]], *, keeps_fits: bool = False) -> tuple[Finding, ...]:
        """All the findings, once the models are fitted. It gives the result's one warning of open leaks.

        Unless the result `keeps_fits` and prints its findings, those about the fits are warnings too.
        """
        study = self.study
        of_fits = findings_to_store(Case(study.n_rows, fits=fits, **study.declared))
        if not keeps_fits:
            of_fits += [finding for name, each in fits.items() for finding in _failure_findings(name, each)]
            for finding in (finding for finding in of_fits if finding.code not in self.allowed):
                _warn(str(finding), EvalxWarning)
        warn_of_leaks(self.findings)
        return (*self.findings, *overruled(of_fits, self.allowed))
