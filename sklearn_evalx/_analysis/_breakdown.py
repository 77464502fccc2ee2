"""The parts that a table can be broken down into: subgroups of the rows, or classes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .._designs._dependence import dependence_of
from .._measures._measure import Measure
from .._record._held_out import HeldOut
from .._record._record import Record
from .._utils._typing import BoolArray, Data, IntArray
from ._subgroups import subgroups


@dataclass(frozen=True, eq=False)
class Part:
    """One subgroup, one class, or everything."""

    label: Any
    record: Record
    held_out: Mapping[str, HeldOut]
    member: BoolArray | None = None  # for a subgroup, its rows of the data
    title: str = ""  # to print, if that is not the label

    @cached_property
    def rows(self) -> IntArray:
        """The positions of the part's tested rows, each once."""
        return self.record.tested if self.member is None else self.record.tested[self.member[self.record.tested]]

    def counts(self, measure: Measure | None = None) -> dict[str, Any]:
        return counts(seen_by(self.record, measure), self.rows)


def counts(record: Record, rows: IntArray) -> dict[str, Any]:
    """The numbers of rows, events and groups among `rows`, which must not repeat, and the positive class."""
    facts, groups = record.target.facts(rows), record.groups
    n_groups = None if groups is None else len(np.unique(groups.codes[rows]))
    return {"n_rows": len(rows), "n_events": facts["n_events"], "n_groups": n_groups, "pos_label": facts["pos_label"]}


def seen_by(record: Record, measure: Measure | None) -> Record:
    """The record with the measure's own positive class or horizon, if those differ from the evaluation's."""
    target = record.target if measure is None else record.target.seen_by(measure.reading)
    return record if target is record.target else replace(record, target=target)


def subgroup_parts(record: Record, held_out: Mapping[str, HeldOut], by: Data) -> Iterator[Part]:
    """A part for each subgroup of `by`, with every model's predictions restricted to its rows."""
    for subgroup in subgroups(record, by):
        changes = dependence_of(record).within(subgroup.member)
        its_record = replace(record, **changes) if changes else record
        within = {name: held.within(subgroup.member, its_record) for name, held in held_out.items()}
        yield Part(subgroup.label, its_record, within, subgroup.member, subgroup.title)


def class_parts(record: Record) -> Iterator[Part]:
    """A part for each class, label or output, in which that one is the positive class or the whole target."""
    by_model = [record.target.parts(model.predictions) for model in record.models.values()]
    for pieces in zip(*by_model, strict=True):
        label, target, _ = pieces[0]
        models = {
            name: replace(model, predictions=predictions)
            for (name, model), (_, _, predictions) in zip(record.models.items(), pieces, strict=True)
        }
        # Without `shown`, a name means the plain measure, and not that with the options which it had in `scoring`.
        part = replace(record, target=target, models=models, shown={})
        yield Part(label, part, {name: HeldOut(part, name) for name in models})
