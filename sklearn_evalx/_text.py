"""Words and numbers for messages, and the escapes that keep users' text inert in each format."""

import re
from collections.abc import Iterable
from typing import Any

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "×": r"$\times$",
    # A row that starts with one of these would be read as an argument of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{special: "\\" + special for special in "&%$#_{}"},
}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_MARKDOWN = re.compile(r"[\\`*|~$]|(?<![^\W_])_|_(?![^\W_])|\](?=[(\[:])|:(?=//)|(?<=www)\.|@")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+")


def listing(items: Iterable[Any], conjunction: str = "and", most: int = 8) -> str:
    """`'a', 'b' and 'c'`, cut short when there are many."""
    items = list(items)
    shown = [repr(item) for item in items[:most]]
    if len(items) > most:
        shown.append(f"{len(items) - most:,} more")
    return sentence(shown, conjunction)


def sentence(parts: list[str], conjunction: str = "and") -> str:
    return "".join(parts) if len(parts) < 2 else f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def counted(number: int, noun: str) -> str:
    plural = "" if number == 1 else "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{plural}"


def number(value: float) -> str:
    """Three decimals, or three significant digits where decimals would hide the value."""
    size = abs(value)
    if value != value:
        return "NaN"
    if 1e-12 < size < 0.001 or size >= 1e7:
        return f"{value:.2e}"
    return f"{value if size > 1e-12 else 0:.{3 if size < 10 else 2 if size < 100 else 1 if size < 1000 else 0}f}"


def with_interval(value: float, low: float, high: float) -> str:
    if low != low:
        return number(value)
    wide = high - low >= 0.01  # beside such a width, digits beyond the third say nothing
    # One that would round to 0 keeps its digits: 0.000 would hide on which side of 0 a difference or a bound lies.
    shown = [f"{x:.3f}" if wide and 0.0005 <= abs(x) < 0.001 else number(x) for x in (value, low, high)]
    return "{} [{}, {}]".format(*shown)


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def one_line(text: str) -> str:
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    escaped = _MARKDOWN.sub(lambda match: "\\" + match.group(), one_line(text))
    return "".join(_ENTITIES.get(character, character) for character in escaped)


def latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in one_line(text))


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def joined(*notes: str) -> str:
    return " ".join(filter(None, notes))
