"""What `report` and `compare` do."""

import os
from argparse import Namespace
from dataclasses import replace
from typing import Any

from .._analysis._measures import resolve, resolve_all
from .._checks import findings_of, read_allowed
from .._utils._text import sentence
from ..results import Evaluation
from ._evaluations import evaluation_of, old_and_new
from ._gate import gate_table, measures_named, read_measure
from ._messages import CommandError
from ._output import show


def _check_output(options: Namespace, *inputs: str) -> None:
    """Refuse --digits with a format that ignores it, and an --html path that is one of the `inputs`."""
    if options.digits is not None and options.format not in ("markdown", "latex"):
        raise CommandError("--digits rounds only --format markdown and latex. Choose one of them, or leave it out.")
    if (
        options.html
        and os.path.exists(options.html)
        and any(os.path.samefile(options.html, path) for path in inputs if path != "-")
    ):
        raise CommandError(f"--html would overwrite the predictions in {options.html}. Pass another name.")


def _as_asked(result: Evaluation, options: Namespace) -> Evaluation:
    """The evaluation with the findings of --allow overruled, and its labels at any --threshold."""
    allowed = read_allowed(
        options.allow or (), has_own_checks=bool({*(options.allow or ())} & {f.code for f in result._record.findings})
    )
    result = result._changed(lambda record: record.allowing(allowed))
    if options.threshold is None:
        return result
    result = result.at_threshold(options.threshold)
    named = [resolve(result._record, read_measure(text), {})[1] for text in measures_named(options)]
    if named and not any(measure.needs.depends_on_threshold for measure in named):
        raise CommandError(
            f"--threshold changes the predicted labels, which {sentence([m.name for m in named])} does not use. Leave "
            "it out, or add a measure such as sensitivity."
        )
    return result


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
    """Print every rule's verdict on the new model. Return the exit status: 0 if it passes them all, and 1 if not."""
    _check_output(options, options.old, options.new)
    both, by, stored = old_and_new(options)
    result = _as_asked(both, options)
    of_new = [
        finding
        for whole in result._wholes
        for finding in findings_of(
            replace(whole.record, findings=stored).allowing(whole.record.allowed), {"new": whole.held_out["new"]}
        )
    ]
    table = gate_table(result, of_new, by, options)
    passes, result = all(table["passes"]), _showing(result, list(map(read_measure, measures_named(options))))
    if options.html:
        margin = f", at a margin of {options.margin[0]:g}" if len(options.margin or ()) == 1 else ""
        title = f"The new model {'passes' if passes else 'does not pass'}{margin}"
        result.to_html(options.html, title=title, by=by, level=options.level)
    show(table, result.findings, options)
    return 0 if passes else 1
