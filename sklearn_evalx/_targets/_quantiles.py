"""One number for each row, of which models predict several quantiles."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inputs import as_array, check_number, read_numbers
from .._inputs._numbers import read_bounds
from .._samples._samples import Sample
from .._utils._text import counted, listing
from .._utils._typing import Array, Data, FloatArray, IntArray
from ._needs import Need
from ._response import Predictions, Query, Response, Unavailable
from ._roles import BestConstant, Reading
from ._target import Given, Hints, Target, weighted_quantile
from ._values import Values


def read_levels(levels: Data, name: str) -> tuple[float, ...]:
    """Check quantile levels and keep their order. They are rounded, so that 1 − 0.95 equals 0.05."""
    numbers = tuple(round(check_number(level, f"Each level in {name}", 0, 1), 10) for level in as_array(levels, name))
    if len(set(numbers)) < len(numbers):
        raise ValueError(f"{name} repeats a level: {listing(numbers)}. Give each once.")
    return numbers


class PredictedQuantiles(Response):
    """A column for each level. None if several levels are due and `predict` gives one column: a plain regressor."""

    name = "quantiles"

    def ask(self, query: Query, target: Any) -> Array | None:
        table = read_bounds(query.predict(), "the output of predict")
        if table.shape[1] == len(target.levels):
            return table
        if table.shape[1] == 1:
            return None
        raise ValueError(
            f"predict gave {table.shape[1]:,} columns, and quantiles names {len(target.levels):,}. Name the level of "
            "each column, in their order."
        )


class PredictedMedian(Response):
    """The point prediction: the 0.5 quantile, or the output of a plain regressor."""

    name = "predicted"

    def ask(self, query: Query, target: Any) -> Array:
        if (table := PredictedQuantiles().ask(query, target)) is None:
            return read_numbers(query.predict(), "the output of predict")
        if 0.5 not in target.levels:
            raise Unavailable("a point prediction, and 0.5 is not among the quantiles")
        return table[:, target.levels.index(0.5)]


@dataclass(frozen=True, eq=False)
class Quantiles(Values):
    levels: tuple[float, ...] = ()  # of the columns of the predictions
    has_point: bool = True  # whether a point prediction is expected, too

    kind = "quantiles"
    responses = (PredictedQuantiles(), PredictedMedian())  # type: ignore[assignment]
    sources = {"values": ("predicted",), "intervals": ("quantiles",), "quantiles": ("quantiles",)}  # noqa: RUF012
    pictures = default_pictures = ("coverage", "predicted", "residuals")  # type: ignore[assignment]

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        return False  # y alone does not show it

    @classmethod
    def read(cls, y: Data, hints: Hints) -> "Quantiles":
        levels = read_levels(hints.quantiles, "quantiles")
        return cls(Values.read(y, replace(hints, quantiles=None)).values, levels, 0.5 in levels)

    @classmethod
    def read_given(cls, y: Data, hints: Hints, given: Mapping[str, Given]) -> tuple[Target, dict[str, Predictions]]:
        plain, tables = Values.read(y, hints), {}
        for model, arguments in given.items():
            if "y_quantiles" in arguments:
                name, columns = arguments["y_quantiles"]
                by_level = dict(zip(read_levels(list(columns), name), columns.values(), strict=True))
                tables[model] = {
                    level: read_numbers(by_level[level], f"{name}[{level}]", may_be_infinite=level != 0.5)
                    for level in sorted(by_level)
                }
        levels, *others = dict.fromkeys(tuple(table) for table in tables.values())
        if others:
            raise ValueError(
                f"y_quantiles has the levels {levels} for one model and {others[0]} for another. Give all the same."
            )
        models = {}
        for model, arguments in given.items():
            rest = {argument: value for argument, value in arguments.items() if argument != "y_quantiles"}
            models[model] = plain.read_predictions(rest) if rest else {}
            if model in tables:
                models[model]["quantiles"] = np.column_stack(list(tables[model].values()))
                if 0.5 in levels:
                    models[model].setdefault("predicted", tables[model][0.5].copy())
        return cls(plain.values, levels, any("predicted" in predictions for predictions in models.values())), models

    @property
    def nominals(self) -> list[float]:
        """The coverages of the symmetric pairs of quantiles, from the widest."""
        lower = sorted(level for level in self.levels if level < 0.5 and round(1 - level, 10) in self.levels)
        return [round(1 - 2 * level, 10) for level in lower]

    def _column(self, level: float, what: str) -> int:
        """The column of the predictions for this level. `what` names the option that needs it, for the error."""
        if round(level, 10) not in self.levels:
            raise ValueError(f"{what} needs the {level:g} quantile, and the predictions hold {listing(self.levels)}.")
        return self.levels.index(round(level, 10))

    def default_measures(self) -> list[str]:
        of_intervals = ["interval_coverage", "interval_width", "interval_score"] if self.nominals else []
        return [*(super().default_measures() if self.has_point else []), *of_intervals, "pinball_loss"]

    def default_variants(self, name: str) -> list[dict[str, Any]]:
        return [{"alpha": level} for level in sorted(self.levels)] if name == "pinball_loss" else [{}]

    def implied_options(self, needs: Need) -> dict[str, Any]:
        if needs is Need.QUANTILES:
            return {"quantiles": self.levels}
        if needs is not Need.INTERVALS:
            return {}
        if not self.nominals:
            raise ValueError(
                f"An interval needs a pair of quantiles such as 0.05 and 0.95, and there are {listing(self.levels)}."
            )
        return {"nominal": self.nominals[0]}

    @property
    def headline(self) -> str:
        return "interval_score" if self.nominals else self.default_measures()[0]

    def serving(self, reading: Reading) -> tuple[str, ...]:
        if reading.quantile is not None and round(reading.quantile, 10) in self.levels:
            return "quantiles", "predicted"
        return super().serving(reading)

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        if reading.needs is Need.INTERVALS:
            tail = (1 - check_number(reading.nominal, "nominal", 0, 1)) / 2
            prediction = prediction[
                :, [self._column(level, f"nominal={reading.nominal:g}") for level in (tail, 1 - tail)]
            ]
        elif reading.quantile is not None and (prediction.ndim > 1 or reading.quantile != 0.5):
            column = self._column(reading.quantile, f"alpha={reading.quantile:g}")
            prediction = prediction[:, column] if prediction.ndim > 1 else prediction
        return Sample(self.values[rows], prediction, weight)

    def constant(self, reading: Reading, rows: Any, weight: FloatArray | None, best: BestConstant) -> Any:
        if "quantiles" not in self.serving(reading):
            return super().constant(reading, rows, weight, best)
        return np.array([weighted_quantile(self.values[rows], weight, level) for level in self.levels])

    def notes_on(self, predictions: Predictions) -> list[str]:
        if "quantiles" not in predictions:
            return []
        table = predictions["quantiles"][:, np.argsort(self.levels)]
        n_crossed = int((table[:, 1:] < table[:, :-1]).any(axis=1).sum())
        note = f"The quantiles cross in {counted(n_crossed, 'row')}. They are scored as they are, without sorting."
        return [note] if n_crossed else []

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        columns = {"y_true": self.values[rows]}
        if "predicted" in predictions:
            columns["y_pred"] = predictions["predicted"]
        if "quantiles" in predictions:
            columns |= {f"quantile_{level:g}": predictions["quantiles"][:, j] for j, level in enumerate(self.levels)}
        return columns

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        if "predicted" in predictions:
            return super().errors(rows, predictions)
        excess = self.values[rows][:, None] - predictions["quantiles"]
        return "the mean pinball loss of the quantiles", (excess * (np.array(self.levels) - (excess < 0))).mean(axis=1)

    def merged(self, *_: Any) -> Any:
        raise ValueError(
            "per_group cannot combine predicted quantiles: their mean over a group's rows is no quantile of the "
            "group's mean. Keep the results by row."
        )

    def state(self) -> dict[str, Any]:
        return {"levels": self.levels, "has_point": self.has_point}
