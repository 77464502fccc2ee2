"""Faults in the models themselves: parts fitted beforehand, and searches that went wrong inside the folds."""

from collections.abc import Iterator
from dataclasses import replace

from .._models._obstacles import remedy_for
from .._models._structure import prefitted_parts
from .._record._findings import Finding
from .._utils import _text
from ._check import Case, Check
from ._future import TrainsOnTheFuture


class PrefittedStep(Check):
    """A model holds a step that was fitted beforehand, and may have seen the test rows."""

    code = "prefitted_step"
    needs = ("splits", "estimators")
    order = 12

    def find(self, case: Case) -> Iterator[Finding]:
        for name, model in case.estimators.items():
            if steps := prefitted_parts(model):
                yield self.finding(
                    f"{name} holds {_text.counted(len(steps), 'step')} fitted beforehand, {_text.sentence(steps)}, "
                    "which may have seen the test rows.",
                    "Unless it was fitted on other data, pass it unfitted, so that each fold fits its own.",
                )


class FailedTuning(Check):
    """A search scored NaN for every candidate, and took the first."""

    code = "failed_tuning"
    needs = ("fits",)
    order = 40

    def find(self, case: Case) -> Iterator[Finding]:
        for name, fits in case.fits.items():
            if n_blind := sum(fit.blind for fit in fits):
                yield self.finding(
                    f"In {n_blind:,} of {len(fits):,} folds, the search in {name} scored NaN for every candidate, and "
                    "took the first.",
                    "Give it error_score='raise' to see why. Its scorer may need pos_label, or larger inner folds.",
                )


class CopiesInInnerSplits(Check):
    """A bootstrap's copies of a row could not be kept on one side of a model's inner splits."""

    code = "copies_in_inner_splits"
    needs = ("fits",)
    order = 41

    def find(self, case: Case) -> Iterator[Finding]:
        for name, fits in case.fits.items():
            # `dividing` lists a fit's inner splitters that may separate a group's rows or copies, or ignore time.
            affected = [fit.dividing for fit in fits if fit.dividing]
            splitters = _text.sentence([str(splitter) for splitter in affected[0]]) if affected else ""
            if affected and case.time is not None:
                yield Finding(
                    TrainsOnTheFuture.code,
                    f"The inner splits of {name} do not follow time, in {len(affected):,} of {len(fits):,} folds: "
                    f"{splitters}. The outer estimate stands, but tuning may favour models that "
                    "fill in gaps over those that forecast.",
                    remedy_for(affected[0]),
                    is_leak=False,
                )
            elif affected:
                finding = self.finding(
                    f"{'Groups' if case.groups else 'Copies of a row'} could not be kept together in the inner splits "
                    f"of {name}, in {len(affected):,} of {len(fits):,} folds: {splitters}. The outer "
                    "estimate stands, but tuning may favour models that memorise.",
                    remedy_for(affected[0]),
                )
                yield replace(finding, code="group_overlap", is_leak=False) if case.groups else finding
