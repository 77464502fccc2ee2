"""Many models: their order, which could be the best, and the winner's score after correction for its selection."""

import math
from collections.abc import Mapping
from dataclasses import InitVar, dataclass

import numpy as np

from .._inference._method import Explanation, Methods, merged
from .._inference._results import methods_of
from .._inference._selection import SELECTION_CORRECTION, Rivals
from .._inference.variance._deviations import covariance
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils import _text
from ._comparison import direction_of
from ._differences import on_shared_folds, paired_scores
from ._estimates import estimate


@dataclass(frozen=True, repr=False)
class Best:
    """The winner among several models, from :meth:`~sklearn_evalx.Evaluation.best`.

    Attributes
    ----------
    model, measure : str
        The winner, and the measure by which it won.
    naive : float
        Its estimate in the table, which is too good because it was chosen for that estimate.
    estimate, low, high : float
        Its performance after correction for that selection, with an interval.
    level : float
        The confidence level.
    note : str
        What a reader should know about these numbers, such as folds in which the winner failed.

    Examples
    --------
    >>> from sklearn_evalx import Evaluation
    >>> truth = [0, 1] * 20
    >>> Evaluation.from_predictions(truth, y_pred={"right": truth, "constant": [0] * 40}).best("accuracy").model
    'right'
    """

    model: str
    measure: str
    naive: float
    estimate: float
    low: float
    high: float
    level: float
    note: str = ""
    _methods: InitVar[Methods] = ()  # no field, so that `dataclasses.asdict` gives plain values only

    def __post_init__(self, _methods: Methods) -> None:
        vars(self).update(_methods=_methods)

    def explain(self) -> str:
        """Say how the winner's estimate was made and corrected, and whom to cite.

        Returns
        -------
        str
            A few sentences on the methods that ran, and then their references.

        Examples
        --------
        >>> from sklearn_evalx import Evaluation
        >>> truth = [0, 1] * 20
        >>> result = Evaluation.from_predictions(truth, y_pred={"right": truth, "constant": [0] * 40})
        >>> "corrected for its selection by a method of our own" in result.best("accuracy").explain()
        True
        """
        return str(Explanation.of(*vars(self)["_methods"]))

    def __repr__(self) -> str:
        return (
            f"{self.model}: {self.measure} = {_text.with_interval(self.estimate, self.low, self.high)} "
            f"({_text.percent(self.level)}) after correction for selection ({_text.number(self.naive)} before)"
            f"{'. ' + self.note if self.note else ''}"
        )


@dataclass(frozen=True, eq=False)
class Ranking:
    """The models that have a value of the measure, from the best to the worst."""

    models: list[str]
    direction: int
    values: np.ndarray  # the estimates times `direction`, so that higher is better
    rivals: Rivals | None  # None if the measure has no variance
    methods: Methods  # behind the rivals' covariance

    def place(self, model: str) -> int:
        """The model's rank, from 1. Tied models share the better rank."""
        return 1 + int((self.values > self.values[self.models.index(model)] + 1e-12).sum())

    def could_be_best(self, model: str, level: float) -> bool:
        """Whether no other model is significantly better, allowing for their number. True if there is no variance."""
        return self.rivals is None or self.rivals.could_be_best(self.models.index(model), level)


def n_scored_rows(record: Record, name: str) -> int:
    """The number of tested rows that have a prediction from the model, despite any fits that failed."""
    return len(HeldOut(record, name).tested_rows if record.models[name].failures else record.tested)


def failure_notes(record: Record, only: str | None = None) -> list[str]:
    """A note for each model with failed fits, or for the model `only`. It counts the rows that are still scored."""
    notes = []
    for name, model in record.models.items():
        if model.failures and only in (None, name):
            failed = f"{len(model.failures):,} of {record.design.n_splits:,} fits failed"
            note = f"{name}: {failed}, and their folds are left out."
            if (n_scored := n_scored_rows(record, name)) < len(record.tested):
                note += f" Its results rest on {n_scored:,} of the {_text.counted(len(record.tested), record.unit)}."
            notes.append(note)
    return notes


def _ranking(record: Record, held_out: Mapping[str, HeldOut], name: str, measure: Measure) -> Ranking:
    """Estimate each model on the folds in which none failed, with the covariance of those estimates."""
    direction = direction_of(name, measure, "A ranking")
    able = {model: held for model, held in held_out.items() if not held.lacks(measure)}
    if not able:
        next(iter(held_out.values())).require(measure)
    shared = on_shared_folds(able)
    if not any(len(held.used) for held in shared.values()):
        raise ValueError(
            "In every fold the fit of some model failed, so there is none on which to rank them. "
            f"{' '.join(failure_notes(record))} Mend those fits, or evaluate without those models."
        )
    scores = {model: s for model, s in paired_scores(shared, name, measure).items() if not math.isnan(s.value)}
    if not scores:
        raise ValueError(f"{name} is undefined for every model, so there is no order. Choose another measure.")
    # The order in which the models were given must decide neither a tie nor which random draws each gets.
    scores = dict(sorted(scores.items(), key=lambda item: (-direction * item[1].value, item[0])))
    values = direction * np.array([score.value for score in scores.values()])
    deviations = [score.deviations for score in scores.values() if score.deviations is not None]
    if len(deviations) < len(scores) or not np.isfinite(matrix := covariance(deviations)).all():
        return Ranking(list(scores), direction, values, None, ())
    rivals = Rivals(
        values,
        matrix,
        min(each.variance().df for each in deviations),
        max(each.unseen_variance for each in deviations),
        record.seed,
    )
    return Ranking(list(scores), direction, values, rivals, merged(*(each.variance().methods for each in deviations)))


def ranking(record: Record, held_out: Mapping[str, HeldOut], name: str, measure: Measure) -> Ranking:
    """Rank the models by the measure. For a built-in measure, the result is cached on the record."""
    if measure.is_stored or measure.reading.raw:
        return _ranking(record, held_out, name, measure)
    key = ("ranking", name, measure.sign, measure.identity)
    if key not in record.cache:
        record.cache[key] = _ranking(record, held_out, name, measure)
    return record.cache[key]


def _failure_note(record: Record, winner: str) -> str:
    """A note on how failed fits affect the winner's result. Empty if no fit failed."""
    if n_failed := len(record.models[winner].failures):
        return (
            f"{winner} failed in {n_failed:,} of {record.design.n_splits:,} folds, which are left out. If those were "
            "the hard folds, this flatters it."
        )
    return "It was chosen on the folds in which no model failed." if failure_notes(record) else ""


def best(
    record: Record,
    held_out: Mapping[str, HeldOut],
    name: str,
    measure: Measure,
    level: float,
    context: Methods = (),
) -> Best:
    """The top model, with its estimate and interval corrected for the bias of choosing the best."""
    ranks = ranking(record, held_out, name, measure)
    if len(ranks.models) > 1 and ranks.rivals is None:
        raise ValueError(f"{name} has no variance here, so the choice cannot be corrected. Use several splits.")
    winner = ranks.models[0]
    naive = estimate(held_out[winner], name, measure, level)
    numbers = np.array([naive.estimate, naive.low, naive.high])
    methods = merged(context, methods_of(naive))
    if ranks.rivals is not None:
        methods = merged(methods, ranks.methods, [SELECTION_CORRECTION])
        selection = ranks.rivals.selection_bias()
        value, reach = naive.estimate - ranks.direction * selection.bias, numbers - naive.estimate
        # Near the end of the range the interval is short on that side, and the corrected value lies further from it.
        side = 2 if ranks.direction > 0 else 1
        room = min(np.abs(reach).max(), abs(numbers[side] - value) / selection.widening)
        reach[side] = ranks.direction * max(abs(reach[side]), room)
        numbers = value + selection.widening * reach
    value, low, high = np.clip(numbers, *measure.range).tolist()
    return Best(winner, name, naive.estimate, value, low, high, level, _failure_note(record, winner), methods)
