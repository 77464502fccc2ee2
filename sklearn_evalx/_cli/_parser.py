"""The options and their help. Nothing heavy is imported here, so that ``--help`` answers at once."""

import argparse
from typing import Any, NoReturn

from .._version import __version__
from ._messages import CommandError, option

PREDICTIONS = {
    "y_pred": "predicted labels or values",
    "y_score": "scores, which are higher for the positive class",
    "y_proba": "probabilities of the positive class",
    "item_score": "a pass or fail, or a mark, for items that have no truth",
    "item_loss": "the same where lower is better, such as a latency",
    "y_quantiles": "a predicted quantile, written as 0.05=COLUMN",
}
KEYS = {
    "model": "the model of each line, in a long table",
    "row": "the IDs that pair the rows between models, runs and files",
    "run": "the seed of each line",
    "fold": "the split of each line, after cross-validation",
    "groups": "the patient, site or passage whose rows belong together; twice for two factors",
    "strata": "the stratum within which each row was drawn",
    "series": "the shop or city of a panel",
}
FACTS = {
    "time": "the time of each row, as a number or an ISO date",
    "origin": "when each forecast was made",
    "sample_weight": "the weight of each row",
}
SETTINGS: dict[str, dict[str, Any]] = {
    "pos_label": {"metavar": "LABEL", "help": "the positive class"},
    "labels": {"metavar": "LABEL", "action": "append", "help": "a class; repeat it to list them all in order"},
    "task": {"choices": ["auto", "classification", "regression"], "help": "by default, it is told from the truth"},
    "missing_score": {"metavar": "NUMBER", "type": float, "help": "the mark of an item that has none"},
    "horizon": {"metavar": "TIME", "type": float, "action": "append", "help": "for survival, when the risks apply"},
    "censored": {"metavar": "VALUE", "help": "for survival, the value of the event's column that means censored"},
    "season": {"metavar": "STEPS", "type": int, "help": "for forecasts, the length of a season"},
    "history": {"metavar": "FILE", "help": "for forecasts, earlier rows with the same truth, time and series"},
    "cause": {"metavar": "CODE", "type": int, "help": "among competing risks, the event of interest"},
}
READING: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "of a text file, such as cp1252 or utf-16 (default: utf-8)"},
    "decimal": {"choices": ["point", "comma"], "help": "the decimal mark, where 1,234 or 1.234 leaves it open"},
    "sheet": {"metavar": "NAME", "help": "the sheet of an Excel file"},
}

_FILES = "CSV, TSV, Parquet, JSON Lines, Excel (.xlsx), a saved evaluation, or - for standard input"
_REPORT_EXAMPLE = """\
  evalx report predictions.csv --y-true label --y-proba p --by site
  evalx report predictions.csv --y-true label --y-proba small=p1 --y-proba large=p2"""
_COMPARE_EXAMPLE = """\
  evalx compare old.csv new.csv --y-true label --y-proba p --row id --measure roc_auc --margin 0.01"""
_GATE = "Exit with 0 if NEW passes every rule, with 1 otherwise, and with 2 on bad input."


class _Once(argparse.Action):
    """Stores an option's value and refuses a second one, where argparse would silently keep the last."""

    def __call__(self, parser: Any, namespace: Any, values: Any, option_string: str | None = None) -> None:
        if getattr(namespace, self.dest) is not self.default:
            parser.error(f"{option_string} takes one value, and is given twice")
        setattr(namespace, self.dest, values)


class _Parser(argparse.ArgumentParser):
    """A parser that allows no abbreviations, and raises `CommandError` in place of exiting on an error."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False, formatter_class=argparse.RawDescriptionHelpFormatter)
        self.register("action", None, _Once)

    def error(self, message: str) -> NoReturn:
        raise CommandError(f"{message}. See `{self.prog} --help`.")


def _add_shared_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", action="append", metavar="COLUMN", help="subgroups; repeat it to cross columns")
    parser.add_argument("--threshold", type=float, metavar="P", help="predict the positive class from this probability")
    parser.add_argument("--level", type=float, default=0.95, metavar="P", help="of the intervals (default: 0.95)")
    parser.add_argument("--allow", action="append", metavar="CODE", help="accept a finding, such as group_overlap")
    parser.add_argument("--html", metavar="PATH", help="also write the full report as one page")
    formats = ["text", "json", "csv", "markdown", "latex"]
    parser.add_argument("--format", choices=formats, help="of standard output (default: text)")
    parser.add_argument("--digits", type=int, metavar="N", help="decimals, for markdown and latex")

    columns = parser.add_argument_group(
        "columns",
        "Repeat a prediction's option for a column of each class: --y-proba p_cat --y-proba p_dog.\n"
        "Write NAME=COLUMN for a column of each model: --y-proba old=p1 --y-proba new=p2.",
    )
    truth = "the truth; for survival, once for the time and once for the event"
    for name, text in {"y_true": truth, **PREDICTIONS}.items():
        columns.add_argument(option(name), action="append", metavar="COLUMN", help=text)
    for name, text in (KEYS | FACTS).items():
        columns.add_argument(option(name), action="append" if name == "groups" else None, metavar="COLUMN", help=text)  # type: ignore[arg-type]
    for title, options in {"what the columns hold": SETTINGS, "reading files": READING}.items():
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            group.add_argument(option(name), **settings)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="evalx",
        description="Find the leaks in a script, or evaluate a file of predictions with intervals and tests.",
        epilog=f"examples:\n{_REPORT_EXAMPLE}\n{_COMPARE_EXAMPLE}\n\n`evalx COMMAND --help` lists its options.",
    )
    parser.add_argument("--version", action="version", version=f"evalx {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands", metavar="{watch,report,compare}")

    watch = commands.add_parser(
        "watch",
        prog="evalx watch",
        help="run a script or a notebook, and report its leaks",
        usage="%(prog)s [options] SCRIPT [ARGS]",
        description="Run a script or a notebook, and report its leaks.\n"
        "Exit with 0, with 1 for a leak, and with 2 if it fails.",
    )
    watch.add_argument("--allow", action="append", metavar="CODE", help="accept a finding, such as duplicate_rows")
    watch.add_argument("--format", choices=["text", "json"], help="with json, all else goes to standard error")
    watch.add_argument("script", metavar="SCRIPT", help="a .py or .ipynb file")
    watch.add_argument("arguments", metavar="ARGS", nargs=argparse.REMAINDER, help="the script's own")

    report = commands.add_parser(
        "report",
        prog="evalx report",
        help="print the measures with their intervals, and the findings",
        usage="%(prog)s FILE [options]",
        description="Print the measures with their intervals, and the findings.",
        epilog=f"examples:\n{_REPORT_EXAMPLE}",
    )
    report.add_argument("file", metavar="FILE", help=_FILES)
    report.add_argument("--measure", action="append", metavar="NAME", help="a measure to show; repeat it for several")
    _add_shared_options(report)

    compare = commands.add_parser(
        "compare",
        prog="evalx compare",
        help="test a new model against an old one, as a release gate",
        usage="%(prog)s OLD NEW (--measure NAME --margin M)... [options]",
        description=f"Test a new model against an old one.\n{_GATE}",
        epilog=f"example:\n{_COMPARE_EXAMPLE}",
    )
    compare.add_argument("old", metavar="OLD", help=_FILES)
    compare.add_argument("new", metavar="NEW", help="the same for the new model; it may be the same file")
    compare.add_argument("--measure", action="append", metavar="NAME", help="a measure to test; repeat it for several")
    compare.add_argument("--margin", action="append", type=float, metavar="M", help="its largest harmless loss")
    compare.add_argument("--require", action="append", metavar="RULE", help="a floor or ceiling, as in 'ppv>=0.8'")
    for side in ("old", "new"):
        compare.add_argument(f"--{side}-model", metavar="NAME", help=f"which model, if {side.upper()} holds several")
    _add_shared_options(compare)
    return parser
