"""The old and the new model: pick each from its file, and put them in one evaluation."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._record._replicates import stack, unstack
from .._utils._optional import require
from .._utils._text import listing
from ..results import Evaluation
from ._columns import Use, found_in, uses_of
from ._labels import read_ids
from ._messages import CommandError
from ._sheet import Sheet, folded
from ._tables import Source, evaluate_arrays

SIDES = ("old", "new")
_SIDE_COLUMN = "\0side"  # no file's column has this name


def _chosen_model(models: Sequence[str], side: str, path: str, options: Namespace) -> str:
    """The model that --old-model or --new-model names, or else the only one, or else the one called 'old' or 'new'."""
    asked = getattr(options, f"{side}_model")
    if asked is None and len(models) == 1:
        return models[0]
    if (asked or side) in models:
        return asked or side
    cause = "holds several models" if asked is None else f"has no model {asked!r}"
    raise CommandError(f"{path} {cause}. Pass --{side}-model with one of {listing(models, 'or', 30)}.")


def source_of_side(sheet: Sheet, side: str, options: Namespace) -> Source:
    """The part of a table that holds the model of `side`, 'old' or 'new': its columns or, with --model, its lines."""
    uses = uses_of(options, sheet)
    if options.model:
        labels = read_ids([sheet.column(sheet.find(options.model, "model"))])[0].astype(str)
        chosen = _chosen_model(np.unique(labels).tolist(), side, sheet.path, options)
        sheet = replace(sheet, cells=sheet.cells[labels == chosen])
    else:
        models = list(dict.fromkeys(use.model for use in uses if use.model))
        chosen = _chosen_model(models or ["model"], side, sheet.path, options)
    uses = [replace(use, model=None) for use in uses if use.model in (None, chosen) and use.argument != "model"]
    return Source(sheet, found_in(sheet, uses))


def as_side(result: Evaluation, side: str, path: str, options: Namespace, *, is_chosen: bool = False) -> Evaluation:
    """An evaluation of one of the result's models, renamed to `side`. `is_chosen` says that it holds only that one."""
    model = result.models[0] if is_chosen else _chosen_model(result.models, side, path, options)
    record = result._record
    if len(result._records) > 1:
        raise CommandError(f"{path} has several horizons, and a gate needs one. Save its at_horizon(...) instead.")
    parts = [replace(part, models={side: part.models[model]}) for part in unstack(record) if model in part.models]
    return Evaluation(stack(parts, record.design.replicate))


def _roles(source: Source) -> list[tuple[str, float | None, str, int]]:
    """For each use of a column: (option, quantile, column name, position of the column's first use).

    The name is empty unless the option has several columns, as for classes, which are matched by name.
    """
    names = [use.name for use in source.uses]
    return [
        (use.argument, use.quantile, folded(use.name) * (len(source.names(use.argument)) > 1), names.index(use.name))
        for use in source.uses
    ]


def can_be_stacked(old: Source, new: Source) -> bool:
    """Whether both tables have columns in the same roles, so that one can be put below the other."""
    return _roles(old) == _roles(new)


def stacked(old: Source, new: Source, history: Any, options: Namespace) -> Evaluation:
    """Evaluate both sides as one long table, so that the library pairs the rows and names any ID that does not fit."""
    arrays = {
        first.name: np.concatenate([old.arrays[first.name], new.arrays[second.name]])
        for first, second in zip(old.uses, new.uses, strict=True)
    }
    codes = np.repeat([0, 1], [len(old.sheet.cells), len(new.sheet.cells)])
    arrays[_SIDE_COLUMN] = require("pandas", "Reading a table").Categorical.from_codes(codes, SIDES)
    return evaluate_arrays(arrays, [*old.uses, Use("model", _SIDE_COLUMN)], history, options)


def joined(old: Evaluation, new: Evaluation) -> Evaluation:
    """Join the two evaluations, after checking that any row IDs from a table agree, and are in the same order."""
    records = old._record, new._record
    ids = [None if record.row_names is None else record.row_names.tolist() for record in records]
    if any(record.frame_rows is not None for record in records) and ids[0] != ids[1]:
        known = [
            list(range(record.n_rows)) if names is None else names for record, names in zip(records, ids, strict=True)
        ]
        if unpaired := sorted(set(known[0]) ^ set(known[1]), key=str):
            raise CommandError(
                f"OLD and NEW have different IDs: only one has {listing(unpaired, most=4)}. Evaluate both on the same "
                "rows, and name the IDs in both or in neither."
            )
        if known[0] != known[1]:
            raise CommandError("OLD and NEW hold their rows in different orders. Name the IDs in both or in neither.")
    return old.join(new)
