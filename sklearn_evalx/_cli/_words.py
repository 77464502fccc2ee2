"""Reword the library's messages for the command line: Python arguments and remedies become options."""

import re


class CommandError(ValueError):
    """Bad input, with a message that already names options, and so is not reworded."""


# Argument names that are always replaced, and those that are ordinary words too, and so only in some contexts:
_NEVER_PROSE = "y_true|y_pred|y_score|y_proba|y_quantiles|item_score|missing_score|pos_label|sample_weight"
_ALSO_PROSE = (
    "model|row|run|fold|groups|time|series|labels|task|horizon|cause|censored|by|margin|level|threshold|digits"
)
_REMEDIES = {
    r"Clean them, for example with \.str\.strip\(\)\.str\.lower\(\)\.": "Write each in one way.",
    r", for example with \.replace\(.*?\)\.": ".",
    r"read the file with na_values=\[.*?\]": "fill it in or remove its row",
    r"convert them to numbers, or read the file with decimal=',' or thousands=','": "pass --task regression",
    r"Parse it first, as with pandas.*?, or convert it to numbers": "Write the times in that form, or as numbers",
    r", or wrap a function in sklearn\.metrics\.make_scorer\(.*?\)": "",
    r"the output of predict_proba or decision_function, not of predict": "their column, or this one as --y-pred",
    r"the output of predict_proba": "a column of probabilities, or other scores as --y-score",
    r"name the columns with labels=model\.classes_": "list the classes in that order, with --labels for each",
    r"Pass one column of probabilities for every class\.": r"\g<0> If the columns are models, write NAME=COLUMN.",
    r"Pass one for each\.": "Repeat it with a column for each, or mend any class that is misspelled.",
    r"pass each on its own": "write each as NAME=COLUMN",
    r"report result\.best\(.*?\)": "report the corrected value",
    r"Evaluate the new models with cv=old\.splits": "Test both on the same folds",
    r"Pass a dictionary with the other models' thresholds;.*": "Name its probabilities with --y-proba.",
    r"\bat_threshold\b": "--threshold",
    r"^path is\b": "--html is",
    rf"^({_ALSO_PROSE})(?= (must|has|holds|lacks|names|is) )": r"--\1",
    r"; or marks with": ", or marks with",
    r"list_measures\(\) shows": "The manual's page on measures shows",
    r"needs (\w+)=\. In a list of measures, write functools\.partial\(metrics\.(\w+),.*": (
        r"needs its \1. Write --measure '\2(\1=VALUE)'."
    ),
    r", from survival_target,": ", whose time and event each have a --y-true,",
    r"List every class in labels\.": "Repeat it for every class.",
}
_QUOTED = r"""(?<!\w)(?:'[^']*'|"[^"]*")(?!\w)"""
_ARGUMENT = re.compile(
    rf"{_QUOTED}|\b(?P<name>(?:{_NEVER_PROSE})\b|(?:{_ALSO_PROSE})(?==))"
    rf"(?:\[(?P<model>{_QUOTED})\])?(?:=(?P<has_value>(?=[\w'\"-]))?)?"
)


def option(argument: str) -> str:
    """The option for a Python argument, such as '--y-true' for 'y_true'."""
    return "--" + argument.replace("_", "-")


def _as_option(match: re.Match[str]) -> str:
    """The replacement for a match of `_ARGUMENT`: y_proba['a'] becomes --y-proba of 'a', and by=x becomes --by x."""
    if match["name"] is None:  # the user's own text, such as a column that is called 'y_true'
        return match[0]
    whose = "" if match["model"] in (None, "'model'") else f" of {match['model']}"
    return option(match["name"]) + whose + ("" if match["has_value"] is None else " ")


def reworded(message: str) -> str:
    """The message on one line, with its remedies and argument names in command-line form."""
    message = " ".join(message.splitlines())
    for pattern, replacement in _REMEDIES.items():
        message = re.sub(pattern, replacement, message)
    return _ARGUMENT.sub(_as_option, message)
