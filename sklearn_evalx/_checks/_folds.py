"""Findings that follow from the predictions. Those that need X come from `validation`."""

from collections.abc import Iterator, Mapping

import numpy as np

from .. import _text
from .._analysis._held_out import HeldOut
from .._analysis._summary import no_skill, tested_rows
from .._measures._quantity import find_quantity
from .._record._record import Finding, Record
from ._check import Case, Check

_FEWEST_EVENTS = 10


class FoldChecks(Check):
    """Faults that the predictions show."""

    code, needs, order = "failed_fits", ("predictions",), 60

    def find(self, case: Case) -> Iterator[Finding]:
        record, held_out = case.record, case.predictions
        yield from (*_failed_fits(record), *_folds(record, held_out))
        if record.classes is not None:
            yield from (*_few_events(record), *_majority(record, held_out))


def _failed_fits(record: Record) -> Iterator[Finding]:
    for name, model in record.models.items():
        if model.failures:
            split, cause = min(model.failures.items())
            yield Finding(
                "failed_fits",
                f"{name} failed in {len(model.failures):,} of {record.design.n_splits:,} folds, which are left out. "
                f"The first was fold {split}: {cause.rstrip('.')}.",
                "Mend the cause and rerun: the folds that fail are often the hard ones.",
            )


def _few_events(record: Record) -> Iterator[Finding]:
    assert record.truth is not None and record.classes is not None
    rows, k, unit = tested_rows(record), len(record.classes), record.unit
    truth = record.truth[rows]
    if record.groups is not None:
        truth, unit = np.unique(record.groups.codes[rows] * k + truth) % k, "group"
    sizes = np.bincount(truth, minlength=k)
    rarest = int(sizes.argmin())
    if sizes[rarest] < _FEWEST_EVENTS:
        yield Finding(
            "few_events",
            f"Class {record.classes.labels[rarest]!r} is in {_text.counted(sizes[rarest], 'tested ' + unit)}, too "
            "few for its sensitivity, the AUC, or any other measure that rests on that class.",
            "Report the intervals rather than the estimates. More repeats do not help; more data does.",
        )


def _majority(record: Record, held_out: Mapping[str, HeldOut]) -> Iterator[Finding]:
    assert record.classes is not None
    accuracy = find_quantity("accuracy")
    majority = no_skill(record, accuracy, tested_rows(record))
    if majority < 1 / len(record.classes) + 0.1 - 1e-9:  # between balanced classes, accuracy fools nobody
        return
    for name, held in held_out.items():
        if not held.lacks(accuracy) and (value := held.point(accuracy).value) <= majority + 0.005 * (1 - majority):
            yield Finding(
                "no_better_than_majority",
                f"{name} has an accuracy of {value:.3f}, and always predicting the commonest class has {majority:.3f}.",
                "Judge it by balanced_accuracy, mcc or roc_auc, and consider tuning its threshold.",
            )


def _folds(record: Record, held_out: Mapping[str, HeldOut]) -> Iterator[Finding]:
    undefined: dict[str, int] = {}
    pooled_scores, misleading = [], []
    for name, quantity in record.shown.items():
        for held in held_out.values():
            if quantity is None or len(held.used) < 2 or held.lacks(quantity):
                continue
            point = held.point(quantity)
            # A stray fold without a positive prediction is a footnote. A class missing from a fold is a flaw.
            if point.n_undefined and (point.n_undefined > len(held.used) / 4 or _lacks_a_class(held)):
                undefined[name] = max(undefined.get(name, 0), point.n_undefined)
            if point.pooled and quantity.measure.needs == "scores":
                pooled_scores.append(name)
            if not point.pooled and quantity.measure.needs == "values" and quantity.measure.loss is None:
                pooled = float(quantity.quietly(held.once_each(quantity).summary)[0])
                if abs(pooled - point.value) > 0.2:
                    misleading.append(f"{name} of {held.name} is {point.value:.3f} by fold and {pooled:.3f} pooled")
    if undefined:
        listed = _text.sentence([f"{name} in {count:,}" for name, count in undefined.items()])
        yield Finding(
            "undefined_folds",
            f"Measures are undefined in some of the {record.design.n_splits:,} folds: {listed}.",
            "Shuffle the folds: try cv=None."
            if record.task == "clustering"
            else "Their estimates come from pooled predictions. Fewer, stratified folds would score each on its own.",
        )
    if pooled_scores:
        yield Finding(
            "pooled_auc_bias",
            f"Pooling the scores of different fits makes {_text.sentence(list(dict.fromkeys(pooled_scores)))} too low: "
            "leaving a positive out lowers the scores of the fit that tests it. Under leave-one-out, a model that "
            "predicts the training prevalence has an AUC of 0, not 0.5.",
            "Use repeated stratified folds that each hold both classes, such as RepeatedStratifiedCV.",
        )
    if misleading:
        yield Finding(
            "unlike_folds",
            f"{_text.sentence(misleading)}, because the target varies much less within some folds than overall.",
            "Use fewer, stratified folds, or report rmse.",
        )


def _lacks_a_class(held: HeldOut) -> bool:
    record = held.record
    if record.classes is None or record.truth is None:
        return False
    truth = record.truth[held.rows]
    return len(np.unique(held.splits * len(record.classes) + truth)) < len(held.used) * len(np.unique(truth))
