"""Labels that are probably one label written in several ways. They are refused, and never merged."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from .._utils._text import listing
from .._utils._typing import Label

_WORDS_FOR_MISSING = {"nan", "n/a", "#n/a", "<na>", "null", "?", "-", "."}
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}
_LEADING_ZEROS = re.compile(r"(?<!\d)(?<!\d[.,])0+(?=\d)")  # of 007 and P001, but not of 1.05
_INVISIBLE = re.compile("[\ufeff\u200b]")  # a file's byte order mark, and the space without width


def spelling(label: Label) -> Any:
    """A key that is equal for variants of one label, such as 'Yes' and 'true ', or '007' and '7.0'."""
    if not isinstance(label, str):
        return label
    text = label if label.isascii() else _INVISIBLE.sub("", unicodedata.normalize("NFKC", label))
    text = _LEADING_ZEROS.sub("", " ".join(text.split()).casefold())
    text = text[:-1] if len(text) > 1 and text.endswith(".") else text
    if text.removeprefix("-")[:1].isdigit() and text.endswith((".0", ",0")):
        return text[:-2]
    return _TRUTH_VALUES.get(text, text)


def check_spellings(labels: Iterable[Label], where: str, remedy: str, *, may_be_missing: bool = False) -> None:
    """Raise for labels that look like variants of each other or, unless they `may_be_missing`, like missing values.

    The difference may be meant, as in the genotypes 'Aa' and 'aa', so `remedy` says how to declare that. `where` names
    the arguments in the message.
    """
    alike: dict[Any, list[str]] = {}
    for label in labels:
        if isinstance(label, str):
            alike.setdefault(spelling(label), []).append(label)
    if clashes := [variants for variants in alike.values() if len(variants) > 1]:
        raise ValueError(
            f"The same label seems to be spelled in several ways in {where}: {'; '.join(map(listing, clashes[:4]))}. "
            f"Write each in one way. {remedy}"
        )
    stand_ins = _WORDS_FOR_MISSING & alike.keys() - ({"-"} if "+" in alike else set())
    if stand_ins and not may_be_missing:
        written = [alike[word][0] for word in sorted(stand_ins)]
        raise ValueError(
            f"{listing(written)} in {where} looks like a missing value. If it is one, leave it empty. {remedy}"
        )
