"""Run a command, and turn whatever goes wrong into one message and the exit status 2."""

import warnings
from collections.abc import Sequence

from ..exceptions import EvalxWarning, LeakWarning
from ._messages import CommandError, with_options
from ._output import tell
from ._parser import build_parser

_BAD_INPUT, _INTERRUPTED = 2, 130


def _explained(error: Exception) -> str:
    """The message to print for an error, with Python's argument names turned into options."""
    if isinstance(error, CommandError | ImportError):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}. Check the path."
    if isinstance(error, ValueError | TypeError | OSError):
        return with_options(str(error))
    return f"stopped by an unexpected {type(error).__name__}: {error}"


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command in `argv`, and return the exit status: 0, 1 for a verdict, 2 on an error, 130 on Ctrl-C."""
    try:
        options = build_parser().parse_args(argv)
        if options.command == "watch":
            from ._watching import watch_script

            return watch_script(options)
        from . import _commands  # only now, because it imports NumPy and scikit-learn

        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", EvalxWarning)
            warnings.simplefilter("ignore", LeakWarning)  # the findings are printed
            status = _commands.report(options) if options.command == "report" else _commands.compare(options)
    except SystemExit:  # argparse has printed the help or the version
        return 0
    except KeyboardInterrupt:
        return _INTERRUPTED
    except Exception as error:  # a traceback would exit with 1, which a pipeline reads as a verdict
        tell("error", _explained(error))
        return _BAD_INPUT
    for message in dict.fromkeys(str(warning.message) for warning in caught):
        tell("warning", with_options(message))
    return status
