"""Stack the records of several runs or imputations into one, whose splits follow each other, and unstack them."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ._design import Design
from ._record import Model, Record
from ._splits import Splits

_BY_SPLIT = ("chosen", "selected", "cuts")


def _stacked_splits(records: Sequence[Record], offsets: list[int]) -> Splits:
    """All the records' splits in turn. `offsets` has the number of each record's first split, and the total."""
    trains = None
    if all(record.splits.trains is not None for record in records):
        pairs = zip(records, offsets, strict=False)
        trains = {
            offset + split: rows for record, offset in pairs for split, rows in (record.splits.trains or {}).items()
        }
    sizes = np.concatenate([np.diff(record.splits.bounds) for record in records])
    return Splits(records[0].n_rows, np.concatenate([r.rows for r in records]), np.append(0, sizes.cumsum()), trains)


def _stacked_model(name: str, records: Sequence[Record], offsets: list[int]) -> Model:
    """One model over all the records, with the responses that it has in each.

    Where a record lacks the model, the predictions are zeros and the splits are marked `absent`.
    """
    present = [record.models[name] for record in records if name in record.models]
    first, predictions = present[0], {}
    for response in (response for response in first.predictions if all(response in m.predictions for m in present)):
        example = first.predictions[response]
        filler = [np.zeros((len(record.rows), *example.shape[1:]), example.dtype) for record in records]  # never read
        predictions[response] = np.concatenate(
            [
                r.models[name].predictions[response] if name in r.models else zeros
                for r, zeros in zip(records, filler, strict=True)
            ]
        )
    absent, failures = list[int](), dict[int, str]()
    for record, (start, stop) in zip(records, pairwise(offsets), strict=True):
        if name in record.models:
            failures |= {start + split: cause for split, cause in record.models[name].failures.items()}
        else:
            absent += range(start, stop)
    by_split: Any = {key: [entry for model in present for entry in getattr(model, key)] for key in _BY_SPLIT}
    timings = [model.timings for model in present if model.timings is not None]
    return replace(
        first,
        predictions=predictions,
        failures=failures,
        absent=tuple(absent),
        **by_split,
        timings=np.concatenate(timings) if len(timings) == len(records) else None,
        fixed={},
        training={},
        fitted=None,
        final=None,
        final_choices=None,
    )


def stack(records: Sequence[Record], replicate: str) -> Record:
    """One record from several with the same rows and target. A model may be missing from the later ones.

    `replicate` says what each record is: a 'run' or an 'imputation'.
    """
    if len(records) == 1:
        return records[0]
    designs = tuple(record.design for record in records)
    offsets = np.cumsum([0, *(design.n_splits for design in designs)]).tolist()
    repeats: list[int] = []
    for design in designs:
        first_repeat = repeats[-1] + 1 if repeats else 0
        repeats += [first_repeat + repeat for repeat in design.repeats]
    return replace(
        records[0],
        splits=_stacked_splits(records, offsets),
        design=replace(Design.BY_KIND[replicate](**designs[0].facts), repeats=tuple(repeats), replicates=designs),
        models={name: _stacked_model(name, records, offsets) for name in records[0].models},
        shown=records[0].computable,
        findings=tuple(
            {(f.code, f.status, i): f for r in reversed(records) for i, f in enumerate(r.findings)}.values()
        ),
    )


def split_ranges(record: Record) -> list[range]:
    """The splits of each replicate."""
    offsets = np.cumsum([0, *(design.n_splits for design in record.design.replicates)]).tolist()
    return [range(start, stop) for start, stop in pairwise(offsets)]


def _part_of_model(model: Model, splits: range, entries: slice) -> Model:
    """A stacked model cut to one replicate's `splits`, whose predictions are at `entries`."""
    by_split: Any = {key: getattr(model, key)[splits.start : splits.stop] for key in _BY_SPLIT}
    return replace(
        model,
        predictions={response: values[entries] for response, values in model.predictions.items()},
        failures={split - splits.start: cause for split, cause in model.failures.items() if split in splits},
        absent=(),
        **by_split,
    )


def unstack(record: Record) -> list[Record]:
    """Each run or imputation as a record of its own, with the models that it has."""
    if not record.design.replicates:
        return [record]
    if "replicates" not in record.cache:
        record.cache["replicates"] = parts = []
        for design, splits in zip(record.design.replicates, split_ranges(record), strict=True):
            bounds, trains = record.splits.bounds[splits.start : splits.stop + 1], record.splits.trains
            entries = slice(bounds[0], bounds[-1])
            if trains is not None:
                trains = {split - splits.start: rows for split, rows in trains.items() if split in splits}
            models = {
                name: _part_of_model(m, splits, entries)
                for name, m in record.models.items()
                if splits.start not in m.absent
            }
            its_splits = Splits(record.n_rows, record.rows[entries], bounds - bounds[0], trains)
            parts.append(replace(record, splits=its_splits, design=design, models=models))
    return record.cache["replicates"]
