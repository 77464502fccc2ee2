"""Print a table and its findings."""

import io
import os
import sys
import textwrap
from argparse import Namespace

from .._record._findings import Finding
from .._table import Table
from .._utils._text import one_line
from ._words import reworded


def _formatted(table: Table, options: Namespace) -> str:
    if options.format == "json":
        return table.to_json()
    if options.format == "csv":
        return table.to_csv().replace("\r\n", "\n")  # standard output adds the system's own line ends
    if options.format == "markdown":
        return table.to_markdown(digits=options.digits)
    if options.format == "latex":
        return table.to_latex(digits=options.digits)
    return f"{table!r}\n"


def _listed(findings: list[Finding]) -> str:
    """The findings as wrapped text under a heading, with Python's argument names turned into options."""
    wrapper = textwrap.TextWrapper(100, initial_indent="! ", subsequent_indent="  ", break_on_hyphens=False)
    return "Findings\n" + "".join(wrapper.fill(one_line(reworded(str(finding)))) + "\n" for finding in findings)


def _write(text: str) -> None:
    """Print to standard output, tolerating characters that it cannot encode and a pipe that has closed."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # a reader such as `head` has enough; Python would fail again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(table: Table, findings: list[Finding], options: Namespace) -> None:
    """Print the table, and the findings. Unless the format is text, the findings go to standard error."""
    _write(_formatted(table, options))
    if findings and options.format in (None, "text"):
        _write("\n" + _listed(findings))
    elif findings:
        sys.stderr.write(_listed(findings))
