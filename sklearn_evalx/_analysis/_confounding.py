"""How much of a result the batches or sites explain."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .._designs._reading import read_design
from .._inference._method import Explanation, Method, Use
from .._inference._results import (
    Estimate,
    after_methods,
    methods_of,
    notes_of,
    with_notes,
)
from .._measures._measure import Measure
from .._record._declared import Declared
from .._record._held_out import HeldOut
from .._record._record import Model, Record
from .._record._replicates import unstack
from .._record._splits import Splits
from .._table import Table, Value
from .._utils._text import percent
from .._utils._typing import Data, IntArray
from ..exceptions import UndefinedMeasureWarning, _warn
from ._baseline import chosen_threshold, constant_of_rows
from ._breakdown import subgroup_parts
from ._estimates import estimate
from ._folds import stratified_folds
from ._ranking import failure_notes
from ._subgroups import divisible_measure, subgroup_codes
from ._within_batches import within_batches

_N_FOLDS, _N_REPEATS = 5, 4

BY_ALONE = Method(
    "batch_alone", "design", "Each row is given the best constant prediction for the training rows of its batch."
)

BY_ALONE_AT_THRESHOLD = replace(
    BY_ALONE,
    text="Each row is given the observed risk in the training rows of its batch, cut at the model's threshold.",
)


@dataclass(frozen=True, repr=False)
class Confounding:
    """How well a model does overall and within batches, and how well the batch alone would do.

    It comes from :meth:`~sklearn_evalx.Evaluation.confounding`. If ``within`` is near chance and ``by_alone`` is near
    ``overall``, the model has learnt to recognise the batch.

    Attributes
    ----------
    overall : Estimate
        The usual estimate.
    within : Estimate
        The weighted mean of the batches' own values or, for R² in small batches, their pooled value. Its ``note`` names
        any batch that was left out.
    by_alone : Estimate
        What is scored by predicting each batch's rate, or its mean, as seen in other rows.

    Examples
    --------
    >>> from sklearn_evalx import Evaluation
    >>> y, batch = [0, 0, 0, 1] * 10 + [1, 1, 1, 0] * 10, ["a"] * 40 + ["b"] * 40
    >>> result = Evaluation.from_predictions(y, y_score=[0.2] * 40 + [0.8] * 40).confounding("roc_auc", by=batch)
    >>> result.overall.estimate, result.within.estimate
    (0.75, 0.5)
    """

    overall: Estimate
    within: Estimate
    by_alone: Estimate

    def _by_name(self) -> dict[str, Estimate]:
        return {"overall": self.overall, "within batches": self.within, "the batch alone": self.by_alone}

    def explain(self) -> str:
        """Say how the three numbers were made, and whom to cite.

        Returns
        -------
        str
            A few sentences, and their references.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> result = Evaluation.from_predictions([0, 1] * 20, y_score=range(40))
        >>> "weighted mean" in result.confounding("roc_auc", by=[0] * 20 + [1] * 20).explain()
        True
        """
        uses = (Use(methods_of(result), f"the value {name}") for name, result in self._by_name().items())
        return str(Explanation(tuple(uses)))

    def __repr__(self) -> str:
        rows = [
            [name, Value(each.estimate, each.low, each.high, footnotes=(each.note,) if each.note else ())]
            for name, each in self._by_name().items()
        ]
        note = (
            f"In brackets: {percent(self.overall.level)} intervals. Only the value within batches says what the model "
            "knows beyond the batch."
        )
        return repr(Table([], _layout=[["", self.overall.measure], *rows], _notes=[note]))


def _with_folds(record: Record, batches: IntArray) -> Record:
    """The record with new splits, from repeated stratified cross-validation, on which to fit the batches' constants.

    A test set has no training rows, and under leave-one-out a constant is biased away from the row that it predicts.
    """
    groups = None if record.groups is None else record.groups.codes
    n_groups = 0 if record.groups is None else len(record.groups.labels)
    if n_groups <= max(batches.max() + 1, _N_FOLDS):  # held-out batches would have no rate to predict
        groups = None
    order = np.arange(record.n_rows)
    if record.time is not None:  # the order of the rows then means nothing, so it must not choose the folds
        outcomes = np.unique(record.target.values, axis=0, return_inverse=True)[1].ravel()
        keys = record.weight, groups, outcomes, batches, record.time.codes
        order = np.lexsort([key for key in keys if key is not None])
    folds = stratified_folds(record, order, None if groups is None else groups[order], _N_FOLDS, _N_REPEATS)
    splits = Splits.of(((np.sort(order[train]), np.sort(order[test])) for train, test in folds), record.n_rows)
    return replace(record, splits=splits, design=read_design(splits, Declared() if groups is None else record))


def _by_alone(held: HeldOut, batches: IntArray, name: str, measure: Measure, level: float) -> Estimate:
    """The estimate for a model that knows only each row's batch code, and predicts the best constant for that batch.

    A batch without training rows gets the constant for all the training rows.
    """
    record = unstack(held.record)[0]
    threshold = chosen_threshold(record, held.model) if measure.needs.depends_on_threshold else None
    if not record.knows_training_rows or record.design.leaves_one_out:
        record = _with_folds(record, batches)
    target, predictions = record.target, []
    constant = partial(constant_of_rows, record, measure, threshold=threshold)
    for split, test in enumerate(record.splits.tests):
        train = record.training_rows(split)
        train = train[np.argsort(batches[train], kind="stable")]
        by_batch = np.split(train, np.bincount(batches[train], minlength=batches.max() + 1).cumsum()[:-1])
        overall = constant(train)
        predictions.append(np.array([constant(rows) if len(rows) else overall for rows in by_batch])[batches[test]])
    model = Model({target.serving(measure.reading_for(target))[0]: np.concatenate(predictions)})
    result = estimate(HeldOut(replace(record, models={"batch": model}), "batch"), name, measure, level)
    return after_methods((BY_ALONE if threshold is None else BY_ALONE_AT_THRESHOLD,), result)


def confounding(held: HeldOut, name: str, measure: Measure, by: Data, level: float) -> Confounding:
    """One model's estimate overall, within the batches that `by` gives, and from the batch alone."""
    record, measure = held.record, divisible_measure(name, measure)
    if not record.target.no_skill or measure.structure.additive:
        what = f"{name} is a sum" if measure.structure.additive else f"the task is {record.target.task}"
        raise ValueError(f"confounding needs a target to predict and a measure of it, and {what}. Use summary(by=).")
    held.require(measure)
    measure.refuse_count_of_rows("a batch has fewer rows than the whole")
    parts = [part for part in subgroup_parts(record, {held.name: held}, by) if len(part.rows)]
    if len(parts) < 2:
        raise ValueError(
            f"by holds only the value {parts[0].label!r} in the tested rows. Pass the batch or site of each row."
        )
    within = within_batches(held, parts, name, measure, level)
    if math.isnan(within.estimate):
        _warn(within.note, UndefinedMeasureWarning)
    alone = _by_alone(held, subgroup_codes(record, by)[2], name, measure, level)
    overall, failures = estimate(held, name, measure, level), failure_notes(record, held.name)
    overall, within = (with_notes(each, *notes_of(each), *failures) for each in (overall, within))
    return Confounding(overall, within, alone)
