"""From the files on the command line to one evaluation."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from .._inputs._spelling import spelling
from .._record._findings import Finding
from .._record._record import Record
from .._utils._text import counted
from ..exceptions import _warn
from ..results import Evaluation
from ._columns import COLUMN_OPTIONS, found_in, uses_of, wanted_names
from ._files import is_saved_evaluation, read_sheet
from ._labels import read_subgroups, spelled_like
from ._messages import CommandError, option
from ._old_and_new import SIDES, as_side, can_be_stacked, joined, source_of_side, stacked
from ._parser import PREDICTIONS, READING, SETTINGS
from ._sheet import Sheet
from ._tables import Source, evaluate_arrays, read_arrays


def _sheet(path: str, options: Namespace) -> Sheet:
    sheet = read_sheet(path, wanted_names(options, (*COLUMN_OPTIONS, "by")), options)
    return replace(sheet, of_numbers=wanted_names(options, ("y_true", *PREDICTIONS, "sample_weight")))


def _history(options: Namespace) -> Any:
    """The table of --history, with its columns named as they were typed. None without that option."""
    if options.history is None:
        return None
    sheet = _sheet(options.history, options)
    typed = [use for use in uses_of(options, sheet) if use.argument in ("y_true", "time", "series")]
    read_arrays([source := Source(sheet, found_in(sheet, typed))], options)
    return {use.argument: source.arrays[use.name] for use in source.uses}


def _subgroups(sheet: Sheet, options: Namespace) -> Any:
    """The columns of --by by name, or None without that option."""
    has_lead = options.origin and not sheet.has("lead")
    if options.by == ["lead"] and has_lead:
        return "lead"
    names = (typed if typed == "lead" and has_lead else sheet.find(typed, "by") for typed in options.by or ())
    return {name: read_subgroups(sheet.column(name)) if sheet.has(name) else name for name in names} or None


def _paired(by: Any, lines: Any, of_table: Record, of_both: Record) -> Any:
    """Subgroups for some `lines` of one table, in the form that the evaluation of both models takes."""
    if not isinstance(by, dict):
        return by
    rows = np.arange(of_table.n_rows) if of_table.frame_rows is None else of_table.frame_rows[lines]
    line_of = np.unique(rows, return_index=True)[1]
    return {
        name: values
        if isinstance(values, str)
        else values[line_of if of_both.frame_rows is None else line_of[of_both.frame_rows]]
        for name, values in by.items()
    }


def _sheets(paths: Sequence[str], options: Namespace) -> dict[str, Sheet]:
    """Read the files that are tables, by path, and check that the options suit them. Saved evaluations are skipped."""
    tables = [path for path in dict.fromkeys(paths) if not is_saved_evaluation(path)]
    given = [name for name in (*COLUMN_OPTIONS, *SETTINGS, *READING, "by") if getattr(options, name) is not None]
    if given and not tables and (given, options.by) != (["by"], ["lead"]):
        raise CommandError(
            f"{option(given[0])} describes a table, and {paths[0]} is a saved evaluation. Leave it out, or pass the "
            "table of predictions."
        )
    sheets, has_marks = {path: _sheet(path, options) for path in tables}, options.item_score or options.item_loss
    if sheets and not (has_marks or (options.y_true and set(given) & set(PREDICTIONS))):
        names = ", ".join(repr(name) for name in sheets[tables[0]].names[:100] if name)
        raise CommandError(
            "Name the truth with --y-true and the predictions with --y-pred, --y-score or --y-proba, or marks with "
            f"--item-score. The columns of {tables[0]} are {names}."
        )
    for sheet in sheets.values():
        if has_marks and options.row is None and sheet.n_empty_rows:
            _warn(
                f"Skipped {counted(sheet.n_empty_rows, 'empty row')} of {sheet.path}. An item whose marks are all "
                "missing looks the same, and leaving it out flatters the model. If there are such items, write NA "
                "for their marks."
            )
    return sheets


def evaluation_of(path: str, options: Namespace) -> tuple[Evaluation, Any]:
    """The evaluation of a table or a saved file, and the columns of `--by` by name, or None without that option."""
    if (sheet := _sheets([path], options).get(path)) is None:
        return Evaluation.load(path), options.by and "lead"
    source = Source(sheet, found_in(sheet, uses_of(options, sheet)))
    by = _subgroups(sheet, options)
    read_arrays([source], options)
    return evaluate_arrays(source.arrays, source.uses, _history(options), options), by


def _has_each_time_once(source: Source) -> bool:
    """Whether the series, the time and the origin tell the rows apart, and so pair them."""
    columns = [source.arrays[name].tolist() for name in source.names("time", "origin", "series")]
    return len(set(zip(*columns, strict=True))) == len(source.sheet.cells)


def old_and_new(options: Namespace) -> tuple[Evaluation, Any, tuple[Finding, ...]]:
    """An evaluation of the models 'old' and 'new', the subgroups of --by, and the findings that came with the new."""
    paths = {side: getattr(options, side) for side in SIDES}
    sheets = _sheets(list(paths.values()), options)
    sources = {side: source_of_side(sheets[path], side, options) for side, path in paths.items() if path in sheets}
    if sources:
        read_arrays(list(sources.values()), options)
        is_paired = options.row is not None or all(map(_has_each_time_once, sources.values()))
        if not is_paired and (options.old != options.new or options.model):
            _warn("The rows are paired by their order. To pair them by ID, name that column with --row.")
    described, history = max(sources, key=SIDES.index, default=""), _history(options)
    by = _subgroups(sources[described].sheet, options) if sources else options.by and "lead"
    if len(sources) == len(SIDES) and can_be_stacked(sources["old"], sources["new"]):
        both = stacked(sources["old"], sources["new"], history, options)
        old, record = sources["old"].sheet, both._record
        by = _paired(by, slice(len(old.cells), None), record, record)
        shared = (
            {name: read_subgroups(old.column(name)) for name in by if old.has(name)} if isinstance(by, dict) else {}
        )
        for name, values in _paired(shared, slice(len(old.cells)), record, record).items():
            if list(map(spelling, map(str, values))) != list(map(spelling, map(str, by[name]))):
                raise CommandError(
                    f"The column {name!r} of --by differs between the files. Check that --row pairs them."
                )
        return both, by, record.findings
    results = {side: Evaluation.load(path) for side, path in paths.items() if side not in sources}
    saved_ids = next((result._record.row_names for result in results.values()), None)
    for side, source in sources.items():
        if saved_ids is not None:
            source.arrays.update({name: spelled_like(source.arrays[name], saved_ids) for name in source.names("row")})
        results[side] = evaluate_arrays(source.arrays, source.uses, history, options)
    both = joined(*(as_side(results[side], side, paths[side], options, is_chosen=side in sources) for side in SIDES))
    return (
        both,
        by and _paired(by, slice(None), results[described]._record, both._record),
        results["new"]._record.findings,
    )
