"""Findings that need the data or the estimators. `benchmarks/findings.py` measures how often they are right."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from ... import _text
from ..._estimators import is_pairwise, prefitted_parts
from ..._typing import Split
from ...exceptions import EvalxWarning, _warn
from ...results import Finding
from .._fit import Fit
from .._inner import REMEDY
from .._study import Study
from ._columns import read_columns
from ._duplicates import duplicate_rows
from ._preselection import preselected_features
from ._target import target_in_features


def _overlaps(study: Study, splits: Sequence[Split]) -> Iterator[Finding]:
    def shared(units: Any) -> list[int]:
        counts = []
        for train, test in splits:
            trained = np.zeros(study.n_rows, dtype=bool)
            trained[train if units is None else units[train]] = True
            tested = test if units is None else np.unique(units[test])
            counts.append(int(trained[tested].sum()))
        return counts

    if any(rows := shared(None)):
        yield Finding(
            "row_overlap",
            f"In {np.count_nonzero(rows):,} of {len(splits):,} splits, up to {_text.counted(max(rows), 'row')} are "
            "both trained and tested on.",
            "Give cv splits whose two sides share no row.",
        )
    if study.groups is not None and any(groups := shared(study.groups.codes)):
        yield Finding(
            "group_overlap",
            f"In {np.count_nonzero(groups):,} of {len(splits):,} splits, up to {max(groups):,} of "
            f"{len(study.groups.labels):,} groups have rows on both sides, so a model can recognise them.",
            "Use cv=None or one of sklearn_evalx's splitters, which keep each group on one side.",
        )


def _prefitted(models: Mapping[str, Any]) -> Iterator[Finding]:
    for name, model in models.items():
        if steps := prefitted_parts(model):
            yield Finding(
                "prefitted_step",
                f"{name} holds {_text.counted(len(steps), 'step')} fitted beforehand, {_text.sentence(steps)}, which "
                "may have seen the test rows.",
                "Unless it was fitted on other data, pass it unfitted, so that each fold fits its own.",
            )


def find_leaks(study: Study, splits: Sequence[Split], models: Mapping[str, Any]) -> list[Finding]:
    """Without splits the models are fitted already, and only the columns themselves can be at fault."""
    found: list[Finding | None] = [*_overlaps(study, splits), *(_prefitted(models) if splits else ())]
    columns = None if any(map(is_pairwise, models.values())) else read_columns(study.X)
    if columns is not None and splits:
        found.append(duplicate_rows(columns, study, splits))
    if columns is not None and study.task != "clustering":
        found += [preselected_features(columns, study) if splits else None, target_in_features(columns, study)]
    return [finding for finding in found if finding is not None]


def warn_of_leaks(study: Study, splits: Sequence[Split], models: Mapping[str, Any]) -> None:
    """For results that have no list of findings."""
    for finding in find_leaks(study, splits, models):
        _warn(str(finding), EvalxWarning)


def inner_findings(study: Study, fits: Mapping[str, Sequence[Fit]]) -> Iterator[Finding]:
    code, what = ("copies_in_inner_splits", "Copies of a row") if study.groups is None else ("group_overlap", "Groups")
    for name, own in fits.items():
        if n_blind := sum(fit.blind for fit in own):
            yield Finding(
                "failed_tuning",
                f"In {n_blind:,} of {len(own):,} folds, the search in {name} scored NaN for every candidate, and took "
                "the first.",
                "Give it error_score='raise' to see why. Its scorer may need pos_label, or larger inner folds.",
            )
        if affected := [fit.dividing for fit in own if fit.dividing]:
            yield Finding(
                code,
                f"{what} could not be kept together in the inner splits of {name}, in {len(affected):,} of "
                f"{len(own):,} folds: {_text.sentence(affected[0])}. The outer estimate stands, but tuning may favour "
                "models that memorise.",
                REMEDY,
            )
