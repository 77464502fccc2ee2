"""The library's arguments, as the command spells them."""

import re


class CommandError(ValueError):
    """Bad input, with a message that already names options."""


# Those that are ordinary words too are arguments only before '=', or as the subject of a message.
_NEVER_PROSE = "y_true|y_pred|y_score|y_proba|y_quantiles|item_score|item_loss|missing_score|pos_label|sample_weight"
_ALSO_PROSE = (
    "model|row|run|fold|groups|strata|time|origin|series|season|history|labels|task|horizon|cause|censored|by|margin|"
    "level|threshold|digits|allow"
)
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)"""
_ARGUMENT = re.compile(
    rf"{_QUOTED}|\b(?P<name>(?:{_NEVER_PROSE})\b|(?:{_ALSO_PROSE})(?==)|^(?:{_ALSO_PROSE})(?= ))"
    rf"(?:\[(?P<model>{_QUOTED})\])?(?:=(?:\[(?P<listed>{_QUOTED})\]|(?P<has_value>(?=[\w'\"-])))?)?"
)


def option(argument: str) -> str:
    """The option for a Python argument, such as '--y-true' for 'y_true'."""
    return "--" + argument.replace("_", "-")


def _as_option(match: re.Match[str]) -> str:
    """y_proba['a'] becomes --y-proba of 'a', by=x becomes --by x, and allow=['a'] becomes --allow a."""
    if match["name"] is None:  # the user's own text, such as a column that is called 'y_true'
        return match[0]
    whose = "" if match["model"] in (None, "'model'") else f" of {match['model']}"
    value = f" {match['listed'][1:-1]}" if match["listed"] else "" if match["has_value"] is None else " "
    return option(match["name"]) + whose + value


def with_options(message: str) -> str:
    """The message on one line, with the names of arguments as options. Its sentences stay as they are."""
    return _ARGUMENT.sub(_as_option, " ".join(message.splitlines()))
