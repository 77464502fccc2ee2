"""What `watch` does."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path

from .._watch._runner import run_file
from .._watch._watch import watch
from ._output import write


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Keeps standard output for the JSON alone, whatever the script or its workers print."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)


def watch_script(options: Namespace) -> int:
    """Run the script, and return the exit status: 0, 1 for a leak, and 2 if the script fails."""
    is_json, source = options.format == "json", Path(options.script).read_bytes()
    with ExitStack() as stack:
        watched = stack.enter_context(watch(allow=options.allow or ()))
        if is_json:
            stack.enter_context(_output_to_stderr())
        succeeded = run_file(options.script, source, options.arguments)
    write(f"\n{watched}\n", to_stderr=is_json)
    if is_json:
        write(watched.leaks.to_json())
    return 2 if not succeeded else 1 if len(watched.leaks) else 0
