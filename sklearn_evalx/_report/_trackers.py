"""A table of estimates as the flat dictionary that experiment trackers take."""

import math
import re
from collections.abc import Collection, Iterable
from itertools import chain, count
from typing import Any

from .._table import Table

_NOT_ALLOWED = re.compile(r"[^\w\-. ]|\.(?=\.|$)|^\.")  # MLflow treats a key as a path
_ENDINGS = {"estimate": "", "low": "_low", "high": "_high"}


def _keys(names: Iterable[str], endings: Collection[str], reserved: Collection[str] = ()) -> dict[str, str]:
    """A key for each name, of the characters that MLflow allows. With any of the `endings`, no two keys are the same.

    Nor do they differ by case alone, which many file systems ignore.
    """
    keys, taken = dict[str, str](), set(reserved)
    for name in dict.fromkeys(names):
        stem = _NOT_ALLOWED.sub("_", name.removesuffix(")")[:100]) or "_"
        candidates = chain([stem], (f"{stem}_{number}" for number in count(2)))
        keys[name] = next(key for key in candidates if taken.isdisjoint(f"{key}{e}".casefold() for e in endings))
        taken.update(f"{keys[name]}{ending}".casefold() for ending in endings)
    return keys


def flat_metrics(summary: Table, n_leaks: int) -> dict[str, float]:
    """The finite estimates and bounds, as "model/measure", "model/measure_low" and "model/measure_high"."""

    def title(row: dict[str, Any]) -> str:
        return row["measure"] + (f"_at_{row['horizon']:.15g}".replace("+", "") if "horizon" in row else "")

    models, measures = _keys(summary["model"], [""], ["leaks"]), _keys(map(title, summary), _ENDINGS.values())
    metrics = {
        f"{models[row['model']]}/{measures[title(row)]}{ending}": float(row[column])
        for row in summary
        for column, ending in _ENDINGS.items()
        if math.isfinite(row[column])
    }
    return metrics | ({"leaks": float(n_leaks)} if n_leaks else {})
