"""The estimates of one measure from the fits of a bootstrap."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass, field, fields, replace
from typing import Any

import numpy as np

from .._engine._fit import Fit
from .._engine._scoring import EstimatorScorer, Item, direction_of
from .._engine._study import Study
from .._inference._constants import MEMORISING_GAP
from .._inference._method import Explanation
from .._inference._optimism import OPTIMISM_METHODS, optimism_errors
from .._inference._results import critical_value
from .._inputs import check_level
from .._measures._custom import CustomMeasure
from .._measures._measure import Measure
from .._measures._no_skill import no_information
from .._record._findings import Finding, open_leaks
from .._record._record import Record
from .._report._bootstrap_page import BootstrapRun, write_bootstrap_page
from .._report._doubts import marked_table
from .._report._page import PageOptions
from .._samples._samples import Sample
from .._table import Table, Value
from .._utils import _text
from .._utils._files import PathLike
from .._utils._typing import Data, FloatArray, IntArray, Split
from ..exceptions import UndefinedMeasureWarning, _warn


@dataclass(frozen=True, repr=False)
class BootstrapEstimates:
    """Estimates of one measure from one set of bootstrap fits.

    Attributes
    ----------
    measure : str
        The name of the measure.
    apparent : float
        Of the model fitted on all rows, on those same rows. It is optimistic.
    out_of_bag : float
        The mean, over the resamples, of the score on the rows that each left out.
    leave_one_out : float
        Efron's: each row's loss is averaged over the resamples that left it out, and then over the rows.
    point632, point632_plus : float
        0.368 × apparent + 0.632 × leave-one-out, and Efron and Tibshirani's correction of that for overfitting.
    optimism_corrected : float
        Harrell's: the apparent score, less the mean gap between a fit's score on its resample and on all rows.
    no_information : float
        The apparent model's score over every pairing of a row's truth with any row's prediction.
    leave_one_out_method : str
        What ``leave_one_out`` is, which for a measure with no loss per row is a stand-in.
    n_resamples, n_undefined : int
        The resamples that were fitted, and those among them in which the measure was undefined.
    note : str
        Why ``optimism_corrected`` cannot be trusted, if it cannot.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn_evalx import bootstrap_validate
    >>> X, y = load_iris(return_X_y=True)
    >>> bootstrap_validate(GaussianNB(), X, y, scoring="accuracy", cv=20, random_state=0).apparent
    0.96
    """

    measure: str
    apparent: float
    out_of_bag: float
    leave_one_out: float
    point632: float
    point632_plus: float
    optimism_corrected: float
    no_information: float
    leave_one_out_method: str
    n_resamples: int
    n_undefined: int
    note: str = field(default="", kw_only=True)
    _errors: tuple[float, float] = field(
        default=(math.nan, math.nan), kw_only=True
    )  # below and above the corrected one
    _range: tuple[float, float] = field(default=(-math.inf, math.inf), kw_only=True)
    _run: InitVar[BootstrapRun | None] = None  # no field, so that `dataclasses.asdict` gives plain values only

    def __post_init__(self, _run: BootstrapRun | None) -> None:
        vars(self)["_run"] = _run

    @property
    def findings(self) -> list[Finding]:
        """What the checks of the data, the splits and the fits found."""
        return list(vars(self)["_run"].record.findings)

    @property
    def leaks(self) -> list[Finding]:
        """The findings that the model may have known its test rows, unless they were cured or allowed."""
        return open_leaks(self.findings)

    def _interval(self, level: float) -> list[float]:
        reach = critical_value(level) * np.array([-1, 1]) * self._errors
        return np.clip(self.optimism_corrected + reach, *self._range).tolist()

    def to_html(
        self,
        path: PathLike,
        *,
        title: str = "Model evaluation",
        level: float = 0.95,
        X: Data = None,
        outcome: str | None = None,
        time_unit: str | None = None,
        checklist: str | None = None,
    ) -> None:
        """Write a report of this measure. For the risk of an event, it has a corrected calibration curve.

        Parameters
        ----------
        path : str or path
            The file to write.
        title, level, X, outcome, time_unit, checklist : optional
            As in :meth:`Evaluation.to_html <sklearn_evalx.Evaluation.to_html>`.

        Examples
        --------
        >>> import tempfile
        >>> from sklearn.datasets import load_iris
        >>> from sklearn.naive_bayes import GaussianNB
        >>> from sklearn_evalx import bootstrap_validate
        >>> result = bootstrap_validate(GaussianNB(), *load_iris(return_X_y=True), scoring="accuracy", cv=20)
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     result.to_html(f"{folder}/report.html")
        """
        write_report(
            path, {self.measure: self}, PageOptions(title, check_level(level), X, outcome, time_unit, checklist)
        )

    def __repr__(self) -> str:
        rows = [[each.name, getattr(self, each.name)] for each in fields(self)[1:8]]
        undefined = f", undefined in {self.n_undefined:,} of them" if self.n_undefined else ""
        caption = f"{_text.counted(self.n_resamples, 'bootstrap resample')}{undefined}."
        notes = list(filter(None, [f"leave_one_out: {self.leave_one_out_method}.", self.note]))
        table = Table([], _caption=caption, _notes=notes, _layout=[["estimate", self.measure], *rows])
        return repr(marked_table(table, self.findings))


def optimism_table(estimates: Mapping[str, BootstrapEstimates], level: float, record: Record | None = None) -> Table:
    """With a `record`, the measures go by its labels."""
    records = []
    layout: list[list[Any]] = [["measure", "apparent", "optimism", "corrected", "out of bag"]]
    for name, each in estimates.items():
        (low, high), optimism = each._interval(level), each.apparent - each.optimism_corrected
        numbers = {"apparent": each.apparent, "optimism": optimism, "corrected": each.optimism_corrected}
        rest = {"out_of_bag": each.out_of_bag, "level": level, "n_resamples": each.n_resamples, "note": each.note}
        records.append({"measure": name, **numbers, "low": low, "high": high, **rest})
        label = name if record is None else record.label(name, record.shown[name])
        corrected = Value(each.optimism_corrected, low, high)
        if each.note:
            corrected = Value(math.nan, footnotes=(each.note,), instead="withheld")
        layout.append([label, each.apparent, None if each.note else optimism, corrected, each.out_of_bag])
    return Table(
        records,
        _caption=f"Harrell's correction for optimism, from {_text.counted(each.n_resamples, 'bootstrap resample')}.",
        _notes=[f"In brackets: {_text.percent(level)} intervals."],
        _layout=layout,
        _explanation=Explanation.of(*OPTIMISM_METHODS),
    )


def write_report(path: PathLike, estimates: Mapping[str, BootstrapEstimates], options: PageOptions) -> None:
    run = vars(next(iter(estimates.values())))["_run"]
    if any(each.note for each in estimates.values()):  # the corrected curve fails as the corrected values do
        run = replace(run, risks=None)
    write_bootstrap_page(path, run, optimism_table(estimates, options.level, options.for_readers(run.record)), options)


def point632_plus(apparent: float, left_out: float, no_skill: float, direction: int) -> float:
    """Efron and Tibshirani's (1997) formula is for an error, so a score is turned over and back."""
    apparent, left_out, no_skill = (-direction * value for value in (apparent, left_out, no_skill))
    excess, room = float(np.minimum(left_out, no_skill)) - apparent, no_skill - apparent
    overfit = min(max(excess / room, 0), 1) if room > 0 else 0.0
    return -direction * (0.368 * apparent + 0.632 * left_out + excess * 0.368 * 0.632 * overfit / (1 - 0.368 * overfit))


class _Scores:
    """The measure of any fit on any rows, from its predictions for all the rows."""

    def __init__(self, name: str, item: Item, study: Study) -> None:
        self.name, self.item, self.study = name, item, study
        self.weight = np.ones(study.n_rows) if study.weight is None else study.weight

    def sample(self, measure: Measure, fits: Sequence[Fit], probes: Sequence[Split]) -> Sample:
        target, rows = self.study.target, np.concatenate([y_rows for _, y_rows in probes])
        responses: Any = [target.pick(measure.reading_for(target), fit.predictions) for fit in fits]
        prediction = np.concatenate([response[x_rows] for response, (x_rows, _) in zip(responses, probes, strict=True)])
        return measure.sample(target, rows, prediction, None if self.study.weight is None else self.weight[rows])

    def of(self, fit: Fit, probes: Sequence[Split]) -> list[float]:
        if isinstance(measure := self.item, EstimatorScorer):
            if self.name not in fit.scored:
                raise ValueError(f"scoring must give numbers here, and {self.name} gives a dictionary. Pass its parts.")
            return fit.scored[self.name][: len(probes)]
        values = [float(measure.value(self.sample(measure, [fit], [probe]).summary)) for probe in probes]
        if measure.structure.additive:  # sums over different numbers of rows are put on the scale of all rows
            values = [
                v * self.weight.sum() / self.weight[rows].sum() for v, (_, rows) in zip(values, probes, strict=True)
            ]
        return [measure.sign * value for value in values]

    def leave_one_out(self, fits: Sequence[Fit], tests: Sequence[IntArray], out_of_bag: float) -> tuple[float, str]:
        item = self.item
        if not (
            isinstance(item, Measure)
            and (not item.reading.raw or (item.is_declared and item.structure.row_mean))
            and (item.needs.depends_on_threshold or item.needs.is_in_target_units or item.structure.row_mean)
        ):
            return out_of_bag, "the mean out-of-bag score stands in, as the measure has no loss per row"
        rows = np.concatenate(tests)
        sample = self.sample(item, fits, [(test, test) for test in tests])
        sample = sample.weighted(sample.weights / np.bincount(rows)[rows])
        value = (
            item.sign
            * item.score(sample)
            * (self.weight.sum() / sample.weights.sum() if item.structure.additive else 1)
        )
        if item.structure.row_mean or item.structure.loss is not None:
            return value, "each row's mean loss over the resamples that left it out"
        return value, "the pooled out-of-bag predictions stand in, with each row weighted once in all"


def _defined_mean(values: FloatArray) -> float:
    return float(values[~np.isnan(values)].mean()) if not np.isnan(values).all() else math.nan


def _distrust(name: str, corrected: float, out_of_bag: float, room: float, direction: int) -> str:
    if not direction * (corrected - out_of_bag) > MEMORISING_GAP * room:
        return ""
    return (
        f"There is no optimism-corrected {name}: the model memorises its rows, and the correction tests each fit "
        f"mostly on those. On the rows that a fit never saw, it scores {_text.number(out_of_bag)}. Report that "
        "out-of-bag value, or cross-validate."
    )


def needs_shuffles(item: Item, study: Study) -> bool:
    """For its no-information value. A sample of whole rows of labels keeps only whether each was right."""
    return (
        isinstance(item, EstimatorScorer)
        or item.reading.raw
        or (item.reading.whole_rows and np.ndim(study.target.values) > 1)
    )


def estimates_of(
    name: str, item: Item, study: Study, fits: Sequence[Fit], probes: Sequence[Sequence[Split]], run: BootstrapRun
) -> BootstrapEstimates:
    """The last fit is on all the rows, and its probes are those rows and then shuffles of them."""
    scores, kept = _Scores(name, item, study), [i for i, fit in enumerate(fits[:-1]) if not fit.failure]
    if isinstance(item, CustomMeasure):
        scores.item = item = item.as_sum_if_so(scores.sample(item, fits[-1:], probes[-1][:1]))
    by_resample, direction = np.array([scores.of(fits[i], probes[i]) for i in kept]), direction_of(item)
    known = item if isinstance(item, Measure) and item.is_declared else None
    by_formula = None if needs_shuffles(item, study) else known
    apparent, *shuffled = scores.of(fits[-1], probes[-1][:1] if by_formula else probes[-1])
    no_skill = (
        by_formula.sign * no_information(by_formula, scores.sample(by_formula, fits[-1:], probes[-1][:1]))
        if by_formula
        else float(np.mean(shuffled))
    )
    if known and math.isnan(no_skill) and known.definition.no_skill.chance is not None:
        no_skill = known.sign * known.definition.no_skill.chance
    if n_undefined := int(np.isnan(by_resample).any(axis=1).sum()):
        _warn(
            f"{name} is undefined in {n_undefined:,} of {len(kept):,} resamples, which are left out of the means that "
            "they cannot enter. BootstrapOOB(stratify=True) makes that rarer.",
            UndefinedMeasureWarning,
        )
    out_of_bag, optimism = _defined_mean(by_resample[:, 0]), by_resample[:, 1] - by_resample[:, 2]
    left_out, method = scores.leave_one_out([fits[i] for i in kept], [probes[i][0][0] for i in kept], out_of_bag)
    way = direction or (1 if apparent > no_skill else -1)
    plus, corrected = point632_plus(apparent, left_out, no_skill, way), apparent - _defined_mean(optimism)
    bounds = known.range if known else (-math.inf, math.inf)
    values = np.clip(
        [apparent, out_of_bag, left_out, 0.368 * apparent + 0.632 * left_out, plus, corrected, no_skill], *bounds
    )
    room = abs((known.sign * known.definition.ideal if known else apparent) - no_skill)
    if note := _distrust(name, values[5], out_of_bag, room, direction if known else way):
        values[5] = math.nan
    more = {
        "note": note,
        "_errors": optimism_errors(by_resample[:, 1], optimism),
        "_range": bounds,
        "_run": run,
    }
    return BootstrapEstimates(name, *values.tolist(), method, len(kept), n_undefined, **more)  # type: ignore[call-arg,arg-type]
