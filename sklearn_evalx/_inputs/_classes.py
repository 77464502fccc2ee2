"""Several columns of labels get one list of classes, with its order and its positive class."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

import numpy as np

from .._utils._text import listing, sentence
from .._utils._typing import Array, Data, IntArray, Label
from ._labels import Column, by_value, encode, plain, read_column, refuse_mixed, sort_labels, values_behind
from ._spelling import check_spellings, spelling

MAX_CLASSES = 25_000
_FEWEST_TO_SHOW_A_SHIFT = 20  # rows
_IF_MEANT = "If they are meant as they are, list the classes in labels=, or make them an ordered Categorical."


@dataclass(frozen=True)
class Classes:
    """The classes of a target. A class's code is its position in `labels`, and `positive` is such a code."""

    labels: tuple[Label, ...]
    positive: int | None
    scale: tuple[float, ...] | None  # each class's place on an ordered scale, if there is one
    n_reported: int  # per-class results cover this many leading classes; the others only count as "the rest"
    value_order: tuple[Label, ...] = ()  # for labels such as intervals, whose text sorts otherwise than their values

    @property
    def sorted_labels(self) -> list[Label]:
        """As a model's `classes_` has them: by value, whatever order was declared."""
        return list(self.value_order) or sorted(self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def require_positive(self, needed_by: str) -> int:
        """The positive class's code. If there is none, raise an error that says that `needed_by` needs one."""
        if self.positive is None:
            choices = sentence([f"pos_label={label!r}" for label in self.labels[:4]], "or")
            raise ValueError(
                f"{needed_by} needs a positive class, and the labels are {listing(self.labels)}.\nPass {choices}."
            )
        return self.positive

    def with_positive(self, pos_label: Label) -> "Classes":
        return replace(self, positive=_find_positive(self.labels, pos_label))

    def decode(self, codes: IntArray) -> Array:
        return np.array(self.labels, dtype=object if isinstance(self.labels[0], str) else None)[codes]

    def positions(self, labels: Iterable[Label]) -> IntArray:
        """The code of each label. Raises for a label that is not a class."""
        position = {label: code for code, label in enumerate(self.labels)}
        if isinstance(labels, np.ndarray) and labels.dtype.kind in "biuU":
            labels = labels.tolist()  # far quicker than turning NumPy's scalars one by one
        try:
            return np.array([position[label] for label in map(plain, labels)], dtype=np.intp)
        except KeyError as error:
            raise ValueError(f"The label {error.args[0]!r} is not among the classes, {listing(self.labels)}.") from None


BINARY = Classes((0, 1), 1, (0, 1), 2)


def read_classes(
    columns: Mapping[str, Data],
    *,
    labels: Data = None,
    pos_label: Label = None,
    known: Sequence[Label] | None = None,
    allow_subset: bool = False,
    if_continuous: str = "",
    as_spelled: bool = False,
) -> tuple[list[IntArray], Classes]:
    """Each column's integer codes, and the classes that they share. `columns` are by their names in errors.

    `known` are a model's classes, which these rows may lack. With `allow_subset`, `labels` may omit classes, which then
    come last. `if_continuous` is added to the error for fractions. With `as_spelled`, no label is questioned.
    """
    encoded = {name: read_column(values, name) for name, values in columns.items()}
    if labels is None and pos_label is None and known is None and all(map(_is_zero_and_one, encoded.values())):
        return [column.codes for column in encoded.values()], BINARY  # the commonest case needs no more checks
    seen = {name: column.labels for name, column in encoded.items()}
    if known is not None:
        seen["the model's classes_"] = [plain(label) for label in known]
    declared = None if labels is None else read_declared(labels)
    _check_kinds(seen, declared, if_continuous)
    values = values_behind([*(() if known is None else known), *(() if pos_label is None else [pos_label])])
    for column in encoded.values():
        values.update(column.values)
    present = sort_labels({label for column in seen.values() for label in column}, values)
    scale: list[Any] | None

    if declared is not None:
        others = sort_labels(set(present).difference(declared), values)
        if others and not (allow_subset and len(others) < len(present)):
            raise ValueError(f"labels lacks {listing(others)}, which the data hold. List every class in labels.")
        order, n_reported, scale = declared + others, len(declared), list(range(len(declared) + len(others)))
    else:
        if not (as_spelled or known is not None or any(column.categories for column in encoded.values())):
            check_spellings(present, sentence(list(seen)), _IF_MEANT)
        if known is None:
            _refuse_other_coding(encoded)
        order, scale = _natural_order(present, encoded, values)
        n_reported = len(order)
    if pos_label is None and (set(order) <= {0, 1} or set(order) <= {-1, 1}):
        pos_label = True if isinstance(order[0], bool) else 1
    if _is_absent_class(order, pos_label):
        order, scale = [*order, plain(pos_label)], [0, 1]
    positive = None if pos_label is None else _find_positive(order, pos_label)
    value_order = by_value(set(order), values) or []
    value_order = [] if value_order == sorted(value_order) else value_order
    classes = Classes(tuple(order), positive, None if scale is None else tuple(scale), n_reported, tuple(value_order))
    return [c.codes if c.labels == order else classes.positions(c.labels)[c.codes] for c in encoded.values()], classes


def read_declared(labels: Data) -> list[Label]:
    """The user's `labels=` as plain labels, in the order given."""
    encoded = encode(labels, "labels")
    if len(encoded.labels) < len(encoded.codes):
        raise ValueError("labels names a class twice. List each class once.")
    return [encoded.labels[code] for code in encoded.codes]


def _is_zero_and_one(column: Column) -> bool:
    return column.labels == [0, 1] and type(column.labels[0]) is type(column.labels[1]) is int and not column.categories


def _check_kinds(seen: dict[str, list[Label]], declared: list[Label] | None, if_continuous: str) -> None:
    """Raise for fractions that are not `declared` classes, for too many classes, and for text mixed with numbers."""
    for name, labels in seen.items():
        fraction = next((label for label in labels if isinstance(label, float) and label % 1), None)
        if fraction is not None and fraction not in (declared or ()):
            raise ValueError(
                f"{name} must hold class labels, and holds continuous values such as {fraction!r}. If they are "
                "probabilities or scores, turn them into labels with a threshold, or use a measure of scores such "
                f"as roc_auc, with the truth first. If they are classes, list them in labels=.{if_continuous}"
            )
    everything = seen if declared is None else {**seen, "labels": declared}
    for name, labels in everything.items():
        if len(labels) > MAX_CLASSES:
            raise ValueError(
                f"{name} holds {len(labels):,} different labels, and the limit is {MAX_CLASSES:,} classes. "
                "Is it an ID column or a continuous target? Pass the column of classes."
            )
    refuse_mixed(everything)


def _natural_order(
    present: list[Label], columns: dict[str, Column], values: dict[Label, Any]
) -> tuple[list[Label], list[Any] | None]:
    """The classes in their declared order or else by value, and their places on a scale if they have one."""
    declared = {name: c.categories for name, c in columns.items() if c.categories and set(present) <= set(c.categories)}
    if declared:
        (first_name, categories), *others = declared.items()
        order = _among(categories, present)
        for name, other in others:
            if _among(other, present) != order:
                raise ValueError(
                    f"{first_name} orders its categories as {listing(order)}, and {name} as "
                    f"{listing(_among(other, present))}. Declare one order for both."
                )
        place = {label: index for index, label in enumerate(categories)}
        return order, [place[label] for label in order]
    if not isinstance(present[0], str):
        return present, present
    if all(isinstance(values.get(label), timedelta) for label in present):
        return present, [values[label] / timedelta(days=1) for label in present]
    return present, list(range(len(present))) if by_value(set(present), values) else None


def _among(categories: list[Label], present: list[Label]) -> list[Label]:
    """The categories that are present, in their declared order."""
    wanted = set(present)
    return [label for label in categories if label in wanted]


def _refuse_other_coding(encoded: dict[str, Column]) -> None:
    """Raise if predictions share no label with the truth, count its classes from another start, or hold another two."""
    (first_name, first), *others = encoded.items()
    for name, column in others if len(first.labels) > 1 else ():
        is_text = isinstance(first.labels[0], str)
        is_disjoint = set(first.labels).isdisjoint(column.labels) and (is_text or len(column.labels) > 1)
        shifts = [] if is_text else [[label + step for label in first.labels] for step in (-1, 1)]
        is_recoded = len(first.labels) == len(column.labels) == 2 and set(first.labels) != set(column.labels)
        if is_disjoint or ((is_recoded or column.labels in shifts) and len(first.codes) >= _FEWEST_TO_SHOW_A_SHIFT):
            raise ValueError(
                f"{first_name} holds {listing(first.labels)} and {name} holds {listing(column.labels)}, so they seem "
                "to be coded differently. Write both with the same labels or, if all of these are classes, list them "
                "in labels=."
            )


def _is_absent_class(order: list[Label], pos_label: Label) -> bool:
    """Whether `pos_label` names a second class that rows of a single class lack, and is not a misspelling of it."""
    return (
        pos_label is not None
        and len(order) == 1
        and isinstance(pos_label, str) == isinstance(order[0], str)
        and spelling(plain(pos_label)) != spelling(order[0])
    )


def _find_positive(labels: Sequence[Label], pos_label: Label) -> int:
    if plain(pos_label) not in labels:
        raise ValueError(f"pos_label={pos_label!r} is not among the labels, {listing(labels)}. Pass one of them.")
    return labels.index(plain(pos_label))
