"""A finding, and which findings cast doubt on a result's numbers."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .._utils._text import counted
from .._utils._typing import IntArray
from ..exceptions import LeakWarning, _warn

LEAKS = frozenset(
    "duplicate_rows synthetic_rows hidden_groups group_overlap row_overlap time_order trains_on_future "  # noqa: SIM905
    "preselected_features prefitted_step encoded_target target_in_features identifier_column "
    "early_stopping_leak".split()
)
# Findings that are no leak, and yet make numbers wrong, each with the note that goes with those numbers.
_DOUBTS = {
    "serial_errors": "Neighbouring rows have similar errors, so the intervals are too narrow (serial_errors).",
    "sorted_rows": "The folds are sorted by the target, so the scores may be far too poor (sorted_rows).",
    "failed_fits": "Some fits failed and are left out. They may be the hard ones (failed_fits).",
    "failed_check": "A check for leaks could not run (failed_check).",
}


@dataclass(frozen=True)
class Finding:
    """Something that a check saw: a leak, another reason to doubt the numbers, or a weakness of the model.

    Attributes
    ----------
    code : str
        A stable name for the kind of finding, such as ``'duplicate_rows'``.
    message : str
        What was seen, with the evidence in numbers.
    remedy : str
        What to do about it.
    rows : ndarray or None
        The positions of the rows that are the evidence.
    columns : list or None
        The columns that are the evidence: their names, or their positions if X has no names.
    groups : ndarray or None
        A group for each row, as inferred from the data. Pass it as ``groups=`` to keep such rows together.
    status : {'open', 'cured', 'allowed'}
        ``'cured'`` if the splits were changed to remove the fault, and ``'allowed'`` if ``allow=`` names its code.
    is_leak : bool, optional
        Whether the model may have known something of its test rows. By default, that follows from the code. Set it in
        a check of your own, so that its finding marks every number.

    Examples
    --------
    >>> print(Finding("negative_age", "3 rows have a negative age.", "Correct them."))
    [negative_age] 3 rows have a negative age. Correct them.
    """

    code: str
    message: str
    remedy: str
    rows: IntArray | None = field(default=None, compare=False, repr=False)
    columns: list[Any] | None = field(default=None, compare=False, repr=False)
    groups: IntArray | None = field(default=None, compare=False, repr=False)

    status: str = field(default="open", kw_only=True)
    is_leak: bool | None = field(default=None, kw_only=True, repr=False)
    _spares_other_rows: bool = field(default=False, kw_only=True, compare=False, repr=False)  # than its `rows`

    def __post_init__(self) -> None:
        object.__setattr__(self, "is_leak", self.code in LEAKS if self.is_leak is None else bool(self.is_leak))

    def __str__(self) -> str:
        return f"[{self.code}{'' if self.status == 'open' else f', {self.status}'}] {self.message} {self.remedy}"


def open_leaks(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.is_leak and finding.status == "open"]


def casts_doubt(finding: Finding) -> bool:
    """Whether the finding questions the numbers, and is not merely about the model that they describe."""
    is_about_numbers = finding.is_leak or finding.code in (*_DOUBTS, "reversed_risks")
    return is_about_numbers and finding.status == "open"


def overruled(findings: Iterable[Finding], allowed: Collection[str]) -> list[Finding]:
    """The findings, with those whose code the user has `allowed` marked as such."""
    return [replace(f, status="allowed") if f.code in allowed and f.status == "open" else f for f in findings]


def codes_in_words(findings: Iterable[Finding]) -> str:
    return ", ".join(dict.fromkeys(finding.code for finding in findings))


def refusal(finding: Finding, purpose: str) -> ValueError:
    return ValueError(f"{finding.message}\n{finding.remedy} {purpose}, pass allow=[{finding.code!r}].")


def refuse_repeated_times(findings: Iterable[Finding]) -> None:
    for finding in (each for each in findings if each.code == "repeated_times" and each.status == "open"):
        raise refusal(finding, "To keep the rows as they are")


def notes_of_findings(findings: Sequence[Finding]) -> list[str]:
    """The sentences that go wherever a number goes. That on open leaks, if there are any, is the first."""
    notes = []
    if leaks := open_leaks(findings):
        notes.append(f"Open leak ({codes_in_words(leaks)}): the test rows may be known, and the scores far too good.")
    notes += dict.fromkeys(_DOUBTS[f.code] for f in findings if f.code in _DOUBTS and f.status == "open")
    if cured := [finding for finding in findings if finding.status == "cured"]:
        notes.append(f"Related rows were kept together, and each set counts as one unit ({codes_in_words(cured)}).")
    if allowed := [finding for finding in findings if finding.status == "allowed"]:
        notes.append(f"The analyst has allowed the finding {codes_in_words(allowed)}.")
    return notes


def warn_of_leaks(findings: Iterable[Finding]) -> None:
    if leaks := open_leaks(findings):
        _warn(
            f"The result has {counted(len(leaks), 'open leak')}, and its numbers may be far too good. "
            f"{' '.join(map(str, leaks))} To accept that, pass allow={list(dict.fromkeys(f.code for f in leaks))}.",
            LeakWarning,
        )


@dataclass(frozen=True, eq=False, repr=False)
class WithFindings:
    """The base of the results that keep what the checks found."""

    _findings: tuple[Finding, ...] = field(default=(), kw_only=True, compare=False)

    @property
    def findings(self) -> list[Finding]:
        """What the checks of the data, the splits and the fits found."""
        return list(self._findings)

    @property
    def leaks(self) -> list[Finding]:
        """The findings that the model may have known its test rows, unless they were cured or allowed."""
        return open_leaks(self._findings)
