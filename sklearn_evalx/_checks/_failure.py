"""A check that broke."""

from collections.abc import Iterator, Mapping

from .._record._findings import Finding
from .._utils import _text
from ._check import Case, Check


class FailedCheck(Check):
    """A check raised an error, so its fault was not looked for. The scores are not affected."""

    code = "failed_check"
    needs = ()
    order = 99

    def find(self, case: Case) -> Iterator[Finding]:
        return iter(())  # the code that runs the checks calls `report` instead

    def report(self, failures: Mapping[str, Exception]) -> Finding:
        """One finding for all the `failures`, which are the exceptions by the code of the check that raised them."""
        error = next(iter(failures.values()))
        return self.finding(
            f"{_text.counted(len(failures), 'check')} could not run: {_text.sentence(list(failures))}. The first "
            f"raised {type(error).__name__}: {_text.one_line(str(error)).rstrip('.')}.",
            "The scores stand, but these faults were not looked for. Please report this, with the types of X and y.",
        )
