"""The tables that describe the rows: the participants, and two samples side by side."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..._analysis._description import (
    Description,
    as_categories_if_binary,
    commonest_categories,
    identifies,
    indicator,
    standardized_difference,
)
from ..._inference._method import Explanation, Method, cited
from ..._inputs import Encoded
from ..._inputs._features import Feature
from ..._table import Table
from ..._utils import _text
from ..._utils._typing import FloatArray, IntArray

MOST_CATEGORIES, _MOST_PRINTED_CATEGORIES, _MOST_PRINTED_COLUMNS = 50, 8, 60
_FEWEST_SHOWN = 5  # rows of a category, as is usual in health statistics
_SIDES = ("development", "validation")
_STANDARDIZED = Method(
    "standardized_difference",
    "other",
    "A standardized difference is the difference in means or shares over the root of the mean of the two variances "
    "({}).",
    cited("austin_2009"),
)


def _value(feature: Feature, value: float) -> str:
    """A date, or a number with about three significant digits and its unit."""
    if feature.is_date:
        return feature.as_date(round(value))
    digits: int | None = 3
    if abs(value) >= 1000:
        digits = None if value % 1 == 0 else 4  # a year or a count is written in full
    return np.format_float_positional(value, digits, fractional=False, trim="-") + feature.unit


def _cut_short(n_columns: int) -> list[str]:
    """The note that some columns are not printed, if so."""
    if n_columns <= _MOST_PRINTED_COLUMNS:
        return []
    return [f"The first {_MOST_PRINTED_COLUMNS} of {n_columns:,} columns are shown."]


def _is_yes_or_no(feature: Feature) -> bool:
    """Such a column gets one line, with the share of its ones."""
    return feature.categories == [0, 1]


def _category_lines(feature: Feature) -> dict[int, str]:
    """The titles of the categories that are printed, by their codes. A tiny one could point to a person."""
    if _is_yes_or_no(feature):
        return {1: str(feature.name)}
    categories, codes = feature.categories or [], commonest_categories(feature, _MOST_PRINTED_CATEGORIES)
    return {
        code: f"  {categories[code]}" for code in codes if np.count_nonzero(feature.values == code) >= _FEWEST_SHOWN
    }


def _other_categories(feature: Feature) -> list[str]:
    n_others = 0 if _is_yes_or_no(feature) else len(feature.categories or ()) - len(_category_lines(feature))
    return [f"  and {n_others:,} more"] if n_others > 0 else []


def _pair(values: FloatArray, n_development: int, is_share: bool) -> list[Description]:
    """The descriptions of the development rows, which come first, and of the validation rows."""
    return [Description.of(side, is_share=is_share) for side in np.split(values, [n_development])]


def _difference(pair: list[Description]) -> float:
    return standardized_difference(pair[1], pair[0])


def _mean_and_sd(feature: Feature, side: Description) -> str:
    if math.isnan(side.mean):
        return ""
    return f"{_value(feature, side.mean)} ({f'{side.sd:,.0f} days' if feature.is_date else _value(feature, side.sd)})"


def case_mix_table(features: Sequence[Feature], n_development: int) -> Table:
    """Each feature in the development rows, which come first, beside the same in the validation rows.

    The record of a categorical feature holds the category that differs most. The print shows the commonest ones.
    """
    records = []
    layout: list[list[Any]] = [["feature", *_SIDES, "standardized difference"]]
    for place, feature in enumerate(features):
        category, lines = None, list[list[Any]]()
        if feature.categories is None:
            pair = _pair(feature.values, n_development, False)
            lines.append([str(feature.name), *(_mean_and_sd(feature, side) for side in pair), _difference(pair)])
        else:
            codes = commonest_categories(feature, MOST_CATEGORIES)
            pairs = {code: _pair(indicator(feature, code), n_development, True) for code in codes}
            # Of two categories, which differ equally, the second is the one that a column of 0 and 1 marks.
            code = max(codes[::-1], key=lambda code: round(abs(_difference(pairs[code])), 9))
            category, pair = feature.categories[code], pairs[code]
            lines += [] if _is_yes_or_no(feature) else [[str(feature.name), None, None, None]]
            for code, title in _category_lines(feature).items():
                shares = ["" if math.isnan(side.mean) else f"{side.mean:.1%}" for side in pairs[code]]
                lines.append([title, *shares, _difference(pairs[code])])
            lines += [[text, None, None, None] for text in _other_categories(feature)]
        if any(side.missing for side in pair):
            lines.append(["  missing", *(f"{side.missing:.1%}" for side in pair), None])
        numbers = {f"{name}_{key}": v for name, side in zip(_SIDES, pair, strict=True) for key, v in vars(side).items()}
        records.append(
            {"feature": feature.name, "category": category, **numbers, "standardized_difference": _difference(pair)}
        )
        layout += lines if place < _MOST_PRINTED_COLUMNS else []
    notes = [
        "Mean (standard deviation), or share, of the values that are present. The standardized difference is "
        "validation minus development; beyond ±0.1 it is often taken to matter.",
        *_cut_short(len(features)),
    ]
    caption = f"{n_development:,} development rows and {len(features[0].values) - n_development:,} validation rows."
    return Table(records, _caption=caption, _notes=notes, _layout=layout, _explanation=Explanation.of(_STANDARDIZED))


def _median_and_quartiles(feature: Feature, rows: IntArray) -> str:
    if not len(values := feature.values[rows][np.isfinite(feature.values[rows])]):
        return ""
    return "{} ({} to {})".format(*(_value(feature, value) for value in np.quantile(values, [0.5, 0.25, 0.75])))


def _count(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.1%})" if total else ""


def participants_table(
    features: Sequence[Feature], samples: Mapping[str, IntArray], groups: Encoded | None, *, has_weights: bool
) -> Table:
    """Each feature's median and quartiles, or counts, in a column for each of `samples`: {title: its rows}."""
    layout: list[list[Any]] = [["characteristic", *(f"{name} (n = {len(rows):,})" for name, rows in samples.items())]]
    blank, hidden = [None] * len(samples), [feature.name for feature in features if identifies(feature, groups)]
    features = [feature for feature in features if feature.name not in hidden]
    for feature in map(as_categories_if_binary, features[:_MOST_PRINTED_COLUMNS]):
        n_missing = [int(feature.is_missing[rows].sum()) for rows in samples.values()]
        if feature.categories is None:
            layout.append([str(feature.name), *(_median_and_quartiles(feature, rows) for rows in samples.values())])
        else:
            layout += [] if _is_yes_or_no(feature) else [[str(feature.name), *blank]]
            for code, title in _category_lines(feature).items():
                pairs = zip(samples.values(), n_missing, strict=True)
                counts = [_count(int((feature.values[rows] == code).sum()), len(rows) - n) for rows, n in pairs]
                layout.append([title, *counts])
            layout += [[text, *blank] for text in _other_categories(feature)]
        if any(n_missing):
            layout.append(["  missing", *map(_count, n_missing, map(len, samples.values()))])
    note = "Median (quartiles), or number (share), of the values that are present."
    notes = [f"{note} This table counts each row once, whatever its weight." if has_weights else note]
    if not any(feature.is_missing[rows].any() for feature in features for rows in samples.values()):
        notes.append("No value is missing.")
    if hidden:
        notes.append(f"Left out, because they could identify someone: {_text.listing(hidden)}.")
    return Table([], _layout=layout, _notes=notes + _cut_short(len(features)))
