"""Words and numbers for messages, and the escapes that keep users' text inert in each format."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi - pi rho - sigma tau upsilon phi chi psi "
    "omega"
)
_MATHEMATICS = {
    **{chr(0x3B1 + place): rf"\{name}" for place, name in enumerate(_GREEK.split()) if name != "-"},
    **{
        sign: rf"\{name}"
        for sign, name in zip(
            "ΓΔΘΛΞΠΣΦΨΩ", ["Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Phi", "Psi", "Omega"], strict=True
        )
    },
    **{
        sign: rf"\{name}"
        for sign, name in zip(
            "×≥≤≠≈±∞→µ", ["times", "geq", "leq", "neq", "approx", "pm", "infty", "to", "mu"], strict=True
        )
    },
    **{sign: f"^{digit}" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{chr(0x2080 + digit): f"_{digit}" for digit in range(10)},
    "−": "-",
    "√": r"\surd",
    "°": r"^\circ",
}
_LATIN = re.compile(r"[ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿĀ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİıĹ-ľŁ-ňŌ-ťŨ-űŴ-ž–—‘’“”£§€]")  # noqa: RUF001

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{sign: f"${command}$" for sign, command in _MATHEMATICS.items()},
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
    """`a, b and c`, of parts that are text already."""
    return "".join(parts) if len(parts) < 2 else f"{', '.join(parts[:-1])} {conjunction} {parts[-1]}"


def counted(number: int, noun: str) -> str:
    """'1 row', '1,200 rows' or '3 classes'."""
    ending = "es" if noun.endswith("s") else "s"
    plural = "" if number == 1 else ending
    return f"{number:,} {noun}{plural}"


def _is_extreme(size: float) -> bool:
    """Whether a magnitude needs scientific notation. Up to 1e-12 it is taken for rounding error, and printed as 0."""
    return 1e-12 < size < 1e-4 or 1e7 <= size < math.inf


def _with_decimals(value: float, significant: int) -> str:
    """Three decimals; fewer for a large value, and below 0.001 enough for `significant` digits, up to eight."""
    size = abs(value)
    if not 1e-12 < size < math.inf:
        return "NaN" if math.isnan(value) else f"{value if size > 1 else 0:.3f}"
    if size < 0.001:
        return f"{value:.{min(significant - 1 - math.floor(math.log10(size)), 8)}f}"
    return f"{value:.{min(max(3 - math.floor(math.log10(size)), 0), 3)}f}"


def number(value: float, digits: int | None = None) -> str:
    """A number for printing: with `digits` decimals, or else in a notation that suits its size."""
    if digits is not None and not math.isnan(value):
        return f"{value + 0.0:.{digits}f}"
    return f"{value:.2e}" if _is_extreme(abs(value)) else _with_decimals(value, 3)


def with_interval(value: float, low: float, high: float, digits: int | None = None) -> str:
    """'value [low, high]', with all three in one notation. Only the value if `low` is NaN."""
    if math.isnan(low):
        return number(value, digits)
    numbers = value, low, high
    if digits is not None:
        shown = [number(x, digits) for x in numbers]
    elif _is_extreme(max(abs(x) for x in numbers if math.isfinite(x)) if any(map(math.isfinite, numbers)) else 0):
        shown = [f"{x:.2e}" for x in numbers]
    elif high - low >= 0.01:
        # Beside such a width, one digit is enough to show on which side of 0 a small number lies.
        shown = [f"{x:.3f}" if 0.0005 <= abs(x) < 0.001 or abs(x) < 5e-5 else _with_decimals(x, 1) for x in numbers]
    else:
        shown = [f"{x:.6f}" if _is_extreme(abs(x)) and abs(x) < 1 else _with_decimals(x, 3) for x in numbers]
    return "{} [{}, {}]".format(*shown)


def pvalue(value: float, digits: int | None = None) -> str:
    """A p-value for printing, or a bound such as '< 0.001' if it is too small for `digits` decimals."""
    digits = 3 if digits is None else max(digits, 1)
    return f"< {10**-digits:.{digits}f}" if value < 10**-digits else number(value, digits)


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def duration(time: float, unit: str | None) -> str:
    """'5 years' and '1 year', from either form of the unit."""
    if not unit:
        return f"{time:g}"
    singular = unit.removesuffix("s")
    if singular in ("second", "minute", "hour", "day", "week", "month", "year", "cycle"):
        unit = singular if time == 1 else f"{singular}s"
    return f"{time:g} {unit}"


def capitalized(text: str) -> str:
    return text[:1].upper() + text[1:]


def one_line(text: str) -> str:
    """The text with each run of line breaks and other control characters replaced by a space."""
    return _CONTROL.sub(" ", text)


def markdown(text: str) -> str:
    """The text on one line, escaped so that it makes no Markdown formatting, link or HTML."""
    escaped = _MARKDOWN.sub(lambda match: "\\" + match.group(), one_line(text))
    return "".join(_ENTITIES.get(character, character) for character in escaped)


def latex(text: str) -> str:
    """The text for pdfLaTeX without packages. A character that it has no font for is written as its code point."""
    characters = unicodedata.normalize("NFC", one_line(text)).replace("\xa0", " ")
    return "".join(_LATEX.get(c) or (c if _LATIN.match(c) else f"{{[}}U+{ord(c):04X}{{]}}") for c in characters)


def spreadsheet(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running the cell as a formula."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def joined(*notes: str) -> str:
    """The notes that are not empty, separated by spaces."""
    return " ".join(filter(None, notes))
