"""One number for each row."""

from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs import Encoded, encode, read_numbers
from .._utils._typing import Array, Data, FloatArray, IntArray
from ._merging import Merger
from ._needs import Need
from ._response import Outcome, Predictions, Query, Response, Unavailable
from ._roles import BestConstant, Reading
from ._target import Given, Hints, Target, only_y_pred

_MOST_QUANTILES = 10


def quantile_strata(values: FloatArray, n_parts: int) -> IntArray:
    """Each row's quantile bin, from 0 up. There are at most 10 bins, and at most one for every `n_parts` rows."""
    ranks = encode(values, "y").codes
    below = np.append(0, np.bincount(ranks).cumsum())[ranks]  # equal targets share a quantile, whatever the row order
    n_quantiles = min(_MOST_QUANTILES, max(1, len(values) // n_parts))
    return np.unique(below * n_quantiles // len(values), return_inverse=True)[1]


class PredictedValues(Response):
    name = "predicted"

    def ask(self, query: Query, target: Any) -> Array:
        output = query.predict()
        if target.values.ndim == 1 and np.ndim(output) == 2 and np.shape(output)[1] > 1:
            raise Unavailable(
                f"one value a row, and predict gives {np.shape(output)[1]} columns. If they are quantiles, pass their "
                "levels as quantiles="
            )
        return target.read_like(output, "the output of predict")


class Values(Target):
    kind, task, splitter_task, usual_need = "values", "regression", "regression", Need.VALUES
    responses, sources = (PredictedValues(),), {"values": ("predicted",)}
    no_skill = "always predicting the {rows} rows' best constant, such as their mean or median"
    pictures, default_pictures = ("predicted", "residuals", "agreement"), ("predicted", "residuals")

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "Values":
        hints.refuse(cls.task, "pos_label", "labels", "horizon", "cause")
        return cls(read_numbers(y, hints.name).copy())

    def read_like(self, prediction: Data, name: str) -> FloatArray:
        return read_numbers(prediction, name)

    def read_predictions(self, given: Given) -> Predictions:
        name, values = only_y_pred(given, "regression")
        return {"predicted": self.read_like(values, name).copy()}

    def strata(self, n_parts: int) -> tuple[Array, None]:
        return quantile_strata(self.values, n_parts), None

    def outcomes(self) -> list[Outcome]:
        return [Outcome(self.values)]

    def default_measures(self) -> list[str]:
        return ["rmse", "mae", "r2"]

    @property
    def headline(self) -> str:
        return "r2"

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        return np.average(self.values[rows], weights=weight) if best is None else best(self.values[rows], weight)

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        return "the absolute error", np.abs(self.values[rows] - predictions["predicted"])

    def merged(self, merger: Merger, groups: Encoded, how: str) -> tuple["Values", str]:
        """Where a group's true values differ, they are combined as its predictions are, and the note says so."""
        first = self.values[np.unique(groups.codes, return_index=True)[1]]
        if (first[groups.codes] == self.values).all():
            return replace(self, values=first), ""
        whole = Merger(groups.codes, merger.row_weight, np.arange(len(self.values)), np.array([0, len(self.values)]))
        return replace(self, values=(whole.max if how == "max" else whole.mean)(self.values)), "So are its true values."
