"""What an Evaluation holds, and how its methods find the predictions of a model at a horizon."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._analysis._breakdown import Part
from .._analysis._measures import resolve
from .._checks import findings_of
from .._measures._measure import Measure
from .._record._findings import Finding
from .._record._held_out import HeldOut
from .._record._record import Record
from .._report._doubts import marked_table
from .._report.tables._horizons import by_horizon
from .._table import Table
from .._utils._text import sentence


class Stored:
    """One record for each horizon, or just one. The records have the same rows, splits and models.

    A *horizon* is the time by which a survival model's risks are judged.
    """

    _records: Sequence[Record]

    @cached_property
    def _wholes(self) -> list[Part]:
        """For each horizon, its record with every model's held-out predictions of all rows."""
        return [Part(None, record, {name: HeldOut(record, name) for name in record.models}) for record in self._records]

    @property
    def _record(self) -> Record:
        """The first horizon's record, for what is the same at every horizon."""
        return self._records[0]

    @property
    def _held_out(self) -> Mapping[str, HeldOut]:
        return self._wholes[0].held_out

    @property
    def _horizons(self) -> list[float]:
        return [record.target.horizon_in_time for record in self._records]

    @cached_property
    def _doubts(self) -> list[Finding]:
        """The findings that go with every estimate."""
        return findings_of(self._record, self._held_out, travelling=True)

    def _require_one_horizon(self) -> None:
        if len(self._records) > 1:
            raise ValueError(
                f"This evaluation has the horizons {sentence([f'{each:g}' for each in self._horizons])}, and the "
                f"answer depends on which. Choose one first, as in at_horizon({self._horizons[0]:g})."
            )

    def _of(self, model: str | None) -> HeldOut:
        """One model's held-out predictions. Raises if there are several horizons."""
        self._require_one_horizon()
        return self._held_out[self._record.model_name(model)]

    def _is_same_at_every_horizon(self, name: str, measure: Measure) -> bool:
        """Whether the measure ignores the horizon, and every model gives it the same input at each."""

        def inputs(held: HeldOut) -> Any:
            """The predictions that the measure reads or, if it was scored only during the run, its stored scores."""
            if measure.is_stored:
                return held.model.fixed[name].scores if name in held.model.fixed else None
            return held.record.target.pick(measure.reading_for(held.record.target), held.predictions)

        # A measure of classes takes the event by the horizon for its positive class.
        if measure.reading.timed or measure.needs.is_about_classes:
            return False
        return all(
            np.array_equal(inputs(held), inputs(self._held_out[model]))
            for whole in self._wholes
            for model, held in whole.held_out.items()
        )

    def _at(self, horizon: float) -> Part:
        if horizon not in self._horizons:
            raise ValueError(
                f"horizon={horizon!r} is not among this evaluation's, {sentence([f'{h:g}' for h in self._horizons])}. "
                "Its risks are only for those, so evaluate again with the others in the list."
            )
        return self._wholes[self._horizons.index(horizon)]

    def _for_measure(self, measure: Any, options: Mapping[str, Any]) -> tuple[Part, str, Measure]:
        """The predictions at the horizon that the measure is asked for, its name, and the resolved measure."""
        name, resolved = resolve(self._record, measure, options)
        if len(self._records) > 1:
            if resolved.reading.horizon:
                return self._at(resolved.reading.horizon), name, resolved
            if not self._is_same_at_every_horizon(name, resolved):
                self._require_one_horizon()
        return self._wholes[0], name, resolved

    def _held_for(self, measure: Any, model: str | None, options: Mapping[str, Any]) -> tuple[HeldOut, str, Measure]:
        """As `_for_measure`, with the held-out predictions of one model in the first place."""
        whole, name, resolved = self._for_measure(measure, options)
        return whole.held_out[self._record.model_name(model)], name, resolved

    def _table(self, make: Callable[[Part], Table], horizon: float | None = None) -> Table:
        """The table that `make` gives, stacked over all the horizons unless one of them is named."""
        if len(self._records) == 1:
            table = make(self._wholes[0])
        else:
            wholes = self._wholes if horizon is None else [self._at(horizon)]
            table = by_horizon([whole.record for whole in wholes], [make(whole) for whole in wholes])
        return marked_table(table, self._doubts if "low" in table.columns else self._record.findings)
