"""Match the columns of a table to classes, labels or outputs: by their names, or else by their position."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from .._utils._text import listing
from .._utils._typing import Label
from ._labels import plain

_PROBABILITY = r"(y_)?(pred_)?(p|prob|probs|proba|probability)"
_PREDICTION = rf"({_PROBABILITY}|(y_)?(pred|score|risk))"


def is_unnamed(headings: Sequence[Any]) -> bool:
    """Whether the headings only count the columns, as pandas and polars do. Years or doses are names."""
    numbers = [str(heading).removeprefix("column_") for heading in headings]
    return any(numbers == [str(start + place) for place in range(len(numbers))] for start in (0, 1))


def _words(heading: Any) -> list[str]:
    """A heading's words in lower case, split at punctuation, underscores and camelCase."""
    return [word.casefold() for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", str(heading).strip())]


def _n_shared(words: Sequence[list[str]]) -> int:
    """How many words all the lists begin with."""
    return len(list(takewhile(lambda column: len(set(column)) == 1, zip(*words, strict=False))))


def _without_shared_words(labels: Sequence[Label]) -> list[str]:
    """Each label without the first and last words that all share: 'cat' and 'dog', of 'y_true_cat' and 'y_true_dog'."""
    words = [_words(label) for label in labels]
    start, end = _n_shared(words), _n_shared([each[::-1] for each in words])
    return ["_".join(each[start : len(each) - end]) for each in words]


def _label_in(heading: Any, labels: Sequence[Label], spellings: Sequence[str]) -> Label:
    """The label that a heading such as 'Ill', '1', 'proba_ill' or 'ill_score' names, or None.

    `spellings` has the text to look for, for each label. A match at the end of the heading wins, and then the longest.
    """
    if plain(heading) in labels:
        return plain(heading)
    text = str(heading).strip().casefold()
    if re.fullmatch(r"column_\d+", text):
        return None
    for place in (r"(^|[\W_]){}\)?$", r"(^|[\W_]){}[\W_]"):
        place = place.format(r"(?<!\d\.){}(?!\.\d)")  # 'q_0.1' names neither 0 nor 1
        fits = [
            (len(spelling), index)
            for index, spelling in enumerate(spellings)
            if spelling and spelling in text and re.search(place.format(re.escape(spelling)), text)
        ]
        if fits:
            return labels[max(fits)[1]]
    return None


def _labels_in(headings: Sequence[Any], labels: Sequence[Label]) -> list[Label]:
    """For each heading, the label that it alone names, or None."""
    best: list[Label] = [None] * len(headings)
    stems = _without_shared_words(labels)
    attempts = [
        [_label_in(heading, labels, spellings) for heading in headings]
        for spellings in ([str(label).casefold() for label in labels], stems)
    ]
    if isinstance(labels[0], str) and not is_unnamed(headings):  # 'probCat' and 'probDog'
        by_stem = {stem: label for stem, label in zip(stems, labels, strict=True) if stems.count(stem) == 1}
        attempts.append([by_stem.get(stem) for stem in _without_shared_words(headings)])
    for found in attempts:
        found = [label if found.count(label) == 1 else None for label in found]
        if found.count(None) < best.count(None):
            best = found
    return best


def match_columns(
    headings: Sequence[Any], labels: Sequence[Label], what: str, *, declared: bool = False, numbered: bool = False
) -> list[Label]:
    """The label of each column, from its heading if possible. `what` names the columns in errors.

    `labels` are in the order that unnamed columns are taken to have; `declared` says that the user gave that order.
    `numbered` says that the labels are only the positions of the truth's columns, so headings need not name them.
    """
    is_counted = list(map(str, headings)) == list(map(str, range(len(headings))))
    if not headings or (declared and is_counted):
        return list(labels)
    if set(map(plain, headings)) == set(labels):
        return list(map(plain, headings))
    found = _labels_in(headings, labels)
    if None not in found:
        if numbered and found != list(labels):
            raise ValueError(
                f"{what}, {listing(headings)}, are not in the order of their numbers, and the truth's columns have no "
                "names. Give both tables the same names, or pass an array."
            )
        return found
    agrees = all(label in (None, due) for label, due in zip(found, labels, strict=True))
    if numbered or is_unnamed(headings) or (declared and agrees):
        return list(labels)
    fit = "do not name" if found.count(None) == len(found) else "name only some of"
    raise ValueError(
        f"{what}, {listing(headings)}, {fit} the classes or outputs {listing(labels)}. Give each the name of what it "
        "predicts, or list the classes in the columns' order in labels=. If they are different models, pass each on "
        "its own."
    )


def class_named_by(heading: Any, labels: Sequence[Label]) -> Label:
    """The class that a lone column says it is about, as 'proba_0' or 'p_ill' does, or None.

    It must be the label, alone or with a word for a prediction: 'model_0' and 'proba_seed_0' say nothing.
    """
    if not isinstance(heading, str):
        return None
    for label in labels:
        name = rf"(class_?)?{re.escape(str(label).casefold())}(\.0)?"
        if isinstance(label, str):
            pattern = rf"\W*({_PREDICTION}[\W_]*)?{name}([\W_]*{_PREDICTION})?\)?"
        else:  # 'pred_0' and '0' may only count the models or the columns
            name = rf"({name}|false|no|neg|negative)" if label == min(labels) and len(labels) == 2 else name
            word = rf"({_PROBABILITY}|\.pred|prediction_score|class)"  # tidymodels' and PyCaret's, too
            pattern = rf"{word}[\W_]*((y|class)\W*)?{name}\)?|(y_|target_)?{name}[\W_]+{_PROBABILITY}"
        if re.fullmatch(pattern, heading.strip().casefold()):
            return label
    return None
