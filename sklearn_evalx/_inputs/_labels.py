"""One column of labels becomes integer codes; doubtful spellings are reported."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np

from .._text import listing
from .._typing import Array, Data, IntArray, Label
from ..exceptions import _warn
from ._arrays import as_vector, is_missing, refuse_any_missing

_WORDS_FOR_MISSING = {"nan", "n/a", "#n/a", "<na>", "null", "?", "-", "."}


@dataclass(frozen=True, eq=False)
class Encoded:
    codes: IntArray
    labels: list[Label]  # sorted Python scalars; `codes` index them


def encode(values: Data, name: str) -> Encoded:
    array = as_vector(values, name)
    kind = array.dtype.kind
    if kind == "b":
        encoded = _encode_integers(array.view(np.uint8))
        return Encoded(encoded.codes, [bool(label) for label in encoded.labels])
    if kind in "iu":
        return _encode_integers(array)
    if kind == "f":
        refuse_any_missing(array, name)
        if np.abs(array).max() < 2.0**53 and (array == np.rint(array)).all():
            return _encode_integers(array.astype(np.intp))
        return _encode_sorted(array)
    return _encode_objects(array.astype("datetime64[us]") if kind == "M" else array, name)


def _encode_sorted(array: Array) -> Encoded:
    labels, codes = np.unique(array, return_inverse=True)
    return Encoded(codes, labels.tolist())


def _encode_integers(array: Array) -> Encoded:
    low, high = int(array.min()), int(array.max())
    if high - low > max(len(array), 1024) or high >= 2**62:
        return _encode_sorted(array)
    codes = array.astype(np.intp, copy=False)
    codes = codes - low if low else codes
    if high - low < 2:
        return Encoded(codes, list(range(low, high + 1)))
    present = np.bincount(codes) > 0
    return Encoded(codes if present.all() else (present.cumsum() - 1)[codes], (np.flatnonzero(present) + low).tolist())


def plain(label: Any) -> Label:
    """A label as text or a Python number, so that it prints cleanly and can be saved."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, float | Decimal):
        return int(label) if float(label).is_integer() else float(label)
    if isinstance(label, bytes):
        return label.decode(errors="backslashreplace")
    return label if isinstance(label, int | str) else str(label)


def _encode_objects(array: Array, name: str) -> Encoded:
    items = array.tolist()
    try:
        distinct = set(items)
    except TypeError as error:
        raise TypeError(f"{name} holds lists or other containers. Pass one label per row.") from error
    if any(is_missing(item) for item in distinct):
        refuse_any_missing(array, name)
    labels = {plain(item) for item in distinct}
    refuse_mixed({name: labels})
    position = {label: code for code, label in enumerate(sorted(labels))}
    code_of = {item: position[plain(item)] for item in distinct}
    return Encoded(np.fromiter(map(code_of.__getitem__, items), np.intp, len(items)), list(position))


def refuse_mixed(labels_by_name: dict[str, Any]) -> None:
    if len({isinstance(label, str) for labels in labels_by_name.values() for label in labels}) > 1:
        held = "; ".join(f"{name} holds {listing(sorted(ls, key=repr))}" for name, ls in labels_by_name.items())
        raise ValueError(
            f"The labels mix text and numbers, which never match: {held}. Convert them all to one type, with "
            "astype(int) or astype(str). If the numbers are probabilities or scores, pass predicted labels instead."
        )


def spelling(label: Label) -> Any:
    """What a label is, once case, spaces and the way a number is written are set aside."""
    if not isinstance(label, str):
        return label
    text = " ".join(label.split()).casefold()
    return text.removesuffix(".0") if text[:1].isdigit() else text


def check_spellings(labels: Iterable[Label], where: str, remedy: str = "") -> None:
    """Stray spaces are never meant. Case can be, as in the genotypes 'Aa' and 'aa', so it only warns."""
    alike: dict[Any, list[str]] = {}
    for label in labels:
        if isinstance(label, str):
            alike.setdefault(spelling(label), []).append(label)
    clashes = [variants for variants in alike.values() if len(variants) > 1]
    if clashes:
        message = (
            f"The same label seems to be spelled in several ways in {where}: {'; '.join(map(listing, clashes[:4]))}. "
            f"They count as different. Clean them, for example with .str.strip().str.lower().{remedy}"
        )
        if any(label != " ".join(label.split()) for variants in clashes for label in variants):
            raise ValueError(message)
        _warn(message)
    if stand_ins := [alike[word][0] for word in sorted(_WORDS_FOR_MISSING & alike.keys())]:
        _warn(
            f"{listing(stand_ins)} in {where} counts as a label, but looks like a missing value. "
            f"Drop those rows, or read the file with na_values={stand_ins}.{remedy}"
        )


def read_groups(groups: Data, name: str = "groups") -> Encoded | None:
    if groups is None:
        return None
    encoded = encode(groups, name)
    check_spellings(encoded.labels, name)
    return Encoded(encoded.codes.copy(), encoded.labels)  # results keep it, and the caller may change theirs
