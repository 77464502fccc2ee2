"""Tell classification from regression when there is only `y` to go by."""

import re

import numpy as np

from .._utils._text import listing
from .._utils._typing import Data, IntArray
from ._labels import Encoded, encode
from ._options import check_choice

_FEW_VALUES = 20
_MANY_CLASSES = 1_000
_MOST = 0.9  # a column of numbers is often text because of a few cells, such as '<5' or 'n.d.'
# With any mark for decimals or thousands, and a currency or a percent sign.
_NUMBER = re.compile(r"[^\w(\[]*\d+(?P<marks>([.,'\s]\d+)*)(e[-+]?\d+)?[^\w)\]]*", re.IGNORECASE)


def infer_task(y: Data, task: str, name: str = "y") -> str:
    """'classification' or 'regression': `task` itself, unless that is 'auto'."""
    check_choice(task, "task", ("auto", "classification", "regression"))
    return task if task != "auto" else "regression" if are_measurements(y, name) else "classification"


def are_measurements(y: Data, name: str) -> bool:
    """Text means classes. Fractions mean measurements, and so do whole numbers that seldom repeat."""
    encoded = encode(y, name)
    if isinstance(encoded.labels[0], str):
        refuse_numbers_as_text(encoded, name)
        return False
    return any(isinstance(label, float) for label in encoded.labels) or _seldom_repeat(np.bincount(encoded.codes))


def _seldom_repeat(counts: IntArray) -> bool:
    """Whether values look like measurements and not like classes, from the number of rows of each distinct value.

    Of more than 20 values, over a tenth must occur only once. From 6 to 20 values must average under 1.5 rows each.
    Five or fewer always count as classes.
    """
    if len(counts) > _FEW_VALUES:
        return bool((counts == 1).mean() > 0.1)
    return bool(len(counts) > 5 and counts.mean() < 1.5)


def refuse_numbers_as_text(encoded: Encoded, name: str) -> None:
    """Raise if the labels are numbers written as text that seldom repeat.

    They could be measurements that were read as text, or class codes such as '250.01', so the user must say which.
    """
    counts = np.bincount(encoded.codes)
    if not (isinstance(encoded.labels[0], str) and _seldom_repeat(counts)):
        return
    numbers = [match for label in encoded.labels if (match := _NUMBER.fullmatch(label))]
    marked = next((match for match in numbers if match["marks"]), None)
    # People write whole numbers as text to say that they are classes, so those must be nearly all different.
    if len(numbers) >= _MOST * len(counts) and (marked or counts.mean() < 2):
        others = [label for label in encoded.labels if not _NUMBER.fullmatch(label)]
        beside = f", beside {listing(others, most=3)}" if others else ""
        raise ValueError(
            f"{name} holds {len(numbers):,} different numbers written as text, such as "
            f"{(marked or numbers[0]).string!r}{beside}. If they are measurements, read them as numbers, minding the "
            "decimal mark, and pass task='regression'. If they are classes, pass task='classification'."
        )


def refuse_too_many_classes(codes: IntArray, first_label: object, name: str = "y") -> None:
    """Raise if a classifier's target looks like IDs or measurements, before time and memory go into fitting it.

    `first_label` serves only to tell whether the labels are text.
    """
    counts = np.bincount(codes)
    counts = counts[counts > 0]
    start = f"{name} holds {len(counts):,} different labels in {len(codes):,} rows"
    if len(counts) == len(codes) > 2 or (len(counts) > _FEW_VALUES and counts.mean() < 2):
        raise ValueError(
            f"{start}, so most classes have too few rows to be both learnt and tested. Is it an ID column or a "
            "measurement? Pass the column of classes, or use a regressor."
        )
    if len(counts) > _MANY_CLASSES and not isinstance(first_label, str) and _seldom_repeat(counts):
        raise ValueError(
            f"{start}, and {np.count_nonzero(counts == 1):,} of these numbers occur once. If they are measurements, "
            f"use a regressor. If they are classes, pass {name}.astype(str)."
        )
