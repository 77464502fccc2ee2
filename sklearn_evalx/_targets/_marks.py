"""Items that have no truth, only a mark for each model: a pass or fail, or a judge's score."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .._inputs import Encoded, read_numbers
from .._samples._samples import LabelSample, Sample
from .._utils._typing import Array, Data, FloatArray, IntArray
from ._merging import Merger
from ._needs import Need
from ._response import Predictions
from ._roles import Reading
from ._target import Given, Hints, Target


@dataclass(frozen=True, eq=False)
class Marks(Target):
    """There is no truth, so `values` is an array of zeros that only gives the number of rows."""

    is_pass_or_fail: bool = False
    measure: str = "mean_score"  # or 'mean_loss'
    better: str | None = "higher"
    scored_by: str = ""  # the measure, if each mark is a group's score

    kind, task, usual_need = "marks", "marking of items", Need.MARKS
    responses, sources = (), {"marks": ("marks",)}
    no_skill = ""  # marks have no baseline

    @classmethod
    def claims(cls, y: Data, task: str | None) -> bool:
        return False

    @classmethod
    def read_given(cls, y: Data, hints: Hints, given: Mapping[str, Given]) -> tuple[Target, dict[str, Predictions]]:
        hints.refuse(cls.task, "pos_label", "labels", "horizon", "cause")
        argument = "item_loss" if "item_loss" in next(iter(given.values())) else "item_score"
        marks = {model: read_numbers(*arguments[argument][::-1]).copy() for model, arguments in given.items()}
        is_pass_or_fail = all(np.isin(values, (0, 1)).all() for values in marks.values())
        direction = ("mean_loss", "lower") if argument == "item_loss" else ("mean_score", "higher")
        return cls(np.zeros(len(y)), is_pass_or_fail, *direction), {
            model: {"marks": values} for model, values in marks.items()
        }

    def default_measures(self) -> list[str]:
        return [self.measure]

    def implied_options(self, needs: Need) -> dict[str, Any]:
        """Scores by group keep the direction of their measure."""
        return (
            {"better": self.better}
            if needs is Need.MARKS and self.measure == "mean_score" and self.better != "higher"
            else {}
        )

    def sample(self, reading: Reading, rows: Any, prediction: Array, weight: FloatArray | None) -> Sample:
        if reading.raw:
            raise ValueError(
                f"{reading.name} compares predictions with a truth, and marks have none. Use {self.measure!r}."
            )
        if self.is_pass_or_fail:  # a pass is a right answer, so it gets the intervals and tests of an accuracy
            return LabelSample(np.ones(len(prediction), dtype=np.intp), prediction.astype(np.intp), weight)
        return Sample(self.values[rows], prediction, weight)

    def listing(self, rows: IntArray, predictions: Predictions) -> dict[str, Array]:
        return {self.measure.replace("mean", "item"): predictions["marks"]}

    def errors(self, rows: IntArray, predictions: Predictions) -> tuple[str, FloatArray]:
        if self.better == "lower":
            return "the distance of the mark from the lowest one", predictions["marks"] - predictions["marks"].min()
        return "the distance of the mark from the highest one", predictions["marks"].max() - predictions["marks"]

    def merged(self, merger: Merger, groups: Encoded, how: str) -> tuple["Marks", str]:
        return replace(
            self, values=np.zeros(len(groups.labels)), is_pass_or_fail=self.is_pass_or_fail and how == "max"
        ), ""

    def state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("is_pass_or_fail", "measure", "better", "scored_by")}
