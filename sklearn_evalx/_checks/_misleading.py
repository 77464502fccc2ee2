"""Scores that are computed correctly, but are easy to misread."""

from collections.abc import Iterator

import numpy as np

from .._analysis._baseline import no_skill
from .._analysis._breakdown import class_parts
from .._analysis._estimates import estimate
from .._analysis._ranking import best, ranking
from .._designs._scheme import pooled
from .._inference._pooling import POOLED
from .._measures._measure import Measure, find_measure
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils import _text
from ._check import Case, Check

_IMBALANCE = 0.1  # above an equal share; between balanced classes, accuracy fools nobody
# A factor on the expected events, and the level of the interval that must show it:
_MISCALIBRATION = 1.5
_STRICT_LEVEL = 0.999
_MIN_MODELS = 3
_MIN_BIAS = 0.5  # in standard errors
_CLEARLY_REVERSED = 0.4


def _short_list(names: list[str], most: int = 3) -> str:
    """The first `most` names and a count of the others, as in 'a, b, c and 2 more'."""
    return _text.sentence([*names[:most], *([f"{len(names) - most:,} more"] if len(names) > most else [])])


class NoBetterThanMajority(Check):
    """On imbalanced classes, a reported accuracy is no better than always predicting the commonest."""

    code = "no_better_than_majority"
    needs = ("predictions",)
    order = 72

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        accuracy = find_measure("accuracy")
        # A custom measure may be an accuracy too.
        is_shown = any(
            measure.is_stored or measure.definition.name in ("accuracy", "error_rate")
            for measure in record.shown.values()
        )
        if not is_shown or "accuracy" not in record.target.default_measures():
            return
        majority = no_skill(record, accuracy)
        if majority < 1 / len(record.target.outcomes()[0].labels) + _IMBALANCE - 1e-9:
            return
        values = {
            name: pooled(held, accuracy).value for name, held in case.predictions.items() if not held.lacks(accuracy)
        }
        beaten = [name for name, value in values.items() if value <= majority + 0.005 * (1 - majority)]
        for names in [beaten] if len(beaten) > _MIN_MODELS else [[name] for name in beaten]:
            chosen = all(record.models[name].threshold is not None or any(record.models[name].cuts) for name in names)
            verb = "have at most" if len(names) > 1 else "has"
            highest = max(values[name] for name in names)
            yield self.finding(
                f"{_short_list(names)} {verb} an accuracy of {highest:.3f}, and always predicting the commonest class "
                f"has {majority:.3f}.",
                "A threshold that was chosen for another aim costs accuracy, so judge it by that aim."
                if chosen
                else "Judge it by balanced_accuracy, mcc or roc_auc instead, or try tuning its threshold.",
            )


def _worst_ratio(held: HeldOut) -> Measure:
    """The observed/expected ratio, as a measure, for the class whose share the probabilities miss by the most."""
    proba = held.predictions["proba"]
    outcomes = held.record.target.outcomes()
    if proba.ndim == 1 or len(outcomes) > 1:
        return find_measure("observed_expected_ratio")
    weight = np.ones(len(proba)) if held.weight is None else held.weight / held.weight.mean()
    observed = np.bincount(outcomes[0].values[held.rows], weight, proba.shape[1])
    expected = weight @ proba
    log_ratios = np.abs(np.log((observed + 0.5) / (expected + 0.5))) * (observed > 0)
    return find_measure("observed_expected_ratio", pos_label=outcomes[0].labels[log_ratios.argmax()])


def _recalibration_advice(record: Record) -> str:
    if record.target.is_censored:
        return (
            "Check that the risks are of the event by this horizon, in the same unit of time. If they are, the "
            "baseline risk differs in these rows, and the model needs refitting or updating before use."
        )
    if record.design.refits and record.target.fitted_classes:
        return (
            "Class weights and resampling do this: leave them out and lower the threshold instead, or wrap the whole "
            "model in CalibratedClassifierCV."
        )
    return (
        "Class weights, resampling and a change of prevalence all do this. Fit without the first two, or recalibrate "
        "the model on rows like these."
    )


class Miscalibrated(Check):
    """The probabilities add up to far more or fewer events than there are, as after class weights or resampling."""

    code = "miscalibrated"
    needs = ("predictions",)
    order = 73

    def find(self, case: Case) -> Iterator[Finding]:
        found = []
        for name, held in case.predictions.items():
            if "proba" not in held.predictions or case.record.unit != "row":
                continue
            measure = _worst_ratio(held)
            ratio = pooled(held, measure).value
            if ratio > 0 and max(ratio, 1 / ratio) >= _MISCALIBRATION:
                interval = estimate(held, "", measure, _STRICT_LEVEL)
                label = case.record.target.seen_by(measure.reading).facts(held.rows)["pos_label"]
                what = "events" if label is None else f"rows of {label!r}"
                if interval.low > 1 or interval.high < 1:
                    found.append(f"{name} expects {1 / ratio:.2g} times as many {what} as there are")
        if found:
            yield self.finding(
                f"The probabilities cannot be read as risks: {_short_list(found)}.", _recalibration_advice(case.record)
            )


def _reversed_value(held: HeldOut, measure: Measure, level: float) -> float | None:
    """The value of a measure of ranking if its interval at this level lies below chance, and otherwise None."""
    if held.lacks(measure) or not pooled(held, measure).value < _CLEARLY_REVERSED:
        return None
    if pooled(held, measure).method is POOLED:  # that alone lowers an AUC, and has its own finding
        return None
    result = estimate(held, measure.name, measure, level)
    return result.estimate if result.high < 0.5 else None


class ReversedRisks(Check):
    """The scores rank the rows clearly worse than chance. They may be about the other class or, for survival, be
    survival probabilities or times."""

    code = "reversed_risks"
    needs = ("predictions",)
    order = 5

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        measures = [m for m in record.target.default_measures() if m in ("harrell_c", "time_auc", "roc_auc")]
        has_several_labels = bool(measures) and record.target.values.ndim > 1
        labels = list(class_parts(record)) if has_several_labels else []
        # Without signal, cross-validated scores are biased below chance, so they need a stricter level.
        risk = 0.0001 if record.design.refits else 0.01
        for name, held in case.predictions.items():
            tests = [(held, measure, "", 1 - risk) for measure in measures]
            tests += [
                (part.held_out[name], "roc_auc", f" for the label {part.label!r}", 1 - risk / len(labels))
                for part in labels
            ]
            for scored, measure, which, level in tests:
                if (value := _reversed_value(scored, find_measure(measure), level)) is not None:
                    yield self._explained(record, f"{measure} of {name}{which} is {value:.3f}, well below chance")
                    break

    def _explained(self, record: Record, evidence: str) -> Finding:
        """The finding, with the likely cause: a shift between splits, survival read as risk, or the wrong class."""
        if record.design.refits and record.target.seen_by_models:
            return self.finding(
                f"{evidence}: what it learns from the training rows is reversed in the test rows.",
                "Look for a site, batch or period that differs between them. If the model is your own class, check "
                "that its output is higher for the positive class, or for an earlier event.",
            )
        if record.target.is_censored:
            return self.finding(
                f"{evidence}: the higher its prediction, the later the event. These look like survival probabilities "
                "or times, and were read as risks.",
                "Pass 1 − the survival probability, or minus the predicted time. The sign is never changed "
                "automatically.",
            )
        return self.finding(
            f"{evidence}: the higher its score, the less likely the class. The scores may be about another class.",
            "Check pos_label and the order of the columns. For two classes, pass 1 − the probability, or minus the "
            "score. The sign is never changed automatically.",
        )


class WinnersCurse(Check):
    """Among several models, the best one's estimate is inflated by its selection."""

    code = "winners_curse"
    needs = ("predictions",)
    order = 74

    def find(self, case: Case) -> Iterator[Finding]:
        record = case.record
        held_out = case.predictions
        names = sorted(record.shown, key=lambda name: name != record.target.headline)
        usable = (
            (name, measure)
            for name in names
            if (measure := record.shown[name]) and measure.direction
            if sum(not (held.lacks(measure) or np.isnan(pooled(held, measure).value)) for held in held_out.values())
            >= _MIN_MODELS
        )
        if (chosen := next(usable, None)) is None or (ranks := ranking(record, held_out, *chosen)).rivals is None:
            return
        winner = best(record, held_out, *chosen, 0.95)
        error = ranks.rivals.errors[:, ranks.models.index(winner.model)].std()
        if abs(winner.naive - winner.estimate) > max(_MIN_BIAS * error, 0.01 * abs(winner.naive)):
            yield self.finding(
                f"{winner.model} has the best {winner.measure} of {len(ranks.models):,} models, "
                f"{_text.number(winner.naive)}, but partly by chance. After correction for selection it is "
                f"{_text.with_interval(winner.estimate, winner.low, winner.high)}.",
                "If you go on with the winner, report the corrected value.",
            )
