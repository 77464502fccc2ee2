"""The checks, put to a study."""

from collections.abc import Mapping, Sequence
from typing import Any

from .._checks import Case, findings_to_store
from .._engine._study import Study
from .._targets._outcome import Outcome
from .._typing import Split
from ..exceptions import EvalxWarning, _warn


def case_of(study: Study, splits: Sequence[Split], models: Mapping[str, Any], **more: Any) -> Case:
    labels = study.classes.labels if study.classes else ()
    outcomes = [] if study.task == "clustering" or study.truth is None else [Outcome(study.truth, labels)]
    return Case(study.n_rows, outcomes, study.groups, study.X, splits, models, **more)


def warn_of_leaks(study: Study, splits: Sequence[Split], models: Mapping[str, Any]) -> None:
    """For results that have no list of findings."""
    for finding in findings_to_store(case_of(study, splits, models)):
        _warn(str(finding), EvalxWarning)
