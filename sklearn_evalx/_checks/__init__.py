"""Findings: reasons to doubt an evaluation. `benchmarks/findings.py` measures how often they are right."""

from collections.abc import Iterable, Mapping

from .._analysis._held_out import HeldOut
from .._discovery import subclasses_in
from .._record._record import Finding, Record
from ._check import Case, Check

CHECKS: list[Check] = sorted((kind() for kind in subclasses_in(__name__, Check)), key=lambda c: (c.order, c.code))


def _run(checks: Iterable[Check], case: Case) -> list[Finding]:
    return [found for check in checks if all(getattr(case, need) for need in check.needs) for found in check.find(case)]


def findings_to_store(case: Case) -> list[Finding]:
    """Those that need X, the splits or the estimators."""
    return _run((check for check in CHECKS if check.stored), case)


def findings_of(record: Record, held_out: Mapping[str, HeldOut]) -> list[Finding]:
    case = Case(record.n_rows, groups=record.groups, predictions=held_out)
    return [*record.findings, *_run((check for check in CHECKS if not check.stored), case)]
