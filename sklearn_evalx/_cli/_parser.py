"""The options and their help. Nothing heavy is imported here, so that ``--help`` answers at once."""

import argparse
from typing import Any, NoReturn

from .._version import __version__
from ._words import CommandError, option

PREDICTIONS = {
    "y_pred": "predicted labels or values",
    "y_score": "scores, which are higher for the positive class",
    "y_proba": "probabilities of the positive class",
    "item_score": "a pass or fail, or a mark, for items that have no truth",
    "y_quantiles": "a predicted quantile, written as 0.05=COLUMN",
}
KEYS = {
    "model": "the model of each line, in a long table",
    "row": "the IDs that pair the rows between models, runs and files",
    "run": "the seed of each line",
    "fold": "the split of each line, after cross-validation",
    "groups": "the patient, site or passage whose rows belong together",
    "series": "the shop or city of a panel",
}
FACTS = {"time": "the time of each row, as a number or an ISO date", "sample_weight": "the weight of each row"}
SETTINGS: dict[str, dict[str, Any]] = {
    "pos_label": {"metavar": "LABEL", "help": "the positive class"},
    "labels": {"metavar": "LABEL", "action": "append", "help": "a class; repeat it to list them all in order"},
    "task": {"choices": ["auto", "classification", "regression"], "help": "by default, it is told from the truth"},
    "missing_score": {"metavar": "NUMBER", "type": float, "help": "the mark of an item that has none"},
    "horizon": {"metavar": "TIME", "type": float, "action": "append", "help": "for survival, when the risks apply"},
    "censored": {"metavar": "VALUE", "help": "for survival, the value of the event's column that means censored"},
    "cause": {"metavar": "CODE", "type": int, "help": "among competing risks, the event of interest"},
}
READING: dict[str, dict[str, Any]] = {
    "encoding": {"metavar": "NAME", "help": "of a text file, such as cp1252 or utf-16 (default: utf-8)"},
    "decimal": {"choices": ["point", "comma"], "help": "the decimal mark, where 1,234 or 1.234 leaves it open"},
    "sheet": {"metavar": "NAME", "help": "the sheet of an Excel file"},
}

_FILES = "CSV, TSV, Parquet, JSON Lines, Excel (.xlsx), or a saved evaluation"
_REPORT_EXAMPLE = """\
  evalx report predictions.csv --y-true label --y-proba p --by site
  evalx report predictions.csv --y-true label --y-proba small=p1 --y-proba large=p2"""
_COMPARE_EXAMPLE = """\
  evalx compare old.csv new.csv --y-true label --y-proba p --row id --measure roc_auc --margin 0.01"""
_GATE = "Exit with 0 if NEW is better, equivalent or not worse, with 1 otherwise, and with 2 on bad input."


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
        columns.add_argument(option(name), metavar="COLUMN", help=text)
    for title, options in {"what the columns hold": SETTINGS, "reading files": READING}.items():
        group = parser.add_argument_group(title)
        for name, settings in options.items():
            group.add_argument(option(name), **settings)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="evalx",
        description="Evaluate a file of predictions, with intervals and tests.",
        epilog=f"examples:\n{_REPORT_EXAMPLE}\n{_COMPARE_EXAMPLE}\n\n`evalx COMMAND --help` lists its options.",
    )
    parser.add_argument("--version", action="version", version=f"evalx {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, title="commands", metavar="{report,compare}")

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
    report.add_argument("--by", action="append", metavar="COLUMN", help="subgroups; repeat it to cross columns")
    _add_shared_options(report)

    compare = commands.add_parser(
        "compare",
        prog="evalx compare",
        help="test a new model against an old one, as a release gate",
        usage="%(prog)s OLD NEW --margin M [options]",
        description=f"Test a new model against an old one.\n{_GATE}",
        epilog=f"example:\n{_COMPARE_EXAMPLE}",
    )
    compare.add_argument("old", metavar="OLD", help=_FILES)
    compare.add_argument("new", metavar="NEW", help="the same for the new model; it may be the same file")
    compare.add_argument("--margin", type=float, required=True, metavar="M", help="the largest loss that is harmless")
    compare.add_argument("--measure", metavar="NAME", help="the measure to test (default: the target's usual one)")
    for side in ("old", "new"):
        compare.add_argument(f"--{side}-model", metavar="NAME", help=f"which model, if {side.upper()} holds several")
    compare.set_defaults(by=None)
    _add_shared_options(compare)
    return parser
