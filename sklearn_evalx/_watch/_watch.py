"""What a user sees of a watched script."""

import os
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import numpy as np

from .._checks import read_allowed
from .._record._findings import Finding
from .._table import Table
from .._utils import _text
from ..results import Evaluation
from ._costs import Costs, with_contests
from ._evaluations import evaluations_of, is_complete
from ._faults import CODES, Fault
from ._hooks import writing
from ._in_data import faults_in_data
from ._in_steps import InSteps
from ._in_tuning import InTuning
from ._log import Log
from ._replay import fetch_outputs, quietly
from ._traces import Site, place_of

_NAMES = {"roc_auc": "ROC AUC", "r2": "R²"}
_COLUMNS = ("code", "file", "line", "step", "measure", "reported", "honest")


def _cost(fault: Fault) -> str:
    measure, reported = fault.score.measure, fault.score.reported
    name = "Score" if measure is None else _NAMES.get(measure.name) or _text.capitalized(measure.name.replace("_", " "))
    written = "" if np.isnan(reported) else f"{name} {_text.number(reported)} as written"
    if not np.isnan(fault.honest):
        return f"{f'{written};' if written else name} {_text.number(fault.honest)} {fault.honestly}."
    return (
        ""
        if fault.is_minor and fault.note == Fault.note
        else f"{written}{'. ' * bool(written)}The honest score was not measured: {fault.note}."
    )


def _scores_better(fault: Fault, other: Fault) -> bool:
    """Of the models that one step leaks into, the best one is the one that gets reported."""
    measure, rival = fault.score.measure, other.score.measure
    is_alike = measure and rival and measure.name == rival.name and fault.is_minor == other.is_minor and fault.replay
    return bool(measure and is_alike and measure.direction * (fault.score.reported - other.score.reported) > 0)


def _marked(result: Evaluation, findings: tuple[Finding, ...]) -> Evaluation:
    return result._changed(lambda record: replace(record, findings=(*findings, *record.findings)))


class Watched:
    """What :func:`watch` saw. Print it for the report. The leaks are sought, and replayed, when you first ask.

    Examples
    --------
    >>> with watch() as watched:
    ...     pass
    >>> len(watched.leaks)
    0
    """

    def __init__(self, _allowed: tuple[str, ...] = ()) -> None:
        self._log, self._allowed, self._costs, self._folder = Log(), _allowed, Costs(), os.getcwd()
        self._checked: dict[Any, list[Fault]] = {}
        self._judged: tuple[int, list[Fault]] = -1, []

    def _found(self) -> list[Fault]:
        steps, held_out = InSteps(self._log), self._log.held_out
        in_steps = (fault for score in held_out for fault in steps.faults(score))
        found: dict[Any, Fault] = {}
        for fault in (*in_steps, *InTuning(steps, held_out).faults(), *faults_in_data(steps, self._checked)):
            key = fault.code, fault.site[:2], fault.step
            if key not in found or _scores_better(fault, found[key]):
                found[key] = fault
        leaks = [self._costs.measured(fault) for fault in found.values() if not fault.is_minor]
        leaking = {fault.score for fault in leaks}  # their replay mends the minor faults too, which would get its blame
        minor = [f if f.score in leaking else self._costs.measured(f) for f in found.values() if f.is_minor]
        cuts = [cut for score, cut in self._log.cuts if len(score.trials) == 1]
        return list(with_contests([*leaks, *minor], [*held_out, *cuts]))

    @property
    def _faults(self) -> list[Fault]:
        """One fault for each code and line, in the order of the script."""
        if self._judged[0] != (n_calls := self._log.n_calls.total()):
            with quietly():
                faults = self._found()
            self._judged = n_calls, sorted(faults, key=lambda fault: (fault.is_minor, fault.site[:2]))
        return self._judged[1]

    def _fails(self, fault: Fault) -> bool:
        return not fault.is_minor and fault.code not in self._allowed

    def _where(self, site: Site) -> tuple[str, int | None]:
        file, cell = place_of(site.file)
        return os.path.relpath(file, self._folder) if file.startswith(self._folder + os.sep) else file, cell

    def _label(self, site: Site) -> str:
        file, cell = self._where(site)
        return f"{file}:{site.line}" if cell is None else f"{file}{', ' * bool(file)}cell {cell}, line {site.line}"

    def _finding(self, fault: Fault) -> Finding:
        message, status = (
            f"{self._label(fault.site)}: {fault.message} {_cost(fault)}",
            "allowed" if fault.code in self._allowed else "open",
        )
        return Finding(fault.code, message, fault.remedy, status=status, is_leak=not fault.is_minor)

    @property
    def findings(self) -> list[Finding]:
        """All that was found: the leaks, those that were allowed, and minor faults, whose ``is_leak`` is False."""
        return list(map(self._finding, self._faults))

    @property
    def leaks(self) -> Table:
        """The findings that fail a run, with the score as ``reported`` and the ``honest`` one.

        The other columns are ``code``, ``file``, ``line``, ``step`` and ``measure``, and for a notebook ``cell``. A
        score that could not be measured is NaN.
        """
        faults = list(filter(self._fails, self._faults))
        has_cells, records = any(self._where(fault.site)[1] is not None for fault in faults), []
        for fault in faults:
            (file, cell), measure = self._where(fault.site), fault.score.measure
            values = (
                fault.code,
                file,
                fault.site.line,
                fault.step,
                measure and measure.name,
                fault.score.reported,
                fault.honest,
            )
            records.append(dict(zip(_COLUMNS, values, strict=True)) | ({"cell": cell} if has_cells else {}))
        return Table(records, _columns=_COLUMNS, _notes=[self._coverage()])

    @property
    def evaluations(self) -> list[Evaluation]:
        """The held-out predictions of each score, in the order of the script. A leak marks their numbers.

        A cross-validation that ran in other processes is fitted again for its predictions.
        """
        evaluations: list[Evaluation] = []
        for score in self._log.held_out:
            found = tuple(self._finding(f) for f in self._faults if not f.is_minor and f.score.site == score.site)
            with quietly(), suppress(ValueError):  # outputs that are no predictions, such as those of a ranker
                fetch_outputs(score)
                evaluations += [_marked(each, found) for each in evaluations_of(score)] if is_complete(score) else []
        return evaluations

    def _coverage(self) -> str:
        scores = [each for each in self._log.scores if each.is_scored or (each.is_held_out and each.may_have_labels)]
        scores += [fault.score for fault in self._faults if fault.code == "row_overlap" and not fault.score.is_scored]
        scores += [search.best_score for search in self._log.searches if search.best_score]
        lost = dict(self._log.lost)
        n_traced = 0
        for score in scores:
            if score.first.test.source is score.first.fit.rows.source:
                n_traced += 1
            else:
                lost.setdefault(score.site[:2], "its training and test rows were not seen to come from one table")
        places = [f"Lost the trail at {self._label(Site(*site))}: {reason}." for site, reason in list(lost.items())[:8]]
        if not scores:
            return " ".join(["No score was seen, so nothing was checked.", *places])
        starts = _text.sentence(
            list(dict.fromkeys(self._label(score.first.fit.rows.source.site) for score in scores))[:3]
        )
        traced = f"Scores traced to their raw rows: {n_traced} of {len(scores)}."
        return " ".join(
            [traced, f"The trail starts at {starts}; an earlier leak is found only if the data show it.", *places]
        )

    def _text(self, fault: Fault) -> str:
        label = self._label(fault.site) + "  "
        indent = " " * min(len(label), 16)
        status = "Allowed: " if fault.code in self._allowed else "Minor: " * fault.is_minor
        lines = [f"{label}{status}{fault.message}", indent + _cost(fault), f"{indent}{fault.remedy} [{fault.code}]"]
        return "\n".join(
            textwrap.fill(line, 120, subsequent_indent=indent, break_on_hyphens=False) for line in lines if line.strip()
        )

    def __repr__(self) -> str:
        n_leaks = sum(map(self._fails, self._faults))
        verdict = f"{_text.counted(n_leaks, 'leak')} found." if n_leaks else "No leak found." * bool(self._log.scores)
        return "\n\n".join(
            [
                *map(self._text, self._faults),
                textwrap.fill(f"{verdict} {self._coverage()}".strip(), 120, break_on_hyphens=False),
            ]
        )


@contextmanager
def watch(*, allow: str | Iterable[str] = ()) -> Iterator[Watched]:
    """Follow the rows through your own scikit-learn code, find its leaks, and measure what they cost.

    The code runs as it always does, and nothing is written to disk. ``evalx watch SCRIPT`` does the same for a whole
    script or notebook, and ``%load_ext sklearn_evalx`` for each cell. :doc:`/leakage` lists what is found.

    Parameters
    ----------
    allow : str or list of str, default=()
        The codes of findings that you accept. They are still shown, and are no longer among the ``leaks``.

    Yields
    ------
    Watched
        Its ``leaks``, ``findings`` and ``evaluations`` say what was seen.

    Notes
    -----
    It follows estimators that inherit from scikit-learn's ``BaseEstimator`` or ``TransformerMixin``, in this process.
    It follows the first 300 calls from any one line, keeps up to 30 million cells of data, and spends up to a minute
    on replays. What it could not follow or replay is named in the report.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.feature_selection import SelectKBest
    >>> from sklearn.model_selection import cross_val_score
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = np.random.default_rng(0).normal(size=(50, 2000)), np.arange(50) % 2
    >>> with watch() as watched:
    ...     scores = cross_val_score(GaussianNB(), SelectKBest(k=50).fit_transform(X, y), y)
    >>> (leak,) = watched.leaks
    >>> leak["step"], leak["reported"] > 0.9, leak["honest"] < 0.7
    ('SelectKBest', True, True)
    """
    watched = Watched(read_allowed(allow, more_codes=CODES))
    with writing(watched._log):
        yield watched


_IN_SHELLS: dict[Any, ExitStack] = {}


def load_ipython_extension(shell: Any) -> None:
    """Watch every cell from now on, and report each finding after the cell that shows it."""
    stack, told = _IN_SHELLS.setdefault(shell, ExitStack()), set()
    watched = stack.enter_context(watch())

    def report(_: Any) -> None:
        for fault in watched._faults:
            if (key := (fault.code, fault.site[:2], fault.score.site)) not in told:
                told.add(key)
                print(watched._text(fault))

    shell.events.register("post_run_cell", report)
    stack.callback(shell.events.unregister, "post_run_cell", report)


def unload_ipython_extension(shell: Any) -> None:
    _IN_SHELLS.pop(shell).close()
