"""Several labels, or several numbers, for each row."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse

from .._inputs import as_array, column_names, is_unnamed, match_columns, plain, read_numbers, read_probabilities
from .._inputs._classes import BINARY
from .._samples._columns import ColumnSample, LabelColumnSample
from .._samples._samples import BINARY_SAMPLES, LabelSample, Sample
from .._samples._ties import ROUNDING, at_least
from .._table import Advice
from .._utils._text import counted, listing
from .._utils._typing import Array, Data, FloatArray, IntArray, Label
from ._classification import Classification
from ._merging import Merged
from ._needs import Need
from ._response import Outcome, Predictions, Query, Response
from ._roles import BestConstant, Reading
from ._target import Given, Hints, Target
from ._values import PredictedValues, Values, quantile_strata

_MOST_CELLS = 500_000_000  # of a sparse table made dense


def is_table(y: Data) -> bool:
    """Whether y has two or more columns."""
    if isinstance(y, list | tuple):
        return bool(y) and isinstance(y[0], list | tuple | np.ndarray) and np.ndim(y[0]) == 1 and len(y[0]) > 1
    shape: Any = getattr(y, "shape", ())
    return len(shape) == 2 and shape[1] > 1


def as_label_table(prediction: Data, name: str) -> Data:
    """Turn a list with a (rows, 2) table for each label, as many multi-label models give, into one table.

    It holds each label's second column, the probability of 1. Any other input is returned as it is.
    """
    if not (isinstance(prediction, list) and prediction and all(getattr(t, "ndim", 0) == 2 for t in prediction)):
        return prediction
    for place, table in enumerate(prediction):
        if table.shape != (len(prediction[0]), 2):
            raise ValueError(
                f"{name} is a list of tables, and table {place} has shape {table.shape}. Each needs a column for 0 "
                "and one for 1. If a label never varied in training, pass one table with a column for each label."
            )
    return np.column_stack([np.asarray(table)[:, 1] for table in prediction])


def _names(table: Data) -> list[Label]:
    return [plain(name) for name in column_names(table)]


def _numbers(table: Data, name: str) -> FloatArray:
    if issparse(table) and table.shape[0] * table.shape[1] > _MOST_CELLS:
        raise ValueError(f"{name} has shape {table.shape}, and the limit is {_MOST_CELLS:,} cells. Pass fewer labels.")
    return read_numbers(table.toarray() if issparse(table) else as_array(table, name), name, matrix=True)


def _is_indicator(numbers: FloatArray) -> bool:
    return bool(((numbers == 0) | (numbers == 1)).all())


def _indicator(numbers: FloatArray, name: str) -> Array:
    """A table of 0 and 1 as booleans. Raises for any other value."""
    if not _is_indicator(numbers):
        raise ValueError(
            f"{name} has a column for each label, so it must hold only 0 and 1, and holds "
            f"{numbers[(numbers != 0) & (numbers != 1)][0]:g}. Cut probabilities at a threshold; evaluate columns "
            "with more than two classes one at a time."
        )
    return numbers == 1


@dataclass(frozen=True, eq=False)
class _Table(Target):
    """A target whose `values` have a column for each label or output in `names`."""

    names: tuple[Label, ...]

    rank = 0

    @classmethod
    def _read(cls, y: Data, hints: Hints) -> tuple[FloatArray, tuple[Label, ...]]:
        """The table as numbers, and the names of its columns, or their positions if they have none."""
        if hints.horizon is not None or hints.cause is not None:
            raise ValueError(
                f"horizon and cause are for a survival target, and {hints.name} is a table whose columns do not say "
                "which is the time and which the event. Pass survival_target(time, event)."
            )
        hints.refuse(cls.task, "labels")
        if hints.pos_label not in (None, 1):
            raise ValueError(f"pos_label={hints.pos_label!r} does not apply to {cls.task}. Leave it out.")
        numbers = _numbers(y, hints.name)
        return numbers, tuple(_names(y) or range(numbers.shape[1]))

    def read_like(self, prediction: Data, name: str) -> FloatArray:
        """The predictions, with their columns in the order of the target's."""
        numbers, names = _numbers(prediction, name), _names(prediction)
        if numbers.shape[1:] != (len(self.names),):
            raise ValueError(
                f"{name} has shape {numbers.shape}, and the truth has {len(self.names):,} columns: "
                f"{listing(self.names)}. Pass one column for each."
            )
        if len(set(self.names)) < len(self.names):
            if names and tuple(names) != self.names:
                raise ValueError(f"The truth repeats a column's name, so {name} cannot be paired with it. Rename them.")
            return numbers
        columns = match_columns(names, self.names, f"The columns of {name}", numbered=is_unnamed(self.names))
        return numbers[:, [columns.index(label) for label in self.names]]

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        prefixes = {"predicted": "y_pred", "scores": "score", "proba": "proba"}
        tables = {"y_true": self.values[rows], **{prefixes[name]: table for name, table in predictions.items()}}
        return {f"{key}_{name}": table[:, j] for key, table in tables.items() for j, name in enumerate(self.names)}

    def state(self) -> dict[str, Any]:
        return {"names": self.names}

    def check_stored(self, predictions: Predictions) -> None:
        if any(table.shape[1:] != (len(self.names),) for table in (self.values, *predictions.values())):
            raise ValueError("its arrays do not fit together")


class MultiOutput(_Table):
    kind, task, usual_need = "outputs", "multi-output regression", Need.VALUES
    responses, sources = (PredictedValues(),), Values.sources
    no_skill, part_measures = Values.no_skill, ("rmse", "mae", "r2")
    pictures = default_pictures = Values.pictures
    splitter_task = "regression"

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        return is_table(y) and (task == Values.task or (task is None and not _is_indicator(_numbers(y, "y"))))

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "MultiOutput":
        numbers, names = cls._read(y, hints)
        return cls(numbers.copy(), names)

    read_predictions, default_measures, headline = Values.read_predictions, Values.default_measures, Values.headline

    def strata(self, n_parts: int) -> tuple[Array, None]:
        """A table of flags to balance: for each output, its lowest quantile bin, its highest, and its upper half."""
        codes = np.column_stack([quantile_strata(column, 3 * n_parts) for column in self.values.T])
        return np.hstack([codes == 0, codes == codes.max(axis=0), codes > codes.max(axis=0) / 2]), None

    def outcomes(self) -> list[Outcome]:
        pairs = zip(self.names, self.values.T, strict=True)
        return [Outcome(column, (), f"output {name!r}") for name, column in pairs]

    def describe(self, rows: IntArray) -> list[str]:
        return [f"{counted(len(self.names), 'output')} ({listing(self.names, most=5)})"]

    def notes(self) -> list[str]:
        return ["Each measure is the mean over the outputs, whatever their units.", Advice("per_class() shows each.")]

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        if reading.raw:
            return Sample(self.values[rows], prediction, weight)
        return ColumnSample(self.values[rows], prediction, weight, names=self.names, single=Sample)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        return np.array([Values(column).constant(reading, rows, weight, best) for column in self.values.T])

    def parts(self, predictions: Predictions) -> Iterator[tuple[Label, Target, Predictions]]:
        for j, name in enumerate(self.names):
            yield name, Values(self.values[:, j]), {key: table[:, j] for key, table in predictions.items()}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        spread = self.values.std(axis=0)
        errors = np.abs(self.values[rows] - predictions["predicted"]) / np.where(spread > 0, spread, 1)
        return "the mean absolute error, in standard deviations of each output", errors.mean(axis=1)

    merged = Values.merged  # type: ignore[assignment]


class LabelSets(Response):
    name = "predicted"

    def ask(self, query: Query, target: Any) -> Array:
        return _indicator(target.read_like(query.predict(), "the output of predict"), "The output of predict")


class LabelProbabilities(Response):
    name, method = "proba", "predict_proba"

    def ask(self, query: Query, target: Any) -> Array:
        output = getattr(query.model, self.method)(query.rows())
        if isinstance(output, list):  # a table for each label, which has one column if it never varied in training
            pairs = zip(output, query.model.classes_, strict=True)
            output = np.column_stack([np.asarray(table) @ (np.asarray(classes) == 1) for table, classes in pairs])
        return target.read_like(output, f"the output of {self.method}")


class LabelScores(LabelProbabilities):
    name, method = "scores", "decision_function"


class MultiLabel(_Table):
    kind, task, usual_need, splitter_task = "labels", "multi-label classification", Need.LABELS, "classification"
    responses = (LabelSets(), LabelScores(), LabelProbabilities())
    sources = {"labels": ("predicted",), "scores": ("scores", "proba"), "probabilities": ("proba",)}  # noqa: RUF012
    wanting, part_measures = Classification.wanting, Classification.part_measures
    no_skill = "always predicting the labels that most {rows} rows have, or each label's share"
    pictures = default_pictures = ("roc", "pr", "calibration")

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        return is_table(y) and (task == Classification.task or (task is None and _is_indicator(_numbers(y, "y"))))

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "MultiLabel":
        numbers, names = cls._read(y, hints)
        return cls(_indicator(numbers, hints.name), names)

    def read_predictions(self, given: Given) -> Predictions:
        responses = {"y_pred": "predicted", "y_score": "scores", "y_proba": "proba"}
        tables = {
            responses[argument]: self.read_like(values, name).copy() for argument, (name, values) in given.items()
        }
        if "proba" in tables:
            read_probabilities(tables["proba"].ravel(), given["y_proba"][0])
        if "predicted" in tables:
            return {**tables, "predicted": _indicator(tables["predicted"], given["y_pred"][0])}
        return {**tables, "predicted": tables["proba"] > 0.5} if "proba" in tables else tables

    def for_fitting(self) -> Array:
        return self.values.astype(int)

    def strata(self, n_parts: int) -> tuple[Array, tuple[Label, ...]]:
        return self.values, self.names

    def outcomes(self) -> list[Outcome]:
        pairs = zip(self.names, np.ascontiguousarray(self.for_fitting().T), strict=True)
        return [Outcome(column, (f"not {name}", name), f"label {name!r}") for name, column in pairs]

    def describe(self, rows: IntArray) -> list[str]:
        return [f"{counted(len(self.names), 'label')} ({self.values[rows].sum(axis=1).mean():.3g} a row)"]

    def default_measures(self) -> list[str]:
        return ["subset_accuracy", "hamming_loss", "f1_micro", "f1_macro", "roc_auc", "average_precision"]

    headline = Classification.headline

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        truth = self.values[rows]
        if reading.raw:
            return Sample(truth.astype(int), prediction.astype(int) if prediction.dtype == bool else prediction, weight)
        if reading.whole_rows:
            right = (truth == prediction).all(axis=1).astype(np.intp)
            return LabelSample(np.ones_like(right), right, weight)
        single = BINARY_SAMPLES[reading.needs]
        return LabelColumnSample(truth, prediction, weight, names=self.names, single=single)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        shares = np.average(self.values[rows], axis=0, weights=weight)
        return shares > 0.5 if reading.needs == "labels" else shares

    def labelled(self, predictions: Predictions, threshold: float) -> Predictions:
        return {
            **predictions,
            "predicted": at_least(predictions["proba" if "proba" in predictions else "scores"], threshold),
        }

    def usual_labels(self, predictions: Predictions) -> str | None:
        usual = "proba" in predictions and (predictions["predicted"] == (predictions["proba"] > 0.5)).all()
        return "each label with a probability above 0.5" if usual else None

    def parts(self, predictions: Predictions) -> Iterator[tuple[Label, Target, Predictions]]:
        for j, name in enumerate(self.names):
            of_label = {key: table[:, j] for key, table in predictions.items()}
            # The column for lacking the label is 1 − p for probabilities, and −s for scores.
            both = {
                key: np.column_stack([(key == "proba") - v, v]) for key, v in of_label.items() if key != "predicted"
            }
            labels = {"predicted": of_label["predicted"].astype(np.intp)} if "predicted" in of_label else {}
            yield name, Classification(self.values[:, j].astype(np.intp), BINARY), {**both, **labels}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        if "proba" in predictions:
            errors = np.abs(self.values[rows] - predictions["proba"])
            return "the mean distance of the labels' probabilities from the truth", errors.mean(axis=1)
        if "predicted" not in predictions:
            margins = np.where(self.values[rows], -1, 1) * predictions["scores"]
            return "the mean score of the labels, counted against those that the row has", margins.mean(axis=1)
        return "the share of wrong labels", (self.values[rows] != predictions["predicted"]).mean(axis=1)

    def merged_predictions(self, predictions: Predictions, merger: Any, how: str, cuts: Any) -> Merged:
        merged = super().merged_predictions(predictions, merger, "mean" if how == "vote" else how, cuts).predictions
        if "predicted" not in merged:
            return Merged(merged)
        if how == "mean" and self.usual_labels(predictions):
            return Merged({**merged, "predicted": merged["proba"] > 0.5})
        votes = merged["predicted"]
        tied = np.abs(votes - 0.5) <= ROUNDING
        # A tie goes by the mean probability or score, and then to the positive class, which is to have the label.
        breaker = merged["proba"] >= 0.5 if "proba" in merged else merged.get("scores", 0.0) >= 0
        labels = np.where(tied, breaker, votes > 0.5)
        kept = {"proba": votes} if how == "vote" else merged
        return Merged({**kept, "predicted": labels}, n_tied=int(tied.sum()))
