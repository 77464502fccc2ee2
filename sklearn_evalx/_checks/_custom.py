"""A user's own checks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from .._inputs import count_rows, plain
from .._measures._custom import name_of
from .._record._findings import Finding
from .._utils._typing import Data, IntArray, Split
from ._failure import FailedCheck

CustomCheck = Callable[[Data, Data, Sequence[Split]], Iterable[Finding] | None]


def read_checks(checks: Any) -> list[CustomCheck]:
    """The `checks=` argument, which is one function, several, or None, as a list of functions."""
    if checks is None:
        return []
    listed = list(checks) if isinstance(checks, Iterable) and not isinstance(checks, str) else [checks]
    for check in listed:
        if not callable(check):
            raise TypeError(f"checks must hold functions check(X, y, splits) that give findings, and holds {check!r}.")
    return listed


def _positions(rows: Data, n_rows: int) -> IntArray:
    """A finding's rows as positions, whether they were given as positions or as a mask."""
    array = np.ravel(rows)
    if array.dtype.kind == "b" and len(array) == n_rows:
        return np.flatnonzero(array)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= n_rows):
        raise ValueError(f"a finding's rows must be positions from 0 to {n_rows - 1}, or a mask of {n_rows} rows")
    return array.astype(np.intp)


def _group_codes(groups: Data, n_rows: int) -> IntArray:
    if np.shape(groups) != (n_rows,):
        raise ValueError(f"a finding's groups must hold one group for each of the {n_rows} rows")
    return np.unique(groups, return_inverse=True)[1]


def _column_labels(columns: Any) -> list[Any]:
    """Names or positions. Any other label, such as a date, becomes text."""
    labels = [columns] if isinstance(columns, str) or not isinstance(columns, Iterable) else columns
    return [label if isinstance(label, str | int) else str(label) for label in map(plain, labels)]


def _saveable(finding: Any, n_rows: int) -> Finding:
    """The finding with fields of the types that `Evaluation.save` can write."""
    if not isinstance(finding, Finding):
        raise TypeError(f"it gave a {type(finding).__name__} in place of a Finding")
    return Finding(
        str(finding.code),
        str(finding.message),
        str(finding.remedy),
        rows=None if finding.rows is None else _positions(finding.rows, n_rows),
        columns=None if finding.columns is None else _column_labels(finding.columns),
        groups=None if finding.groups is None else _group_codes(finding.groups, n_rows),
        is_leak=finding.is_leak,
    )


def custom_findings(checks: Sequence[CustomCheck], X: Data, y: Data, splits: Sequence[Split]) -> list[Finding]:
    """Run the checks. One that raises keeps what it had yielded, and adds a `failed_check` finding."""
    findings: list[Finding] = []
    for check in checks:
        try:
            found = check(X, y, splits)
            for finding in [found] if isinstance(found, Finding) else found or ():
                findings.append(_saveable(finding, count_rows(X, "X")))
        except Exception as error:  # the fits are done by now, and must not be lost
            message = f"Your check {name_of(check, 'lambda')} failed: {type(error).__name__}: {str(error).rstrip('.')}."
            findings.append(FailedCheck().finding(message, "Mend the check. The results do not depend on it."))
    return findings
