"""Findings: reasons to doubt an evaluation. The studies in `benchmarks` measure how often they are right."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import suggestion
from .._record._findings import LEAKS, Finding, overruled
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._discovery import subclasses_in
from ._check import Case, Check
from ._failure import FailedCheck

CHECKS: list[Check] = sorted((kind() for kind in subclasses_in(__name__, Check)), key=lambda c: (c.order, c.code))


def _runnable(checks: Iterable[Check], case: Case) -> Iterator[Check]:
    return (check for check in checks if all(getattr(case, need) for need in check.needs))


def _run(checks: Iterable[Check], case: Case) -> list[Finding]:
    """Run each check whose needs are met, unless an earlier finding explains it. Errors become one last finding."""
    findings: list[Finding] = []
    failures: dict[str, Exception] = {}
    for check in checks:
        if any(finding.code in check.unless for finding in findings):
            continue
        try:
            with np.errstate(all="ignore"):  # extreme values in X are no reason for a warning
                findings.extend(finding for each in _runnable([check], case) for finding in each.find(case))
        except Exception as error:  # a fault in a check must not cost the user their result
            failures[check.code] = error
    return [*findings, FailedCheck().report(failures)] if failures else findings


def findings_to_store(case: Case) -> list[Finding]:
    """Run the checks that need X, the splits or the estimators, which are only at hand during the evaluation."""
    return _run((check for check in CHECKS if check.stored), case)


def leaks_looked_for(case: Case, findings: Sequence[Finding]) -> tuple[str, ...]:
    """The codes of the leaks that the case could have shown. None is vouched for if a check broke."""
    if any(finding.code == FailedCheck.code for finding in findings):
        return ()
    return tuple(dict.fromkeys(check.code for check in _runnable(CHECKS, case) if check.code in LEAKS))


def findings_of(record: Record, held_out: Mapping[str, HeldOut], *, travelling: bool = False) -> list[Finding]:
    """The stored findings, and then those that need only the predictions: all, or those that go with each number."""
    checks = (check for check in CHECKS if not check.stored and (check.travels or not travelling))
    case = Case(record.n_rows, groups=record.groups, predictions=held_out)
    return [*record.findings, *overruled(_run(checks, case), record.allowed)]


def with_scores_on_other_rows(findings: Iterable[Finding], held_out: Mapping[str, HeldOut]) -> list[Finding]:
    """The findings, where each that is confined to some rows also tells how the models do without those."""
    n_rows = next(iter(held_out.values())).record.n_rows
    case = Case(n_rows, predictions=held_out)
    return [
        replace(
            f,
            message=f.message + case.scores_without(np.isin(np.arange(n_rows), np.asarray(f.rows))),
            _spares_other_rows=False,
        )
        if f._spares_other_rows
        else f
        for f in findings
    ]


def read_allowed(allow: Any, *, has_own_checks: bool = False, more_codes: Iterable[str] = ()) -> tuple[str, ...]:
    """The codes in `allow=`. A misspelt one is refused, unless it could be that of a user's own check."""
    codes = (allow,) if isinstance(allow, str) or not isinstance(allow, Iterable) else tuple(allow)
    known = [*(check.code for check in CHECKS), *more_codes]
    for code in codes:
        if not isinstance(code, str) or not (has_own_checks or code in known):
            raise ValueError(
                f"allow must hold codes of findings, such as 'group_overlap', and holds {code!r}."
                f"{suggestion(code, known)}"
            )
    return codes
