"""Each pair of models, under the test that fits the design."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np

from .. import _text
from .._measures._quantity import Quantity
from .._record._record import Record
from .._samples._samples import ScoreSample
from .._table import Table
from .._typing import FloatArray
from ..stats._across_folds import combined_f_test_5x2, holm
from ..stats._evidence import bootstrap_variance
from ..stats._paired import delong, mcnemar, paired_bootstrap, within_range
from ..stats._results import Comparison, t_test
from ._held_out import N_RESAMPLES, POOLING, HeldOut
from ._summary import caption, counts, failure_notes, no_skill, tested_rows, with_own_positive

_FEWEST_FOR_DELONG = 10  # in the rarer class; with fewer, its normal approximation rejects too often
TEST_NAMES = {
    "corrected_t": "Nadeau and Bengio's corrected t test, with no credit for repeats",
    "combined_f_5x2": "Alpaydin's combined 5×2 F test, or the corrected t test where its p is larger",
    "delong": "DeLong's test",
    "mcnemar": "McNemar's exact test",
    "paired_bootstrap": "a t test with a paired bootstrap's standard error",
    "none": "no test, because there are too few folds with a score",
    "not available": "no test where a model lacks the predictions that the measure needs",
}


def _across_folds(held: HeldOut, differences: FloatArray, level: float) -> Comparison:
    """The corrected t test, with no credit for repeats.

    Two rows sway each other's predictions in both directions, which can double the variance that the folds show, and
    no repeat reveals it. With full credit, the published tests reject up to twice as often as they should.
    """
    differences = np.where(np.abs(differences) > 1e-15, differences, 0.0)
    mean, design = float(differences.mean()), held.record.design
    if held.n_different < 1.5:
        return replace(t_test(math.nan, math.nan, 1, "none", level), difference=mean)
    variance = float(differences.var(ddof=1)) * (1 / held.folds_per_pass + design.test_to_train)
    result = t_test(mean, variance, held.df, "corrected_t", level)
    if design.kind == "5x2" and len(differences) == 10:
        return replace(
            result, pvalue=max(result.pvalue, combined_f_test_5x2(differences).pvalue), method="combined_f_5x2"
        )
    return result


def _inflation(record: Record) -> float:
    return record.design.inflation * (POOLING if record.design.n_splits > 1 else 1)


def _on_rows(first: HeldOut, second: HeldOut, quantity: Quantity, difference: float, level: float) -> Comparison:
    record, name = first.record, quantity.measure.name
    evidence, b = replace(first.evidence(quantity), inflation=_inflation(record)), second.once_each(quantity)
    a, independent = evidence.sample, record.design.n_splits == 1 and record.groups is None and record.weight is None
    if independent and name == "roc_auc" and isinstance(a, ScoreSample) and evidence.n_rows >= _FEWEST_FOR_DELONG:
        return delong(a, b, level)
    if independent and name in ("accuracy", "error_rate"):
        wanted = name == "accuracy"
        return mcnemar((a.truth == a.prediction) == wanted, (b.truth == b.prediction) == wanted, level)
    return paired_bootstrap(evidence, b, difference, level, N_RESAMPLES, record.seed)


def _of_fixed(first: HeldOut, second: HeldOut, name: str, level: float) -> Comparison:
    a, b = first.model.fixed[name], second.model.fixed[name]
    difference, same_rows = a.estimate - b.estimate, first.model.failures.keys() == second.model.failures.keys()
    if a.draws is not None and b.draws is not None and same_rows:
        variance = bootstrap_variance(a.draws - b.draws, a.df, _inflation(first.record))
        return t_test(difference, variance, a.df, "paired_bootstrap", level)
    if a.pooled or b.pooled:
        return replace(t_test(math.nan, math.nan, 1, "none", level), difference=difference)
    return _across_folds(first, (a.scores - b.scores)[first.used], level)


def _compare_pair(
    record: Record, pair: tuple[str, str], name: str, quantity: Quantity | None, level: float
) -> Comparison:
    failed = [split for model in pair for split in record.models[model].failures]
    first, second = (HeldOut(record, model, ~np.isin(record.splits, failed)) for model in pair)
    if not len(first.used):
        return t_test(math.nan, math.nan, 1, "none", level)
    if quantity is None:
        return _of_fixed(first, second, name, level)
    if first.lacks(quantity) or second.lacks(quantity):
        return t_test(math.nan, math.nan, 1, "not available", level)
    a, b = first.point(quantity), second.point(quantity)
    if a.pooled or b.pooled:  # both must then be scored in the same way
        first, second = (HeldOut(record, model, ~np.isin(record.splits, failed), pool=True) for model in pair)
        a, b = first.point(quantity), second.point(quantity)
    if a.pooled or len(first.used) == 1:
        result = _on_rows(first, second, quantity, a.value - b.value, level)
    else:
        low, high = quantity.measure.range
        result = within_range(_across_folds(first, a.scores - b.scores, level), high - low)
    if quantity.sign > 0:
        return result
    return replace(result, difference=0.0 - result.difference, low=-result.high, high=-result.low)


def _p(value: float) -> str:
    return "< 0.001" if value < 0.001 else _text.number(value)


def comparison_table(record: Record, name: str, quantity: Quantity | None, level: float, models: list[str]) -> Table:
    if len(models) < 2:
        raise ValueError("compare needs two or more models, and there is one. Pass a dictionary of models to evaluate.")
    if quantity is not None:
        record = with_own_positive(record, quantity)
        unable = [held for held in (HeldOut(record, model) for model in models) if held.lacks(quantity)]
        if len(models) - len(unable) < 2:
            unable[0].sample(quantity)  # raises, with the cause
    pairs = list(combinations(models, 2))
    results = [_compare_pair(record, pair, name, quantity, level) for pair in pairs]
    adjusted = holm(np.array([result.pvalue for result in results])).tolist()
    tested = tested_rows(record)
    facts = {"no_skill": no_skill(record, quantity, tested), **counts(record, tested)}
    records, layout = [], [["first", "second", f"difference in {name}", "p", "p (Holm)"]]
    for (a, b), r, holm_p in zip(pairs, results, adjusted, strict=True):
        numbers = {"difference": r.difference, "low": r.low, "high": r.high, "pvalue": r.pvalue, "pvalue_holm": holm_p}
        records.append(
            {"measure": name, "model_a": a, "model_b": b, **numbers, "level": level, "test": r.method, **facts}
        )
        layout.append([a, b, _text.with_interval(r.difference, r.low, r.high), _p(r.pvalue), _p(holm_p)])
    tests = _text.sentence(list(dict.fromkeys(TEST_NAMES[result.method] for result in results)))
    floor = "" if math.isnan(facts["no_skill"]) else f" Without skill, {name} is {_text.number(facts['no_skill'])}."
    notes = [f"First minus second, with {_text.percent(level)} intervals; {tests}.{floor}", *failure_notes(record)]
    notes += dict.fromkeys(f.note for model in models if (f := record.models[model].fixed.get(name)) and f.note)
    if record.design.kind == "hold-out":
        notes.append("One split compares the two fitted models. To compare the procedures, use repeated splits.")
    return Table(records, _caption=caption(record), _notes=notes, _layout=layout)
