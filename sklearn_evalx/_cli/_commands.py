"""What `report` and `compare` do."""

import math
import os
from argparse import Namespace
from dataclasses import replace
from typing import Any

from .._analysis._measures import headline_of, resolve_all
from .._checks import read_allowed
from ..exceptions import _warn
from ..results import Evaluation
from ._evaluations import evaluation_of, old_and_new
from ._measures import read_measure
from ._output import show
from ._words import CommandError

_PASSING = ("better", "equivalent", "not worse")


def _check_output(options: Namespace, *inputs: str) -> None:
    """Refuse --digits with a format that ignores it, and an --html path that is one of the `inputs`."""
    if options.digits is not None and options.format not in ("markdown", "latex"):
        raise CommandError("--digits rounds only --format markdown and latex. Choose one of them, or leave it out.")
    if options.html and os.path.exists(options.html) and any(os.path.samefile(options.html, path) for path in inputs):
        raise CommandError(f"--html would overwrite the predictions in {options.html}. Pass another name.")


def _as_asked(result: Evaluation, options: Namespace) -> Evaluation:
    """The evaluation with the findings of --allow overruled, and its labels at any --threshold."""
    allowed = read_allowed(
        options.allow or (), has_own_checks=bool({*(options.allow or ())} & {f.code for f in result._record.findings})
    )
    result = result._changed(lambda record: record.allowing(allowed))
    return result if options.threshold is None else result.at_threshold(options.threshold)


def _showing(result: Evaluation, measures: list[Any] | None) -> Evaluation:
    """The evaluation with these as its default measures, which its page leads with and its findings go by."""
    if not measures:
        return result
    records = [replace(record, shown=dict(resolve_all(record, measures))) for record in result._records]
    return Evaluation(records)


def report(options: Namespace) -> int:
    """Print the measures and findings for one file, and return the exit status 0."""
    _check_output(options, options.file)
    result, by = evaluation_of(options.file, options)
    result = _as_asked(result, options)
    measures = options.measure and list(map(read_measure, options.measure))
    table = result.summary(measures, by=by, level=options.level)
    result = _showing(result, measures)
    if options.html:
        result.to_html(options.html, by=by, level=options.level)
    show(table, result.findings, options)
    return 0


def compare(options: Namespace) -> int:
    """Print the test of the new model against the old. Return the exit status: 0 if it passes, and 1 if not."""
    _check_output(options, options.old, options.new)
    result = _as_asked(old_and_new(options), options)
    measure = options.measure or headline_of(result._record, result._held_out)[0]
    table = result.compare(read_measure(measure), reference="old", margin=options.margin, level=options.level)
    is_defined = not any(math.isnan(row[key]) for row in table for key in ("difference", "low", "high"))
    if not is_defined:
        _warn(f"The difference in {measure} has no interval on these rows, so the new model does not pass.")
    passes = is_defined and all(verdict in _PASSING for verdict in table["verdict"])  # at every horizon
    result = _showing(result, options.measure and [read_measure(options.measure)])
    if options.html:
        title = f"The new model {'passes' if passes else 'does not pass'}, at a margin of {options.margin:g}"
        result.to_html(options.html, title=title, level=options.level)
    show(table, result.findings, options)
    return 0 if passes else 1
