"""The named columns of one or two files become typed arrays, and those an evaluation."""

import math
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from .._measures._measure import parse_name
from .._targets._needs import Need
from .._utils._optional import require
from .._utils._typing import Array
from ..results import Evaluation
from ..results._from_frame import WORDS_FOR_MARKS
from ._columns import Use, as_arguments
from ._gate import measures_named
from ._labels import read_ids, read_labels, typed_label
from ._layout import refuse_summary_rows
from ._numbers import read_marks, read_numbers, read_times, read_vectors
from ._parser import KEYS, PREDICTIONS
from ._sheet import Sheet

_NUMBER_READERS: dict[str, Any] = {
    "y_score": read_vectors,
    "y_proba": read_vectors,
    "y_quantiles": partial(read_numbers, words={"inf": math.inf, "+inf": math.inf, "-inf": -math.inf}),
    "sample_weight": read_numbers,
    **{argument: partial(read_marks, words=words) for argument, words in WORDS_FOR_MARKS.items()},
    "time": read_times,
    "origin": read_times,
}


@dataclass(frozen=True, eq=False)
class Source:
    """One file's table, with the columns that the options name and their roles."""

    sheet: Sheet
    uses: list[Use]
    arrays: dict[str, Array] = field(default_factory=dict)  # by column, after `read_arrays`

    def names(self, *arguments: str) -> list[str]:
        """The columns that were given for any of these options."""
        return [use.name for use in self.uses if use.argument in arguments]


def _read_together(places: Sequence[tuple[Source, str]], are_labels: bool, options: Namespace) -> None:
    """Parse several columns, each given as (source, name), to one common type, and store them in their sources.

    They are the truth and predictions if `are_labels`, and otherwise IDs.
    """
    columns = [source.sheet.column(name) for source, name in places]
    arrays = read_labels(columns, options) if are_labels else read_ids(columns)
    for (source, name), array in zip(places, arrays, strict=True):
        source.arrays.setdefault(name, array)


def read_arrays(sources: Sequence[Source], options: Namespace) -> None:
    """Parse the named columns into each source's `arrays`.

    A column with two roles, such as a time that is also the group, keeps the type of the first that is read.
    """
    labels = [(source, name) for source in sources for name in source.names("y_true", "y_pred")]
    if len(sources[0].names("y_true")) > 1:  # a time and an event, or several outputs, have a type each
        for place in labels:
            _read_together([place], True, options)
    elif labels:
        _read_together(labels, True, options)
    for source in sources:
        for use in source.uses:
            if use.argument in _NUMBER_READERS and use.name not in source.arrays:
                source.arrays[use.name] = _NUMBER_READERS[use.argument](source.sheet.column(use.name), options.decimal)
    for source in sources:
        numbers = source.names("y_true", *PREDICTIONS, "sample_weight")
        refuse_summary_rows(source.sheet, {name: source.arrays[name] for name in numbers})
    for argument in KEYS:
        for names in zip(*(source.names(argument) for source in sources), strict=True):
            _read_together(list(zip(sources, names, strict=True)), False, options)


def _task_of_measures(options: Namespace) -> str:
    """Whole numbers are quantities if only measures of quantities are asked for."""
    known = [parse_name(text.partition("(")[0].strip()) for text in measures_named(options)]
    are_of_values = known and all(each and each[0].needs is Need.VALUES for each in known)
    return "regression" if are_of_values and not (options.y_score or options.y_proba or options.labels) else "auto"


def evaluate_arrays(arrays: dict[str, Any], uses: list[Use], history: Any, options: Namespace) -> Evaluation:
    """Call `Evaluation.from_frame` on the parsed columns, with the roles in `uses` and the settings in `options`."""
    pandas = require("pandas", "Reading a table")
    arguments: dict[str, Any] = as_arguments(uses) | {"task": options.task or _task_of_measures(options)}
    arguments |= {name: getattr(options, name) for name in ("missing_score", "cause", "season")}
    if history is not None:
        arguments["history"] = pandas.DataFrame(
            {use.name: history[use.argument] for use in uses if use.argument in history}
        )
    if "repeated_times" in (options.allow or ()):  # the others are overruled afterwards
        arguments["allow"] = "repeated_times"
    if options.horizon:
        arguments["horizon"] = options.horizon if len(options.horizon) > 1 else options.horizon[0]
    truth = next((arrays[use.name] for use in uses if use.argument == "y_true"), None)

    def typed(label: str) -> Any:
        return label if truth is None else typed_label(label, truth)

    if options.pos_label is not None:
        arguments["pos_label"] = typed(options.pos_label)
    if options.censored is not None:
        event = [arrays[use.name] for use in uses if use.argument == "y_true"]
        arguments["censored"] = typed_label(options.censored, min(event, key=lambda values: len(set(values.tolist()))))
    if options.labels:
        arguments["labels"] = list(map(typed, options.labels))
    return Evaluation.from_frame(pandas.DataFrame(arrays, copy=False), **arguments)
