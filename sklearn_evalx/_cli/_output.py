"""Print tables, findings and messages. A stream that is closed must not change the exit status."""

import io
import os
import sys
import textwrap
from argparse import Namespace
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from .._utils._text import one_line
from ._messages import with_options


def write(text: str, *, to_stderr: bool = False) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    if stream is None or stream.closed:
        return
    try:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a console may lack a label's letters
        print(text, end="", flush=True, file=stream)
    except OSError as error:
        with suppress(OSError):  # Python would fail again when it flushes at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not (to_stderr or isinstance(error, BrokenPipeError)):  # a reader such as `head` may have enough
            raise


def tell(kind: str, message: str) -> None:
    write(f"evalx: {kind}: {one_line(message)}\n", to_stderr=True)


def _formatted(table: Any, options: Namespace) -> str:
    if options.format in ("markdown", "latex"):
        return getattr(table, f"to_{options.format}")(digits=options.digits)
    if options.format == "csv":
        return table.to_csv().replace("\r\n", "\n")  # standard output adds the system's own line ends
    return table.to_json() if options.format == "json" else f"{table!r}\n"


def show(table: Any, findings: Iterable[Any], options: Namespace) -> None:
    """Print the table, and the findings. Unless the format is text, the findings go to standard error."""
    write(_formatted(table, options))
    wrapper = textwrap.TextWrapper(100, initial_indent="! ", subsequent_indent="  ", break_on_hyphens=False)
    if listed := "".join(wrapper.fill(one_line(with_options(str(finding)))) + "\n" for finding in findings):
        is_text = options.format in (None, "text")
        write("\n" * is_text + "Findings\n" + listed, to_stderr=not is_text)
